// From a specification's values to those of an input's shape, which a placement can then build.
#pragma once

#include "../binding/layouts/Layout.h"

namespace rbt::emit::sequences {

/// Builds the placement from `value`, which is code of its type's representation. The test is
/// rejected where the program's type cannot hold the value.
void buildComputed(Code &code, const binding::Binder &binder, CallSite &site,
                   const binding::Placement &placement, const std::string &value);

/// Whether the shape has the parts of the type and no others, as binding::abstractOf needs.
bool mirrors(const model::ShapeTable &shapes, model::ShapeId shape, const spec::Type &type);

/// Ends the test as inconclusive where `condition` holds.
void rejectIf(Code &code, const std::string &condition);

} // namespace rbt::emit::sequences
