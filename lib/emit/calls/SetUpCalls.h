// The calls that a test makes on the way to the one under test.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// Writes the call with those arguments, and gives the variable of its result, or of a
/// constructor's object.
using CallWriter = std::function<std::string(const std::vector<std::string> &arguments)>;

/// Whether the text of the code's file declares the function.
bool isDeclaredIn(const Code &code, const model::Function &function);
/// Whether the call is to be written in the code's own file rather than in the function's.
bool canWriteHere(const Code &code, const Call &call);

/// A choice of one is just its arguments.
void chooseOne(Code &code, const std::vector<Producer> &producers, Datum datum,
               const std::function<void(const Producer &, Datum)> &body);

/// Builds the arguments and has the call written, under the eye of any contract. `object` is a
/// method's lvalue, or the handle's variable. With no `writer` the result is dropped.
std::string writeSetUpCall(Code &code, const Call &call, const std::string &object, Datum datum,
                           const CallWriter &writer = {});

/// `lvalue` is the object, or empty.
void writeSetUpCalls(Code &code, const Repetition &calls, const std::string &lvalue, Datum datum);

/// Writes `body` for each of the `length` calls that `datum` chooses, with the call's own datum.
void forEachCall(Code &code, const Repetition &calls, const std::string &length, Datum datum,
                 const std::function<void(const step::Invoke &, Datum)> &body);

/// In a harness, drops the test if the result says that its call has failed.
void abandonOnFailure(Code &code, const std::optional<model::FailureTest> &failure,
                      const std::string &result);

} // namespace rbt::emit
