#include "Terminal.h"

#include <fmt/format.h>
#include <llvm/Support/Process.h>

namespace rbt::tools {

void printDiagnostics(const std::vector<model::Diagnostic> &diagnostics) {
  for (const model::Diagnostic &diagnostic : diagnostics)
    fmt::print(stderr, "{}", model::render(diagnostic));
}

std::string counted(std::uint64_t count, const std::string &noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

StatusLine::StatusLine()
    : live(llvm::sys::Process::StandardErrIsDisplayed() &&
           llvm::sys::Process::GetEnv("TERM") != "dumb") {}

void StatusLine::show(const std::string &status) const {
  // Erases the line, and writes with wrapping off so that a long status stays on it.
  if (live)
    fmt::print(stderr, "\r\033[K\033[?7l{}\033[?7h", status);
}

void StatusLine::print(const std::string &line) const {
  show("");
  fmt::print(stderr, "{}\n", line);
}

} // namespace rbt::tools
