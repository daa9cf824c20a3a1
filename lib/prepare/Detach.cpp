#include "Flags.h"
#include "Paths.h"
#include "rbt/instrument/Instrument.h"
#include "rbt/model/Files.h"
#include "rbt/prepare/Prepare.h"

namespace rbt::prepare {
namespace {

std::string quotedForMake(std::string_view path) {
  std::string text;
  for (const char character : path)
    text += character == '$'                       ? "$$"
            : character == ' ' || character == '#' ? std::string{'\\', character}
                                                   : std::string{character};
  return text;
}

void takeHeaders(const std::vector<std::string> &folders, Compilation &compilation) {
  std::vector<std::string> flags = {"-nostdlibinc"};
  for (const std::string &folder : folders) {
    flags.push_back("-idirafter" + folder);
    compilation.build.targetHeaders.push_back(folder + "/");
  }
  compilation.source.flags.insert(compilation.source.flags.begin(), flags.begin(), flags.end());
}

} // namespace

void detach(const std::string &source, const std::string &compiler,
            const std::vector<std::string> &flags, const std::vector<std::string> &headers,
            const std::string &output) {
  const std::string here = absolutePath(".");
  std::optional<Compilation> compilation =
      FlagReader({.directory = here, .arguments = flags}, false)
          .read({absolutePath(source), here, compiler, {source}}, true);
  if (!compilation)
    throw model::InputError({source}, "not a C or C++ source");
  if (!compilation->build.refusal.empty())
    throw model::InputError({source}, compilation->build.refusal);
  if (!headers.empty())
    takeHeaders(headers, *compilation);
  const instrument::DetachedFile detached =
      instrument::detach(compilation->source, compilation->build);
  std::string rule = quotedForMake(output) + ":";
  for (const std::string &input : detached.inputs)
    rule += " " + quotedForMake(input);
  model::writeAtomically(output + ".d", rule + "\n");
  model::writeAtomically(output, detached.text);
}

} // namespace rbt::prepare
