#include "Layout.h"

#include <llvm/ADT/SetVector.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <climits>

namespace rbt::solve::guard {
namespace {

using model::ShapeKind;
using spec::TypeKind;

/// Whether the value lies in the shape's last field: behind a pointer that could be null, or after
/// the choices that a refinement leaves open.
bool wraps(const model::Shape &shape, const Layout &layout) {
  if (shape.isOptional)
    return !layout.type->is(TypeKind::Optional);
  if (shape.kind != ShapeKind::Record || shape.fields.empty())
    return false;
  for (std::size_t index = 0; layout.isRecord() && index < layout.fieldCount(); ++index)
    if (findField(&shape, layout.fieldName(index)))
      return false;
  return true;
}

bool holds(const model::Shape &shape, const Layout &layout) {
  if (layout.isRecord())
    return shape.kind == ShapeKind::Record;
  switch (layout.type->kind) {
  case TypeKind::Unknown: return false;
  case TypeKind::Real: return shape.kind == ShapeKind::Real;
  case TypeKind::Given: return shape.isScalar() || shape.kind == ShapeKind::Sequence;
  case TypeKind::Optional: return shape.isOptional;
  case TypeKind::Enumeration: return shape.enumerators.size() == layout.type->enumerators.size();
  default:
    return layout.isCollection() ? shape.kind == ShapeKind::Sequence : shape.kind < ShapeKind::Real;
  }
}

class Storer {
public:
  explicit Storer(const model::ShapeTable &shapes) : shapes(shapes) {}

  /// `value` is one expression, or a pair's two.
  void write(std::span<const spec::ExprPtr> value, const Layout &layout, model::ShapeId held,
             model::Value &target) const {
    const model::Shape &shape = shapes[held];
    if (wraps(shape, layout)) {
      if (shape.isOptional)
        makePresent(shape, target);
      return write(value, layout, shape.fields.back().shape, target.items.back());
    }
    if (!holds(shape, layout))
      return;
    const spec::Expr &whole = *value[0];
    if (layout.isRecord())
      writeFields(layout.isPair ? value : whole.operands, layout, shape, target);
    else if (layout.type->is(TypeKind::Given))
      writeGiven(whole.operand(0), shape, target);
    else if (shape.isScalar())
      target.word = wordOf(whole, shape);
    else if (whole.op == spec::Op::Nil)
      target = model::simplestValue(shapes, held);
    else
      writeElements(whole, layout, shape, target);
  }

private:
  void makePresent(const model::Shape &optional, model::Value &target) const {
    if (target.word == 0)
      target = {1, {model::simplestValue(shapes, optional.fields.back().shape)}};
  }

  static model::Word wordOf(const spec::Expr &literal, const model::Shape &shape) {
    if (literal.type->is(TypeKind::Enumeration))
      return shape.enumerators[static_cast<std::size_t>(literal.integer)].value;
    if (shape.kind == ShapeKind::Character && shape.bits == CHAR_BIT)
      return static_cast<unsigned char>(literal.integer);
    if (shape.kind != ShapeKind::Real)
      return static_cast<model::Word>(literal.integer);
    const double largest = shape.bits == 32 ? FLT_MAX : DBL_MAX;
    const double real =
        literal.type->finite ? std::clamp(literal.real, -largest, largest) : literal.real;
    return std::bit_cast<model::Word>(shape.bits == 32 ? static_cast<float>(real) : real);
  }

  void writeFields(std::span<const spec::ExprPtr> values, const Layout &layout,
                   const model::Shape &shape, model::Value &target) const {
    for (std::size_t index = 0; index < values.size(); ++index)
      if (const model::Field *field = findField(&shape, layout.fieldName(index)))
        write(values.subspan(index, 1), layout.field(index), field->shape,
              target.items[field - shape.fields.data()]);
  }

  void writeElements(const spec::Expr &value, const Layout &layout, const model::Shape &shape,
                     model::Value &target) const {
    if (shape.isOptional) {
      makePresent(shape, target);
      return write(value.operands, layout.element(), shape.fields[1].shape, target.items[0]);
    }
    const std::size_t width = value.op == spec::Op::MapOf ? 2 : 1;
    target.items.resize(value.operands.size() / width, model::simplestValue(shapes, shape.element));
    for (std::size_t index = 0; index < target.items.size(); ++index)
      write(std::span(value.operands).subspan(index * width, width), layout.element(),
            shape.element, target.items[index]);
  }

  /// Where strings hold it, 0 is "a" and 26 is "ab".
  static void writeGiven(const spec::Expr &literal, const model::Shape &shape,
                         model::Value &target) {
    if (shape.isScalar()) {
      target.word = wordOf(literal, shape);
      return;
    }
    std::string text = literal.bytes;
    if (!literal.type->isString())
      for (spec::Integer rest = literal.integer; text.empty() || rest > 0; rest /= 26)
        text += static_cast<char>('a' + rest % 26);
    text.resize(std::clamp<std::size_t>(text.size(), shape.minLength, shape.maxLength), '_');
    target.items.clear();
    for (const unsigned char byte : text)
      target.items.push_back({byte});
  }

  const model::ShapeTable &shapes;
};

} // namespace

Layout Layout::heldIn(model::ShapeId held) const {
  const model::Shape &outer = (*shapes)[held];
  Layout layout = *this;
  layout.shape = &outer;
  // A recursive shape may wrap itself.
  for (std::size_t steps = 0; steps < shapes->size() && wraps(*layout.shape, *this); ++steps)
    layout.shape = &(*shapes)[layout.shape->fields.back().shape];
  if (wraps(*layout.shape, *this) || !holds(*layout.shape, *this))
    layout.shape = nullptr;
  return layout;
}

std::string Layout::fieldName(std::size_t index) const {
  return !isPair ? type->fields[index].name : index == 0 ? "key" : "value";
}

Layout Layout::field(std::size_t index) const {
  const spec::Type *inner = !isPair      ? type->fields[index].type
                            : index == 0 ? type->key
                                         : type->element;
  const Layout layout{inner, shapes, nullptr, depth, false, isComputed};
  const model::Field *found = findField(shape, fieldName(index));
  return found ? layout.heldIn(found->shape) : layout;
}

Layout Layout::element() const {
  const bool isMap = type->is(TypeKind::Map);
  const Layout layout{isMap ? type : type->element, shapes, nullptr, depth + 1, isMap, isComputed};
  return shape ? layout.heldIn(shape->isOptional ? shape->fields[1].shape : shape->element)
               : layout;
}

bool Layout::isHeld() const {
  constexpr unsigned deepestCompared = 3;
  if (!shape || depth == deepestCompared)
    return shape != nullptr;
  for (std::size_t index = 0; isRecord() && index < fieldCount(); ++index)
    if (!field(index).isHeld())
      return false;
  return !isCollection() || element().isHeld();
}

std::optional<std::size_t> Layout::mostElements() const {
  if (type->is(TypeKind::Optional))
    return 1;
  if (!shape || (shape->maxLength == model::unboundedLength && shape->minLength < shape->maxLength))
    return std::nullopt;
  return shape->maxLength;
}

std::size_t Layout::leastElements() const { return shape ? shape->minLength : 0; }

bool anyPartOf(const spec::Type &type, const std::function<bool(const spec::Type &)> &test) {
  llvm::SmallSetVector<const spec::Type *, 8> parts;
  parts.insert(&type);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const spec::Type *part = parts[index];
    if (!part)
      continue;
    if (test(*part))
      return true;
    parts.insert(part->key);
    parts.insert(part->element);
    for (const spec::RecordField &field : part->fields)
      parts.insert(field.type);
  }
  return false;
}

const model::Field *findField(const model::Shape *record, const std::string &name,
                              std::string model::Field::*key) {
  if (!record)
    return nullptr;
  const auto found = std::ranges::find(record->fields, name, key);
  return found == record->fields.end() ? nullptr : &*found;
}

spec::Integer numberOf(const model::Shape &shape, model::Word word) {
  return shape.isSigned ? spec::Integer{static_cast<std::int64_t>(word)} : spec::Integer{word};
}

void store(const spec::Expr &value, const model::ShapeTable &shapes, model::ShapeId held,
           model::Value &target) {
  const std::array whole{std::make_shared<const spec::Expr>(value)};
  if (Layout{value.type, &shapes}.heldIn(held).shape)
    Storer(shapes).write(whole, {value.type, &shapes}, held, target);
}

} // namespace rbt::solve::guard
