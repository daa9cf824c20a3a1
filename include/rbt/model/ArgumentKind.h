#pragma once

#include <cstdint>
#include <string>

namespace rbt::model {

/// What va_arg must agree on with the variable argument that it takes.
struct ArgumentKind {
  unsigned pointers = 0;
  /// The rest is of what the pointers lead to. A record has a name, and anything else a size.
  std::string record;
  std::uint64_t bytes = 0;
  bool isReal = false;
  bool isConst = false;

  /// Odd for a pointer.
  std::uint32_t number() const {
    std::uint32_t hash = 2166136261U;
    for (const unsigned char byte : record + ' ' + std::to_string(pointers) + ' ' +
                                        std::to_string(bytes) + (isReal ? "r" : "") +
                                        (isConst && pointers ? "c" : ""))
      hash = (hash ^ byte) * 16777619U;
    return hash << 1 | (pointers > 0);
  }
};

} // namespace rbt::model
