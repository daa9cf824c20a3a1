// What the text shows of a place that hardware may own.
#pragma once

#include <clang/AST/Expr.h>

namespace rbt::instrument {

/// The address that a cast makes of a constant. Small numbers and -1 are marks such as SIG_IGN and
/// MAP_FAILED, not places.
std::optional<std::uint64_t> fixedAddressAt(const clang::Stmt &node,
                                            const clang::ASTContext &context);

/// What a place is a part of, beyond members, elements and sums: a variable, a cast of a number to
/// a pointer, or any other pointer.
const clang::Expr &rootOf(const clang::Expr &place);

/// Whether the number is made of a pointer.
bool holdsAddress(const clang::Stmt &number);

/// The number that the place's address is made of; null if there is none.
const clang::Expr *numberBehind(const clang::Expr &place);

/// Whether the place is a member of a struct that has nothing but volatile integers and padding.
bool isInRegisterBlock(const clang::Expr &place);

/// A loop that nothing leaves, and one that also has nothing in it but assembly.
bool isEndless(const clang::Stmt &node);
bool isHalt(const clang::Stmt &node);
/// As `for (;;)`, whether or not its body leaves it.
bool isUnconditionalLoop(const clang::Stmt &node);
/// Null for anything but a loop.
const clang::Stmt *bodyOfLoop(const clang::Stmt &node);

/// A loop that changes nothing but its own copies of what it reads.
bool isWait(const clang::Stmt &node);

} // namespace rbt::instrument
