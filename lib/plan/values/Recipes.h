// Recipes that are put together from their parts. Planner::recipeFor chooses among them from the C
// type alone; a contract that knows better calls these itself.
#pragma once

#include "../Planner.h"

namespace rbt::plan {

/// Every value of a bool, character, integer, real or enum type.
model::Shape scalarShape(const model::Type &type, std::uint32_t bitWidth = 0);
/// `shape` is any scalar shape whose values the type holds.
RecipePtr scalarRecipe(Planner &planner, model::TypeId type, const model::Shape &shape);

/// An integer from `least` to `greatest`, or to the type's greatest if that is less.
RecipePtr rangeRecipe(Planner &planner, model::TypeId type, model::Word least,
                      model::Word greatest);

RecipePtr stringCharacterRecipe(Planner &planner, model::TypeId type);

/// The bounds, order and uniqueness of a sequence. Its kind and element are filled in.
using SequenceLimits = model::Shape;

/// The longest array whose elements are all inputs.
inline constexpr std::uint64_t longestFilledArray = 64;

/// The greatest length that an integer of the type can hold, with `spare` left over.
std::uint32_t longestCountedBy(const model::Type &integer, model::Word spare = 0);

/// A NUL-terminated string in a `char *` or a `char[N]`, wide characters too.
RecipePtr cStringRecipe(Planner &planner, model::TypeId type, SequenceLimits limits = {},
                        Storage storage = Storage::Test);

/// A `T[N]` or std::array, or any standard container but a map. An
/// array is filled whole, unless `limits` has a greatest length.
RecipePtr sequenceRecipe(Planner &planner, model::TypeId type, RecipePtr element,
                         SequenceLimits limits = {});

/// A standard map. The elements of its shape are records of "key" and "value".
RecipePtr mapRecipe(Planner &planner, model::TypeId type, RecipePtr key, RecipePtr value,
                    SequenceLimits limits = {});

/// Throws Unsupported for elements that no array can have.
RecipePtr bufferRecipe(Planner &planner, model::TypeId pointer, const hold::Buffer &buffer,
                       SequenceLimits limits = {});
/// A raw or smart pointer to one object, with that object's shape.
RecipePtr pointerRecipe(Planner &planner, model::TypeId pointer, RecipePtr pointee,
                        Storage storage = Storage::Test);

/// nil, or what `present` builds: a value of the pointer type itself, or std::optional's argument.
RecipePtr optionalRecipe(Planner &planner, model::TypeId type, RecipePtr present);

RecipePtr structRecipe(Planner &planner, model::TypeId type, std::vector<MemberRecipe> members,
                       std::vector<Agreement> agreements = {});
RecipePtr unionRecipe(Planner &planner, model::TypeId type, std::vector<MemberRecipe> members);
/// An object that stays zeroed or default-constructed. Its shape is an empty record.
RecipePtr blankRecipe(Planner &planner, model::TypeId type);

/// Any bytes.
model::ShapeId contentShape(Planner &planner);
/// Throws Unsupported for a stream of wide characters.
RecipePtr fileRecipe(Planner &planner, model::TypeId type, hold::File::Access access);

} // namespace rbt::plan
