#include "UnitKinds.h"

#include "sequences/Sequences.h"
#include "strategies/Explorer.h"
#include "strategies/Solving.h"
#include "strategies/Strategies.h"
#include "unit/CoverageObjective.h"

namespace rbt::search {
namespace {

/// A function, or the histories of a class or module.
UnitResult searchCode(UnitSearch &search) {
  const UnitContext &context = search.context;
  Campaign campaign(search, Region::InsidePre);
  const UnitMemory *memory = search.task.memory;
  if (memory)
    search.add(recollection(campaign));
  if (search.task.kind == VisitKind::Replay)
    search.add(storedSuite(search, &campaign));
  if (search.task.kind == VisitKind::Polish || search.task.kind == VisitKind::Replay)
    return search.run(*coverageObjective(campaign));
  const bool isFirstVisit = !memory || memory->visits == 0;
  auto owned = std::make_unique<Solving>(campaign);
  Solving &solving = *owned;

  search.add(storedSuite(search, &campaign));
  if (context.options.strategy == StrategySet::Relations || (context.isGuided() && isFirstVisit)) {
    search.add(simplestInput(campaign));
    search.add(seeds(campaign, solving));
    search.add(relations(campaign));
  }
  if (context.isGuided() && context.hasContract() && isFirstVisit)
    search.add(vibration(campaign, solving));
  search.add(sampleRuns(campaign));
  search.add(std::move(owned));
  // What goes wrong in an internal unit is no failure, so none is sought.
  const bool hunts = context.isGuided() && !context.unit.isInternal;
  if (hunts && context.hasSanitizers())
    search.add(hazards(campaign));
  if (context.hasSanitizers())
    search.add(sanitizedRuns(campaign));
  if (context.hasContract())
    search.add(outsidePre(campaign, solving));
  if (hunts && context.unit.kind == model::UnitKind::Function)
    search.add(deepInputs(campaign));
  if (!context.unit.isInternal)
    search.add(slowInputs(campaign));
  search.add(mainExplorer(campaign));
  return search.run(*coverageObjective(campaign));
}

UnitResult searchLaw(UnitSearch &search) {
  SequenceRunner runner(search);
  Campaign campaign(search, Region::InsidePre);
  search.add(storedSuite(search, nullptr));
  search.add(simplestInput(campaign));
  search.add(relations(campaign));
  search.add(mainExplorer(campaign));
  return search.run(*lawObjective(runner, campaign));
}

UnitResult searchSchema(UnitSearch &search) {
  SchemaTrials trials(search);
  search.add(storedSuite(search, nullptr));
  search.add(schemaWalk(trials));
  search.add(schemaSampling(trials));
  return search.run(*schemaObjective(trials));
}

} // namespace

UnitResult searchUnit(UnitContext &context, const UnitTask &task) {
  if (context.isGuided())
    context.fillDictionary();
  UnitSearch search(context, task);
  switch (context.unit.kind) {
  case model::UnitKind::Schema: return searchSchema(search);
  case model::UnitKind::Law: return searchLaw(search);
  default: return searchCode(search);
  }
}

} // namespace rbt::search
