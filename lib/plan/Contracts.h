// The contracts of a specification, in either notation, tied to the functions of a program.
#pragma once

#include "sofl/Binder.h"

namespace rbt::plan {

class Contracts {
public:
  /// Puts them in the plan. Throws InputError for a name or a type that cannot bind.
  Contracts(Planner &planner, const spec::Specification &specification);

  Binder binder;

  /// The functions that have a contract, and can be units.
  std::vector<model::FunctionId> functions() const;
  /// For a process that the user wrote. Throws Unsupported for one that cannot be checked.
  const Contract &of(const spec::Process &process) const;
  /// For a function with none in SOFL. `bound` is the part of its implicit process that is needed.
  const Contract &implicit(const spec::Process &process, const spec::Process &bound);

  /// Those that hold a `var`. Only what keeps the invariants may set them.
  std::set<model::GlobalId> globalsOfState() const;

  /// The contracts that calls of `roots` check on their way. Those that they cannot get a note.
  std::vector<const Contract *> nestedIn(const std::vector<model::FunctionId> &roots,
                                         model::Unit &unit) const;

private:
  void add(const spec::Process &process);
  void refuseHomelessState() const;

  Planner &planner;
  /// Why a function's contract cannot be checked.
  std::map<model::FunctionId, std::string> obstacles;
};

} // namespace rbt::plan
