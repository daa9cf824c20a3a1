// The generated functions through which a contract asks the program.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

/// Lets the file call it. It is defined in the query's own file.
void declareQuery(GeneratedFiles &files, model::SourceId source, const spec::Query &query);

/// The handle of an object, or of what a pointer points to.
std::string handleOf(const Code &code, model::TypeId type, const std::string &object);

} // namespace rbt::emit
