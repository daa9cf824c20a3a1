// The calls that a unit is about: a function's own, and those of a history.
#pragma once

#include "../code/Datum.h"

#include <set>

namespace rbt::emit {

/// What a kept test saw of its unit's output.
struct Recording {
  model::Value value;
  /// The fields that came out the same in every run.
  std::set<std::string> stableFields;
  /// The call ends in a longjmp to its caller, with this value.
  std::optional<int> jumpValue;
};

/// `object` is a method's lvalue. `recording` is null in a harness, and for a test that failed.
void writeTestedCall(Code &code, const model::Unit &unit, const Call &call,
                     const std::string &object, Datum &input, const Recording *recording);

/// `object` is an lvalue of a class, or the handle's variable.
void writeHistory(Code &code, const Repetition &calls, const std::string &object, Datum datum,
                  const Recording *recording);

} // namespace rbt::emit
