#include "Scenarios.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace rbt::draft {
namespace {

constexpr std::size_t mostGuards = 7;
constexpr std::size_t mostClauses = 4;
/// Where the outcomes are all of one kind, only so many guards are tried for what they add.
constexpr std::size_t mostTrialSplits = 12;
constexpr std::size_t mostKinds = 8;
constexpr std::size_t mostStrainedLeaves = 3;
/// A guard that the code itself asks counts for this much more.
constexpr double worthOfAtom = 1.5;
constexpr double leastGain = 0.02;

using Mutants = std::set<std::uint32_t>;

struct Tree {
  std::vector<Scenario> leaves;
  Mutants killed;
  /// The rows whose results a clause gives exactly.
  std::size_t explained = 0;

  bool isBetterThan(const Tree &other) const {
    return killed.size() > other.killed.size() ||
           (killed.size() == other.killed.size() &&
            explained > other.explained + other.explained / 8);
  }
};

class Learner {
public:
  Learner(const std::vector<Term> &terms, const Samples &samples,
          const std::set<std::string> &refuted)
      : terms(terms), samples(samples), refuted(refuted), deviations(samples.rows.size()) {
    for (const Samples::Deviation &deviation : samples.deviations)
      deviations[deviation.row].push_back(&deviation);
    classify();
  }

  Tree grow(const Rows &rows, std::size_t depth, bool prefersCode) const {
    Tree best = leafOf(rows);
    if (depth == mostGuards || leavesNothingOut(best, rows))
      return best;
    std::vector<std::pair<double, Predicate>> ranked;
    for (Predicate &guard : guardsFor(terms, rows))
      if (const auto sides = split(rows, guard);
          std::min(sides[0].size(), sides[1].size()) >=
          (guard.isOfCode || samples.isExhaustive ? 1 : leastSupport))
        ranked.emplace_back((guard.isOfCode ? worthOfAtom : 1) * gainOf(rows, sides) /
                                (1 + 0.02 * guard.cost),
                            std::move(guard));
    if (ranked.empty())
      return best;
    const auto isOfCode = [](const auto &each) { return each.second.isOfCode; };
    std::optional<Predicate> firstOfCode;
    if (prefersCode && llvm::any_of(ranked, isOfCode)) {
      std::erase_if(ranked, std::not_fn(isOfCode));
      firstOfCode = ranked.front().second;
    }
    const auto &[gain, clearest] =
        *std::ranges::max_element(ranked, {}, &std::pair<double, Predicate>::first);
    const Predicate *chosen = gain > leastGain * std::min(1.0, entropyOf(rows)) + 1e-9
                                  ? &clearest
                                  : mostRewarding(rows, ranked, best);
    if (!chosen && !firstOfCode)
      return best;
    Tree grown = joined(rows, chosen ? *chosen : *firstOfCode,
                        [&](const Rows &side) { return grow(side, depth + 1, prefersCode); });
    // Many guards that the code does not ask, and that notice no more, fit only these samples.
    const bool isStrained =
        chosen && !chosen->isOfCode && grown.leaves.size() > mostStrainedLeaves &&
        grown.killed.size() <= best.killed.size() + grown.leaves.size() / mostStrainedLeaves;
    return grown.isBetterThan(best) && !isStrained ? grown : best;
  }

private:
  std::size_t indexOf(const Row *row) const { return row - samples.rows.data(); }

  bool leavesNothingOut(const Tree &tree, const Rows &rows) const {
    return tree.explained == rows.size() && llvm::all_of(rows, [&](const Row *row) {
             return llvm::all_of(deviations[indexOf(row)],
                                 [&](const Samples::Deviation *deviation) {
                                   return tree.killed.contains(deviation->mutant);
                                 });
           });
  }

  /// The kind of an outcome is its result, if that is a code, and whether anything has changed.
  void classify() {
    const std::size_t result =
        std::ranges::find(terms, Term::Role::Result, &Term::role) - terms.begin();
    std::set<Cell> results;
    for (const Row &row : samples.rows)
      if (result < terms.size() && row[result].isInteger())
        results.insert(row[result]);
    std::map<std::pair<Cell, bool>, unsigned> numbers;
    for (const Row &row : samples.rows) {
      Cell cell = result < terms.size() ? row[result] : Cell{};
      if (!cell.isInteger() ||
          (results.size() > mostKinds && cell.integer() != 0 && cell.integer() != -1))
        cell.bits = cell.isInteger();
      const bool hasChanged = llvm::any_of(llvm::enumerate(terms), [&](const auto &term) {
        return term.value().before && row[*term.value().before] != row[term.index()];
      });
      kinds.push_back(numbers.try_emplace({cell, hasChanged}, numbers.size()).first->second);
    }
    kindCount = numbers.size();
  }

  static std::array<Rows, 2> split(const Rows &rows, const Predicate &guard) {
    std::array<Rows, 2> sides;
    for (const Row *row : rows)
      sides[!guard.holdsIn(*row)].push_back(row);
    return sides;
  }

  double entropyOf(const Rows &rows) const {
    std::vector<double> shares(kindCount);
    for (const Row *row : rows)
      shares[kinds[indexOf(row)]] += 1.0 / static_cast<double>(rows.size());
    double entropy = 0;
    for (const double share : shares)
      entropy -= share > 0 ? share * std::log2(share) : 0;
    return entropy;
  }

  double gainOf(const Rows &rows, const std::array<Rows, 2> &sides) const {
    double gain = entropyOf(rows);
    for (const Rows &side : sides)
      gain -= entropyOf(side) * static_cast<double>(side.size()) / static_cast<double>(rows.size());
    return gain;
  }

  const Predicate *mostRewarding(const Rows &rows,
                                 std::vector<std::pair<double, Predicate>> &ranked,
                                 Tree best) const {
    std::ranges::sort(ranked, {}, [](const auto &each) {
      return std::tuple(!each.second.isOfCode, !each.second.text.ends_with(")"), each.second.cost,
                        each.second.text);
    });
    const Predicate *chosen = nullptr;
    for (const auto &[gain, guard] : llvm::ArrayRef(ranked).take_front(mostTrialSplits))
      if (Tree tree = joined(rows, guard, [&](const Rows &side) { return leafOf(side); });
          tree.isBetterThan(best))
        std::tie(best, chosen) = std::pair(std::move(tree), &guard);
    return chosen;
  }

  static Tree joined(const Rows &rows, Predicate guard,
                     const std::function<Tree(const Rows &)> &treeOf) {
    Tree whole;
    for (const Rows &side : split(rows, guard)) {
      Tree part = treeOf(side);
      for (Scenario &leaf : part.leaves) {
        leaf.guards.insert(leaf.guards.begin(), guard);
        whole.leaves.push_back(std::move(leaf));
      }
      whole.killed.merge(part.killed);
      whole.explained += part.explained;
      std::swap(guard.text, guard.negation);
      guard.valueIn = [inner = guard.valueIn](const Row &row) {
        const std::optional<bool> value = inner(row);
        return value ? std::optional(!*value) : value;
      };
    }
    return whole;
  }

  Tree leafOf(const Rows &rows) const {
    std::vector<std::pair<Predicate, Mutants>> candidates;
    for (Predicate &clause : clausesFor(terms, rows)) {
      Mutants killed;
      for (const Row *row : rows)
        for (const Samples::Deviation *deviation : deviations[indexOf(row)])
          if (!clause.holdsIn(deviation->cells))
            killed.insert(deviation->mutant);
      if (!refuted.contains(clause.text))
        candidates.emplace_back(std::move(clause), std::move(killed));
    }
    Tree leaf{{{}}};
    std::vector<Scenario::Clause> &kept = leaf.leaves[0].clauses;
    const auto keep = [&](const std::pair<Predicate, Mutants> &candidate) {
      kept.push_back({candidate.first, candidate.second.size()});
      leaf.killed.insert(candidate.second.begin(), candidate.second.end());
    };
    // What says which kind of outcome it is comes first.
    const auto result = std::ranges::min_element(candidates, {}, [&](const auto &each) {
      return std::pair(!givesResult(each.first), each.first.cost);
    });
    if (result != candidates.end() && givesResult(result->first) &&
        (!result->second.empty() || !samples.hasMutants)) {
      leaf.explained = rows.size();
      keep(*result);
    }
    // Then comes what says how the state has changed.
    if (const auto step = llvm::find_if(
            candidates, [](const auto &each) { return each.first.isStep && !each.second.empty(); });
        step != candidates.end())
      keep(*step);
    const auto gain = [&](const std::pair<Predicate, Mutants> &candidate) {
      return llvm::count_if(candidate.second,
                            [&](std::uint32_t mutant) { return !leaf.killed.contains(mutant); });
    };
    while (kept.size() < mostClauses && !candidates.empty()) {
      const auto best = std::ranges::max_element(candidates, {}, [&](const auto &each) {
        return static_cast<double>(gain(each)) / (4 + each.first.cost);
      });
      if (gain(*best) == 0)
        break;
      keep(*best);
    }
    // A clause about the result protects those that look into it.
    std::ranges::sort(kept, {},
                      [](const Predicate &clause) { return std::pair(clause.cost, clause.text); });
    return leaf;
  }

  bool givesResult(const Predicate &clause) const {
    const auto result = std::ranges::find(terms, Term::Role::Result, &Term::role);
    return result != terms.end() &&
           (clause.text.starts_with(result->text + " = ") || clause.text == result->text ||
            clause.text == "not " + result->text || clause.text == result->text + " <> nil");
  }

  const std::vector<Term> &terms;
  const Samples &samples;
  const std::set<std::string> &refuted;
  /// By row.
  std::vector<std::vector<const Samples::Deviation *>> deviations;
  std::vector<unsigned> kinds;
  std::size_t kindCount = 0;
};

} // namespace

std::vector<Scenario> learnScenarios(const std::vector<Term> &terms, const Samples &samples,
                                     const std::set<std::string> &refuted) {
  if (samples.rows.empty())
    return {};
  const auto rows = llvm::make_pointer_range(samples.rows);
  const Learner learner(terms, samples, refuted);
  Tree asInCode = learner.grow({rows.begin(), rows.end()}, 0, /*prefersCode=*/true);
  Tree free = learner.grow({rows.begin(), rows.end()}, 0, /*prefersCode=*/false);
  const bool isShorter =
      free.leaves.size() < asInCode.leaves.size() && !asInCode.isBetterThan(free);
  return std::move(free.isBetterThan(asInCode) || isShorter ? free : asInCode).leaves;
}

bool contradicts(const Row &row, const std::vector<Scenario> &scenarios) {
  const auto holds = [&](const Predicate &predicate) { return predicate.holdsIn(row); };
  return llvm::none_of(scenarios, [&](const Scenario &scenario) {
    return llvm::all_of(scenario.guards, holds) && llvm::all_of(scenario.clauses, holds);
  });
}

} // namespace rbt::draft
