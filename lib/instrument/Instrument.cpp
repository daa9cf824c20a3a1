#include "rbt/instrument/Instrument.h"

#include "Declarations.h"
#include "Sites.h"

#include <deque>
#include <future>

namespace rbt::instrument {
namespace {

InstrumentedFile probeFile(const ParsedFile &file,
                           const std::vector<const clang::FunctionDecl *> &definitions,
                           ProbeNumbering &numbering) {
  // By where the text is, which all the instantiations of a template share.
  std::map<std::uint32_t, BodySites> bodies;
  for (const clang::FunctionDecl *definition : definitions) {
    BodySites &found = bodies[file.offsetOf(definition->getBody()->getBeginLoc())];
    if (found.body.key.empty()) {
      found.body.key = file.bodyKey(*definition);
      found.body.name = found.body.key.substr(0, found.body.key.find('@'));
      found.body.place = file.placeOf(definition->getLocation());
    }
    findSites(file, *definition, found);
  }
  InstrumentedFile instrumented{file.expanded().str()};
  for (const auto &[offset, found] : bodies)
    numbering.add(file, found, instrumented.edits);
  return instrumented;
}

} // namespace

Analysis analyse(model::Program &program, const AnalysisOptions &options) {
  const std::vector<model::SourceFile> sources = program.sources;
  Analysis analysis;
  ProbeNumbering numbering(analysis.probes);
  Linkage linkage;
  // Files are parsed `jobs` at a time and read in order, so that ids do not depend on timing.
  std::deque<std::future<std::unique_ptr<ParsedFile>>> parsing;
  for (model::SourceId id = 0; id < sources.size(); ++id) {
    while (parsing.size() < options.jobs && id + parsing.size() < sources.size())
      parsing.push_back(std::async(std::launch::async, [&, next = id + parsing.size()] {
        return sources[next].instrumented
                   ? std::make_unique<ParsedFile>(sources[next], options.macroNames)
                   : nullptr;
      }));
    if (sources[id].instrumented)
      options.onParse(sources[id].path);
    const std::unique_ptr<ParsedFile> file = parsing.front().get();
    parsing.pop_front();
    analysis.files.push_back(
        file ? probeFile(*file, Declarations(*file, id, program, linkage).collect(), numbering)
             : InstrumentedFile());
  }
  propagateUses(program, linkage);
  return analysis;
}

} // namespace rbt::instrument
