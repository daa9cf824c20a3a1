// The state that a program keeps between calls, and the functions that work on it.
#pragma once

#include "rbt/infer/Objects.h"

namespace rbt::infer {

/// Whether a test may set the global directly. Other state is reached through earlier calls.
bool isPublicState(const Facts &facts, model::GlobalId global);
/// Whether a user of the program can call it, with no object.
bool isPublicOperation(const Facts &facts, model::FunctionId function);

/// The static variables that a function depends on and that no test may set.
struct PrivateState {
  /// The public functions that can change them.
  std::vector<model::FunctionId> mutators;
  /// The one to call before any other, since the state has a pointer that it sets.
  std::optional<Role> initialiser;
};
PrivateState privateStateOf(const Facts &facts, model::FunctionId function);

/// A class, a C record with the functions that take it first, or a file with its variables.
struct Module {
  /// Of its unit: "histories of Stack".
  std::string name;
  model::SourceId source = 0;
  /// The class, or a pointer to the record. None for a file.
  std::optional<model::TypeId> object;
  /// The public functions, of which at least one can change the state.
  std::vector<model::FunctionId> operations;
  /// A file's state.
  std::vector<model::GlobalId> variables;
};
std::vector<Module> modulesOf(const Facts &facts);

} // namespace rbt::infer
