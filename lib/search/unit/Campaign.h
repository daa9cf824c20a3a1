// Runs the inputs that the strategies make, and keeps whatever they show: goals, failures and
// stepping stones. A unit has a main campaign, and a strategy may keep another.
#pragma once

#include "NumberLimiter.h"
#include "UnitSearch.h"

namespace rbt::search {

enum class Region { InsidePre, OutsidePre };

/// What a campaign steers at. Either notices an operation that does go wrong.
enum class Focus { Conditions, Operations };

/// An outcome that no input has had, of an atom that some input has reached.
struct OpenOutcome {
  AtomId atom = noId;
  ProbeId probe = noId;
  /// False for an outcome that only leads to goals, or to a wrong result.
  bool isGoal = false;
};

class Campaign {
public:
  Campaign(UnitSearch &search, Region region, Focus focus = Focus::Conditions);

  /// `wonBy` names the strategy, and must be a literal. Inputs may be left unrun once the budget
  /// is spent or tests are slow.
  void run(std::span<const Words> inputs, std::string_view wonBy);
  /// The same, with every atom logged.
  void trace(std::span<const Words> inputs, std::string_view wonBy, const ResultHandler &handler);
  /// The same, with the probes that each input hits.
  void measure(std::span<const Words> inputs, std::string_view wonBy, const ResultHandler &handler);
  /// The same with a name for each input.
  void runEach(std::span<const Words> inputs, std::span<const std::string_view> wonBy);
  /// Runs every input, whatever is left of the budget.
  void runRegardless(std::span<const Words> inputs, std::string_view wonBy);
  /// The same for the inputs of an earlier visit, which then get no work a second time.
  void recall(std::span<const RememberedInput> inputs);
  /// Runs what has been queued in `executor`.
  std::span<const Result> runQueued(std::string_view wonBy);

  /// The generator for a batch of mutants, with a usual length drawn for that batch.
  generate::Generator &mutator();

  /// Keeps a measured input that shows nothing new.
  void adopt(const Result &result);

  /// Gives the whole timeout to one input that was cut early, if one is worth it.
  void settleSlowInput(bool onlyForGoals);
  bool hasSlowInputToSettle(bool onlyForGoals) const {
    // A hang takes one timeout to see, and another once it is shrunk.
    return slowTestToSettle(onlyForGoals) != slowTests.end() &&
           context.budget.allows(Pursuit::Hangs, 2 * context.options.timeoutSeconds);
  }
  /// Whether inputs were cut early, and none has been given the whole timeout.
  bool hasUnsettledSlowInput() const { return !slowTests.empty() && !hasSettled; }
  bool hasSettledSlowInput() const { return hasSettled; }

  /// Entries are new until directed work takes them, and urgent if they reached new code.
  bool hasNewEntries() const { return !newEntries.empty(); }
  bool hasUrgentEntries() const { return urgentEntries > 0; }
  void addUrgentEntry(EntryPtr entry);
  /// The latest that is urgent, or else the cheapest. Null when there is none.
  EntryPtr takeNewEntry();
  /// The simplest input if none has passed.
  model::Value latestValidInput() const;

  /// Whether the outcome is still sought.
  bool isOpen(ProbeId outcome) const;
  const std::vector<OpenOutcome> &frontier();
  /// The effort since one of its tests last showed more of the goals.
  double stall() const { return context.budget.effort() - lastGain; }

  UnitSearch &search;
  UnitContext &context;
  const Region region;
  const model::ShapeId shape;
  const std::unique_ptr<execute::Executor> executor;
  Corpus corpus;
  generate::Generator generator;
  NumberLimiter limiter{context, shape};
  /// The last input that was cut, until it has been looked into.
  std::optional<Words> slowInput;
  /// The effort spent when a probe was last reached for the first time.
  double lastDiscovery = 0;
  /// Whether any test has run and not been rejected.
  bool sawValidInput = false;

private:
  struct SlowTest {
    Words input;
    Features features;
    std::string_view wonBy;
  };
  using Namer = std::function<std::string_view(std::uint32_t test)>;

  /// What comes back of a test that shows nothing new.
  enum class Reply { Nothing, Hits, Trace };

  void runAll(std::span<const Words> inputs, const Namer &wonBy, Reply reply,
              const ResultHandler &handler, bool withinBudget);
  /// Sets which atoms are logged too.
  execute::RunOptions prepareBatch(Reply reply, bool withinBudget);
  void absorbBatch(std::span<const Result> results, const Namer &wonBy);
  std::deque<SlowTest>::const_iterator slowTestToSettle(bool onlyForGoals) const;
  EntryPtr entryFor(const Result &result);
  void absorb(const Result &result, std::string_view wonBy);
  bool slowsDownWithNumbers(const Words &input);
  void noteSlow(const Result &result, std::string_view wonBy);
  void judge(Entry &entry, const Result &result);
  bool claim(Entry &entry, std::string_view wonBy);
  bool isSoughtGoal(ProbeId outcome) const;
  void refreshFrontier();

  Goals &goals = search.goals;
  Failures &failures = search.failures;
  const Focus focus;
  /// Those that its traces have.
  std::vector<AtomId> atoms;
  /// While they are being run.
  std::span<const RememberedInput> recalled;
  bool tracing = false;
  /// A test is cut after this, and only gets the whole timeout if it looks worth it.
  double timeLimit;
  bool sawSlowTest = false;
  bool hasSettled = false;
  std::deque<SlowTest> slowTests;
  /// The probes that have been reached by a test that counts in this region.
  std::vector<bool> reached;
  std::vector<OpenOutcome> openOutcomes;
  /// The goals' revision when `openOutcomes` was made. None once a new probe is reached.
  std::optional<std::size_t> frontierRevision;
  /// Those that are urgent come first.
  std::deque<EntryPtr> newEntries;
  std::size_t urgentEntries = 0;
  double lastGain = 0;
};

} // namespace rbt::search
