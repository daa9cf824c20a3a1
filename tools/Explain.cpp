#include "rbt/plan/Explain.h"
#include "Commands.h"
#include "rbt/model/Glob.h"
#include "rbt/plan/Planning.h"

#include <fmt/format.h>

#include <filesystem>

namespace rbt::tools {
namespace {

std::string shortPlace(model::Place place) {
  place.file = std::filesystem::proximate(place.file);
  place.column = 0;
  return model::toString(place);
}

void printConclusion(const plan::Conclusion &conclusion) {
  constexpr std::array ranks{"contract", "code", "name", "convention"};
  fmt::print("  {}\n", conclusion.statement);
  if (const auto &evidence = conclusion.evidence)
    fmt::print("    because {} [{}{}]\n", evidence->reason,
               ranks[static_cast<std::size_t>(evidence->rank)],
               evidence->place.file.empty() ? "" : ", " + shortPlace(evidence->place));
  if (!conclusion.overruling.empty())
    fmt::print("    to overrule: {}\n", conclusion.overruling);
}

void printUnit(const model::Unit &unit, const std::vector<plan::Conclusion> &conclusions) {
  constexpr std::array topics{"Inputs", "Objects", "State", "Stubs", "Outputs"};
  fmt::print("{}{}\n", unit.name, unit.place.file.empty() ? "" : "  " + shortPlace(unit.place));
  if (!unit.skipped.empty())
    fmt::print("Skipped: {}\n", unit.skipped);
  else if (conclusions.empty())
    fmt::print("Its types say all that a test needs to know.\n");
  std::optional<plan::Conclusion::Topic> topic;
  for (const plan::Conclusion &conclusion : conclusions) {
    if (std::exchange(topic, conclusion.topic) != conclusion.topic)
      fmt::print("{}\n", topics[static_cast<std::size_t>(conclusion.topic)]);
    printConclusion(conclusion);
  }
  for (const std::string &note : unit.notes)
    fmt::print("Note: {}\n", note);
}

} // namespace

int explainCommand(CommandLine &line) {
  const std::vector<std::string> operands = line.parse(1, 2);
  const std::string &wanted = operands[0];
  const model::OutFolder out = existingOutFolder(operands.size() > 1 ? operands[1] : defaultOut);
  const model::Program program = model::loadProgram(out.program());
  const spec::Specification specification = spec::build(program);
  const std::optional<plan::Plan> stored = plan::loadPlan(out, specification);
  if (!stored)
    throw model::InputError({out.plan()}, "it is missing, damaged or from another release; "
                                          "run 'rbt-instrument' or 'rbt run' again");
  const plan::Plan &plan = *stored;

  std::vector<std::string> others;
  bool isFound = false;
  for (std::size_t index = 0; index < plan.table.units.size(); ++index) {
    const model::Unit &unit = plan.table.units[index];
    const bool hasPlainName =
        unit.function != model::noId &&
        ("::" + program.functions[unit.function].name).ends_with("::" + wanted);
    if (unit.name != wanted && !hasPlainName && !model::matchesGlob(wanted, unit.name)) {
      others.push_back(unit.name);
      continue;
    }
    if (std::exchange(isFound, true))
      fmt::print("\n");
    printUnit(unit, plan::explain(program, plan, index));
  }
  if (isFound)
    return 0;
  const auto nearest = model::closestName(wanted, others);
  throw model::InputError({out.root},
                          fmt::format("it has no unit {}{}", wanted,
                                      nearest ? "; did you mean '" + *nearest + "'?" : ""));
}

} // namespace rbt::tools
