// The edits that put the runtime between a file's code and its hardware. See rbt_devices.h.
#pragma once

#include "declarations/Declarations.h"

namespace rbt::instrument {

/// Fills in FileAnalysis::hardwareEdits, and what each function does with hardware.
void findHardware(const ParsedFile &file, const Build &build,
                  const std::vector<const clang::FunctionDecl *> &definitions,
                  Declarations &declarations, FileAnalysis &analysis);

/// False for assembly that only computes or delays.
bool needsStub(const ParsedFile &file, const clang::GCCAsmStmt &statement,
               const std::string &mnemonics);

/// An expression to stand for the statement, whose outputs are the test's inputs.
std::string stubOfAssembly(const ParsedFile &file, const clang::GCCAsmStmt &statement,
                           const std::string &mnemonics);

/// As InstrumentedFile::layoutChecks.
std::string layoutChecksOf(const ParsedFile &file);

} // namespace rbt::instrument
