#include "Commands.h"

#include "rbt/model/Files.h"
#include "rbt/plan/Draft.h"

#include <fmt/format.h>

#include <filesystem>

namespace rbt::tools {

int initCommand(CommandLine &line) {
  prepare::Options options;
  std::string path;
  line.text("output", "FILE", "the new file (default: standard output)", path, 'o');
  addProjectOptions(line, options);
  takeSources(line, line.parseWithFlags(), options);
  if (std::error_code unknown; std::filesystem::exists(path, unknown))
    throw model::InputError({path}, "the file exists, and rbt init overwrites nothing");
  const std::string draft = plan::draftSpecification(prepare::readProgram(options));
  if (path.empty())
    fmt::print("{}", draft);
  else
    model::writeAtomically(path, draft);
  return 0;
}

} // namespace rbt::tools
