// A process as the contract of its function's unit.
#pragma once

#include "Bindings.h"

namespace rbt::emit::binding {

std::unique_ptr<Contract> processContract(Bindings &bindings, const BoundContract &contract);

/// The record `input`, which has the variables' fields among its own, narrowed to the values that
/// their types, the invariants and `pre` allow.
model::ShapeId validInputOf(const BoundProcess &bound, model::ShapeId input,
                            const spec::ExprPtr &pre);

} // namespace rbt::emit::binding
