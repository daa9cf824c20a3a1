// Narrows the shapes of inputs by what a contract assumes, so that tests are valid by construction.
// No value that the assumptions allow is ever lost, since proofs rest on these shapes too.
#pragma once

#include "Binder.h"

#include <set>

namespace rbt::emit::binding {

class ValidShapes {
public:
  explicit ValidShapes(Binder &binder) : binder(binder), shapes(binder.context.shapes) {}

  /// A copy of the shape within the variable's type, which `assume` goes on to narrow.
  model::ShapeId add(const spec::Variable &variable, model::ShapeId shape);
  /// Says that the variable is the length of one that was added.
  void addLength(const spec::Variable &length, model::ShapeId sequence);
  void assume(const spec::ExprPtr &predicate);

private:
  /// An index that runs over a sequence: from `first` to the length plus `last`.
  struct Sweep {
    std::vector<model::ShapeId> sequences;
    spec::Integer first = 0;
    spec::Integer last = 0;
  };
  /// The elements that a subscript reaches: all but so many at either end.
  struct Reach {
    model::ShapeId sequence = 0;
    const spec::Variable *index = nullptr;
    spec::Integer skipsFirst = 0;
    spec::Integer skipsLast = 0;

    bool skips(int first, int last) const { return skipsFirst == first && skipsLast == last; }
  };

  model::ShapeId withinType(model::ShapeId id, const spec::Type &type);
  std::optional<model::ShapeId> shapeOf(const spec::Expr &expr) const;
  /// The sequences whose length the expression is.
  std::vector<model::ShapeId> measuredBy(const spec::Expr &expr) const;
  std::optional<Sweep> sweepOf(const spec::Expr &domain) const;
  std::optional<Reach> reachOf(const spec::Expr &expr) const;
  /// Null for a shape that the predicate at hand does not speak for.
  model::Shape *narrowable(std::optional<model::ShapeId> id);

  void assumeRelation(spec::Op op, const spec::Expr &left, const spec::Expr &right);
  void assumeForAll(const spec::Expr &quantifier);
  void assumeOfPairs(const spec::Expr &body);
  void assumeOrder(const spec::Expr &relation, const Reach &earlier, bool earlierIsLeft);
  void bound(const spec::Expr &expr, spec::Integer least, spec::Integer greatest);
  void exclude(const spec::Expr &expr, spec::Integer value);

  Binder &binder;
  model::ShapeTable &shapes;
  std::map<const spec::Variable *, model::ShapeId> values;
  std::map<const spec::Variable *, std::vector<model::ShapeId>> lengths;
  std::map<const spec::Variable *, Sweep> sweeps;
  std::set<model::ShapeId> copies;
  std::set<model::ShapeId> open;
  std::map<model::ShapeId, model::ShapeId> parents;
  /// Inside a quantifier, the element that it ranges over. Of anything else its body says nothing
  /// when there is no element.
  std::optional<model::ShapeId> within;
  unsigned callsLeft = 256;
};

} // namespace rbt::emit::binding
