// Which of a library's functions its users call.
#pragma once

#include "rbt/infer/Facts.h"

#include <optional>

namespace rbt::infer {

/// Whether code outside the function's file can call it: it is external and public, or it is a
/// static function that a public header defines.
bool isCallable(const Facts &facts, model::FunctionId function);

/// A task, or a handler that a driver calls: what leads to it may be a scheduler or a bus.
bool isFirmwareCallback(const Facts &facts, const model::Function &function);

/// Why a callable function is not for the library's users. None in a program that shows no
/// difference between public and private code, as a lone source file usually does.
std::optional<model::Evidence> whyInternal(const Facts &facts, model::FunctionId function);

inline bool isOffered(const Facts &facts, model::FunctionId function) {
  return isCallable(facts, function) && !whyInternal(facts, function);
}

/// Whether the sources are a library, or a header declares the function among many others.
bool isOfLibrary(const Facts &facts, model::FunctionId function);

/// What a user includes to call it; empty if no public header declares it.
std::string publicHeaderOf(const Facts &facts, model::FunctionId function);

} // namespace rbt::infer
