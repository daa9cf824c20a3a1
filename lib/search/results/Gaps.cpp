#include "Describe.h"

#include "rbt/generate/Shrink.h"

#include <fmt/core.h>

namespace rbt::search {
namespace {

constexpr std::size_t witnessAttempts = 200;
constexpr double witnessAttemptSeconds = 0.01;

std::vector<model::ShownValue> simplestWitness(UnitContext &context, Checker &checker,
                                               const Entry &entry, ProbeId probe) {
  const Clock::time_point deadline = context.budget.allowance(0.01, 0.05);
  const auto showsGap = [&](const model::Value &value) {
    return Clock::now() < deadline &&
           std::ranges::binary_search(
               checker.run(context.encode(value), {.seconds = witnessAttemptSeconds}).features,
               probe);
  };
  return context.show(context.encode(
      generate::shrink(context.shapes, context.inputShape(), context.decode(entry.input.words),
                       context.dictionary, witnessAttempts, showsGap)));
}

} // namespace

void describeGaps(UnitContext &context, const Goals &goals, Checker &checker, const Corpus &corpus,
                  model::UnitReport &report) {
  for (const ProbeId id : goals.gapProbes) {
    const model::Probe &probe = context.probes.probes[id];
    const bool overlaps = probe.kind == model::ProbeKind::Overlap;
    if (const EntryPtr entry = corpus.entryThatReaches(id))
      report.gaps.push_back({overlaps ? model::GapKind::Overlap : model::GapKind::Unspecified,
                             probe.place,
                             overlaps ? "two guards hold at once" : "`pre` holds and no guard does",
                             simplestWitness(context, checker, *entry, id)});
  }
  for (const model::Goal &goal : report.goals) {
    if (goal.kind == model::GoalKind::Scenario && goal.status == model::GoalStatus::Infeasible)
      report.gaps.push_back({model::GapKind::Unsatisfiable, goal.place, goal.text, {}, true});
    if (goal.kind == model::GoalKind::Branch && goal.outsidePre)
      report.gaps.push_back({model::GapKind::Defensive, goal.place,
                             fmt::format("{} is {}", goal.text, goal.label),
                             report.tests[goal.tests.front()].inputs, goal.proof.has_value()});
  }
}

} // namespace rbt::search
