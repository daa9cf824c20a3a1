// From the frames of a crash to the place in the user's code.
#pragma once

#include "rbt/model/Probes.h"

#include <map>
#include <memory>
#include <span>

namespace llvm::symbolize {
class LLVMSymbolizer;
}

namespace rbt::execute {

class Symbolizer {
public:
  Symbolizer(std::string executable, const model::ProbeTable &probes);
  ~Symbolizer();

  /// The innermost place that lies in an instrumented function; empty if there is none.
  model::Place userPlace(std::span<const std::uint32_t> frames);

private:
  model::Place lookUp(std::uint32_t offset);

  std::string executable;
  const model::ProbeTable &probes;
  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> debugInfo;
  std::map<std::uint32_t, model::Place> known;
};

} // namespace rbt::execute
