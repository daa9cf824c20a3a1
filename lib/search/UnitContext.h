// What every part of one unit's search works from.
#pragma once

#include "Budget.h"
#include "Target.h"
#include "gate/Rerun.h"
#include "library/Causes.h"
#include "library/Ledger.h"
#include "rbt/generate/Generator.h"

namespace rbt::search {

using execute::Log;
using execute::Result;
using execute::Status;
using model::AtomId;
using model::noId;
using model::ProbeId;
using model::Word;
using model::Words;

/// Takes one result of a batch. It must run no test with that executor.
using ResultHandler = std::function<void(const Result &)>;

enum class Build { Fast, Sanitized };

/// Whether it was pumped up to overflow the stack. Such an input is only run alone and as it is,
/// and is not judged under the sanitizers, whose frames are larger than the program's.
inline bool isPumped(const Words &input) { return input.size() > RBT_MAX_TEST_WORDS; }

struct UnitContext {
  UnitContext(const Options &options, const Target &target, std::uint32_t unitIndex,
              const std::atomic<bool> &interrupted);

  /// It takes a while for a large program, so it waits until the unit is searched.
  void fillDictionary();

  bool hasContract() const { return !unit.process.empty(); }
  /// Otherwise its only failing tests are those of its failures.
  bool coversGoalsByFailing() const {
    return hasContract() || unit.kind != model::UnitKind::Function;
  }
  /// Whether it is one of the many short visits in which units cover a library together.
  bool isInOneSearch() const {
    return share.isShared() && budget.isShared() && options.criterion == Criterion::Sb &&
           !options.boundaries;
  }
  /// False where a rerun leaves the probe to the stored tests.
  bool mayAddTestFor(ProbeId probe) const {
    return !rerun || !rerun->isNarrow() ||
           (rerun->isChanged(probes.probes[probe].body) &&
            !(share.isShared() && rerun->isCovered(probe)));
  }
  bool isGuided() const { return options.strategy == StrategySet::Guided; }
  /// A schema or a law is judged by its sequences, and its goals only steer the search.
  bool reportsGoals() const {
    return unit.kind != model::UnitKind::Schema && unit.kind != model::UnitKind::Law;
  }
  /// Whether there is a sanitized target beside the one that is searched.
  bool hasSanitizedBuild() const;
  /// Whether Build::Sanitized has the sanitizers, be it the searched target or another.
  bool hasSanitizers() const;
  /// The body whose refusals are obeyed: the unit's own, unless a contract says what it must take.
  const model::Body *refusingBody() const;
  /// Starts the target for this unit, in a scratch folder of its own. Throws StartFailure.
  std::unique_ptr<execute::Executor> startExecutor(Build build);
  /// The same for Build::Sanitized. In a short visit the start of one counts, so in one search
  /// all who ask get the same. They must leave no atom watched.
  std::shared_ptr<execute::Executor> sanitizedExecutor();
  /// The bits of rbt_mode that the options ask for.
  unsigned mode() const;

  /// The shape to make inputs of. Inside `pre` it has the bounds that the contract sets.
  model::ShapeId inputShape(bool outsidePre = false) const {
    return outsidePre || unit.validInput == noId ? unit.input : unit.validInput;
  }

  generate::Generator generatorOf(model::ShapeId shape) {
    return {shapes, shape, dictionary, random, RBT_MAX_TEST_WORDS};
  }

  model::Value decode(std::span<const Word> input) const;
  Words encode(const model::Value &input) const;
  std::vector<model::ShownValue> show(std::span<const Word> input) const;
  Words fromShown(const std::vector<model::ShownValue> &input) const;

  const Options &options;
  const Target &target;
  const std::uint32_t unitIndex;
  const model::Unit &unit;
  const model::ShapeTable &shapes;
  const model::ProbeTable &probes;
  const std::atomic<bool> &interrupted;
  Budget budget;
  /// How many visits of the unit began before this one.
  unsigned visit = 0;
  GoalShare share{unit};
  /// Null outside a search.
  const Rerun *rerun = nullptr;
  /// The stored tests, if they are to stay, and the stored proofs.
  std::span<const model::Test> committed;
  const std::map<std::string, std::vector<std::string>> *proved = nullptr;
  /// Null where a result must not depend on what other units have found by then.
  KnownCauses *knownCauses = nullptr;
  /// Seeded by the unit's name, so that neither --jobs nor --shard changes a result.
  generate::Random random;
  /// The atoms of the code that it can reach, and of its contract.
  std::vector<AtomId> atoms;
  /// Their constants. Empty under the baseline strategies.
  generate::Dictionary dictionary;
  /// For the executors that are started from now on. A contract allows none.
  std::vector<std::string> allowedExceptions;

private:
  void collectAtoms();

  unsigned executorsStarted = 0;
  std::shared_ptr<execute::Executor> commonSanitized;
};

} // namespace rbt::search
