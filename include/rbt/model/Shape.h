// The set of values that an input can take, with nothing of how C holds them. Everything that a
// test chooses is one value of one shape: arguments, state, stub results and earlier calls.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rbt::model {

using Word = std::uint64_t;
using ShapeId = std::uint32_t;

/// A value crosses to the target as words, in pre-order:
enum class ShapeKind {
  /// One word, extended to 64 bits by its sign.
  Integer,
  /// One word, 0 or 1.
  Boolean,
  /// One word, as an integer. A character of 8 bits is unsigned, whatever plain char is.
  Character,
  /// One word, the enumerator's value.
  Enumeration,
  /// One word, the bits of a double. With `bits` 32, a value that a float holds exactly.
  Real,
  /// The length, even when it is fixed, then the elements.
  Sequence,
  /// The fields in order.
  Record,
  /// The alternative's index, then its value. In a recursive shape the first must not recurse.
  Choice,
};

/// What a field of a unit's input stands for.
enum class Role {
  /// A field of anything but a unit's input.
  Part,
  Parameter,
  Global,
  /// A data member that a specification declares.
  Member,
  /// How a method's object is made.
  Object,
  /// Calls made before the one under test.
  History,
  /// What the successive calls of a stub give.
  Stub,
  /// Memory at a fixed address.
  Memory,
  /// An optional mishap, such as an allocation that fails. With none, it is not shown or stored.
  Mishap,
  /// What the reads of registers give. With none, it is not shown or stored.
  Device,
  /// Of a unit's output: what a further call shows. It is nil unless the test asks for that call.
  Observer,
};

struct Field {
  /// Unique in its record. In a unit's input, the contract's name for it where it has one.
  std::string name;
  ShapeId shape = 0;
  Role role = Role::Part;
  /// The parameter's position, or the GlobalId.
  std::uint32_t index = 0;
  /// The parameter or member that is given this sequence's length, and so is no field itself.
  std::string lengthName;
};

struct NamedInteger {
  std::string name;
  Word value = 0;
};

enum class Uniqueness {
  None,
  /// A set.
  Elements,
  /// A map: the elements are records whose first fields differ.
  Keys,
};

/// In a heap, the children of element i are 2i + 1 and 2i + 2.
enum class Order { None, Ascending, Descending, MaxHeap, MinHeap };

/// The longest sequence that is generated when neither type nor contract sets a bound.
inline constexpr std::uint32_t unboundedLength = 4096;

struct Shape {
  ShapeKind kind = ShapeKind::Record;

  std::uint32_t bits = 0;
  bool isSigned = false;
  /// Inclusive bounds of an integer or a character. A C string's characters start at 1.
  Word least = 0;
  Word greatest = 0;
  /// A real that is never NaN or infinite.
  bool finite = false;
  std::vector<NamedInteger> enumerators;

  ShapeId element = 0;
  std::uint32_t minLength = 0;
  std::uint32_t maxLength = unboundedLength;
  Uniqueness uniqueness = Uniqueness::None;
  /// An order of scalar elements that the contract demands.
  Order order = Order::None;
  /// How many elements at the end stand outside that order.
  std::uint32_t unorderedTail = 0;

  /// A record's fields or a choice's alternatives.
  std::vector<Field> fields;
  /// A choice of nil (an empty record) and one other alternative.
  bool isOptional = false;

  bool isScalar() const { return kind <= ShapeKind::Real; }
};

using ShapeTable = std::vector<Shape>;

/// Every value of an integer type of 1 to 64 bits.
Shape integerShape(std::uint32_t bits, bool isSigned);

} // namespace rbt::model
