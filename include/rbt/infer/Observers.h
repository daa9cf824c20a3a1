// The functions through which users see what an object holds.
#pragma once

#include "rbt/infer/Facts.h"

namespace rbt::infer {

/// The public functions and methods that change nothing, need only the object and perhaps some
/// integers that may be 0, and give a number or a text. Those that run the most code come first.
const std::vector<model::FunctionId> &observersOf(const Facts &facts, model::TypeId record);

/// Those that change nothing either, but give another object of the library or need one key.
std::vector<model::FunctionId> lookupsOf(const Facts &facts, model::TypeId record);

} // namespace rbt::infer
