// What is read and checked around a call of a process.

#include "Binding.h"
#include "Ghosts.h"
#include "rbt/infer/Names.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using spec::VariableKind;

bool carriesInvariants(const spec::Type &type, std::set<const spec::Type *> &seen) {
  const auto carries = [&](const spec::Type *part) {
    return part && carriesInvariants(*part, seen);
  };
  return seen.insert(&type).second &&
         (!type.invariants.empty() || carries(type.key) || carries(type.element) ||
          llvm::any_of(type.fields, [&](const auto &field) { return carries(field.type); }));
}

bool isNamedAsInitialiser(const spec::Process &process) {
  return suggests(model::unqualifiedName(process.name), infer::Meaning::Initialises);
}

/// It gives state its first values: it says nothing of what that was, and something of what it
/// becomes, or else its name says so.
bool initialises(const spec::Process &process) {
  bool readsOld = false;
  bool setsNew = isNamedAsInitialiser(process);
  for (const spec::ExprPtr &predicate : {process.pre, process.post})
    spec::forEachNode(predicate, [&](const spec::ExprPtr &node) {
      if (node->variable && node->variable->kind == VariableKind::State &&
          process.writes(*node->variable))
        (node->initial ? readsOld : setsNew) = true;
    });
  return setsNew && !readsOld;
}

/// Whether its calls come from outside its class or file, so that the invariants must hold then.
bool isAtBoundary(const Planner &planner, model::FunctionId id) {
  const model::Function &called = planner.function(id);
  return !planner.facts.isStub(id) &&
         llvm::none_of(planner.program.functions, [&](const model::Function &caller) {
           const bool isInside = called.owner
                                     ? caller.owner && isSameRecord(planner.type(*caller.owner),
                                                                    planner.type(*called.owner))
                                     : caller.place.file == called.place.file;
           return isInside && llvm::is_contained(caller.callees, id);
         });
}

enum class Caller { Own, AtBoundary, Inside };

void chooseState(const spec::Process &process, const Binding &bound, Caller call, Checks &checks) {
  const bool isOwn = call == Caller::Own;
  std::set<const spec::Variable *> own;
  for (const BoundVariable &each : bound.variables)
    if (isOwn || process.find(each.variable->name) == each.variable ||
        spec::mentions(process.pre, *each.variable) ||
        spec::mentions(process.post, *each.variable) || each.variable->isImplied ||
        (process.fails && spec::mentions(process.fails, *each.variable)) ||
        llvm::any_of(process.observations, [&](const spec::Variable *seen) {
          return spec::mentions(seen->observation, *each.variable);
        }))
      own.insert(each.variable);
  for (const spec::ExprPtr &invariant : bound.invariants)
    if (isOwn ||
        (call == Caller::AtBoundary && llvm::any_of(own, [&](const spec::Variable *variable) {
           return spec::mentions(invariant, *variable);
         })))
      checks.invariants.push_back(invariant);
  bool isWhole = true;
  for (std::size_t i = 0; i < bound.variables.size(); ++i) {
    const BoundVariable &each = bound.variables[i];
    const bool isInInvariant = llvm::any_of(checks.invariants, [&](const spec::ExprPtr &invariant) {
      return spec::mentions(invariant, *each.variable);
    });
    if (!isInInvariant && !own.contains(each.variable))
      continue;
    checks.variables.push_back(i);
    if (each.is(VariableKind::State) && each.hasInitial && process.writes(*each.variable) &&
        !each.variable->type->pointee() && initialises(process))
      checks.initialised.push_back(i);
    std::set<const spec::Type *> seen;
    if (each.is(VariableKind::State) &&
        (isInInvariant || carriesInvariants(*each.variable->type, seen))) {
      checks.watched.push_back(i);
      isWhole &= each.hasInitial && each.hasFinal;
    }
  }
  if (!isWhole || process.isImplicit || (isNamedAsInitialiser(process) && initialises(process)))
    checks.watched.clear();
}

void chooseOperands(const Binder &binder, const model::Function &function, const Binding &bound,
                    Checks &checks) {
  const auto operandOf = [&](std::string name, model::TypeId declared) {
    const model::Type &type = binder.type(declared);
    return Checks::Operand{std::move(name), valueType(binder.program, declared),
                           !isScalar(type) && type.kind != model::TypeKind::Pointer};
  };
  std::set<std::size_t> parameters;
  bool hasObject = false;
  for (const std::size_t i : checks.variables) {
    const BoundVariable *each = &bound.variables[i];
    if (!each->placement)
      continue;
    for (const Path &path :
         llvm::concat<const Path>(each->placement->paths, each->placement->prerequisites)) {
      const Path &root = path.root();
      if (root.kind == Path::Kind::Parameter)
        parameters.insert(root.index);
      else if (root.kind == Path::Kind::Result)
        checks.result = operandOf("rbt_result", function.result);
      else
        hasObject |= root.kind == Path::Kind::Object;
    }
  }
  if (hasObject && function.kind == model::FunctionKind::Constructor)
    checks.result = operandOf("rbt_object", *function.owner);
  else if (hasObject)
    checks.operands.push_back(operandOf("rbt_object", *function.owner));
  for (const std::size_t index : parameters) {
    const model::Parameter &parameter = function.parameters[index];
    checks.operands.push_back(operandOf("rbt_argument_" + parameter.name, parameter.type));
    checks.operands.back().parameter = index;
  }
}

void addOutcomes(const Binder &binder, const spec::Process &process, std::size_t scenario,
                 Binding &bound) {
  const model::SourceId source = binder.program.functions[*process.function].source;
  const auto add = [&](const spec::Expr &subject, const spec::ExprPtr &value) {
    const BoundVariable *each =
        subject.variable && !subject.initial ? bound.find(*subject.variable) : nullptr;
    if (each && each->mayChange && each->placement && each->placement->plainRecipe &&
        isScalar(binder.type(each->chiefPath()->type)) &&
        !subject.type->is(spec::TypeKind::Given) && !subject.type->isCollection() &&
        each->home.value_or(source) == source && !spec::mentionsResult(value))
      bound.outcomes.push_back(
          {scenario, static_cast<std::size_t>(each - bound.variables.data()), value});
  };
  for (const spec::ExprPtr &conjunct : spec::conjuncts(process.scenarios[scenario].defining))
    if (conjunct->op == spec::Op::Equal || conjunct->op == spec::Op::Equivalent) {
      add(conjunct->operand(0), conjunct->operands[1]);
      add(conjunct->operand(1), conjunct->operands[0]);
    } else if (conjunct->op == spec::Op::Not) {
      add(conjunct->operand(0), spec::makeBool(false));
    } else {
      add(*conjunct, spec::makeBool(true));
    }
}

} // namespace

void chooseChecks(Binder &binder, const spec::Process &process, Binding &binding) {
  for (Checks *checks : {&binding.own, &binding.nested}) {
    const bool isOwn = checks == &binding.own;
    checks->name = binder.uniqueName((isOwn ? "" : "nested ") + process.name);
    chooseState(process, binding,
                isOwn                                             ? Caller::Own
                : isAtBoundary(binder.planner, *process.function) ? Caller::AtBoundary
                                                                  : Caller::Inside,
                *checks);
    chooseOperands(binder, binder.program.functions[*process.function], binding, *checks);
  }
  if (!binder.planner.facts.isStub(*process.function))
    return;
  for (std::size_t scenario = 0; scenario < process.scenarios.size(); ++scenario)
    addOutcomes(binder, process, scenario, binding);
  addGhostOutcomes(binder, process, binding);
}

} // namespace rbt::plan
