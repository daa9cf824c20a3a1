// What an assertion looks like once its macro is expanded, whoever wrote the macro.
#pragma once

#include "parse/ParsedFile.h"

#include <clang/AST/Expr.h>

namespace rbt::instrument {

struct Assertion {
  const clang::Expr *condition = nullptr;
  /// The condition's value that makes it fail.
  bool failsWhen = false;
  /// What runs then.
  const clang::Stmt *failure = nullptr;
};

/// The node as an `if`, a `?:` or a `||` that a macro wrote, one way of which aborts.
std::optional<Assertion> assertionAt(const clang::Stmt &node, const ParsedFile &file);

/// Whether the statement starts with an assertion that cannot hold, as `assert(!"unknown")`.
bool alwaysFailsAssertion(const clang::Stmt *node, const ParsedFile &file);

/// Whether it is a call that ends the process as a failed assertion does.
bool callsAbort(const clang::Stmt &node);

/// The operand of whatever only passes a truth on: parentheses, casts and __builtin_expect.
const clang::Expr &bareCondition(const clang::Expr &condition);

/// The endless loop that the node always comes to; null if there is none.
const clang::Stmt *haltIn(const clang::Stmt *node);

} // namespace rbt::instrument
