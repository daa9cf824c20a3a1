#include "Symbolizer.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace rbt::execute {
namespace {

bool isMerged(const llvm::DIInliningInfo &inlined) {
  return inlined.getNumberOfFrames() > 0 && inlined.getFrame(0).Line == 0 &&
         inlined.getFrame(0).FileName != llvm::DILineInfo::BadString;
}

} // namespace

Symbolizer::Symbolizer(std::string executable, const model::ProbeTable &probes)
    : executable(std::move(executable)), probes(probes),
      debugInfo(std::make_unique<llvm::symbolize::LLVMSymbolizer>()) {}

Symbolizer::~Symbolizer() = default;

model::Place Symbolizer::userPlace(std::span<const std::uint32_t> frames) {
  for (const std::uint32_t offset : frames)
    if (const std::vector<model::Frame> &found = framesAt(offset); !found.empty())
      return found.front().place;
  return {};
}

std::vector<model::Frame> Symbolizer::userStack(std::span<const std::uint32_t> frames) {
  std::vector<model::Frame> stack;
  for (const std::uint32_t offset : frames)
    for (const model::Frame &frame : framesAt(offset))
      if (!std::ranges::count(stack, frame.place, &model::Frame::place))
        stack.push_back(frame);
  return stack;
}

const std::vector<model::Frame> &Symbolizer::framesAt(std::uint32_t offset) {
  const auto [entry, isNew] = known.try_emplace(offset);
  if (!isNew)
    return entry->second;
  const auto lookUp = [&](std::uint32_t address) {
    return llvm::expectedToOptional(debugInfo->symbolizeInlinedCode(
        executable, {address, llvm::object::SectionedAddress::UndefSection}));
  };
  // What the optimiser has made of several lines has none, so the code that runs into it stands in.
  constexpr std::uint32_t farthest = 64;
  auto inlined = lookUp(offset);
  for (std::uint32_t back = 1; back <= std::min(farthest, offset) && inlined && isMerged(*inlined);
       ++back)
    inlined = lookUp(offset - back);
  for (std::uint32_t i = 0; inlined && i < inlined->getNumberOfFrames(); ++i) {
    const llvm::DILineInfo &frame = inlined->getFrame(i);
    if (const model::Body *body = bodyAt(llvm::sys::path::filename(frame.FileName), frame.Line))
      entry->second.push_back({body->name, {body->place.file, frame.Line}});
  }
  return entry->second;
}

/// The innermost, since a function may hold a class with methods of its own.
const model::Body *Symbolizer::bodyAt(std::string_view fileName, std::uint32_t line) const {
  const model::Body *found = nullptr;
  for (const model::Body &body : probes.bodies)
    if (line && body.place.line <= line && line <= body.endLine &&
        std::string_view(llvm::sys::path::filename(body.place.file)) == fileName &&
        (!found || (body.place.file == found->place.file && body.place.line > found->place.line)))
      found = &body;
  return found;
}

} // namespace rbt::execute
