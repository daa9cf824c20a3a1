// Which functions of a C library make a struct, and which change one.
#pragma once

#include "Context.h"

#include <optional>
#include <string>
#include <vector>

namespace rbt::emit {

enum class Making {
  /// T *create(...)
  Returns,
  /// int create(T **out, ...)
  Stores,
  /// void init(T *, ...)
  Initialises,
};

struct Maker {
  model::FunctionId function = 0;
  Making making;
  std::optional<std::size_t> parameter;
};

class RecordFunctions {
public:
  RecordFunctions(const Context &context, const model::Type &record);

  /// It is a part of larger structs, so that only the library can make a whole one.
  bool isEnclosed = false;
  bool isFreed = false;

  bool takes(const model::Parameter &parameter) const;
  std::optional<Maker> asMaker(model::FunctionId id) const;
  bool mutates(const model::Function &function) const;
  /// Whether the library has the calls to build any list or tree of the record, so that a test need
  /// not guess what its members must agree on.
  bool isLinkedByLibrary() const;

private:
  bool isHandle(const model::Function &giver, model::TypeId id) const;
  bool allocates(model::FunctionId id) const;

  const Context &context;
  const model::Type &record;
  /// The functions that take it first, as a `void *`.
  std::vector<const model::Function *> hiddenIn;
};

/// The pointer type that a function works with, where the parameter is a `void *`.
inline model::TypeId typeInUse(const model::Parameter &parameter) {
  return parameter.use.castTo.value_or(parameter.type);
}

/// What a maker's result is compared with to see that it failed: "< 0". Empty if nothing tells.
std::string failureTestOf(const Context &context, const model::Function &maker);

} // namespace rbt::emit
