// Reads what a predicate demands of numbers and sequences, in either notation.
//
// To learn whether `s` must ascend, it supposes any p and any length above p + 1, and collects the
// comparisons that must then hold, with a quantifier's variable at values near p. If one of them is
// `s[p] <= s[p + 1]`, then that holds for every p and every length, however the user spelled it.
// So nothing is ever reported that the predicate does not imply.
#pragma once

#include "Affine.h"
#include "Comparisons.h"
#include "rbt/model/Shape.h"

namespace rbt::spec {

class DemandReader {
public:
  explicit DemandReader(ExprPtr predicate) : predicate(std::move(predicate)) {}
  virtual ~DemandReader() = default;

protected:
  /// The length of a sequence that nothing bounds.
  static constexpr Integer longestSequence = INT32_MAX;

  struct Sequence {
    /// The notation's own number for it.
    std::size_t id = 0;
    Integer longest = longestSequence;
    /// Set where it is not free.
    std::optional<Affine> length;
  };
  /// A sequence has this length, and elements at these positions from 0.
  struct Supposition {
    std::size_t sequence = 0;
    Affine length, earlier, later;
  };
  using OnFact = std::function<void(const ExprPtr &left, Orders, const ExprPtr &right)>;
  using OnBound = std::function<void(const ExprPtr &subject, Orders, Integer)>;

  /// The value of an expression that measures or locates a sequence.
  virtual std::optional<Affine> givenValue(const ExprPtr &expr) = 0;
  /// The position of the sequence's element that the expression is.
  virtual std::optional<Affine> positionOf(const ExprPtr &expr, std::size_t sequence) = 0;
  /// The notation's number for what a supposed element contributes to a quantifier's domain.
  virtual std::optional<std::size_t> memberOf(const Expr &) { return std::nullopt; }

  /// Visits each comparison that must hold under the suppositions, from both sides.
  void forEachFact(const OnFact &visit);
  /// Visits the bounds that a comparison sets on what its left side is made of.
  void forEachBound(const ExprPtr &left, Orders orders, const ExprPtr &right, const OnBound &visit);
  /// What `work` learns of the supposed element holds of each, and tells nothing of anything else.
  void supposeElement(const Sequence &sequence, const std::function<void()> &work);
  Bounds boundsOfElements(const Sequence &sequence);
  /// Its order, uniqueness and unordered tail.
  model::Shape arrangementOf(const Sequence &sequence);
  std::optional<Affine> valueOf(const ExprPtr &expr);

  Unknowns unknowns;
  std::vector<Supposition> supposed;
  /// The variables that stand for a `memberOf` their domain.
  std::map<const Variable *, std::size_t> members;

private:
  /// Each p with `slope * p + offset`, or with any position from there on, short of a tail.
  struct Pairs {
    Integer slope = 1, offset = 0, tail = 0;
    bool isAnyLater = false;
  };

  void suppose(const Sequence &sequence, const Pairs &pairs, bool mayList,
               const std::function<void()> &work);
  Orders ordersWithin(const Sequence &sequence, const Pairs &pairs);
  std::vector<Affine> valuesToTry(const Affine &low, const Affine &high) const;
  bool isAtMost(const Affine &value, const ExprPtr &end);
  void read(const ExprPtr &part, const OnFact &visit);
  void readForAll(const Expr &quantifier, std::size_t binder, const OnFact &visit);
  void readRecursion(const Expr &call, const OnFact &visit);
  void bound(const ExprPtr &expr, Orders orders, Integer limit, const OnBound &visit);
  std::optional<Affine> computed(const ExprPtr &expr);
  ExprPtr unfolded(const Expr &call);

  ExprPtr predicate;
  std::map<const Variable *, Affine> numbers;
  /// While a recursive predicate is read: its call of itself, and whether that must hold.
  ExprPtr again;
  bool isDemandedAgain = false;
  /// What is left unread when they run out is left to the search.
  int effortLeft = 1000, depthLeft = 400;
};

} // namespace rbt::spec
