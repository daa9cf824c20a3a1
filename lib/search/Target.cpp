#include "Target.h"

#include "rbt/model/Glob.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::search {
namespace {

model::Program loadSearchable(const model::OutFolder &out) {
  if (!llvm::sys::fs::exists(out.program()))
    throw model::InputError({out.root}, "there is no target here; make one with rbt-instrument");
  model::Program program = model::loadProgram(out.program());
  if (program.settings.keepMain)
    throw model::InputError({out.target()},
                            "this target was built with --keep-main: run it, then rbt-report");
  return program;
}

/// "shop::Cart::add(int)" gives "shop_Cart_add_int".
std::string identifierFor(std::string_view name) {
  std::string identifier;
  bool separate = false;
  for (const char character : name) {
    if (llvm::isAlnum(character)) {
      identifier += separate && !identifier.empty() ? "_" : "";
      identifier += character;
    }
    separate = !llvm::isAlnum(character);
  }
  return identifier.empty() || llvm::isDigit(identifier.front()) ? "unit" + identifier : identifier;
}

} // namespace

Target::Target(const model::OutFolder &out)
    : program(loadSearchable(out)), probes(model::loadProbes(out.probes())),
      units(model::loadUnits(out.units())), specification(spec::build(program)), keys(probes) {
  UniqueNames names;
  for (const model::Unit &unit : units.units)
    testPrefixes.push_back(names.take(identifierFor(unit.name)));
}

std::vector<std::uint32_t> Target::unitsMatching(const std::vector<std::string> &globs) const {
  std::vector<bool> chosen(units.units.size(), globs.empty());
  for (const std::string &glob : globs) {
    std::vector<std::string> names;
    bool matchedAny = false;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const model::Unit &unit = units.units[i];
      names.push_back(unit.name);
      if (model::matchesGlob(glob, unit.name) ||
          (unit.function != model::noId &&
           model::matchesGlob(glob, program.functions[unit.function].name)))
        chosen[i] = matchedAny = true;
    }
    if (matchedAny)
      continue;
    const auto nearest = model::closestName(glob, names);
    throw model::InputError(fmt::format("--unit {} names no unit of the target{}", glob,
                                        nearest ? "; did you mean '" + *nearest + "'?" : ""));
  }
  // A function brings along the histories that call it.
  for (std::size_t i = 0; i < chosen.size(); ++i)
    for (std::size_t j = 0; units.units[i].kind == model::UnitKind::Histories && j < chosen.size();
         ++j)
      if (const model::Unit &unit = units.units[j];
          chosen[j] && unit.function != model::noId && !unit.goalBodies.empty() &&
          std::ranges::count(units.units[i].goalBodies, unit.goalBodies.front()))
        chosen[i] = true;
  std::vector<std::uint32_t> indices;
  for (std::uint32_t i = 0; i < chosen.size(); ++i)
    if (chosen[i])
      indices.push_back(i);
  return indices;
}

std::string UniqueNames::take(const std::string &wanted) {
  std::string name = wanted;
  for (int copy = 2; !taken.insert(name).second; ++copy)
    name = fmt::format("{}_{}", wanted, copy);
  return name;
}

} // namespace rbt::search
