// Types, state, constants, helpers, invariants and relations.
#include "Checker.h"
#include "ExprChecker.h"
#include "ProgramNames.h"

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

constexpr std::size_t maxGhosts = 64;
using Ghosts = std::vector<std::pair<Variable *, const syntax::State *>>;

Ghosts declareState(Context &context) {
  Ghosts ghosts;
  Specification &specification = context.specification;
  for (const syntax::State &state : context.document.state) {
    const Type *type = state.type ? context.resolve(*state.type, state.module)
                                  : typeOfState(context, state.name, state.module);
    Variable &variable =
        specification.addVariable(state.name.text, VariableKind::State, type, state.name.place);
    if (!context.state.add(state, &variable, context.problems))
      continue;
    specification.state.push_back(&variable);
    if (!state.module.empty())
      specification.variableModules[&variable] = state.module;
    if (state.start)
      ghosts.emplace_back(&variable, &state);
    if (state.start && ghosts.size() == maxGhosts + 1)
      context.problems.error(state.name.place, "limit",
                             "there may be at most 64 ghosts; put several into one record");
  }
  return ghosts;
}

void markRecursion(std::deque<Function> &functions) {
  std::map<const Function *, std::set<const Function *>> callees;
  for (const Function &function : functions)
    forEachNode(function.body, [&](const ExprPtr &node) {
      if (node->function)
        callees[&function].insert(node->function);
    });
  for (Function &function : functions) {
    std::set<const Function *> reached;
    for (std::vector<const Function *> open{&function}; !open.empty();) {
      const Function *caller = open.back();
      open.pop_back();
      for (const Function *callee : callees[caller])
        if (reached.insert(callee).second)
          open.push_back(callee);
    }
    function.isRecursive = reached.contains(&function);
    function.observes = observesProgram(function.body) ||
                        std::ranges::any_of(reached, observesProgram, &Function::body);
  }
}

/// Every signature is known before any body or constant is checked.
void checkFunctionsAndConstants(Context &context) {
  const syntax::Document &document = context.document;
  std::deque<Function> &functions = context.specification.functions;
  std::vector<ExprChecker> checkers;
  for (const syntax::Function &declared : document.functions) {
    ExprChecker &checker = checkers.emplace_back(context, declared.module, StateView::Hidden);
    checker.allowQueries();
    functions.push_back({declared.name.text, declared.name.place,
                         checker.bindParameters(declared.parameters),
                         context.resolve(*declared.result, declared.module)});
    context.functions.add(declared, &functions.back(), context.problems);
  }
  std::vector<ConstantEntry *> constants;
  for (const syntax::Constant &constant : document.constants)
    if (ConstantEntry *entry = context.constants.add(constant, {&constant}, context.problems))
      constants.push_back(entry);
  for (ConstantEntry *entry : constants)
    ExprChecker(context, "", StateView::Hidden).valueOf(*entry, entry->syntax->name.place);
  for (std::size_t index = 0; index < functions.size(); ++index)
    functions[index].body =
        checkers[index].checkAs(document.functions[index].body, functions[index].result);
  markRecursion(functions);
}

/// `forall[x: T] | P` for a declared T. Over an enumeration it may be about state instead.
bool addTypeInvariant(Context &context, const syntax::Node &node, const std::string &module) {
  ExprChecker checker(context, module, StateView::Current);
  if (node.op != Op::ForAll || node.binders.size() != 1 ||
      !checker.typeNamedBy(node.binders[0].domain))
    return false;
  Type **type = context.types.find(node.binders[0].domain.name, module);
  if (!type)
    return false;
  const auto &[name, place] = node.binders[0].name;
  const Variable &value =
      context.specification.addVariable(name, VariableKind::Bound, *type, place);
  checker.bind(value);
  ExprPtr predicate = checker.checkPredicate(node.children[0]);
  if (!mentionsResult(predicate))
    (*type)->invariants.push_back({&value, std::move(predicate)});
  else if ((*type)->is(TypeKind::Enumeration))
    return false;
  else
    context.problems.error(node.place, "state-not-visible",
                           "an invariant over every value of a type cannot mention state");
  return true;
}

void checkInvariants(Context &context) {
  for (const syntax::Invariant &invariant : context.document.invariants)
    if (!addTypeInvariant(context, invariant.predicate, invariant.module))
      context.specification.invariants.push_back(
          ExprChecker(context, invariant.module, StateView::Current)
              .checkPredicate(invariant.predicate));

  std::map<Type *, std::vector<TypeInvariant>> inherited;
  for (const syntax::NamedType &named : context.document.types) {
    Type *type = *context.types.find(named.name.text, named.module);
    inherited[type] = {};
    for (const Type *from = type; from; from = from->renames)
      inherited[type].insert(inherited[type].begin(), from->invariants.begin(),
                             from->invariants.end());
  }
  for (auto &[type, invariants] : inherited)
    type->invariants = std::move(invariants);
}

void checkRelations(Context &context) {
  Table<bool> names;
  for (const syntax::Function &declared : context.document.relations) {
    names.add(declared, true, context.problems);
    if (declared.parameters.empty())
      context.problems.error(declared.name.place, "argument-count",
                             "a relation needs at least one parameter");
    ExprChecker checker(context, declared.module, StateView::Hidden);
    context.specification.relations.push_back({declared.name.text, declared.name.place,
                                               checker.bindParameters(declared.parameters),
                                               checker.checkPredicate(declared.body)});
  }
}

} // namespace

void checkDefinitions(Context &context) {
  context.declareTypes();
  const Ghosts ghosts = declareState(context);
  checkFunctionsAndConstants(context);
  for (const auto &[ghost, declared] : ghosts)
    ghost->start = ExprChecker(context, declared->module, StateView::Hidden)
                       .checkAs(*declared->start, ghost->type);
  checkInvariants(context);
  checkRelations(context);
}

} // namespace rbt::spec::sofl
