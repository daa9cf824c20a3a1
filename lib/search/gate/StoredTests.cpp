#include "StoredTests.h"

#include "../unit/UnitSearch.h"
#include "rbt/model/StoredValue.h"
#include "rbt/model/Thrown.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::search {
namespace {

using Outputs = std::vector<model::ShownValue>;

/// For a sanitized run, and for all once one test has hung.
constexpr double shortRunSeconds = 0.02;

bool endsEarly(const Outputs &outputs) {
  const model::Test test{.outputs = outputs};
  return model::thrownBy(test) || model::exitedWith(test) || model::jumpedWith(test);
}

bool isOfCheckout(const model::Program &program, llvm::StringRef text) {
  return text.contains('/') && llvm::any_of(program.sources, [&](const model::SourceFile &source) {
           return text.contains(llvm::sys::path::parent_path(source.path).str() + "/") ||
                  (source.directory.size() > 1 && text.contains(source.directory + "/"));
         });
}

/// Under the names that they have now.
Outputs storedOutputs(const UnitContext &context, const model::Test &test) {
  if (endsEarly(test.outputs))
    return test.outputs;
  const model::StoredValue stored =
      model::readStored(context.shapes, context.unit.output, test.outputs);
  Outputs outputs = model::show(context.shapes, context.unit.output, stored.value);
  std::erase_if(outputs, [&](const model::ShownValue &output) {
    return llvm::is_contained(stored.absent, output.name);
  });
  return outputs;
}

std::string inWords(const Outputs &outputs) {
  std::vector<std::string> parts;
  for (const auto &[name, json] : outputs)
    parts.push_back(name + " = " + json);
  return parts.empty() ? "a plain return" : llvm::join(parts, ", ");
}

} // namespace

bool canStay(const model::ShapeTable &shapes, const model::Unit &unit, const model::Test &test) {
  if (test.verdict != model::Verdict::Recorded && test.verdict != model::Verdict::Passed)
    return false;
  const model::StoredValue input = model::readStored(shapes, unit.input, test.inputs);
  return input.misfit.empty() && input.absent.empty() &&
         (endsEarly(test.outputs) ||
          model::readStored(shapes, unit.output, test.outputs).misfit.empty());
}

std::vector<std::uint32_t> observerBitsOf(const UnitContext &context) {
  std::vector<std::uint32_t> bits;
  unsigned count = 0;
  for (const model::Field &field : context.shapes[context.unit.output].fields)
    bits.push_back(field.role == model::Role::Observer ? 1U << count++ : 0);
  return bits;
}

std::uint32_t observersOf(const UnitContext &context, const model::Test &test) {
  const Outputs stored = storedOutputs(context, test);
  std::uint32_t observers = 0;
  for (const auto &[field, bit] :
       llvm::zip(context.shapes[context.unit.output].fields, observerBitsOf(context)))
    if (std::ranges::count(stored, field.name, &model::ShownValue::name))
      observers |= bit;
  return observers;
}

Outputs outcomeOf(const UnitContext &context, const Observation &seen) {
  if (!seen.thrown.empty())
    return {model::thrownOutput(seen.thrown)};
  if (seen.exitStatus)
    return {model::exitOutput(*seen.exitStatus)};
  if (seen.jumpValue)
    return {model::jumpOutput(*seen.jumpValue)};
  if (!seen.outputs)
    return {};
  const std::vector<model::Field> &fields = context.shapes[context.unit.output].fields;
  Outputs outputs = model::show(context.shapes, context.unit.output, *seen.outputs);
  std::erase_if(outputs, [&](const model::ShownValue &output) {
    const auto field = std::ranges::find(fields, output.name, &model::Field::name);
    return (field != fields.end() && field->role == model::Role::Observer &&
            output.json == "null") ||
           isOfCheckout(context.target.program, output.json);
  });
  return outputs;
}

std::optional<model::Failure> changeOf(const UnitContext &context, const model::Test &test,
                                       const Observation &seen) {
  if (test.verdict != model::Verdict::Recorded || context.hasContract() || context.unit.mayVary)
    return std::nullopt;
  model::Failure change{.kind = model::FailureKind::Changed,
                        .place = context.unit.place,
                        .inputs = test.inputs,
                        .test = test.name};
  const Outputs before = storedOutputs(context, test);
  if (seen.status != Status::Clean || seen.endedIn) {
    change.clause = "it gave " + inWords(before) + ", and now does not run to its end";
    return change;
  }
  Outputs now = outcomeOf(context, seen);
  std::vector<std::string> differences;
  if (endsEarly(before) || endsEarly(now)) {
    if (before != now)
      differences.push_back(
          fmt::format("it gave {}, and now gives {}", inWords(before), inWords(now)));
  } else {
    std::erase_if(now, [&](const model::ShownValue &output) {
      return !std::ranges::count(before, output.name, &model::ShownValue::name);
    });
    for (const auto &[name, json] : before)
      if (const auto value = std::ranges::find(now, name, &model::ShownValue::name);
          value == now.end() || value->json != json)
        differences.push_back(fmt::format("{} was {}, and is now {}", name, json,
                                          value == now.end() ? "null" : value->json));
  }
  if (differences.empty())
    return std::nullopt;
  change.clause = differences.front();
  change.detail = llvm::join(llvm::drop_begin(differences), "; ");
  change.outputs = std::move(now);
  return change;
}

std::vector<KeptTest> replayCommitted(UnitSearch &search) {
  const UnitContext &context = search.context;
  Failures &failures = search.failures;
  failures.changes.clear();
  const bool mayBeUnsafe = context.hasSanitizedBuild() && !context.committed.empty() &&
                           context.rerun->reachesChange(context.unit.calledBodies);
  std::vector<KeptTest> tests;
  for (const model::Test &stored : context.committed) {
    if (context.interrupted || !canStay(context.shapes, context.unit, stored))
      continue;
    const Words input = context.fromShown(stored.inputs);
    const auto seconds = failures.hasCauseOf({.kind = model::FailureKind::Hang})
                             ? std::optional(shortRunSeconds)
                             : std::nullopt;
    const Observation seen = search.checker.run(
        input, {.fresh = true, .seconds = seconds, .observers = observersOf(context, stored)});
    if (seen.failure && failures.examine(input, Build::Fast, seconds).failure)
      continue;
    if (mayBeUnsafe &&
        search.checker
                .run(input,
                     {.build = Build::Sanitized, .described = true, .seconds = shortRunSeconds})
                .status == Status::Failed &&
        failures.examine(input, Build::Sanitized).failure)
      continue;
    const std::optional<model::Failure> change =
        context.interrupted ? std::nullopt : changeOf(context, stored, seen);
    if (change)
      failures.changes.push_back(*change);
    if (seen.status != Status::Clean)
      continue;
    const bool isRecorded = !seen.judged && stored.verdict == model::Verdict::Recorded;
    tests.push_back(
        {.input = input,
         .rank = TestRank::Passing,
         .judged = seen.judged,
         .features = seen.features,
         .outputs = isRecorded ? storedOutputs(context, stored) : outcomeOf(context, seen),
         .stored = &stored});
  }
  return tests;
}

} // namespace rbt::search
