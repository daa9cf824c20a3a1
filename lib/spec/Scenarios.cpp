#include "Scenarios.h"

#include "Comparisons.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::spec {
namespace {

constexpr std::size_t maxClauses = 128;
constexpr std::size_t maxDisjuncts = 32;
/// A `let` whose substitution would be larger than this stays whole.
constexpr std::size_t maxSubstitutedNodes = 5000;
/// A clause longer than this is not searched for contradictions.
constexpr std::size_t maxExaminedConjuncts = 64;

struct Conjunct {
  ExprPtr predicate;
  /// The `not C` of an expansion, which the user did not write.
  bool isDerived = false;
};

using Clause = std::vector<Conjunct>;
using Clauses = std::vector<Clause>;

struct TooManyClauses : std::exception {};

std::vector<ExprPtr> predicatesOf(const Clause &clause) {
  std::vector<ExprPtr> predicates;
  for (const Conjunct &conjunct : clause)
    predicates.push_back(conjunct.predicate);
  return predicates;
}

bool isContradictory(const Clause &clause) {
  return clause.size() <= maxExaminedConjuncts && contradictory(predicatesOf(clause));
}

bool hasConjunct(const Clause &clause, const Conjunct &wanted) {
  return std::ranges::any_of(clause, [&](const Conjunct &conjunct) {
    return sameExpr(*conjunct.predicate, *wanted.predicate);
  });
}

/// The guard and the defining part.
std::pair<Clause, Clause> separate(const Clause &clause) {
  std::pair<Clause, Clause> parts;
  for (const Conjunct &conjunct : clause)
    (mentionsResult(conjunct.predicate) ? parts.second : parts.first).push_back(conjunct);
  return parts;
}

bool isConnective(const Expr &expr) {
  return (expr.op >= Op::Not && expr.op <= Op::Equivalent) || expr.op == Op::If;
}

/// Whether some part of the predicate's Boolean structure speaks of inputs alone.
bool hasGuardPart(const ExprPtr &predicate) {
  if (!mentionsResult(predicate) || predicate->op == Op::Let || predicate->op == Op::LetSuchThat)
    return true;
  return isConnective(*predicate) && std::ranges::any_of(predicate->operands, hasGuardPart);
}

bool isSmallWhenSubstituted(const Expr &let) {
  std::size_t valueNodes = 0;
  std::size_t nodes = 0;
  forEachNode(let.binders[0].domain, [&](const ExprPtr &) { ++valueNodes; });
  forEachNode(let.operands[0], [&](const ExprPtr &node) {
    nodes += node->variable == let.binders[0].variable ? valueNodes : 1;
  });
  return nodes <= maxSubstitutedNodes;
}

/// Brings a predicate to disjunctive normal form.
class Expansion {
public:
  /// For scenarios a condition over inputs stays whole; for disjuncts it is split as well.
  enum class Purpose { Scenarios, Disjuncts };

  explicit Expansion(Purpose purpose) : purpose(purpose) {}

  Clauses expand(const ExprPtr &predicate) const {
    if (isTrue(*predicate))
      return {Clause{}};
    if (purpose == Purpose::Scenarios && !hasGuardPart(predicate))
      return whole(predicate);
    const std::vector<ExprPtr> &operands = predicate->operands;
    switch (predicate->op) {
    case Op::And:
    case Op::Or: return expandEach(predicate->op, operands);
    case Op::Not: return expandNegation(predicate, operands[0]);
    case Op::Implies: return expandChoice(operands[0], operands[1], makeBool(true));
    case Op::If: return expandChoice(operands[0], operands[1], operands[2]);
    case Op::Equivalent: {
      const std::size_t first = mentionsResult(operands[0]) ? 1 : 0;
      return expandChoice(operands[first], operands[1 - first], negation(operands[1 - first]));
    }
    case Op::NoCase: return {};
    case Op::Let: return expandLet(predicate);
    case Op::LetSuchThat: return expandLetSuchThat(predicate);
    default: return whole(predicate);
    }
  }

private:
  static Clauses whole(const ExprPtr &predicate) { return {Clause{{predicate}}}; }

  bool staysWhole(const ExprPtr &condition) const {
    return purpose == Purpose::Scenarios && !mentionsResult(condition);
  }

  void append(Clauses &clauses, Clause clause) const {
    if (clauses.size() == (purpose == Purpose::Scenarios ? maxClauses : maxDisjuncts))
      throw TooManyClauses();
    clauses.push_back(std::move(clause));
  }

  Clauses either(Clauses left, Clauses right) const {
    for (Clause &clause : right)
      append(left, std::move(clause));
    return left;
  }

  /// Drops the contradictions that distributing makes, and keeps those that the user wrote.
  Clauses both(const Clauses &left, const Clauses &right) const {
    const bool distributes = left.size() > 1 || right.size() > 1;
    Clauses product;
    for (const Clause &first : left)
      for (const Clause &second : right) {
        Clause clause = first;
        for (const Conjunct &conjunct : second)
          if (!hasConjunct(first, conjunct))
            clause.push_back(conjunct);
        if (!distributes || !isContradictory(clause) || isContradictory(first) ||
            isContradictory(second))
          append(product, std::move(clause));
      }
    return product;
  }

  Clauses expandEach(Op op, const std::vector<ExprPtr> &operands) const {
    Clauses clauses = op == Op::And ? Clauses{Clause{}} : Clauses{};
    for (const ExprPtr &operand : operands)
      clauses = op == Op::And ? both(clauses, expand(operand))
                              : either(std::move(clauses), expand(operand));
    return clauses;
  }

  Clauses expandNegation(const ExprPtr &predicate, const ExprPtr &inner) const {
    if (!isConnective(*inner))
      return whole(negation(inner)->op == Op::Not ? predicate : negation(inner));
    const std::vector<ExprPtr> &operands = inner->operands;
    if (inner->op == Op::Not)
      return expand(operands[0]);
    if (inner->op != Op::Or && staysWhole(inner))
      return whole(predicate);
    std::vector<ExprPtr> negated;
    std::ranges::transform(operands, std::back_inserter(negated), negation);
    switch (inner->op) {
    case Op::And: return expandEach(Op::Or, negated);
    case Op::Or: return expandEach(Op::And, negated);
    case Op::Implies: return expandEach(Op::And, {operands[0], negated[1]});
    case Op::Equivalent: return expandChoice(operands[0], negated[1], operands[1]);
    default: return expandChoice(operands[0], negated[1], negated[2]);
    }
  }

  Clauses expandCondition(const ExprPtr &condition, bool isDerived) const {
    if (isFalse(*condition))
      return {};
    if (!staysWhole(condition))
      return expand(condition);
    Clause clause;
    for (const ExprPtr &part : conjuncts(condition))
      clause.push_back({part, isDerived});
    return {clause};
  }

  Clauses expandChoice(const ExprPtr &condition, const ExprPtr &then,
                       const ExprPtr &otherwise) const {
    return either(both(expandCondition(condition, false), expand(then)),
                  both(expandCondition(negation(condition), true), expand(otherwise)));
  }

  Clauses expandLet(const ExprPtr &let) const {
    if (!isSmallWhenSubstituted(*let))
      return whole(let);
    const Binder &binder = let->binders[0];
    return expand(substitute(let->operands[0], {{binder.variable, binder.domain}}));
  }

  /// That the value exists, and passes the clause's own guard, is the guard of each clause.
  Clauses expandLetSuchThat(const ExprPtr &let) const {
    const Binder &binder = let->binders[0];
    const ExprPtr &suchThat = let->operands[0];
    if (purpose != Purpose::Scenarios || mentionsResult(binder.domain) || mentionsResult(suchThat))
      return whole(let);
    const std::string head = binder.variable->name + ": " + binder.domain->text;
    Clauses clauses;
    for (const Clause &clause : expand(let->operands[1])) {
      const auto [guard, defining] = separate(clause);
      const ExprPtr chosen = conjunction({suchThat, conjunction(predicatesOf(guard))});
      const ExprPtr body = conjunction(predicatesOf(defining));
      Expr exists{Op::Exists,
                  boolType(),
                  guard.empty() ? let->place : guard[0].predicate->place,
                  fmt::format("exists[{}] | {}", head, chosen->text),
                  {chosen},
                  let->binders};
      Expr rest{Op::LetSuchThat, boolType(),
                body->place,     fmt::format("let {} | {} in {}", head, chosen->text, body->text),
                {chosen, body},  let->binders};
      clauses.push_back({{std::make_shared<Expr>(std::move(exists))}});
      if (!defining.empty())
        clauses.back().push_back({std::make_shared<Expr>(std::move(rest))});
    }
    return clauses;
  }

  Purpose purpose;
};

/// Leaves out each `not C` that the rest of the guard implies.
void dropImplied(Clause &guard) {
  if (isContradictory(guard))
    return;
  for (std::size_t i = guard.size(); i-- > 0;) {
    if (!guard[i].isDerived)
      continue;
    Clause denied = guard;
    denied[i].predicate = negation(guard[i].predicate);
    if (isContradictory(denied))
      guard.erase(guard.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

bool sameGuard(const Clause &left, const Clause &right) {
  return left.size() == right.size() && std::ranges::all_of(left, [&](const Conjunct &conjunct) {
           return hasConjunct(right, conjunct);
         });
}

std::vector<Scenario> mergeByGuard(const Clauses &clauses, const model::Place &fallback) {
  std::vector<Scenario> scenarios;
  Clauses guards;
  for (const Clause &clause : clauses) {
    auto [guard, rest] = separate(clause);
    dropImplied(guard);
    const ExprPtr defining = conjunction(predicatesOf(rest));
    const auto same =
        std::ranges::find_if(guards, [&](const Clause &other) { return sameGuard(guard, other); });
    if (same != guards.end()) {
      ExprPtr &merged = scenarios[same - guards.begin()].defining;
      merged = disjunction({merged, defining});
      continue;
    }
    const ExprPtr condition = conjunction(predicatesOf(guard));
    const model::Place &place = (guard.empty() ? defining : condition)->place;
    scenarios.push_back({"", place.line ? place : fallback, condition, defining});
    guards.push_back(guard);
  }
  return scenarios;
}

std::vector<Scenario> onePerImplication(const Process &process) {
  std::vector<Scenario> scenarios;
  std::vector<ExprPtr> conditions;
  std::vector<ExprPtr> always;
  for (const ExprPtr &part : conjuncts(process.post)) {
    if (part->op == Op::Implies && !mentionsResult(part->operands[0])) {
      scenarios.push_back({"", part->place, part->operands[0], part->operands[1]});
      conditions.push_back(part->operands[0]);
    } else {
      always.push_back(part);
    }
  }
  if (!always.empty())
    scenarios.push_back(
        {"", always[0]->place, negation(disjunction(conditions)), conjunction(always)});
  return scenarios;
}

void addDisjuncts(Process &process, std::size_t index) {
  Scenario &scenario = process.scenarios[index];
  try {
    for (const Clause &clause : Expansion(Expansion::Purpose::Disjuncts)
                                    .expand(conjunction({process.pre, scenario.guard})))
      scenario.disjuncts.push_back(conjunction(predicatesOf(clause)));
  } catch (const TooManyClauses &) {
    process.notes.push_back(
        fmt::format("scenario {} has more than {} disjuncts, so they are not goals of their own",
                    index + 1, maxDisjuncts));
  }
  if (scenario.disjuncts.size() == 1)
    scenario.disjuncts.clear();
}

bool hasPartOn(const ExprPtr &predicate, const model::Place &place) {
  bool found = false;
  forEachNode(predicate, [&](const ExprPtr &node) {
    found |= node->place.line == place.line && node->place.file == place.file;
  });
  return found;
}

/// An id in `post` is of the scenarios whose outcome its line states, or else whose guard.
void traceRequirement(const Process &process, Requirement &requirement) {
  for (const auto part : {&Scenario::defining, &Scenario::guard}) {
    if (!requirement.scenarios.empty())
      return;
    for (std::size_t index = 0; index < process.scenarios.size(); ++index)
      if (requirement.isOfProcess || hasPartOn(process.scenarios[index].*part, requirement.place))
        requirement.scenarios.push_back(index);
  }
}

} // namespace

void deriveScenarios(Process &process) {
  try {
    if (process.scenarios.empty())
      process.scenarios = mergeByGuard(
          Expansion(Expansion::Purpose::Scenarios).expand(process.post), process.place);
  } catch (const TooManyClauses &) {
    process.scenarios = onePerImplication(process);
    process.notes.push_back(fmt::format(
        "post expands to more than {} clauses, so there is one scenario for each implication",
        maxClauses));
  }
  // With every clause contradictory, no call can be right, and a test must be able to show it.
  if (process.scenarios.empty())
    process.scenarios.push_back({"", process.post->place, makeBool(true), process.post});
  for (std::size_t index = 0; index < process.scenarios.size(); ++index)
    addDisjuncts(process, index);
  for (Requirement &requirement : process.requirements)
    traceRequirement(process, requirement);
}

} // namespace rbt::spec
