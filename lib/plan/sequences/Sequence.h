// What the units of schemas and laws have in common.
#pragma once

#include "../units/Units.h"
#include "Steps.h"

namespace rbt::plan {

class SequencePlanner {
public:
  SequencePlanner(Contracts &contracts, const std::vector<const spec::Call *> &written,
                  const std::vector<spec::ExprPtr> &predicates, bool buildsState);

  const SequenceCalls calls;
  PlannedUnit result;

  /// Completes the start of the program, and the unit. Its input ends with `own`.
  void finish(Stubs &stubs, const std::vector<model::Field> &own);

  /// The first call that has blocks of the kind, which stand for the whole sequence's; or null.
  const Call *callWithBlocks(spec::CodeBlock::Kind kind) const;

private:
  void holdState(const Call &call, BoundVariable bound);

  Contracts &contracts;
  const bool buildsState;
};

} // namespace rbt::plan
