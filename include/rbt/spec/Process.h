// The contract of one function, its functional scenarios, and the partitions of its inputs.
#pragma once

#include "rbt/model/Program.h"
#include "rbt/spec/Expr.h"
#include "rbt/spec/Memory.h"

namespace rbt::spec {

/// An `ext` entry. Its variable is the `var` of that name, if there is one.
struct External {
  const Variable *variable = nullptr;
  bool writable = false;
  model::Place place;
};

/// Guards, disjuncts and partitions are cut out of `post`, away from what protected their partial
/// operators. So one that cannot be evaluated is false; only `pre` and `post` can be at fault.
struct Scenario {
  /// An ACSL behaviour's; otherwise empty.
  std::string name;
  model::Place place;
  /// Over inputs and initial state; without `pre`.
  ExprPtr guard;
  ExprPtr defining;
  /// The disjuncts of `pre and guard`, each complete. Empty when there is only one.
  std::vector<ExprPtr> disjuncts;
};

enum class TacticKind { Partition, Values, Ranges, Members, Cases, Boundaries, Invalid };

struct Tactic {
  TacticKind kind = TacticKind::Partition;
  model::Place place;
  std::string text;
  /// Over inputs and initial state. Null for Cases.
  ExprPtr subject;
  /// The points, members, predicates or invalid values.
  std::vector<ExprPtr> arguments;
};

/// The root stands for `pre`, its children for the scenarios.
struct PartitionNode {
  /// What this node adds to those above it.
  ExprPtr condition;
  /// The tactic that made it, as written.
  std::string tactic;
  std::vector<PartitionNode> children;
};

/// A leaf of the tree. One that no input lies in is for the solver to prune.
struct Partition {
  std::size_t scenario = 0;
  /// The guard and every condition below it; without `pre`.
  ExprPtr condition;
};

/// An `@ID` in a process.
struct Requirement {
  std::string id;
  model::Place place;
  /// It stands before `post`, and so is of every scenario.
  bool isOfProcess = false;
  std::vector<std::size_t> scenarios;
};

enum class Notation { Sofl, Acsl };

/// The input that is a method's own object.
inline constexpr const char *objectName = "this";

struct Process {
  /// As written, possibly qualified. Unique in the specification.
  std::string name;
  model::Place place;
  Notation notation = Notation::Sofl;
  /// What it binds to, after any refinement. Always set when there is a program.
  std::optional<model::FunctionId> function;
  /// Made from the declaration of a function that a sequence calls and no one specified: every
  /// parameter is an input, any result is `result`, and there is no frame. It is no unit.
  bool isImplicit = false;

  std::vector<const Variable *> inputs;
  std::vector<const Variable *> outputs;
  std::vector<External> externals;
  /// Never null; `true` when left out. A test fails when `pre` and some guard hold and `post`
  /// does not.
  ExprPtr pre = makeBool(true);
  ExprPtr post = makeBool(true);
  /// What a call may give instead when an allocation fails, with nothing changed. Null if it may
  /// not.
  ExprPtr fails;
  /// The variables that stand for what those two observe before the call.
  std::vector<const Variable *> observations;
  /// Those of them that the call must leave as they are.
  std::vector<const Variable *> unchanged;
  /// Under HarnessSettings::showsTerms. One that the program does not allow is null.
  std::vector<ExprPtr> terms;
  std::string comment;
  std::vector<Requirement> requirements;

  std::vector<Scenario> scenarios;
  std::vector<Tactic> tactics;
  PartitionNode tree;
  /// The leaves, from left to right. Empty when the process has no tactic that splits.
  std::vector<Partition> partitions;
  /// What a reader of its results must know, such as a clause that is not checked.
  std::vector<std::string> notes;
  /// Only under ACSL.
  Memory memory;

  /// The input, output or `ext` variable of that name, or null.
  const Variable *find(const std::string &variableName) const;
  bool writes(const Variable &state) const;
  /// The variables that are said to be borrowed, kept, taken or fresh.
  std::vector<const Variable *> owned() const;
};

} // namespace rbt::spec
