#include "UnitContext.h"

#include <fmt/core.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

namespace rbt::search {

UnitContext::UnitContext(const Options &options, const Target &target, std::uint32_t unitIndex,
                         const std::atomic<bool> &interrupted)
    : options(options), target(target), unitIndex(unitIndex), unit(target.units.units[unitIndex]),
      shapes(target.units.shapes), probes(target.probes), interrupted(interrupted),
      budget(options, interrupted), random(options.seed ^ llvm::xxh3_64bits(unit.name)) {
  if (unit.kind == model::UnitKind::Function && unit.process.empty())
    allowedExceptions = options.allowedExceptions;
  collectAtoms();
}

void UnitContext::collectAtoms() {
  std::vector<bool> reached(probes.bodies.size());
  for (const auto *bodies : {&unit.reachedBodies, &unit.goalBodies})
    for (const model::BodyId body : *bodies)
      reached[body] = true;
  atoms = unit.contractAtoms;
  for (AtomId id = 0; id < probes.atoms.size(); ++id)
    if (const model::BodyId body = probes.atoms[id].body; body != noId && reached[body])
      atoms.push_back(id);
}

void UnitContext::fillDictionary() {
  const auto addAll = [&](const auto &holder) {
    for (const std::int64_t integer : holder.integers)
      dictionary.addInteger(integer);
    for (const double real : holder.reals)
      dictionary.addReal(real);
    for (const std::string &text : holder.strings)
      dictionary.addString(text);
  };
  for (const AtomId id : atoms) {
    addAll(probes.atoms[id]);
    for (const model::SwitchCase &label : probes.atoms[id].cases)
      dictionary.addInteger(label.low);
  }
  for (const model::BodyId body : unit.reachedBodies)
    addAll(probes.bodies[body]);
}

bool UnitContext::hasSanitizedBuild() const {
  return target.program.settings.sanitize == model::Sanitize::Replay;
}

bool UnitContext::hasSanitizers() const {
  return target.program.settings.sanitize != model::Sanitize::Off;
}

const model::Body *UnitContext::refusingBody() const {
  const model::BodyId body = target.ownBodyOf(unit);
  return hasContract() || body == noId ? nullptr : &probes.bodies[body];
}

std::unique_ptr<execute::Executor> UnitContext::startExecutor(Build build) {
  const bool isSeparate = build == Build::Sanitized && hasSanitizedBuild();
  const model::Body *refusing = refusingBody();
  const execute::TargetSettings settings{
      .executable = isSeparate ? options.out.sanitizedTarget() : options.out.target(),
      .scratch =
          fmt::format("{}/{}-{}-{}-{}", options.out.scratch(), llvm::sys::Process::getProcessId(),
                      unitIndex, visit, ++executorsStarted),
      .unitIndex = unitIndex,
      .memoryMegabytes = options.memoryMegabytes,
      .refusingEntry = refusing ? refusing->entry : noId,
      .allowedExceptions = allowedExceptions,
      .hasLargeFrames = isSeparate,
      .interrupted = &interrupted,
  };
  return std::make_unique<execute::Executor>(settings, unit, probes);
}

std::shared_ptr<execute::Executor> UnitContext::sanitizedExecutor() {
  if (!isInOneSearch())
    return startExecutor(Build::Sanitized);
  if (!commonSanitized)
    commonSanitized = startExecutor(Build::Sanitized);
  return commonSanitized;
}

unsigned UnitContext::mode() const {
  return (options.invariantsAtStatements ? RBT_INVARIANTS_AT_STATEMENTS : 0) |
         (unit.isOfLibrary ? RBT_OF_LIBRARY : 0);
}

model::Value UnitContext::decode(std::span<const Word> input) const {
  return *model::decode(shapes, unit.input, input);
}

Words UnitContext::encode(const model::Value &input) const {
  return model::encode(shapes, unit.input, input);
}

std::vector<model::ShownValue> UnitContext::show(std::span<const Word> input) const {
  return model::show(shapes, unit.input, decode(input));
}

Words UnitContext::fromShown(const std::vector<model::ShownValue> &input) const {
  return encode(model::fromShown(shapes, unit.input, input));
}

} // namespace rbt::search
