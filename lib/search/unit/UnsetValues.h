// Finds the uses of memory that nothing has set: members, elements, heap blocks and variables whose
// address is taken. The sanitized target fills such memory with a pattern. A test that compares or
// returns something else when it holds zeroes has used it.
#pragma once

#include "../UnitContext.h"

namespace rbt::search {

class UnsetValues {
public:
  explicit UnsetValues(UnitContext &context) : context(context) {}

  /// The indices of the inputs that `failureOf` may find something in.
  std::vector<std::size_t> suspectsAmong(std::span<const Words> inputs, Seconds limit);
  /// Unless it is `certain`, the runs share a process, and addresses may mislead them.
  std::optional<model::Failure> failureOf(const Words &input, bool certain, Seconds limit);

private:
  /// One thing that a test compared or gave back.
  struct Observed {
    /// `noId` for a field of the output, whose index is then `left`.
    AtomId atom = noId;
    bool outcome = false;
    Word left = 0;
    Word right = 0;

    bool operator==(const Observed &) const = default;
  };
  /// Empty unless the test ended cleanly.
  using Behaviour = std::vector<Observed>;
  struct Filling {
    /// How many of the unset pieces, in the order in which they are made, hold zeroes.
    std::uint32_t zeroed = 0;
    bool fresh = false;
    Seconds limit;
  };

  std::vector<Behaviour> observe(std::span<const Words> inputs, const Filling &filling);
  Behaviour behaviourOf(const Result &result) const;
  static std::size_t firstDifference(const Behaviour &one, const Behaviour &other);
  /// Where the piece is made whose content decides what is observed at `position`.
  model::Place originOf(const Words &input, const Behaviour &usual, std::size_t position,
                        Filling filling);

  UnitContext &context;
  std::shared_ptr<execute::Executor> executor;
  std::vector<AtomId> comparisons;
  /// Of the last test observed.
  model::Place lastZeroed;
};

} // namespace rbt::search
