// Objects of a class that has no default constructor, for a record's value to be laid out in.
#pragma once

#include "../Binder.h"

namespace rbt::emit::binding {

/// `members` fills an object that exists. The result can also make one: with each member zeroed or
/// default-constructed, or by a constructor where that would leave it unusable. For any other type
/// it is `members` itself.
RecipePtr withBlankObject(Context &context, RecipePtr members);

} // namespace rbt::emit::binding
