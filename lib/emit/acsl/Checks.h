// The calls of one ACSL contract's compiled clauses, for any call of its function.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

class AcslChecks {
public:
  enum class Clauses {
    /// `requires`, with the probes of a test's own call.
    Admission,
    Requires,
    Ensures,
    /// `ensures`, as what a stub's results must meet.
    Allowed,
    Assigns,
  };

  AcslChecks(GeneratedFiles &files, const Contract &contract)
      : process(*contract.process), function(files.program.functions[contract.function]),
        files(files), frame(*contract.frame) {}

  const spec::Process &process;
  const model::Function &function;

  /// Adds the probes of the clauses to the table, if they are not there yet.
  OracleFunction compile(Clauses clauses, model::SourceId source) const;
  /// An expression that is not 0 if they hold.
  std::string holds(Code &code, Clauses clauses, const CallSite &site) const;
  std::string value(Code &code, const spec::ExprPtr &expression, const CallSite &site) const;

  enum class Call { Own, Other };
  /// Adds the static variables, and the arguments that are structs or references, to the view.
  void viewVariables(Code &code, const CallSite &site, Call call = Call::Other) const;
  /// For a call whose buffers the test did not build: adds those that the contract gives no size.
  void viewPointees(Code &code, const CallSite &site) const;
  /// Once `requires` is checked: asks the program what later clauses need of the time before the
  /// call.
  void observe(Code &code, const CallSite &site);
  /// For a test's own call, once it is admitted: obeys `terminates` and `exits`.
  void allowEndings(Code &code, const CallSite &site) const;
  /// It comes first after the call.
  void viewResult(Code &code, const CallSite &site) const;
  /// After the call: a statement for `ensures` and one for `assigns`, made from whether they hold.
  void judge(Code &code, const CallSite &site,
             const std::function<std::string(const std::string &)> &statement) const;

private:
  std::string call(Code &code, const OracleFunction &compiled, const CallSite &site) const;
  void viewWritten(Code &code, Call call) const;

  GeneratedFiles &files;
  const Frame &frame;
  /// The variable that has each observation.
  std::map<const spec::Variable *, std::string> observed;
};

} // namespace rbt::emit
