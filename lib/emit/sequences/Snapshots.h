// Whether the state that a sequence leaves can be kept and compared whole, and the code for it.
#pragma once

#include "../harness/Code.h"
#include "../harness/Context.h"

namespace rbt::emit::sequences {

/// Whether the functions keep no state but in the program's static storage and in their objects.
bool hidesNoState(const Context &context, const std::vector<model::FunctionId> &roots);

/// Whether a copy of an object is as good as the object, and all of it can be digested.
bool isValueLike(const model::Program &program, model::TypeId type);

/// Gives every part of such an object to rbt_digest.
void writeDigest(Code &code, model::TypeId type, const std::string &object);

} // namespace rbt::emit::sequences
