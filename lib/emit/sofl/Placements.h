// Builds a specification's value where the plan has placed it, and reads it back.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// Takes one field of `record` for each of the placement's.
void build(Code &code, const Placement &placement, CallSite &site, Datum &record);
/// For a placement that is all of a datum: its one field, or else a record of its fields.
void buildAlone(Code &code, CallSite &site, const Placement &placement, Datum datum);
/// Gives code of the type's representation.
std::string read(Code &code, const Placement &placement, const CallSite &site);

} // namespace rbt::emit
