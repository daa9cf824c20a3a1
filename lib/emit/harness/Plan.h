// The units of a target. The same program and specification always give the same plan, which is
// how an export finds the recipes that the harness used.
#pragma once

#include "Contract.h"

namespace rbt::emit {

class Plan {
public:
  /// Appends the contracts' probes to `probes`. `alsoWanted` is as for `selectUnits`. Throws
  /// InputError.
  Plan(const model::Program &program, const spec::Specification &specification,
       model::ProbeTable &probes, const std::set<std::string> &alsoWanted = {});

  Context context;
  std::vector<model::Unit> units;
  /// One for each unit; null where it is skipped.
  std::vector<std::unique_ptr<Driver>> drivers;

  /// The stubs, and what contracts share. It comes before any unit's code.
  void writeShared(GeneratedFiles &files);

private:
  void add(const model::Unit &identity, const std::function<std::unique_ptr<Driver>()> &make);
  void findGoals(model::Unit &unit, const std::vector<model::FunctionId> &roots,
                 const std::set<model::FunctionId> &unitFunctions) const;
  void findEffects(model::Unit &unit, const std::vector<model::FunctionId> &roots) const;

  std::unique_ptr<Contracts> contracts;
};

} // namespace rbt::emit
