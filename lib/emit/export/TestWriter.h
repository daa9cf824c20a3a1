// Kept tests as code.
#pragma once

#include "../Program.h"
#include "SourceTree.h"
#include "rbt/model/Suite.h"

namespace rbt::emit {

/// Throws Unsupported if the test no longer fits its unit.
model::Value inputOf(const model::ShapeTable &shapes, const model::Unit &unit,
                     const model::Test &test);

/// Whether the exported test of a failure is red.
enum class Showing { Always, UnderSanitizers, UnderLeakSanitizer, OnlyInReplay };

/// For a failing test among its unit's `tests`.
Showing showingOf(const model::Test &test, const std::vector<model::Test> &tests);

class TestWriter {
public:
  TestWriter(GeneratedFiles &files, const SourceTree &tree) : files(files), tree(tree) {}

  /// Adds one of the unit's `tests` to the file of the program's source. Throws Unsupported.
  void write(const model::Unit &unit, const TestProgram &program, const model::Test &test,
             const std::vector<model::Test> &tests);

private:
  const std::string &suiteOf(const model::Unit &unit);
  /// Without the outputs that are of this checkout or of this build.
  Recording recordingOf(const model::Unit &unit, const TestProgram &program,
                        const model::Test &test);

  GeneratedFiles &files;
  const SourceTree &tree;
  std::map<std::string, std::string> suites;
};

} // namespace rbt::emit
