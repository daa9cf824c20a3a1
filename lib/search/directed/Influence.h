// Which inputs each operand comes from, and by how much, learnt by perturbing one input at a time.
//
//   if (a + b == 100)      a: +1, b: +1
//     if (3 * b > c)       c: -1, and the move (b + 1, a - 1), which keeps the first true: +3
#pragma once

#include "../checksums/Finder.h"

#include <llvm/ADT/SmallVector.h>

namespace rbt::search {

/// A direction in which to change an input: a step for each of some scalars, or one more element.
struct Move {
  struct Term {
    /// An index in Input::scalars.
    std::uint32_t scalar = 0;
    /// Added to the word, so a real moves by its bits.
    std::int64_t step = 0;
  };
  llvm::SmallVector<Term, 2> terms;
  /// If it has no terms, the indices in Input::containers of the sequences that it lengthens.
  llvm::SmallVector<std::uint32_t, 2> sequences;

  bool sharesScalarWith(const Move &other) const;
};

/// What one step of a move adds to the difference of an evaluation's operands.
struct Slope {
  std::uint32_t move = 0;
  Wide perStep = 0;
};

class Influence {
public:
  /// Of an input with more, only some are perturbed.
  static constexpr std::size_t maxMovedScalars = 256;

  Influence(Campaign &campaign, ChecksumFinder &finder, const Words &words);

  /// Mends the checksums of inputs made from `input`, but for those that are broken in it.
  void mend(std::span<Words> candidates) const;
  /// As Campaign::run and Campaign::trace, after `mend`. The traces are without noise.
  void runMended(std::vector<Words> candidates, std::string_view wonBy) const;
  void traceMended(std::span<const Words> candidates, std::string_view wonBy,
                   const ResultHandler &handler) const;
  /// The code may try several checksums in turn, so each broken one is made the first that holds.
  void runWithEachChecksumMended() const;

  /// `words` must have the layout of `input`, unless the move is applied last and changes a length.
  Words moved(const Words &words, const Move &move, Wide steps) const;

  /// Inputs, made from `words`, in which the difference at evaluation `index` has grown by
  /// `change` if it is linear. No scalar that `fixed` moves is changed.
  void solve(const Words &words, std::size_t index, Wide change, const Move &fixed,
             std::vector<Words> &candidates) const;

  /// Finds moves that keep the equalities before evaluation `index` true.
  void keepEqualitiesBefore(std::size_t index);

  /// The input with more elements in each sequence whose length matters before evaluation `index`.
  /// None if no length does.
  std::optional<Words> paddedFor(std::size_t index) const;

  const model::Shape &shapeOf(std::uint32_t scalar) const;

  const generate::Input input;
  const Trace trace;
  std::vector<Move> moves;
  /// For each evaluation of the trace.
  std::vector<llvm::SmallVector<Slope, 2>> slopes;
  /// For each move, the evaluation at which one step leaves the trace's path.
  std::vector<std::size_t> divergences;

private:
  void addScalarMoves(std::uint32_t scalar, unsigned bitsBetweenSteps);
  void addFirstMoves();
  void measureNewMoves();
  std::optional<Move> combined(const Slope &broken, const Slope &mending) const;
  void solveDigits(const Words &words, std::span<const Slope> digits, Wide change, bool asText,
                   std::vector<Words> &candidates) const;

  Campaign &campaign;
  ChecksumFinder &finder;
  /// As in Mending.
  const std::uint64_t spared;
  /// For each move, whether it has been combined with one that mends what it breaks.
  std::vector<bool> isCombined;
};

} // namespace rbt::search
