// From the frames of a crash to their places in the user's code.
#pragma once

#include "rbt/model/Failure.h"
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
  /// All such places, those of inlined calls too. One that a recursion repeats is listed once.
  std::vector<model::Frame> userStack(std::span<const std::uint32_t> frames);

private:
  const std::vector<model::Frame> &framesAt(std::uint32_t offset);
  const model::Body *bodyAt(std::string_view fileName, std::uint32_t line) const;

  std::string executable;
  const model::ProbeTable &probes;
  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> debugInfo;
  std::map<std::uint32_t, std::vector<model::Frame>> known;
};

} // namespace rbt::execute
