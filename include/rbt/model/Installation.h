// Where the files that rbt needs at run time are.
#pragma once

#include <optional>
#include <string>

namespace rbt::model {

/// The runtime's archives, with its headers in include/: ../lib/rbt from the running program.
std::string runtimeFolder();

/// A program of the LLVM that rbt was built with, such as "clang++".
std::string llvmTool(const std::string &name);

std::string clangResourceFolder();

/// The program's path, or nothing if it is not installed.
std::optional<std::string> findProgram(const std::string &name);

/// Says so of a cross tool, with the package that has it.
std::string notInstalled(const std::string &name);

/// Of rbt.
std::string version();

} // namespace rbt::model
