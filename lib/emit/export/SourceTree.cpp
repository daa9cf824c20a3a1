#include "SourceTree.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace rbt::emit {
namespace {

constexpr std::string_view pathSeparators = ",:=\"' \n";

bool isMachinesFolder(const std::filesystem::path &folder) {
  constexpr llvm::StringLiteral shared =
      "/ /home /mnt /opt /root /tmp /usr /usr/include /usr/local /usr/share /usr/src /var /var/tmp";
  return folder.parent_path() == "/home" ||
         llvm::is_contained(llvm::split(shared, ' '), llvm::StringRef(folder.native()));
}

/// Whether the text starts with the whole name of the folder.
bool startsWithFolder(std::string_view text, std::string_view folder) {
  return !folder.empty() && text.starts_with(folder) &&
         (text.size() == folder.size() || text[folder.size()] == '/' ||
          pathSeparators.find(text[folder.size()]) != std::string_view::npos);
}

} // namespace

SourceTree::SourceTree(const model::Program &program) {
  std::filesystem::path folder = std::filesystem::path(program.sources.front().path).parent_path();
  for (const model::SourceFile &source : program.sources)
    while (source.instrumented && folder.has_relative_path() &&
           !source.path.starts_with(folder.string() + "/"))
      folder = folder.parent_path();
  rootFolder = folder;
  if (!folder.has_relative_path())
    return;
  while (!isMachinesFolder(folder.parent_path()))
    folder = folder.parent_path();
  outermost = folder;
}

bool SourceTree::holds(std::string_view path) const {
  return !outermost.empty() && (path == outermost || path.starts_with(outermost + "/"));
}

bool SourceTree::isMentionedIn(std::string_view text) const {
  return !outermost.empty() && text.find(outermost + "/") != std::string_view::npos;
}

std::string SourceTree::relative(const std::string &path) const {
  return holds(path) ? std::filesystem::path(path).lexically_relative(rootFolder).string() : path;
}

std::string
SourceTree::withRootAs(std::string_view rootName, std::string_view flag,
                       const std::function<std::string(std::string_view)> &escape) const {
  std::string text;
  for (std::size_t slash = 0; (slash = flag.find('/')) != std::string_view::npos;) {
    text += escape(flag.substr(0, slash));
    flag.remove_prefix(slash);
    std::filesystem::path folder = rootFolder;
    std::string upwards;
    for (; holds(folder.native()) && !startsWithFolder(flag, folder.native()); upwards += "/..")
      folder = folder.parent_path();
    if (holds(folder.native())) {
      text += std::string(rootName) + upwards;
      flag.remove_prefix(folder.native().size());
    }
    const std::string_view rest = flag.substr(0, flag.find_first_of(pathSeparators));
    text += escape(rest);
    flag.remove_prefix(rest.size());
  }
  return text + escape(flag);
}

} // namespace rbt::emit
