// The unit of one function, with or without a contract.
#pragma once

#include "Contract.h"

namespace rbt::emit {

/// `contract` may be null. Throws Unsupported.
std::unique_ptr<Driver> functionDriver(Context &context, model::FunctionId function,
                                       std::unique_ptr<Contract> contract);

} // namespace rbt::emit
