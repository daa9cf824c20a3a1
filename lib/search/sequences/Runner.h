// Runs the sequences of a schema or a law, and keeps what they show: failures by cause, the probes
// reached, and the sequences that reached them first.
#pragma once

#include "../unit/UnitSearch.h"

#include <llvm/ADT/SmallVector.h>

#include <map>

namespace rbt::search {

/// A greater outcome says more about a sequence. One from `firstCause` up is a failure: that of
/// index `outcome - firstCause` among those found.
using SequenceOutcome = std::uint32_t;
inline constexpr SequenceOutcome inconclusive = 0;
inline constexpr SequenceOutcome passed = 1;
inline constexpr SequenceOutcome firstCause = 2;

/// How many sequences had each outcome.
class Tally {
public:
  void add(SequenceOutcome outcome, std::uint64_t sequences);
  void add(const Tally &other);
  void removeOne(SequenceOutcome outcome) { --counts[outcome]; }
  std::uint64_t of(SequenceOutcome outcome) const {
    return outcome < counts.size() ? counts[outcome] : 0;
  }
  std::uint64_t total() const;

private:
  llvm::SmallVector<std::uint64_t, firstCause> counts;
};

struct Witness {
  Words input;
  /// Those that no earlier sequence reached.
  std::vector<ProbeId> probes;
};

class SequenceRunner {
public:
  /// The result is null for an input that is too long to run.
  using Handler = std::function<void(std::size_t index, SequenceOutcome, const Result *)>;

  explicit SequenceRunner(UnitSearch &search);

  /// Gives each input's outcome to the handler, in order; the handler must run nothing. False if
  /// the budget ended first. Under RBT_SHARE_PREFIXES each starts with an rbt_resumption.
  bool run(std::span<const Words> inputs, unsigned mode, const Handler &handler);
  /// Notes what inputs that have run elsewhere reach. The budget does not count.
  void absorb(std::span<const Words> inputs);

  UnitSearch &search;
  UnitContext &context = search.context;
  const std::unique_ptr<execute::Executor> executor;
  std::vector<bool> reached;
  /// They all passed.
  std::vector<Witness> witnesses;
  /// Some more that passed, to be run under the sanitizers.
  std::vector<Words> specimens;
  /// Sequences that are called inconclusive because they are too long for a test.
  bool sawTooLong = false;

private:
  bool runAll(std::span<const Words> inputs, unsigned mode, const Handler &handler, bool budgeted);
  SequenceOutcome judge(const Result &result, std::span<const Word> input);
  SequenceOutcome causeOf(const Result &result, std::span<const Word> input);

  Failures &failures = search.failures;
  std::vector<bool> reachedByPassing;
  std::uint64_t passesUntilSpecimen = 0;
  /// By the driver's account of a failure, which is quick to compare.
  std::map<std::string, SequenceOutcome> causes;
};

} // namespace rbt::search
