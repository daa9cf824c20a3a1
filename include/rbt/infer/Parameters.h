// What a function expects of each parameter, beyond its type. Parameters go by their positions.
#pragma once

#include "rbt/infer/Facts.h"

#include <optional>

namespace rbt::infer {

/// An integer other than its length that a buffer's subscripts are made of.
struct Factor {
  enum class Kind {
    Index,
    /// One side of a table, or the size of an element: the room is a product.
    Side,
    /// In (int **rows, int n, int m), m measures each row.
    Columns,
  };
  std::size_t parameter = 0;
  Kind kind = Kind::Index;
  /// The function tests it, and so must be given the values that fail its test.
  bool isChecked = false;
};

/// How much memory lies behind a pointer. Empty for what is no buffer.
struct Extent {
  /// An integer, or a pointer to one, that counts the elements.
  std::optional<std::size_t> length;
  /// In append(buffer, length, capacity), how many elements there is room for.
  std::optional<std::size_t> capacity;
  /// A pointer just past the last element.
  std::optional<std::size_t> end;
  /// For an array of pointers, the array of integers that has the length behind each.
  std::optional<std::size_t> elementLengths;
  std::vector<Factor> factors;
  /// For an output with no length of its own, the lengths of the buffers that are read to fill it.
  std::vector<std::size_t> sources;
  /// A subscript holds a product with a number, as in a[3 * i], or of variables, as in a[i * n].
  bool isStrided = false;
  bool isMultiplied = false;
  /// As argv: it has at least one element, and a null after the last.
  bool isArgumentVector = false;
  model::Evidence evidence;
};

/// A buffer that the function takes by address, to step through it or to replace it.
struct Cursor {
  /// The end of `(&at, end)`.
  std::optional<std::size_t> end;
  /// Or the length and any capacity of `(&data, &length, &capacity)`.
  std::vector<std::size_t> counts;
  model::Evidence evidence;
};

struct ParameterRole {
  enum class Kind {
    Plain,
    Path,
    Descriptor,
    /// The rest are for a function with variable arguments, and one parameter at most has one.
    /// A string in which only a % asks for an argument, or the string that a list follows.
    PrintfFormat,
    /// A string in which any character may ask for one.
    OtherFormat,
    ArgumentCount,
  };
  Kind kind = Kind::Plain;
  /// For `kind`.
  model::Evidence evidence;
  Extent extent;
  std::optional<Cursor> cursor;
  /// The function neither keeps nor releases the object, so its caller must release it.
  bool isOnlyLent = false;
  /// The function is ready for a null pointer, or an empty smart pointer or std::function.
  bool mayBeNull = false;
  /// The function overwrites the whole struct before it reads any of it.
  bool isOverwritten = false;
};

/// One for each parameter.
std::vector<ParameterRole> parametersOf(const Facts &facts, model::FunctionId function);

/// Whether the `char *` that the function gives is null or ends with a NUL, so that it can be read.
bool givesString(const Facts &facts, model::FunctionId function);

} // namespace rbt::infer
