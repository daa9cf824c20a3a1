// The tests that need nothing but public headers, as a user of the code would write them.
#pragma once

#include "TestWriter.h"

namespace rbt::emit {

struct StoredTest {
  const model::Unit *unit = nullptr;
  const model::Test *test = nullptr;
  /// All those of the unit.
  const std::vector<model::Test> *siblings = nullptr;
};

struct PublicFile {
  /// The lines that include the headers, and the folders to find them in beyond the source's own.
  std::string includes;
  std::set<std::string> folders;
  std::string text;
  std::set<const model::Test *> tests;
  bool usesStreams = false;
};

/// Has those of the tests, which are all of one source, that compile so. It may have none.
PublicFile publicFileOf(const model::Program &program, const Plan &plan, const SourceTree &tree,
                        std::vector<StoredTest> tests);

} // namespace rbt::emit
