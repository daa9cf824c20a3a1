#include "StoredTests.h"

#include "../unit/UnitSearch.h"
#include "rbt/model/StoredValue.h"
#include "rbt/model/Thrown.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace rbt::search {
namespace {

using Outputs = std::vector<model::ShownValue>;

/// For a sanitized run, and for all once one test has hung.
constexpr double shortRunSeconds = 0.02;

bool endsEarly(const Outputs &outputs) {
  const model::Test test{.outputs = outputs};
  return model::thrownBy(test) || model::exitedWith(test) || model::jumpedWith(test);
}

bool isOfBuild(const model::Program &program, llvm::StringRef text) {
  static const llvm::Regex dateOrTime(
      "[A-Z][a-z]{2} [ 0-9][0-9] [0-9]{4}|[0-9]{2}:[0-9]{2}:[0-9]{2}");
  if (dateOrTime.match(text) &&
      llvm::any_of(program.functions, std::mem_fn(&model::Function::usesTimeOfBuild)))
    return true;
  return text.contains('/') && llvm::any_of(program.sources, [&](const model::SourceFile &source) {
           return text.contains(llvm::sys::path::parent_path(source.path).str() + "/") ||
                  (source.directory.size() > 1 && text.contains(source.directory + "/"));
         });
}

/// Under the names that they have now, if they all have one.
Outputs storedOutputs(const UnitContext &context, const model::Test &test) {
  if (endsEarly(test.outputs))
    return test.outputs;
  const model::StoredValue stored =
      model::readStored(context.shapes, context.unit.output, test.outputs);
  if (!stored.misfit.empty())
    return test.outputs;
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
  return (test.verdict == model::Verdict::Recorded || test.verdict == model::Verdict::Passed) &&
         model::readStored(shapes, unit.input, test.inputs).misfit.empty();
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
           isOfBuild(context.target.program, output.json);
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
                                          value == now.end() ? "null or not set" : value->json));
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
    if (context.interrupted)
      break;
    if (!canStay(context.shapes, context.unit, stored)) {
      if (std::optional<model::Failure> change = changeOf(context, stored, {})) {
        change->clause =
            "it no longer fits, since " +
            model::readStored(context.shapes, context.unit.input, stored.inputs).misfit;
        failures.changes.push_back(std::move(*change));
      }
      continue;
    }
    const Words input = context.fromShown(stored.inputs);
    const auto seconds = failures.hasCauseOf({.kind = model::FailureKind::Hang})
                             ? std::optional(shortRunSeconds)
                             : std::nullopt;
    Observation seen = search.checker.run(
        input, {.fresh = true, .seconds = seconds, .observers = observersOf(context, stored)});
    std::optional<model::Failure> fault;
    if (seen.failure)
      fault = failures.examine(input, Build::Fast, seconds).failure;
    else if (mayBeUnsafe && search.checker
                                    .run(input, {.build = Build::Sanitized,
                                                 .described = true,
                                                 .seconds = shortRunSeconds})
                                    .status == Status::Failed)
      fault = failures.examine(input, Build::Sanitized).failure;
    // A failure that is known fails no run, but this test did not have it.
    if (fault && !failures.isKnown(*fault))
      continue;
    if (fault)
      seen.status = Status::Failed;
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
