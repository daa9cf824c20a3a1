// A model's values as expressions, with the text that a user would write for them.
#pragma once

#include "Evaluator.h"

namespace rbt::solve::guard {

/// The encoding must have a bound. A string is a SequenceOf, and a given value a Convert.
spec::ExprPtr literalOf(const Value &value, const spec::Type &type, const z3::model &model,
                        const Evaluator &evaluator);

} // namespace rbt::solve::guard
