// The parts of a program that keep state between calls: what --sequences explores.
#pragma once

#include "Context.h"

namespace rbt::emit {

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

std::vector<Module> modulesOf(const Context &context);

} // namespace rbt::emit
