
#include "Contracts.h"
#include "../acsl/Checks.h"
#include "../sofl/Checks.h"
#include "../sofl/UserCode.h"
#include "Monitors.h"

namespace rbt::emit {
namespace {

using Clauses = AcslChecks::Clauses;
using Body = std::function<void()>;

void aroundSofl(Code &code, const Contract &contract, Caller caller, CallSite &site,
                const Body &call) {
  if (caller == Caller::SetUp) {
    const SoflChecks checks(contract, SoflChecks::Caller::Test);
    const std::string kept = checks.beginOwnCall(code, site, "rbt_abandon();");
    if (!code.exporting())
      code.line("if (!{}.admission)\nrbt_abandon();", kept);
    call();
    return code.line("rbt_require({});", checks.after(code, kept, site));
  }
  const SoflChecks checks(contract, SoflChecks::Caller::Program);
  const std::string kept = checks.defineCall(code);
  if (caller == Caller::Program) {
    code.line("{};", checks.before(code, kept, site));
    call();
    return code.line(
        "if (!{})\nrbt_blame({});", checks.after(code, kept, site),
        model::stringLiteral("after a call of " + code.function(contract.function).name));
  }
  code.line("if (rbt_is_judging())\n{};", checks.before(code, kept, site));
  code.line("else\n{}.admission = 0;", kept);
  call();
  checks.imposeOutcomes(code, kept, site);
  code.line("if (!{} && rbt_reading != RBT_LENGTH_UNKNOWN)\nrbt_abandon();",
            checks.after(code, kept, site));
}

void aroundOwnAcsl(Code &code, const Contract &contract, Caller caller, CallSite &site,
                   const Body &call) {
  AcslChecks checks(code.files, contract);
  const std::string callers = code.fresh("view");
  code.line("const struct rbt_view {} = rbt_open_view();", callers);
  checks.viewVariables(code, site);
  checks.viewPointees(code, site);
  const std::string holds = checks.holds(code, Clauses::Requires, site);
  if (caller == Caller::SetUp)
    code.line("rbt_prepare({} && {:d});", holds, checks.process.memory.obstacle.empty());
  else
    code.block(fmt::format("if (!rbt_admit({}))", holds), [&] {
      code.line("rbt_close_view(&{});", callers);
      code.line("return;");
    });
  checks.observe(code, site);
  if (contract.hasMonitor)
    bypassMonitor(code, contract.function);
  call();
  checks.judge(code, site, [](const std::string &check) { return "rbt_require(" + check + ")"; });
  code.line("rbt_close_view(&{});", callers);
}

void aroundNestedAcsl(Code &code, const Contract &contract, Caller caller, CallSite &site,
                      const Body &call) {
  AcslChecks checks(code.files, contract);
  code.line("RBT_OPEN_VIEW;");
  checks.viewVariables(code, site);
  checks.viewPointees(code, site);
  const std::string holds = checks.holds(code, Clauses::Requires, site);
  code.line("rbt_enter({}, {});",
            spec::isTrue(*checks.process.pre) ? holds : "rbt_charged(" + holds + ")",
            model::stringLiteral("on a call of " + checks.function.name));
  checks.observe(code, site);
  call();
  if (caller == Caller::Program)
    return checks.judge(code, site, [&](const std::string &check) {
      return fmt::format("rbt_demand(rbt_charged({}), {})", check,
                         model::stringLiteral("after a call of " + checks.function.name));
    });
  checks.viewResult(code, site);
  code.line("rbt_assume({});", checks.holds(code, Clauses::Allowed, site));
}

} // namespace

void aroundCall(Code &code, const Contract *contract, Caller caller, CallSite &site,
                const std::function<void()> &call) {
  if (contract && contract->binding)
    aroundSofl(code, *contract, caller, site, call);
  else if (contract &&
           (caller == Caller::Sequence || (caller == Caller::SetUp && !code.exporting())))
    aroundOwnAcsl(code, *contract, caller, site, call);
  else if (contract && caller != Caller::SetUp && contract->process->memory.obstacle.empty())
    aroundNestedAcsl(code, *contract, caller, site, call);
  else
    call();
}

void writeMonitors(GeneratedFiles &files) {
  for (const Contract *contract : files.plan.contracts) {
    const model::Function &function = files.program.functions[contract->function];
    if (contract->binding && !files.plan.stubOf(contract->function)) {
      for (const UserCode *user : contract->binding->blocks)
        defineUserCode(files, *user, function.source);
      if (!contract->binding->own.watched.empty())
        files.betweenStatements[function.bodyKey] = fmt::format(
            "{} && (rbt_mode & RBT_INVARIANTS_AT_STATEMENTS) && rbt_check_watched({}, RBT_LINE)",
            hooksMayRun(function), runtimeNumberOf(contract->function));
    }
    if (contract->hasMonitor)
      writeMonitor(files, contract->function,
                   [&](Code &code, CallSite &site, const std::function<void()> &call) {
                     aroundCall(code, contract, Caller::Program, site, call);
                   });
  }
}

} // namespace rbt::emit
