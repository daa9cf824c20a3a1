// All that sees Clang's AST. A file is preprocessed, and the expanded text is parsed and edited,
// so that decisions inside macros count and no edit meets half a macro.
#pragma once

#include "rbt/model/Probes.h"
#include "rbt/model/Program.h"

#include <functional>
#include <map>

namespace rbt::instrument {

/// An insertion into, or a replacement in, the expanded text.
struct Edit {
  std::uint32_t offset = 0;
  std::uint32_t removed = 0;
  /// Orders the edits at one offset: what closes comes first, and wrappers nest.
  std::int64_t order = 0;
  std::string text;
  /// For the edit at a body's entry, the body's key.
  std::string entryOf;
};

struct InstrumentedFile {
  std::string expanded;
  std::vector<Edit> edits;
};

struct Analysis {
  model::ProbeTable probes;
  /// One for each source of the program; empty for those that are only linked.
  std::vector<InstrumentedFile> files;
};

/// Finds the probes of `program.sources` and fills in the program's declarations. The values of
/// the macros in `macroNames` join its constants. A source that does not compile is an InputError.
Analysis analyse(model::Program &program, const std::vector<std::string> &macroNames, unsigned jobs,
                 const std::function<void(const std::string &)> &progress);

/// The text with its probes. `entryCode` has statements to run at the entry of bodies, by key.
std::string render(const InstrumentedFile &file, const std::map<std::string, std::string> &entryCode);

/// The flags that compile a source's expanded text: its own, less those of the preprocessor.
std::vector<std::string> flagsForExpandedText(const model::SourceFile &source);

} // namespace rbt::instrument
