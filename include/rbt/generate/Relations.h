// The catalogue of relation-based testing: inputs made in pairs that stand in a relation.
#pragma once

#include "rbt/generate/Generator.h"

#include <functional>
#include <string_view>

namespace rbt::generate {

struct CatalogueOptions {
  /// How much a pair of the input's fields bears on open atoms. Higher pairs come first.
  std::function<int(const std::string &, const std::string &)> relevance;
  /// Takes each input with its relation's name, and returns false to end the catalogue.
  std::function<bool(const model::Value &, std::string_view)> take;
};

/// Every relation for every pair of the inputs in `root`, a record; an object counts as its
/// members, and a lone input is paired with a phantom. The rest of each input is drawn.
void runCatalogue(const ShapeTable &shapes, ShapeId root, Generator &generator, Random &random,
                  const CatalogueOptions &options);

} // namespace rbt::generate
