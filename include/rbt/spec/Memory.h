// What an ACSL contract says of the program's memory. In its expressions a pointer is an integer
// address. Input i of its process is parameter i: a scalar's value, or the address of a struct or
// of what a reference refers to; likewise its output. A ProgramConstant is a global's address.
#pragma once

#include "rbt/model/Program.h"
#include "rbt/model/Shape.h"
#include "rbt/spec/Expr.h"

namespace rbt::spec {

/// An object that is reached from a parameter or a global.
struct Lvalue {
  /// Its position, or none for `global`.
  std::optional<std::size_t> parameter;
  model::GlobalId global = 0;
  /// A member's name, "*" for each element behind a pointer, or "[]" for each one of an array.
  std::vector<std::string> steps;
  model::TypeId type = 0;

  Lvalue then(std::string step, model::TypeId reached) const {
    Lvalue part{parameter, global, steps, reached};
    part.steps.push_back(std::move(step));
    return part;
  }
  bool operator==(const Lvalue &other) const {
    return parameter == other.parameter && global == other.global && steps == other.steps;
  }
};

/// Inclusive bounds that `requires` sets on an integer.
struct Interval {
  std::optional<Integer> least, greatest;
};

/// The elements that `requires` wants behind one pointer.
struct Footprint {
  Lvalue pointer;
  /// How many, over the state before the call. Null where only the code says.
  ExprPtr count;
  /// The integer that `count` merely reads, or the pointer that marks the end.
  std::optional<Lvalue> limit;
  /// The parameter among whose elements it points, in place of having its own.
  std::optional<std::size_t> within;
  bool isString = false;
  bool mayBeNull = false;
  /// The order, uniqueness and unordered tail of the elements, as a sequence has them.
  model::Shape arrangement;
  Interval elements;
};

struct Memory {
  /// One for each pointer parameter, then those reached through them or through globals.
  std::vector<Footprint> footprints;
  /// Behind a pointer, an interval holds of some element, so of all only where there is one.
  std::vector<std::pair<Lvalue, Interval>> intervals;
  /// The pairs of parameters whose elements cannot overlap, the earlier one first.
  std::vector<std::pair<std::size_t, std::size_t>> separated;
  /// The globals that the contract mentions.
  std::vector<model::GlobalId> globals;
  /// The `assigns` clauses, as a predicate on the state after the call.
  ExprPtr frame = makeBool(true);
  /// The clauses that cannot be executed: each is a value that is left open, under its guard.
  std::vector<ExprPtr> unchecked;
  /// Whether the function may free or move the memory that it is given.
  bool mayFree = false;
  /// Where the behaviours leave a gap, and where those that should be disjoint are not.
  ExprPtr unspecified = makeBool(false);
  ExprPtr overlap = makeBool(false);
  /// Why no input is known to be valid, such as a `requires` that cannot be executed.
  std::string obstacle;
};

} // namespace rbt::spec
