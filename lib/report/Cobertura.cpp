// Cobertura's coverage-04 format: a package for each folder and a class for each file.
#include "Coverage.h"
#include "Provenance.h"
#include "Wording.h"
#include "Writers.h"
#include "Xml.h"

#include <fmt/format.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

namespace rbt::report {
namespace {

using namespace model;

/// Some lines, as XML and as counts.
struct CoberturaPart {
  std::string xml;
  Counts lines;
  Counts branches;

  void include(const CoberturaPart &inner, const std::string &element) {
    xml += element;
    add(lines, inner.lines);
    add(branches, inner.branches);
  }

  XmlAttributes withRates(XmlAttributes attributes) const {
    const auto rate = [](const Counts &counts) {
      return fmt::format("{:.4f}", counts.total ? 1.0 * counts.covered / counts.total : 1.0);
    };
    attributes.insert(
        attributes.end(),
        {{"line-rate", rate(lines)}, {"branch-rate", rate(branches)}, {"complexity", "0"}});
    return attributes;
  }
};

CoberturaPart linesBetween(const Results &results, const FileCoverage &file, std::uint32_t first,
                           std::uint32_t last) {
  CoberturaPart part;
  for (auto at = file.lines.lower_bound(first); at != file.lines.end() && at->first <= last; ++at) {
    const auto &[number, line] = *at;
    const auto total = static_cast<std::uint32_t>(line.branches.size());
    const auto taken = static_cast<std::uint32_t>(
        std::ranges::count_if(line.branches, [&](ProbeId id) { return results.hits[id] > 0; }));
    XmlAttributes attributes = {{"number", std::to_string(number)},
                                {"hits", std::to_string(line.hits)},
                                {"branch", total ? "true" : "false"}};
    if (total)
      attributes.emplace_back("condition-coverage",
                              fmt::format("{}% ({}/{})", 100 * taken / total, taken, total));
    part.include({"", {1, line.hits > 0}, {total, taken}}, xmlElement("line", attributes));
  }
  return part;
}

std::string methodsOf(const Results &results, const FileCoverage &file) {
  std::string methods;
  for (const BodyId id : file.bodies) {
    const Body &body = results.probes.bodies[id];
    const CoberturaPart part = linesBetween(results, file, body.place.line, body.endLine);
    // Consumers tell overloads apart by their signatures.
    const std::string signature = fmt::format("(line {})", body.place.line);
    methods += xmlElement("method", part.withRates({{"name", body.name}, {"signature", signature}}),
                          xmlElement("lines", {}, part.xml));
  }
  return xmlElement("methods", {}, methods);
}

} // namespace

std::string toCobertura(const Results &results) {
  std::map<std::string, CoberturaPart> packages;
  for (const auto &[path, file] : coverageByFile(results)) {
    const std::string name = shortPath(path);
    const CoberturaPart part = linesBetween(results, file, 0, noId);
    packages[llvm::sys::path::parent_path(name).str()].include(
        part, xmlElement("class", part.withRates({{"name", name}, {"filename", name}}),
                         methodsOf(results, file) + xmlElement("lines", {}, part.xml)));
  }
  CoberturaPart whole;
  for (const auto &[folder, part] : packages)
    whole.include(part,
                  xmlElement("package", part.withRates({{"name", folder.empty() ? "." : folder}}),
                             xmlElement("classes", {}, part.xml)));
  const std::string source =
      xmlElement("source", {}, xmlText(std::filesystem::current_path().string()));
  return xmlDeclaration +
         xmlElement("coverage",
                    whole.withRates({{"lines-covered", std::to_string(whole.lines.covered)},
                                     {"lines-valid", std::to_string(whole.lines.total)},
                                     {"branches-covered", std::to_string(whole.branches.covered)},
                                     {"branches-valid", std::to_string(whole.branches.total)},
                                     {"version", provenanceLine(results)},
                                     {"timestamp", std::to_string(std::time(nullptr))}}),
                    xmlElement("sources", {}, source) + xmlElement("packages", {}, whole.xml));
}

} // namespace rbt::report
