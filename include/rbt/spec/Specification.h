// Everything that the user specified, parsed and checked.
#pragma once

#include "rbt/spec/Process.h"
#include "rbt/spec/Refinement.h"
#include "rbt/spec/Sequences.h"

#include <deque>
#include <set>

namespace rbt::spec {

/// `relation Name(x: T, y: U) == P end_relation`: tried on every choice of inputs that fits.
struct Relation {
  std::string name;
  model::Place place;
  std::vector<const Variable *> parameters;
  ExprPtr predicate;
};

/// One line of `seeds FUNCTION x = 1, s = "a"; ... end_seeds`: values for some of its inputs.
struct Seed {
  /// The process's name, or the function's where it has no contract.
  std::string unit;
  model::Place place;
  std::vector<std::pair<std::string, ExprPtr>> values;
};

/// Owns its types and variables, and its parts point at each other: it moves but is not copied.
struct Specification {
  Specification() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a deque's move allocates
  Specification(Specification &&) = default;
  Specification &operator=(Specification &&) = default;

  /// The `var`s, in order.
  std::vector<const Variable *> state;
  std::vector<const Type *> namedTypes;
  /// Over state. Those over every value of a type are in Type::invariants.
  std::vector<ExprPtr> invariants;
  std::deque<Function> functions;
  std::deque<Query> queries;
  std::deque<Process> processes;
  std::vector<Claim> claims;
  std::vector<Refinement> refinements;
  std::vector<CodeBlock> codeBlocks;
  std::deque<Action> actions;
  std::deque<Law> laws;
  std::deque<Schema> schemas;
  std::vector<Relation> relations;
  std::vector<Seed> seeds;
  std::vector<model::Diagnostic> warnings;

  const Process *findProcess(const std::string &name) const;
  /// The contract of a function: null if it has none, or only an implicit one.
  const Process *processOf(model::FunctionId function) const;
  /// The variable's own refinement, else its type's, else null.
  const Mapping *mappingOf(const Variable &variable) const;
  const Mapping *mappingOf(const Type &type) const;
  /// The `var`s that concern a process: those declared in its module, or outside every module for
  /// a process that is too, and those that it mentions.
  std::vector<const Variable *> stateOf(const Process &process) const;
  /// The invariants over that state.
  std::vector<ExprPtr> invariantsOf(const Process &process) const;

  const std::deque<Type> &allTypes() const { return types; }
  const std::deque<Variable> &allVariables() const { return variables; }
  /// Gives each map its Type::entry, once the types are complete.
  void addEntryTypes();

  Type &addType(Type type);
  Variable &addVariable(std::string name, VariableKind kind, const Type *type, model::Place place);
  const Type *sequenceOf(const Type *element);
  const Type *setOf(const Type *element);
  const Type *mapOf(const Type *key, const Type *value);
  const Type *optionalOf(const Type *element);

  /// The module that each `var` and process was declared in; absent outside every module.
  std::map<const Variable *, std::string> variableModules;
  std::map<const Process *, std::string> processModules;

private:
  std::deque<Type> types;
  std::deque<Variable> variables;
};

/// Reads the files and those that they import, each once, for Program::specifications.
std::vector<model::SpecificationFile> readFiles(const std::vector<std::string> &paths);

/// Every identifier in the files: the macros among them belong in Program::constants.
std::set<std::string> mentionedNames(const std::vector<model::SpecificationFile> &files);

/// The program's specification files and ACSL comments, checked against its declarations. The
/// same program gives the same result. Throws InputError with every mistake that it finds.
Specification build(const model::Program &program);

/// The same with no program: what is left to the C declarations has the Unknown type.
Specification build(const std::vector<model::SpecificationFile> &files, bool automaticTactics);

} // namespace rbt::spec
