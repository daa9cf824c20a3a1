// The objects that paths lead to, from the variables of a call.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// The object, as an lvalue.
std::string objectAt(const Path &path, const CallSite &site);
/// The pointers that are followed on the way, outermost first.
std::vector<std::string> pointersTo(const Path &path, const CallSite &site);
/// The object as something to assign to. First it defines the parameter that the path starts from,
/// and gives each null pointer on the way an empty object.
std::string open(Code &code, const Path &path, CallSite &site);
/// Gives the object the recipe's value.
void assign(Code &code, const Path &path, CallSite &site, const Recipe &recipe, Datum datum);

} // namespace rbt::emit
