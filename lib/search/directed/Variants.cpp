#include "Variants.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

constexpr model::Word mostSweptAllocations = 40;
constexpr std::size_t mostVariants = 96;

model::Words replaced(const model::Words &words, const generate::Node &node,
                      const model::Words &part) {
  model::Words result(words.begin(), words.begin() + node.at);
  llvm::append_range(result, part);
  result.insert(result.end(), words.begin() + node.at + node.size, words.end());
  return result;
}

} // namespace

std::vector<model::Words> variantsOf(const model::ShapeTable &shapes, model::ShapeId shape,
                                     const generate::Input &input, generate::Generator &generator) {
  const auto isMishap = [&](const generate::Node &node) {
    return llvm::any_of(shapes[shape].fields, [&](const model::Field &field) {
      return field.role == model::Role::Mishap && field.shape == node.shape;
    });
  };
  std::vector<model::Words> variants;
  // The call's own arguments come after the objects that it is given.
  for (const generate::Node &node : llvm::reverse(input.containers)) {
    if (!shapes[node.shape].isOptional || variants.size() >= mostVariants)
      continue;
    const model::ShapeId present = shapes[node.shape].fields[1].shape;
    if (input.words[node.at] != 0) {
      variants.push_back(replaced(input.words, node, {0}));
    } else if (!isMishap(node) && generator.fits(present)) {
      variants.push_back(
          replaced(input.words, node,
                   model::encode(shapes, node.shape, {1, {generator.drawValue(present)}})));
    }
    for (model::Word ordinal = shapes[present].least;
         isMishap(node) && ordinal <= std::min(shapes[present].greatest, mostSweptAllocations);
         ++ordinal)
      variants.push_back(replaced(input.words, node, {1, ordinal}));
  }
  if (generate::needsNormalizing(shapes, shape))
    for (model::Words &variant : variants)
      generator.normalize(variant);
  return variants;
}

} // namespace rbt::search
