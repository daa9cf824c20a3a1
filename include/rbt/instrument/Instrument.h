// All that sees Clang's AST. A file is preprocessed, and the expanded text is parsed and edited,
// so that decisions inside macros count and no edit meets half a macro.
#pragma once

#include "rbt/instrument/Build.h"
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
  /// An index of InstrumentedFile::bodyKeys, if the edit is in a body. @H stands for a hook's code,
  /// and @C for the check of annotations.
  model::BodyId body = model::noId;
  /// The line of the statement that the hook precedes; 0 at the body's entry. For @C, the anchor.
  std::uint32_t line = 0;
  /// It is one of the two around a body, for the entry's probe and hook.
  bool framesBody = false;
};

struct InstrumentedFile {
  std::string expanded;
  /// In the order of the text.
  std::vector<Edit> edits;
  std::vector<std::string> bodyKeys;
  Fidelity fidelity;
  /// Those that no instrumented file gives a symbol, each in the first file that has it.
  std::vector<InlineOnly> inlineOnly;
  /// For a foreign source: static assertions of how rbt lays out its types, or why Clang cannot
  /// compile it. Each assertion's message is `layoutMark` and a type.
  std::string layoutChecks;
  std::optional<Complaint> failure;
};

inline constexpr std::string_view layoutMark = "rbt lays out differently: ";

struct Analysis {
  model::ProbeTable probes;
  /// One for each source of the program; empty for those that are only linked.
  std::vector<InstrumentedFile> files;
};

struct AnalysisOptions {
  /// The values of these macros join the program's constants.
  std::vector<std::string> macroNames;
  /// Where each file's analysis is kept until it or a file that it includes changes; may be empty.
  std::string cacheFolder;
  unsigned jobs = 1;
  /// Called with the path of each file that is parsed, from one thread at a time.
  std::function<void(const std::string &)> onParse;
  /// One for each source, or none if all are built as Clang takes their flags.
  std::vector<Build> builds;
};

/// Finds the probes of `program.sources` and fills in the program's declarations.
/// A native source that does not compile is an InputError. The builds of one file must be
/// neighbours.
Analysis analyse(model::Program &program, const AnalysisOptions &options);

/// For each source, whether an earlier build of the same file has the same code.
std::vector<bool> findRepeats(const std::vector<model::SourceFile> &sources,
                              const AnalysisOptions &options);

struct LinkedFile {
  /// To be compiled in place of the source, where Clang would make other code of that.
  std::optional<std::string> expanded;
  Fidelity fidelity;
};

/// For sources that get no probes. A doubt about a function is also one about its callers there.
std::vector<LinkedFile> readLinkedFiles(const std::vector<model::SourceFile> &sources,
                                        const AnalysisOptions &options);

/// A source with no probes, which reaches its hardware through the runtime. Any compiler takes it.
struct DetachedFile {
  std::string text;
  /// The user's files that it is made of.
  std::vector<std::string> inputs;
};
DetachedFile detach(const model::SourceFile &source, const Build &build);

/// For each of the compiler's errors in rendered text, leaves the body that has it as it was
/// written, but for its entry, and lists it as unprobed. Gives these new entries of the list.
std::vector<model::Unprobed> withdrawProbes(Analysis &analysis, std::string_view compilerOutput);

/// Code to put into bodies, by Body::key. Neither kind goes into the lambdas of a body.
struct Hooks {
  /// Statements to run on entry, before the body's first probe.
  std::map<std::string, std::string> atEntry;
  /// An expression to evaluate before each statement, and so after the one before it; what the last
  /// statement leaves is for the check at the function's exit. It can name what `atEntry` declares.
  std::map<std::string, std::string> betweenStatements;
  /// An expression of type void, by the body and model::Annotation::anchor. With the anchor after
  /// that one it runs at the head of each turn of the loop there, and can name `rbt_turn`.
  std::map<std::pair<std::string, std::uint32_t>, std::string> atAnnotations;
};

/// The text with its probes. In `betweenStatements`, RBT_LINE stands for the statement's line.
std::string render(const InstrumentedFile &file, const Hooks &hooks);

/// The flags with which Clang compiles the source itself.
std::vector<std::string> flagsForSourceText(const model::SourceFile &source);

/// The flags that compile a source's expanded text: its own, less those of the preprocessor.
std::vector<std::string> flagsForExpandedText(const model::SourceFile &source);

} // namespace rbt::instrument
