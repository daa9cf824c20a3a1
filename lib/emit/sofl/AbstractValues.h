// The code of a specification's values.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// The code of a call of what `compile` gives. Its definition joins the code's file.
std::string callOracle(Code &code, const std::function<OracleFunction(Oracle &)> &compile,
                       const std::function<std::string(const Reading &)> &argument);

/// `"clause", "file", line`, as the runtime's verdicts take them.
std::string clauseAt(const Code &code, const std::string &clause, const model::Place &place);

/// A call that says that the state cannot be read back, since `clause` does not hold.
std::string misread(const Code &code, const std::string &clause, const model::Place &place);
/// The same for a value that lies outside its type.
std::string mistyped(const Code &code, const std::string &clause, const model::Place &place);

/// Defines a variable of the type's representation, and gives its name.
std::string defineValue(Code &code, const spec::Type &type, std::string_view hint,
                        const std::string &value);

/// What `read` gives where `condition` holds, and otherwise the boxed value `otherwise`.
std::string readIf(Code &code, const spec::Type &type, const std::string &condition,
                   const std::string &otherwise, const std::function<std::string()> &read);

/// The datum as code of a boxed abstract value, to evaluate once.
std::string abstractOf(Code &code, const spec::Type &type, model::ShapeId shape, Datum datum);

/// An abstract bool, character, number or enumerator as a value of the C type that `reader` reads.
std::string concreteScalar(const Code &code, const Reader &reader, const std::string &value);

} // namespace rbt::emit
