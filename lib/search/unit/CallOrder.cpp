#include "CallOrder.h"

#include "rbt/model/Causes.h"
#include "rbt/model/StoredValue.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

constexpr std::size_t mostOrderTrials = 256;
constexpr double orderTrialSeconds = 0.02;

bool isAssertion(const model::Failure &failure) {
  return failure.kind == model::FailureKind::Crash && failure.clause.starts_with("assert(");
}

/// Whether there were any.
bool dropEarlierCalls(const model::ShapeTable &shapes, model::ShapeId id, model::Value &value) {
  const model::Shape &shape = shapes[id];
  bool hadAny = false;
  for (const auto &[index, item] : llvm::enumerate(value.items)) {
    const model::ShapeId inner = model::shapeOfItem(shape, value, index);
    if (shape.kind == model::ShapeKind::Record &&
        shapes[inner].kind == model::ShapeKind::Sequence &&
        (shape.fields[index].name == model::historyName ||
         shape.fields[index].role == model::Role::History))
      hadAny |= !std::exchange(item.items, {}).empty();
    else
      hadAny |= dropEarlierCalls(shapes, inner, item);
  }
  return hadAny;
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
  /// What the content of an argument can bring about is a fault, so only objects keep theirs.
  void add(model::Value input) {
    for (const auto &[field, item] : llvm::zip(context.shapes[campaign.shape].fields, input.items))
      if (model::Value trial = item; field.role != model::Role::History &&
                                     !dropEarlierCalls(context.shapes, field.shape, trial))
        item = model::simplestValue(context.shapes, field.shape);
    Words used = context.encode(input);
    if (dropEarlierCalls(context.shapes, campaign.shape, input))
      found.push_back({std::move(used), context.encode(input)});
  }

  Campaign &campaign;
  UnitContext &context = campaign.context;
  std::vector<OrderTrial> found;
};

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
  for (const OrderTrial &trial : OrderJudge(campaign).trials()) {
    if (search.checker.run(trial.used, {.seconds = orderTrialSeconds}).status != Status::Clean)
      continue;
    const auto failure = search.checker.run(trial.fresh, {.fresh = true}).failure;
    if (failure && std::erase_if(failures, [&](const FoundFailure &found) {
          return asserts(found) && model::haveSameCause(found.failure, *failure);
        }))
      assumed.push_back(
          {"",
           fmt::format("`{}` fails on a new object, and holds after other calls", failure->clause),
           failure->place});
    if (++passing == mostPassing || llvm::none_of(failures, asserts))
      break;
  }
  return assumed;
}

} // namespace rbt::search
