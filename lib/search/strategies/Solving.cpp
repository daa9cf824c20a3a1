#include "Solving.h"

#include "../directed/Trace.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace rbt::search {
namespace {

using model::GoalKind;
using model::GoalStatus;
using solve::Answer;
using solve::Scope;

constexpr unsigned highestLevel = 4;
/// For what does not decide the unit's result.
constexpr unsigned highestOptionalLevel = 0;
constexpr unsigned highestDefensiveLevel = 1;
constexpr unsigned highestHazardLevel = 1;
/// Once the goals are met, the effort that all the questions about hazards may still take.
constexpr double secondsForHazards = 0.75;
constexpr double shortestQuestion = 0.05;
constexpr double secondsAtLevelZero = 0.002;
/// To try every question for what follows from a proof would take time quadratic in the goals.
constexpr std::size_t deductionsPerProof = 64;
constexpr double stallBeforeSolving = 0.02;
/// The solvers' share of the effort rises from the one to the other over a long stall.
constexpr double leastSolverShare = 0.2;
constexpr double greatestSolverShare = 0.5;
constexpr double longStall = 2;

double estimatedSeconds(unsigned level) { return secondsAtLevelZero * std::pow(8, level); }

} // namespace

Solving::Solving(Campaign &campaign) : CampaignStrategy(campaign) {
  if (!context.isGuided())
    return;
  if (const UnitMemory *memory = search.task.memory; memory && memory->questions) {
    questions = *memory->questions;
    impossiblePaths = memory->impossiblePaths;
    return;
  }
  for (std::uint32_t goal = 0; goal < goals.all().size(); ++goal)
    addQuestions(goal, context.hasContract() ? Scope::InsidePre : Scope::AnyInput);
  for (const ProbeId gap : goals.gapProbes)
    questions.push_back({.feature = gap});
}

void Solving::remember() {
  search.task.memory->questions = questions;
  search.task.memory->impossiblePaths = impossiblePaths;
}

void Solving::addQuestions(std::uint32_t goal, Scope scope) {
  if (goals.all()[goal].kind == GoalKind::Boundary)
    return;
  if (goals.all()[goal].kind != GoalKind::Mcdc) {
    questions.push_back({goal, goals.all()[goal].probe, scope});
    return;
  }
  std::set<std::uint32_t> ways;
  for (const auto &[first, second] : goals.conditionOf(goal).pairs)
    ways.insert({first, second});
  for (const std::uint32_t way : ways)
    questions.push_back({goal, goals.pathFeature(way), scope});
}

solve::GuardSolver &Solving::guardSolver() {
  if (!guards)
    guards = std::make_unique<solve::GuardSolver>(context.target.specification, context.shapes,
                                                  context.unit);
  return *guards;
}

void Solving::run(std::vector<solve::Suggestion> suggestions) {
  budget.chargeEstimate(secondsAtLevelZero * static_cast<double>(suggestions.size()) / 4);
  for (solve::Suggestion &suggestion : suggestions) {
    Words input = context.encode(suggestion.input);
    if (suggestion.isOutsidePre) {
      search.outsideCandidates.push_back(std::move(input));
      continue;
    }
    campaign.generator.normalize(input);
    campaign.runRegardless({&input, 1}, *origins.insert(std::move(suggestion.origin)).first);
  }
}

solve::Effort Solving::effortWithin(double share, double leastSeconds, unsigned level) const {
  solve::Effort effort{.level = level, .interrupted = &context.interrupted};
  if (budget.isTimed())
    effort.deadline = budget.allowance(share, leastSeconds);
  return effort;
}

bool Solving::isDue() {
  if (!hasLeave && (search.task.kind == VisitKind::Help ||
                    (!context.hasContract() && !budget.allows(Pursuit::Proofs))))
    return false;
  const double stall = campaign.stall();
  if (!goals.areMet() && stall < std::max(stallBeforeSolving, budget.effort() / 8))
    return false;
  const double share =
      std::lerp(leastSolverShare, greatestSolverShare, std::min(stall / longStall, 1.0));
  return (cost() < share * budget.effort() || search.isDone(this)) && nextLevel();
}

bool Solving::isAboutContract(const Question &question) const {
  return question.feature < context.probes.probes.size() &&
         context.probes.probes[question.feature].body == noId;
}

bool Solving::isAboutHazard(const Question &question) const {
  return question.goal != noId && goals.all()[question.goal].kind == GoalKind::Hazard;
}

bool Solving::mustHoldForAnyCaller(const Question &question) const {
  return context.share.standsInAt(context.probes.probes[lastProbeOf(question)].body);
}

bool Solving::isReached(AtomId atom) const {
  return campaign.corpus.hasReached(context.probes.atoms[atom].whenTrue) ||
         campaign.corpus.hasReached(context.probes.atoms[atom].whenFalse);
}

bool Solving::isPending(const Question &question) const {
  const TestRank rank = goals.rankOf(question.feature);
  if (question.isClosed || rank >= TestRank::Failing)
    return false;
  if (question.goal == noId)
    return question.level <= highestOptionalLevel;
  const model::Goal &goal = goals.all()[question.goal];
  if (goal.kind == GoalKind::Mcdc &&
      (rank != TestRank::None || impossiblePaths.contains(question.feature)))
    return false;
  if (goal.kind == GoalKind::Hazard)
    return goal.status == GoalStatus::Open && hazardEffort < secondsForHazards &&
           question.level <= highestHazardLevel;
  // Defensive code is better proved so than merely not found inside `pre`.
  if (goal.outsidePre)
    return question.scope == Scope::InsidePre && !isAboutContract(question) &&
           model::isCounted(goal.kind) && question.level <= highestDefensiveLevel;
  if (goal.status != GoalStatus::Open || !goals.seeks(goal))
    return false;
  if (model::isCounted(goal.kind))
    return question.level <= highestLevel;
  return question.level <= highestOptionalLevel && (paths || isAboutContract(question));
}

Question *Solving::next() {
  // The contract first, then conditions that are reached: what lies behind them follows.
  const auto priority = [&](const Question &question) {
    const AtomId atom = context.probes.probes[lastProbeOf(question)].atom;
    // Hazards wait until each goal has had a question of the same level and the next.
    if (isAboutHazard(question))
      return std::tuple(question.level + 1 + !isReached(atom), true, true, true);
    const bool isBehind =
        !isAboutContract(question) && (atom == noId || !campaign.corpus.approachTo(atom));
    return std::tuple(question.level + isBehind, !isAboutContract(question), isBehind,
                      atom == noId);
  };
  std::erase_if(questions, [&](const Question &question) {
    return question.isClosed || goals.rankOf(question.feature) >= TestRank::Failing;
  });
  Question *best = nullptr;
  for (Question &question : questions)
    if (isPending(question) && (!best || priority(question) < priority(*best)))
      best = &question;
  return best;
}

std::optional<unsigned> Solving::nextLevel() {
  const Question *question = next();
  // With no deadline to cut it short, a dear question waits until as much has gone on searching.
  if (!question || (!budget.isTimed() && question->level > 1 &&
                    estimatedSeconds(question->level) > budget.effort()))
    return std::nullopt;
  return question->level;
}

model::Value Solving::nearestInput(const Question &question) const {
  const ProbeId probe = lastProbeOf(question);
  if (const Approach *approach = campaign.corpus.approachTo(context.probes.probes[probe].atom))
    return context.decode(approach->nearest->input.words);
  if (isAboutHazard(question))
    if (const EntryPtr entry = campaign.corpus.entryThatReaches(
            context.probes.atoms[context.probes.probes[probe].atom].whenFalse))
      return context.decode(entry->input.words);
  return campaign.latestValidInput();
}

Answer Solving::ask(const Question &question, const solve::Effort &effort) {
  const model::Value nearest = nearestInput(question);
  if (isAboutContract(question))
    return guardSolver().solve(context.probes.probes[question.feature], nearest, effort);
  if (!paths)
    paths = std::make_unique<solve::PathSolver>(context.options.out, context.target.program,
                                                context.probes, context.target.specification,
                                                context.target.units, context.unitIndex);
  return paths->reach(outcomesOf(question), question.scope, nearest, effort);
}

Answer Solving::followNearest(const Question &question, const solve::Effort &effort) {
  const Approach *approach =
      campaign.corpus.approachTo(context.probes.probes[lastProbeOf(question)].atom);
  if (!approach)
    return {};
  const Words nearest = approach->nearest->input.words;
  std::vector<ProbeId> trail;
  for (const Log &log : traceOf(campaign, nearest, "solver").logs)
    trail.push_back(outcomeOf(context.probes.atoms[log.atom], log));
  std::erase(trail, noId);
  return paths->follow(outcomesOf(question), question.scope, context.decode(nearest), trail,
                       effort);
}

ProbeId Solving::lastProbeOf(const Question &question) const {
  return question.feature < context.probes.probes.size()
             ? question.feature
             : goals.pathOf(question.feature).outcomes.back();
}

std::vector<ProbeId> Solving::outcomesOf(const Question &question) const {
  if (question.feature < context.probes.probes.size())
    return {question.feature};
  return goals.pathOf(question.feature).outcomes;
}

void Solving::finish() {
  if (unexploitedProofs > 0 && !context.interrupted)
    acceptConsequences();
}

void Solving::acceptConsequences() {
  unexploitedProofs = 0;
  for (Question &question : questions)
    while (paths && isPending(question) && !isAboutContract(question) && !isAboutHazard(question) &&
           !mustHoldForAnyCaller(question)) {
      auto proof = paths->deduce(outcomesOf(question), question.scope);
      if (!proof)
        break;
      acceptProof(question, std::move(*proof));
    }
}

void Solving::step() {
  hasLeave = true;
  const auto charge = budget.pursue(Pursuit::Proofs);
  Question &question = *next();
  solve::Effort effort{.level = question.level,
                       .seed = context.options.seed + question.attempts++,
                       .interrupted = &context.interrupted};
  // A question may take as long as half of all the work so far, so the search is never starved.
  if (budget.isTimed())
    effort.deadline =
        std::min(budget.deadline(), after(std::max(shortestQuestion, budget.effort() / 2)));
  // Each level but the first starts with the nearest test's path, which is cheaper than all paths.
  const bool isHazard = isAboutHazard(question);
  const double before = budget.effort();
  const bool follows = paths && !isAboutContract(question) && !isHazard &&
                       std::exchange(question.followedAt, question.level) < question.level;
  Answer answer = follows ? followNearest(question, effort) : ask(question, effort);
  budget.chargeEstimate(estimatedSeconds(question.level - follows));
  if (isHazard && goals.areMet())
    hazardEffort += budget.effort() - before;
  const bool ranOut = effort.deadline && Clock::now() >= *effort.deadline;
  if (answer.kind == Answer::Kind::Impossible) {
    acceptProof(question, std::move(answer.proof));
    if (mustHoldForAnyCaller(question) && context.unit.doubt.empty())
      if (auto proof = paths->proveForAnyCaller(outcomesOf(question), effort))
        recordProof(question, std::move(*proof));
    if (!isHazard && ++unexploitedProofs * deductionsPerProof >= questions.size())
      acceptConsequences();
    return;
  }
  question.isClosed = answer.kind == Answer::Kind::Unsupported;
  // The first questions may have waited for the code to be compiled.
  question.level += !follows && (!ranOut || question.level > 0 || question.attempts > 8);
  if (answer.kind != Answer::Kind::Candidate)
    return;
  Words input = context.encode(answer.input);
  if (isAboutContract(question) &&
      context.probes.probes[question.feature].kind == model::ProbeKind::PreFails)
    return search.outsideCandidates.push_back(std::move(input));
  campaign.generator.normalize(input);
  campaign.runRegardless({&input, 1}, "solver");
  if (context.hasContract() && question.scope == Scope::AnyInput && !isAboutContract(question))
    search.outsideCandidates.push_back(std::move(input));
}

void Solving::acceptProof(Question &question, model::Proof proof) {
  question.isClosed = true;
  if (question.goal == noId || !context.unit.doubt.empty() || mustHoldForAnyCaller(question))
    return;
  recordProof(question, std::move(proof));
}

void Solving::recordProof(Question &question, model::Proof proof) {
  model::Goal &goal = goals.edit(question.goal);
  if (goal.kind == GoalKind::Mcdc) {
    impossiblePaths[question.feature] = std::move(proof);
    for (const std::uint32_t other : goals.goalsOn(question.feature))
      if (goals.all()[other].status == GoalStatus::Open)
        concludeMcdc(other);
    return;
  }
  goal.proof = std::move(proof);
  if (goal.kind == GoalKind::Hazard) {
    if (question.scope == Scope::InsidePre)
      goal.proof->premises.push_back({context.unit.place, "the precondition holds"});
    goal.status = GoalStatus::Infeasible;
    return;
  }
  if (question.scope == Scope::InsidePre && !isAboutContract(question)) {
    question = {question.goal, question.feature, Scope::AnyInput};
    return;
  }
  if (!isAboutContract(question))
    goals.beyondAnyInput.insert(question.goal);
  if (goal.status == GoalStatus::Open)
    goal.status = GoalStatus::Infeasible;
}

/// A condition is not independent if each of its pairs has a path that no input takes.
void Solving::concludeMcdc(std::uint32_t goal) {
  model::Proof whole;
  for (const auto &[first, second] : goals.conditionOf(goal).pairs) {
    auto found = impossiblePaths.find(goals.pathFeature(first));
    if (found == impossiblePaths.end())
      found = impossiblePaths.find(goals.pathFeature(second));
    if (found == impossiblePaths.end())
      return;
    solve::addTo(whole, found->second);
  }
  goals.edit(goal).proof = std::move(whole);
  if (!context.hasContract())
    goals.edit(goal).status = GoalStatus::Infeasible;
}

} // namespace rbt::search
