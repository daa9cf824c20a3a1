// What an ACSL contract says of the program's memory. In its expressions a pointer is an integer
// address. Input i of its process is parameter i: a scalar's value, or the address of a struct or
// of what a reference refers to; likewise its output. A ProgramConstant is a global's address.
#pragma once

#include "rbt/model/Program.h"
#include "rbt/model/Shape.h"
#include "rbt/spec/Expr.h"

namespace rbt::spec {

/// An object that is reached from a parameter or a global by fixed steps.
struct Lvalue {
  /// Its position, or none for `global`.
  std::optional<std::size_t> parameter;
  model::GlobalId global = 0;
  /// What follows the root's name in C: "->items", ".size", "[0]".
  std::string steps;
  model::TypeId type = 0;

  bool operator==(const Lvalue &) const = default;
};

/// The elements that `requires` wants behind one pointer.
struct Footprint {
  Lvalue pointer;
  /// How many, over the inputs and the footprints before this one. Null where only the code says.
  ExprPtr count;
  /// The integer that `count` merely reads, or the pointer that marks the end.
  std::optional<Lvalue> limit;
  bool isString = false;
  bool mayBeNull = false;
  model::Order order = model::Order::None;
};

struct Memory {
  /// One for each pointer parameter, then those reached through them or through globals.
  std::vector<Footprint> footprints;
  /// The globals that the contract mentions.
  std::vector<model::GlobalId> globals;
  /// The `assigns` clauses, as a predicate on the state after the call.
  ExprPtr frame = makeBool(true);
  /// Where the behaviours leave a gap, and where those that should be disjoint are not.
  ExprPtr unspecified = makeBool(false);
  ExprPtr overlap = makeBool(false);
  /// Why no input is known to be valid, such as a `requires` that cannot be executed.
  std::string obstacle;
};

} // namespace rbt::spec
