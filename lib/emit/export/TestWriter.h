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

struct WrittenTest {
  std::string suite;
  std::string name;
  /// Whole lines, as is the body.
  std::string comment;
  std::string body;

  std::string text() const;
};

class TestWriter {
public:
  TestWriter(GeneratedFiles &files, const SourceTree &tree);

  /// One of the unit's `tests`. What it needs at file scope is added to the files. Throws
  /// Unsupported.
  WrittenTest write(const model::Unit &unit, const model::Test &test,
                    const std::vector<model::Test> &tests);

private:
  /// Without the outputs that are of this checkout or of this build.
  Recording recordingOf(const model::Unit &unit, const TestProgram &program,
                        const model::Test &test);

  GeneratedFiles &files;
  const SourceTree &tree;
  std::map<std::string, std::string> suites;
};

/// One of the plan's units.
inline const TestProgram &programOf(const Plan &plan, const model::Unit &unit) {
  return plan.programs[&unit - plan.table.units.data()];
}

} // namespace rbt::emit
