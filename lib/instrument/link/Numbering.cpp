#include "link/Numbering.h"

#include "rbt_runtime.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace rbt::instrument {
namespace {

/// Keeps the ranges that still fit and puts the others after them. Gives the number of ids.
std::uint32_t allot(const std::vector<IdRange *> &ranges, const std::vector<std::uint32_t> &needs) {
  std::uint32_t end = 0;
  std::uint32_t kept = 0;
  for (const auto [range, need] : llvm::zip(ranges, needs))
    if (need > 0 && need <= range->capacity) {
      end = std::max(end, range->first + range->capacity);
      kept += need;
    }
  constexpr std::uint32_t tolerableGaps = 4096;
  const bool startAfresh = end - kept > kept + tolerableGaps;
  end = startAfresh ? 0 : end;
  for (const auto [range, need] : llvm::zip(ranges, needs))
    if (startAfresh || need == 0 || need > range->capacity) {
      *range = {end, need};
      end += need;
    }
  return end;
}

class Numbering {
public:
  Numbering(std::vector<FileAnalysis> &files, model::ProbeTable &table)
      : files(files), table(table) {}

  void reserveIds(const std::vector<std::string> &scopes, IdRanges &ranges) {
    std::erase_if(ranges, [&](const auto &old) { return !llvm::is_contained(scopes, old.first); });
    std::vector<IdRange *> probeRanges, atomRanges;
    std::vector<std::uint32_t> probeNeeds(files.size()), atomNeeds(files.size());
    for (std::size_t id = 0; id < files.size(); ++id) {
      for (const PlacedSite &site : files[id].sites)
        if (sites.try_emplace(nameOf(files[id], site)).second) {
          probeNeeds[id] += site.probeCount;
          atomNeeds[id] += site.atom != model::noId;
        }
      probeRanges.push_back(&ranges[scopes[id]].probes);
      atomRanges.push_back(&ranges[scopes[id]].atoms);
    }
    const std::uint32_t probes = allot(probeRanges, probeNeeds);
    const std::uint32_t atoms = allot(atomRanges, atomNeeds);
    if (probes > RBT_MAX_PROBES || atoms > RBT_MAX_ATOMS)
      throw model::InputError(
          fmt::format("the sources have {} probes and {} atoms, and a target holds {} and {}: "
                      "instrument fewer of them",
                      probes, atoms, int{RBT_MAX_PROBES}, int{RBT_MAX_ATOMS}));
    table.probes.resize(probes);
    table.atoms.resize(atoms);
  }

  void add(FileAnalysis &file, const FileIds &range, InstrumentedFile &instrumented) {
    const std::vector<model::BodyId> bodyIds = addBodies(file, instrumented);
    std::vector<model::AtomId> atomIds(file.table.atoms.size());
    Ids next{range.atoms.first, range.probes.first};
    for (PlacedSite &site : file.sites) {
      Ids &ids = sites[nameOf(file, site)];
      const bool isNew = ids.probe == model::noId;
      if (isNew) {
        ids = {site.atom == model::noId ? model::noId : next.atom++, next.probe};
        next.probe += site.probeCount;
      }
      addProbes(file, site, ids, bodyIds[site.body], isNew);
      if (site.atom != model::noId) {
        addAtom(file.table.atoms[site.atom], site, ids, bodyIds[site.body]);
        atomIds[site.atom] = ids.atom;
      }
      for (Edit &edit : site.edits) {
        replaceAll(edit.text, "@A", std::to_string(ids.atom));
        replaceAll(edit.text, "@P", std::to_string(ids.probe));
        replaceAll(edit.text, "@E", std::to_string(table.bodies[bodyIds[site.body]].entry));
        instrumented.edits.push_back(std::move(edit));
      }
    }
    llvm::append_range(instrumented.edits, file.hardwareEdits);
    for (const TextRange claim : file.purityClaims)
      instrumented.edits.push_back({claim.begin, claim.end - claim.begin});
    std::ranges::sort(instrumented.edits, {},
                      [](const Edit &edit) { return std::pair(edit.offset, edit.order); });
    addDecisions(file, bodyIds, atomIds);
    for (model::Unprobed &part : file.table.unprobed) {
      part.body = bodyIds[part.body];
      addUnprobed(std::move(part));
    }
  }

  /// A template that one file never instantiates may have its probes from another.
  void addUnprobedBodies() {
    for (const FileAnalysis &file : files)
      for (const auto &[key, body] : file.unprobedBodies)
        if (!bodies.contains(key))
          addUnprobed({model::noId, body.place, body.reason});
  }

private:
  struct Ids {
    model::AtomId atom = model::noId;
    model::ProbeId probe = model::noId;
  };

  static std::string nameOf(const FileAnalysis &file, const PlacedSite &site) {
    return file.table.bodies[site.body].key + " " + site.name;
  }

  std::vector<model::BodyId> addBodies(const FileAnalysis &file, InstrumentedFile &instrumented) {
    std::vector<model::BodyId> ids;
    for (const model::Body &body : file.table.bodies) {
      const auto [known, isNew] = bodies.try_emplace(body.key, table.bodies.size());
      if (isNew)
        table.bodies.push_back(body);
      ids.push_back(known->second);
      instrumented.bodyKeys.push_back(body.key);
    }
    return ids;
  }

  void addProbes(FileAnalysis &file, const PlacedSite &site, Ids ids, model::BodyId body,
                 bool isNew) {
    for (std::uint32_t i = 0; i < site.probeCount; ++i) {
      model::Probe &found = file.table.probes[site.firstProbe + i];
      model::Probe &probe = table.probes[ids.probe + i];
      if (!isNew) {
        probe.neverRuns &= found.neverRuns;
        continue;
      }
      probe = std::move(found);
      probe.body = body;
      probe.atom = ids.atom;
      if (probe.kind == model::ProbeKind::Entry)
        table.bodies[body].entry = ids.probe;
    }
  }

  /// Of the files that instantiate a template, one that logs the operands describes the atom.
  void addAtom(model::Atom &found, const PlacedSite &site, Ids ids, model::BodyId body) {
    model::Atom &atom = table.atoms[ids.atom];
    if (atom.operands != model::OperandKind::Opaque)
      return;
    atom = std::move(found);
    atom.body = body;
    for (std::size_t i = 0; i < atom.cases.size(); ++i)
      atom.cases[i].probe = ids.probe + i;
    if (site.probeCount > 0) {
      atom.whenTrue = atom.op == model::AtomOperator::Switch ? model::noId : ids.probe;
      atom.whenFalse = ids.probe + site.probeCount - 1;
    }
  }

  void addDecisions(FileAnalysis &file, const std::vector<model::BodyId> &bodyIds,
                    const std::vector<model::AtomId> &atomIds) {
    for (model::Decision &decision : file.table.decisions) {
      decision.body = bodyIds[decision.body];
      for (model::Decision::Condition &condition : decision.conditions)
        condition.atom = atomIds[condition.atom];
      if (listed.insert(std::to_string(decision.conditions.front().atom)).second)
        table.decisions.push_back(std::move(decision));
    }
  }

  void addUnprobed(model::Unprobed part) {
    if (listed.insert(model::toString(part.place) + part.reason).second)
      table.unprobed.push_back(std::move(part));
  }

  std::vector<FileAnalysis> &files;
  model::ProbeTable &table;
  llvm::StringMap<model::BodyId> bodies;
  llvm::StringMap<Ids> sites;
  /// The decisions and unprobed parts that the table has.
  llvm::StringSet<> listed;
};

} // namespace

void numberSites(std::vector<FileAnalysis> &files, const std::vector<std::string> &scopes,
                 IdRanges &ranges, Analysis &analysis) {
  Numbering numbering(files, analysis.probes);
  numbering.reserveIds(scopes, ranges);
  for (std::size_t id = 0; id < files.size(); ++id)
    numbering.add(files[id], ranges[scopes[id]], analysis.files[id]);
  numbering.addUnprobedBodies();
}

void replaceAll(std::string &text, std::string_view placeholder, const std::string &value) {
  for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos;
       at += value.size())
    text.replace(at, placeholder.size(), value);
}

} // namespace rbt::instrument
