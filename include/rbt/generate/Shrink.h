#pragma once

#include "rbt/generate/Scalars.h"
#include "rbt/model/Value.h"

#include <functional>

namespace rbt::generate {

/// The simplest value found of which `holds` is true, starting from one of which it is. Simpler
/// is shorter, then nearer zero; text is nearer plain letters. `holds` is asked `attempts` times
/// at most, and only about valid values.
model::Value shrink(const model::ShapeTable &shapes, model::ShapeId shape, model::Value value,
                    const Dictionary &dictionary, std::size_t attempts,
                    const std::function<bool(const model::Value &)> &holds);

} // namespace rbt::generate
