// How specification values are laid out in the code. The specification's side of each `==>` is
// checked here; the code's side is names, for whoever binds them to check against the C types.
#pragma once

#include "rbt/spec/Expr.h"

#include <set>

namespace rbt::spec {

struct Process;

/// A name in the program: `ledger`, `ns::table`, or a path of members `queue.items`.
struct CodeName {
  std::string text;
  model::Place place;

  bool empty() const { return text.empty(); }
};

enum class LayoutKind {
  /// No `as`: the type's default binding.
  Default,
  /// `as array(used)`
  Array,
  /// `as list(next)`, `as list(next, prev)`
  List,
  /// `as ring(head, count)`, `as ring(head, tail, count)`, or `as ring(head .. tail)`, where
  /// head = tail means empty. `head` indexes the first element and `tail` the slot after the last.
  Ring,
  /// `as tree(left, right)`, `as tree(left, right, parent)`: a binary search tree, ordered by a
  /// map's key or a set's element (a record by its first field). A sequence is read in order.
  Tree,
  /// `as ref(container.member)`
  Reference,
  /// `as file("name")`
  File,
};

struct Layout {
  LayoutKind kind = LayoutKind::Default;
  model::Place place;
  /// An array's `used`, a ring's `count`, or `count = NAME` in a list or a tree.
  CodeName count;
  /// `capacity = NAME` in an array or a ring.
  CodeName capacity;
  /// A list has a tail too, with `tail = NAME`.
  CodeName head, tail;
  CodeName next, previous;
  CodeName left, right, parent;
  CodeName container, member;
  std::string fileName;
};

/// The left side of a `==>`.
struct Source {
  enum class Kind {
    /// The variable or type being refined, or `elem` in a `with`: a whole element.
    Whole,
    /// `dom` and `rng`: the key and the value of a map's element.
    Key,
    Value,
    /// `value`: a constant (input only).
    Constant,
    /// `conc(...)` of `pieces` (input only).
    Concatenation,
  };

  Kind kind = Kind::Whole;
  /// Record fields to follow from there: `uid` is Whole with {"uid"}, `rng.age` Value with {"age"}.
  std::vector<std::string> fields;
  ExprPtr value;
  std::vector<Source> pieces;
  /// Of what it selects.
  const Type *type = nullptr;
};

/// `source ==> target as layout with parts end`
struct Mapping {
  model::Place place;
  Source source;
  /// May be empty for a file.
  CodeName target;
  Layout layout;
  /// About each element when the source is a collection, and otherwise about the record itself.
  std::vector<Mapping> parts;
};

/// A mapping at the top of a `refine` block.
struct Refinement {
  /// State, an input or an output. `v ==> ...` with no `var v` gives one refinement for each
  /// process that has a `v`; `f.v ==> ...` only for `f`.
  const Variable *variable = nullptr;
  /// In place of a variable: every value of this named type, wherever it occurs.
  const Type *type = nullptr;
  /// With neither, the source is a Constant, or a Concatenation whose pieces are Whole with a
  /// `var`'s name as the first of `fields`; the target is a global or data member.
  Mapping mapping;
};

/// `setup { ... }`, `teardown { ... }` or `observe v { ... }`
struct CodeBlock {
  enum class Kind { Setup, Teardown, Observe };
  Kind kind = Kind::Setup;
  /// Of the first character of `code`.
  model::Place place;
  const Variable *observed = nullptr;
  /// Between the braces, as written.
  std::string code;
  /// Its identifiers that no `.` or `->` selects.
  std::set<std::string> words;
  /// Those of them that it surely assigns before it reads them.
  std::set<std::string> assigned;
  /// It has no statement.
  bool isExpression = true;

  bool names(const std::string &name) const { return words.contains(name); }
};

} // namespace rbt::spec
