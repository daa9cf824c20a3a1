// How a function of a C library brings an object into being.
#pragma once

#include <cstdint>

namespace rbt::model {

enum class Making {
  /// T *create(...)
  Returns,
  /// int create(T **out, ...)
  Stores,
  /// void init(T *, ...)
  Initialises,
};

/// The results by which a function says that it has failed.
struct FailureTest {
  enum class Kind { Equal, NotEqual, Less, LessEqual };
  Kind kind = Kind::Equal;
  std::int64_t value = 0;
};

} // namespace rbt::model
