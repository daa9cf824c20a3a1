#pragma once

#include <string>
#include <vector>

namespace rbt::emit {

struct ToolResult {
  bool succeeded = false;
  /// Its standard output if it succeeded, and else its errors.
  std::string text;
};

/// Runs a tool for up to a minute on a temporary file of that name and content. The file is its
/// last argument, or with `asInput` its standard input.
ToolResult runOnText(std::vector<std::string> command, const std::string &fileName,
                     const std::string &text, bool asInput = false);

} // namespace rbt::emit
