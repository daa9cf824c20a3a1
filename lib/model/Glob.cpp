#include "rbt/model/Glob.h"

#include <llvm/Support/GlobPattern.h>

namespace rbt::model {

bool matchesGlob(std::string_view glob, std::string_view name) {
  const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
  return glob == name || (pattern && pattern->match(name));
}

} // namespace rbt::model
