// A specification's type, beside the part of a unit's input that holds a value of it.
#pragma once

#include "rbt/model/Value.h"
#include "rbt/spec/Expr.h"

namespace rbt::solve::guard {

struct Layout {
  const spec::Type *type = nullptr;
  const model::ShapeTable *shapes = nullptr;
  /// Null where the program holds no such value, or there is no program.
  const model::Shape *shape = nullptr;
  /// How many collections and optionals it lies in.
  unsigned depth = 0;
  /// It stands for one pair of the map `type`, as a record of "key" and "value".
  bool isPair = false;
  /// A computed `real` may be infinite or NaN all the same.
  bool isComputed = false;

  /// The layout with `held` for its shape, or with the shape inside it that holds the value.
  Layout heldIn(model::ShapeId held) const;

  bool isRecord() const { return isPair || type->is(spec::TypeKind::Record); }
  /// An optional counts as a collection of at most one element.
  bool isCollection() const { return !isPair && type->element; }
  std::size_t fieldCount() const { return isPair ? 2 : type->fields.size(); }
  std::string fieldName(std::size_t index) const;
  Layout field(std::size_t index) const;
  Layout element() const;
  /// Whether the shape holds every part of the value.
  bool isHeld() const;

  /// None where the program sets no limit.
  std::optional<std::size_t> mostElements() const;
  std::size_t leastElements() const;
};

/// Whether the type, or one inside it, passes the test.
bool anyPartOf(const spec::Type &type, const std::function<bool(const spec::Type &)> &test);

/// The field of a record that has this name, or whose length has.
const model::Field *findField(const model::Shape *record, const std::string &name,
                              std::string model::Field::*key = &model::Field::name);

/// The value of a scalar's word.
spec::Integer numberOf(const model::Shape &shape, model::Word word);

/// Writes a value made of literals over `target`, which is of the shape `held`. What the value does
/// not have stays as it is.
void store(const spec::Expr &value, const model::ShapeTable &shapes, model::ShapeId held,
           model::Value &target);

} // namespace rbt::solve::guard
