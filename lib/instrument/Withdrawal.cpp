// A function that does not compile with its probes must not stop the rest of the program.
#include "rbt/instrument/Instrument.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

namespace rbt::instrument {
namespace {

bool isWithdrawable(const model::Probe &probe, model::BodyId body) {
  return probe.body == body && probe.kind != model::ProbeKind::Entry;
}

/// The innermost that still has probes; `noId` if there is none.
model::BodyId probedBodyAt(const model::ProbeTable &table, llvm::StringRef file,
                           std::uint32_t line) {
  model::BodyId found = model::noId;
  for (model::BodyId id = 0; id < table.bodies.size(); ++id) {
    const model::Body &body = table.bodies[id];
    if (body.place.line <= line && line <= body.endLine &&
        (found == model::noId || body.place.line > table.bodies[found].place.line) &&
        llvm::sys::fs::equivalent(body.place.file, file) &&
        llvm::any_of(table.probes, [&](const auto &probe) { return isWithdrawable(probe, id); }))
      found = id;
  }
  return found;
}

void withdrawFrom(model::BodyId body, Analysis &analysis) {
  model::ProbeTable &table = analysis.probes;
  for (model::Probe &probe : table.probes)
    if (isWithdrawable(probe, body))
      probe = {};
  for (model::Atom &atom : table.atoms)
    if (atom.body == body)
      atom = {};
  std::erase_if(table.decisions, [&](const auto &decision) { return decision.body == body; });
  for (InstrumentedFile &file : analysis.files)
    std::erase_if(file.edits, [&](const Edit &edit) {
      return edit.body != model::noId && !edit.framesBody &&
             file.bodyKeys[edit.body] == table.bodies[body].key;
    });
}

} // namespace

std::vector<model::Unprobed> withdrawProbes(Analysis &analysis, std::string_view compilerOutput) {
  const llvm::Regex error("^(.+):([0-9]+):[0-9]+: (fatal )?error: (.*)$");
  std::map<model::BodyId, llvm::StringRef> complaints;
  for (const llvm::StringRef message : llvm::split(compilerOutput, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    std::uint32_t line = 0;
    if (error.match(message, &parts) && !parts[2].getAsInteger(10, line))
      complaints.try_emplace(probedBodyAt(analysis.probes, parts[1], line), parts[4]);
  }
  complaints.erase(model::noId);
  std::vector<model::Unprobed> withdrawn;
  for (const auto &[id, complaint] : complaints) {
    withdrawFrom(id, analysis);
    const model::Body &body = analysis.probes.bodies[id];
    withdrawn.push_back({id, body.place,
                         fmt::format("'{}' is not measured, as it does not compile with probes: {}",
                                     body.name, complaint.str())});
  }
  llvm::append_range(analysis.probes.unprobed, withdrawn);
  return withdrawn;
}

} // namespace rbt::instrument
