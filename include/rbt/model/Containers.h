// How each container of the standard library holds its elements. No other code lists containers.
#pragma once

#include "rbt/model/Program.h"

#include <string_view>

namespace rbt::model {

struct Container {
  enum class Holds { Text, Sequence, Set, Map };
  /// How a test puts elements in.
  enum class Filling {
    /// Its length is part of its type.
    Fixed,
    /// It is made from a pointer to elements that lie elsewhere, and their number.
    View,
    /// With `adder`, or for scalars by resize and subscripts.
    Resized,
    Appended,
    /// With `adder`, and then it is reversed.
    Prepended,
    /// With `adder`. Its elements lie in the container that is its member `c`.
    Adapted,
  };

  std::string_view name;
  Holds holds = Holds::Sequence;
  Filling filling = Filling::Appended;
  std::string_view adder;
  /// No two elements, or keys, are equal.
  bool isUnique = false;
  /// Any two with the same content are walked in the same order.
  bool isOrdered = true;
  /// It takes a position as a subscript.
  bool isIndexed = false;
  bool hasSize = true;

  bool isMap() const { return holds == Holds::Map; }
  /// It has its own elements, in an order that a test can expect.
  bool isComparable() const { return isOrdered && filling != Filling::View; }
};

/// By the name that Type::name has. Null for what is no container.
const Container *containerNamed(std::string_view name);
const Container *containerOf(const Type &type);

} // namespace rbt::model
