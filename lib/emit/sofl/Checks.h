// The generated functions that check one call against its SOFL contract: one before it, one after.
#pragma once

#include "Variables.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {

class SoflChecks : Checks {
public:
  enum class Caller { Test, Program };
  /// Where the state before a call comes from. Until a process has initialised it, state that the
  /// program has reached by itself need not keep its types and invariants.
  enum class State { Built, Reached };

  SoflChecks(const Contract &contract, Caller caller)
      : Checks(caller == Caller::Test ? contract.binding->own : contract.binding->nested),
        contract(contract), binding(*contract.binding), bound(contract), process(*contract.process),
        caller(caller) {}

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

  /// For a test's own call, which must come next: defines its variable and gives its name. Where
  /// what the test assumes is false, the statement `leave` runs. Where the expression `isUnchecked`
  /// holds, the call is made with no check.
  std::string beginOwnCall(Code &code, const CallSite &site, std::string_view leave,
                           State state = State::Reached, const std::string &isUnchecked = "") const;
  /// In a stub: gives each `v` of a `v = E`, in the scenario that holds, that value.
  void imposeOutcomes(Code &code, const std::string &call, const CallSite &site) const;
  /// The checks' oracle functions in a target, for their probes and atoms.
  std::vector<OracleFunction> oracleFunctions(Oracle &oracle) const;

private:
  using Values = std::map<const spec::Variable *, std::string>;

  /// An invariant that a test assumes guides the search as `pre` does.
  model::FailureKind kindOnEntry() const {
    return caller == Caller::Test ? model::FailureKind::Precondition
                                  : model::FailureKind::Invariant;
  }
  auto at(const std::vector<std::size_t> &positions) const {
    return llvm::map_range(positions,
                           [&](std::size_t position) { return &binding.variables[position]; });
  }
  std::string nameOf(std::string_view part) const {
    return fmt::format("rbt_contract_{}_{}", part, name);
  }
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

  void imposeOnGhost(Code &code, const std::string &call, const CallSite &site,
                     const Binding::Outcome &outcome) const;

  void observeInitially(Code &code, const std::string &call) const;
  /// Gives its boxed value after the call.
  std::string observeAgain(Code &code, const std::string &call, const spec::Variable &seen) const;
  std::string isUnchanged(const Code &code, const std::string &call, const spec::Variable &variable,
                          const std::string &boxed, std::string_view when = "") const;
  /// Whether the outcome is one that `fails` allows.
  std::string failsCleanly(Code &code, const std::string &call, const Values &finals) const;
  /// These two write nothing unless the settings ask for it. `finals` is null before the call.
  void setTerms(Code &code, const std::string &call, const Values *finals) const;
  void noteFinals(Code &code, const Values &finals) const;

  std::string valueOf(Code &code, const std::string &call, const Values &now,
                      const spec::ExprPtr &expression) const;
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

  const Contract &contract;
  const Binding &binding;
  const Variables bound;
  const spec::Process &process;
  const Caller caller;
};

} // namespace rbt::emit
