#include "Commands.h"

namespace rbt::tools {

int detachCommand(CommandLine &line) {
  std::string compiler, output;
  line.text("compiler", "NAME", "the project's compiler, whose macros and sizes hold", compiler);
  std::vector<std::string> headers;
  line.list("headers", "DIR", "the board's C library, in place of this machine's", headers);
  line.text("output", "FILE", "where to write it; FILE.d lists what it is made of", output, 'o');
  const auto [sources, flags] = line.parseWithFlags();
  if (sources.size() != 1 || output.empty())
    throw line.usageError("name one source, and the output with -o");
  prepare::detach(sources.front(), compiler, flags, headers, output);
  return 0;
}

} // namespace rbt::tools
