// Runs a unit's inputs on mutants, and says which of its expectations would notice.
#pragma once

#include "../unit/Checker.h"
#include "Board.h"

namespace rbt::search {

/// What an input does on the code as it is.
struct Baseline {
  Words input;
  /// Those that ran cleanly.
  std::uint32_t observers = 0;
  /// Without features.
  Observation seen;
  Words outputWords;
  std::vector<execute::Hit> hits;
  /// For each output, whether a test could expect it.
  std::vector<bool> isExpectable;
};

struct Kill {
  MutantId mutant = 0;
  /// Any one of these shows it. 0 if it takes none.
  std::uint32_t observers = 0;
};

class MutantTrials {
public:
  MutantTrials(UnitContext &context, const MutantBoard &board);

  /// Of those that pass quickly, with as many of the observers as do. With `fresh` each input has a
  /// process of its own.
  std::vector<Baseline> baselinesOf(std::span<const Words> inputs, std::uint32_t observers,
                                    bool fresh);
  /// Rules out the outputs that are others under the sanitizers. False if the input fails there.
  bool confirm(Baseline &baseline, bool isNew);

  struct Pair {
    const Baseline *baseline = nullptr;
    MutantId mutant = 0;
  };
  /// One for each pair that ran by the deadline. A mutant may damage the process for those after
  /// it, so only a kill that is `fresh` proves anything.
  std::vector<std::optional<Kill>> run(std::span<const Pair> pairs, bool fresh,
                                       Clock::time_point deadline);

  /// The same runs, for a caller that judges them itself.
  void runOn(std::span<const Pair> pairs, bool fresh, Clock::time_point deadline,
             const ResultHandler &handler);

  std::uint32_t allObservers() const;

private:
  void runEach(std::span<const Words> trials, unsigned flags, Clock::time_point deadline,
               const ResultHandler &handler);
  Baseline baselineFrom(const Words &input, std::uint32_t observers, const Result &result) const;
  std::optional<Kill> judge(const Pair &pair, const Result &result) const;

  UnitContext &context;
  const MutantBoard &board;
  Checker checker{context};
  const std::vector<std::uint32_t> bits;
  /// How often each observer has ended a test.
  std::map<std::uint32_t, unsigned> mishaps;
};

} // namespace rbt::search
