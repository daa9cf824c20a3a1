// The types of a specification. They live in a Specification's arena and may be recursive.
#pragma once

#include "rbt/model/Program.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace rbt::spec {

struct Expr;
struct Type;
struct Variable;
using ExprPtr = std::shared_ptr<const Expr>;

/// Holds every value of every C integer type of up to 64 bits, with room to compute.
__extension__ using Integer = __int128;

std::string toString(Integer value);

enum class TypeKind {
  /// Left to a program that was not given, or the element of a `{}` that nothing constrains.
  Unknown,
  Bool,
  Char,
  Integer,
  Real,
  /// `{<red>, <green>}`. A C enum is an Integer with enumerators.
  Enumeration,
  Given,
  /// `string` is a sequence of Char.
  Sequence,
  Set,
  Map,
  Record,
  Optional,
};

struct RecordField {
  std::string name;
  const Type *type = nullptr;
};

struct Enumerator {
  std::string name;
  /// In an Enumeration, its position from 0.
  Integer value = 0;
};

/// `forall[variable: T] | predicate`, which every value of T satisfies.
struct TypeInvariant {
  const Variable *variable = nullptr;
  ExprPtr predicate;
};

/// An object of the program that a contract knows only by its address and by asking about it.
struct Handle {
  /// A record or void, as the source sees it.
  model::TypeId object = 0;
  model::SourceId source = 0;
  /// The name of the class that it has its first bases from. Handles with the same one compare.
  std::string family;
};

struct Type {
  TypeKind kind = TypeKind::Unknown;
  /// "nat", "string", or a declared name. Empty when it has none.
  std::string name;
  model::Place place;
  /// The type that `type T = U` renames. T is a full copy of it, with its invariants.
  const Type *renames = nullptr;

  /// Inclusive bounds of an integer: 0 for `nat0`, or the range of the C type that it came from.
  std::optional<Integer> least;
  std::optional<Integer> greatest;
  /// True of `real`, false of `float` and `double`.
  bool finite = false;
  /// Of an integer that stands for a pointer in ACSL.
  bool isAddress = false;
  std::vector<Enumerator> enumerators;

  /// Of a sequence, set or optional; a map's values.
  const Type *element = nullptr;
  const Type *key = nullptr;
  /// For a map, the record of "key" and "value" that stands for one element, which `isEntry`.
  const Type *entry = nullptr;
  bool isEntry = false;
  std::vector<RecordField> fields;
  std::vector<TypeInvariant> invariants;
  /// Of a Given. `T*` is an optional one.
  std::optional<Handle> handle;

  /// Null unless it is `T*`.
  const Handle *pointee() const {
    return is(TypeKind::Optional) && element->handle ? &*element->handle : nullptr;
  }
  bool is(TypeKind other) const { return kind == other; }
  bool isString() const { return is(TypeKind::Sequence) && element->is(TypeKind::Char); }
  /// A number, a character, a truth value, an enumerator or a string.
  bool isPlainScalar() const { return kind <= TypeKind::Given || isString(); }
  bool isCollection() const { return kind >= TypeKind::Sequence && kind <= TypeKind::Map; }
  std::optional<std::size_t> fieldIndex(const std::string &fieldName) const;
};

/// Types that belong to no specification and live for ever.
const Type *unknownType();
const Type *boolType();
const Type *charType();
const Type *intType();
const Type *nat0Type();
const Type *natType();
const Type *realType();
const Type *floatType();
const Type *doubleType();
const Type *stringType();

/// As a user would write it.
std::string toString(const Type &type);

/// Whether values of the two are held alike: bounds, names and invariants do not count.
bool sameRepresentation(const Type &left, const Type &right);

} // namespace rbt::spec
