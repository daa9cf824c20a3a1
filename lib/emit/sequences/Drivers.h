// Schemas and laws as units of a target. Both throw Unsupported for one that cannot be driven.
#pragma once

#include "../binding/Bindings.h"

namespace rbt::emit::sequences {

std::unique_ptr<Driver> schemaDriver(binding::Bindings &bindings, const spec::Schema &schema);
std::unique_ptr<Driver> lawDriver(binding::Bindings &bindings, const spec::Law &law);

} // namespace rbt::emit::sequences
