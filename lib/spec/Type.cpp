#include "rbt/spec/Type.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rbt::spec {
namespace {

using TypePairs = std::set<std::pair<const Type *, const Type *>>;

const Type *original(const Type *type) {
  while (type->renames)
    type = type->renames;
  return type;
}

/// `assumed` has the records being compared, which ends the comparison of recursive types.
bool heldAlike(const Type &left, const Type &right, TypePairs &assumed) {
  if (&left == &right)
    return true;
  if (left.kind != right.kind)
    return false;
  switch (left.kind) {
  case TypeKind::Given:
    return left.handle && right.handle ? left.handle->family == right.handle->family
                                       : original(&left) == original(&right);
  case TypeKind::Enumeration:
    return std::ranges::equal(left.enumerators, right.enumerators, {}, &Enumerator::name,
                              &Enumerator::name);
  case TypeKind::Map:
    return heldAlike(*left.key, *right.key, assumed) &&
           heldAlike(*left.element, *right.element, assumed);
  case TypeKind::Sequence:
  case TypeKind::Set:
  case TypeKind::Optional: return heldAlike(*left.element, *right.element, assumed);
  case TypeKind::Record:
    return !assumed.emplace(&left, &right).second ||
           std::ranges::equal(left.fields, right.fields, [&](const auto &a, const auto &b) {
             return a.name == b.name && heldAlike(*a.type, *b.type, assumed);
           });
  default: return true;
  }
}

} // namespace

std::string toString(Integer value) { return fmt::to_string(value); }

std::optional<std::size_t> Type::fieldIndex(const std::string &fieldName) const {
  const auto found = std::ranges::find(fields, fieldName, &RecordField::name);
  if (found == fields.end())
    return std::nullopt;
  return found - fields.begin();
}

const Type *unknownType() {
  static const Type type;
  return &type;
}

const Type *boolType() {
  static const Type type{.kind = TypeKind::Bool, .name = "bool"};
  return &type;
}

const Type *charType() {
  static const Type type{.kind = TypeKind::Char, .name = "char"};
  return &type;
}

const Type *intType() {
  static const Type type{.kind = TypeKind::Integer, .name = "int"};
  return &type;
}

const Type *nat0Type() {
  static const Type type{.kind = TypeKind::Integer, .name = "nat0", .least = 0};
  return &type;
}

const Type *natType() {
  static const Type type{.kind = TypeKind::Integer, .name = "nat", .least = 1};
  return &type;
}

const Type *realType() {
  static const Type type{.kind = TypeKind::Real, .name = "real", .finite = true};
  return &type;
}

const Type *floatType() {
  static const Type type{.kind = TypeKind::Real, .name = "float"};
  return &type;
}

const Type *doubleType() {
  static const Type type{.kind = TypeKind::Real, .name = "double"};
  return &type;
}

const Type *stringType() {
  static const Type type{.kind = TypeKind::Sequence, .name = "string", .element = charType()};
  return &type;
}

std::string toString(const Type &type) {
  if (!type.name.empty())
    return type.name;
  std::string parts;
  switch (type.kind) {
  case TypeKind::Unknown: return "?";
  case TypeKind::Bool: return "bool";
  case TypeKind::Char: return "char";
  case TypeKind::Integer: return "int";
  case TypeKind::Real: return type.finite ? "real" : "double";
  case TypeKind::Given: return "given";
  case TypeKind::Sequence: return type.isString() ? "string" : "seq of " + toString(*type.element);
  case TypeKind::Set: return "set of " + toString(*type.element);
  case TypeKind::Map: return "map " + toString(*type.key) + " to " + toString(*type.element);
  case TypeKind::Optional: return "[" + toString(*type.element) + "]";
  case TypeKind::Enumeration:
    for (const Enumerator &enumerator : type.enumerators)
      parts += (parts.empty() ? "<" : ", <") + enumerator.name + ">";
    return "{" + parts + "}";
  case TypeKind::Record:
    for (const RecordField &field : type.fields)
      parts += field.name + ": " + toString(*field.type) + " ";
    return "composed of " + parts + "end";
  }
  return parts;
}

bool sameRepresentation(const Type &left, const Type &right) {
  TypePairs assumed;
  return heldAlike(left, right, assumed);
}

} // namespace rbt::spec
