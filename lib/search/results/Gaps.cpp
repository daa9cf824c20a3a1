#include "Describe.h"

#include "../unit/UnitSearch.h"

#include <fmt/core.h>

namespace rbt::search {
namespace {

constexpr std::size_t witnessAttempts = 200;
constexpr double witnessAttemptSeconds = 0.01;

Words simplestWitness(UnitSearch &search, const Entry &entry, ProbeId probe) {
  const auto showsGap = [&](const Observation &seen) {
    return std::ranges::binary_search(seen.features, probe);
  };
  return search.checker.shrink(entry.input.words, {{.seconds = witnessAttemptSeconds},
                                                   witnessAttempts,
                                                   search.context.budget.allowance(0.01, 0.05),
                                                   showsGap});
}

} // namespace

void describeGaps(UnitSearch &search, const Corpus &corpus, const std::vector<KeptTest> &tests,
                  model::UnitReport &report) {
  const UnitContext &context = search.context;
  for (const ProbeId id : search.goals.gapProbes) {
    const model::Probe &probe = context.probes.probes[id];
    const bool overlaps = probe.kind == model::ProbeKind::Overlap;
    if (const EntryPtr entry = corpus.entryThatReaches(id))
      report.gaps.push_back({overlaps ? model::GapKind::Overlap : model::GapKind::Unspecified,
                             probe.place,
                             overlaps ? "two guards hold at once" : "`pre` holds and no guard does",
                             context.show(simplestWitness(search, *entry, id))});
  }
  for (const model::Goal &goal : report.goals) {
    if (goal.kind == model::GoalKind::Scenario && goal.status == model::GoalStatus::Infeasible)
      report.gaps.push_back({model::GapKind::Unsatisfiable, goal.place, goal.text, {}, true});
    if (goal.kind == model::GoalKind::Branch && goal.outsidePre)
      report.gaps.push_back(
          {model::GapKind::Defensive, goal.place, fmt::format("{} is {}", goal.text, goal.label),
           context.show(tests[goal.tests.front()].input), goal.proof.has_value()});
  }
}

} // namespace rbt::search
