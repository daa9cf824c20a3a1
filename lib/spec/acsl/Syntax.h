// ACSL as it is written, before names and types are resolved.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace rbt::spec::acsl {

/// Of operators and brackets in one clause.
inline constexpr unsigned maxNesting = 200;

/// Thrown for a mistake of the user's.
struct Mistake {
  model::Diagnostic diagnostic;
};

inline Mistake mistakeAt(const model::Place &place, std::string message, std::string code) {
  return {{model::Severity::Error, place, std::move(message), "", std::move(code)}};
}

/// "; did you mean 'x'?", or nothing.
inline std::string suggestion(const std::string &name, const std::vector<std::string> &candidates) {
  const auto meant = model::closestName(name, candidates);
  return meant ? "; did you mean '" + *meant + "'?" : "";
}

/// Thrown for valid ACSL that cannot be executed. The text says why.
class NotExecutable : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct TypeName {
  /// Without qualifiers: "unsigned int", "struct stack", "integer".
  std::string base;
  unsigned pointers = 0;
  model::Place place;
};

struct Declaration {
  TypeName type;
  std::string name;
};

struct Node {
  enum class Kind {
    Number,
    Character,
    /// With its quotes.
    String,
    /// Also `\result`, `\null` and the like.
    Name,
    /// Of a definition or a builtin. `\at` has its label in `labels`.
    Call,
    Prefix,
    /// `&&` and `||` have any number of operands.
    Infix,
    /// `a <= b < c`, with its signs in `labels`.
    Comparison,
    Conditional,
    Subscript,
    Member,
    /// To `declarations[0].type`.
    Cast,
    /// Of its operand, or else of `declarations[0].type`.
    Sizeof,
    /// `low .. high`; a side that is left out is an Omitted.
    Range,
    Omitted,
    /// `{a, b}` or `\union(a, b)`
    Set,
    /// `\forall`, `\exists` or `\lambda`.
    Binder,
    /// (value, body); `word` is the name.
    Let,
  };

  Kind kind = Kind::Omitted;
  /// The name, sign or literal.
  std::string word;
  std::vector<Node> operands;
  std::vector<std::string> labels;
  std::vector<Declaration> declarations;
  std::string text;
  model::Place place;
  unsigned height = 1;
};

struct Clause {
  /// "requires", "assumes", "ensures", "assigns" and so on.
  std::string keyword;
  /// In the user's words, with its name and without the keyword.
  std::string text;
  model::Place place;
  /// A predicate, or the locations of `assigns`.
  std::vector<Node> terms;
  /// Why it could not be read, though it may be valid.
  std::string obstacle;
};

struct Behaviour {
  /// Empty for the clauses that come before any behaviour.
  std::string name;
  model::Place place;
  std::vector<Clause> clauses;
};

/// `complete behaviors a, b` or `disjoint behaviors`.
struct Partitioning {
  bool isComplete = false;
  model::Place place;
  std::vector<std::string> behaviours;
};

/// An `axiom`, or a `case` of an inductive predicate.
struct Rule {
  std::vector<std::string> labels;
  Node formula;
};

/// A `predicate` or a `logic` function.
struct Definition {
  std::string name;
  model::Place place;
  TypeName result;
  std::vector<std::string> labels;
  std::vector<Declaration> parameters;
  std::optional<Node> body;
  /// In place of a body: its cases, or the axioms of its annotation.
  std::vector<Rule> rules;
  bool isInductive = false;
  /// Why it has neither.
  std::string obstacle;
};

/// What one annotation holds.
struct Contents {
  /// Empty unless it is a contract.
  std::vector<Behaviour> behaviours;
  std::vector<Partitioning> claims;
  /// In a body: those whose keyword is "assert", "loop invariant", "loop variant" or another.
  std::vector<Clause> statements;
  std::vector<Definition> definitions;
  /// `type name = ...`, with an empty base for one that is no plain synonym.
  std::vector<Declaration> types;
  /// The words of ghost code, which may declare names that contracts use.
  std::vector<std::string> ghostWords;
  /// The places of global and type invariants.
  std::vector<model::Place> invariants;
  std::vector<model::Diagnostic> mistakes;
};

} // namespace rbt::spec::acsl
