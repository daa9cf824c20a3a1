#include "rbt/report/Results.h"

#include "Shards.h"
#include "rbt/model/Files.h"
#include "rbt/model/OutFolder.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <set>

namespace rbt::report {
namespace {

using namespace model;

void requireFile(const OutFolder &out, const std::string &path, const char *remedy) {
  if (!llvm::sys::fs::exists(path))
    throw InputError({out.root}, remedy);
}

/// Paths may differ, as they do between machines.
void requireSameProgram(const ProbeTable &first, const OutFolder &out) {
  const auto same = [](const Probe &a, const Probe &b) {
    return a.kind == b.kind && a.place.line == b.place.line && a.text == b.text;
  };
  if (!std::ranges::equal(first.probes, loadProbes(out.probes()).probes, same))
    throw InputError({out.root}, "it holds another program than the first folder does; "
                                 "only runs of the same instrumented code can be merged");
}

void addCounts(Results &results, const OutFolder &out) {
  requireFile(out, out.counts(), "nothing was counted yet: run its target first");
  const std::string bytes = readBytes(out.counts());
  if (bytes.size() != results.hits.size() * sizeof(std::uint64_t))
    throw InputError({out.counts()}, "the counts are not those of this target: "
                                     "delete the file and run the target again");
  for (std::size_t probe = 0; probe < results.hits.size(); ++probe)
    results.hits[probe] += llvm::support::endian::read64le(&bytes[probe * sizeof(std::uint64_t)]);
}

void addHits(Results &results, const UnitReport &unit, const OutFolder &out) {
  const auto hitsOf = [&](ProbeId probe) -> std::uint64_t & {
    if (probe >= results.hits.size())
      throw InputError({out.report()}, "it is older than the target: run rbt-gen again");
    return results.hits[probe];
  };
  for (const Goal &goal : unit.goals) {
    if (goal.probe == noId)
      continue;
    std::uint64_t &hits = hitsOf(goal.probe);
    if (goal.status == GoalStatus::Covered && goal.coveredBy.empty() &&
        (goal.kind == GoalKind::Statement || goal.kind == GoalKind::Branch))
      hits += std::max<std::size_t>(goal.tests.size(), 1);
  }
  if (unit.sequences)
    for (const ProbeId probe : unit.sequences->reached)
      ++hitsOf(probe);
}

/// The test of a goal that another unit covers is counted with that unit, if it has the goal too.
void countBorrowedTests(Results &results) {
  for (const UnitReport &unit : results.report.units)
    for (const Goal &goal : unit.goals)
      if (!goal.coveredBy.empty() && goal.probe != noId &&
          (goal.kind == GoalKind::Statement || goal.kind == GoalKind::Branch))
        results.hits[goal.probe] = std::max<std::uint64_t>(results.hits[goal.probe], 1);
}

void findUnsearchedBodies(Results &results, const std::vector<Unit> &units) {
  for (const Unit &unit : units)
    if (!unit.isInternal)
      results.unsearchedBodies[unit.name] = unit.goalBodies;
  for (const UnitReport &unit : results.report.units)
    if (unit.stop != Stop::Skipped || !unit.goals.empty())
      results.unsearchedBodies.erase(unit.name);
}

/// Entering a function is no goal, so it is as frequent as the most frequent of its probes.
void inferEntries(Results &results) {
  const ProbeTable &table = results.probes;
  for (const auto &[probe, hits] : llvm::zip(table.probes, results.hits))
    if (probe.body != noId && table.bodies[probe.body].entry != noId) {
      std::uint64_t &entries = results.hits[table.bodies[probe.body].entry];
      entries = std::max(entries, hits);
    }
}

void addUnits(Results &results, Report shard, const OutFolder &out) {
  Report &merged = results.report;
  merged.seed = shard.seed;
  merged.version = shard.version;
  merged.budget = shard.budget;
  // Shards cover some of the same goals, so their curves do not add up.
  merged.progress = shard.shards == 1 ? shard.progress : merged.progress;
  merged.interrupted |= shard.interrupted;
  for (const std::string &note : shard.notes)
    if (!llvm::is_contained(merged.notes, note))
      merged.notes.push_back(note);
  for (UnitReport &unit : shard.units) {
    if (const auto [known, isNew] = results.folderOfUnit.emplace(unit.name, out.root); !isNew)
      throw InputError({out.root}, fmt::format("unit '{}' is in {} too; to see what differs "
                                               "between two runs, use --compare",
                                               unit.name, known->second));
    addHits(results, unit, out);
    merged.units.push_back(std::move(unit));
  }
}

void sortAsOneRun(Report &report, const std::vector<Unit> &units) {
  std::map<std::string, std::size_t> position;
  for (const Unit &unit : units)
    position.emplace(unit.name, position.size());
  std::ranges::sort(report.units, {}, [&](const UnitReport &unit) { return position[unit.name]; });
}

/// Code that no reported unit can run is not missed for having no probes.
void dropUnreachedUnprobed(Results &results, const Program &program,
                           const std::vector<Unit> &units) {
  std::set<BodyId> bodies;
  std::set<std::string> keys;
  for (const Unit &unit : units)
    if (results.folderOfUnit.contains(unit.name))
      for (const BodyId body : unit.reachedBodies) {
        bodies.insert(body);
        keys.insert(results.probes.bodies[body].key);
      }
  std::set<std::string> calledPlaces;
  for (const Function &function : program.functions)
    if (keys.contains(function.bodyKey))
      for (const FunctionId callee : function.callees)
        calledPlaces.insert(toString(program.functions[callee].place));
  // A function with no probes cannot be a unit, so the reader is told of those in the sources.
  const auto isInSource = [&](const Place &place) {
    return program.settings.unitGlobs.empty() &&
           std::ranges::count(program.sources, place.file, &SourceFile::path);
  };
  std::erase_if(results.probes.unprobed, [&](const Unprobed &piece) {
    return piece.body != noId
               ? !bodies.contains(piece.body)
               : !calledPlaces.contains(toString(piece.place)) && !isInSource(piece.place);
  });
}

void mergeRuns(Results &results, const Program &program, const std::vector<std::string> &folders) {
  std::set<std::uint32_t> given;
  std::uint32_t shards = 1;
  for (const std::string &folder : folders) {
    const OutFolder out{folder};
    requireFile(out, out.report(), "it has no report.json yet: run rbt-gen on its target first");
    Report shard = loadReport(out.report());
    given.insert(shard.shard);
    shards = std::max(shards, shard.shards);
    addUnits(results, std::move(shard), out);
  }
  if (given.size() < shards)
    results.report.notes.push_back(fmt::format(
        "this is not the whole run: of {} shards, only {} given", shards,
        fmt::format("{} {}", fmt::join(given, ", "), given.size() == 1 ? "is" : "are")));
  results.units = loadUnits(OutFolder{folders.front()}.units());
  const std::vector<Unit> &units = results.units.units;
  if (folders.size() > 1) {
    sortAsOneRun(results.report, units);
    settleShards(results);
  }
  dropUnreachedUnprobed(results, program, units);
  findUnsearchedBodies(results, units);
  countBorrowedTests(results);
  inferEntries(results);
}

} // namespace

Results loadResults(const std::vector<std::string> &folders) {
  if (folders.empty())
    throw InputError("no output folder was given");
  for (const std::string &folder : folders)
    requireFile({folder}, OutFolder{folder}.probes(), "not a folder that rbt-instrument wrote");

  const OutFolder first{folders.front()};
  Program program = loadProgram(first.program());
  Results results{.probes = loadProbes(first.probes()),
                  .measured = program.settings.keepMain,
                  .specifications = std::move(program.specifications),
                  .sources = program.sources};
  results.hits.resize(results.probes.probes.size());
  for (const std::string &folder : llvm::drop_begin(folders))
    requireSameProgram(results.probes, {folder});

  if (results.measured)
    for (const std::string &folder : folders)
      addCounts(results, {folder});
  else
    mergeRuns(results, program, folders);
  std::ranges::sort(results.probes.unprobed, {}, [](const Unprobed &piece) {
    return std::tie(piece.place.file, piece.place.line, piece.reason);
  });
  return results;
}

} // namespace rbt::report
