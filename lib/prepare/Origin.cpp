#include "Origin.h"

#include "rbt/model/Json.h"

#include <filesystem>

namespace rbt::prepare {

RBT_JSON(Options, database, sources, compileFlags, specifications, linkFlags, svd)
RBT_JSON(Origin, directory, options)

void saveOrigin(const model::OutFolder &out, const Options &options) {
  model::writeJsonFile(out.project(), Origin{std::filesystem::current_path(), options}, 1);
}

Origin originOf(const model::OutFolder &out) {
  if (!std::filesystem::exists(out.project()))
    throw model::InputError({out.root}, "it does not say what it was built from; run rbt again");
  Origin origin;
  model::readJsonFile(out.project(), [&](const model::Json &json) { json.get_to(origin); });
  origin.options.settings = model::loadProgram(out.program()).settings;
  origin.options.out = out;
  return origin;
}

} // namespace rbt::prepare
