// A condition of the program in the words of a SOFL contract.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace rbt::instrument {

/// That the condition has this value: for `!p || n > 9` and false, "p <> nil and n <= 9".
/// None unless it is made of parameters, globals, members, lengths and integer constants.
std::optional<std::string> asContractText(const clang::Expr &condition, bool value,
                                          const clang::ASTContext &context);

} // namespace rbt::instrument
