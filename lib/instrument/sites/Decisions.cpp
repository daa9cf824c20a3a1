// Conditions are atomic, constant and joined into decisions where Clang's own coverage says so.
#include "sites/SiteFinder.h"

#include "sites/Assertions.h"

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using model::Decision;

struct Joint {
  const clang::BinaryOperator *logical = nullptr;
  bool isNegated = false;
};

/// The && or || under parentheses and negations, if there is one.
Joint jointOf(const Expr &condition) {
  const Expr *bare = condition.IgnoreParens();
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(bare);
      unary && unary->getOpcode() == clang::UO_LNot) {
    const Joint inner = jointOf(*unary->getSubExpr());
    return {inner.logical, !inner.isNegated};
  }
  const auto *binary = dyn_cast<clang::BinaryOperator>(bare);
  return {binary && binary->isLogicalOp() ? binary : nullptr};
}

void connect(Decision &graph, const std::vector<std::pair<std::uint32_t, bool>> &edges,
             std::int32_t to) {
  for (const auto &[index, outcome] : edges)
    if (index != model::noId)
      (outcome ? graph.conditions[index].ifTrue : graph.conditions[index].ifFalse) = to;
}

} // namespace

std::optional<bool> SiteFinder::foldedValue(const Expr &condition) const {
  Expr::EvalResult result;
  if (condition.isValueDependent() || !condition.EvaluateAsInt(result, file.context()))
    return std::nullopt;
  return result.Val.getInt().getBoolValue();
}

void SiteFinder::noteAssertion(const clang::Stmt &node) {
  if (const auto assertion = assertionAt(node, file)) {
    noteFailingValue(*assertion->condition, assertion->failsWhen);
    failingCode.insert(assertion->failure);
  } else if (const auto *choice = dyn_cast<clang::IfStmt>(&node); choice && choice->getCond()) {
    for (const bool value : {true, false})
      if (const clang::Stmt *arm = value ? choice->getThen() : choice->getElse();
          alwaysFailsAssertion(arm, file)) {
        noteFailingValue(*choice->getCond(), value);
        failingCode.insert(arm);
      }
  }
}

/// The last operand of && and || always decides, and the first does with one of its values.
void SiteFinder::noteFailingValue(const Expr &condition, bool value) {
  failingValues[condition.IgnoreParenImpCasts()] = value;
  const Expr &bare = bareCondition(condition);
  const auto *unary = dyn_cast<clang::UnaryOperator>(&bare);
  const auto *logical = dyn_cast<clang::BinaryOperator>(&bare);
  if (unary && unary->getOpcode() == clang::UO_LNot)
    noteFailingValue(*unary->getSubExpr(), !value);
  if (!logical || !logical->isLogicalOp())
    return;
  noteFailingValue(*logical->getRHS(), value);
  if (value == (logical->getOpcode() == clang::BO_LOr) || foldedValue(*logical->getRHS()) == value)
    noteFailingValue(*logical->getLHS(), value);
}

SiteFinder::Ways SiteFinder::leaf(const Expr &written) {
  const SiteKey key{file.rangeOf(*written.IgnoreParenImpCasts()), Layer::Condition};
  const std::optional<bool> folded = foldedValue(written);
  // A string or an address in C is no integer constant, but has only one way to go all the same.
  bool value = folded.value_or(false);
  const bool isFixed = folded || (!written.HasSideEffects(file.context()) &&
                                  written.EvaluateAsBooleanCondition(value, file.context()));
  Site site = atoms.condition(key, written, model::ProbeKind::Branch);
  const Expr &core = atoms.coreOf(written).expression;
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(&core);
      binary && binary->isComparisonOp())
    children(core);
  else
    walk(&core);

  const Ways ways{reachable && (!isFixed || value), reachable && (!isFixed || !value)};
  site.isNeeded = !folded;
  const auto failing = failingValues.find(written.IgnoreParenImpCasts());
  for (model::Probe &probe : site.probes) {
    const bool outcome = probe.label == "true";
    probe.neverRuns = !(outcome ? ways.canBeTrue : ways.canBeFalse);
    if (isFailing || (failing != failingValues.end() && failing->second == outcome))
      probe.hazard = model::Hazard::Assertion;
  }
  found.add(key, std::move(site),
            [&] { return atoms.opaqueCondition(key, written, model::ProbeKind::Branch); });
  return ways;
}

/// `ways` lead into the part. Constant conditions, and those that nothing leads to, are left out.
SiteFinder::Exits SiteFinder::decisionPart(const Expr &part, std::vector<Edge> ways,
                                           FoundDecision &graph) {
  if (const auto [logical, isNegated] = jointOf(part); logical) {
    const bool isAnd = logical->getOpcode() == clang::BO_LAnd;
    Exits left = decisionPart(*logical->getLHS(), std::move(ways), graph);
    Exits exits =
        decisionPart(*logical->getRHS(), std::move(isAnd ? left.ifTrue : left.ifFalse), graph);
    std::vector<Edge> &shortCircuits = isAnd ? left.ifFalse : left.ifTrue;
    std::vector<Edge> &joined = isAnd ? exits.ifFalse : exits.ifTrue;
    llvm::append_range(shortCircuits, joined);
    joined = std::move(shortCircuits);
    if (isNegated)
      std::swap(exits.ifTrue, exits.ifFalse);
    return exits;
  }
  reachable = !ways.empty();
  const Ways outcomes = leaf(part);
  if (!outcomes.canBeTrue || !outcomes.canBeFalse)
    return {outcomes.canBeTrue ? ways : std::vector<Edge>(),
            outcomes.canBeFalse ? ways : std::vector<Edge>()};
  const auto index = static_cast<std::uint32_t>(graph.conditions.size());
  graph.conditions.push_back(file.rangeOf(*part.IgnoreParenImpCasts()));
  graph.graph.conditions.emplace_back();
  connect(graph.graph, ways, static_cast<std::int32_t>(index));
  const bool atomWhenTrue = !found.isNegated({graph.conditions.back(), Layer::Condition});
  return {{{index, atomWhenTrue}}, {{index, !atomWhenTrue}}};
}

SiteFinder::Ways SiteFinder::decision(const Expr &condition) {
  FoundDecision graph;
  const std::vector<Edge> entry(reachable, {model::noId, true});
  const Exits exits = decisionPart(condition, entry, graph);
  const Ways ways{!exits.ifTrue.empty(), !exits.ifFalse.empty()};
  reachable = ways.canBeTrue || ways.canBeFalse;
  // Under __builtin_expect, or with temporaries, the operands have a decision of their own.
  const bool holdsDecision =
      !jointOf(condition).logical && jointOf(atoms.coreOf(condition).expression).logical;
  if (!ways.canBeTrue || !ways.canBeFalse || holdsDecision)
    return ways;
  connect(graph.graph, exits.ifTrue, Decision::endsTrue);
  connect(graph.graph, exits.ifFalse, Decision::endsFalse);
  const TextRange range = file.rangeOf(*condition.IgnoreParenImpCasts());
  auto written = file.written(range);
  graph.graph.place = std::move(written.place);
  graph.graph.text = std::move(written.text);
  found.decisions.try_emplace(range, std::move(graph));
  return ways;
}

void SiteFinder::addSingleDecision(const SiteKey &key, const Site &site) {
  if (reachable)
    found.decisions.try_emplace(
        key.range,
        FoundDecision{{.place = site.atom->place, .text = site.atom->text, .conditions = {{}}},
                      {key.range}});
}

/// The value of `a ?: b` is that of `a` itself, so it passes through the probe.
void SiteFinder::shortConditional(const clang::BinaryConditionalOperator &choice) {
  const Expr &tested = *choice.getCommon()->IgnoreImpCasts();
  const SiteKey key{file.rangeOf(tested), Layer::Condition};
  walk(&tested);
  if (!tested.getType()->isScalarType() || tested.getSourceBitField()) {
    found.forbid(key);
    found.unprobed[key.range] = "?: without a middle operand has probes only for a plain scalar";
  } else {
    Site site = atoms.outcomes(key.range, tested, model::ProbeKind::Branch);
    site.isNeeded = !tested.isEvaluatable(file.context());
    site.probes[0].neverRuns = site.probes[1].neverRuns = !reachable;
    // Outside a logical operator's probes, which have the same range.
    site.wrap({key.range, Layer::Switch}, " RBT_KEEP(@A, @P)(", ")RBT_KEPT(@A, @P)");
    addSingleDecision(key, site);
    found.add(key, std::move(site));
  }
  const bool entered = reachable;
  walk(choice.getFalseExpr());
  reachable = entered;
}

} // namespace rbt::instrument
