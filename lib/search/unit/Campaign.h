// Runs the inputs that the strategies make, and keeps whatever they show: goals, failures and
// stepping stones. A unit has one campaign inside `pre`, and may have one outside it.
#pragma once

#include "Corpus.h"
#include "Failures.h"
#include "Pace.h"
#include "rbt/generate/Generator.h"

#include <set>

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
  using ResultHandler = std::function<void(std::size_t index, const Result &)>;

  Campaign(UnitContext &context, Goals &goals, Checker &checker, Failures &failures, Region region,
           Focus focus = Focus::Conditions);

  /// `wonBy` names the strategy, and must be a literal. Inputs may be left unrun once the budget
  /// is spent or tests are slow.
  void run(std::span<const Words> inputs, std::string_view wonBy);
  /// The same, with every atom logged. The handler must run no test.
  void trace(std::span<const Words> inputs, std::string_view wonBy, const ResultHandler &handler);
  /// The same, with the probes that each input hits.
  void measure(std::span<const Words> inputs, std::string_view wonBy, const ResultHandler &handler);
  /// The same with a name for each input.
  void runEach(std::span<const Words> inputs, std::span<const std::string_view> wonBy);
  /// Runs every input, whatever is left of the budget.
  void runRegardless(std::span<const Words> inputs, std::string_view wonBy);
  /// Runs what has been queued in `executor`.
  std::span<const Result> runQueued(std::string_view wonBy);

  /// The generator for a batch of mutants, with a usual length drawn for that batch.
  generate::Generator &mutator();

  /// Keeps a measured input that shows nothing new.
  void adopt(const Result &result);

  /// Gives the whole timeout to one input that was cut early. False when none is worth it.
  bool settleSlowInput(bool onlyForGoals);
  /// Whether inputs were cut early, and none has been given the whole timeout.
  bool hasUnsettledSlowInput() const { return !suspects.empty() && !hasSettled; }

  /// Null when there is none.
  EntryPtr takeNewEntry();

  /// Whether the outcome is still sought.
  bool isOpen(ProbeId outcome) const;
  const std::vector<OpenOutcome> &frontier();
  /// To be called when a goal has been closed by other means than a test.
  void invalidateFrontier() { frontierIsStale = true; }

  UnitContext &context;
  const Region region;
  const model::ShapeId shape;
  const std::unique_ptr<execute::Executor> executor;
  Corpus corpus;
  generate::Generator generator;
  Pace pace{context, shape};
  /// The last input that was cut, until it has been looked into.
  std::optional<Words> slowInput;
  /// Entries that no directed strategy has looked at: those that raised a goal, then the cheapest.
  std::deque<EntryPtr> newEntries;
  std::size_t urgentEntries = 0;
  /// The effort spent when a goal was last raised, and when a probe was last reached for the first
  /// time.
  double lastGain = 0;
  double lastDiscovery = 0;
  /// Tests that were run and not rejected.
  bool sawValidInput = false;

private:
  struct Suspect {
    Words input;
    Features features;
    std::string_view wonBy;
  };
  using Namer = std::function<std::string_view(std::uint32_t test)>;

  /// What comes back of a test that shows nothing new.
  enum class Reply { Nothing, Hits, Trace };

  void runAll(std::span<const Words> inputs, const Namer &wonBy, Reply reply,
              const ResultHandler &handler, bool withinBudget);
  std::span<const Result> runBatch(const Namer &wonBy, Reply reply, bool withinBudget);
  EntryPtr entryFor(const Result &result);
  void setTracing(bool on);
  void adaptTimeLimit(std::span<const Result> results);
  void absorb(const Result &result, std::string_view wonBy);
  void noteSlow(const Result &result, std::string_view wonBy);
  void judge(Entry &entry, const Result &result);
  bool claim(Entry &entry, std::string_view wonBy);
  void watchOpenAtoms();

  Goals &goals;
  Checker &checker;
  Failures &failures;
  const Focus focus;
  /// Those that its traces have.
  std::vector<AtomId> atoms;
  bool tracing = false;
  /// A test is cut after this, and only gets the whole timeout if it looks worth it.
  double timeLimit;
  bool sawSlowTest = false;
  bool hasSettled = false;
  std::deque<Suspect> suspects;
  /// The probes that have been reached by a test that counts in this region.
  std::vector<bool> reached;
  std::vector<OpenOutcome> openOutcomes;
  bool frontierIsStale = true;
};

} // namespace rbt::search
