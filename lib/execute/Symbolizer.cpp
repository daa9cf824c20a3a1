#include "Symbolizer.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Support/Path.h>

namespace rbt::execute {

Symbolizer::Symbolizer(std::string executable, const model::ProbeTable &probes)
    : executable(std::move(executable)), probes(probes),
      debugInfo(std::make_unique<llvm::symbolize::LLVMSymbolizer>()) {}

Symbolizer::~Symbolizer() = default;

model::Place Symbolizer::userPlace(std::span<const std::uint32_t> frames) {
  for (const std::uint32_t offset : frames) {
    const auto [entry, isNew] = known.try_emplace(offset);
    if (isNew)
      entry->second = lookUp(offset);
    if (entry->second.line)
      return entry->second;
  }
  return {};
}

model::Place Symbolizer::lookUp(std::uint32_t offset) {
  const auto inlined = llvm::expectedToOptional(debugInfo->symbolizeInlinedCode(
      executable, {offset, llvm::object::SectionedAddress::UndefSection}));
  for (std::uint32_t i = 0; inlined && i < inlined->getNumberOfFrames(); ++i) {
    const llvm::DILineInfo &frame = inlined->getFrame(i);
    const llvm::StringRef name = llvm::sys::path::filename(frame.FileName);
    for (const model::Body &body : probes.bodies)
      if (body.place.line <= frame.Line && frame.Line <= body.endLine &&
          llvm::sys::path::filename(body.place.file) == name)
        return {body.place.file, frame.Line};
  }
  return {};
}

} // namespace rbt::execute
