// All that is learnt from one source, with ids of its own. Nothing here refers to Clang.
#pragma once

#include "facts/UseGraph.h"
#include "parse/Readings.h"
#include "rbt/instrument/Instrument.h"

#include <set>

namespace rbt::instrument {

/// An atom, consecutive probes, and the edits that make them fire.
struct PlacedSite {
  /// The same in every file that has this part of the body.
  std::string name;
  model::BodyId body = 0;
  model::AtomId atom = model::noId;
  model::ProbeId firstProbe = 0;
  std::uint32_t probeCount = 0;
  /// In their text, @A stands for the atom's id and @P for the first probe's.
  std::vector<Edit> edits;
};

struct UnprobedBody {
  model::Place place;
  std::string reason;
};

struct FileAnalysis {
  /// Only the declarations are filled in, and every `source` is 0.
  model::Program declared;
  /// For each function, a name that is the same wherever the linker takes it for the same.
  std::vector<std::string> functionKeys;
  bool definesMain = false;
  UseGraph uses;
  model::ProbeTable table;
  std::vector<PlacedSite> sites;
  /// They belong to no probe. The two flags are as in Fidelity.
  std::vector<Edit> hardwareEdits;
  bool touchesHardware = false;
  bool readsVolatiles = false;
  /// As in InstrumentedFile.
  std::string layoutChecks;
  /// The attributes that would let the compiler drop or merge calls, and their probes with them.
  std::set<TextRange> purityClaims;
  /// The functions that have no probes at all, by the key that their body would have, and the
  /// conditions outside functions, by their place.
  std::map<std::string, UnprobedBody> unprobedBodies;
  std::vector<InlineOnly> inlineOnly;
  std::vector<Doubt> doubts;
  /// Why Readings::clangs was analysed, if it was.
  std::optional<Complaint> complaint;
};

/// What a build asks of the sites.
enum class Probing {
  /// Runs are only counted.
  Counts,
  /// Operands are logged, and refusals noted.
  Search,
  /// Operations that can go wrong are checked too.
  SearchAndCheck,
};

struct FileSettings {
  /// Tells this source from the program's others, for the names of what is private to it.
  std::string scope;
  Probing probing = Probing::Search;
};

/// Throws InputError if the text does not compile.
FileAnalysis analyseFile(const model::SourceFile &source, const Expansion &expansion,
                         const FileSettings &settings, const Readings &readings,
                         const std::vector<Deviation> &deviations);

} // namespace rbt::instrument
