// Makes one unit's tests notice more: it keeps the observers that tell mutants from the code, and
// adds tests for the mutants that survive.
#pragma once

#include "Trials.h"

namespace rbt::search {

class Sharpener {
public:
  /// `tests` are the unit's, and are changed in place. No mutant is tried after the deadline.
  Sharpener(UnitContext &context, MutantBoard &board, std::vector<model::Test> &tests,
            Clock::time_point deadline)
      : context(context), board(board), tests(tests), deadline(deadline) {}

  /// Tries each passing test on the mutants that it reaches. A committed one stays as it is.
  void measure();
  /// Tries the inputs on the survivors, and then up to `variations` of them.
  void hunt(std::vector<Words> inputs, std::size_t variations);

private:
  bool isLate() const { return context.interrupted || Clock::now() >= deadline; }
  Clock::time_point withOvertime() const;
  void measure(model::Test &test);
  /// Each is confirmed in a process of its own.
  std::vector<Kill> killsBy(const Baseline &baseline, Clock::time_point end);
  std::vector<model::ShownValue> expectationsOf(const Baseline &baseline,
                                                std::vector<Kill> kills) const;
  void tryOnSurvivors(std::span<const Words> inputs);
  Words simplified(const Baseline &baseline, std::vector<MutantId> victims);
  bool adopt(const Words &input);
  model::Test testOf(const Baseline &baseline, const std::vector<Kill> &kills) const;

  UnitContext &context;
  MutantBoard &board;
  std::vector<model::Test> &tests;
  const Clock::time_point deadline;
  MutantTrials trials{context, board};
  llvm::DenseMap<MutantId, unsigned> attempts;
  /// Inputs that have reached a survivor that few others have.
  std::vector<generate::Input> parents;
};

} // namespace rbt::search
