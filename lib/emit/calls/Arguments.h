#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// Whether an export may write a literal where it would define a variable.
enum class Literals { Never, WherePossible };

/// Builds the call's own arguments into `site`, which has those that something else gives. Takes
/// their fields from `record`. Gives, for each buffer's position, the code of its length.
std::vector<std::string> buildArguments(Code &code, const Call &call, CallSite &site, Datum &record,
                                        Literals literals = Literals::Never);

} // namespace rbt::emit
