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
  class Reader;

  model::ShapeId withinType(model::ShapeId id, const Type &type);

  model::ShapeTable &shapes;
  std::vector<model::ShapeId> added;
  std::map<const Variable *, model::ShapeId> values;
  std::map<const Variable *, std::vector<model::ShapeId>> lengths;
  /// Each stands for one part of one value, so only these may be narrowed.
  std::set<model::ShapeId> copies;
  std::set<model::ShapeId> open;
};

} // namespace rbt::spec
