#include "Effort.h"

#include "Terminal.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::tools {

void addEffortOptions(CommandLine &line, draft::Effort &effort) {
  line.add({"budget", "SECONDS",
            "for searching, beside the builds (default 3 for each function, up to 120)",
            [&](const std::string &text) { effort.seconds = positiveNumber(text); }});
  line.number("seed", "N", "the seed of the random choices (default 1)", effort.seed);
}

void withScratch(draft::Effort effort, const std::function<void(const draft::Effort &)> &work) {
  llvm::SmallString<0> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("rbt", folder))
    throw std::system_error(error, "cannot make a temporary folder");
  const auto remove =
      llvm::make_scope_exit([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  const StatusLine status;
  effort.scratch = folder.str();
  effort.progress = [&](const std::string &step) {
    status.isLive() ? status.show(step) : status.print(step);
  };
  work(effort);
  status.show("");
}

} // namespace rbt::tools
