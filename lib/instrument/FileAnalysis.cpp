#include "FileAnalysis.h"

#include "declarations/Declarations.h"
#include "pointers/PointerUses.h"
#include "sites/Sites.h"

namespace rbt::instrument {

FileAnalysis analyseFile(const model::SourceFile &source, const Expansion &expansion,
                         const FileSettings &settings) {
  ParsedFile file(source, expansion);
  FileAnalysis analysis;
  Declarations declarations(file, settings.scope, analysis);
  // By where the text is, which all the instantiations of a template share.
  std::map<std::uint32_t, BodySites> bodies;
  for (const clang::FunctionDecl *definition : declarations.collect()) {
    file.noteFolds(*definition);
    const Evaluation evaluation(*definition);
    findReferences(evaluation, declarations);
    findPointerUses(evaluation, declarations, analysis.pointers);
    BodySites &found = bodies[file.offsetOf(writtenBody(*definition)->getBeginLoc())];
    findSites(file, *definition, settings.logsOperands, found);
  }
  for (auto &[offset, found] : bodies)
    std::move(found).placeIn(analysis, file);
  return analysis;
}

} // namespace rbt::instrument
