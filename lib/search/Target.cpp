#include "Target.h"

#include "rbt/generate/Input.h"
#include "rbt/model/Glob.h"
#include "rbt_protocol.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::search {
namespace {

Target::Tables loadSearchable(const model::OutFolder &out) {
  if (!llvm::sys::fs::exists(out.program()))
    throw model::InputError({out.root}, "there is no target here; make one with rbt-instrument");
  model::Program program = model::loadProgram(out.program());
  if (program.settings.keepMain)
    throw model::InputError({out.target()},
                            "this target was built with --keep-main: run it, then rbt-report");
  return {std::move(program), model::loadProbes(out.probes()), model::loadUnits(out.units())};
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

/// Empty when a test can hold the unit's smallest input.
std::string excessOf(const model::Unit &unit, generate::LeastSizes &sizes) {
  // Bounds only add to the least lengths.
  const std::uint32_t size =
      sizes.of(unit.validInput == model::noId ? unit.input : unit.validInput);
  if (size <= RBT_MAX_TEST_WORDS)
    return {};
  return fmt::format("its smallest input has {}{} values, and one test can hold {}; call it from a "
                     "function that takes less, and test that",
                     size == generate::LeastSizes::beyondCounting ? "at least " : "", size,
                     +RBT_MAX_TEST_WORDS);
}

} // namespace

Target::Target(const model::OutFolder &out) : Target(loadSearchable(out)) {}

Target::Target(Tables tables)
    : program(std::move(tables.program)), probes(std::move(tables.probes)),
      units(std::move(tables.units)), specification(spec::build(program)), keys(probes) {
  for (model::Atom &atom : probes.atoms)
    std::ranges::sort(atom.cases, {}, &model::SwitchCase::low);
  UniqueNames names;
  generate::LeastSizes sizes(units.shapes);
  for (model::BodyId body = 0; body < probes.bodies.size(); ++body)
    bodiesByKey.emplace(probes.bodies[body].key, body);
  for (model::Unit &unit : units.units) {
    unitsByName.emplace(unit.name, testPrefixes.size());
    testPrefixes.push_back(names.take(identifierFor(unit.name)));
    if (unit.skipped.empty())
      unit.skipped = excessOf(unit, sizes);
  }
}

const model::Unit *Target::unitNamed(const std::string &name) const {
  const auto found = unitsByName.find(name);
  return found == unitsByName.end() ? nullptr : &units.units[found->second];
}

model::BodyId Target::ownBodyOf(const model::Unit &unit) const {
  if (unit.function == model::noId)
    return model::noId;
  const auto found = bodiesByKey.find(program.functions[unit.function].bodyKey);
  return found == bodiesByKey.end() ? model::noId : found->second;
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
  while (!taken.try_emplace(name, 1).second)
    name = fmt::format("{}_{}", wanted, ++taken[wanted]);
  return name;
}

} // namespace rbt::search
