// A quantifier runs over the range that its conditions give. One over a whole type is tried on the
// values in the state, which is exact as long as the variable is only compared with them.
#include "Bounds.h"
#include "Lowering.h"

namespace rbt::spec::acsl {

const Variable &Lowering::bind(const Declaration &declaration, Scope &scope) {
  const LogicType type = types.of(declaration.type);
  if (!type.isNumber())
    throw NotExecutable("it quantifies over pointers or structs");
  const Variable &variable = specification.addVariable(declaration.name, VariableKind::Bound,
                                                       types.held(type), declaration.type.place);
  scope.names.emplace_back(declaration.name, Term{type, makeVariable(variable)});
  return variable;
}

ExprPtr Lowering::overRange(Op op, const Variable &variable, const ExprPtr &low,
                            const ExprPtr &high, const ExprPtr &body, const Node &node) {
  Expr whole{
      .op = op, .type = boolType(), .place = node.place, .text = node.text, .operands = {body}};
  whole.binders = {{&variable, make(Op::Range, specification.setOf(intType()), {low, high}, node)}};
  if (op == Op::SequenceComprehension) {
    whole.type = specification.sequenceOf(body->type);
    whole.operands.push_back(makeBool(true));
  }
  return std::make_shared<Expr>(std::move(whole));
}

/// Whether trying some values of the variable could wrongly break the predicate: it is part of an
/// address, or a witness would have to be worked out. It looks into the definitions that get it.
static bool isComputedWith(const ExprPtr &predicate, const Variable &variable, bool needsWitness,
                           std::set<const Variable *> &seen) {
  bool computed = false;
  if (!seen.insert(&variable).second)
    return false;
  forEachNode(predicate, [&](const ExprPtr &node) {
    const bool isArithmetic = node->op >= Op::Negate && node->op <= Op::Max;
    if (node->op == Op::Load || node->op == Op::Valid || (needsWitness && isArithmetic))
      computed = computed || mentions(node, variable);
    for (const Binder &binder : node->binders)
      computed = computed || (binder.domain && mentions(binder.domain, variable));
    for (std::size_t index = 0; node->function && index < node->function->parameters.size();
         ++index)
      computed =
          computed || (mentions(node->operands[index], variable) &&
                       isComputedWith(node->function->body, *node->function->parameters[index],
                                      needsWitness, seen));
  });
  return computed;
}

/// Splits off the conditions that a value must meet to matter, and gives what is left.
static ExprPtr splitConditions(ExprPtr body, bool isUniversal, std::vector<ExprPtr> &conditions) {
  if (!isUniversal) {
    conditions = conjuncts(body);
    return makeBool(true);
  }
  for (; body->op == Op::Implies; body = body->operands[1])
    std::ranges::move(conjuncts(body->operands[0]), std::back_inserter(conditions));
  return body;
}

Term Lowering::quantifier(const Node &node, Scope scope) {
  if (node.word == "\\lambda")
    throw NotExecutable("it uses a \\lambda as a value");
  const bool isUniversal = node.word == "\\forall";
  std::vector<const Variable *> variables;
  std::vector<std::string> words;
  const Node *inner = &node;
  for (; inner->kind == Node::Kind::Binder && inner->word == node.word;
       inner = inner->operands.data())
    for (const Declaration &declaration : inner->declarations) {
      variables.push_back(&bind(declaration, scope));
      words.push_back(node.word + " " + declaration.type.base + " " + declaration.name);
    }
  const ExprPtr body = predicate(*inner, scope);
  std::vector<ExprPtr> conditions;
  const ExprPtr rest = splitConditions(body, isUniversal, conditions);
  Bounds bounds(variables, conditions);
  Expr whole{.op = isUniversal ? Op::ForAll : Op::Exists,
             .type = boolType(),
             .place = node.place,
             .text = node.text};
  for (std::size_t index = 0; index < variables.size(); ++index) {
    const Variable &variable = *variables[index];
    ExprPtr domain = variable.type->is(TypeKind::Integer) ? bounds.rangeOf(index) : nullptr;
    if (variable.type->is(TypeKind::Bool))
      domain =
          make(Op::SetOf, specification.setOf(boolType()), {makeBool(false), makeBool(true)}, node);
    if (std::set<const Variable *> seen;
        !domain && isComputedWith(body, variable, !isUniversal, seen))
      throw NotExecutable("nothing bounds `" + words[index] + "`");
    if (domain)
      requireSmall(domain);
    else
      sampled[&variable] = words[index];
    whole.binders.push_back({&variable, domain});
  }
  const ExprPtr guard = conjunction(bounds.remaining());
  whole.operands = {!isUniversal     ? guard
                    : isTrue(*guard) ? rest
                                     : make(Op::Implies, boolType(), {guard, rest}, *inner)};
  return truthTerm(std::make_shared<Expr>(std::move(whole)));
}

/// `\sum(low, high, \lambda integer i; term)` and its kin.
Term Lowering::aggregate(const Node &node, Scope scope) {
  static const std::map<std::string, Op> operators{
      {"\\sum", Op::SumOf}, {"\\numof", Op::SumOf}, {"\\min", Op::MinOf}, {"\\max", Op::MaxOf}};
  const Node &lambda = node.operands[2];
  if (!operators.contains(node.word) || lambda.declarations.size() != 1)
    throw NotExecutable("it uses " + node.word);
  const ExprPtr low = integer(node.operands[0], scope);
  const ExprPtr high = integer(node.operands[1], scope);
  const Variable &index = bind({{"integer", 0, lambda.place}, lambda.declarations[0].name}, scope);
  const Term element = node.word == "\\numof" ? truthTerm(predicate(lambda.operands[0], scope))
                                              : value(lambda.operands[0], scope);
  const LogicType type{element.type.is(TermKind::Real) ? TermKind::Real : TermKind::Integer};
  const ExprPtr all =
      overRange(Op::SequenceComprehension, index, low, high, as(type, element, node), node);
  return {type, make(operators.at(node.word), types.held(type), {all}, node)};
}

} // namespace rbt::spec::acsl
