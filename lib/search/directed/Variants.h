// The ways to change an input that no comparison points to: another allocation fails, or a pointer
// that was null is not.
#pragma once

#include "rbt/generate/Generator.h"

namespace rbt::search {

/// The input with each of its first allocations failing, and with each of some optional parts taken
/// away or drawn. `generator` is for `shape`, which is a record.
std::vector<model::Words> variantsOf(const model::ShapeTable &shapes, model::ShapeId shape,
                                     const generate::Input &input, generate::Generator &generator);

} // namespace rbt::search
