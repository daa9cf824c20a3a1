// Reads the program's objects back as abstract values.
#pragma once

#include "../code/Elements.h"
#include "AbstractValues.h"

namespace rbt::emit {

/// Gives code of the type's representation. `object` is evaluated more than once.
std::string read(Code &code, const Reader &reader, const std::string &object);

/// Gathers the elements that `walk` gives, in their representation, into a collection. That of a
/// map is a record of its key and value.
std::string readCollection(Code &code, const AbstractValue &collection,
                           const std::function<void(const Visit &)> &walk, bool mustAscend = false);

} // namespace rbt::emit
