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

/// What the annotations in a body claim at one place: assertions, or a loop's at each turn.
struct Claim {
  /// A parameter or a local variable. `variable` has a scalar's value, and otherwise the address.
  struct Operand {
    const Variable *variable = nullptr;
    model::TypeId type = 0;
    bool isByAddress = false;
    /// It is the value that the parameter had on entry.
    bool isAtEntry = false;
  };
  model::FunctionId function = 0;
  /// As in instrument::Hooks.
  std::uint32_t anchor = 0;
  std::vector<Operand> operands;
  ExprPtr predicate = makeBool(true);
  /// Null where there is none.
  ExprPtr variant;
  /// It reads memory as it was before the call, which only the function's contract keeps.
  bool looksBack = false;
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
  /// The parameters that the library's own functions make. They have no footprint.
  std::vector<std::size_t> handles;
  /// `terminates`: a test makes no call where it is false.
  ExprPtr terminates = makeBool(true);
  /// `exits`, over the state before the call and `exitStatus`.
  ExprPtr exits = makeBool(false);
  const Variable *exitStatus = nullptr;
  /// Whether the function may free or move the memory that it is given.
  bool mayFree = false;
  /// Where the behaviours leave a gap, and where those that should be disjoint are not.
  ExprPtr unspecified = makeBool(false);
  ExprPtr overlap = makeBool(false);
  /// Why no input is known to be valid, such as a `requires` that cannot be executed.
  std::string obstacle;
};

} // namespace rbt::spec
