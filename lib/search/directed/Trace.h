// The atoms that one input evaluates, in order, with their operands.
#pragma once

#include "../unit/Campaign.h"

#include <llvm/ADT/DenseSet.h>

namespace rbt::search {

using generate::Wide;

struct Trace {
  std::vector<Log> logs;
  /// A string log's `left` and `right` are indices here.
  std::vector<std::string> texts;
  Status status = Status::Rejected;
};

/// Empty when the input did not run.
Trace traceOf(Campaign &campaign, const Words &input, std::string_view wonBy,
              const llvm::DenseSet<AtomId> &leftOut = {});

inline bool isNumeric(const Log &log) { return log.kind != RBT_OPAQUE && log.kind != RBT_STRING; }

/// Left less right. Reals are apart by units in the last place.
inline Wide differenceOf(const Log &log) {
  return Wide{rbt_rank(log.kind, log.left)} - Wide{rbt_rank(log.kind, log.right)};
}

inline Wide magnitudeOf(Wide number) { return number < 0 ? -number : number; }

/// Whether two evaluations are of one atom, and went the same way.
bool goSameWay(const model::ProbeTable &probes, const Log &a, const Log &b);

/// The index of the first evaluation at which `other` leaves the path of `logs`.
std::size_t firstDivergence(const model::ProbeTable &probes, std::span<const Log> logs,
                            std::span<const Log> other);

/// The difference nearest to the log's own at which its atom has the outcome.
Wide differenceFor(const model::Atom &atom, const Log &log, ProbeId outcome);

/// The outcome probe of an evaluation; `noId` for a library comparison. The atom must be a
/// Target's.
ProbeId outcomeOf(const model::Atom &atom, const Log &log);

} // namespace rbt::search
