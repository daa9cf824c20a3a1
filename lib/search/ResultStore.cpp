#include "ResultStore.h"

#include <llvm/Support/FileSystem.h>

namespace rbt::search {
namespace {

/// With thousands of units the files are large, so writing gets a fixed share of the time.
constexpr double pausePerSecondOfWriting = 20;
constexpr double shortestPause = 0.5;

} // namespace

ResultStore::ResultStore(const Options &options, const Target &target)
    : options(options), target(target) {
  if (llvm::sys::fs::exists(options.out.suite()))
    earlier = model::loadSuite(options.out.suite());
}

std::vector<model::Test> ResultStore::storedTests(const std::string &unit) const {
  const auto found = std::ranges::find(earlier.units, unit, &model::UnitSuite::unit);
  return found == earlier.units.end() || options.fresh ? std::vector<model::Test>{} : found->tests;
}

void ResultStore::update(std::uint32_t unitIndex, const model::UnitReport &unit) {
  units[unitIndex] = unit;
  const Clock::time_point start = Clock::now();
  if (start < nextSave)
    return;
  save(report(true));
  nextSave = after(shortestPause + Seconds(Clock::now() - start).count() * pausePerSecondOfWriting);
}

model::Report ResultStore::report(bool interrupted) const {
  model::Report report{.seed = options.seed,
                       .shard = options.shard,
                       .shards = options.shards,
                       .interrupted = interrupted};
  for (const auto &[index, unit] : units)
    report.units.push_back(unit);
  return report;
}

void ResultStore::save(const model::Report &report) const {
  model::Suite suite;
  for (std::uint32_t index = 0; index < target.units.units.size(); ++index) {
    const std::string &name = target.units.units[index].name;
    const auto ran = units.find(index);
    const auto stored = std::ranges::find(earlier.units, name, &model::UnitSuite::unit);
    if (ran != units.end() && !ran->second.tests.empty())
      suite.units.push_back({name, ran->second.tests});
    else if (stored != earlier.units.end())
      suite.units.push_back(*stored);
  }
  // A unit that this target lacks may be in the next one.
  for (const model::UnitSuite &stored : earlier.units)
    if (std::ranges::find(target.units.units, stored.unit, &model::Unit::name) ==
        target.units.units.end())
      suite.units.push_back(stored);
  model::saveSuite(options.out.suite(), suite);
  model::saveReport(options.out.report(), report);
}

} // namespace rbt::search
