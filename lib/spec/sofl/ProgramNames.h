// Finding what a specification's names stand for in the program.
#pragma once

#include "Context.h"

namespace rbt::spec::sofl {

/// The refinement at the top of a block whose left side is `name` or `process.name`, or null.
const syntax::Mapping *findRefinement(const Context &context, const std::string &name,
                                      const std::string &process = "");

/// The function that `name` stands for, after any refinement. Among overloads it is the one that
/// `prefer` ranks highest. None, after an error, when there is no such function or several.
std::optional<model::FunctionId>
findFunction(Context &context, const syntax::Name &name,
             const std::function<int(const model::Function &)> &prefer);

/// The type of a data member of `owner`, else of a global.
std::optional<model::TypeId> findStorage(const model::Program &program,
                                         std::optional<model::TypeId> owner,
                                         const std::string &name);

/// The type of a `var` that gives none. Unknown without a program, and after an error.
const Type *typeOfState(Context &context, const syntax::Name &name, const std::string &module);

/// Reports that the program gives no type for `name`, and gives the Unknown type.
const Type *reportUntyped(Context &context, const syntax::Name &name, const std::string &cause);

} // namespace rbt::spec::sofl
