#include "Covered.h"

#include "rbt/model/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <map>

namespace rbt::search {
namespace {

struct TracedLine {
  bool hasRun = false;
  /// Whether each was taken, by its block and number. A file may have several records.
  llvm::StringMap<bool> branches;
};
using TracedFile = std::map<std::uint32_t, TracedLine>;

std::map<std::string, TracedFile> readLcov(const std::string &path) {
  const std::string bytes = model::readBytes(path);
  llvm::StringRef text = bytes;
  text.consume_front("\xEF\xBB\xBF");
  std::map<std::string, TracedFile> files;
  TracedFile *file = nullptr;
  std::uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    line = line.trim();
    if (line.consume_front("SF:"))
      file = &files[std::filesystem::path(
                        llvm::sys::path::convert_to_slash(line, llvm::sys::path::Style::windows))
                        .lexically_normal()];
    const bool isBranch = line.consume_front("BRDA:");
    if (!isBranch && !line.consume_front("DA:"))
      continue;
    const auto [place, rest] = line.split(',');
    const llvm::StringRef count = isBranch ? rest.rsplit(',').second : rest.split(',').first;
    std::uint32_t at = 0;
    if (!file || !llvm::to_integer(place, at, 10) || count.empty() ||
        count.find_first_not_of("0123456789-.e+") != llvm::StringRef::npos)
      throw model::InputError({path, number}, file ? "expected a line's number and a count"
                                                   : "this record has no SF: line before it");
    (isBranch ? (*file)[at].branches[rest.rsplit(',').first] : (*file)[at].hasRun) |=
        count != "0" && count != "-";
  }
  std::erase_if(files, [](const auto &each) { return each.second.empty(); });
  return files;
}

/// The trace may come from another checkout, so the file with the longest common ending is meant.
const TracedFile *recordOf(const std::filesystem::path &source,
                           const std::map<std::string, TracedFile> &files) {
  const std::vector<std::filesystem::path> own(source.begin(), source.end());
  const TracedFile *best = nullptr;
  std::ptrdiff_t longest = 0;
  for (const auto &[name, file] : files) {
    const std::filesystem::path traced = name;
    const std::vector<std::filesystem::path> parts(traced.begin(), traced.end());
    const std::ptrdiff_t common =
        std::mismatch(own.rbegin(), own.rend(), parts.rbegin(), parts.rend()).first - own.rbegin();
    if (common >= longest)
      best = common > longest ? &file : nullptr;
    longest = std::max(longest, common);
  }
  return best;
}

} // namespace

std::vector<bool> coveredInLcov(const std::string &path, const model::ProbeTable &table) {
  const std::map<std::string, TracedFile> files = readLcov(path);
  std::map<std::string, const TracedFile *> records;
  for (const model::Body &body : table.bodies)
    if (!records.contains(body.place.file))
      records[body.place.file] = recordOf(body.place.file, files);
  if (llvm::none_of(llvm::make_second_range(records), std::identity()))
    throw model::InputError({path}, "it has no lcov record of any of the sources");
  std::vector<bool> covered;
  covered.reserve(table.probes.size());
  for (const model::Probe &probe : table.probes) {
    const TracedFile *file = records[probe.place.file];
    const auto line = file ? file->find(probe.place.line) : TracedFile::const_iterator();
    // A line that the trace lacks has no code of its own there.
    covered.push_back(file && (line == file->end() ||
                               (line->second.hasRun &&
                                (probe.kind != model::ProbeKind::Branch ||
                                 llvm::all_of(line->second.branches,
                                              [](const auto &branch) { return branch.second; })))));
  }
  return covered;
}

} // namespace rbt::search
