#include "rbt/model/Installation.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace rbt::model {

std::string runtimeFolder() {
  using llvm::sys::path::parent_path;
  const std::string program = llvm::sys::fs::getMainExecutable("", nullptr);
  return parent_path(parent_path(program)).str() + "/lib/rbt";
}

std::string llvmTool(const std::string &name) { return RBT_LLVM_BIN "/" + name; }

std::string clangResourceFolder() { return RBT_CLANG_RESOURCES; }

std::optional<std::string> findProgram(const std::string &name) {
  const auto path = llvm::sys::findProgramByName(name);
  return path && llvm::sys::fs::exists(*path) ? std::optional(*path) : std::nullopt;
}

std::string notInstalled(const std::string &name) {
  const llvm::StringRef file = llvm::sys::path::filename(name);
  const auto [triple, tool] = file.rsplit('-');
  // One compiler builds for every RISC-V.
  const std::string package = triple.starts_with("riscv") && triple.ends_with("-elf")
                                  ? "gcc-riscv64-unknown-elf"
                              : tool == "gcc" || tool == "g++"   ? "gcc-" + triple.str()
                              : file == "qemu-system-arm"        ? file.str()
                              : file.starts_with("qemu-system-") ? "qemu-system"
                              : file.starts_with("qemu-")        ? "qemu-user"
                              : file == "cmake"                  ? "cmake"
                                                                 : "";
  return "it is not installed" + (package.empty() ? "" : "; Debian has it in " + package);
}

std::string version() { return RBT_VERSION; }

} // namespace rbt::model
