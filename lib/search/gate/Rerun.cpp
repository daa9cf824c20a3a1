#include "Rerun.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

namespace rbt::search {
namespace {

std::string keyOf(const model::Body &body) {
  return fmt::format("{}: {}", llvm::sys::path::filename(body.place.file).str(), body.name);
}

std::string digestOfSettings(const Options &options, const model::Program &program) {
  const model::HarnessSettings &harness = program.settings;
  std::string text = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {} {} {}", options.seconds.value_or(0),
      options.runs.value_or(0), options.totalSeconds.value_or(0), options.seed, options.shard,
      options.shards, static_cast<int>(options.criterion), static_cast<int>(options.strategy),
      options.boundaries, options.mutants, options.checkLeaks, static_cast<int>(harness.sanitize),
      harness.sequences, harness.automaticTactics);
  for (const auto *list : {&harness.excludedGlobs, &harness.apiGlobs, &harness.stubs,
                           &harness.allowedCalls, &options.allowedExceptions})
    text += fmt::format("\n{}", fmt::join(*list, " "));
  for (const model::SpecificationFile &file : program.specifications)
    text += file.text;
  for (const model::Annotation &annotation : program.annotations)
    text += annotation.expanded;
  std::set<std::string> samples;
  std::error_code absent;
  for (const std::string &folder : options.corpora)
    for (const auto &entry : std::filesystem::recursive_directory_iterator(folder, absent))
      samples.insert(entry.path().filename());
  return fmt::format("{:016x}",
                     llvm::xxh3_64bits(fmt::format("{}{}", text, fmt::join(samples, "/"))));
}

} // namespace

Rerun::Rerun(const Options &options, const Target &target, const model::Suite &earlier)
    : settings(digestOfSettings(options, target.program)),
      keepsTests(!earlier.settings.empty() && !options.fresh),
      isAllChanged(!keepsTests || earlier.settings != settings || options.keepGoing),
      covered(target.probes.probes.size()) {
  // Overloads share a key.
  std::map<std::string, std::uint32_t> digests;
  for (const model::Body &body : target.probes.bodies)
    digests[keyOf(body)] += static_cast<std::uint32_t>(body.digest);
  for (const auto &[key, digest] : digests)
    code[key] = fmt::format("{:08x}", digest);
  for (const model::Body &body : target.probes.bodies) {
    const auto [file, isNew] = namedLines.try_emplace(body.place.file);
    std::error_code absent;
    if (const auto &files = options.changedLines; files && isNew)
      if (const auto found =
              files->find(std::filesystem::weakly_canonical(body.place.file, absent));
          found != files->end())
        file->second = found->second;
    const bool isNamed = file->second.lower_bound(body.place.line) !=
                         file->second.upper_bound(std::max(body.endLine, body.place.line));
    const auto before = earlier.code.find(keyOf(body));
    named.push_back(isNamed);
    changed.push_back(isAllChanged || isNamed || before == earlier.code.end() ||
                      before->second != code[keyOf(body)]);
  }
}

bool Rerun::reachesChange(std::span<const model::BodyId> bodies) const {
  return llvm::any_of(bodies, [&](model::BodyId body) { return changed[body]; });
}

bool Rerun::reachesNamedLines(std::span<const model::BodyId> bodies) const {
  return llvm::any_of(bodies, [&](model::BodyId body) { return named[body]; });
}

void Rerun::narrow() {
  isNarrowed = true;
  covered.assign(covered.size(), true);
}

void Rerun::noteCovered(std::span<const model::ProbeId> probes) {
  covered.assign(covered.size(), false);
  for (const model::ProbeId probe : probes)
    covered[probe] = true;
}

std::string coverageOfLines(const model::Report &report,
                            const std::map<std::string, std::set<std::uint32_t>> &lines) {
  std::map<model::ProbeId, const model::Goal *> goals;
  for (const model::UnitReport &unit : report.units)
    for (const model::Goal &goal : unit.goals) {
      const auto file = lines.find(goal.place.file);
      if ((goal.kind != model::GoalKind::Statement && goal.kind != model::GoalKind::Branch) ||
          file == lines.end() || !file->second.contains(goal.place.line))
        continue;
      // What one caller cannot reach, another may.
      const model::Goal *&known = goals[goal.probe];
      if (!known || goal.status == model::GoalStatus::Covered ||
          (goal.status == model::GoalStatus::Open && known->status != model::GoalStatus::Covered))
        known = &goal;
    }
  model::Counts counts{.total = static_cast<std::uint32_t>(goals.size())};
  std::set<std::pair<std::string, std::uint32_t>> open;
  for (const auto &[probe, goal] : goals) {
    counts.covered += goal->status == model::GoalStatus::Covered;
    counts.infeasible += goal->status == model::GoalStatus::Infeasible;
    counts.justified += goal->status == model::GoalStatus::Justified;
    if (goal->status == model::GoalStatus::Open)
      open.emplace(llvm::sys::path::filename(goal->place.file), goal->place.line);
  }
  std::string text = fmt::format(
      "on the changed lines {} of {} goals are covered, {} infeasible, {} justified and {} open",
      counts.covered, counts.total, counts.infeasible, counts.justified, counts.open());
  for (const auto &[file, line] : open)
    text +=
        fmt::format("{}{}:{}", std::pair(file, line) == *open.begin() ? ": " : ", ", file, line);
  return text;
}

} // namespace rbt::search
