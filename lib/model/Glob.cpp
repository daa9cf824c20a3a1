#include "rbt/model/Glob.h"

#include <llvm/Support/GlobPattern.h>

namespace rbt::model {

bool matchesGlob(std::string_view glob, std::string_view name) {
  const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
  return glob == name || (pattern && pattern->match(name));
}

bool matchesPath(std::string_view glob, std::string_view path) {
  const std::string pattern = llvm::StringRef(glob).rtrim('/').str();
  if (glob.find_first_of("./") == std::string_view::npos)
    return false;
  for (llvm::StringRef rest = path; !rest.empty(); rest = rest.split('/').second)
    if (matchesGlob(pattern, rest) || matchesGlob(pattern + "/*", rest))
      return true;
  return false;
}

} // namespace rbt::model
