#include "CallOrder.h"

#include "rbt/model/Causes.h"
#include "rbt/model/StoredValue.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace rbt::search {
namespace {

constexpr std::size_t mostOrderTrials = 256;
constexpr double orderTrialSeconds = 0.02;

bool isAssertion(const model::Failure &failure) {
  return failure.kind == model::FailureKind::Crash && failure.clause.starts_with("assert(");
}

/// As `assert(writer->sink)` or `assert(sink != NULL)` does.
bool assertsPresence(const model::Failure &failure) {
  static const llvm::Regex presence(R"(^assert\(([[:alnum:]_]|->|\.)+( != (NULL|nullptr))?\)$)");
  return isAssertion(failure) && presence.match(failure.clause);
}

bool isHistory(const model::ShapeTable &shapes, const model::Field &field) {
  return shapes[field.shape].kind == model::ShapeKind::Sequence &&
         (field.name == model::historyName || field.role == model::Role::History);
}

/// The earlier calls of the unit's objects, but not of those that these calls take.
void collectHistories(const model::ShapeTable &shapes, model::ShapeId id, model::Value &value,
                      std::vector<std::pair<model::ShapeId, model::Value *>> &histories) {
  const model::Shape &shape = shapes[id];
  for (const auto &[index, item] : llvm::enumerate(value.items)) {
    const model::ShapeId inner = model::shapeOfItem(shape, value, index);
    if (shape.kind == model::ShapeKind::Record && isHistory(shapes, shape.fields[index]))
      histories.emplace_back(inner, &item);
    else
      collectHistories(shapes, inner, item, histories);
  }
}

/// Whether there were any.
bool dropEarlierCalls(const model::ShapeTable &shapes, model::ShapeId id, model::Value &value) {
  std::vector<std::pair<model::ShapeId, model::Value *>> histories;
  collectHistories(shapes, id, value, histories);
  bool hadAny = false;
  for (const auto &[shape, history] : histories)
    hadAny |= !std::exchange(history->items, {}).empty();
  return hadAny;
}

/// What the content of an argument can bring about is a fault, so only objects keep theirs.
void replaceArguments(const Campaign &campaign, model::Value &input, const model::Value &others) {
  const model::ShapeTable &shapes = campaign.context.shapes;
  for (const auto &[field, item, other] :
       llvm::zip(shapes[campaign.shape].fields, input.items, others.items))
    if (model::Value trial = item;
        field.role != model::Role::History && !dropEarlierCalls(shapes, field.shape, trial))
      item = other;
}

void makeArgumentsPlain(const Campaign &campaign, model::Value &input) {
  replaceArguments(campaign, input, model::simplestValue(campaign.context.shapes, campaign.shape));
}

bool passesAssertion(const UnitContext &context, const Observation &seen, const model::Place &at) {
  return seen.status == Status::Clean && llvm::any_of(seen.features, [&](Feature feature) {
           const auto &probes = context.probes.probes;
           return feature < probes.size() && probes[feature].place.line == at.line &&
                  probes[feature].place.file == at.file;
         });
}

/// An input that fails the same assertion by its arguments alone, whatever the order of calls.
std::optional<FoundFailure> failureByContent(Campaign &campaign, const model::Failure &failure,
                                             const Words &passing) {
  const UnitContext &context = campaign.context;
  Checker &checker = campaign.search.checker;
  const auto holdsIfPlain = [&](const Words &words) {
    model::Value input = context.decode(words);
    makeArgumentsPlain(campaign, input);
    return passesAssertion(
        context, checker.run(context.encode(input), {.seconds = orderTrialSeconds}), failure.place);
  };
  const auto failsAlike = [&](const Observation &seen) {
    return seen.failure && model::haveSameCause(*seen.failure, failure);
  };
  for (const EntryPtr &entry : campaign.corpus.entries) {
    if (entry->rank != TestRank::Failing || entry->isSlow)
      continue;
    model::Value mixed = context.decode(passing);
    replaceArguments(campaign, mixed, context.decode(entry->input.words));
    const Words suspect = context.encode(mixed);
    if (!failsAlike(checker.run(suspect, {.seconds = orderTrialSeconds})) || !holdsIfPlain(suspect))
      continue;
    const Words input =
        checker.shrink(suspect, {{.seconds = orderTrialSeconds},
                                 mostOrderTrials,
                                 context.budget.allowance(Pursuit::Shrinking, 0.1, 1),
                                 failsAlike,
                                 holdsIfPlain});
    if (Observation seen = checker.run(input, {.fresh = true}); failsAlike(seen)) {
      seen.failure->inputs = context.show(input);
      return FoundFailure{*seen.failure, input, Build::Fast, seen.features};
    }
  }
  return std::nullopt;
}

/// An input with earlier calls, and the same one without them.
struct OrderTrial {
  Words used;
  Words fresh;
};

class OrderJudge {
public:
  explicit OrderJudge(Campaign &campaign) : campaign(campaign) {}

  std::vector<OrderTrial> trials() {
    for (const EntryPtr &entry : llvm::reverse(campaign.corpus.entries))
      if (entry->rank == TestRank::Passing && !entry->isSlow && found.size() < mostOrderTrials / 2)
        add(context.decode(entry->input.words));
    Words drawn(RBT_MAX_TEST_WORDS);
    for (std::size_t i = 0; i < mostOrderTrials / 2; ++i)
      add(context.decode(std::span(drawn).first(campaign.generator.draw(drawn.data()))));
    return std::move(found);
  }

private:
  void add(model::Value input) {
    makeArgumentsPlain(campaign, input);
    Words used = context.encode(input);
    if (dropEarlierCalls(context.shapes, campaign.shape, input))
      found.push_back({std::move(used), context.encode(input)});
  }

  Campaign &campaign;
  UnitContext &context = campaign.context;
  std::vector<OrderTrial> found;
};

/// The call which, made before all the others, lets the test go through the assertion and pass.
std::optional<std::string> missingCall(Campaign &campaign, const FoundFailure &found) {
  const UnitContext &context = campaign.context;
  model::Value input = context.decode(found.input);
  std::vector<std::pair<model::ShapeId, model::Value *>> histories;
  collectHistories(context.shapes, campaign.shape, input, histories);
  std::vector<Words> trials;
  std::vector<std::string> names;
  for (const auto &[id, history] : histories) {
    const model::Shape &calls = context.shapes[context.shapes[id].element];
    if (calls.kind != model::ShapeKind::Choice ||
        history->items.size() == context.shapes[id].maxLength)
      continue;
    for (const auto &[index, call] : llvm::enumerate(calls.fields))
      for (int i = 0;
           i < 4 && trials.size() < mostOrderTrials && campaign.generator.fits(call.shape); ++i) {
        history->items.insert(history->items.begin(),
                              {index, {campaign.generator.drawValue(call.shape)}});
        trials.push_back(context.encode(input));
        names.push_back(call.name);
        history->items.erase(history->items.begin());
      }
  }
  const std::vector<Observation> seen =
      campaign.search.checker.runAll(trials, {.seconds = orderTrialSeconds});
  for (const auto &[name, observation] : llvm::zip(names, seen))
    if (passesAssertion(context, observation, found.failure.place))
      return name;
  return std::nullopt;
}

} // namespace

std::vector<model::Assumption> obeyCallOrder(Campaign &campaign) {
  UnitSearch &search = campaign.search;
  std::vector<FoundFailure> &failures = search.failures.found;
  const auto asserts = [](const FoundFailure &found) { return isAssertion(found.failure); };
  if (!campaign.context.refusingBody() || llvm::none_of(failures, asserts))
    return {};
  constexpr unsigned mostPassing = 4;
  unsigned passing = 0;
  std::vector<model::Assumption> assumed;
  std::erase_if(failures, [&](const FoundFailure &found) {
    const auto call = assertsPresence(found.failure) ? missingCall(campaign, found) : std::nullopt;
    if (call)
      assumed.push_back(
          {"", fmt::format("`{}` needs a call such as {} first", found.failure.clause, *call),
           found.failure.place});
    return call.has_value();
  });
  if (llvm::none_of(failures, asserts))
    return assumed;
  std::vector<FoundFailure> faults;
  for (const OrderTrial &trial : OrderJudge(campaign).trials()) {
    if (search.checker.run(trial.used, {.seconds = orderTrialSeconds}).status != Status::Clean)
      continue;
    const auto failure = search.checker.run(trial.fresh, {.fresh = true}).failure;
    if (failure && std::erase_if(failures, [&](const FoundFailure &found) {
          return asserts(found) && model::haveSameCause(found.failure, *failure);
        })) {
      assumed.push_back(
          {"",
           fmt::format("`{}` fails on a new object, and holds after other calls", failure->clause),
           failure->place});
      if (auto fault = failureByContent(campaign, *failure, trial.used))
        faults.push_back(std::move(*fault));
    }
    if (++passing == mostPassing || llvm::none_of(failures, asserts))
      break;
  }
  llvm::append_range(failures, faults);
  return assumed;
}

} // namespace rbt::search
