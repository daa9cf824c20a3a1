// The text of a function's call, and of its declaration.
#pragma once

#include "Code.h"

namespace rbt::emit {

/// The call as an expression. `object` is an lvalue for a method, and empty otherwise. For a
/// constructor it is the temporary "T(arguments)".
std::string callExpression(Code &code, const model::Function &function, const std::string &object,
                           const std::vector<std::string> &arguments);

/// Makes the call. Gives the variable that holds the result or refers to it, or "" for void. A
/// constructor's result is its object.
std::string writeCall(Code &code, const model::Function &function, const std::string &object,
                      const std::vector<std::string> &arguments, std::string_view hint = "result");

/// "R name(T1 a, T2 b) const", with the parameters' names in `site`. `first` goes before them.
std::string declareFunction(Code &code, const model::Function &function, const std::string &name,
                            CallSite &site, const std::string &first = "");

/// `return` with the result of a call site, if it has one.
void writeReturn(Code &code, model::TypeId result, const CallSite &site);

} // namespace rbt::emit
