// The outcomes of one test, for an encoding to follow in place of every path.
#pragma once

#include "rbt/model/Probes.h"

#include <llvm/ADT/ArrayRef.h>

#include <deque>
#include <map>

namespace rbt::solve::path {

class Trail {
public:
  explicit Trail(llvm::ArrayRef<model::ProbeId> outcomes) {
    for (std::size_t i = 0; i < outcomes.size(); ++i)
      positions[outcomes[i]].push_back(i);
  }

  /// Which of a condition's outcomes the test took next; `noId` if it took no more.
  model::ProbeId take(llvm::ArrayRef<model::ProbeId> ways) {
    model::ProbeId next = model::noId;
    for (const model::ProbeId way : ways)
      if (!positions[way].empty() &&
          (next == model::noId || positions[way].front() < positions[next].front()))
        next = way;
    if (next != model::noId)
      positions[next].pop_front();
    return next;
  }

private:
  std::map<model::ProbeId, std::deque<std::size_t>> positions;
};

} // namespace rbt::solve::path
