// Which of a file's functions and variables may not be those that the user builds.
#pragma once

#include "declarations/Declarations.h"
#include "parse/Readings.h"

namespace rbt::instrument {

/// A declaration is doubted if it holds a deviation or a construct whose meaning is not kept, or if
/// it names a type, constant or variable that is doubted. Callers are left to the call graph.
std::vector<Doubt> findDoubts(const ParsedFile &file, const Declarations &declarations,
                              const std::vector<const clang::FunctionDecl *> &definitions,
                              const Build &build, const std::vector<Deviation> &deviations);

/// The functions that use a builtin which Clang lacks, and so takes for an undeclared function.
std::vector<Doubt> findUnknownBuiltins(const model::Program &declared);

/// The first place at which a definition has each construct.
std::map<Construct, clang::SourceLocation> constructsIn(const ParsedFile &file,
                                                        const clang::FunctionDecl &definition);

} // namespace rbt::instrument
