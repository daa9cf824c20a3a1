// Joins the declarations of all files into one program.
#pragma once

#include "FileAnalysis.h"

namespace rbt::instrument {

/// `files` has one analysis for each source, and gives up its declarations. A function is listed
/// once. Types and globals stay each file's own, since only that file can name them.
void linkDeclarations(std::vector<FileAnalysis> &files, model::Program &program);

} // namespace rbt::instrument
