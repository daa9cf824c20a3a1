#include "Contracts.h"

#include "../binding/Monitors.h"
#include "../harness/Literals.h"
#include "../harness/Stubs.h"
#include "Unit.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

using acsl::Checks;

/// For a call that the program makes.
void demandPrecondition(Code &code, const Checks &checks, const CallSite &site) {
  code.line("RBT_OPEN_VIEW;");
  checks.viewVariables(code, site);
  checks.viewPointees(code, site);
  const std::string holds = checks.holds(code, Checks::Clauses::Requires, site);
  code.line("rbt_enter({}, {});",
            spec::isTrue(*checks.process.pre) ? holds : "rbt_charged(" + holds + ")",
            stringLiteral("on a call of " + checks.function.name));
}

void monitor(GeneratedFiles &files, const Checks &checks) {
  binding::writeMonitor(files, *checks.process.function,
                        [&](Code &code, CallSite &site, const std::function<void()> &call) {
                          demandPrecondition(code, checks, site);
                          call();
                          checks.judge(code, site, [&](const std::string &holds) {
                            return fmt::format(
                                "rbt_demand(rbt_charged({}), {})", holds,
                                stringLiteral("after a call of " + checks.function.name));
                          });
                        });
}

class AcslContracts : public Contracts {
public:
  AcslContracts(Context &context, const spec::Specification &specification,
                std::unique_ptr<Contracts> others)
      : context(context), others(std::move(others)), oracles(context.probes) {
    for (const spec::Process &process : specification.processes)
      if (process.notation == spec::Notation::Acsl)
        contracts.try_emplace(*process.function, context, oracles, process);
    for (const auto &[id, checks] : contracts)
      for (const Checks::Clauses clauses : nestedClauses(id))
        checks.compile(clauses);
  }

  std::vector<model::FunctionId> functions() const override {
    std::vector<model::FunctionId> all =
        others ? others->functions() : std::vector<model::FunctionId>{};
    for (const model::FunctionId id : llvm::make_first_range(contracts))
      if (context.function(id).definition == model::Definition::Instrumented &&
          !context.stubs().replaces(id))
        all.push_back(id);
    return all;
  }

  std::unique_ptr<Contract> contractOf(model::FunctionId id) override {
    if (!contracts.contains(id))
      return others->contractOf(id);
    acsl::NestedCalls nested{.ofItself = isMonitored(id)};
    for (const model::FunctionId callee : context.reachedFrom(context.function(id).callees)) {
      const std::vector<Checks::Clauses> checked = nestedClauses(callee);
      for (const Checks::Clauses clauses : checked)
        nested.checks.push_back(contracts.at(callee).compile(clauses));
      if (checked.empty() && contracts.contains(callee))
        nested.notes.push_back(fmt::format(
            "nested calls of {} are not checked, since {}", context.function(callee).name,
            isExecutable(callee) ? binding::obstacleToMonitoring(context, callee)
                                 : "its precondition cannot be executed"));
    }
    return acsl::unitOf(context, contracts.at(id), std::move(nested));
  }

  std::vector<std::string> sequenceUnits() const override {
    return others ? others->sequenceUnits() : std::vector<std::string>{};
  }

  std::unique_ptr<Driver> driverOf(const std::string &name) override {
    return others->driverOf(name);
  }

  void describeOwnCalls(model::Unit &unit,
                        const std::vector<model::FunctionId> &called) const override {
    if (others)
      others->describeOwnCalls(unit, called);
    for (const model::FunctionId id : called)
      for (const Checks::Clauses clauses : {Checks::Clauses::Requires, Checks::Clauses::Ensures})
        if (isExecutable(id))
          llvm::append_range(unit.contractAtoms, contracts.at(id).compile(clauses).atoms);
    llvm::sort(unit.contractAtoms);
    unit.contractAtoms.erase(llvm::unique(unit.contractAtoms), unit.contractAtoms.end());
  }

  void writeShared(GeneratedFiles &files) const override {
    if (others)
      others->writeShared(files);
    for (const auto &[id, checks] : contracts)
      if (isMonitored(id) && !files.exporting())
        monitor(files, checks);
  }

  void aroundOwnCall(Code &code, model::FunctionId id, CallSite &site,
                     const std::function<void()> &call) const override {
    if (!contracts.contains(id))
      return others ? others->aroundOwnCall(code, id, site, call) : call();
    if (code.exporting())
      return call();
    const Checks &checks = contracts.at(id);
    const std::string callers = code.fresh("view");
    code.line("const struct rbt_view {} = rbt_open_view();", callers);
    checks.viewVariables(code, site);
    checks.viewPointees(code, site);
    code.line("rbt_prepare({} && {:d});", checks.holds(code, Checks::Clauses::Requires, site),
              isExecutable(id));
    if (isMonitored(id))
      binding::bypassMonitor(code, id);
    call();
    checks.judge(code, site, [](const std::string &holds) { return "rbt_require(" + holds + ")"; });
    code.line("rbt_close_view(&{});", callers);
  }

  void aroundStub(Code &code, model::FunctionId id, CallSite &site,
                  const std::function<void()> &body) const override {
    if (!isExecutable(id))
      return others ? others->aroundStub(code, id, site, body) : body();
    const Checks &checks = contracts.at(id);
    demandPrecondition(code, checks, site);
    body();
    checks.viewResult(code, site);
    code.line("rbt_assume({});", checks.holds(code, Checks::Clauses::Allowed, site));
  }

private:
  bool isExecutable(model::FunctionId id) const {
    return contracts.contains(id) && contracts.at(id).process.memory.obstacle.empty();
  }

  bool isMonitored(model::FunctionId id) const {
    return isExecutable(id) && !context.stubs().replaces(id) && binding::hasCallers(context, id) &&
           binding::obstacleToMonitoring(context, id).empty();
  }

  std::vector<Checks::Clauses> nestedClauses(model::FunctionId id) const {
    using enum Checks::Clauses;
    if (isExecutable(id) && context.stubs().replaces(id))
      return {Requires, Allowed};
    return isMonitored(id) ? std::vector{Requires, Ensures, Assigns}
                           : std::vector<Checks::Clauses>{};
  }

  Context &context;
  const std::unique_ptr<Contracts> others;
  acsl::Oracles oracles;
  std::map<model::FunctionId, Checks> contracts;
};

} // namespace

std::unique_ptr<Contracts> withAcsl(Context &context, const spec::Specification &specification,
                                    std::unique_ptr<Contracts> others) {
  const auto isAcsl = [](const spec::Process &process) {
    return process.notation == spec::Notation::Acsl;
  };
  if (llvm::none_of(specification.processes, isAcsl))
    return others;
  return std::make_unique<AcslContracts>(context, specification, std::move(others));
}

} // namespace rbt::emit
