// report.json: what a run showed of each unit.
#pragma once

#include "rbt/model/Failure.h"
#include "rbt/model/Probes.h"
#include "rbt/model/Suite.h"
#include "rbt/model/Unit.h"

#include <optional>
#include <string>
#include <vector>

namespace rbt::model {

enum class GoalKind {
  // These five decide whether a unit is met.
  Scenario,
  Statement,
  Branch,
  Mcdc,
  Partition,
  // These only add tests.
  Disjunct,
  OutsidePre,
  Comparison,
  Boundary,
  /// A fault to hunt: an operation that can go wrong, or the failing side of an assertion.
  Hazard,
};

inline bool isCounted(GoalKind kind) { return kind <= GoalKind::Partition; }

enum class GoalStatus { Open, Covered, Infeasible, Justified };

/// Why no input reaches a goal.
struct Proof {
  struct Premise {
    Place place;
    /// "clamped > 100 is true"
    std::string text;
  };
  /// Conditions that contradict each other.
  std::vector<Premise> premises;
  /// What it rests on beyond the documented assumptions, such as the absence of an overflow.
  std::vector<std::string> assumptions;
};

/// The input that came closest to an open goal.
struct NearestMiss {
  std::vector<ShownValue> inputs;
  /// The condition that stood in the way, with its operands: "x == 7001, with 7000 and 7001".
  std::string text;
  Place place;
};

/// The text of a nearest miss that is none: the goal was reached, but by no test that passes.
inline constexpr const char *onlyFailingInputs = "only inputs that fail were found to reach it";

struct Goal {
  GoalKind kind = GoalKind::Branch;
  GoalStatus status = GoalStatus::Open;
  /// Names it for justifications and comparisons, and survives edits elsewhere in its file.
  std::string key;
  /// For MC/DC and boundaries, the condition's true outcome.
  ProbeId probe = noId;
  Place place;
  /// As in Probe.
  std::string text;
  std::string label;
  /// Indices of the unit's kept tests that cover it. For MC/DC, the independence pair.
  std::vector<std::uint32_t> tests;
  /// For MC/DC, the decision's conditions in the pair's two evaluations: "TF-" and "TT-".
  std::vector<std::string> vectors;
  /// The relation or strategy that first reached it, and after how many executions.
  std::string wonBy;
  std::uint64_t wonAfter = 0;
  /// The unit whose test covers it, if that is another one.
  std::string coveredBy;
  /// Covered only by an input outside `pre`.
  bool outsidePre = false;
  /// For an infeasible goal; for one covered outside `pre`, that none inside reaches it.
  std::optional<Proof> proof;
  std::optional<NearestMiss> nearestMiss;
  std::string justification;
};

enum class GapKind { Unspecified, Defensive, Overlap, Unsatisfiable };

struct Gap {
  GapKind kind = GapKind::Unspecified;
  Place place;
  std::string text;
  /// A witness, where the kind has one.
  std::vector<ShownValue> inputs;
  /// For defensive code: proved out of reach inside `pre`, rather than not found there.
  bool proved = false;
};

struct Counts {
  std::uint32_t total = 0;
  std::uint32_t covered = 0;
  std::uint32_t infeasible = 0;
  std::uint32_t justified = 0;

  std::uint32_t open() const { return total - covered - infeasible - justified; }
};

Counts countGoals(const std::vector<Goal> &goals, GoalKind kind);

struct SequenceCounts {
  std::uint64_t total = 0;
  std::uint64_t passed = 0;
  std::uint64_t failed = 0;
  std::uint64_t inconclusive = 0;

  struct Operation {
    std::string name;
    std::uint64_t calls = 0;
  };
  std::vector<Operation> operations;
  /// The program's and the contracts' probes that the sequences reached.
  std::vector<ProbeId> reached;
};

/// A node of the tactics tree. Nodes come in pre-order.
struct TacticNode {
  std::uint32_t depth = 0;
  std::string text;
  bool pruned = false;
  /// For a leaf that is a goal, its index in the unit's goals.
  std::optional<std::uint32_t> goal;
};

struct CoveragePoint {
  double seconds = 0;
  std::uint64_t executions = 0;
  std::uint32_t covered = 0;
};

/// An operation that can go wrong, and what the run showed of it.
struct Operation {
  enum class Status {
    /// No input makes it go wrong; `proof` says why.
    Safe,
    /// It ran, and no input was found that makes it go wrong.
    Searched,
    NotReached,
    Failed,
  };
  Hazard hazard = Hazard::None;
  Status status = Status::NotReached;
  Place place;
  std::string text;
  std::optional<Proof> proof;
};

struct OperationCounts {
  std::uint32_t total = 0;
  std::uint32_t safe = 0;
  std::uint32_t searched = 0;
  std::uint32_t notReached = 0;
  std::uint32_t failed = 0;
};

OperationCounts countOperations(const std::vector<Operation> &operations);

/// A small change to the code, which a good suite notices.
struct Mutant {
  enum class Status { NotRun, Survived, Killed };
  /// The same in every unit of the target.
  std::uint32_t id = 0;
  Status status = Status::NotRun;
  Place place;
  std::string before;
  /// Empty for a statement that is dropped.
  std::string after;
  /// For one that a contract lets through though it gives other results: an input, and how they
  /// differ. Both are empty if no such input was found.
  std::vector<ShownValue> inputs;
  std::string difference;
};

/// An id that a specification gives to a process or to some of its scenarios.
struct Requirement {
  std::string id;
  Place place;
  /// The indices of those scenarios among the unit's goals.
  std::vector<std::uint32_t> goals;
};

enum class Stop { Met, Budget, Skipped };

struct UnitReport {
  std::string name;
  UnitKind kind = UnitKind::Function;
  Place place;
  Stop stop = Stop::Budget;
  /// Why it was skipped, or why it is not met though no goal is open.
  std::string reason;
  double seconds = 0;
  std::uint64_t executions = 0;
  bool hasContract = false;
  /// As in Unit.
  bool isInternal = false;
  /// Whether MC/DC was asked for.
  bool mcdc = false;
  /// The kept tests. The key "tests" has their number, and "suite" the list.
  std::vector<Test> tests;
  std::vector<Goal> goals;
  std::vector<Failure> failures;
  /// Those that `rbt accept` has recorded. They fail no run.
  std::vector<Failure> knownFailures;
  /// Those of its code. Of one that is killed, only the id is stored.
  std::vector<Mutant> mutants;
  std::vector<Gap> gaps;
  /// The `comment` section of its process.
  std::string comment;
  std::vector<Requirement> requirements;
  /// The key "operations" has their counts, and "operationList" the list.
  std::vector<Operation> operations;
  std::vector<Assumption> assumptions;
  std::optional<SequenceCounts> sequences;
  std::vector<TacticNode> tactics;
  std::vector<CoveragePoint> progress;
  std::vector<std::string> stubs;
  std::vector<std::string> notes;
  /// Faults of rbt's own, such as a covered goal that had been proved infeasible.
  std::vector<std::string> internalErrors;

  Counts count(GoalKind kind) const;
};

struct Report {
  std::uint64_t seed = 0;
  /// Shard K of N, counting from 1.
  std::uint32_t shard = 1;
  std::uint32_t shards = 1;
  bool interrupted = false;
  std::vector<UnitReport> units;
  /// What concerns the whole run, such as a stale justification.
  std::vector<std::string> notes;
  /// Of the rbt that searched. Like the next two, it is empty in a report of release 640ac93.
  std::string version;
  /// As its options say it: "--budget 60".
  std::string budget;
  /// Where the units share a budget: the statements and branches that were covered, as time went.
  std::vector<CoveragePoint> progress;
};

/// Each of the units' mutants once, with its best status.
std::vector<Mutant> mutantsOf(const Report &report);

/// 1 with a failure; else 3 with a unit that is not met, or with no unit; else 0.
int exitStatus(const Report &report);

/// The words that report.json has for them.
std::string nameOf(FailureKind kind);
std::string nameOf(GapKind kind);
std::string nameOf(GoalKind kind);
std::string nameOf(GoalStatus status);
std::string nameOf(Hazard hazard);
std::string nameOf(Verdict verdict);
std::string nameOf(UnitKind kind);

/// The text of report.json.
std::string toJsonText(const Report &report);

Report loadReport(const std::string &path);
void saveReport(const std::string &path, const Report &report);

} // namespace rbt::model
