// Clang's errors as rbt's diagnostics.
#pragma once

#include "rbt/model/Program.h"

#include <clang/Basic/Diagnostic.h>

namespace rbt::instrument {

class ErrorCollector : public clang::DiagnosticConsumer {
public:
  struct Error {
    model::Diagnostic diagnostic;
    /// Where it is in the main file, if it is there.
    std::optional<std::uint32_t> offset;
  };

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override;

  /// The first few errors, and a note that names the source; empty if there are none.
  std::vector<model::Diagnostic> diagnostics(const model::SourceFile &source) const;

  std::vector<Error> errors;
};

} // namespace rbt::instrument
