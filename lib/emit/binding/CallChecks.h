// The generated functions that check one call against its contract: one before it, one after.
#pragma once

#include "BoundProcess.h"

namespace rbt::emit::binding {

class CallChecks {
public:
  enum class Caller {
    /// What must hold before the call is assumed, of all the state.
    Test,
    /// It is the caller's duty. Only the state that the process mentions is read, with what the
    /// invariants tie to it: the caller may be half way through changing the rest.
    Program,
  };

  /// Where the state before a call comes from. Until a process has initialised it, state that the
  /// program has reached by itself need not keep its types and invariants.
  enum class State { Built, Reached };

  CallChecks(const BoundProcess &bound, Caller caller);

  /// Defines the variable that keeps a call's initial values, and gives its name. Its member
  /// `admission` is an Admission.
  std::string defineCall(Code &code) const;
  /// An expression: whether to go on with the call and its check. Where it is false, a test has
  /// been rejected or has failed.
  std::string before(Code &code, const std::string &call, const CallSite &site,
                     State state = State::Reached) const;
  /// An expression: whether the outcome is right. If not, rbt_breach says why.
  std::string after(Code &code, const std::string &call, const CallSite &site) const;
  /// The member of the call that has the variable's initial value.
  std::string initialValue(const std::string &call, const spec::Variable &variable) const;

  /// Whether there is anything to check between the function's statements.
  bool hasInvariants() const { return !watched.empty(); }

  /// The checks' oracle functions in a target, for their probes and atoms.
  std::vector<OracleFunction> oracleFunctions() const;

private:
  /// A part of the call site that the checks keep, by value or by its address.
  struct Operand {
    std::string name;
    model::TypeId type = 0;
    bool isByAddress = false;
    /// None for the object.
    std::optional<std::size_t> parameter;
  };
  using Values = std::map<const spec::Variable *, std::string>;

  /// An invariant that a test assumes guides the search as `pre` does.
  model::FailureKind kindOnEntry() const {
    return caller == Caller::Test ? model::FailureKind::Precondition
                                  : model::FailureKind::Invariant;
  }
  void chooseState();
  void chooseOperands();
  std::string declareCall(Code &code) const;
  std::string declareOperand(const Code &code, const Operand &operand) const;
  std::string passOperand(const Code &code, const Operand &operand,
                          const std::string &lvalue) const;
  CallSite keptSite(const std::string &call) const;

  /// Gives the checks that what it read was readable and lies in its types.
  std::vector<std::string>
  readInitial(Code &code, const std::string &call,
              const std::function<bool(const BoundVariable &)> &isWanted) const;
  std::string writeBefore(Code &code) const;
  std::string writeAfter(Code &code) const;
  std::string writeBetween(Code &code) const;
  void readOutput(Code &code, const std::string &call, const CallSite &site,
                  const BoundVariable &output, Values &finals) const;

  /// The code of a check. Variables that are not among `now` have their initial values.
  std::string check(Code &code, const std::string &call, const Values &now,
                    const std::function<OracleFunction(Oracle &)> &compile) const;
  std::string conforms(Code &code, const std::string &call, const Values &now,
                       const spec::Variable &variable) const;
  std::string anyHolds(Code &code, const std::string &call,
                       const std::vector<spec::ExprPtr> &guards) const;
  /// Whether every variable that the invariant mentions passes the test.
  bool isAbout(const spec::ExprPtr &invariant,
               const std::function<bool(const BoundVariable &)> &test) const;

  const BoundProcess &bound;
  Binder &binder;
  const spec::Process &process;
  const Caller caller;
  std::vector<const BoundVariable *> variables;
  std::vector<spec::ExprPtr> invariants;
  /// The state to read between statements.
  std::vector<const BoundVariable *> watched;
  /// The state that the process sets whatever it was.
  std::vector<const BoundVariable *> initialised;
  std::vector<Operand> operands;
  std::optional<Operand> result;
  std::string structName, beforeName, afterName, betweenName;
};

} // namespace rbt::emit::binding
