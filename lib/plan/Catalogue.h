// Chooses the recipe of each type, and keeps those of records, so that units share them and a
// record can contain itself.
#pragma once

#include "Planner.h"

namespace rbt::plan {

class Catalogue : public Planner {
public:
  using Planner::Planner;

  RecipePtr recipeFor(model::TypeId type, const Hints &hints) override;
  RecipePtr handle(model::TypeId pointer, HandleAge age) override;
  const Call *setUpCall(model::FunctionId function, std::optional<std::size_t> handle) override;
  bool isOpen(model::TypeId record) const override;
  bool isInSetUp() const override { return nesting > 0; }
  bool matters(model::TypeId record, const model::Member &member) override;

private:
  RecipePtr record(model::TypeId type);
  /// How many scalars the least value of the type has, or more than a unit should be given.
  std::uint64_t leastScalarsOf(model::TypeId type);
  /// The function for which the record is cut down to the members that it mentions, if it is.
  std::optional<model::FunctionId> cutDownFor(model::TypeId record);

  std::map<std::tuple<model::TypeId, std::optional<model::FunctionId>, bool>, RecipePtr> records;
  std::map<std::tuple<model::TypeId, HandleAge, std::optional<model::TypeId>>, RecipePtr> handles;
  /// How many set-up calls are being planned.
  unsigned nesting = 0;
  /// With what stands for each in its own members, once one leads back to it.
  std::map<model::TypeId, Recipe *> open;
  std::set<std::string> openHandles;
  /// Null while it is being planned.
  std::map<std::pair<model::FunctionId, bool>, const Call *> setUpCalls;
  std::map<model::TypeId, std::uint64_t> leastScalars;
  std::map<model::FunctionId, std::set<std::string>> mentioned;
};

} // namespace rbt::plan
