#include "Problem.h"

#include "Literals.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::solve::guard {
namespace {

using spec::TypeKind;
using spec::Variable;
using spec::VariableKind;

constexpr unsigned simplifyingRounds = 12;
constexpr unsigned simplexSolver = 2;
/// For work that Z3 does not count. The limit of work ends a check long before this.
constexpr std::chrono::milliseconds longestFirstCheck{5000};

bool isChosenByTests(const Variable &variable) {
  return variable.kind != VariableKind::ProgramConstant && !variable.type->isAddress &&
         !variable.type->pointee();
}

/// A test then chooses where the element points, and not its value.
bool hasElementsByReference(const spec::Mapping *mapping) {
  return mapping && llvm::any_of(mapping->parts, [](const spec::Mapping &part) {
           return hasElementsByReference(&part) ||
                  (part.layout.kind == spec::LayoutKind::Reference && part.source.fields.empty());
         });
}

} // namespace

const model::Field *Setting::fieldOf(const Variable &variable) const {
  const bool isIndirect = hasElementsByReference(specification.mappingOf(variable)) ||
                          anyPartOf(*variable.type, [&](const spec::Type &part) {
                            const spec::Mapping *mapping = specification.mappingOf(part);
                            return hasElementsByReference(mapping) ||
                                   (mapping && mapping->layout.kind == spec::LayoutKind::Reference);
                          });
  return isChosenByTests(variable) && !isIndirect ? findField(input, variable.name) : nullptr;
}

const model::Field *Setting::fieldCountedBy(const Variable &variable) const {
  if (!isChosenByTests(variable) || !variable.type->is(TypeKind::Integer) || fieldOf(variable))
    return nullptr;
  const spec::Mapping *mapping = specification.mappingOf(variable);
  const std::string &name = mapping ? mapping->target.text : variable.name;
  const model::Field *field = findField(input, name, &model::Field::lengthName);
  return field && (*shapes)[field->shape].kind == model::ShapeKind::Sequence ? field : nullptr;
}

std::vector<const Variable *> Setting::inputs() const {
  if (!process)
    return {};
  std::vector<const Variable *> all = process->inputs;
  llvm::append_range(all, specification.stateOf(*process));
  for (const spec::External &external : process->externals)
    if (!llvm::is_contained(all, external.variable))
      all.push_back(external.variable);
  return all;
}

std::vector<const Variable *> Setting::results() const {
  std::vector<const Variable *> all = process->outputs;
  for (const spec::External &external : process->externals)
    if (external.writable)
      all.push_back(external.variable);
  return all;
}

void store(const Assignment &values, const Setting &setting, model::Value &input) {
  const auto itemOf = [&](const model::Field *field) -> model::Value & {
    return input.items[field - setting.input->fields.data()];
  };
  for (const auto &[variable, isResult, value] : values) {
    if (isResult)
      continue;
    if (const model::Field *field = setting.fieldOf(*variable))
      store(*value, *setting.shapes, field->shape, itemOf(field));
    else if (const model::Field *sequence = setting.fieldCountedBy(*variable))
      itemOf(sequence).items.resize(
          value->integer,
          model::simplestValue(*setting.shapes, (*setting.shapes)[sequence->shape].element));
  }
}

Problem::Problem(const Setting &setting, const Budget &budget, std::optional<std::size_t> bound,
                 std::size_t textBound)
    : setting(setting), encoding(setting.context, budget, bound, textBound),
      evaluator(encoding,
                [this](const Variable &variable, bool initial) {
                  const spec::Process *process = this->setting.process;
                  return declare(variable, variable.kind == VariableKind::Output ||
                                               (!initial && process && process->writes(variable)));
                }),
      budget(budget), solver(setting.context, z3::solver::simple()), model(setting.context) {
  path::leaveSignalsAlone(solver);
  // The default one runs on past its limit of work when variables are multiplied.
  solver.set("arith.solver", simplexSolver);
}

Layout Problem::layoutOf(const Variable &variable, bool isResult) const {
  const Layout layout{variable.type, setting.shapes};
  const model::Field *field = isResult ? nullptr : setting.fieldOf(variable);
  return field ? layout.heldIn(field->shape) : layout;
}

Value Problem::declare(const Variable &variable, bool isResult) {
  for (const Declared &declared : variables)
    if (declared.variable == &variable && declared.isResult == isResult)
      return declared.value;
  const Layout layout = layoutOf(variable, isResult);
  const std::string name = "variable" + std::to_string(variables.size());
  variables.push_back({&variable, isResult,
                       encoding.unknown(layout, encoding.context.int_const(name.c_str())), layout});
  return variables.back().value;
}

void Problem::declareRestrictedInputs() {
  for (const Variable *variable : setting.inputs())
    if (anyPartOf(*variable->type, [](const spec::Type &part) { return !part.invariants.empty(); }))
      declare(*variable);
}

std::vector<const Variable *> Problem::declaredInputs() const {
  std::vector<const Variable *> inputs;
  for (const Declared &declared : variables)
    if (!declared.isResult)
      inputs.push_back(declared.variable);
  return inputs;
}

void Problem::fix(const Variable &variable, const spec::ExprPtr &value, bool isInType) {
  Value fixed = evaluator.evaluate(value, evaluator.outermost());
  for (const Fault &fault : std::exchange(encoding.faults, {}))
    require(negate(fault.when), {value->place, value->text});
  variables.push_back(
      {&variable, false, std::move(fixed), layoutOf(variable, false), true, isInType});
}

void Problem::defineResult(const Variable &variable, Value value) {
  variables.push_back({&variable, true, std::move(value), {}, false});
}

void Problem::forgetDefinedResults() {
  std::erase_if(variables, [](const Declared &declared) { return !declared.isShown; });
}

void Problem::constrain(const Declared &declared) {
  const Variable &variable = *declared.variable;
  Term isInType = encoding.isWellFormed(declared.value, declared.layout);
  if (declared.isInType)
    isInType = both(isInType, evaluator.conforms(declared.value, *variable.type, true));
  // Tests give a count its sequence's length. Other callers need not, so no proof rests on that.
  if (const model::Field *field =
          encoding.bound && !declared.isResult ? setting.fieldCountedBy(variable) : nullptr) {
    const Term &count = declared.value.term();
    const model::Shape &sequence = (*setting.shapes)[field->shape];
    isInType = both(isInType, isBetween(count, sequence.minLength, sequence.maxLength));
    std::vector<const Variable *> others = setting.inputs();
    llvm::append_range(others, declaredInputs());
    for (const Variable *other : others)
      if (setting.fieldOf(*other) == field && other->type->isCollection())
        isInType = both(isInType, isSame(count, encoding.sizeOf(declare(*other)).value()));
  }
  // A witness should not rest on two of the program's constants being equal.
  for (const Declared &other : llvm::make_range(variables.begin(), variables.begin() + constrained))
    if (encoding.bound && variable.kind == VariableKind::ProgramConstant &&
        other.variable->kind == variable.kind)
      isInType = both(isInType, negate(isSame(other.value.term(), declared.value.term())));
  require(isInType,
          {variable.place, variable.name + ": " + spec::toString(*variable.type) +
                               (declared.layout.shape ? ", as the program holds it" : "")});
}

Term Problem::holds(const spec::ExprPtr &predicate) {
  return evaluator.holds(predicate, evaluator.outermost());
}

void Problem::require(const spec::ExprPtr &predicate) {
  for (const spec::ExprPtr &conjunct : spec::conjuncts(predicate))
    require(holds(conjunct), {conjunct->place, conjunct->text});
}

void Problem::require(const Term &condition, model::Proof::Premise premise) {
  if (encoding.bound || condition.is_true())
    return solver.add(condition);
  const std::string name = "premise" + std::to_string(premises.size());
  premises.emplace_back(encoding.context.bool_const(name.c_str()), std::move(premise));
  solver.add(implies(premises.back().first, condition));
}

void Problem::requireInvariants() {
  for (const spec::ExprPtr &invariant : setting.specification.invariantsOf(*setting.process))
    require(spec::inInitialState(invariant));
}

void Problem::requireValidInput() {
  requireInvariants();
  require(setting.process->pre);
}

bool Problem::dependsOnResult(const Term &term) const {
  std::set<unsigned> seen;
  for (std::vector<Term> pending{term}; !pending.empty();) {
    const Term next = pending.back();
    pending.pop_back();
    if (!seen.insert(next.id()).second)
      continue;
    if (next.is_quantifier())
      pending.emplace_back(next.body());
    for (unsigned index = 0; next.is_app() && index < next.num_args(); ++index)
      pending.emplace_back(next.arg(index));
  }
  return llvm::any_of(variables, [&](const Declared &declared) {
    return declared.isResult && declared.value.handle && seen.contains(declared.value.handle->id());
  });
}

void Problem::settle() {
  for (; constrained < variables.size(); ++constrained)
    if (variables[constrained].isShown)
      constrain(variables[constrained]);
  for (const Term &fact : std::exchange(encoding.facts, {}))
    solver.add(fact);
}

z3::check_result Problem::check(const std::vector<Term> &assumptions) {
  settle();
  if (budget.isLate())
    return z3::unknown;
  const std::chrono::milliseconds longest = longestFirstCheck * (1 << 2 * budget.level);
  const auto allowed = std::min(budget.timeLeft().value_or(longest), longest);
  encoding.context.set("rlimit", std::to_string(budget.work).c_str());
  encoding.context.set("timeout", std::to_string(std::max<long>(1, allowed.count())).c_str());
  z3::expr_vector literals(encoding.context);
  for (const auto &premise : premises)
    literals.push_back(premise.first);
  for (const Term &assumption : assumptions)
    literals.push_back(assumption);
  const z3::check_result result = budget.interruption->check(solver, literals);
  if (result == z3::sat)
    model = solver.get_model();
  return result;
}

/// Each scalar and size has a narrow preference and a wide one.
void Problem::addPreferences(const Value &value, const spec::Type &type,
                             std::vector<Term> &preferences) {
  const auto prefer = [&](const Term &term, int least, int greatest) {
    preferences.emplace_back(least <= term && term <= greatest);
  };
  if (value.isNaN)
    preferences.push_back(negate(*value.isNaN));
  if (type.is(TypeKind::Char)) {
    prefer(value.term(), 'a', 'c');
    prefer(value.term(), ' ', '~');
  } else if (value.scalar && !value.term().is_bool()) {
    prefer(value.term(), 0, 3);
    prefer(value.term(), -9, 99);
  }
  for (const auto &[field, part] : llvm::zip(type.fields, value.fields))
    addPreferences(part, *field.type, preferences);
  if (!type.element)
    return;
  prefer(value.run().count, 0, 0);
  prefer(value.run().count, 0, 1);
  const std::vector<Slot> slots = encoding.slotsOf(value).value();
  for (const Slot &slot : slots) {
    if (type.key)
      addPreferences(slot.item.fields[0], *type.key, preferences);
    addPreferences(type.key ? slot.item.fields[1] : slot.item, *type.element, preferences);
  }
}

void Problem::simplify() {
  std::vector<Term> preferences;
  for (const Declared &declared : variables)
    if (declared.isShown && declared.value.handle)
      addPreferences(declared.value, *declared.variable->type, preferences);
  std::erase_if(preferences, std::mem_fn(&Term::isLiteral));
  for (unsigned round = 0; check(preferences) == z3::unsat; ++round) {
    std::vector<Term> core;
    for (const z3::expr &literal : solver.unsat_core())
      core.emplace_back(literal);
    // At first they go one by one, the narrow before the wide.
    const auto isBlamed = [&](const Term &preference) {
      return llvm::any_of(core, [&](const Term &literal) { return literal.same(preference); });
    };
    const auto first = llvm::find_if(preferences, isBlamed);
    if (first == preferences.end())
      return;
    if (round < simplifyingRounds)
      preferences.erase(first);
    else
      std::erase_if(preferences, isBlamed);
  }
}

Assignment Problem::assignment() const {
  Assignment values;
  for (const Declared &declared : variables)
    if (declared.isShown)
      values.push_back({declared.variable, declared.isResult,
                        literalOf(declared.value, *declared.variable->type, model, evaluator)});
  return values;
}

model::Proof Problem::proof() const {
  model::Proof proof;
  const z3::expr_vector core = solver.unsat_core();
  for (const auto &[literal, premise] : premises)
    for (const z3::expr &blamed : core)
      if (literal.same(blamed))
        proof.premises.push_back(premise);
  return proof;
}

} // namespace rbt::solve::guard
