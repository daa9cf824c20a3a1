// The default bindings: how one object holds a value.
#pragma once

#include "../values/Recipes.h"
#include "Scope.h"

namespace rbt::plan {

/// The default binding of a type, or the one that `mappings` give its elements or fields.
Layout layoutOf(Binder &binder, const Item &item, model::TypeId holder,
                const std::vector<spec::Mapping> &mappings = {});

/// Of a bool, character, number or enumeration; none when the two types do not agree.
std::optional<Layout> scalarLayout(Binder &binder, const Item &item, model::TypeId holder);
/// Of a set in an integer or an enum.
Layout maskLayout(Binder &binder, const Item &item, model::TypeId holder);
/// Adds the enumerations in the type, which must not be recursive, to Plan::enumerations.
void noteEnumerators(Binder &binder, const spec::Type &type);
/// The program's value for each enumerator of the item's type.
model::Shape enumerationShape(const Binder &binder, const Item &item, const model::Type &declared);

/// A value in the members of a record, except `links`.
Layout membersLayout(Binder &binder, const Item &item, model::TypeId record,
                     const std::vector<spec::Mapping> &mappings,
                     const std::vector<std::string> &links = {});
/// A value whose type has a refinement of its own.
Layout refinedLayout(Binder &binder, const Item &item, model::TypeId holder);

/// Whether a pointer leads to the elements of the type, and not to one object that has them all.
bool pointsToElements(const model::Program &program, const spec::Type &type, model::TypeId pointer,
                      const model::PointerUse &use);
/// Whether the type is a string, and the C type a NUL-terminated one.
bool isCString(const model::Program &program, const spec::Type &type, model::TypeId holder);

/// The element of an array or of a standard container that is no map; none for any other type.
std::optional<model::TypeId> elementOf(const model::Program &program, model::TypeId container);
/// One element of a collection. That of a map is a record of "key" and "value".
Item entryOf(const Item &collection);
model::Uniqueness uniquenessOf(const spec::Type &collection);
/// The values of a type when no C type bounds them. `characters` is the shape of a string's.
model::ShapeId naturalShape(Binder &binder, const Item &item, const model::Shape &characters);

[[noreturn]] void refuseBinding(const Binder &binder, const Item &item, model::TypeId holder);

} // namespace rbt::plan
