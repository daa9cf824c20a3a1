
#include "Sequence.h"
#include "../sofl/Binding.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {

SequencePlanner::SequencePlanner(Contracts &contracts,
                                 const std::vector<const spec::Call *> &written,
                                 const std::vector<spec::ExprPtr> &predicates, bool buildsState)
    : calls(contracts, written, predicates, buildsState), contracts(contracts),
      buildsState(buildsState) {
  TestProgram &program = result.program;
  const auto sourceOf = [&](const Call *call) {
    return calls.planner.function(call->function).source;
  };
  program.source = sourceOf(calls.all.front());
  program.objects = calls.objects;
  program.areObjectsSpread =
      !calls.binder.specification.codeBlocks.empty() ||
      llvm::any_of(calls.all, [&](const Call *call) { return sourceOf(call) != program.source; });
  // Processes that list the same name mean the same state.
  std::set<std::string> names;
  for (const Call *call : calls.all)
    for (const BoundVariable &each : call->contract->binding->variables)
      if (each.is(spec::VariableKind::State) && each.hasInitial &&
          !each.variable->type->pointee() && names.insert(each.variable->name).second)
        holdState(*call, each);
}

void SequencePlanner::holdState(const Call &call, BoundVariable bound) {
  // What defines it for one call may be an argument of that call.
  if (bound.definition &&
      llvm::any_of(call.contract->process->inputs, [&](const spec::Variable *input) {
        return spec::mentions(bound.definition, *input);
      }))
    std::tie(bound.definition, bound.fields) = std::pair(nullptr, bound.placement->fields);
  const PlacementPtr placement =
      (bound.lengthOf ? call.contract->binding->find(*bound.lengthOf) : &bound)->placement;
  std::set<std::size_t> objects;
  for (const Path &path : llvm::concat<const Path>(placement->paths, placement->prerequisites))
    if (path.root().kind == Path::Kind::Parameter)
      objects.insert(call.objectAt(path.root().index)->object);
    else if (path.root().kind == Path::Kind::Object)
      objects.insert(call.objectAt(std::nullopt)->object);
  const bool startsWithTheTest = llvm::none_of(objects, [&](std::size_t object) {
    return calls.objects[object].origin == SharedObject::Origin::Called;
  });
  result.program.state.push_back(
      {&call, std::move(bound), {objects.begin(), objects.end()}, startsWithTheTest});
}

const Call *SequencePlanner::callWithBlocks(spec::CodeBlock::Kind kind) const {
  for (const Call *call : calls.all) {
    bool hasAny = false;
    for (const UserCode *code : call->contract->binding->blocks) {
      const auto isThere = [&](const Path &root) {
        const ObjectArgument *argument = call->objectAt(
            root.kind == Path::Kind::Object ? std::nullopt
                                            : std::optional<std::size_t>(root.index));
        return argument && !calls.objects[argument->object].mayBeAbsent();
      };
      if (code->block->kind == kind && !llvm::all_of(code->roots, isThere))
        throw Unsupported(
            "a 'setup' or 'teardown' block names something that only one of its calls has");
      hasAny |= code->block->kind == kind;
    }
    if (hasAny)
      return call;
  }
  return nullptr;
}

void SequencePlanner::finish(Stubs &stubs, const std::vector<model::Field> &own) {
  Planner &planner = calls.planner;
  std::set<model::GlobalId> boundGlobals;
  for (const Call *call : calls.all) {
    result.roots.push_back(call->function);
    result.program.ownContracts.push_back(call->contract);
    if (const Contract *acsl = planner.plan.contractOf(call->function); acsl && acsl->frame)
      result.program.ownContracts.push_back(acsl);
    for (const Path &path : builtPathsOf(*call->contract->binding))
      if (path.root().kind == Path::Kind::Global)
        boundGlobals.insert(path.root().index);
  }
  Steps start{{{step::StartSharedObjects{}}, {step::BuildState{buildsState}}}};
  for (const SharedObject &object : calls.objects) {
    if (object.recipe)
      llvm::append_range(result.roots, planner.callsToBuild({{object.name, object.recipe->shape}}));
    if (object.isInput)
      start.fields.push_back({object.name, object.recipe->shape, model::Role::Object});
  }
  llvm::append_range(result.roots, planner.callsToBuild(own));
  llvm::append_range(start.fields, own);
  if (const Call *call = callWithBlocks(spec::CodeBlock::Kind::Setup))
    start.steps.push_back({step::SetUp{call}});
  if (const Call *call = callWithBlocks(spec::CodeBlock::Kind::Teardown))
    result.program.steps.push_back(
        {step::TearDownLater{call, calls.binder.freshName("tear down")}});
  result.startWith(planner, stubs, std::move(start), Globals::LeftAlone, boundGlobals);
  result.unit.output = planner.addRecord({});
  result.unit.operations = calls.names;
  result.program.nestedContracts = contracts.nestedIn(result.roots, result.unit);
}

} // namespace rbt::plan
