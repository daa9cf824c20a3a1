#include "Commands.h"
#include "Terminal.h"

#include <fmt/format.h>

#include <filesystem>

namespace rbt::tools {

int acceptCommand(CommandLine &line) {
  std::string reason;
  line.text("reason", "TEXT", "also record failures as known, and say why they may stay", reason);
  const std::vector<std::string> operands = line.parse(0, SIZE_MAX);
  const model::OutFolder out = searchedOutFolder(operands);
  if (!std::filesystem::exists(out.report()))
    throw model::InputError({out.root}, "there is no run to accept; repeat 'rbt run'");
  claimOutFolder(out);
  const search::Accepted accepted =
      search::accept(out, {operands.begin() + !operands.empty(), operands.end()}, reason);
  fmt::print(stderr, "accepted {} and {}{}\n", counted(accepted.changes, "changed outcome"),
             counted(accepted.failures, "known failure"),
             accepted.left ? fmt::format("; {} left{}", counted(accepted.left, "failure"),
                                         reason.empty() ? ", which only --reason accepts" : "")
                           : "");
  return 0;
}

} // namespace rbt::tools
