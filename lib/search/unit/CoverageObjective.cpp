#include "CoverageObjective.h"

#include "../results/Describe.h"
#include "CallOrder.h"
#include "rbt/model/Thrown.h"

#include <fmt/core.h>

namespace rbt::search {
namespace {

/// The hunt ends with the first of these. Slow tests, a busy machine or new outcomes of the
/// contract's atoms make it longer.
constexpr std::uint64_t huntExecutions = 1'000'000;
constexpr double huntSeconds = 0.2;
constexpr std::uint64_t leastHuntExecutions = 50'000;

class CoverageObjective : public Objective {
public:
  explicit CoverageObjective(Campaign &campaign) : campaign(campaign) {}

  bool isReached() override {
    if ((context.options.keepGoing && !context.unit.isInternal) || !goals.areMet() ||
        !campaign.sawValidInput)
      return false;
    if (!search.huntStart)
      search.huntStart = {budget.executions(), budget.effort()};
    if (!context.isGuided() || !search.hasTimeToHunt())
      return true;
    const double seconds = budget.effort() - search.huntStart->effort;
    const std::uint64_t executions = budget.executions() - search.huntStart->executions;
    const bool isStillFinding =
        campaign.hasUrgentEntries() || budget.effort() - campaign.lastDiscovery < huntSeconds / 2;
    return !isStillFinding && (executions > huntExecutions ||
                               (seconds > huntSeconds && executions > leastHuntExecutions));
  }

  std::vector<KeptTest> describe(model::UnitReport &report,
                                 Clock::time_point simplifyUntil) override {
    for (model::Assumption &assumption : obeyCallOrder(campaign))
      search.failures.obey(std::move(assumption));
    std::vector<KeptTest> tests = chooseTests(search, simplifyUntil);
    for (const KeptTest &test : tests) {
      goals.show(test.features, test.rank, test.stored ? "stored suite" : "shrinking");
      campaign.sawValidInput |= test.stored != nullptr;
    }
    report.mcdc = context.options.criterion == Criterion::Mcdc;
    if (const auto missed = std::ranges::count_if(tests, &KeptTest::missedSanitizers))
      report.notes.push_back(
          fmt::format("kept tests that were too slow to run under the sanitizers: {}", missed));
    describeGoals(search, tests, report);
    describeAssumptions(context, executor, report);
    llvm::append_range(report.assumptions, search.failures.obeyed);
    describeOperations(context, goals, campaign.corpus, search.failures, report);
    describeOwnErrors(tests, report);
    describeGaps(search, campaign.corpus, tests, report);
    describeNearestMisses(context, campaign.corpus, report);
    addNotes(report.notes);
    report.reason = reasonNotMet();
    if (context.unit.kind == model::UnitKind::Histories)
      report.sequences = countSequences(context.unit, executor);
    return tests;
  }

private:
  void describeOwnErrors(const std::vector<KeptTest> &tests, model::UnitReport &report) const {
    std::set<std::string> types;
    for (const KeptTest &test : tests)
      if (const auto type = model::thrownBy({.outputs = test.outputs});
          type && context.unit.isOfLibrary)
        types.insert(*type);
    for (const std::string &type : types)
      report.assumptions.push_back(
          {"", "it reports errors by throwing " + type, context.unit.place});
  }

  std::string reasonNotMet() const {
    const ProbeId clause = goals.clauseWithoutVerdict();
    const bool lacksVerdicts = clause != noId && (executor.testsWith(RBT_OPEN_CLAUSE) > 0 ||
                                                  executor.testsWith(RBT_COSTLY_CHECK) > 0);
    const bool hasFailed = !search.failures.found.empty();
    if (!campaign.sawValidInput && !hasFailed && !lacksVerdicts)
      return context.hasContract() ? "no input was found that satisfies the precondition"
                                   : "no input ran to its end";
    if (!context.unit.doubt.empty() || clause == noId || hasFailed)
      return context.unit.doubt;
    const model::Probe &probe = context.probes.probes[clause];
    return fmt::format("no input gave a verdict on `{}`, on line {}", probe.text, probe.place.line);
  }

  void addNotes(std::vector<std::string> &notes) const {
    constexpr std::pair<rbt_omission, const char *> omissions[] = {
        {RBT_COSTLY_CHECK, "dropped because the contract was too costly to evaluate"},
        {RBT_LARGE_MEMORY, "dropped because the contract asked for too much memory"},
        {RBT_OPEN_CLAUSE, "in which a clause had no verdict, for want of an axiom, of wider "
                          "integers or of a value that decides it"},
        {RBT_LATE_CALL, "with more nested calls than are checked"},
        {RBT_UNKNOWN_MEMORY, "with a nested call on unknown memory, which was not checked"},
        {RBT_OTHER_THREAD,
         "with nested calls in other threads or processes, which were not checked"},
        {RBT_FAILED_CLEAN_UP,
         "dropped because a destructor or destroyer fails after them without this call too"},
        {RBT_JUMP_OUT, "dropped because a call ended by longjmp to a buffer that is for its caller "
                       "to set"},
        {RBT_NO_MEMORY, "dropped because they asked for more memory than --memory-limit"},
        {RBT_UNMAPPED,
         "dropped because they use a fixed address as plain memory, which --memory would map"},
        {RBT_ODD_DEVICE, "dropped because an assertion refuses what the hardware answered"}};
    const UnitMemory *memory = search.task.memory;
    static_assert(std::size(omissions) == RBT_OMISSIONS);
    for (const auto &[kind, words] : omissions)
      if (const std::uint64_t count =
              executor.testsWith(kind) + (memory ? memory->omissions[kind] : 0))
        notes.push_back(fmt::format("inputs {}: {}", words, count));
    if ((campaign.hasUnsettledSlowInput() || (memory && memory->sawSlowInput)) &&
        !campaign.hasSettledSlowInput() && !(memory && memory->settledSlowInput))
      notes.emplace_back(
          "some inputs were slow, and the budget left no time to see whether they hang");
    for (const model::Place &place : goals.decisions.tooLarge)
      notes.push_back(
          fmt::format("{}: MC/DC is not supported for a decision with more than {} ways through it",
                      toString(place), Decisions::maxPaths));
  }

  Campaign &campaign;
  UnitSearch &search = campaign.search;
  UnitContext &context = search.context;
  Goals &goals = search.goals;
  const Budget &budget = context.budget;
  const execute::Executor &executor = *campaign.executor;
};

} // namespace

std::unique_ptr<Objective> coverageObjective(Campaign &campaign) {
  return std::make_unique<CoverageObjective>(campaign);
}

} // namespace rbt::search
