// From Clang's AST of one file to the types, functions and globals that it declares.
#pragma once

#include "rbt/instrument/Declarations.h"

#include <functional>

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace rbt::instrument {

/// The Body::key of a definition's text (for an instantiation, its template's); empty if none.
using BodyKeyOf = std::function<std::string(const clang::FunctionDecl &)>;

/// Places follow the line markers of the parsed text, and so does what counts as a system header.
FileDeclarations collectDeclarations(clang::ASTContext &context, const BodyKeyOf &bodyKeyOf);

} // namespace rbt::instrument
