// Definitions by axioms or by inductive cases. A rule that concludes something of the function for
// arguments that can be matched becomes one branch of a body.
#include "Bounds.h"
#include "Linear.h"
#include "Lowering.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace rbt::spec::acsl {

/// The last use of the name, which is that of a rule's conclusion.
static const Node *lastCallOf(const std::string &name, const Node &node) {
  for (const Node &operand : llvm::reverse(node.operands))
    if (const Node *found = node.word == name ? nullptr : lastCallOf(name, operand))
      return found;
  return node.word == name ? &node : nullptr;
}

/// The calls of the function in the equation.
static std::vector<ExprPtr> recursionsOf(const Function &function, const Quantified &equation) {
  std::vector<ExprPtr> calls;
  const auto collect = [&](const ExprPtr &node) {
    if (node->function == &function)
      calls.push_back(node);
  };
  for (const ExprPtr &condition : equation.conditions)
    forEachNode(condition, collect);
  forEachNode(equation.claim, collect);
  return calls;
}

/// `scope` is the definition's. There is none for a rule that has other labels than it.
std::optional<Quantified> Lowering::statementOf(const Rule &rule, const Definition &definition,
                                                Scope scope) {
  const Node *head = lastCallOf(definition.name, rule.formula);
  const std::size_t labelCount = std::max<std::size_t>(definition.labels.size(), 1);
  if (!head || std::max<std::size_t>(rule.labels.size(), 1) != labelCount ||
      (labelCount > 1 && std::set(head->labels.begin(), head->labels.end()).size() != labelCount))
    return std::nullopt;
  const std::map<std::string, Moment> own = scope.labels;
  for (const auto &[index, label] : llvm::enumerate(labelCount > 1 ? head->labels : rule.labels))
    scope.labels[label] =
        labelCount > 1 ? own.at(definition.labels[index % labelCount]) : scope.here;
  scope.names.clear();
  Quantified statement{.isUniversal = true};
  const Node *rest = &rule.formula;
  try {
    for (; rest->word == "\\forall" || rest->word == "==>"; rest = &rest->operands.back()) {
      for (const Declaration &declaration : rest->declarations)
        statement.variables.push_back(&bind(declaration, scope));
      if (rest->word == "==>")
        llvm::append_range(statement.conditions, conjuncts(predicate(rest->operands[0], scope)));
    }
    statement.claim = predicate(*rest, scope);
  } catch (const NotExecutable &) {
    return std::nullopt;
  } catch (const Mistake &) {
    return std::nullopt;
  }
  return statement;
}

/// Where some values of its variables meet its conditions, the function's value is its claim.
static Quantified matched(const Quantified &statement, const Expr &head, const ExprPtr &value) {
  Quantified equation{.variables = statement.variables, .claim = value};
  for (const auto &[parameter, argument] : llvm::zip(head.function->parameters, head.operands))
    equation.conditions.push_back(makeRelation(Op::Equal, makeVariable(*parameter), argument));
  llvm::append_range(equation.conditions, statement.conditions);
  for (bool goesOn = true; goesOn;)
    goesOn = equation.eliminateOne();
  std::erase_if(equation.variables, [&](const Variable *variable) {
    return !mentions(conjunction(equation.conditions), *variable) &&
           !mentions(equation.claim, *variable);
  });
  return equation;
}

/// Whether the arguments decide the value, and it comes nearer: a law such as commutativity only
/// asks again.
static bool computes(const Function &function, const Quantified &equation) {
  const auto isInValue = [&](const Variable *free) { return mentions(equation.claim, *free); };
  const auto asksAgain = [](const ExprPtr &call) {
    return llvm::all_of(call->operands,
                        [](const ExprPtr &argument) { return argument->op == Op::Variable; });
  };
  return llvm::none_of(equation.variables, isInValue) &&
         llvm::none_of(recursionsOf(function, equation), asksAgain);
}

/// What one conjunct of a rule's conclusion says of the function.
static std::optional<Quantified> equationOf(const Function &function, const Quantified &statement,
                                            const ExprPtr &conclusion) {
  std::vector<std::pair<ExprPtr, ExprPtr>> readings{{conclusion, makeBool(true)}};
  const std::vector<ExprPtr> &sides = conclusion->operands;
  if (conclusion->op == Op::Not)
    readings = {{sides[0], makeBool(false)}};
  else if (conclusion->op == Op::Equal || conclusion->op == Op::Equivalent)
    readings = {{sides[0], sides[1]}, {sides[1], sides[0]}};
  for (const auto &[head, value] : readings)
    if (head->function == &function)
      if (Quantified equation = matched(statement, *head, value); computes(function, equation))
        return equation;
  return std::nullopt;
}

static void addFacts(const ExprPtr &condition, std::vector<ExprPtr> &facts) {
  for (const ExprPtr &part : conjuncts(condition))
    if (const ExprPtr body = inlined(*part))
      addFacts(body, facts);
    else
      facts.push_back(part);
}

/// Null unless the equation holds when two elements, at its two variables, have changed places.
/// Then what holds after any number of such exchanges: each value is in their range as often.
ExprPtr Lowering::permutationBody(const Quantified &exchange, const Node &node) {
  if (exchange.variables.size() != 2)
    return nullptr;
  std::vector<ExprPtr> facts;
  addFacts(conjunction(exchange.conditions), facts);
  const Variable *i = exchange.variables[0], *j = exchange.variables[1];
  const auto findMove = [&](const Variable *from, const Variable *to) {
    for (const ExprPtr &fact : facts)
      for (const int side : {0, 1})
        if (fact->op == Op::Equal && fact->operand(0).op == Op::Load &&
            fact->operand(1).op == Op::Load && fact->operand(side).initial &&
            !fact->operand(1 - side).initial && mentions(fact->operands[side], *from) &&
            mentions(fact->operands[1 - side], *to))
          return std::pair(fact->operands[side], fact->operands[1 - side]);
    return std::pair<ExprPtr, ExprPtr>();
  };
  const auto [before, after] = findMove(i, j);
  const ExprPtr ofI = Bounds({i, j}, facts).rangeOf(0), ofJ = Bounds({j, i}, facts).rangeOf(0);
  if (!before || !findMove(j, i).first || !ofI || !ofJ)
    return nullptr;
  const ExprPtr low = make(Op::Min, intType(), {ofI->operands[0], ofJ->operands[0]}, node),
                high = make(Op::Max, intType(), {ofI->operands[1], ofJ->operands[1]}, node);
  const Variable &other =
      specification.addVariable("k", VariableKind::Bound, intType(), node.place);
  const auto count = [&](const ExprPtr &element, const Variable *index, const std::string &when) {
    const ExprPtr same =
        makeRelation(Op::Equal, substitute(element, {{index, makeVariable(other)}}), before);
    const ExprPtr all = overRange(Op::SequenceComprehension, other, low, high,
                                  make(Op::Convert, intType(), {same}, node), node);
    return makeExpr(Op::SumOf, intType(), {all}, "the count of that element " + when, node.place);
  };
  // A value that has become rarer has left some place, so the others need no count.
  const ExprPtr hasLeft =
      makeRelation(Op::NotEqual, before, substitute(after, {{j, makeVariable(*i)}}));
  const ExprPtr isKept =
      makeRelation(Op::Equal, count(before, i, "before"), count(after, j, "after"));
  return overRange(Op::ForAll, *i, low, high,
                   make(Op::Implies, boolType(), {hasLeft, isKept}, node), node);
}

ExprPtr Lowering::derivedBody(const Function &function, const Definition &definition,
                              const Scope &scope) {
  const bool isTransitive =
      definition.labels.size() == 2 && llvm::any_of(definition.rules, [&](const Rule &rule) {
        return rule.labels.size() == 3 && lastCallOf(definition.name, rule.formula);
      });
  const Node whole{.text = definition.name, .place = definition.place};
  std::vector<std::pair<ExprPtr, ExprPtr>> bases, steps;
  bool isWhole = true;
  for (const Rule &rule : definition.rules) {
    const std::optional<Quantified> statement = statementOf(rule, definition, scope);
    isWhole &= statement.has_value();
    for (const ExprPtr &conclusion : conjuncts(statement ? statement->claim : makeBool(true)))
      try {
        std::optional<Quantified> equation = equationOf(function, *statement, conclusion);
        if (!equation)
          throw NotExecutable("it is no equation");
        if (const ExprPtr body = isTransitive ? permutationBody(*equation, whole) : nullptr) {
          remarks[&function] =
              "`" + definition.name + "` is checked as: each element occurs as often as before";
          return body;
        }
        auto &kind = recursionsOf(function, *equation).empty() ? bases : steps;
        const ExprPtr value = std::exchange(equation->claim, makeBool(true));
        unsigned rewritesLeft = mostRewrites;
        kind.emplace_back(quantify(*equation, rule.formula, rewritesLeft), value);
      } catch (const NotExecutable &) {
        isWhole = false;
      }
  }
  if (definition.isInductive ? !isWhole : bases.empty() || isTransitive)
    throw NotExecutable("it uses " + definition.name +
                        (definition.isInductive
                             ? ", which has a case that its arguments do not decide"
                             : ", which no axiom gives a value"));
  ExprPtr body = definition.isInductive ? makeBool(false) : openValue(function.result);
  llvm::append_range(bases, steps);
  for (const auto &[condition, value] : llvm::reverse(bases))
    body = make(Op::If, function.result, {condition, value, body}, whole);
  return body;
}

} // namespace rbt::spec::acsl
