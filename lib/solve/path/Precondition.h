// What `pre` says of the program's inputs, as far as bit-vectors can say it.
#pragma once

#include "Inputs.h"

#include "rbt/spec/Specification.h"

namespace rbt::solve::path {

struct Given {
  Term condition;
  model::Proof::Premise premise;
};

/// The conjuncts of `pre` and of the invariants that can be translated, and the bounds of the
/// inputs. Leaving the others out admits more inputs, so a proof stays a proof.
std::vector<Given> givenByContract(z3::context &context, const spec::Specification &specification,
                                   const spec::Process &process, const model::Unit &unit,
                                   Inputs &inputs);

} // namespace rbt::solve::path
