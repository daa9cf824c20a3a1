// The steps of a schema or a law: calls of processes and actions, between their contracts' checks.
#pragma once

#include "Terms.h"

namespace rbt::emit {

/// Takes the step's fields from `record`, and adds what it names to `values`. `action` is the one
/// that it is a step of, if any.
void writeStep(Code &code, const State &state, const step::Invoke &step, Values &values,
               Datum &record, const std::string &action = "");

/// Makes the calls of a schema that `datum` chooses, from the state that an earlier test has kept.
void writeSchema(Code &code, const State &state, const Repetition &calls, Datum datum);

} // namespace rbt::emit
