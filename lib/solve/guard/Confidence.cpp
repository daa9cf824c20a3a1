#include "rbt/solve/Confidence.h"

#include "Examiner.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::solve {
namespace {

using guard::Examiner;
using guard::Problem;
using guard::Verdict;
using model::Severity;
using spec::ExprPtr;

constexpr std::size_t mostOverlaps = 8;

void evaluateForFaults(Problem &problem, const ExprPtr &expr) {
  problem.evaluator.evaluate(expr, problem.evaluator.outermost());
}

void examineType(Examiner &examiner, const spec::Type &type) {
  spec::Type unrestricted = type;
  unrestricted.invariants.clear();
  const spec::Variable value{"value", spec::VariableKind::Input, &unrestricted, type.place};
  std::vector<ExprPtr> parts;
  for (const auto &[variable, predicate] : type.invariants)
    parts.push_back(spec::substitute(predicate, {{variable, spec::makeVariable(value)}}));
  const ExprPtr invariants = spec::conjunction(parts);
  examiner.expectModel(examiner.askBriefly([&](Problem &problem) { problem.require(invariants); }),
                       {Severity::Error, type.place, "empty-type",
                        fmt::format("the type {} has no value", type.name)});
  examiner.findPartialOperators(
      [&](Problem &problem) { evaluateForFaults(problem, invariants); },
      {Severity::Warning, type.place, "partial",
       fmt::format("an invariant of {} uses an operator outside its domain", type.name)});
}

void examineInvariants(Examiner &examiner, const ExprPtr &invariants) {
  examiner.expectModel(
      examiner.askBriefly([&](Problem &problem) { problem.require(invariants); }),
      {Severity::Error, invariants->place, "empty-state", "no state satisfies the invariants"});
  examiner.findPartialOperators([&](Problem &problem) { evaluateForFaults(problem, invariants); },
                                {Severity::Warning, invariants->place, "partial",
                                 "an invariant uses an operator outside its domain"});
}

/// The others are examined at their calls, where it is known what they are given.
void examineUncalledHelpers(Examiner &examiner) {
  const spec::Specification &specification = examiner.setting.specification;
  std::vector<ExprPtr> callers = specification.invariants;
  for (const spec::Process &process : specification.processes)
    callers.insert(callers.end(), {process.pre, process.post});
  for (const spec::Type *type : specification.namedTypes)
    for (const spec::TypeInvariant &invariant : type->invariants)
      callers.push_back(invariant.predicate);
  std::set<const spec::Function *> called;
  for (std::size_t index = 0; index < callers.size(); ++index)
    spec::forEachNode(ExprPtr(callers[index]), [&](const ExprPtr &node) {
      if (node->function && called.insert(node->function).second)
        callers.push_back(node->function->body);
    });
  for (const spec::Function &helper : specification.functions)
    if (!called.contains(&helper))
      examiner.findPartialOperators(
          [&](Problem &problem) { evaluateForFaults(problem, helper.body); },
          {Severity::Warning, helper.place, "partial",
           helper.name + " uses an operator outside its domain"});
}

class ProcessExaminer {
public:
  explicit ProcessExaminer(Examiner &examiner)
      : examiner(examiner), process(*examiner.setting.process),
        isSofl(process.notation == spec::Notation::Sofl) {}

  void run() {
    const model::Place &prePlace = process.pre->place.line ? process.pre->place : process.place;
    const Verdict valid = examiner.askBriefly(std::mem_fn(&Problem::requireValidInput));
    examiner.expectModel(valid, {Severity::Error, prePlace, "empty-pre", "no input satisfies pre"});
    if (isSofl)
      examiner.findPartialOperators(
          [&](Problem &problem) {
            problem.requireInvariants();
            evaluateForFaults(problem, process.pre);
          },
          {Severity::Error, prePlace, "partial", "pre uses an operator outside its domain"});
    if (valid.kind != Verdict::Kind::Found)
      return;
    const std::vector<std::size_t> satisfiable = examineScenarios();
    examineGaps();
    if (!isSofl)
      return;
    const bool isFaulty =
        examiner.findPartialOperators([&](Problem &problem) { evaluatePost(problem); },
                                      {Severity::Error, process.post->place, "partial",
                                       "post uses an operator outside its domain"});
    // Where `post` cannot be evaluated it allows no result either, which is no news.
    if (isFaulty)
      return;
    for (const std::size_t index : satisfiable)
      examiner.findInputWithoutResult(index);
  }

private:
  std::vector<std::size_t> examineScenarios() {
    std::vector<std::size_t> satisfiable;
    for (const auto &[index, scenario] : llvm::enumerate(process.scenarios)) {
      const Verdict verdict = examiner.askBriefly([&guard = scenario.guard](Problem &problem) {
        problem.requireValidInput();
        problem.require(guard);
      });
      examiner.expectModel(verdict, {Severity::Warning, scenario.place, "unsatisfiable",
                                     fmt::format("scenario {} is unsatisfiable", index + 1)});
      if (verdict.kind == Verdict::Kind::Found)
        satisfiable.push_back(index);
    }
    return satisfiable;
  }

  void examineGaps() {
    const auto within = [](guard::Term (*gap)(Problem &)) {
      return [gap](Problem &problem) {
        problem.requireValidInput();
        problem.require(gap(problem), {});
      };
    };
    examiner.expectNone(
        examiner.ask(within(guard::isUnspecified)),
        {Severity::Warning, process.place, "unspecified", "some input satisfies pre and no guard"});
    const Verdict overlap = examiner.ask(within(guard::isOverlapping));
    if (!isSofl || overlap.kind != Verdict::Kind::Found || overlap.isGuess || !examinePairs())
      examiner.expectNone(overlap,
                          {Severity::Warning, process.place, "overlap", "two guards overlap"});
  }

  /// Whether it found a pair.
  bool examinePairs() {
    std::size_t found = 0;
    for (std::size_t second = 1; second < process.scenarios.size(); ++second)
      for (std::size_t first = 0; first < second && found < mostOverlaps; ++first) {
        const Verdict verdict = examiner.ask([&](Problem &problem) {
          problem.requireValidInput();
          problem.require(process.scenarios[first].guard);
          problem.require(process.scenarios[second].guard);
        });
        if (verdict.kind != Verdict::Kind::Found)
          continue;
        ++found;
        examiner.expectNone(verdict,
                            {Severity::Warning, process.scenarios[second].place, "overlap",
                             fmt::format("scenarios {} and {} overlap", first + 1, second + 1)});
      }
    return found > 0;
  }

  /// A buffer has its stated length, and a sequence that `post` only indexes is taken for an array,
  /// which keeps its length.
  void evaluatePost(Problem &problem) const {
    problem.requireValidInput();
    for (const spec::Variable *result : examiner.setting.results()) {
      if (!result->type->is(spec::TypeKind::Sequence))
        continue;
      const guard::Term length = problem.declare(*result, true).run().count;
      if (result->length)
        problem.require(
            length ==
                problem.evaluator.evaluate(result->length, problem.evaluator.outermost()).term(),
            {});
      else if (result->kind == spec::VariableKind::State && !mayResize(*result))
        problem.require(length == problem.declare(*result).run().count, {});
    }
    for (const ExprPtr &invariant : examiner.setting.specification.invariantsOf(process))
      problem.require(invariant);
    evaluateForFaults(problem, process.post);
  }

  bool mayResize(const spec::Variable &sequence) const {
    bool resizes = false;
    spec::forEachNode(process.post, [&](const ExprPtr &node) {
      const auto isFinal = [&](const ExprPtr &operand) {
        return operand->variable == &sequence && !operand->initial;
      };
      const bool definesIt =
          node->op == spec::Op::Equal && llvm::any_of(node->operands, [&](const ExprPtr &operand) {
            return operand->variable != &sequence;
          });
      resizes |= (definesIt || node->op == spec::Op::Size) && llvm::any_of(node->operands, isFinal);
    });
    return resizes;
  }

  Examiner &examiner;
  const spec::Process &process;
  const bool isSofl;
};

} // namespace

struct ConfidenceChecker::State {
  const spec::Specification &specification;
  guard::Budget budget;
  z3::context context;

  Examiner examiner(const spec::Process *process, std::vector<Finding> &findings) {
    return {{context, specification, process}, budget, findings};
  }
};

ConfidenceChecker::ConfidenceChecker(const spec::Specification &specification, const Effort &effort)
    : state(new State{specification, guard::Budget(effort), {}}) {}

ConfidenceChecker::~ConfidenceChecker() = default;

std::vector<Finding> ConfidenceChecker::checkDeclarations() {
  const spec::Specification &specification = state->specification;
  std::vector<Finding> findings;
  Examiner examiner = state->examiner(nullptr, findings);
  for (const spec::Type *type : specification.namedTypes)
    if (!type->invariants.empty())
      examineType(examiner, *type);
  const ExprPtr invariants = spec::conjunction(specification.invariants);
  if (!spec::isTrue(*invariants))
    examineInvariants(examiner, invariants);
  // ACSL's definitions serve whichever contracts include them.
  if (llvm::none_of(specification.processes, [](const spec::Process &process) {
        return process.notation == spec::Notation::Acsl;
      }))
    examineUncalledHelpers(examiner);
  for (const spec::Law &law : specification.laws)
    if (!spec::isTrue(*law.pre))
      examiner.expectModel(examiner.askBriefly([&](Problem &problem) {
        problem.require(invariants);
        problem.require(law.pre);
      }),
                           {Severity::Error, law.pre->place, "empty-pre",
                            fmt::format("nothing satisfies the pre of law {}", law.name)});
  return findings;
}

std::vector<Finding> ConfidenceChecker::checkProcess(const spec::Process &process) {
  std::vector<Finding> findings;
  Examiner examiner = state->examiner(&process, findings);
  ProcessExaminer(examiner).run();
  return findings;
}

AbstractTest ConfidenceChecker::findTest(const spec::Process &process,
                                         const std::vector<ExprPtr> &conditions) {
  std::vector<Finding> none;
  const Examiner examiner = state->examiner(&process, none);
  const Verdict verdict = examiner.ask([&](Problem &problem) {
    problem.requireValidInput();
    problem.require(spec::conjunction(conditions));
  });
  if (verdict.kind == Verdict::Kind::Found)
    return {AbstractTest::Kind::Found,
            valuesText(verdict.values, examiner.setting) +
                (verdict.isGuess ? ", if what is left to the program allows it" : "")};
  return {verdict.kind == Verdict::Kind::Impossible        ? AbstractTest::Kind::Impossible
          : verdict.kind == Verdict::Kind::NoneWithinBound ? AbstractTest::Kind::NoneWithinBound
                                                           : AbstractTest::Kind::Unknown,
          reasonText(verdict)};
}

} // namespace rbt::solve
