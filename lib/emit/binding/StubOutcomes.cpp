#include "StubOutcomes.h"

#include "rbt/model/TypeTraits.h"

namespace rbt::emit::binding {
namespace {

struct Outcome {
  const BoundVariable *variable = nullptr;
  spec::ExprPtr value;
};

std::vector<Outcome> outcomesOf(const Code &code, const BoundProcess &bound,
                                const spec::ExprPtr &defining) {
  std::vector<Outcome> outcomes;
  const auto add = [&](const spec::Expr &subject, const spec::ExprPtr &value) {
    const BoundVariable *each =
        subject.variable && !subject.initial ? bound.find(*subject.variable) : nullptr;
    if (each && each->mayChange && each->placement && each->placement->plainRecipe &&
        isScalar(code.type(each->chiefPath()->type)) && !subject.type->is(spec::TypeKind::Given) &&
        each->home.value_or(code.source) == code.source && !spec::mentionsResult(value))
      outcomes.push_back({each, value});
  };
  for (const spec::ExprPtr &conjunct : spec::conjuncts(defining))
    if (conjunct->op == spec::Op::Equal || conjunct->op == spec::Op::Equivalent) {
      add(conjunct->operand(0), conjunct->operands[1]);
      add(conjunct->operand(1), conjunct->operands[0]);
    } else if (conjunct->op == spec::Op::Not) {
      add(conjunct->operand(0), spec::makeBool(false));
    } else {
      add(*conjunct, spec::makeBool(true));
    }
  return outcomes;
}

} // namespace

void imposeOutcomes(Code &code, const BoundContract &contract, const std::string &call,
                    const CallSite &site) {
  Binder &binder = contract.bound.binder;
  const auto valueOf = [&](const spec::ExprPtr &expression) {
    return binder.callOracle(
        code, [&](Oracle &oracle) { return oracle.value(expression); },
        [&](const Reading &reading) {
          return contract.nested.initialValue(call, *reading.variable);
        });
  };
  for (const spec::Scenario &scenario : contract.bound.process.scenarios) {
    const std::vector<Outcome> outcomes = outcomesOf(code, contract.bound, scenario.defining);
    if (outcomes.empty())
      continue;
    code.block(fmt::format("if ({}.admission && rbt_surely({}))", call, valueOf(scenario.guard)),
               [&] {
                 for (const auto &[each, value] : outcomes) {
                   const Path &path = *each->chiefPath();
                   for (const std::string &pointer : path.pointersIn(site))
                     code.line("if ({})", pointer);
                   code.line("{} = {};", path.in(site),
                             concreteScalar(binder, code, each->placement->item, path.type,
                                            valueOf(value)));
                 }
               });
  }
}

} // namespace rbt::emit::binding
