// rbt-instrument as a library call: from a user's project to a target that can be searched.
#pragma once

#include "rbt/model/OutFolder.h"
#include "rbt/model/Program.h"

#include <functional>
#include <string>
#include <vector>

namespace rbt::prepare {

struct Options {
  /// A compile_commands.json or its folder; empty when `compileFlags` serve every source.
  std::string database;
  std::vector<std::string> sources;
  std::vector<std::string> compileFlags;
  std::vector<std::string> specifications;
  std::vector<std::string> linkFlags;
  /// A CMSIS-SVD file; may be empty.
  std::string svd;
  model::HarnessSettings settings;
  model::OutFolder out;
  /// 0 uses every core.
  unsigned jobs = 0;
};

struct Summary {
  std::size_t files = 0;
  std::size_t reusedFiles = 0;
  /// Those that were taken from the database to be linked, and are not among `files`.
  std::size_t linkedFiles = 0;
  std::size_t units = 0;
  std::size_t skippedUnits = 0;
  std::vector<std::string> stubbedSymbols;
  std::vector<model::Diagnostic> warnings;
};

/// Told what is being done, such as "compiling src/a.c (3 of 12)". Called one at a time.
using ProgressListener = std::function<void(const std::string &)>;

/// Writes the target and its tables into `options.out`.
Summary prepareTarget(const Options &options, const ProgressListener &progress);

/// What a target was built from. Relative paths start at `directory`.
struct Origin {
  std::string directory;
  Options options;
};
Origin originOf(const model::OutFolder &out);

/// Writes the source as exported tests build it, and a rule for Make in OUTPUT.d. `compiler` may be
/// empty. `headers` are the folders of a C library to take in place of this machine's.
void detach(const std::string &source, const std::string &compiler,
            const std::vector<std::string> &flags, const std::vector<std::string> &headers,
            const std::string &output);

/// The declarations alone. It builds and writes nothing.
model::Program readProgram(const Options &options);

} // namespace rbt::prepare
