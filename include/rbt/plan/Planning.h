// From a program and its specification to a plan, and the plan's file in OUT.
#pragma once

#include "rbt/model/OutFolder.h"
#include "rbt/plan/Plan.h"

#include <set>

namespace rbt::plan {

/// Reads the program's contracts. What they and its attributes say of pointers then overrules the
/// program's facts. Throws InputError.
spec::Specification specify(model::Program &program);

/// The same arguments always give the same plan. --unit does not leave out the units named in
/// `alsoWanted`. Throws InputError for a glob or a stub that names nothing, and for a contract that
/// cannot bind.
Plan makePlan(const model::Program &program, const spec::Specification &specification,
              const model::ProbeTable &probes, const std::set<std::string> &alsoWanted = {});

/// The functions that would be units if there were no specification.
std::vector<model::FunctionId> unitFunctionsOf(const model::Program &program);

/// Its units and shapes have a file of their own, which model::saveUnits writes.
void savePlan(const model::OutFolder &out, const Plan &plan,
              const spec::Specification &specification);

/// None if the file is missing or damaged, or was made for another reading of the specification, as
/// by another release. It can then be made again.
std::optional<Plan> loadPlan(const model::OutFolder &out, const spec::Specification &specification);

/// The stored plan, if it has all the `wanted` units. Otherwise one that is made now.
Plan planIn(const model::OutFolder &out, const model::Program &program,
            const spec::Specification &specification, const std::set<std::string> &wanted);

} // namespace rbt::plan
