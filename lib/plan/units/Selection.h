// Which functions, schemas and laws are units, and what they are called.
#pragma once

#include "rbt/infer/State.h"

namespace rbt::plan {

struct Selection {
  struct Function {
    model::FunctionId id = 0;
    /// Unique: with template arguments, parameter types or its file where the plain name is not.
    std::string name;
    std::string note;
    /// None for a function that --unit or a contract names.
    std::optional<model::Evidence> whyInternal;
  };
  /// In the order of their files and lines.
  std::vector<Function> functions;
  std::vector<std::string> sequenceUnits;
  /// Under --sequences, those that are named or have a function that is a unit.
  std::vector<infer::Module> modules;
  /// What --exclude names. They are neither units nor goals of their callers.
  std::set<model::FunctionId> excluded;
};

/// `specified` are the functions that have a contract, and `sequenceUnits` the names of the schemas
/// and laws. --unit does not leave out those named in `alsoWanted`. Throws InputError for a --unit
/// or an --exclude that matches nothing.
Selection selectUnits(const infer::Facts &facts,
                      const std::vector<model::FunctionId> &specified = {},
                      std::vector<std::string> sequenceUnits = {},
                      const std::set<std::string> &alsoWanted = {});

} // namespace rbt::plan
