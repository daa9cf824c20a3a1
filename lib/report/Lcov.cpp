// The tracefile that geninfo(1) describes.
#include "Coverage.h"
#include "Wording.h"
#include "Writers.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

namespace rbt::report {
namespace {

using namespace model;

struct LineRecord {
  std::uint64_t hits = 0;
  /// How often each outcome was taken, for each condition or switch.
  std::map<AtomId, std::vector<std::uint64_t>> conditions;
};
using LineRecords = std::map<std::uint32_t, LineRecord>;

bool wasDecided(const std::vector<std::uint64_t> &outcomes) {
  return std::ranges::max(outcomes) > 0;
}

/// genhtml demands that a line with branches is hit just when one of them is taken. So all the ways
/// out of a switch are on its first line, and a line on which no condition was decided is not hit.
LineRecords lineRecords(const Results &results, const std::string &path, const FileCoverage &file) {
  const ProbeTable &table = results.probes;
  LineRecords lines;
  for (const auto &[number, line] : file.lines) {
    lines[number].hits = line.hits;
    for (const ProbeId id : line.branches) {
      const AtomId atom = table.probes[id].atom;
      const bool isCase = atom != noId && table.atoms[atom].op == AtomOperator::Switch &&
                          table.atoms[atom].place.file == path && table.atoms[atom].place.line;
      lines[isCase ? table.atoms[atom].place.line : number].conditions[atom].push_back(
          results.hits[id]);
    }
  }
  for (auto &[number, line] : lines) {
    std::uint64_t taken = 0;
    for (const auto &[atom, outcomes] : line.conditions)
      taken = std::max(taken, std::ranges::max(outcomes));
    if (!line.conditions.empty())
      line.hits = taken ? std::max(line.hits, taken) : 0;
  }
  return lines;
}

struct FunctionRecord {
  const Body *body = nullptr;
  std::uint64_t hits = 0;
};

/// genhtml gives a function the lines up to the next one, and demands that it is hit just when one
/// of them is. One that never ran and lies inside another therefore counts as a part of that.
std::vector<FunctionRecord> functionRecords(const Results &results, const FileCoverage &file,
                                            const LineRecords &lines) {
  std::map<std::uint32_t, std::vector<FunctionRecord>> starting;
  for (const BodyId id : file.bodies) {
    const Body &body = results.probes.bodies[id];
    starting[body.place.line].push_back({&body, results.hits[body.entry]});
  }
  std::vector<FunctionRecord> functions;
  bool isLineHit = false;
  for (const auto &[number, line] : llvm::reverse(lines)) {
    isLineHit |= line.hits > 0;
    const auto here = starting.find(number);
    if (here == starting.end() ||
        (isLineHit && llvm::none_of(here->second, std::mem_fn(&FunctionRecord::hits))))
      continue;
    for (const FunctionRecord &function : llvm::reverse(here->second))
      functions.push_back({function.body, isLineHit ? function.hits : 0});
    isLineHit = false;
  }
  std::ranges::reverse(functions);
  return functions;
}

/// lcov ends a name at a comma, and takes functions of one name to be the same.
std::string functionText(const std::vector<FunctionRecord> &functions) {
  std::string places, counts;
  std::set<std::string> used;
  for (const auto &[body, hits] : functions) {
    std::string name = printable(body->name);
    std::ranges::replace(name, ',', ';');
    while (!used.insert(name).second)
      name += fmt::format(":{}", body->place.line);
    places += fmt::format("FN:{},{}\n", body->place.line, name);
    counts += fmt::format("FNDA:{},{}\n", hits, name);
  }
  return places + counts +
         fmt::format("FNF:{}\nFNH:{}\n", functions.size(),
                     llvm::count_if(functions, std::mem_fn(&FunctionRecord::hits)));
}

/// Each condition is a block. "-" says that the condition was never evaluated.
std::string branchText(std::uint32_t number, const LineRecord &line) {
  std::string text;
  std::size_t block = 0;
  for (const auto &[atom, outcomes] : line.conditions) {
    for (std::size_t branch = 0; branch < outcomes.size(); ++branch)
      text += fmt::format("BRDA:{},{},{},{}\n", number, block, branch,
                          wasDecided(outcomes) ? std::to_string(outcomes[branch]) : "-");
    ++block;
  }
  return text;
}

} // namespace

std::string toLcov(const Results &results) {
  std::string text;
  for (const auto &[path, file] : coverageByFile(results)) {
    const LineRecords lines = lineRecords(results, path, file);
    text += "TN:\nSF:" + path + "\n" + functionText(functionRecords(results, file, lines));
    for (const auto &[number, line] : lines)
      text += branchText(number, line);
    text += fmt::format("BRF:{}\nBRH:{}\n", file.branches.total, file.branches.covered);
    std::size_t linesHit = 0;
    for (const auto &[number, line] : lines) {
      text += fmt::format("DA:{},{}\n", number, line.hits);
      linesHit += line.hits > 0;
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), linesHit);
  }
  return text;
}

} // namespace rbt::report
