#include "FileAnalysis.h"

#include "declarations/Doubts.h"
#include "facts/Finders.h"
#include "sites/OwnChecks.h"

namespace rbt::instrument {

FileAnalysis analyseFile(const model::SourceFile &source, const Expansion &expansion,
                         const FileSettings &settings, const Readings &readings,
                         const std::vector<Deviation> &deviations) {
  ParsedFile file(source, expansion);
  FileAnalysis analysis;
  analysis.declared.inclusions = expansion.inclusions;
  Declarations declarations(file, settings.scope, analysis);
  // By where the text is, which all the instantiations of a template share.
  std::map<std::uint32_t, BodySites> bodies;
  const std::vector<const clang::FunctionDecl *> definitions = declarations.collect();
  analysis.doubts = findDoubts(file, declarations, definitions, readings.build, deviations);
  const Differences underSanitizer =
      readings.sanitized && settings.probing == Probing::SearchAndCheck
          ? differencesOf(expansion, *readings.sanitized)
          : Differences();
  for (const clang::FunctionDecl *definition : definitions) {
    file.noteFolds(*definition);
    const Evaluation evaluation(*definition);
    findReferences(evaluation, declarations);
    const ValueSources sources(evaluation, declarations);
    for (const auto find : {findPointerUses, findNumberUses, findObjectUses, findStructureUses,
                            findResultUses, findNullChecks})
      find({evaluation, declarations, sources, analysis.uses});
    BodySites &found = bodies[file.offsetOf(writtenBody(*definition)->getBeginLoc())];
    findSites(file, *definition, settings.probing, found);
    spareFromSanitizer(file, *definition, underSanitizer, found);
  }
  for (auto &[offset, found] : bodies)
    std::move(found).placeIn(analysis, file);
  return analysis;
}

} // namespace rbt::instrument
