#include "Examiner.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::solve::guard {
namespace {

using model::Severity;
using spec::Op;

constexpr std::size_t mostPartialOperators = 8;

std::string faultAt(const spec::Expr &site) {
  const std::string text = "`" + site.text + "`";
  switch (site.op) {
  case Op::NoCase: return "this case has no arm for the value";
  case Op::Divide:
  case Op::Remainder:
  case Op::Modulo: return text + " divides by zero";
  case Op::Index:
  case Op::Slice: return text + " lies outside the sequence";
  case Op::Apply: return text + " uses a key that the map does not have";
  case Op::Unwrap: return text + " is used while it is nil";
  case Op::Head:
  case Op::Tail:
  case Op::MinOf:
  case Op::MaxOf: return text + " is taken of an empty collection";
  case Op::Call: return text + " has an argument or a result outside its type";
  case Op::LetSuchThat: return "no value satisfies this let";
  default: return text + " is used outside its domain";
  }
}

bool isSameSite(const spec::Expr &left, const spec::Expr &right) {
  return left.op == right.op && left.place == right.place && left.text == right.text;
}

} // namespace

std::string valuesText(const Assignment &values, const Setting &setting) {
  const std::vector<const spec::Variable *> inputs = setting.inputs();
  const auto rank = [&](const Assigned &each) {
    return std::tuple(each.isResult, llvm::find(inputs, each.variable) - inputs.begin(),
                      each.variable->id);
  };
  Assignment sorted = values;
  std::ranges::sort(sorted, {}, rank);
  std::vector<std::string> parts;
  for (const auto &[variable, isResult, value] : sorted) {
    if (variable->type->isAddress)
      continue;
    const bool isInitial = !isResult && setting.process && setting.process->writes(*variable);
    parts.push_back((isInitial ? "~" : "") + variable->name + " = " + value->text);
  }
  return parts.empty() ? "no inputs" : llvm::join(parts, ", ");
}

std::string reasonText(const Verdict &verdict) {
  if (verdict.kind == Verdict::Kind::Unknown)
    return "the solver gave up";
  if (verdict.kind == Verdict::Kind::Found)
    return "it depends on what only the program can tell";
  if (verdict.kind == Verdict::Kind::NoneWithinBound) {
    const std::string size = fmt::format("up to a size bound of {}", verdict.bound);
    const std::string rounding = "with reals computed exactly";
    return "shown only " + (verdict.bound && verdict.isUnrounded ? size + ", " + rounding
                            : verdict.bound                      ? size
                            : verdict.isUnrounded                ? rounding
                                                                 : "by a bounded search");
  }
  std::vector<std::string> texts;
  for (const model::Proof::Premise &premise : verdict.proof.premises)
    if (const std::string text = "`" + premise.text + "`"; !llvm::is_contained(texts, text))
      texts.push_back(text);
  return llvm::join(texts, " and ") + (texts.size() > 1 ? " cannot hold together" : " never holds");
}

Verdict Examiner::ask(const Pose &pose, const Pose &onModel) const {
  const auto poseInFull = [&](Problem &problem) {
    for (const spec::Variable *variable : setting.inputs())
      problem.declare(*variable);
    pose(problem);
  };
  return decide(setting, budget, {poseInFull, true, true, onModel});
}

Verdict Examiner::askBriefly(const Pose &pose, bool wantsProof) const {
  const auto poseInFull = [&](Problem &problem) {
    pose(problem);
    problem.declareRestrictedInputs();
  };
  return decide(setting, budget, {poseInFull, wantsProof});
}

void Examiner::expectModel(const Verdict &verdict, const Topic &topic) {
  if (verdict.kind == Verdict::Kind::Found)
    return;
  // An ACSL quantifier, such as the one that seeks a string's end, often outruns every size bound.
  const bool isAcsl = setting.process && setting.process->notation == spec::Notation::Acsl;
  if (verdict.kind == Verdict::Kind::Unknown ||
      (isAcsl && verdict.kind == Verdict::Kind::NoneWithinBound))
    findings.push_back({Severity::Note, topic.place, "undecided",
                        "not decided whether " + topic.fault, reasonText(verdict)});
  else if (verdict.kind == Verdict::Kind::Impossible)
    findings.push_back({topic.severity, topic.place, topic.code, topic.fault, reasonText(verdict)});
  else
    findings.push_back({Severity::Warning, topic.place, topic.code, "it seems that " + topic.fault,
                        reasonText(verdict)});
}

void Examiner::expectNone(const Verdict &verdict, const Topic &topic) {
  if (verdict.kind == Verdict::Kind::Impossible)
    return;
  if (verdict.kind == Verdict::Kind::NoneWithinBound)
    findings.push_back({Severity::Note, topic.place, "bounded", "no witness that " + topic.fault,
                        reasonText(verdict)});
  else if (verdict.kind == Verdict::Kind::Unknown || verdict.isGuess)
    findings.push_back({Severity::Note, topic.place, "undecided",
                        "not decided whether " + topic.fault, reasonText(verdict)});
  else
    findings.push_back({topic.severity, topic.place, topic.code, topic.fault,
                        "witness: " + valuesText(verdict.values, setting)});
}

bool Examiner::findPartialOperators(const Pose &evaluate, const Topic &topic) {
  std::vector<spec::ExprPtr> reported;
  Topic found = topic;
  const auto pose = [&](Problem &problem) {
    evaluate(problem);
    // Only the first fault of an evaluation happens.
    Term isNew = problem.encoding.truth(false);
    for (const Fault &fault : llvm::reverse(problem.encoding.faults)) {
      const bool isKnown = llvm::any_of(
          reported, [&](const spec::ExprPtr &site) { return isSameSite(*site, *fault.site); });
      isNew = !isKnown                 ? either(fault.when, isNew)
              : problem.encoding.bound ? both(negate(fault.when), isNew)
                                       : isNew;
    }
    problem.require(isNew, {});
  };
  const auto locate = [&](Problem &problem) {
    const auto fault = llvm::find_if(problem.encoding.faults, [&](const Fault &each) {
      return problem.valueOf(each.when).is_true();
    });
    if (fault == problem.encoding.faults.end())
      throw TooLarge();
    const bool isOfResult = problem.dependsOnResult(fault->domain);
    reported.push_back(fault->site);
    found = {isOfResult ? Severity::Warning : topic.severity, fault->site->place,
             fault->site->op == Op::NoCase ? "incomplete-case" : topic.code,
             faultAt(*fault->site) + (isOfResult ? " for some wrong result" : "")};
  };
  bool hasError = false;
  while (reported.size() < mostPartialOperators) {
    const std::size_t before = reported.size();
    const Verdict verdict = ask(pose, locate);
    if (reported.size() == before) {
      if (reported.empty() && verdict.kind != Verdict::Kind::Found)
        expectNone(verdict, topic);
      break;
    }
    expectNone(verdict, found);
    hasError |= findings.back().severity == Severity::Error;
  }
  return hasError;
}

} // namespace rbt::solve::guard
