// Narrows the shapes of inputs by what a contract assumes, so that tests are valid by construction.
// No value that the assumptions allow is ever lost, since proofs rest on these shapes too.
#pragma once

#include "rbt/model/Shape.h"
#include "rbt/spec/Expr.h"

#include <map>
#include <set>

namespace rbt::spec {

class ValidShapes {
public:
  explicit ValidShapes(model::ShapeTable &shapes) : shapes(shapes) {}

  /// A copy of the shape within the variable's type, which `assume` goes on to narrow.
  model::ShapeId add(const Variable &variable, model::ShapeId shape);
  /// Says that the variable is the length of one that was added.
  void addLength(const Variable &length, model::ShapeId sequence);
  void assume(const ExprPtr &predicate);

private:
  /// An index that runs over a sequence: from `first` to the length plus `last`.
  struct Sweep {
    std::vector<model::ShapeId> sequences;
    Integer first = 0;
    Integer last = 0;
  };
  /// The elements that a subscript reaches: all but so many at either end.
  struct Reach {
    model::ShapeId sequence = 0;
    const Variable *index = nullptr;
    Integer skipsFirst = 0;
    Integer skipsLast = 0;

    bool skips(int first, int last) const { return skipsFirst == first && skipsLast == last; }
  };

  model::ShapeId withinType(model::ShapeId id, const Type &type);
  std::optional<model::ShapeId> shapeOf(const Expr &expr) const;
  /// The sequences whose length the expression is.
  std::vector<model::ShapeId> measuredBy(const Expr &expr) const;
  std::optional<Sweep> sweepOf(const Expr &domain) const;
  std::optional<Reach> reachOf(const Expr &expr) const;
  /// Null for a shape that the predicate at hand does not speak for.
  model::Shape *narrowable(std::optional<model::ShapeId> id);

  void assumeRelation(Op op, const Expr &left, const Expr &right);
  void assumeForAll(const Expr &quantifier);
  void assumeOfPairs(const Expr &body);
  void assumeOrder(const Expr &relation, const Reach &earlier, bool earlierIsLeft);
  void bound(const Expr &expr, Integer least, Integer greatest);
  void exclude(const Expr &expr, Integer value);

  model::ShapeTable &shapes;
  std::map<const Variable *, model::ShapeId> values;
  std::map<const Variable *, std::vector<model::ShapeId>> lengths;
  std::map<const Variable *, Sweep> sweeps;
  std::set<model::ShapeId> copies;
  std::set<model::ShapeId> open;
  std::map<model::ShapeId, model::ShapeId> parents;
  /// Inside a quantifier, the element that it ranges over. Of anything else its body says nothing
  /// when there is no element.
  std::optional<model::ShapeId> within;
  unsigned callsLeft = 256;
};

} // namespace rbt::spec
