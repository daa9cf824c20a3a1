// The tracefile that geninfo(1) describes.
#include "Coverage.h"
#include "Wording.h"
#include "Writers.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rbt::report {
namespace {

using namespace model;

/// lcov ends a name at a comma, and takes functions of one name to be the same.
std::string functionRecords(const Results &results, const FileCoverage &file) {
  std::string places, counts;
  std::set<std::string> used;
  for (const BodyId id : file.bodies) {
    const Body &body = results.probes.bodies[id];
    std::string name = printable(body.name);
    std::ranges::replace(name, ',', ';');
    while (!used.insert(name).second)
      name += fmt::format(":{}", body.place.line);
    places += fmt::format("FN:{},{}\n", body.place.line, name);
    counts += fmt::format("FNDA:{},{}\n", results.hits[body.entry], name);
  }
  return places + counts +
         fmt::format("FNF:{}\nFNH:{}\n", file.functions.total, file.functions.covered);
}

/// Each condition is a block. "-" says that the condition was never evaluated.
std::string branchRecords(const Results &results, std::uint32_t number, const LineCoverage &line) {
  std::map<AtomId, std::vector<std::uint64_t>> conditions;
  for (const ProbeId id : line.branches)
    conditions[results.probes.probes[id].atom].push_back(results.hits[id]);
  std::string text;
  std::size_t block = 0;
  for (const auto &[atom, outcomes] : conditions) {
    const bool evaluated = std::ranges::max(outcomes) > 0;
    for (std::size_t branch = 0; branch < outcomes.size(); ++branch)
      text += fmt::format("BRDA:{},{},{},{}\n", number, block, branch,
                          evaluated ? std::to_string(outcomes[branch]) : "-");
    ++block;
  }
  return text;
}

} // namespace

std::string toLcov(const Results &results) {
  std::string text;
  for (const auto &[path, file] : coverageByFile(results)) {
    text += "TN:\nSF:" + path + "\n" + functionRecords(results, file);
    for (const auto &[number, line] : file.lines)
      text += branchRecords(results, number, line);
    text += fmt::format("BRF:{}\nBRH:{}\n", file.branches.total, file.branches.covered);
    for (const auto &[number, line] : file.lines)
      text += fmt::format("DA:{},{}\n", number, line.hits);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(), file.linesHit());
  }
  return text;
}

} // namespace rbt::report
