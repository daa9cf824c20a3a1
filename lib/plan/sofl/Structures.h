// The data structures that `as` names: arrays, rings, lists and trees.
#pragma once

#include "Layouts.h"

namespace rbt::plan {

struct PlannedStructure {
  Structure structure;
  /// Set for nodes: the members of an element that the structure itself uses.
  std::vector<std::string> links;
  std::vector<Path> prerequisites;
  /// The fields that come before that of the elements.
  std::vector<model::Field> choices;
  SequenceLimits limits;
  /// Whether a pointer gets no more room than its elements take.
  bool isExact = false;
};

/// The first `count` elements of an array, or behind a pointer.
PlannedStructure countedStructure(Binder &binder, Scope &scope, const Item &item,
                                  const Path &target, const Path &count);

/// Whichever the layout names; none for any other layout.
std::optional<PlannedStructure> structureOf(Binder &binder, Scope &scope, const Item &item,
                                            const Path &target, const spec::Layout &layout);

} // namespace rbt::plan
