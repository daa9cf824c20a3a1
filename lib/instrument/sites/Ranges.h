// The values that an integer expression can have, from its types and constants alone. An operation
// that these show to be safe, such as `table[key & 7]` or the sum of two chars, needs no check.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace rbt::instrument {

/// Both ends are included.
struct ValueRange {
  __int128 least = 0;
  __int128 most = 0;

  bool liesIn(const ValueRange &other) const { return other.least <= least && most <= other.most; }
  bool holds(__int128 value) const { return least <= value && value <= most; }
  bool isConstant() const { return least == most; }
};

/// A type that is no integer of up to 64 bits has a range wider than any that is.
ValueRange rangeOfType(clang::QualType type, const clang::ASTContext &context);

ValueRange rangeOfValue(const clang::Expr &value, const clang::ASTContext &context);

/// Of the exact result of +, -, * or <<, before it is made to fit a type.
ValueRange rangeOfResult(clang::BinaryOperatorKind operation, const ValueRange &left,
                         const ValueRange &right);

} // namespace rbt::instrument
