#include "rbt/model/Runs.h"

#include <algorithm>

namespace rbt::model {
namespace {

constexpr std::size_t longestRepeatedPart = 64;
constexpr std::size_t shortestRun = 1024;

/// Of one element, once, if no repetition starts there.
Run runAt(std::span<const Word> elements, std::size_t at) {
  const std::span<const Word> rest = elements.subspan(at);
  for (std::size_t length = 1; length <= std::min(longestRepeatedPart, rest.size()); ++length) {
    const std::size_t reach = std::ranges::mismatch(rest.subspan(length), rest).in1 - rest.begin();
    if (reach >= shortestRun)
      return {at, length, reach / length};
  }
  return {at, 1, 1};
}

} // namespace

std::vector<Run> runsOf(std::span<const Word> elements) {
  std::vector<Run> runs;
  for (std::size_t at = 0; at < elements.size();) {
    const Run run = runAt(elements, at);
    if (run.times == 1 && !runs.empty() && runs.back().times == 1)
      ++runs.back().length;
    else
      runs.push_back(run);
    at += run.length * run.times;
  }
  return runs;
}

} // namespace rbt::model
