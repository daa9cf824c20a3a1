// Builds and walks the data structures that `as` names.
#pragma once

#include "../code/Datum.h"
#include "../code/Elements.h"

namespace rbt::emit {

/// These take the choices and then the elements from `record`.
void buildSlots(Code &code, const placed::InStructure &held, CallSite &site, Datum &record);
void buildNodes(Code &code, const placed::InStructure &held, CallSite &site, Datum &record);

/// These visit the elements in order, and say what cannot be read back.
void walkSlots(Code &code, const Structure &structure, const CallSite &site, const Visit &visit);
void walkNodes(Code &code, const Structure &structure, const CallSite &site, const Visit &visit);

inline bool hasNodes(const Structure &structure) { return structure.kind >= Structure::Kind::List; }

} // namespace rbt::emit
