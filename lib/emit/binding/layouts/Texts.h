// Values that are held as text: `conc(...)`, and the lines of a file.
#pragma once

#include "Layout.h"

namespace rbt::emit::binding {

/// The fields that lead from an element or a record to what the source selects.
std::vector<std::string> routeOf(const spec::Source &source, bool inEntry);

/// One part for each piece of a `conc` that is not constant.
std::vector<Part> joinParts(Binder &binder, const Scope &scope, const spec::Mapping &mapping,
                            bool inEntry);

/// A value that is a piece of each of `parts`. `own` is null unless it also has a place of its own.
PlacementPtr placePiece(Binder &binder, const Item &item, PlacementPtr own,
                        std::vector<Part> parts);

/// `as file("name")`
PlacementPtr placeFile(Binder &binder, const Item &item, const spec::Mapping &mapping);

} // namespace rbt::emit::binding
