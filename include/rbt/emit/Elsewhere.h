// rbt replay --on: the kept tests, built by the project's own compiler and run on its processor.
#pragma once

#include "rbt/emit/Export.h"

namespace rbt::emit {

struct ElsewhereOptions {
  /// The words of the command that runs a program. Each {} in them stands for its path.
  std::vector<std::string> command;
  /// For compiling and linking. With none, those for a Cortex-M with picolibc and semihosting.
  std::vector<std::string> flags;
  std::set<std::string> tests;
};

struct DistantOutcome {
  enum class Kind { Passed, Failed, Skipped };
  /// As the export names it.
  std::string test;
  Kind kind = Kind::Passed;
  std::string explanation;
};

/// After a test that ends the program or hangs, it goes on with the next. Throws InputError if the
/// tests cannot be built, or the command runs none.
std::vector<DistantOutcome> runElsewhere(const model::OutFolder &out,
                                         const ElsewhereOptions &options,
                                         std::vector<model::Diagnostic> &warnings);

} // namespace rbt::emit
