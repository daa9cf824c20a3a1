// Makes a value meet what its shape demands of whole sequences: no duplicates in sets and maps,
// order, and equal lengths for sequences that give their length to one name.
#pragma once

#include "rbt/model/Value.h"

namespace rbt::generate {

/// Whether any part of the shape makes such a demand.
bool needsNormalizing(const model::ShapeTable &shapes, model::ShapeId shape);

/// Appends the normal form of the value at `words` to `out`.
void appendNormal(const model::ShapeTable &shapes, model::ShapeId shape, const model::Word *words,
                  model::Words &out);

void normalize(const model::ShapeTable &shapes, model::ShapeId shape, model::Value &value);

} // namespace rbt::generate
