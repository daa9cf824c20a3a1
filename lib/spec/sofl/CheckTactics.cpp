// What a user adds to the inputs that are tried: tactics and seeds.
#include "Checker.h"
#include "ExprChecker.h"
#include "ProgramNames.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

/// The members of `{a, b}` or of a short `{a, ..., b}`.
std::vector<ExprPtr> listedMembers(Context &context, const ExprPtr &set) {
  constexpr Integer most = 256;
  if (set->op == Op::SetOf || set->op == Op::Convert)
    return set->operands;
  std::vector<ExprPtr> members;
  if (set->op == Op::Range && set->operand(0).op == Op::Literal &&
      set->operand(1).op == Op::Literal && set->operand(1).integer < set->operand(0).integer + most)
    for (Integer value = set->operand(0).integer; value <= set->operand(1).integer; ++value)
      members.push_back(makeNumber(value));
  else
    context.problems.error(set->place, "tactic",
                           "expected a list of values, as in {1, 2}, or a range of at most 256");
  return members;
}

Tactic checkTactic(Context &context, ExprChecker &checker, const syntax::Tactic &written) {
  Tactic tactic{written.kind, written.place, written.text};
  if (written.kind == TacticKind::Cases) {
    for (const syntax::Node &predicate : written.arguments)
      tactic.arguments.push_back(checker.checkPredicate(predicate));
    return tactic;
  }
  tactic.subject = checker.check(*written.subject);
  if (written.kind == TacticKind::Ranges) {
    if (!tactic.subject->type->is(TypeKind::Real))
      tactic.subject = checker.require(tactic.subject, intType());
    for (const syntax::Node &point : written.arguments)
      tactic.arguments.push_back(checker.checkAs(point, tactic.subject->type));
  } else if (!written.arguments.empty()) {
    const ExprPtr set =
        checker.check(written.arguments[0], context.specification.setOf(tactic.subject->type));
    for (const ExprPtr &member : listedMembers(context, set))
      tactic.arguments.push_back(checker.require(member, tactic.subject->type));
  }
  const Op op = tactic.subject->op;
  if (written.kind == TacticKind::Invalid && op != Op::Variable)
    context.problems.error(tactic.subject->place, "tactic",
                           "expected the name of an input or of a state variable");
  return tactic;
}

/// The type of what a seed gives a value to. Unknown without a program, and after an error.
const Type *seededType(Context &context, const syntax::Name &name, const std::string &module,
                       const Process *process, const model::Function *function) {
  const Variable *variable = process ? process->find(name.text) : nullptr;
  if (variable && variable->kind != VariableKind::Output)
    return variable->type;
  if (const Variable **state = process ? context.state.find(name.text, module) : nullptr)
    return (*state)->type;
  if (!function)
    return unknownType();
  std::vector<std::string> names;
  for (const model::Parameter &parameter : function->parameters) {
    names.push_back(parameter.name);
    if (parameter.name != name.text)
      continue;
    const Type *type = context.programTypes->ofParameter(parameter, false);
    return type ? type : reportUntyped(context, name, "this parameter's values cannot be written");
  }
  if (const auto storage = findStorage(*context.program, function->owner, name.text))
    if (const Type *type = context.programTypes->of(*storage))
      return type;
  return reportUntyped(context, name,
                       fmt::format("'{}' has no input '{}'{}", function->name, name.text,
                                   suggestion(name.text, names)));
}

} // namespace

void checkTactics(Context &context) {
  for (const syntax::Tactics &block : context.document.tactics) {
    Process *process = context.findProcess(block.name, block.module);
    if (!process) {
      context.problems.error(block.name.place, "unknown-name",
                             "unknown process '" + block.name.text + "'" +
                                 suggestion(block.name.text, context.processNames()));
      continue;
    }
    ExprChecker checker(context, block.module, StateView::Initial);
    for (const auto *variables : {&process->inputs, &process->outputs})
      for (const Variable *variable : *variables)
        checker.bind(*variable);
    for (const External &external : process->externals)
      checker.bind(*external.variable);
    for (const syntax::Tactic &line : block.lines)
      process->tactics.push_back(checkTactic(context, checker, line));
  }
}

void checkSeeds(Context &context) {
  for (const syntax::Seeds &block : context.document.seeds) {
    const Process *process = context.findProcess(block.name, block.module);
    std::optional<model::FunctionId> id = process ? process->function : std::nullopt;
    if (!process && context.program)
      id = findFunction(context, block.name, [](const model::Function &) { return 0; });
    const model::Function *function = id ? &context.program->functions[*id] : nullptr;
    ExprChecker checker(context, block.module, StateView::Hidden);
    for (const std::vector<syntax::BinderNode> &line : block.lines) {
      Seed seed{process    ? process->name
                : function ? function->name
                           : block.name.text,
                line[0].name.place};
      for (const auto &[name, value] : line) {
        const Type *type = seededType(context, name, block.module, process, function);
        const bool fillsPointer =
            function && !process && value.op == Op::SequenceOf && !type->isCollection();
        seed.values.emplace_back(
            name.text,
            checker.checkAs(value, fillsPointer ? context.specification.sequenceOf(type) : type));
      }
      context.specification.seeds.push_back(std::move(seed));
    }
  }
}

} // namespace rbt::spec::sofl
