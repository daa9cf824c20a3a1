// The SOFL processes of a specification, tied to the functions of a program.
#pragma once

#include "CallChecks.h"

namespace rbt::emit::binding {

/// One process, with all that is generated for it.
struct BoundContract {
  BoundContract(Binder &binder, const spec::Process &process)
      : bound(binder, process), own(bound, CallChecks::Caller::Test),
        nested(bound, CallChecks::Caller::Program) {}

  BoundProcess bound;
  CallChecks own;
  CallChecks nested;
  bool hasMonitor = false;

  /// Checks what a test assumes of its own call, and gives the call's variable. Where that is
  /// false the statement `leave` runs. The call must come next. Where the expression
  /// `isUnchecked` holds, the call is made with no check.
  std::string beginOwnCall(Code &code, const CallSite &site, std::string_view leave,
                           CallChecks::State state = CallChecks::State::Reached,
                           const std::string &isUnchecked = "") const;
  /// Fails the test unless the outcome is right.
  void endOwnCall(Code &code, const std::string &call, const CallSite &site) const;
};

class Bindings : public Contracts {
public:
  /// Throws InputError.
  Bindings(Context &context, const spec::Specification &specification);

  Binder binder;

  /// For any SOFL process, an implicit one too. Throws Unsupported.
  const BoundContract &boundTo(const spec::Process &process);

  std::vector<model::FunctionId> functions() const override;
  std::unique_ptr<Contract> contractOf(model::FunctionId function) override;
  std::vector<std::string> sequenceUnits() const override;
  std::unique_ptr<Driver> driverOf(const std::string &sequenceUnit) override;
  void writeShared(GeneratedFiles &files) const override;
  void describeOwnCalls(model::Unit &unit,
                        const std::vector<model::FunctionId> &functions) const override;
  void aroundOwnCall(Code &code, model::FunctionId function, CallSite &site,
                     const std::function<void()> &call) const override;
  void aroundStub(Code &code, model::FunctionId function, CallSite &site,
                  const std::function<void()> &body) const override;

  /// Adds the atoms of the contracts that calls of `roots` check on their way, and notes on those
  /// that they cannot.
  void describeNestedCalls(model::Unit &unit, const std::vector<model::FunctionId> &roots) const;

private:
  /// Null for a function with no contract, or whose contract cannot be checked.
  const BoundContract *find(model::FunctionId function) const;
  void refuseHomelessState();

  std::map<const spec::Process *, std::unique_ptr<BoundContract>> contracts;
  /// Why a process has no entry in `contracts`.
  std::map<const spec::Process *, std::string> obstacles;
};

/// Adds the probes and atoms of the checks to the unit's.
void describeChecks(model::Unit &unit, const CallChecks &checks);

} // namespace rbt::emit::binding
