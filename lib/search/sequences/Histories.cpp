#include "Sequences.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::search {
namespace {

bool setsStateDirectly(const Target &target, const model::Unit &unit) {
  const spec::Process *process = target.specification.findProcess(unit.process);
  return unit.kind == model::UnitKind::Function && unit.skipped.empty() &&
         llvm::any_of(target.units.shapes[unit.input].fields, [&](const model::Field &field) {
           const auto isIt = [&](const spec::Variable *state) { return state->name == field.name; };
           const spec::Variable *own = process ? process->find(field.name) : nullptr;
           return field.role == model::Role::Member || field.role == model::Role::Global ||
                  (own ? own->kind == spec::VariableKind::State
                       : process && llvm::any_of(target.specification.state, isIt));
         });
}

std::string historyOf(const model::Failure &failure,
                      const std::vector<const model::UnitReport *> &histories) {
  for (const model::UnitReport *explored : histories)
    for (const model::Failure &other : explored->failures) {
      if (other.kind != failure.kind || other.clause != failure.clause ||
          other.place != failure.place)
        continue;
      std::vector<std::string> calls;
      for (const model::Step &step : other.steps)
        calls.push_back(step.call);
      return "calls alone lead to it, in test " + other.test + (calls.empty() ? "" : ": ") +
             llvm::join(calls, "; ");
    }
  return "its state was set directly, and no history of calls was found that leads to it";
}

} // namespace

void linkHistories(const Target &target, model::Report &report) {
  std::map<std::string, const model::Unit *> units;
  for (const model::Unit &unit : target.units.units)
    units[unit.name] = &unit;
  for (model::UnitReport &failing : report.units) {
    const model::Unit &unit = *units.at(failing.name);
    if (failing.failures.empty() || !setsStateDirectly(target, unit))
      continue;
    const auto isOwnBody = [&](model::BodyId body) {
      return target.probes.bodies[body].key == target.program.functions[unit.function].bodyKey;
    };
    std::vector<const model::UnitReport *> histories;
    for (const model::UnitReport &other : report.units)
      if (other.kind == model::UnitKind::Histories && other.stop != model::Stop::Skipped &&
          llvm::any_of(units.at(other.name)->reachedBodies, isOwnBody))
        histories.push_back(&other);
    if (!histories.empty())
      for (model::Failure &failure : failing.failures)
        failure.history = historyOf(failure, histories);
  }
}

} // namespace rbt::search
