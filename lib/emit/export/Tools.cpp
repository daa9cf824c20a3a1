#include "Tools.h"

#include "rbt/model/Files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

namespace rbt::emit {

ToolResult runOnText(std::vector<std::string> command, const std::string &fileName,
                     const std::string &text, bool asInput) {
  namespace fs = llvm::sys::fs;
  constexpr unsigned mostSeconds = 60;
  llvm::SmallString<64> folder;
  if (const std::error_code error = fs::createUniqueDirectory("rbt-trial", folder))
    return {false, "error: there is no temporary folder: " + error.message()};
  const auto remove = llvm::make_scope_exit([&] { std::ignore = fs::remove_directories(folder); });
  const std::string path = (folder + "/" + fileName).str();
  const std::string output = (folder + "/output").str(), errors = (folder + "/errors").str();
  model::writeAtomically(path, text);
  if (!asInput)
    command.push_back(path);
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  const bool succeeded =
      llvm::sys::ExecuteAndWait(command.front(), arguments, std::nullopt,
                                {{llvm::StringRef(asInput ? path.c_str() : "")}, output, errors},
                                mostSeconds) == 0;
  const std::string &said = succeeded ? output : errors;
  return {succeeded, fs::exists(said) ? model::readBytes(said) : ""};
}

} // namespace rbt::emit
