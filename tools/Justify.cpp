#include "Commands.h"
#include "Terminal.h"

#include "rbt/model/Justifications.h"

#include <fmt/format.h>

namespace rbt::tools {

int justifyCommand(CommandLine &line) {
  std::string path = "rbt-justifications.txt";
  line.text("output", "FILE", "the file to add to (default rbt-justifications.txt)", path, 'o');
  const model::OutFolder out = searchedOutFolder(line.parse(0, 1));
  const std::size_t added = model::draftJustifications(path, model::loadReport(out.report()));
  if (added == 0)
    fmt::print(stderr, "no open goal lacks an entry in {}\n", path);
  else
    fmt::print(stderr, "added {} to {}; write the reasons, then run with --justifications\n",
               counted(added, "goal"), path);
  return 0;
}

} // namespace rbt::tools
