#include "parse/Errors.h"

#include <clang/Basic/SourceManager.h>

namespace rbt::instrument {

void ErrorCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                      const clang::Diagnostic &info) {
  if (level < clang::DiagnosticsEngine::Error)
    return;
  llvm::SmallString<128> message;
  info.FormatDiagnostic(message);
  Error &error = errors.emplace_back();
  error.diagnostic.message = message.str();
  if (info.getLocation().isInvalid() || !info.hasSourceManager())
    return;
  const clang::SourceManager &sources = info.getSourceManager();
  const clang::SourceLocation location = sources.getFileLoc(info.getLocation());
  if (const clang::PresumedLoc where = sources.getPresumedLoc(location); where.isValid())
    error.diagnostic.place = {where.getFilename(), where.getLine(), where.getColumn()};
  if (sources.isWrittenInMainFile(location))
    error.offset = sources.getFileOffset(location);
}

std::vector<model::Diagnostic> ErrorCollector::diagnostics(const model::SourceFile &source) const {
  constexpr std::size_t maxShown = 10;
  if (errors.empty())
    return {};
  std::vector<model::Diagnostic> shown;
  for (const Error &error : llvm::ArrayRef(errors).take_front(maxShown))
    shown.push_back(error.diagnostic);
  shown.push_back(
      {model::Severity::Note, {source.path}, "this source does not compile with its flags"});
  return shown;
}

} // namespace rbt::instrument
