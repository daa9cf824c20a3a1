// A quantifier runs over the range that its conditions give. One over a whole type is rewritten so
// that it has a range, unless its variable is only compared. Failing that, it is sampled.
#include "Bounds.h"
#include "Linear.h"
#include "Lowering.h"
#include "rbt/spec/Unbounded.h"
#include "rbt/spec/Variants.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace rbt::spec::acsl {

const Variable &Lowering::bind(const Declaration &declaration, Scope &scope) {
  const LogicType type = types.of(declaration.type);
  if (!type.isScalar())
    throw NotExecutable("it quantifies over structs");
  const Variable &variable = specification.addVariable(declaration.name, VariableKind::Bound,
                                                       types.held(type), declaration.type.place);
  scope.names.emplace_back(declaration.name, Term{type, makeVariable(variable)});
  declarations[&variable] = declaration.type.base + " " + declaration.name;
  return variable;
}

ExprPtr Lowering::overRange(Op op, const Variable &variable, const ExprPtr &low,
                            const ExprPtr &high, const ExprPtr &body, const Node &node) {
  Expr whole{
      .op = op, .type = boolType(), .place = node.place, .text = node.text, .operands = {body}};
  whole.binders = {{&variable, make(Op::Range, specification.setOf(intType()), {low, high}, node)}};
  if (op == Op::SequenceComprehension || op == Op::SetComprehension) {
    whole.type = op == Op::SetComprehension ? specification.setOf(intType())
                                            : specification.sequenceOf(body->type);
    whole.operands.push_back(makeBool(true));
  }
  return std::make_shared<Expr>(std::move(whole));
}

/// Whether it is no use to try some values of the variable: it is part of an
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

/// A witness that sizes a `\valid` range, as a string's length does, is sought up to a size that no
/// generated array has. The range is claimed before the other conditions read it.
static void boundByValidity(const Variable &variable, std::vector<ExprPtr> &conditions) {
  constexpr Integer longestSought = 1 << 14;
  const auto claim = std::ranges::find_if(conditions, [&](const ExprPtr &condition) {
    return condition->op == Op::Valid && mentions(condition->operands[1], variable);
  });
  if (claim == conditions.end() || Bounds({&variable}, conditions).rangeOf(0))
    return;
  std::rotate(conditions.begin(), claim, claim + 1);
  conditions.push_back(
      makeRelation(Op::LessEqual, makeVariable(variable), makeNumber(longestSought)));
}

/// Orders are transitive, so `i < j ==> f(i) <= f(j)` need only be tried on neighbours.
static void compareNeighboursOnly(Expr &forAll) {
  const Expr &body = forAll.operand(0);
  const auto isRange = [](const Binder &binder) {
    return binder.domain && binder.domain->op == Op::Range;
  };
  if (forAll.binders.size() != 2 || !std::ranges::all_of(forAll.binders, isRange) ||
      body.op < Op::Less || body.op > Op::GreaterEqual)
    return;
  const Variable &i = *forAll.binders[0].variable, &j = *forAll.binders[1].variable;
  ExprPtr &range = forAll.binders[1].domain;
  const ExprPtr next = arithmetic(Op::Add, makeVariable(i), makeNumber(1)),
                last = range->operands[1];
  const Linear lead = Linear(next).add(range->operands[0], -1);
  const Linear lag = Linear(last).add(forAll.binders[0].domain->operands[1], -1);
  if (!lead.parts.empty() || lead.constant < 0 || lead.constant > 1 || !lag.parts.empty() ||
      lag.constant > 1 || mentions(last, i))
    return;
  for (const int earlier : {0, 1})
    if (!mentions(body.operands[earlier], j) &&
        sameExpr(*substitute(body.operands[earlier], {{&i, makeVariable(j)}}),
                 body.operand(1 - earlier))) {
      const ExprPtr end = makeExpr(Op::Min, intType(), {last, next}, last->text, last->place);
      range =
          makeExpr(Op::Range, range->type, {range->operands[0], end}, range->text, range->place);
      return;
    }
}

ExprPtr Lowering::quantifyRewritten(const Quantified &formula, const Node &node,
                                    unsigned &rewritesLeft, Sampling sampling) {
  std::vector<ExprPtr> parts;
  for (const Quantified &part : formula.rewritten()) {
    if (rewritesLeft == 0)
      return nullptr;
    --rewritesLeft;
    parts.push_back(quantify(part, node, rewritesLeft, sampling));
  }
  if (parts.empty())
    return nullptr;
  return worded(formula.isUniversal ? conjunction(parts) : disjunction(parts), node.text,
                node.place);
}

/// Null unless the formula can be written so that nothing is sampled.
ExprPtr Lowering::quantifyExactly(const Quantified &formula, const Node &node) {
  unsigned rewritesLeft = mostRewrites;
  try {
    return quantifyRewritten(formula, node, rewritesLeft, Sampling::Refused);
  } catch (const NotExecutable &) {
    return nullptr;
  }
}

ExprPtr Lowering::quantify(Quantified formula, const Node &node, unsigned &rewritesLeft,
                           Sampling sampling) {
  const bool isUniversal = formula.isUniversal;
  const std::vector<const Variable *> &variables = formula.variables;
  const auto bodyUnder = [&](const std::vector<ExprPtr> &conditions) {
    const ExprPtr guard = conjunction(conditions);
    return !isUniversal     ? guard
           : isTrue(*guard) ? formula.claim
                            : make(Op::Implies, boolType(), {guard, formula.claim}, node);
  };
  if (variables.empty())
    return bodyUnder(formula.conditions);
  if (!isUniversal && variables.size() == 1 && variables[0]->type->is(TypeKind::Integer))
    boundByValidity(*variables[0], formula.conditions);
  Bounds bounds(variables, formula.conditions);
  Expr whole{.op = isUniversal ? Op::ForAll : Op::Exists,
             .type = boolType(),
             .place = node.place,
             .text = node.text};
  const auto wordsOf = [&](const Variable *variable) {
    return (isUniversal ? "`\\forall " : "`\\exists ") + declarations[variable] + "`";
  };
  const auto rewrittenFor = [&](const Variable *variable) {
    if (ExprPtr rewritten = quantifyRewritten(formula, node, rewritesLeft, sampling))
      return rewritten;
    throw NotExecutable("nothing bounds " + wordsOf(variable));
  };
  for (const auto &[index, variable] : llvm::enumerate(variables)) {
    ExprPtr domain = variable->type->is(TypeKind::Integer) ? bounds.rangeOf(index) : nullptr;
    if (variable->type->is(TypeKind::Bool))
      domain =
          make(Op::SetOf, specification.setOf(boolType()), {makeBool(false), makeBool(true)}, node);
    if (domain)
      requireSmall(domain);
    whole.binders.push_back({variable, domain});
    std::set<const Variable *> seen;
    if (!domain && isComputedWith(bodyUnder(formula.conditions), *variable, !isUniversal, seen))
      return rewrittenFor(variable);
  }
  whole.operands = {bodyUnder(bounds.remaining())};
  if (isSampled(whole)) {
    if (sampling == Sampling::Refused)
      return rewrittenFor(variables[0]);
    if (ExprPtr exact = quantifyExactly(formula, node))
      return exact;
    for (const auto &[variable, domain] : whole.binders)
      if (!domain)
        remarks[variable] = wordsOf(variable) +
                            " is tried on some values, and has no verdict unless one decides it";
  }
  if (isUniversal)
    compareNeighboursOnly(whole);
  return std::make_shared<Expr>(std::move(whole));
}

/// Replaces a pointer by its distance from one that a condition compares it with.
void Lowering::countFromAnchor(const Variable &pointer, std::uint64_t stride, Quantified &formula) {
  const auto isOpen = [&](const ExprPtr &side) {
    return llvm::any_of(formula.variables, [&](const Variable *variable) {
      return variable->type->isAddress && mentions(side, *variable);
    });
  };
  for (const ExprPtr &condition : formula.conditions)
    for (const int side : {0, 1}) {
      if (condition->op < Op::Less || condition->op > Op::GreaterEqual ||
          condition->operand(side).variable != &pointer || isOpen(condition->operands[1 - side]))
        continue;
      const ExprPtr anchor = condition->operands[1 - side];
      const Variable &distance =
          specification.addVariable(pointer.name + " - " + operandText(*anchor, Op::Subtract),
                                    VariableKind::Bound, intType(), pointer.place);
      declarations[&distance] = declarations[&pointer];
      const ExprPtr bytes = arithmetic(Op::Multiply, makeVariable(distance), makeNumber(stride));
      formula.variables.insert(llvm::find(formula.variables, &pointer), &distance);
      formula.replace(
          pointer, makeExpr(Op::Add, pointer.type, {anchor, bytes}, pointer.name, pointer.place));
      return;
    }
  throw NotExecutable("nothing bounds the pointer " + pointer.name);
}

Term Lowering::quantifier(const Node &node, Scope scope) {
  if (node.word == "\\lambda")
    throw NotExecutable("it uses a \\lambda as a value");
  Quantified formula{.isUniversal = node.word == "\\forall"};
  std::vector<std::pair<const Variable *, std::uint64_t>> pointers;
  const Node *inner = &node;
  for (; inner->kind == Node::Kind::Binder && inner->word == node.word;
       inner = inner->operands.data())
    for (const Declaration &declaration : inner->declarations) {
      formula.variables.push_back(&bind(declaration, scope));
      if (const LogicType &type = scope.names.back().second.type; type.is(TermKind::Pointer))
        pointers.emplace_back(formula.variables.back(), type.target->stride());
    }
  formula.state(predicate(*inner, scope));
  for (const auto &[pointer, stride] : pointers)
    countFromAnchor(*pointer, stride, formula);
  unsigned rewritesLeft = mostRewrites;
  return truthTerm(quantify(std::move(formula), node, rewritesLeft));
}

/// `\sum(low, high, \lambda integer i; term)` and its kin.
Term Lowering::aggregate(const Node &node, Scope scope) {
  static const std::map<std::string, Op> operators{{"\\sum", Op::SumOf},
                                                   {"\\product", Op::SumOf},
                                                   {"\\numof", Op::SumOf},
                                                   {"\\min", Op::MinOf},
                                                   {"\\max", Op::MaxOf}};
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
  Expr whole = *make(operators.at(node.word), types.held(type), {all}, node);
  whole.integer = node.word == "\\product" ? asProduct : 0;
  return {type, std::make_shared<Expr>(std::move(whole))};
}

} // namespace rbt::spec::acsl
