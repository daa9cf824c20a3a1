#include "Repair.h"

namespace rbt::search {
namespace {

constexpr int repairRounds = 4;
constexpr std::size_t maxRepairs = 128;

/// The scalars in which a candidate differs from its parent. None when their layouts differ.
std::optional<Move> changesIn(const generate::Input &parent, const Words &candidate) {
  const auto isSame = [&](const generate::Node &node) {
    return parent.words[node.at] == candidate[node.at];
  };
  if (candidate.size() != parent.words.size() || !std::ranges::all_of(parent.containers, isSame))
    return std::nullopt;
  Move changes;
  for (std::uint32_t i = 0; i < parent.scalars.size(); ++i)
    if (!isSame(parent.scalars[i]))
      changes.terms.push_back({i});
  return changes;
}

} // namespace

void runWithRepair(Campaign &campaign, const Influence &parent, std::vector<Words> candidates,
                   std::size_t index, std::string_view wonBy) {
  const model::ProbeTable &probes = campaign.context.probes;
  const std::vector<Log> &path = parent.trace.logs;
  for (int round = 0; round <= repairRounds && !candidates.empty(); ++round) {
    std::vector<Words> repaired;
    const auto repair = [&](const Result &result) {
      const std::size_t at = firstDivergence(probes, path, result.logs);
      if (at >= std::min(index, result.logs.size()) || repaired.size() >= maxRepairs ||
          result.logs[at].atom != path[at].atom || !isNumeric(result.logs[at]))
        return;
      const model::Atom &atom = probes.atoms[path[at].atom];
      const Wide wanted = differenceFor(atom, path[at], outcomeOf(atom, path[at]));
      if (const auto fixed = changesIn(parent.input, candidates[result.test]))
        parent.solve(candidates[result.test], at, wanted - differenceOf(result.logs[at]), *fixed,
                     repaired);
    };
    parent.traceMended(candidates, round == 0 ? wonBy : "repair", repair);
    candidates = std::move(repaired);
  }
}

} // namespace rbt::search
