#include "Changes.h"

#include "rbt/model/Diagnostic.h"
#include "rbt/model/Files.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

namespace rbt::tools {
namespace {

std::string outputOfGit(std::vector<llvm::StringRef> arguments) {
  const auto git = llvm::sys::findProgramByName("git");
  if (!git)
    throw model::InputError("--since needs git, which is not installed");
  llvm::SmallString<0> output, errors;
  for (llvm::SmallString<0> *path : {&output, &errors})
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("rbt-git", "txt", *path))
      throw model::InputError("--since: cannot make a temporary file: " + error.message());
  const llvm::FileRemover removesOutput(output), removesErrors(errors);
  arguments.insert(arguments.begin(), {"git", "-c", "core.quotePath=false"});
  if (llvm::sys::ExecuteAndWait(*git, arguments, std::nullopt,
                                {{llvm::StringRef(), output.str(), errors.str()}}) != 0)
    throw model::InputError(
        "--since: git says: " +
        llvm::StringRef(model::readBytes(errors.str().str())).split('\n').first.str());
  return model::readBytes(output.str().str());
}

} // namespace

std::map<std::string, std::set<std::uint32_t>> linesChangedSince(const std::string &commit) {
  const std::string root =
      llvm::StringRef(outputOfGit({"rev-parse", "--show-toplevel"})).rtrim('\n').str();
  const std::string diff = outputOfGit(
      {"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--unified=0",
       "--dst-prefix=b/", "--output-indicator-new=>", "--end-of-options", commit, "--"});
  std::map<std::string, std::set<std::uint32_t>> files;
  std::string path;
  for (llvm::StringRef line : llvm::split(diff, '\n')) {
    // A name with a space is followed by a tab.
    if (line.consume_front("+++ "))
      path = line.consume_front("b/") ? root + "/" + line.rtrim('\t').str() : "";
    if (path.empty() || !line.starts_with("@@ "))
      continue;
    const auto [start, length] = line.split('+').second.split(' ').first.split(',');
    std::uint32_t first = 0, count = 1;
    llvm::to_integer(start, first, 10);
    llvm::to_integer(length, count, 10);
    for (std::uint32_t i = 0; i < std::max(count, 1U); ++i)
      files[path].insert(first + i + (count == 0));
  }
  return files;
}

} // namespace rbt::tools
