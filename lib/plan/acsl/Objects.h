// Recipes for the objects that an ACSL contract speaks of. What they build joins the call's view.
#pragma once

#include "../values/Recipes.h"
#include "Blocks.h"

namespace rbt::plan {

/// The shapes of the two have the same structure.
enum class Domain { Any, InsidePre };

class Objects {
public:
  Objects(Planner &planner, const Blocks &blocks, Domain domain)
      : planner(planner), blocks(blocks), domain(domain) {}

  /// For a parameter or a global. Throws Unsupported.
  RecipePtr recipeOf(const spec::Lvalue &root, const Hints &hints) {
    return recipeOf(root, hints, true);
  }
  /// The elements of a block that is not null.
  RecipePtr bufferOf(const Block &block, bool isOnlyOne = true);

private:
  /// `isOnlyOne` is false for an element of an array, and for what lies in one.
  RecipePtr recipeOf(const spec::Lvalue &object, const Hints &hints, bool isOnlyOne);
  RecipePtr pointerOf(const Block &block, bool isOnlyOne);
  RecipePtr elementOf(const Block &block);
  RecipePtr recordOf(const spec::Lvalue &object, bool isOnlyOne);
  SequenceLimits limitsOf(const Block &block, bool isOnlyOne) const;
  spec::Interval intervalOf(const spec::Lvalue &object, bool isOnlyOne) const;
  bool isSpokenOfInside(const spec::Lvalue &object) const;

  Planner &planner;
  const Blocks &blocks;
  Domain domain;
};

} // namespace rbt::plan
