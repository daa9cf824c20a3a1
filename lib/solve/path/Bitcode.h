// The instrumented text of a source as LLVM bitcode, compiled when first wanted and kept in OUT.
#pragma once

#include "Budget.h"

#include "rbt/model/OutFolder.h"
#include "rbt/model/Program.h"

#include <llvm/Support/Program.h>

namespace rbt::solve::path {

class Bitcode {
public:
  Bitcode(const model::OutFolder &out, const model::Program &program, model::SourceId source);
  Bitcode(const Bitcode &) = delete;
  ~Bitcode();

  /// The file's path; none if the text does not compile. At the deadline it throws OutOfBudget, and
  /// the compiler runs on for a later call to collect.
  std::optional<std::string> await(const Budget &budget);

private:
  std::string path;
  std::vector<std::string> command;
  std::optional<llvm::sys::ProcessInfo> compiler;
};

} // namespace rbt::solve::path
