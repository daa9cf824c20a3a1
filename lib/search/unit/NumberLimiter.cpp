#include "NumberLimiter.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

constexpr std::size_t maxSlowSuspects = 16;
/// Of the time with small numbers.
constexpr double largeShare = 0.15;

model::Shape narrowed(model::Shape shape, unsigned bits = NumberLimiter::smallBits) {
  const generate::Wide greatestSmall = generate::Wide{1} << bits;
  shape.least = generate::atPosition(shape, -greatestSmall);
  shape.greatest = generate::atPosition(shape, greatestSmall);
  return shape;
}

} // namespace

Words NumberLimiter::withSmallNumbers(const Words &input, unsigned bits) const {
  Words small = input;
  for (const generate::Node &node : generate::Input(context.shapes, root, input).scalars)
    if (const model::Shape &shape = context.shapes[node.shape];
        shape.kind == model::ShapeKind::Integer)
      small[node.at] =
          generate::atPosition(narrowed(shape, bits), generate::position(shape, small[node.at]));
  return small;
}

NumberLimiter::Trials NumberLimiter::trialsFor(const Words &slowInput) {
  Trials trials;
  const Words small = withSmallNumbers(slowInput);
  std::vector<generate::Node> large = generate::Input(context.shapes, root, slowInput).scalars;
  std::erase_if(large,
                [&](const generate::Node &node) { return small[node.at] == slowInput[node.at]; });
  for (const generate::Node &suspect : large) {
    if (blamed.contains(suspect.shape) || llvm::is_contained(trials.suspects, suspect.shape) ||
        trials.suspects.size() == maxSlowSuspects)
      continue;
    trials.suspects.push_back(suspect.shape);
    Words &trial = trials.inputs.emplace_back(small);
    for (const generate::Node &node : large)
      if (node.shape == suspect.shape)
        trial[node.at] = slowInput[node.at];
  }

  if (!trials.inputs.empty()) {
    trials.suspects.insert(trials.suspects.begin(), noId);
    trials.inputs.insert(trials.inputs.begin(), small);
  }
  return trials;
}

void NumberLimiter::blame(model::ShapeId integer) {
  if (!generator) {
    smallShapes = context.shapes;
    generator.emplace(smallShapes, root, context.dictionary, context.random, RBT_MAX_TEST_WORDS);
  }
  isLimiting = true;
  blamed.insert(integer);
  smallShapes[integer] = narrowed(context.shapes[integer]);
}

void NumberLimiter::spend(double seconds) {
  if (!generator)
    return;
  credit += isLimiting ? largeShare * seconds : -seconds;
  isLimiting = credit < 0;
}

} // namespace rbt::search
