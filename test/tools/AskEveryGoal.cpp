// ask-every-goal OUT LEVEL [--mcdc] [--faults] [--inside-pre]
//
// Asks the solvers about every branch and scenario of every unit, with no search to cover any
// of them first, and prints a line of JSON for each. The effort rises to LEVEL until there is a
// proof.
// With --faults it asks about the operations that can go wrong in place of the branches.
#include "rbt/model/Json.h"
#include "rbt/solve/GuardSolver.h"
#include "rbt/solve/PathSolver.h"
#include "rbt/spec/Specification.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace {

using namespace rbt;
using Outcomes = std::vector<model::ProbeId>;

void addPaths(const model::ProbeTable &table, const model::Decision &decision, std::int32_t next,
              Outcomes path, std::vector<Outcomes> &paths) {
  if (next < 0) {
    if (path.size() > 1)
      paths.push_back(path);
    return;
  }
  const model::Decision::Condition &condition = decision.conditions[next];
  path.push_back(table.atoms[condition.atom].whenTrue);
  addPaths(table, decision, condition.ifTrue, path, paths);
  path.back() = table.atoms[condition.atom].whenFalse;
  addPaths(table, decision, condition.ifFalse, path, paths);
}

std::vector<Outcomes> goalsOf(const model::ProbeTable &table, const model::Unit &unit,
                              model::ProbeKind kind, bool mcdc) {
  std::vector<Outcomes> goals;
  for (const auto [id, probe] : llvm::enumerate(table.probes))
    if (probe.kind == kind && llvm::is_contained(unit.goalBodies, probe.body))
      goals.push_back({static_cast<model::ProbeId>(id)});
  for (const model::ProbeId id : unit.contractProbes)
    if (table.probes[id].kind == model::ProbeKind::Scenario)
      goals.push_back({id});
  for (const model::Decision &decision : table.decisions)
    if (mcdc && llvm::is_contained(unit.goalBodies, decision.body))
      addPaths(table, decision, 0, {}, goals);
  return goals;
}

model::Json describe(const model::ProbeTable &table, const model::ShapeTable &shapes,
                     const model::Unit &unit, const Outcomes &goal, const solve::Answer &answer) {
  constexpr std::array kinds{"candidate", "impossible", "unknown", "unsupported"};
  model::Json line{{"unit", unit.name},
                   {"goal", model::Json::array()},
                   {"answer", kinds[static_cast<int>(answer.kind)]}};
  for (const model::ProbeId id : goal)
    line["goal"].push_back(table.probes[id].text + " " + table.probes[id].label);
  if (answer.kind == solve::Answer::Kind::Candidate)
    for (const model::ShownValue &field : model::show(shapes, unit.input, answer.input))
      line["input"][field.name] = model::Json::parse(field.json);
  for (const model::Proof::Premise &premise : answer.proof.premises)
    line["premises"].push_back(premise.text);
  for (const std::string &assumption : answer.proof.assumptions)
    line["assumptions"].push_back(assumption);
  line["line"] = table.probes[goal.back()].place.line;
  line["probes"] = goal;
  line["neverRuns"] = table.probes[goal.back()].neverRuns;
  line["doubt"] = unit.doubt;
  return line;
}

void askEveryGoal(const model::OutFolder &out, unsigned highestLevel, model::ProbeKind kind,
                  bool mcdc, solve::Scope scope) {
  const model::Program program = model::loadProgram(out.program());
  const model::ProbeTable table = model::loadProbes(out.probes());
  const model::UnitTable units = model::loadUnits(out.units());
  const spec::Specification specification = spec::build(program);
  for (const auto [index, unit] : llvm::enumerate(units.units)) {
    if (!unit.skipped.empty())
      continue;
    solve::PathSolver paths(out, program, table, specification, units, index);
    std::optional<solve::GuardSolver> guards;
    if (!unit.process.empty())
      guards.emplace(specification, units.shapes, unit);
    const model::Value simplest = model::simplestValue(units.shapes, unit.input);
    for (const Outcomes &goal : goalsOf(table, unit, kind, mcdc)) {
      const model::Probe &probe = table.probes[goal.back()];
      solve::Answer answer;
      for (unsigned level = 0;
           level <= highestLevel && answer.kind != solve::Answer::Kind::Impossible; ++level)
        answer = probe.body == model::noId ? guards->solve(probe, simplest, {level})
                                           : paths.reach(goal, scope, simplest, {level});
      fmt::print("{}\n", model::dump(describe(table, units.shapes, unit, goal, answer)));
    }
  }
}

} // namespace

int main(int count, char **words) try {
  const std::vector<llvm::StringRef> arguments(words + 1, words + count);
  unsigned level = 0;
  if (arguments.size() < 2 || arguments[1].getAsInteger(10, level))
    throw model::InputError("usage: ask-every-goal OUT LEVEL [--mcdc] [--faults] [--inside-pre]");
  askEveryGoal({arguments[0].str()}, level,
               llvm::is_contained(arguments, "--faults") ? model::ProbeKind::Fault
                                                         : model::ProbeKind::Branch,
               llvm::is_contained(arguments, "--mcdc"),
               llvm::is_contained(arguments, "--inside-pre") ? solve::Scope::InsidePre
                                                             : solve::Scope::AnyInput);
  return 0;
} catch (const std::exception &error) {
  fmt::print(stderr, "{}", error.what());
  return 2;
}
