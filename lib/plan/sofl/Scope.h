// The names that find the objects of the program.
#pragma once

#include "Binder.h"

namespace rbt::plan {

std::optional<Path> memberOf(const model::Program &program, const Path &holder,
                             const std::string &name);

/// Where names are looked up: among a record's members, or around a function.
class Scope {
public:
  Scope(const model::Program &program, const Path &record);
  /// One in which no name finds anything. `description` says what a name should have been.
  Scope(const model::Program &program, std::string description)
      : program(&program), description(std::move(description)) {}
  /// Members of the function's object, then globals; with `parameters`, those first.
  Scope(const Planner &planner, model::FunctionId function, bool parameters);

  /// The names that stand for the function's result.
  std::vector<std::string> resultNames;
  /// The last parts of the names that the specification gives a meaning to.
  std::set<std::string> claimed;
  /// The targets of its `conc`s.
  std::set<std::string> joined;

  /// `name` is one name, or several between dots or arrows.
  std::optional<Path> find(const std::string &name) const;
  /// Refuses a name that finds nothing.
  Path resolve(const Binder &binder, const spec::CodeName &name) const;
  /// The same, looking first among the members of the record that `sibling` lies in.
  Path resolveBeside(const Binder &binder, const Path &sibling, const spec::CodeName &name) const;

  /// The other parameters, members of the record or globals of the file that are integers.
  std::vector<Path> integersBeside(const Path &sibling) const;
  /// The members of the scope's record that the specification leaves out.
  std::vector<Path> freeMembers() const;

private:
  const model::Program *program;
  std::string description;
  const model::Function *function = nullptr;
  /// What a first name can find, in order.
  std::vector<Path> roots;
};

/// "queue" and "items" for "queue.items".
std::string firstPartOf(const std::string &name);
std::string lastPartOf(const std::string &name);

} // namespace rbt::plan
