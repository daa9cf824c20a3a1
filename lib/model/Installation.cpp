#include "rbt/model/Installation.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rbt::model {

std::string runtimeFolder() {
  using llvm::sys::path::parent_path;
  const std::string program = llvm::sys::fs::getMainExecutable("", nullptr);
  return parent_path(parent_path(program)).str() + "/lib/rbt";
}

std::string llvmTool(const std::string &name) { return RBT_LLVM_BIN "/" + name; }

std::string clangResourceFolder() { return RBT_CLANG_RESOURCES; }

std::string version() { return RBT_VERSION; }

} // namespace rbt::model
