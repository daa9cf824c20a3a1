// Mends the checksums of inputs before they are run. It has a target of its own, which logs only
// the checksums' atoms, so it may be used while the campaign is in the middle of a batch.
#pragma once

#include "Checksum.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace rbt::search {

/// Which of an input's checksums to mend.
struct Mending {
  /// A bit for each evaluation of a checksum, in order, that is to stay broken.
  std::uint64_t spared = 0;
  /// Whether lengths are mended too, which undoes any change to the number that states one.
  bool lengths = false;
};

/// How the checksums that an input reaches came out: a bit for each evaluation, in order.
struct ChecksumStates {
  std::uint64_t holding = 0;
  std::uint64_t broken = 0;

  /// Those that were broken on the way to one that holds, as when the code tries several.
  std::uint64_t passedOver() const { return holding ? broken & (std::bit_floor(holding) - 1) : 0; }
};

class ChecksumMender {
public:
  ChecksumMender(UnitContext &context, model::ShapeId shape) : context(context), shape(shape) {}

  std::size_t checksumCount() const { return checksums.size(); }
  bool knowsChecksums() const { return !checksums.empty(); }
  bool hasChecksumAt(AtomId atom) const { return indices.contains(atom); }

  /// A checksum that cannot be mended is left as it was. The runs are charged to the budget.
  void mend(std::span<Words> inputs, Mending mending);
  /// The same with a choice for each input.
  void mend(std::span<Words> inputs, std::span<const Mending> mendings);
  /// `variant` with its checksums and lengths mended, but for those that are broken in `original`.
  /// It runs whatever is left of the budget, and runs nothing while no checksum is known.
  Words mendedLike(const Words &original, Words variant);

  ChecksumStates statesIn(std::span<const Log> logs) const;
  std::vector<ChecksumStates> statesOf(std::span<const Words> inputs);

  /// Keeps the checksum if it mends each sample that breaks it. `before` is the trace, up to the
  /// evaluation in question, of the input that the samples were made from.
  bool tryOut(Checksum checksum, std::vector<Words> samples, std::span<const Log> before);

  /// The atoms inside a checksum's own loops, which go another way for every input.
  llvm::DenseSet<AtomId> noise;

private:
  /// A broken evaluation that is being mended.
  struct Attempt {
    /// How many evaluations of checksums come before it, and how many of its own atom.
    std::size_t position = 0;
    std::uint32_t ordinal = 0;
    std::size_t checksum = 0;
    Operands operands;
    generate::Input input;
    Checksum::Places places;
    std::size_t tried = 0;
  };
  struct Job {
    Words *words = nullptr;
    Mending mending;
    /// Mending an inner checksum breaks the outer ones, whose attempts then lie on top of its own.
    std::vector<Attempt> attempts;
  };

  void run(std::span<const Words> inputs, bool isCharged, const ResultHandler &handler);
  void finish(std::vector<Job> jobs, bool isCharged);
  /// Each says whether the job has been given new words to run.
  bool advance(Job &job, std::span<const Log> logs);
  bool tryNextPlace(Job &job);

  UnitContext &context;
  const model::ShapeId shape;
  std::vector<Checksum> checksums;
  llvm::SmallDenseMap<AtomId, std::size_t> indices;
  std::unique_ptr<execute::Executor> executor;
  /// The last `original` of `mendedLike`, and its checksums that are broken.
  std::optional<std::pair<Words, std::uint64_t>> lastOriginal;
};

} // namespace rbt::search
