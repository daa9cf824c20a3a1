#include "../harness/Contract.h"
#include "rbt/spec/Specification.h"

namespace rbt::emit {

std::unique_ptr<Contracts> bindContracts(Context &, const spec::Specification &specification) {
  if (!specification.processes.empty())
    throw model::InputError("contracts cannot be bound to code yet");
  return nullptr;
}

} // namespace rbt::emit
