#include "Descent.h"

#include "Repair.h"

namespace rbt::search {
namespace {

constexpr std::string_view descentName = "descent";
constexpr int maxLineSearches = 12;
constexpr std::size_t maxMovesPerRound = 12;
constexpr int pointsPerRefinement = 16;
constexpr std::size_t maxJumps = 2;

/// Less is better: first how much of the way to the atom is missing, then the distance where the
/// input stopped.
struct Fitness {
  std::size_t missing = ~std::size_t{0};
  Wide distance = 0;

  auto operator<=>(const Fitness &) const = default;
};

struct Point {
  Words words;
  Fitness fitness;
};

class Descent {
public:
  Descent(Campaign &campaign, Influence &start, const OpenOutcome &goal, std::size_t index)
      : campaign(campaign), start(start), goal(goal), index(index) {}

  void run() {
    start.keepEqualitiesBefore(index);
    const Point nearest = improve({start.input.words, fitnessOf(start.trace.logs)}, index, {});
    if (!campaign.isOpen(goal.probe))
      return;
    tryEveryByte(nearest.words);
    jumpAndMend();
  }

private:
  Wide distanceTo(const Log &log, ProbeId outcome) const {
    const model::Atom &atom = campaign.context.probes.atoms[log.atom];
    if (outcome != noId && outcomeOf(atom, log) == outcome)
      return 0;
    if (!isNumeric(log))
      return Wide{log.distance} + 1;
    return magnitudeOf(differenceFor(atom, log, outcome) - differenceOf(log)) + 1;
  }

  Fitness fitnessOf(std::span<const Log> logs) const {
    Fitness best;
    for (const Log &log : logs)
      if (log.atom == goal.atom)
        best = std::min(best, {0, distanceTo(log, goal.probe)});
    const model::ProbeTable &probes = campaign.context.probes;
    const std::size_t at = firstDivergence(probes, start.trace.logs, logs);
    if (best.missing == 0 || at >= std::min(index, logs.size()))
      return best;
    const Log &wanted = start.trace.logs[at];
    if (logs[at].atom != wanted.atom)
      return best;
    return {index - at, distanceTo(logs[at], outcomeOf(probes.atoms[wanted.atom], wanted))};
  }

  std::vector<Fitness> evaluate(const std::vector<Words> &candidates) {
    std::vector<Fitness> fitnesses(candidates.size());
    start.traceMended(candidates, descentName, [&](const Result &result) {
      fitnesses[result.test] = fitnessOf(result.logs);
    });
    return fitnesses;
  }

  /// The finest move of each scalar that bears on the evaluation, or else of any scalar.
  std::vector<const Move *> movesFor(std::size_t evaluation, const Move &fixed) {
    std::vector<const Move *> chosen;
    const auto consider = [&](const Move &move) {
      const auto isFiner = [&](const Move *other) {
        return other->terms.size() == move.terms.size() && other->sharesScalarWith(move);
      };
      if (!move.terms.empty() && !move.sharesScalarWith(fixed) &&
          std::ranges::none_of(chosen, isFiner))
        chosen.push_back(&move);
    };
    const auto bears = [&](const Move &move) {
      return std::ranges::any_of(start.slopes[evaluation], [&](const Slope &slope) {
        return start.moves[slope.move].sharesScalarWith(move);
      });
    };
    const bool anyBears = !start.slopes[evaluation].empty() && !campaign.context.random.oneIn(4);
    for (const Move &move : start.moves)
      if (!anyBears || bears(move))
        consider(move);
    while (chosen.size() > maxMovesPerRound)
      chosen.erase(chosen.begin() + campaign.context.random.below(chosen.size()));
    return chosen;
  }

  unsigned widthOf(const Move &move) const {
    const Move::Term &term = move.terms.front();
    const model::Shape &shape = start.shapeOf(term.scalar);
    const unsigned bits = shape.kind == model::ShapeKind::Real ? 64 : shape.bits;
    return std::max<int>(1, bits - std::countr_zero(static_cast<Word>(term.step)));
  }

  /// Narrows in on the best number of steps, which lies within `reach` of `steps`.
  Point refine(const Words &origin, const Move &move, Wide steps, Wide reach, Point best) {
    while (reach > 0 && best.fitness.distance > 0 && !campaign.context.budget.isSpent()) {
      const Wide stride = std::max<Wide>(1, reach / (pointsPerRefinement / 2));
      std::vector<Words> candidates;
      for (int i = 0; i <= pointsPerRefinement; ++i)
        candidates.push_back(
            start.moved(origin, move, steps + (i - pointsPerRefinement / 2) * stride));
      const std::vector<Fitness> fitnesses = evaluate(candidates);
      const auto least = std::ranges::min_element(fitnesses) - fitnesses.begin();
      if (fitnesses[least] < best.fitness) {
        best = {std::move(candidates[least]), fitnesses[least]};
        steps += (least - pointsPerRefinement / 2) * stride;
      }
      reach = stride == 1 ? 0 : stride;
    }
    return best;
  }

  /// Tries steps of every size along every move, and follows the best.
  Point lineSearch(const Point &from, const std::vector<const Move *> &moves) {
    std::vector<Words> candidates;
    std::vector<std::pair<const Move *, Wide>> ladder;
    for (const Move *move : moves)
      for (unsigned bit = 0; bit < widthOf(*move); ++bit)
        for (const Wide steps : {Wide{1} << bit, -(Wide{1} << bit)}) {
          candidates.push_back(start.moved(from.words, *move, steps));
          ladder.emplace_back(move, steps);
        }
    const std::vector<Fitness> fitnesses = evaluate(candidates);
    const auto least = std::ranges::min_element(fitnesses) - fitnesses.begin();
    if (fitnesses.empty() || fitnesses[least] >= from.fitness)
      return from;
    const auto [move, steps] = ladder[least];
    return refine(from.words, *move, steps, magnitudeOf(steps),
                  {std::move(candidates[least]), fitnesses[least]});
  }

  Point improve(Point point, std::size_t evaluation, const Move &fixed) {
    for (int round = 0; round < maxLineSearches && campaign.isOpen(goal.probe); ++round) {
      if (point.fitness.missing <= index)
        evaluation = index - point.fitness.missing;
      Point next = lineSearch(point, movesFor(evaluation, fixed));
      if (next.fitness >= point.fitness)
        break;
      point = std::move(next);
    }
    return point;
  }

  /// A byte that goes through a table or a class test has no slope to follow.
  void tryEveryByte(const Words &words) {
    std::vector<Words> candidates;
    for (const Move *move : movesFor(index, {}))
      if (start.shapeOf(move->terms.front().scalar).bits == 8 && candidates.size() < 1024)
        for (int steps = 1; steps < 256; ++steps)
          candidates.push_back(start.moved(words, *move, steps));
    start.runMended(std::move(candidates), descentName);
  }

  /// Makes the goal's own condition true whatever that breaks, then mends the way to it with the
  /// other inputs.
  void jumpAndMend() {
    const Log &log = start.trace.logs[index];
    if (!isNumeric(log) || start.slopes[index].empty())
      return;
    const Wide change = differenceFor(campaign.context.probes.atoms[goal.atom], log, goal.probe) -
                        differenceOf(log);
    for (std::size_t jump = 0; jump < maxJumps && campaign.isOpen(goal.probe); ++jump) {
      const Slope &slope = campaign.context.random.pick(start.slopes[index]);
      const Move &move = start.moves[slope.move];
      if (move.terms.empty())
        continue;
      Words landing = start.moved(start.input.words, move, change / slope.perStep + jump);
      const Fitness fitness = evaluate({landing}).front();
      improve({std::move(landing), fitness}, index, move);
    }
  }

  Campaign &campaign;
  Influence &start;
  const OpenOutcome goal;
  /// Where the start's trace comes nearest to the goal.
  const std::size_t index;
};

} // namespace

void descend(Campaign &campaign, Influence &start, const OpenOutcome &goal) {
  const std::vector<Log> &logs = start.trace.logs;
  std::optional<std::size_t> nearest;
  const auto rank = [&](std::size_t i) {
    return std::pair(start.slopes[i].empty(), logs[i].distance);
  };
  for (std::size_t i = 0; i < logs.size(); ++i)
    if (logs[i].atom == goal.atom && (!nearest || rank(i) < rank(*nearest)))
      nearest = i;
  if (nearest)
    Descent(campaign, start, goal, *nearest).run();
}

} // namespace rbt::search
