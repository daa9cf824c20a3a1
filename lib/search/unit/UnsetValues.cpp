#include "UnsetValues.h"

#include "Goals.h"

#include <fmt/core.h>
#include <llvm/Support/Path.h>

namespace rbt::search {
namespace {

constexpr std::uint32_t everyPiece = ~std::uint32_t{0};
constexpr std::size_t noDifference = ~std::size_t{0};

} // namespace

UnsetValues::Behaviour UnsetValues::behaviourOf(const Result &result) const {
  if (result.status != Status::Clean)
    return {};
  Behaviour behaviour;
  for (const Log &log : result.logs) {
    // Addresses vary, and a string is logged beyond the place where its comparison ends.
    const bool isNumber =
        log.kind == RBT_SIGNED || log.kind == RBT_UNSIGNED || log.kind == RBT_REAL;
    behaviour.push_back(
        {log.atom, log.outcome != 0, isNumber ? log.left : 0, isNumber ? log.right : 0});
  }
  const auto outputs = model::decode(context.shapes, context.unit.output, result.outputs);
  const std::vector<model::Field> &fields = context.shapes[context.unit.output].fields;
  // It is no fault to hand back a struct or a block that is only partly set, nor for an object to
  // be so while a getter that the harness chose to call looks at it.
  for (std::size_t i = 0; outputs && i < fields.size(); ++i)
    if (context.shapes[fields[i].shape].isScalar() && !fields[i].name.ends_with(")"))
      behaviour.push_back({noId, false, i, outputs->items[i].word});
  behaviour.emplace_back();
  return behaviour;
}

std::vector<UnsetValues::Behaviour> UnsetValues::observe(std::span<const Words> inputs,
                                                         const Filling &filling) {
  if (!executor) {
    executor = context.sanitizedExecutor();
    for (const AtomId atom : context.atoms)
      if (const model::Atom &described = context.probes.atoms[atom];
          described.body != noId && !isOfOperation(context.probes, described))
        comparisons.push_back(atom);
  }
  const auto trace = [&](bool on) {
    for (const AtomId atom : comparisons)
      executor->watch(atom, RBT_WATCH_TRACE, on);
  };
  trace(true);
  const execute::RunOptions options{.mode = context.mode() | RBT_DESCRIBE,
                                    .flags = RBT_REPORT_ALL | RBT_ZERO_UNSET |
                                             (filling.fresh ? RBT_FRESH : 0U),
                                    .testLimit = filling.limit,
                                    .zeroedPieces = filling.zeroed};
  std::vector<Behaviour> behaviours(inputs.size());
  if (!context.interrupted)
    executor->runAll(inputs, options, [&](const execute::Batch &batch) {
      for (const Result &result : batch.results)
        behaviours[result.test] = behaviourOf(result);
      if (filling.zeroed != 0 && filling.zeroed != everyPiece && !batch.results.empty())
        lastZeroed = executor->placeOfFrames(batch.results.back());
      return !context.interrupted;
    });
  trace(false);
  return behaviours;
}

std::size_t UnsetValues::firstDifference(const Behaviour &one, const Behaviour &other) {
  const auto [mine, theirs] = std::ranges::mismatch(one, other);
  return mine == one.end() || theirs == other.end() ? noDifference : mine - one.begin();
}

std::vector<std::size_t> UnsetValues::suspectsAmong(std::span<const Words> inputs, Seconds limit) {
  const std::vector<Behaviour> usual = observe(inputs, {0, false, limit});
  const std::vector<Behaviour> zeroed = observe(inputs, {everyPiece, false, limit});
  std::vector<std::size_t> suspects;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (firstDifference(usual[i], zeroed[i]) != noDifference)
      suspects.push_back(i);
  return suspects;
}

model::Place UnsetValues::originOf(const Words &input, const Behaviour &usual, std::size_t position,
                                   Filling filling) {
  std::uint32_t least = 1;
  for (std::uint32_t most = executor->unsetPieces(); least < most;) {
    filling.zeroed = least + (most - least) / 2;
    if (firstDifference(usual, observe({&input, 1}, filling).front()) <= position)
      most = filling.zeroed;
    else
      least = filling.zeroed + 1;
  }
  filling.zeroed = least;
  observe({&input, 1}, filling);
  return lastZeroed;
}

std::optional<model::Failure> UnsetValues::failureOf(const Words &input, bool certain,
                                                     Seconds limit) {
  if (suspectsAmong({&input, 1}, limit).empty())
    return std::nullopt;
  const auto with = [&](std::uint32_t zeroed) {
    return std::move(observe({&input, 1}, {zeroed, certain, limit}).front());
  };
  const Behaviour usual = with(0);
  const Behaviour zeroed = with(everyPiece);
  const std::size_t position = firstDifference(usual, zeroed);
  // What differs between two runs anyway, as the time does, shows nothing.
  for (int repeat = 0; repeat < (certain ? 4 : 1); ++repeat)
    if (position == noDifference || firstDifference(usual, with(0)) <= position ||
        firstDifference(zeroed, with(everyPiece)) <= position)
      return std::nullopt;

  const Observed &observed = usual[position];
  const bool isOutput = observed.atom == noId;
  const model::Place origin =
      isOutput || certain ? originOf(input, usual, position, {0, certain, limit}) : model::Place{};
  const std::vector<model::Field> &fields = context.shapes[context.unit.output].fields;
  model::Failure failure{.kind = model::FailureKind::Undefined, .clause = RBT_UNSET_CLAUSE};
  failure.place = !isOutput     ? context.probes.atoms[observed.atom].place
                  : origin.line ? origin
                                : context.unit.place;
  failure.detail = fmt::format("{} depends on memory that nothing has set",
                               !isOutput ? context.probes.atoms[observed.atom].text
                               : observed.left < fields.size() ? fields[observed.left].name
                                                               : "the call");
  if (origin.line)
    failure.detail += isOutput ? ", which is made here"
                               : fmt::format(", made on line {} of {}", origin.line,
                                             llvm::sys::path::filename(origin.file).str());
  return failure;
}

} // namespace rbt::search
