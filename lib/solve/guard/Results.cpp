// Inputs for which no result satisfies `post`. That is a question with a quantifier over results,
// so a cheaper one names a suspect, and the suspect is then put to the whole contract.
#include "Examiner.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::solve::guard {
namespace {

using spec::ExprPtr;
using spec::TypeKind;
using spec::Variable;

/// The results of a process, for a formula that says that there are none.
class Results {
public:
  explicit Results(Problem &problem) : problem(problem), open(problem.setting.results()) {}

  /// False where that takes a quantifier over collections, which Z3 has no use for.
  Term exist(const ExprPtr &defining) {
    const std::vector<ExprPtr> parts = spec::conjuncts(defining);
    std::vector<Term> constants;
    for (const Variable *variable : problem.setting.results())
      if (llvm::none_of(parts, [&](const ExprPtr &part) { return definitionIn(*part, *variable); }))
        chooseFreely(*variable, defining, constants);
    return problem.encoding.forSome(constants, problem.encoding.truth(true), [&] {
      for (const ExprPtr &part : parts)
        applyDefinition(*part);
      return open.empty() ? areAllowed(defining) : problem.encoding.truth(false);
    });
  }

  bool areAllKnown() const { return open.empty(); }

private:
  static bool isResult(const spec::Expr &node, const Variable &variable) {
    return node.variable == &variable && !node.initial;
  }

  static bool mentionsResult(const ExprPtr &expr, const Variable &variable) {
    bool found = false;
    spec::forEachNode(expr, [&](const ExprPtr &node) { found |= isResult(*node, variable); });
    return found;
  }

  /// The E of `variable = E`, or null.
  static ExprPtr definitionIn(const spec::Expr &part, const Variable &variable) {
    for (std::size_t side = 0; part.op == spec::Op::Equal && side < 2; ++side)
      if (isResult(part.operand(side), variable) && !spec::mentionsResult(part.operands[1 - side]))
        return part.operands[1 - side];
    return nullptr;
  }

  void define(const Variable &variable, const Value &value) {
    problem.defineResult(variable, value);
    defined.emplace_back(&variable, value);
    std::erase(open, &variable);
  }

  /// State that `post` says nothing of may as well stay as it is.
  void chooseFreely(const Variable &variable, const ExprPtr &defining,
                    std::vector<Term> &constants) {
    const spec::Type &type = *variable.type;
    if (type.kind > TypeKind::Given) {
      if (variable.kind == spec::VariableKind::State && !mentionsResult(defining, variable))
        define(variable, problem.declare(variable));
      return;
    }
    z3::context &context = problem.encoding.context;
    const z3::sort sort = type.is(TypeKind::Bool)   ? context.bool_sort()
                          : type.is(TypeKind::Real) ? context.real_sort()
                                                    : context.int_sort();
    constants.emplace_back(context.constant(("result" + variable.name).c_str(), sort));
    define(variable, {.scalar = constants.back(), .isFinite = true});
  }

  void applyDefinition(const spec::Expr &part) {
    for (const Variable *variable : std::vector(open))
      if (const ExprPtr value = definitionIn(part, *variable))
        define(*variable, problem.evaluator.evaluate(value, problem.evaluator.outermost()));
  }

  Term areAllowed(const ExprPtr &defining) {
    const Setting &setting = problem.setting;
    Term all = problem.holds(defining);
    for (const auto &[variable, value] : defined) {
      all = both(all, problem.evaluator.conforms(value, *variable->type, true));
      if (value.scalar)
        all = both(all, problem.encoding.isWellFormed(value, {variable->type}));
    }
    for (const ExprPtr &invariant : setting.specification.invariantsOf(*setting.process))
      all = both(all, problem.holds(invariant));
    return all;
  }

  Problem &problem;
  std::vector<const Variable *> open;
  std::vector<std::pair<const Variable *, Value>> defined;
};

/// Whether some results of the scenario exist, and whether that could be said of all its cases.
std::pair<Term, bool> resultsExist(Problem &problem, const ExprPtr &defining) {
  Term exist = problem.encoding.truth(false);
  bool isExact = true;
  for (const ExprPtr &alternative :
       defining->op == spec::Op::Or ? defining->operands : std::vector{defining}) {
    Results results(problem);
    exist = either(exist, results.exist(alternative));
    isExact &= results.areAllKnown();
    problem.forgetDefinedResults();
  }
  return {exist, isExact};
}

void requireSomeResult(Problem &problem, const Assignment &input) {
  const Setting &setting = problem.setting;
  for (const Assigned &assigned : input)
    problem.fix(*assigned.variable, assigned.value);
  for (const Variable *result : setting.results())
    problem.declare(*result, true);
  problem.require(setting.process->post);
  for (const ExprPtr &invariant : setting.specification.invariantsOf(*setting.process))
    problem.require(invariant);
}

std::size_t largestSize(const Assignment &values) {
  std::size_t largest = 0;
  for (const Assigned &assigned : values)
    spec::forEachNode(assigned.value, [&](const ExprPtr &node) {
      largest = std::max(largest, node->operands.size() / (node->op == spec::Op::MapOf ? 2 : 1));
    });
  return largest;
}

} // namespace

void Examiner::findInputWithoutResult(std::size_t index) {
  const spec::Scenario &scenario = setting.process->scenarios[index];
  const auto leaveOpen = [&](const std::string &reason) {
    const std::string message = "not proved that post allows a result for every input";
    if (llvm::none_of(findings, [&](const Finding &other) {
          return other.message == message && other.evidence == reason;
        }))
      findings.push_back({model::Severity::Note, scenario.place, "undecided", message, reason});
  };
  bool isExact = true;
  const Verdict suspect = ask([&](Problem &problem) {
    problem.requireValidInput();
    problem.require(scenario.guard);
    const auto [exist, isWhole] = resultsExist(problem, scenario.defining);
    isExact = isWhole;
    problem.require(negate(exist), {});
  });
  if (suspect.kind == Verdict::Kind::Impossible)
    return;
  if (suspect.kind != Verdict::Kind::Found || suspect.isGuess)
    return leaveOpen(reasonText(suspect));

  const Verdict result =
      askBriefly([&](Problem &problem) { requireSomeResult(problem, suspect.values); });
  const std::string fault =
      fmt::format("no result satisfies post for some input of scenario {}", index + 1);
  const std::string witness = "witness: " + valuesText(suspect.values, setting);
  if (result.kind == Verdict::Kind::Impossible)
    findings.push_back({model::Severity::Error, scenario.place, "no-result", fault,
                        witness + "; " + reasonText(result)});
  else if (result.kind == Verdict::Kind::NoneWithinBound &&
           (result.bound == 0 || result.bound > 2 * largestSize(suspect.values)))
    findings.push_back({model::Severity::Warning, scenario.place, "no-result",
                        "it seems that " + fault, witness + "; " + reasonText(result)});
  else if (result.kind != Verdict::Kind::Found)
    leaveOpen("the solver gave up");
  else
    leaveOpen(isExact ? "one input was tried"
                      : "it does not spell out each collection, so one input was tried");
}

} // namespace rbt::solve::guard
