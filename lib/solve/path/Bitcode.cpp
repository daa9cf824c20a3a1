#include "Bitcode.h"

#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <csignal>
#include <sys/wait.h>
#include <thread>

namespace rbt::solve::path {

Bitcode::Bitcode(const model::OutFolder &out, const model::Program &program,
                 model::SourceId source) {
  const bool isCxx = program.sources[source].language == model::Language::Cxx;
  const std::string text = out.rendered(source);
  const std::string flags = out.renderedFlags(source);
  const std::uint64_t hash =
      llvm::xxh3_64bits(model::readBytes(text) + model::readBytes(flags) +
                        model::readBytes(model::runtimeFolder() + "/include/rbt_probes.h"));
  path = fmt::format("{}.{:016x}.bc", text, hash);
  // -O1 makes Clang emit the bodies of extern templates; no pass is run on anything.
  command = {model::llvmTool(isCxx ? "clang++" : "clang"),
             "@" + flags,
             "-DRBT_PROOF",
             "-Dmain=rbt_user_main",
             "-O1",
             "-Xclang=-disable-llvm-passes",
             "-Xclang=-disable-lifetime-markers",
             "-fno-sanitize=all",
             "-fno-discard-value-names",
             "-gline-tables-only",
             "-emit-llvm",
             "-c",
             text,
             "-o",
             path};
}

Bitcode::~Bitcode() {
  if (!compiler)
    return;
  ::kill(compiler->Pid, SIGTERM);
  llvm::sys::Wait(*compiler, std::nullopt);
}

std::optional<std::string> Bitcode::await(const Budget &budget) {
  // Clang renames its output into place, so a file that exists is whole.
  if (!compiler && !llvm::sys::fs::exists(path)) {
    const std::vector<llvm::StringRef> words(command.begin(), command.end());
    bool failed = false;
    const llvm::sys::ProcessInfo started = llvm::sys::ExecuteNoWait(
        words.front(), words, std::nullopt, {{""}, {""}, {""}}, 0, nullptr, &failed);
    if (!failed)
      compiler = started;
  }
  // llvm::sys::Wait polls with alarm(), which other threads would notice.
  while (compiler && ::waitpid(compiler->Pid, nullptr, WNOHANG) == 0) {
    budget.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  compiler.reset();
  return llvm::sys::fs::exists(path) ? std::optional(path) : std::nullopt;
}

} // namespace rbt::solve::path
