
#include "Binder.h"
#include "rbt/spec/SourceLines.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {

Item Item::part(std::string partName, const spec::Type *partType) const {
  return {.name = std::move(partName),
          .type = partType,
          .place = place,
          .storage = isWritable ? Storage::Heap : storage,
          .isWritable = isWritable};
}

void Binder::refuse(const model::Place &place, std::string code, std::string message) const {
  throw model::InputError(
      std::vector{model::Diagnostic{.place = place,
                                    .message = std::move(message),
                                    .sourceLine = spec::sourceLineAt(program.specifications, place),
                                    .code = std::move(code)}});
}

std::string Binder::uniqueName(std::string_view hint) {
  const std::string stem = model::identifierFrom(hint);
  const unsigned use = ++uses[stem];
  return use == 1 ? stem : uniqueName(fmt::format("{}_{}", hint, use));
}

PlacementPtr Binder::add(Placing placing) {
  const PlacementPtr added = planner.plan.add(Placement(placing));
  references[added] = std::move(placing.references);
  return added;
}

void Binder::adopt(Placing &outer, PlacementPtr inner) const {
  llvm::append_range(outer.paths, inner->paths);
  llvm::append_range(outer.prerequisites, inner->prerequisites);
  llvm::append_range(outer.references, referencesOf(inner));
  outer.needsNotedLength |= inner->needsNotedLength;
}

void Binder::noteGiven(const spec::Type &given, bool isString, const model::Place &place) {
  const auto [known, isNew] = givenAsString.try_emplace(&given, isString);
  if (isNew && isString)
    planner.plan.givenAsText.push_back(&given);
  if (known->second != isString)
    refuse(place, "cannot-bind",
           fmt::format("'{}' is held by a number in one place and by a string in another, so its "
                       "values cannot be compared",
                       spec::toString(given)));
}

bool Binder::isHeldByStrings(const spec::Type &given) const {
  const auto known = givenAsString.find(&given);
  return known != givenAsString.end() && known->second;
}

std::string suggestion(const std::string &name, const std::vector<std::string> &candidates) {
  const auto closest = model::closestName(name, candidates);
  return closest ? fmt::format(" (did you mean '{}'?)", *closest) : "";
}

} // namespace rbt::plan
