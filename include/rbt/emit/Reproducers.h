// For each failure, a small program that shows it and needs nothing of rbt.
#pragma once

#include "rbt/model/OutFolder.h"
#include "rbt/model/Report.h"

namespace rbt::emit {

/// Those of the search, beyond which a call has hung or used too much.
struct ReproducerLimits {
  double timeoutSeconds = 1;
  std::uint64_t memoryMegabytes = 2048;
};

/// Writes them to OUT/reproducers, removes those of earlier runs, and names them in the stored
/// report. A unit's notes say why a failure has none. Units with a contract, schemas and laws get
/// neither. `latest` is what the search has just stored, without the units that it left out.
void writeReproducers(const model::OutFolder &out, const model::Report &latest,
                      const ReproducerLimits &limits);

} // namespace rbt::emit
