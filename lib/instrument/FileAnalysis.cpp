#include "FileAnalysis.h"

#include "declarations/Doubts.h"
#include "facts/Finders.h"
#include "hardware/Hardware.h"
#include "sites/Digests.h"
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
  std::map<std::uint32_t, TextRange> extents;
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
                            findResultUses, findNullChecks, findKindChecks})
      find({evaluation, declarations, sources, analysis.uses});
    const TextRange text = file.rangeOf(*writtenBody(*definition));
    BodySites &found = bodies[text.begin];
    const clang::FunctionDecl *pattern = definition->getTemplateInstantiationPattern();
    extents[text.begin] = {
        std::min(text.begin, file.offsetOf((pattern ? pattern : definition)->getBeginLoc())),
        text.end};
    findSites(file, *definition, settings.probing, found);
    spareFromSanitizer(file, *definition, underSanitizer, found);
  }
  if (settings.probing != Probing::Counts)
    findHardware(file, readings.build, definitions, declarations, analysis);
  if (readings.build.isForeign)
    analysis.layoutChecks = layoutChecksOf(file);
  const auto ranges = llvm::make_second_range(extents);
  for (auto &&[found, digest] : llvm::zip(llvm::make_second_range(bodies),
                                          digestsOf(expansion, {ranges.begin(), ranges.end()}))) {
    found.body.digest = digest;
    std::move(found).placeIn(analysis, file);
  }
  return analysis;
}

} // namespace rbt::instrument
