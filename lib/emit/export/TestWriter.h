// Kept tests as code.
#pragma once

#include "../harness/Driver.h"
#include "rbt/emit/Export.h"
#include "rbt/model/Suite.h"

namespace rbt::emit {

class TestWriter {
public:
  TestWriter(GeneratedFiles &files, const model::ShapeTable &shapes, ExportFormat format)
      : files(files), shapes(shapes), format(format) {}

  /// Adds the test to the file of the driver's source. Throws Unsupported.
  void write(const model::Unit &unit, const Driver &driver, const model::Test &test);

private:
  const std::string &suiteOf(const model::Unit &unit);

  GeneratedFiles &files;
  const model::ShapeTable &shapes;
  ExportFormat format;
  std::map<std::string, std::string> suites;
};

} // namespace rbt::emit
