#include "Ghosts.h"

#include "Binding.h"
#include "Layouts.h"
#include "rbt/infer/Objects.h"
#include "rbt/infer/State.h"

#include <llvm/ADT/STLExtras.h>

#include <climits>

namespace rbt::plan {
namespace {

using spec::Op;

bool hasEarlierCalls(const Binder &binder, model::FunctionId id, const Binding &binding) {
  const infer::Facts &facts = binder.planner.facts;
  if (llvm::any_of(builtPathsOf(binding), [](const Path &path) {
        return path.root().kind == Path::Kind::Global || path.root().kind == Path::Kind::Object;
      }))
    return false;
  const infer::PrivateState state = infer::privateStateOf(facts, id);
  const model::Function &function = facts.function(id);
  return state.initialiser || !state.mutators.empty() ||
         function.kind == model::FunctionKind::Method ||
         llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
           const model::Type &object = binder.type(objectType(binder.program, parameter.type));
           return object.isMadeByLibrary || !object.isComplete;
         });
}

const spec::Variable *finalGhost(const spec::Expr &node) {
  return node.op == Op::Variable && node.variable->start && !node.initial ? node.variable : nullptr;
}

bool mentionsFinalGhost(const spec::ExprPtr &expr) {
  bool found = false;
  spec::forEachNode(expr,
                    [&](const spec::ExprPtr &node) { found |= finalGhost(*node) != nullptr; });
  return found;
}

/// `way` has the conditions that lead to the predicate.
void collect(const spec::ExprPtr &predicate, Binding::Outcome way, Binding &binding) {
  const std::vector<spec::ExprPtr> &parts = predicate->operands;
  const auto give = [&](const spec::Expr &subject, const spec::ExprPtr &value) {
    const BoundVariable *ghost = finalGhost(subject) ? binding.find(*subject.variable) : nullptr;
    if (!ghost || !ghost->mayChange || mentionsFinalGhost(value))
      return;
    way.variable = ghost - binding.variables.data();
    way.value = value;
    binding.outcomes.push_back(way);
  };
  if (predicate->op == Op::And)
    llvm::copy_if(parts, std::back_inserter(way.when), std::not_fn(mentionsFinalGhost));
  if (predicate->op == Op::And || predicate->op == Op::Or) {
    for (const spec::ExprPtr &part : parts)
      collect(part, way, binding);
  } else if ((predicate->op == Op::Implies || predicate->op == Op::If) &&
             !mentionsFinalGhost(parts[0])) {
    Binding::Outcome otherwise = way;
    way.when.push_back(parts[0]);
    otherwise.unless.push_back(parts[0]);
    collect(parts[1], way, binding);
    if (predicate->op == Op::If)
      collect(parts[2], otherwise, binding);
  } else if (predicate->op == Op::Equal || predicate->op == Op::Equivalent) {
    give(*parts[0], parts[1]);
    give(*parts[1], parts[0]);
  } else {
    give(predicate->op == Op::Not ? *parts[0] : *predicate,
         spec::makeBool(predicate->op != Op::Not));
  }
}

} // namespace

PlacementPtr placeGhost(Binder &binder, const Item &item, const spec::Variable &ghost) {
  const std::vector<const spec::Variable *> &state = binder.specification.state;
  model::Shape characters = model::integerShape(CHAR_BIT, false);
  characters.kind = model::ShapeKind::Character;
  Placing placing(item);
  placing.fields = {{item.name, naturalShape(binder, item, characters)}};
  placing.how =
      placed::Ghost{static_cast<std::uint32_t>(std::count_if(
                        state.begin(), llvm::find(state, &ghost),
                        [](const spec::Variable *each) { return each->start != nullptr; })),
                    &ghost};
  return binder.add(std::move(placing));
}

void chooseGhostFields(Binder &binder, model::FunctionId function, Binding &binding) {
  if (llvm::none_of(binding.variables, std::mem_fn(&BoundVariable::isGhost)) ||
      !hasEarlierCalls(binder, function, binding))
    return;
  for (BoundVariable &each : binding.variables)
    if (each.isGhost())
      each.fields.clear();
}

void addGhostOutcomes(const Binder &binder, const spec::Process &process, Binding &binding) {
  for (const auto &[index, scenario] : llvm::enumerate(process.scenarios))
    collect(scenario.defining, {.scenario = index}, binding);
  for (const auto &[index, each] : llvm::enumerate(binding.variables))
    if (each.isGhost() && each.mayChange &&
        !std::ranges::count(binding.outcomes, index, &Binding::Outcome::variable))
      binder.refuse(
          process.post->place.line ? process.post->place : process.place, "cannot-bind",
          fmt::format("'{0}' is a stub, so its 'post' must give the ghost '{1}' its value; "
                      "write '{1} = ...', or list it after 'rd'",
                      process.name, each.variable->name));
}

} // namespace rbt::plan
