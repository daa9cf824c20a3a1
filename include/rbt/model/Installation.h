// Where the files that rbt needs at run time are.
#pragma once

#include <string>

namespace rbt::model {

/// The runtime's archives, with its headers in include/: ../lib/rbt from the running program.
std::string runtimeFolder();

/// A program of the LLVM that rbt was built with, such as "clang++".
std::string llvmTool(const std::string &name);

std::string clangResourceFolder();

/// Of rbt.
std::string version();

} // namespace rbt::model
