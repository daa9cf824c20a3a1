#include "Commands.h"
#include "Effort.h"

#include "rbt/model/Files.h"

#include <fmt/format.h>

#include <filesystem>

namespace rbt::tools {
namespace {

/// The folder that is named in place of the sources, or else the default one if its run was of
/// them.
std::optional<model::OutFolder> runToLearnFrom(const Operands &operands,
                                               const prepare::Options &options) {
  if (operands.words.size() == 1 &&
      std::filesystem::exists(model::OutFolder{operands.words[0]}.program()))
    return searchedOutFolder(operands.words);
  const model::OutFolder out{defaultOut};
  if (!std::filesystem::exists(out.report()) || !std::filesystem::exists(out.project()))
    return std::nullopt;
  const prepare::Options earlier = prepare::originOf(out).options;
  const bool namesNothing = operands.words.empty() && options.database.empty();
  const bool namesSame = operands.words == earlier.sources &&
                         options.database == earlier.database &&
                         options.specifications == earlier.specifications &&
                         options.settings.unitGlobs == earlier.settings.unitGlobs;
  return namesNothing || namesSame ? std::optional(out) : std::nullopt;
}

std::string learnedFrom(const model::OutFolder &out, unsigned jobs, const draft::Effort &effort) {
  if (!std::filesystem::exists(out.report()))
    throw model::InputError({out.root}, "it has no report of its target yet; run rbt-gen first");
  prepare::Origin origin = prepare::originOf({std::filesystem::absolute(out.root)});
  origin.options.jobs = jobs;
  std::filesystem::current_path(origin.directory);
  std::string text;
  withScratch(effort, [&](const draft::Effort &given) {
    text = draft::learnContracts(origin.options, given);
  });
  return text;
}

} // namespace

int initCommand(CommandLine &line) {
  prepare::Options options;
  draft::Effort effort;
  std::string path;
  line.text("output", "FILE", "the new file (default: standard output)", path, 'o');
  addEffortOptions(line, effort);
  addProjectOptions(line, options);
  Operands operands = line.parseWithFlags();
  const std::optional<model::OutFolder> out = runToLearnFrom(operands, options);
  if (!out)
    takeSources(line, std::move(operands), options);
  if (std::error_code unknown; std::filesystem::exists(path, unknown))
    throw model::InputError({path}, "the file exists, and rbt init overwrites nothing");
  if (out && !path.empty())
    path = std::filesystem::absolute(path);
  const std::string text = out ? learnedFrom(*out, options.jobs, effort)
                               : draft::skeletonOf(prepare::readProgram(options));
  if (path.empty())
    fmt::print("{}", text);
  else
    model::writeAtomically(path, text);
  return 0;
}

} // namespace rbt::tools
