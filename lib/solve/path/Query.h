// One question about a formula. It starts from the bare shape of the paths, and adds what the
// formula knows, nearest to the question first, until the question is refuted or a model stands.
#pragma once

#include "Budget.h"
#include "Formula.h"

#include <deque>
#include <set>
#include <unordered_set>

namespace rbt::solve::path {

class Query {
public:
  enum class Result { Impossible, Possible, Undecided };

  Query(Formula &formula, const Budget &budget);

  void require(const Term &truth);
  /// Possible means that `model` satisfies all that this level of effort can afford to know.
  Result solve(const std::vector<Term> &assumptions = {});
  /// Finds a model in which as many of the wishes hold as is cheap to arrange. Those of an earlier
  /// list give way first, and within a list the earlier ones. If it finds none, an earlier model
  /// stands.
  bool prefer(const std::vector<std::vector<Term>> &wishes);

  Term valueOf(const Term &term) const { return model.eval(term, true); }
  /// Whether the term occurs in what has been required or learnt.
  bool mentions(const Term &term) const { return seen.contains(term.id()); }

  struct Step {
    const Decision *decision;
    /// The way that every path to the question takes, if there is one.
    std::optional<bool> outcome;
  };
  /// After Impossible: few decisions that suffice to refute the question.
  std::vector<Step> contradiction();

private:
  struct Admitted {
    Term variable;
    /// Assuming this literal gives the variable its meaning.
    Term meant;
  };
  struct Unrefined {
    Term variable;
    /// Which of the assertions brought it in.
    unsigned batch;
    /// For a float, the signs of its operands under which it has been bounded.
    std::set<unsigned> bounded;
    bool hasPoint = false;
    bool done = false;
  };

  void discover(const Term &root);
  void admitDecisions();
  void restart();
  z3::check_result check(llvm::ArrayRef<Term> assumptions);
  z3::check_result checkMeant(std::vector<Term> assumptions);
  std::unordered_set<unsigned> unsatCore() const;

  bool refine(const std::vector<Term> &assumptions);
  bool refineCells();
  bool refineAtPoints();
  bool refineValue(Unrefined &entry, const Deferred &deferred);
  bool refineFloat(Unrefined &entry, const DeferredFloat &deferred, std::vector<Term> assumptions);
  llvm::APInt extremeMagnitude(const Term &bits, bool greatest, std::vector<Term> assumptions);

  Formula &formula;
  const Budget &budget;
  z3::solver solver;
  z3::model model;
  std::int64_t workLeft;
  std::int64_t workCounter = -1;
  unsigned boundsLeft;

  std::vector<Term> held;
  std::vector<Term> asserted;
  /// How many of those the solver has.
  std::size_t given = 0;
  std::unordered_set<unsigned> seen;
  std::deque<Term> waiting;
  std::vector<Admitted> admitted;
  std::vector<Unrefined> unrefined;
  std::vector<Term> cells;
  std::unordered_set<unsigned> tiedCells;
  unsigned batch = 0;
  /// Most inputs are then fixed, and so are most values that are computed from them.
  bool hasWishes = false;
};

} // namespace rbt::solve::path
