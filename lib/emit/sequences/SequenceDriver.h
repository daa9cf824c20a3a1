// What the drivers of schemas and laws have in common.
#pragma once

#include "Step.h"

namespace rbt::emit::sequences {

class SequenceDriver : public Driver {
protected:
  SequenceDriver(binding::Bindings &bindings, const std::vector<const spec::Call *> &calls,
                 const std::vector<spec::ExprPtr> &predicates, bool buildsState);

  /// Completes the unit. Its input has the fields that `begin` takes, and then `own`.
  void plan(const std::vector<model::Field> &own, const std::vector<const Step *> &steps);
  /// Loads the stubs and starts the subjects.
  void begin(Code &code, Datum &input) const;

  /// Runs the specification's `setup` or `teardown` blocks, as the first call that has some would.
  void runBlocks(Code &code, spec::CodeBlock::Kind kind) const;
  /// Has the `teardown` blocks run however the test ends.
  void tearDownLater(Code &code) const;

  const Cast cast;

private:
  std::optional<Environment> environment;
};

} // namespace rbt::emit::sequences
