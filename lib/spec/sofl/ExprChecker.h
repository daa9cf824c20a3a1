// Turns the syntax of expressions into typed ones. After a mistake it gives an expression of the
// Unknown type, which fits anywhere, so that one mistake makes one message.
#pragma once

#include "Context.h"

namespace rbt::spec::sofl {

/// What a state variable means in an expression.
enum class StateView {
  /// Helpers and constants cannot mention state.
  Hidden,
  /// `pre`: the initial state.
  Initial,
  /// Invariants and the arguments of calls: the state at that moment, with no `~`.
  Current,
  /// `post` and `expect`: the final state, and with `~` the initial one.
  Both,
};

class ExprChecker {
public:
  using Node = syntax::Node;

  /// In the `post` of `process`, state that it does not write is the initial state.
  ExprChecker(Context &context, std::string module, StateView view,
              const Process *process = nullptr);

  void bind(const Variable &variable) { scope.push_back(&variable); }
  /// Declares and binds the parameters of a helper, action, law or relation.
  std::vector<const Variable *> bindParameters(const std::vector<syntax::Entry> &entries);

  /// `hint` is the type that an enumerator would belong to.
  ExprPtr check(const Node &node, const Type *hint = nullptr);
  ExprPtr checkAs(const Node &node, const Type *type);
  ExprPtr checkPredicate(const Node &node) { return checkAs(node, boolType()); }
  ExprPtr require(const ExprPtr &value, const Type *type);
  ExprPtr valueOf(ConstantEntry &constant, const model::Place &use);
  /// The type that a binder's domain names, if it names one.
  const Type *typeNamedBy(const Node &domain);

  /// Whether the program may be asked: in a process, a helper, an action or a law.
  void allowQueries() { mayObserve = true; }

  StateView view;

private:
  using Operands = std::vector<ExprPtr>;

  // CheckNames.cpp
  ExprPtr checkName(const Node &node, const Type *hint);
  const Variable *findVariable(const std::string &name);
  ExprPtr useVariable(const Node &node, const Variable &variable);
  ExprPtr findProgramConstant(const Node &node);
  ExprPtr checkUnknownName(const Node &node, const Type *hint);
  ExprPtr checkEnumerator(const Node &node, const Type *hint);
  ExprPtr checkInitial(const Node &node, const Type *hint);
  std::vector<std::string> visibleNames() const;

  // ExprChecker.cpp
  ExprPtr checkForm(const Node &node, const Type *hint);
  ExprPtr checkOperator(const Node &node, const Type *hint);
  ExprPtr checkComparison(const Node &node);
  ExprPtr checkMembership(const Node &node);
  ExprPtr checkArithmetic(const Node &node, Op op, Operands operands);
  ExprPtr checkCollection(const Node &node, const Type *hint);
  ExprPtr checkCase(const Node &node, const Type *hint);
  ExprPtr checkBinding(const Node &node, const Type *hint);
  Binder checkBinder(const syntax::BinderNode &binder, Op op);
  ExprPtr checkMember(const Node &node);
  ExprPtr checkField(const Node &node, const ExprPtr &record);
  /// Converts the values to their common type, and gives it.
  const Type *unify(Operands &values);
  /// Without any `[ ]` around its type. Null, after an error, if it is none of `kinds`; also null
  /// if its type is Unknown.
  ExprPtr requireKind(ExprPtr value, std::initializer_list<TypeKind> kinds, const char *wanted);
  static ExprPtr make(const Node &node, Op op, const Type *type, Operands operands,
                      Integer integer = 0);
  /// Stands for what has no known type, and keeps its operands.
  static ExprPtr opaque(const Node &node, Operands operands = {});
  ExprPtr reject(const Node &node, std::string code, std::string message);

  // CheckApplications.cpp
  ExprPtr checkApplication(const Node &node);
  ExprPtr checkNamedCall(const Node &node, const std::string &name);
  ExprPtr checkSelection(const Node &node, ExprPtr target, Operands arguments);
  Operands checkArguments(const Node &node);
  bool hasArguments(const Node &node, std::size_t least, std::size_t most);
  ExprPtr checkHelperCall(const Node &node, const Function &function);
  ExprPtr checkConstructor(const Node &node, const Type &record);
  ExprPtr checkModify(const Node &node);
  ExprPtr checkUnchanged(const Node &node);
  ExprPtr checkBuiltIn(const Node &node, Op op);
  ExprPtr checkAggregate(const Node &node, Op op, Operands operands);
  ExprPtr checkUnaryBuiltIn(const Node &node, Op op, const ExprPtr &operand);
  ExprPtr checkRestriction(const Node &node, Op op, Operands operands);

  // CheckQueries.cpp
  /// These give null where the node asks nothing of the program.
  ExprPtr checkProgramCall(const Node &node, const std::string &name);
  ExprPtr checkMethodCall(const Node &node, const ExprPtr &receiver);
  ExprPtr checkHandleMember(const Node &node, const ExprPtr &handle);
  ExprPtr checkCallOfOne(const Node &node, const std::vector<model::FunctionId> &candidates,
                         const ExprPtr &receiver);
  /// Without a program, nothing is known of it but when it is asked.
  ExprPtr checkUnknownCall(const Node &node, const std::string &name, ExprPtr receiver);
  /// Gives an observation its moment, or refuses it where it cannot stand.
  ExprPtr asObservation(const Node &node, Expr observation);
  /// Checks a call under a `~` that is written before its first name.
  ExprPtr checkInitially(const Node &node, const std::function<ExprPtr()> &checkCall);

  Context &context;
  Specification &specification;
  std::string module;
  const Process *process;
  std::vector<const Variable *> scope;
  /// Of the constants that have been put in place of their names.
  std::size_t inlinedNodes = 0;
  bool mayObserve = process != nullptr;
};

} // namespace rbt::spec::sofl
