
#include "ContractProbes.h"
#include "acsl/Checks.h"
#include "sofl/Checks.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

using Clauses = AcslChecks::Clauses;

class ProbeCollector {
public:
  ProbeCollector(GeneratedFiles &files, const TestProgram &program, model::Unit &unit)
      : files(files), program(program), unit(unit) {}

  void collect() {
    for (const Contract *contract : program.ownContracts)
      addOwn(*contract);
    for (const Contract *contract : program.nestedContracts)
      addNested(*contract);
    for (const spec::Claim *claim : files.plan.claims)
      if (claim->function == unit.function)
        add(files.oracle(program.source).claim(*claim), Verdicts::LeftOut);
    for (const Step &step : program.steps)
      addPredicatesOf(step);
    // Partitions and gaps belong to the functions' own units.
    if (unit.kind == model::UnitKind::Histories)
      std::erase_if(unit.contractProbes, [&](model::ProbeId probe) {
        return kindOf(probe) != model::ProbeKind::Scenario;
      });
    for (auto *ids : {&unit.contractProbes, &unit.contractAtoms}) {
      llvm::sort(*ids);
      ids->erase(llvm::unique(*ids), ids->end());
    }
  }

private:
  /// The clauses of other contracts are for their own units to judge.
  enum class Verdicts { Own, LeftOut };

  model::ProbeKind kindOf(model::ProbeId probe) const { return files.probes->probes[probe].kind; }
  model::SourceId sourceOf(const Contract &contract) const {
    return files.program.functions[contract.function].source;
  }

  void add(const OracleFunction &check, Verdicts verdicts = Verdicts::Own) {
    llvm::copy_if(check.probes, std::back_inserter(unit.contractProbes), [&](model::ProbeId probe) {
      return verdicts == Verdicts::Own || kindOf(probe) != model::ProbeKind::Verdict;
    });
    llvm::append_range(unit.contractAtoms, check.atoms);
  }

  void addSofl(const Contract &contract, SoflChecks::Caller caller) {
    for (const OracleFunction &check :
         SoflChecks(contract, caller).oracleFunctions(files.oracle(sourceOf(contract))))
      add(check);
  }

  void addAcsl(const Contract &contract, const std::vector<Clauses> &all, Verdicts verdicts) {
    for (const Clauses clauses : all)
      add(AcslChecks(files, contract).compile(clauses, sourceOf(contract)), verdicts);
  }

  void addOwn(const Contract &contract) {
    const bool isTested = unit.kind == model::UnitKind::Function;
    if (contract.frame)
      return addAcsl(
          contract,
          {isTested ? Clauses::Admission : Clauses::Requires, Clauses::Ensures, Clauses::Assigns},
          isTested ? Verdicts::Own : Verdicts::LeftOut);
    addSofl(contract, SoflChecks::Caller::Test);
    if (!isTested || spec::isTrue(*contract.process->post))
      return;
    unit.contractProbes.push_back(files.verdicts[contract.process] = files.probes->probes.size());
    files.probes->probes.push_back(oracle::verdictOn(*contract.process->post));
  }

  void addNested(const Contract &contract) {
    if (contract.binding)
      addSofl(contract, SoflChecks::Caller::Program);
    else if (contract.hasMonitor)
      addAcsl(contract, {Clauses::Requires, Clauses::Ensures, Clauses::Assigns}, Verdicts::LeftOut);
    else
      addAcsl(contract, {Clauses::Requires, Clauses::Allowed}, Verdicts::LeftOut);
  }

  void addPredicate(const spec::ExprPtr &predicate, model::FailureKind kind) {
    if (predicate)
      add(files.oracle(program.source).predicate(predicate, kind));
  }

  void addExpectations(const std::vector<step::Invoke> &steps) {
    for (const step::Invoke &step : steps) {
      if (step.written && step.written->action)
        addPredicate(step.written->action->expect, model::FailureKind::Expect);
      addExpectations(step.steps);
    }
  }

  void addPredicatesOf(const Step &step) {
    if (const auto *repeat = std::get_if<step::Repeat>(&step.what))
      addExpectations(repeat->calls->choices);
    if (const auto *compare = std::get_if<step::Compare>(&step.what)) {
      addPredicate(compare->law->pre, model::FailureKind::Precondition);
      addPredicate(compare->law->expect, model::FailureKind::Expect);
      addExpectations(compare->left);
      addExpectations(compare->right);
    }
  }

  GeneratedFiles &files;
  const TestProgram &program;
  model::Unit &unit;
};

} // namespace

void addContractProbes(GeneratedFiles &files, const TestProgram &program, model::Unit &unit) {
  ProbeCollector(files, program, unit).collect();
}

} // namespace rbt::emit
