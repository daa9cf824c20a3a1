// From a bounded regular expression over calls to the graph of a schema.
#pragma once

#include "rbt/spec/Sequences.h"

namespace rbt::spec {

inline constexpr std::size_t maxSequenceLength = 1000;
inline constexpr std::size_t maxGraphSteps = 2000000;

struct CallPattern;
using CallPatternPtr = std::shared_ptr<const CallPattern>;

struct CallPattern {
  enum class Kind { Calls, Choice, Series, Repetition };
  Kind kind = Kind::Calls;
  /// Any one of these, as indices into Schema::calls.
  std::vector<std::uint32_t> calls;
  std::vector<CallPatternPtr> parts;
  std::size_t least = 0;
  std::size_t most = 0;
};

/// Fills in the nodes and their counts. False when that would pass one of the limits.
bool buildGraph(const CallPattern &pattern, Schema &schema);

} // namespace rbt::spec
