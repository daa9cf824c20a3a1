
#include "../acsl/Inputs.h"
#include "../code/Functions.h"
#include "../sofl/Checks.h"
#include "../sofl/UserCode.h"
#include "../stubs/Devices.h"
#include "../values/Handles.h"
#include "../values/Observers.h"
#include "../values/Values.h"
#include "Arguments.h"
#include "Effects.h"
#include "Monitors.h"
#include "Ownership.h"
#include "TestedCalls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

class TestedCall {
public:
  TestedCall(Code &code, const Call &call, const std::string &object)
      : code(code), call(call), function(code.function(call.function)),
        site{object, std::vector<std::string>(function.parameters.size())} {}

  void write(Datum &input, const Recording *recording) {
    if (code.program().settings.showsOutcomes || code.program().settings.showsTerms)
      code.files.include(code.source, "\"rbt_terms.h\"");
    if (call.memory)
      underAcsl(input);
    else if (call.contract)
      underSofl(input);
    else {
      counts = buildArguments(code, call, site, input);
      offerToSkip();
      if (recording && recording->jumpValue)
        code.line("rbt_expect_jump({});", *recording->jumpValue);
      Interruption interruption(code, call, site, input);
      makeCall(input);
      interruption.finish(site);
    }
  }

  void observeOutputs(const model::Unit &unit, const Recording *recording) {
    if (recording) {
      for (const auto &[output, field, value] :
           llvm::zip(call.outputs, code.shapes()[unit.output].fields, recording->value.items))
        if (recording->stableFields.contains(field.name))
          observeOne(output, Datum(value));
    } else if (!call.outputs.empty()) {
      code.whenDescribing([&] {
        for (const Output &output : call.outputs)
          observeOne(output, {});
        if (effects > 0)
          code.line("rbt_observes(RBT_MOST_OBSERVERS);");
      });
    }
  }

private:
  bool constructs() const { return function.kind == model::FunctionKind::Constructor; }

  void offerToSkip(const std::string &leave = "return;") {
    if (!code.exporting())
      code.line("if (RBT_SKIPS_CALL())\n{}", leave);
  }

  void makeCall(Datum &input) {
    const bool mayFail = call.failingAllocation && failAllocation(input.next());
    (constructs() ? site.object : site.result) =
        writeCall(code, function, site.object, site.arguments, constructs() ? "object" : "result");
    if (call.variableArguments && !code.exporting())
      code.line("rbt_offered = 0;");
    if (mayFail)
      code.line("rbt_allow_allocations();");
    if (call.destroyer)
      destroyAtEnd(code, *call.destroyer, site.result, site.result);
  }

  /// False if the test is known to have none that fails.
  bool failAllocation(Datum choice) {
    const FailingAllocation &failing = *call.failingAllocation;
    std::vector<std::string> excused;
    for (const auto &[isExcused, name] : {std::pair(failing.excusesNullAccess, "RBT_NULL_ACCESS"),
                                          std::pair(failing.excusesAssertion, "RBT_ASSERTION"),
                                          std::pair(failing.excusesLostBlock, "RBT_LOST_BLOCK")})
      if (isExcused)
        excused.emplace_back(name);
    choice.choose(code, 2, [&](std::size_t fails, Datum ordinal) {
      if (fails && !code.exporting() && !excused.empty())
        code.line("rbt_excused = {};", llvm::join(excused, " | "));
      if (fails)
        code.line("rbt_fail_allocation({});", ordinal.signedNumber());
    });
    return !choice.value() || choice.value()->word;
  }

  void observeOne(const Output &output, Datum recorded) {
    const auto seen = [&](const std::string &object, const std::string &count = "") {
      observe(code, output.observer, object, recorded, count);
    };
    switch (output.kind) {
    case Output::Kind::Result: return seen(constructs() ? site.object : site.result);
    case Output::Kind::Argument: return seen(site.arguments[output.index], counts[output.index]);
    case Output::Kind::Pointee: return seen(dereferenced(site.arguments[output.index]));
    case Output::Kind::Global: return seen(code.program().globals[output.index].name);
    case Output::Kind::Getter:
      return seen(callExpression(code, code.function(output.index), site.object, {}));
    case Output::Kind::Terms:
      return code.line("rbt_output_terms({});",
                       call.contract ? call.contract->process->terms.size() : 0);
    default: return observeEffect(code, function, site, output, effects++, recorded);
    }
  }

  void underAcsl(Datum &input) {
    AcslChecks checks(code.files, *call.contract);
    buildMemory(code, checks, *call.memory, input, site);
    code.line("if (!rbt_admit({}))\nreturn;",
              checks.holds(code, AcslChecks::Clauses::Admission, site));
    checks.observe(code, site);
    checks.allowEndings(code, site);
    offerToSkip();
    if (call.contract->hasMonitor)
      bypassMonitor(code, call.function);
    makeCall(input);
    if (code.program().settings.showsOutcomes)
      code.whenDescribing([&] { code.line("rbt_show_view(rbt_finals, RBT_FINALS_BYTES);"); });
    code.block("if (rbt_is_judging())", [&] {
      if (!code.exporting())
        code.line("rbt_judge_own_call({:d});",
                  code.program().settings.sanitize != model::Sanitize::Off);
      checks.judge(code, site,
                   [](const std::string &holds) { return "rbt_require(" + holds + ")"; });
      if (!code.exporting())
        code.line("rbt_judged();");
    });
  }

  void underSofl(Datum &input) {
    const Binding &binding = *call.contract->binding;
    const Variables variables(*call.contract);
    variables.buildConstants(code, site);
    for (const BoundVariable &each : binding.variables)
      variables.build(code, site, each, input);
    const std::string isOutsidePre = takeBreaches(input);
    counts = buildArguments(code, call, site, input);
    runSetUp(code, binding, site);
    const std::string teardown = tearDownOf(code, binding, site);
    if (!isOutsidePre.empty() && !code.exporting())
      code.line("if (({}) && rbt_is_judging())\nreturn;", isOutsidePre);
    const SoflChecks checks(*call.contract, SoflChecks::Caller::Test);
    const std::string leave = teardown.empty() ? "return;" : "{ " + teardown + " return; }";
    const std::string kept =
        checks.beginOwnCall(code, site, leave, SoflChecks::State::Built, isOutsidePre);
    offerToSkip(leave);
    const OwnershipChecks ownership(code, *call.contract->process, site);
    makeCall(input);
    ownership.check(site);
    if (code.exporting())
      code.line("rbt_require({});", checks.after(code, kept, site));
    else
      judge(checks, kept);
    if (!teardown.empty())
      code.line("{}", teardown);
  }

  /// Gives the condition under which the test has left `pre` so; empty if it has not.
  std::string takeBreaches(Datum &input) {
    std::vector<std::string> taken;
    for (const Call::Breach &breach : call.breaches) {
      const auto leavePre = [&] {
        if (!breach.parameter)
          code.line("rbt_write_lines({}, rbt_nil());", model::stringLiteral(breach.file));
        else if (code.exporting())
          site.arguments[*breach.parameter] = defineEmpty(
              code, code.type(function.parameters[*breach.parameter].type).unqualified, "null");
        else
          code.line("{} = 0;", site.arguments[*breach.parameter]);
      };
      if (const model::Value *known = input.next().value(); !known) {
        code.line("const int {} = *rbt_input++;", taken.emplace_back(code.fresh("is null")));
        code.block(fmt::format("if ({})", taken.back()), [&] {
          code.line("rbt_reject();");
          leavePre();
        });
      } else if (known->word) {
        leavePre();
        taken = {"1"};
      }
    }
    return llvm::join(taken, " || ");
  }

  void judge(const SoflChecks &checks, const std::string &kept) {
    code.block(fmt::format("if (!{})", checks.after(code, kept, site)), [&] {
      // No field shows the value that a definition gave.
      for (const BoundVariable &each : call.contract->binding->variables)
        if (const spec::Variable &variable = *each.variable; each.definition)
          code.line("rbt_explain({}, {});",
                    model::stringLiteral((each.mayChange ? "~" : "") + variable.name),
                    box(*variable.type, checks.initialValue(kept, variable)));
      code.line("rbt_require(0);");
    });
    // A check that gives no verdict has ended the test.
    code.block(
        fmt::format("if ({}.admission == {})", kept, static_cast<int>(oracle::Admission::Judged)),
        [&] {
          code.line("rbt_judged();");
          if (const auto verdict = code.files.verdicts.find(call.contract->process);
              verdict != code.files.verdicts.end())
            code.line("RBT_MARK({});", verdict->second);
        });
  }

  Code &code;
  const Call &call;
  const model::Function &function;
  CallSite site;
  std::vector<std::string> counts;
  unsigned effects = 0;
};

} // namespace

void writeTestedCall(Code &code, const model::Unit &unit, const Call &call,
                     const std::string &object, Datum &input, const Recording *recording) {
  TestedCall tested(code, call, object);
  tested.write(input, recording);
  tested.observeOutputs(unit, recording);
}

} // namespace rbt::emit
