// Reading a stored test's values after the code, and so their shape, has changed.
#pragma once

#include "rbt/model/Value.h"

namespace rbt::model {

/// The fields of an object that the program's own functions make and change, and the alternative of
/// an argument that has nothing to do with the call's object.
inline constexpr const char *producerName = "made with";
inline constexpr const char *historyName = "then";
inline constexpr const char *giverName = "through";
inline constexpr const char *unrelatedName = "another object";
/// The alternative of a view that no other object gives.
inline constexpr const char *constructedName = "constructed";
/// The output that lists the calls of stubs and callbacks.
inline constexpr const char *stubCallsName = "calls of stubs";

struct StoredValue {
  /// What is absent or no longer fits has its simplest value.
  Value value;
  /// The record's fields for which nothing was stored.
  std::vector<std::string> absent;
  /// The first stored value that has no place in it: "x cannot hold 300". Empty when all have.
  std::string misfit;
};

/// Fields are found by name. At any depth, one whose name was not stored takes the first value that
/// it can hold among those whose names are gone, so a parameter or a member may be renamed.
StoredValue readStored(const ShapeTable &shapes, ShapeId record,
                       const std::vector<ShownValue> &fields);

/// The fields under the names that their positions have now, if that makes another value that fits.
/// When `f(a, b)` has become `f(b, a)`, nothing tells whether places or names were swapped.
std::optional<std::vector<ShownValue>> namedByPosition(const ShapeTable &shapes, ShapeId record,
                                                       std::vector<ShownValue> fields);

} // namespace rbt::model
