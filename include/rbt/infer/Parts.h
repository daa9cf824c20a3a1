// The objects that one call gives and the next takes: the parts of an object, and those that it
// makes.
#pragma once

#include "rbt/infer/Objects.h"

namespace rbt::infer {

/// A way from an object to another one that belongs with it.
struct Route {
  /// A method with no parameters that leads to the object which `function` is called on.
  std::optional<model::FunctionId> via;
  /// A method, or a function that takes the object first.
  model::FunctionId function = 0;
};

/// How a parameter may be got from the call's own object, or from the handle that comes first.
struct Relation {
  std::vector<Route> routes;
  /// False if an object that has nothing to do with that one would be misuse.
  bool mayStandApart = true;
  model::Evidence evidence;
};

std::optional<Relation> relationOf(const Facts &facts, model::FunctionId function,
                                   std::size_t parameter);

/// For a `void *` that stands for a position in one of the library's objects, the functions that
/// give one. Otherwise none.
std::vector<Producer> giversOfPosition(const Facts &facts, model::FunctionId function,
                                       std::size_t parameter);

} // namespace rbt::infer
