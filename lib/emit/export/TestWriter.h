// Kept tests as code.
#pragma once

#include "../harness/Driver.h"
#include "SourceTree.h"
#include "rbt/model/Suite.h"

namespace rbt::emit {

/// Whether the exported test of a failure is red.
enum class Showing { Always, UnderSanitizers, UnderLeakSanitizer, OnlyInReplay };

/// For a failing test among its unit's `tests`.
Showing showingOf(const model::Test &test, const std::vector<model::Test> &tests);

class TestWriter {
public:
  TestWriter(GeneratedFiles &files, const Context &context, const SourceTree &tree)
      : files(files), context(context), tree(tree) {}

  /// Adds one of the unit's `tests` to the file of the driver's source. Throws Unsupported.
  void write(const model::Unit &unit, const Driver &driver, const model::Test &test,
             const std::vector<model::Test> &tests);

private:
  const std::string &suiteOf(const model::Unit &unit);
  /// Without the outputs that are of this checkout or of this build.
  Recording recordingOf(const model::Unit &unit, const Driver &driver, const model::Test &test);
  bool mentionsTimeOfBuild(const Driver &driver);

  GeneratedFiles &files;
  const Context &context;
  const SourceTree &tree;
  std::map<std::string, std::string> suites;
  std::map<std::string, bool> filesWithTimeOfBuild;
};

} // namespace rbt::emit
