// Ties ACSL contracts to the harness. They read the program's memory itself, so unlike SOFL's they
// need no refinement.
#pragma once

#include "../harness/Contract.h"

namespace rbt::emit {

/// `others`, which may be null, together with the specification's ACSL contracts.
std::unique_ptr<Contracts> withAcsl(Context &context, const spec::Specification &specification,
                                    std::unique_ptr<Contracts> others);

} // namespace rbt::emit
