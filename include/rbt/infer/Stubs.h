// What callers expect of a function that a test stands in for. Parameters go by their positions.
#pragma once

#include "rbt/infer/Facts.h"

#include <optional>

namespace rbt::infer {

/// A parameter through which a stub gives something.
struct StubOutput {
  std::size_t parameter = 0;
  /// An array that is filled with bytes, and not one object.
  bool isArray = false;
  /// The parameter that has the array's length, or else the length that it is declared with.
  std::optional<std::size_t> length;
  std::uint64_t fixedLength = 0;
  /// The out-parameter that is told how many bytes went into the array.
  std::optional<std::size_t> count;
  model::Evidence evidence;
};

struct StubBehaviour {
  std::vector<StubOutput> outputs;
  /// The result is the number of bytes that went into the array.
  bool resultCountsBytes = false;
  /// A caller is seen to be ready for a null result.
  bool resultMayBeNull = false;
  /// The result is as much fresh memory as these parameters' product.
  std::vector<std::size_t> allocatedSizes;
};

/// For a function that nothing defines or that is replaced, or a pure virtual method.
StubBehaviour behaviourOfStub(const Facts &facts, model::FunctionId function);

/// For a function of the type `signature`, which the program is given as the parameter, member or
/// global `name`.
StubBehaviour behaviourOfCallback(const Facts &facts, model::TypeId signature,
                                  const std::string &name);

} // namespace rbt::infer
