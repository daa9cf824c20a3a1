#include "Trimming.h"

namespace rbt::search {
namespace {

constexpr int trimRounds = 8;
constexpr std::size_t shortestTrimmed = 8;
constexpr std::size_t longestMendedBallast = 64;
constexpr std::size_t finestCut = 8;
constexpr std::size_t maxCuts = 128;

/// The input with each half, quarter or eighth of each sequence of scalars left out.
std::vector<Words> cutsOf(const model::ShapeTable &shapes, const generate::Input &input) {
  std::vector<Words> cuts;
  for (const generate::Node &node : input.containers) {
    const model::Shape &shape = shapes[node.shape];
    const Word length = input.words[node.at];
    if (shape.kind != model::ShapeKind::Sequence || !shapes[shape.element].isScalar() ||
        length == shape.minLength || cuts.size() > maxCuts)
      continue;
    for (std::size_t run = length / 2; run > length / (2 * finestCut); run /= 2)
      for (std::size_t end = length; end >= run; end -= run)
        cuts.push_back(generate::spliced(shapes, input.words, node, end - run, run, {}));
  }
  return cuts;
}

/// The same for the calls of each history, and the input with each of them left out.
void addCutsOfCalls(const model::ShapeTable &shapes, const generate::Input &input,
                    std::vector<Words> &cuts) {
  const Word *const words = input.words.data();
  for (const generate::Node &node : input.containers) {
    const model::Shape &shape = shapes[node.shape];
    if (shape.kind != model::ShapeKind::Sequence ||
        shapes[shape.element].kind != model::ShapeKind::Choice || cuts.size() > 2 * maxCuts)
      continue;
    const Word length = words[node.at];
    std::vector<const Word *> starts = {words + node.at + 1};
    while (starts.size() <= length)
      starts.push_back(generate::skipValue(shapes, shape.element, starts.back()));
    for (std::size_t run = length - shape.minLength; run > 0; run /= 2)
      for (std::size_t end = length; end >= run; end -= run) {
        Words &cut = cuts.emplace_back(words, starts[end - run]);
        cut.insert(cut.end(), starts[end], words + input.words.size());
        cut[node.at] -= run;
      }
  }
}

} // namespace

Words trim(Campaign &campaign, ChecksumMender &mender, const Entry &entry) {
  Words shortest = entry.input.words;
  std::vector<ProbeId> needed = entry.discoveries;
  // Mending makes each run of a long input dear, and short ones may never have passed the checksum.
  if (needed.empty() && mender.knowsChecksums() && shortest.size() > longestMendedBallast)
    campaign.measure({&shortest, 1}, "shrinking", [&](const Result &result) {
      for (const execute::Hit &hit : result.hits)
        needed.push_back(hit.probe);
    });
  if (needed.empty() || entry.rank != TestRank::Passing)
    return shortest;
  const auto isShorter = [&](const Result &result) {
    return result.status == Status::Clean && result.input.size() < shortest.size() &&
           std::ranges::includes(
               result.hits, needed, {},
               [](const execute::Hit &hit) -> ProbeId { return hit.probe; });
  };
  const Mending mending{.spared = mender.statesOf({&shortest, 1}).front().broken, .lengths = true};
  for (int round = 0; round < trimRounds && shortest.size() > shortestTrimmed; ++round) {
    const std::size_t before = shortest.size();
    const model::ShapeTable &shapes = campaign.context.shapes;
    const generate::Input input(shapes, campaign.shape, shortest);
    std::vector<Words> cuts = cutsOf(shapes, input);
    if (campaign.context.isInOneSearch())
      addCutsOfCalls(shapes, input, cuts);
    mender.mend(cuts, mending);
    campaign.measure(cuts, "shrinking", [&](const Result &result) {
      if (isShorter(result))
        shortest.assign(result.input.begin(), result.input.end());
    });
    if (shortest.size() == before)
      break;
  }
  if (shortest.size() < entry.input.words.size())
    campaign.measure({&shortest, 1}, "shrinking", [&](const Result &result) {
      if (result.status == Status::Clean)
        campaign.adopt(result);
    });
  return shortest;
}

} // namespace rbt::search
