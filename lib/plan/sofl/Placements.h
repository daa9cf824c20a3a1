// From a name or a mapping to the objects that hold a value.
#pragma once

#include "Layouts.h"

namespace rbt::plan {

/// A mapping, or a piece of a `conc`, on its way to the value that `fields` lead to.
struct Part {
  std::vector<std::string> fields;
  const spec::Mapping *mapping = nullptr;
  Join *join = nullptr;
  std::size_t piece = 0;
};

/// The parts that mappings make, less the constants. The scope claims their targets.
std::vector<Part> partsOf(Binder &binder, Scope &scope, const std::vector<spec::Mapping> &mappings,
                          bool inEntry);
/// Those of the parts that lie in one field, as that field sees them.
std::vector<Part> partsWithin(const std::vector<Part> &parts, const std::string &field);

/// By its parts, and otherwise by its name.
PlacementPtr place(Binder &binder, Scope &scope, const Item &item, const std::vector<Part> &parts);
/// A record whose fields lie in the scope.
PlacementPtr placeFields(Binder &binder, Scope &scope, const Item &item,
                         const std::vector<Part> &parts);
/// By default, or as its type's refinement says.
PlacementPtr placeAt(Binder &binder, Scope &scope, const Item &item, const Path &path);
/// As the mapping says.
PlacementPtr placeMapped(Binder &binder, Scope &scope, const Item &item,
                         const spec::Mapping &mapping);
/// A test gives the object its value as if there were no contract.
PlacementPtr placeHandle(Binder &binder, const Item &item, Path path);
/// `40 ==> age`. It is never read.
PlacementPtr placeConstant(Binder &binder, const Scope &scope, const spec::Mapping &mapping);
/// For a string that the specification leaves out. It is never read either.
PlacementPtr placeEmptyString(Binder &binder, const Path &path);

/// Each `s` and `n` of the predicate's conjuncts `len(s) = n`.
std::vector<std::pair<spec::ExprPtr, spec::ExprPtr>> statedLengths(const spec::ExprPtr &predicate);
/// The integer that the contract leaves out and that, by its use or its name, is the length.
std::optional<Path> evidentLength(const Scope &scope, const Path &pointer);
/// Whether building one of `all` builds this too, as its count.
bool isSetByAnother(const Placement &placement, const std::vector<PlacementPtr> &all);

/// Puts each placement after its prerequisites, and otherwise keeps the order.
void sortForBuilding(std::vector<PlacementPtr> &placements);

// Texts.cpp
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

// References.cpp
/// `as ref(...)`
PlacementPtr placeReference(Binder &binder, const Item &item, const Path &target,
                            const spec::Layout &layout);
/// The same placement, with those of its references settled whose containers the scope has.
PlacementPtr settleReferences(Binder &binder, Scope &scope, PlacementPtr placement);

} // namespace rbt::plan
