#include "Requirements.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::search {

void traceRequirements(const Target &target, model::Report &report) {
  for (model::UnitReport &unit : report.units) {
    const spec::Process *process =
        target.specification.findProcess(target.unitNamed(unit.name)->process);
    if (!process)
      continue;
    unit.comment = process->comment;
    unit.requirements.clear();
    for (const spec::Requirement &written : process->requirements) {
      model::Requirement &traced =
          unit.requirements.emplace_back(model::Requirement{written.id, written.place});
      for (const auto &[index, goal] : llvm::enumerate(unit.goals))
        if (goal.kind == model::GoalKind::Scenario &&
            llvm::is_contained(written.scenarios, target.probes.probes[goal.probe].index))
          traced.goals.push_back(index);
    }
  }
  // No unit has the contract of a stub, or of a function that is left out.
  for (const spec::Process &process : target.specification.processes)
    if (!std::ranges::count(target.units.units, process.name, &model::Unit::process))
      for (const spec::Requirement &written : process.requirements)
        report.notes.push_back(written.id + " has no test of its own, since " + process.name +
                               " is no unit; its contract is checked wherever it is called");
}

} // namespace rbt::search
