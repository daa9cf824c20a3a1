#include "Obstacles.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <numeric>
#include <set>

namespace rbt::report {
namespace {

using namespace model;

/// The search still gains if its last third added this share of what it covered.
constexpr double leastLateGain = 0.005;

/// The names that stand before a parenthesis.
std::vector<std::string> callsIn(llvm::StringRef text) {
  const auto isLetter = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  std::vector<std::string> names;
  while (!(text = text.drop_until(isLetter)).empty()) {
    const llvm::StringRef name = text.take_while(isLetter);
    text = text.drop_front(name.size());
    if (text.ltrim().starts_with("(") && name != "sizeof")
      names.push_back(name.str());
  }
  return names;
}

/// For each open goal, finds the one that comes before it. Within a function that is the condition
/// of its nearest miss, or else the last open outcome above it. For a function that no test
/// enters, it is an open goal whose text calls it. So this is an estimate.
class Leaders {
public:
  Leaders(const Results &results, const std::vector<CountedGoal> &open)
      : results(results), table(results.probes), open(open), leaders(open.size()) {
    std::iota(leaders.begin(), leaders.end(), 0);
    for (const auto &[index, each] : llvm::enumerate(open))
      if (const BodyId body = bodyOf(each.goal); body != noId) {
        byBody[body].push_back(index);
        for (std::string &name : callsIn(each.goal.text))
          callers.emplace(std::move(name), index);
      }
    for (auto &[body, goals] : byBody) {
      std::ranges::sort(goals, {}, [&](std::size_t index) {
        return std::tuple(open[index].goal.place.line, !isReached(open[index].goal),
                          open[index].goal.place.column, index);
      });
      isEntered(body) ? followWithin(goals) : followCaller(body, goals);
    }
  }

  std::size_t of(std::size_t index) {
    while (leaders[index] != index)
      index = leaders[index] = leaders[leaders[index]];
    return index;
  }

  /// A branch whose condition some test evaluates.
  bool isReached(const Goal &goal) const {
    const AtomId id = goal.kind == GoalKind::Branch && bodyOf(goal) != noId
                          ? table.probes[goal.probe].atom
                          : noId;
    const auto isHit = [&](ProbeId probe) { return probe != noId && results.hits[probe] > 0; };
    return id != noId && (isHit(table.atoms[id].whenTrue) || isHit(table.atoms[id].whenFalse) ||
                          llvm::any_of(table.atoms[id].cases,
                                       [&](const SwitchCase &each) { return isHit(each.probe); }));
  }

  BodyId bodyOf(const Goal &goal) const {
    return goal.kind != GoalKind::Mcdc && goal.probe < table.probes.size()
               ? table.probes[goal.probe].body
               : noId;
  }

  bool isEntered(BodyId body) const {
    return table.bodies[body].entry != noId && results.hits[table.bodies[body].entry] > 0;
  }

private:
  void followWithin(const std::vector<std::size_t> &goals) {
    std::multimap<std::uint32_t, std::size_t> reachedByLine;
    for (const std::size_t index : goals)
      if (isReached(open[index].goal))
        reachedByLine.emplace(open[index].goal.place.line, index);
    std::optional<std::size_t> last;
    for (const std::size_t index : goals) {
      const Goal &goal = open[index].goal;
      // The outcomes of a switch share its condition, but each stands before its own code.
      const auto missed = goal.nearestMiss && reachedByLine.count(goal.nearestMiss->place.line) == 1
                              ? reachedByLine.find(goal.nearestMiss->place.line)
                              : reachedByLine.end();
      if (isReached(goal) || (!last && missed == reachedByLine.end()))
        last = index;
      else
        leaders[index] = missed != reachedByLine.end() ? missed->second : *last;
    }
  }

  void followCaller(BodyId body, const std::vector<std::size_t> &goals) {
    for (const std::size_t index : goals)
      leaders[index] = goals.front();
    for (const auto &[name, call] :
         llvm::make_range(callers.equal_range(unqualifiedName(table.bodies[body].name))))
      if (open[goals.front()].wasSearched && of(call) != goals.front()) {
        leaders[goals.front()] = call;
        return;
      }
  }

  const Results &results;
  const ProbeTable &table;
  const std::vector<CountedGoal> &open;
  std::vector<std::size_t> leaders;
  std::map<BodyId, std::vector<std::size_t>> byBody;
  std::multimap<std::string, std::size_t> callers;
};

class Adviser {
public:
  Adviser(const Results &results, const Leaders &leaders) : results(results), leaders(leaders) {
    for (const Body &body : results.probes.bodies)
      ownFunctions.insert(unqualifiedName(body.name));
  }

  /// Why it is open, and what would help.
  std::pair<std::string, std::string> adviceOn(const CountedGoal &each) const {
    const auto &[goal, unit, wasSearched] = each;
    if (!wasSearched || (unit->tests.empty() && !unit->reason.empty()))
      return {unit->name + " is " + describeResult(*unit),
              unit->hasContract
                  ? "a seed that satisfies its precondition"
                  : "what that says, or a contract with a setup block that makes its inputs"};
    if (goal.nearestMiss && goal.nearestMiss->text == onlyFailingInputs)
      return {onlyFailingInputs, "mend the failure"};
    if (goal.kind == GoalKind::Mcdc)
      return {"no two evaluations differ in this condition alone, and in their outcome",
              otherwise()};
    const BodyId body = leaders.bodyOf(goal);
    if (body == noId)
      return {"no input was found that satisfies it",
              "a seed in the specification, or a guard that can hold"};
    if (!leaders.isEntered(body))
      return {"no test calls " + results.probes.bodies[body].name,
              fmt::format("'--api {}' if users may call it, or a contract that sets up its callers",
                          results.probes.bodies[body].name)};
    if (!leaders.isReached(goal))
      return {"no test that passes gets this far", otherwise()};
    return adviceOn(results.probes.atoms[results.probes.probes[goal.probe].atom]);
  }

private:
  std::pair<std::string, std::string> adviceOn(const Atom &atom) const {
    const std::string never =
        fmt::format("tests reach `{}`, but none gives it this outcome", atom.text);
    const bool readsText = atom.operands == OperandKind::Bytes || !atom.strings.empty() ||
                           llvm::StringRef(atom.text).contains('\'') ||
                           (atom.op == AtomOperator::Switch && atom.bits <= 8);
    if (readsText)
      return {never, "a sample file that has such text, with --corpus"};
    for (const std::string &name : callsIn(atom.text))
      if (!ownFunctions.contains(name) && llvm::any_of(name, llvm::isLower) && name != "void")
        return {never,
                fmt::format("a stub, so that tests choose what {0} gives: --stub {0}", name)};
    if (atom.operands == OperandKind::Pointer)
      return {never, "a contract whose 'pre' lets that pointer be so, or a justification if no "
                     "caller can cause it"};
    return {never, otherwise()};
  }

  std::string otherwise() const {
    const std::vector<CoveragePoint> &points = results.report.progress;
    if (points.empty())
      return "more time, a seed in a contract, or a justification if no input can reach it";
    const auto late = llvm::partition_point(points, [&](const CoveragePoint &point) {
      return point.seconds < points.back().seconds * 2 / 3;
    });
    const double before = late == points.begin() ? 0 : late[-1].covered;
    return points.back().covered - before >= leastLateGain * points.back().covered
               ? "more time, since the search was still gaining when it ended"
               : "a seed in a contract, or a justification if no input can reach it; the search "
                 "had stopped gaining";
  }

  const Results &results;
  const Leaders &leaders;
  std::set<std::string> ownFunctions;
};

} // namespace

std::vector<Fact> Obstacle::facts() const {
  return {{"behind it", counted(behind, "open goal")}, {"why", why}, {"would help", remedy}};
}

Obstacles::Obstacles(const Results &results) {
  std::vector<CountedGoal> open = goalsOnce(results);
  std::erase_if(open, [](const CountedGoal &each) { return each.goal.status != GoalStatus::Open; });
  Leaders leaders(results, open);
  const Adviser adviser(results, leaders);
  std::vector<std::size_t> sizes(open.size()), order, ranks(open.size());
  for (std::size_t index = 0; index < open.size(); ++index)
    if (sizes[leaders.of(index)]++ == 0)
      order.push_back(leaders.of(index));
  std::ranges::sort(order, {}, [&](std::size_t index) { return std::pair(~sizes[index], index); });
  for (const std::size_t index : order) {
    auto [why, remedy] = adviser.adviceOn(open[index]);
    ranks[index] = all.size();
    all.push_back(
        {open[index].goal, open[index].unit, sizes[index], std::move(why), std::move(remedy)});
  }
  for (const auto &[index, each] : llvm::enumerate(open))
    if (each.goal.probe != noId)
      positions.try_emplace({each.goal.kind, each.goal.probe}, ranks[leaders.of(index)]);
}

const Obstacle *Obstacles::before(const Goal &goal) const {
  const auto found = positions.find({goal.kind, goal.probe});
  return found == positions.end() || goal.status != GoalStatus::Open ? nullptr
                                                                     : &all[found->second];
}

std::vector<Fact> Obstacles::explain(const Goal &goal) const {
  const Obstacle *obstacle = before(goal);
  if (!obstacle)
    return {};
  if (obstacle->goal.probe == goal.probe)
    return obstacle->facts();
  return {{"why", fmt::format("it lies behind {} ({})", describe(obstacle->goal),
                              shortPlace(obstacle->goal.place))},
          {"would help", obstacle->remedy}};
}

} // namespace rbt::report
