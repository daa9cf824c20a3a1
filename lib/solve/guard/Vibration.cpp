// Vibration: a guard `E1 R E2` stays true while the distance between its sides swings between the
// smallest and the largest.
#include "Question.h"
#include "Suggestions.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace rbt::solve::guard {
namespace {

using spec::Integer;
using spec::Op;

/// For all the scenarios of a unit together.
constexpr std::size_t mostChecks = 480;
constexpr std::int64_t workOfCheck = 8000;
/// The second is for a contract that is too large with the first.
constexpr std::array<std::size_t, 2> vibratedSizes{4, 2};
constexpr Integer farthest = Integer{1} << 65;
/// The distance between reals is counted in steps of this size.
constexpr double realStep = 1.0 / 1024;

/// None for a relation whose distance is always zero.
std::optional<Term> distanceOf(Encoding &encoding, const Comparison &comparison) {
  const auto &[relation, path, left, right] = comparison;
  const auto size = [&](const Value &collection) { return encoding.sizeOf(collection).value(); };
  if (relation->op == Op::Equal)
    return std::nullopt;
  if (relation->op == Op::NotIn)
    return size(right);
  if (relation->op == Op::In) {
    if (right.runs.size() == 1 && right.run().first)
      return subtract(add(*right.run().first, size(right)), add(left.term(), encoding.number(1)));
    Term later = encoding.number(0);
    Term isPast = encoding.truth(false);
    const std::vector<Slot> slots = encoding.distinctSlots(right).value();
    for (const Slot &slot : slots) {
      later = add(later, counted(both(isPast, slot.isPresent)));
      isPast = either(isPast, both(slot.isPresent, encoding.areEqual(slot.item, left)));
    }
    return later;
  }
  if (!left.runs.empty())
    return magnitude(subtract(size(left), size(right)));
  if (!left.scalar || left.term().is_bool() || relation->operand(0).type->is(spec::TypeKind::Given))
    return std::nullopt;
  const Term distance = magnitude(subtract(left.term(), right.term()));
  return distance.is_real() ? Term(distance / rational(encoding.context, realStep)) : distance;
}

class Vibrator {
public:
  Vibrator(Problem &problem, const model::Value &base, std::size_t checks,
           std::vector<Suggestion> &found)
      : problem(problem), base(base), checksLeft(checks), found(found) {}

  /// The guard's relations come before those of `pre`.
  void pose(const spec::Scenario &scenario) {
    std::vector<Comparison> comparisons;
    problem.evaluator.onComparison = [&](Comparison next) {
      if (!llvm::is_contained(llvm::map_range(comparisons, std::mem_fn(&Comparison::relation)),
                              next.relation))
        comparisons.push_back(std::move(next));
    };
    problem.require(scenario.guard);
    problem.require(problem.setting.process->pre);
    problem.evaluator.onComparison = nullptr;
    problem.requireInvariants();
    problem.declareRestrictedInputs();
    for (const Comparison &comparison : comparisons)
      if (const auto distance = distanceOf(problem.encoding, comparison);
          distance && !distance->is_numeral())
        swings.push_back(
            {"distance in `" + comparison.relation->text + "`", comparison.path, *distance});
    for (const spec::Variable *input : problem.declaredInputs())
      if (input->type->isCollection()) {
        sizes.push_back(problem.declare(*input).run().count);
        swings.push_back(
            {"size of `" + input->name + "`", problem.encoding.truth(true), sizes.back()});
      }
  }

  /// Random collections seldom keep an invariant that links them, unless they are empty.
  void fill() {
    for (const int least : {2, 1}) {
      std::vector<Term> areFilled;
      for (const Term &size : sizes)
        areFilled.emplace_back(size >= least);
      if (!sizes.empty() && problem.check(areFilled) == z3::sat)
        return keep("no collection empty");
    }
  }

  void run() {
    std::erase_if(swings, [&](Swing &swing) { return !start(swing); });
    for (Swing &swing : swings)
      moveToSmallest(swing);
    for (Swing &swing : swings)
      moveToLargest(swing);
    for (const Swing &swing : swings)
      for (const int quarters : {2, 1, 3})
        if (const Integer step = (swing.largest - swing.smallest) / 4;
            step > 0 && reach(swing, swing.smallest + quarters * step,
                              swing.smallest + (quarters + 1) * step - 1))
          keep("a middle " + swing.measure);
  }

private:
  struct Swing {
    std::string measure;
    Term path;
    Term distance;
    /// Of those that models have had.
    Integer smallest = 0;
    Integer largest = 0;
  };

  /// The distance in a model that has one between these, rounded up.
  std::optional<Integer> reach(const Swing &swing, Integer least, Integer greatest) {
    if (checksLeft == 0)
      return std::nullopt;
    const auto mark = [&](Integer value) -> Term {
      const Term whole = problem.encoding.number(value);
      return swing.distance.is_real() ? computed(z3::to_real(whole)) : whole;
    };
    const z3::check_result result = problem.check(
        {both(swing.path, mark(least) <= swing.distance && swing.distance <= mark(greatest))});
    checksLeft = result == z3::unknown ? 0 : checksLeft - 1;
    if (result != z3::sat)
      return std::nullopt;
    const Term distance = problem.valueOf(swing.distance);
    return distance.is_real()
               ? std::clamp(static_cast<Integer>(std::ceil(doubleOf(distance))), least, greatest)
               : integerOf(distance);
  }

  void keep(const std::string &what) {
    Suggestion suggestion{base, "vibration: " + what};
    store(problem.assignment(), problem.setting, suggestion.input);
    if (!llvm::is_contained(llvm::map_range(found, std::mem_fn(&Suggestion::input)),
                            suggestion.input))
      found.push_back(std::move(suggestion));
  }

  bool start(Swing &swing) {
    const auto distance = reach(swing, 0, farthest);
    swing.smallest = swing.largest = distance.value_or(0);
    return distance.has_value();
  }

  void moveToSmallest(Swing &swing) {
    // It is most often 0 or 1.
    for (Integer least = 0; least <= swing.smallest && checksLeft > 0;) {
      const Integer limit = least < 2 ? least : least + (swing.smallest - least) / 2;
      const auto distance = reach(swing, 0, limit);
      swing.smallest = distance.value_or(swing.smallest);
      if (distance && *distance <= least)
        return keep("the smallest " + swing.measure);
      least = distance ? least : limit + 1;
    }
  }

  /// The number of its bits is sought first. It is most often all ones, or the one found so far.
  void moveToLargest(Swing &swing) {
    const auto exceeds = [&](Integer limit) {
      const auto distance = reach(swing, limit + 1, farthest);
      swing.largest = std::max(swing.largest, distance.value_or(0));
      return distance.has_value();
    };
    if (!exceeds(swing.largest - 1))
      return;
    Integer ceiling = farthest;
    for (int low = 0, high = 65; low < high;) {
      const int bits = (low + high) / 2;
      const Integer limit = (Integer{1} << bits) - 1;
      const bool isBeyond = swing.largest > limit || exceeds(limit);
      (isBeyond ? low : high) = bits + isBeyond;
      ceiling = isBeyond ? ceiling : limit;
    }
    for (Integer step = 1; swing.largest < ceiling && checksLeft > 0; step *= 8) {
      const Integer limit = std::max(ceiling - step, swing.largest + (ceiling - swing.largest) / 2);
      if (!exceeds(limit))
        ceiling = limit;
      step = std::min(step, farthest);
    }
    keep("the largest " + swing.measure);
  }

  Problem &problem;
  const model::Value &base;
  std::size_t checksLeft;
  std::vector<Suggestion> &found;
  std::vector<Swing> swings;
  std::vector<Term> sizes;
};

} // namespace

std::vector<Suggestion> vibrations(const Setting &setting, const model::Value &base,
                                   Budget budget) {
  std::vector<Suggestion> found;
  if (!setting.process)
    return found;
  const std::int64_t workOfEncoding = budget.work;
  for (const spec::Scenario &scenario : setting.process->scenarios) {
    const auto vibrate = [&](Problem &problem) {
      Vibrator vibrator(problem, base, mostChecks / setting.process->scenarios.size(), found);
      vibrator.pose(scenario);
      vibrator.fill();
      budget.work = workOfCheck;
      vibrator.run();
    };
    for (const std::size_t size : vibratedSizes) {
      budget.work = workOfEncoding;
      if (budget.isLate() || withProblem(setting, budget, size, size, vibrate))
        break;
    }
  }
  return found;
}

} // namespace rbt::solve::guard
