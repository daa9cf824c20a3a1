
#include "Checks.h"
#include "../calls/Monitors.h"
#include "AbstractValues.h"
#include "Paths.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using spec::VariableKind;

std::string allOf(std::vector<std::string> checks) {
  std::erase(checks, "1");
  return checks.empty() ? "1" : llvm::join(checks, " &&\n");
}

std::string initialMember(const spec::Variable &variable) {
  if (variable.observation)
    return fmt::format("seen_{}", variable.id);
  return (variable.kind == VariableKind::State ? "old_" : "given_") +
         model::identifierFrom(variable.name);
}

} // namespace

std::string SoflChecks::declareOperand(const Code &code, const Operand &operand) const {
  return operand.isByAddress ? code.declarePointer(operand.type, operand.name)
                             : code.declare(operand.type, operand.name);
}

std::string SoflChecks::passOperand(const Code &code, const Operand &operand,
                                    const std::string &lvalue) const {
  return operand.isByAddress
             ? fmt::format("({}){}", code.declarePointer(operand.type), code.addressOf(lvalue))
             : lvalue;
}

CallSite SoflChecks::keptSite(const std::string &call) const {
  CallSite site;
  for (const Operand &operand : operands) {
    if (operand.parameter)
      site.arguments.resize(*operand.parameter + 1);
    const std::string kept = memberOf(call, operand.name);
    (operand.parameter ? site.arguments[*operand.parameter] : site.object) =
        operand.isByAddress ? dereferenced(kept) : kept;
  }
  return site;
}

std::string SoflChecks::initialValue(const std::string &call,
                                     const spec::Variable &variable) const {
  return memberOf(call, initialMember(variable));
}

std::string SoflChecks::declareCall(Code &code) const {
  code.files.include(code.source, code.exporting() ? "\"rbt_binding.h\"" : "\"rbt_monitors.h\"");
  if (code.files.isFirst(code.source, nameOf("call"))) {
    std::string members = "  int admission;\n";
    for (const Operand &operand : operands)
      members += fmt::format("  {};\n", declareOperand(code, operand));
    for (const BoundVariable *each : at(variables))
      if (!each->is(VariableKind::Output))
        members += fmt::format("  {} {};\n", representation(*each->variable->type),
                               initialMember(*each->variable));
    for (const spec::Variable *seen : process.observations)
      members += fmt::format("  rbt_value {};\n", initialMember(*seen));
    code.files.add(code.source, fmt::format("\nstruct {} {{\n{}}};\n", nameOf("call"), members));
  }
  return "struct " + nameOf("call");
}

std::string SoflChecks::defineCall(Code &code) const {
  std::string call = code.fresh("call");
  code.line("{} {};", declareCall(code), call);
  return call;
}

std::string SoflChecks::before(Code &code, const std::string &call, const CallSite &site,
                               State state) const {
  defineOnce(code.files, code.source, nameOf("before"),
             [&](Code &inner) { return writeBefore(inner); });
  std::string arguments;
  for (const Operand &operand : operands)
    arguments +=
        ", " + passOperand(code, operand,
                           operand.parameter ? site.arguments[*operand.parameter] : site.object);
  if (caller == Caller::Test && !initialised.empty())
    arguments += state == State::Built ? ", 1" : ", 0";
  return fmt::format("{}(&{}{})", nameOf("before"), call, arguments);
}

std::string SoflChecks::after(Code &code, const std::string &call, const CallSite &site) const {
  defineOnce(code.files, code.source, nameOf("after"),
             [&](Code &inner) { return writeAfter(inner); });
  const bool constructs = code.function(contract.function).kind == model::FunctionKind::Constructor;
  return fmt::format(
      "{}(&{}{})", nameOf("after"), call,
      result ? ", " + passOperand(code, *result, constructs ? site.object : site.result) : "");
}

std::string SoflChecks::check(Code &code, const std::string &call, const Values &now,
                              const std::function<OracleFunction(Oracle &)> &compile) const {
  return callOracle(code, compile, [&](const Reading &reading) {
    const spec::Variable &variable = *reading.variable;
    // A constructor has no earlier state, so what the process does not list is as it leaves it.
    const bool isFinal =
        !variable.observation && (!reading.initial || !binding.find(variable)->hasInitial);
    return isFinal && now.contains(&variable) ? now.at(&variable) : initialValue(call, variable);
  });
}

std::string SoflChecks::valueOf(Code &code, const std::string &call, const Values &now,
                                const spec::ExprPtr &expression) const {
  return check(code, call, now, [&](Oracle &oracle) { return oracle.value(expression); });
}

std::string SoflChecks::conforms(Code &code, const std::string &call, const Values &now,
                                 const spec::Variable &variable) const {
  return check(code, call, now, [&](Oracle &oracle) { return oracle.conformance(variable); });
}

std::string SoflChecks::anyHolds(Code &code, const std::string &call,
                                 const std::vector<spec::ExprPtr> &guards) const {
  if (llvm::any_of(guards, [](const spec::ExprPtr &guard) { return spec::isTrue(*guard); }))
    return "1";
  std::vector<std::string> tests;
  tests.reserve(guards.size());
  for (const spec::ExprPtr &guard : guards)
    tests.push_back(fmt::format("rbt_surely({})", valueOf(code, call, {}, guard)));
  return tests.empty() ? "0" : "(" + llvm::join(tests, " || ") + ")";
}

bool SoflChecks::isAbout(const spec::ExprPtr &invariant,
                         const std::function<bool(const BoundVariable &)> &test) const {
  return llvm::all_of(at(variables), [&](const BoundVariable *each) {
    return test(*each) || !spec::mentions(invariant, *each->variable);
  });
}

std::vector<std::string>
SoflChecks::readInitial(Code &code, const std::string &call,
                        const std::function<bool(const BoundVariable &)> &isWanted) const {
  std::vector<std::string> checks{"rbt_end_reading()"};
  for (const BoundVariable *each : at(variables))
    if (each->hasInitial && isWanted(*each)) {
      code.line("{} = {};", initialValue(call, *each->variable),
                bound.read(code, keptSite(call), *each));
      checks.push_back(conforms(code, call, {}, *each->variable));
    }
  return checks;
}

std::string SoflChecks::writeBefore(Code &code) const {
  const std::string call = "(*rbt_call)";
  const CallSite site = keptSite(call);
  std::string parameters = declareCall(code) + " *rbt_call";
  for (const Operand &operand : operands) {
    parameters += ", " + declareOperand(code, operand);
    code.line("rbt_call->{0} = {0};", operand.name);
  }
  code.line("rbt_call->admission = 0;");
  // A caller may do without an output that the function is ready to leave out.
  for (const BoundVariable *each : at(variables))
    if (const Path *path = each->chiefPath();
        caller == Caller::Program && each->is(VariableKind::Output) && path &&
        path->root().kind == Path::Kind::Parameter && path->root().use.comparedWithNull)
      code.line("if (!{})\nreturn 0;", objectAt(path->root(), site));
  code.line("rbt_begin_reading();");
  const auto isInitialised = [&](const BoundVariable &each) {
    return llvm::is_contained(at(initialised), &each);
  };
  const auto isInput = [](const BoundVariable &each) { return each.is(VariableKind::Input); };
  const auto isKept = [&](const BoundVariable &each) { return !isInitialised(each); };
  std::vector<std::string> ofState = readInitial(
      code, call, [&](const BoundVariable &each) { return !isInput(each) && isKept(each); });
  std::vector<std::string> ofInitialised;
  for (const spec::ExprPtr &invariant : invariants)
    if (isAbout(invariant, &BoundVariable::hasInitial))
      (isAbout(invariant, isKept) ? ofState : ofInitialised)
          .push_back(check(code, call, {}, [&](Oracle &oracle) {
            return oracle.predicate(invariant, kindOnEntry());
          }));
  if (caller == Caller::Test) {
    code.line("if (!({}))\nreturn rbt_refuse_state();", allOf(ofState));
    if (!initialised.empty()) {
      parameters += ", int rbt_state_is_built";
      code.block("if (rbt_state_is_built)", [&] {
        std::vector<std::string> checks = readInitial(code, call, isInitialised);
        llvm::append_range(checks, ofInitialised);
        code.line("if (!({}))\nreturn rbt_refuse_state();", allOf(checks));
      });
    }
    std::vector<std::string> ofInputs = readInitial(code, call, isInput);
    if (!process.observations.empty()) {
      ofInputs.push_back(
          check(code, call, {}, [&](Oracle &oracle) { return oracle.precondition(process); }));
      code.block(fmt::format("if ({})", allOf(ofInputs)), [&] { observeInitially(code, call); });
      ofInputs.pop_back();
    }
    ofInputs.push_back(fmt::format(
        "(rbt_call->admission = {})",
        check(code, call, {}, [&](Oracle &oracle) { return oracle.admission(process); })));
    code.line("if (!({}))\nreturn rbt_refuse_inputs();", allOf(ofInputs));
    setTerms(code, call, nullptr);
  } else {
    llvm::append_range(ofState, llvm::drop_begin(readInitial(code, call, isInput)));
    ofState.push_back(
        check(code, call, {}, [&](Oracle &oracle) { return oracle.precondition(process); }));
    code.line("if (!({}))\nreturn rbt_blame({});", allOf(ofState),
              model::stringLiteral("on a call of " + code.function(contract.function).name));
    observeInitially(code, call);
    std::vector<spec::ExprPtr> guards;
    for (const spec::Scenario &scenario : process.scenarios)
      guards.push_back(scenario.guard);
    code.line("rbt_call->admission = 1 + {};", anyHolds(code, call, guards));
  }
  if (hasInvariants() && !code.exporting()) {
    defineOnce(code.files, code.source, nameOf("inside"),
               [&](Code &inner) { return writeBetween(inner); });
    code.line("rbt_watch_call({}, {}, rbt_call);", runtimeNumberOf(*process.function),
              nameOf("inside"));
  }
  code.line("return 1;");
  return fmt::format("static RBT_GENERATED int {}({})", nameOf("before"), parameters);
}

// An output is read only where the contract says something of it: a function that fails need not
// set its out-parameters.
void SoflChecks::readOutput(Code &code, const std::string &call, const CallSite &site,
                            const BoundVariable &output, Values &finals) const {
  const spec::Variable &variable = *output.variable;
  std::vector<spec::ExprPtr> guards;
  for (const spec::Scenario &scenario : process.scenarios)
    if (spec::mentions(scenario.defining, variable))
      guards.push_back(scenario.guard);
  const bool isResult = output.chiefPath() && output.chiefPath()->kind == Path::Kind::Result;
  const bool isAlwaysOwed = isResult || guards.empty() || guards.size() == process.scenarios.size();
  const std::string isOwed = code.fresh("has " + variable.name);
  code.line("const int {} = rbt_call->admission == 2{};", isOwed,
            isAlwaysOwed ? "" : " && " + anyHolds(code, call, guards));
  finals[&variable] = readIf(code, *variable.type, isOwed, "rbt_nil()", [&] {
    if (!output.room)
      return bound.read(code, site, output);
    const std::string length = valueOf(code, call, finals, output.room);
    return variable.room ? bound.readFilled(code, site, output, length,
                                            valueOf(code, call, finals, variable.room))
                         : bound.readFilled(code, site, output, length);
  });
  if (const std::string inType = conforms(code, call, finals, variable); inType != "1")
    code.line("if (!rbt_end_reading() || ({} && !{}))\nreturn 0;", isOwed, inType);
}

std::string SoflChecks::writeAfter(Code &code) const {
  const std::string call = "(*rbt_call)";
  CallSite site = keptSite(call);
  std::string parameters = fmt::format("const {} *rbt_call", declareCall(code));
  if (result) {
    parameters += ", " + declareOperand(code, *result);
    (code.function(contract.function).kind == model::FunctionKind::Constructor ? site.object
                                                                               : site.result) =
        result->isByAddress ? dereferenced(result->name) : result->name;
  }
  if (hasInvariants() && !code.exporting())
    code.line("rbt_watch_call(0, 0, 0);");
  code.line("if (!rbt_call->admission || !rbt_is_judging())\nreturn 1;");
  // Only `fails` speaks of a call in which an allocation has failed.
  if (caller == Caller::Program && contract.hasMonitor && !process.fails)
    code.line("if (rbt_allocation_has_failed)\nreturn 1;");
  code.line("rbt_begin_reading();");
  Values finals;
  std::vector<std::string> checks{"rbt_end_reading()"};
  for (const BoundVariable *each : at(variables)) {
    const spec::Variable &variable = *each->variable;
    if (!each->hasFinal || each->is(VariableKind::Output))
      continue;
    const std::string value =
        defineValue(code, *variable.type, "new " + variable.name, bound.read(code, site, *each));
    if (each->mayChange) {
      finals[&variable] = value;
      checks.push_back(conforms(code, call, finals, variable));
    } else {
      checks.push_back(isUnchanged(code, call, variable, box(*variable.type, value)));
    }
  }
  // An output's length may be another output.
  for (const bool hasRoom : {false, true})
    for (const BoundVariable *each : at(variables))
      if (each->is(VariableKind::Output) && (each->room != nullptr) == hasRoom)
        readOutput(code, call, site, *each, finals);
  for (const spec::ExprPtr &invariant : invariants)
    if (isAbout(invariant, &BoundVariable::hasFinal) &&
        !isAbout(invariant, [](const BoundVariable &each) { return !each.mayChange; }))
      checks.push_back(check(code, call, finals, [&](Oracle &oracle) {
        return oracle.predicate(invariant, model::FailureKind::Invariant);
      }));
  setTerms(code, call, &finals);
  noteFinals(code, finals);
  for (const spec::Variable *seen : process.unchanged)
    checks.push_back(isUnchanged(code, call, *seen, observeAgain(code, call, *seen)));
  std::string post =
      check(code, call, finals, [&](Oracle &oracle) { return oracle.postcondition(process); });
  if (process.fails && post != "1")
    post = fmt::format("{} ||\n(rbt_allocation_has_failed && {})", post,
                       failsCleanly(code, call, finals));
  checks.push_back(post == "1" ? post : "(rbt_call->admission != 2 || " + post + ")");
  code.line("return {};", allOf(checks));
  return fmt::format("static RBT_GENERATED int {}({})", nameOf("after"), parameters);
}

// A structure that is half way through a change may not be readable, and then has no value.
std::string SoflChecks::writeBetween(Code &code) const {
  const std::string call = "(*rbt_call)";
  code.line("const {0} *rbt_call = (const {0} *)rbt_kept;", declareCall(code));
  code.line("rbt_begin_reading();");
  Values now;
  std::vector<std::string> checks;
  for (const BoundVariable *each : at(watched)) {
    const spec::Variable &variable = *each->variable;
    now[&variable] =
        defineValue(code, *variable.type, variable.name, bound.read(code, keptSite(call), *each));
    checks.push_back(conforms(code, call, now, variable));
  }
  for (const spec::ExprPtr &invariant : invariants)
    checks.push_back(check(code, call, now, [&](Oracle &oracle) {
      return oracle.predicate(invariant, model::FailureKind::Invariant);
    }));
  code.line("return !rbt_end_reading() || ({});", allOf(checks));
  return fmt::format("static RBT_GENERATED int {}(const void *rbt_kept)", nameOf("inside"));
}

std::vector<OracleFunction> SoflChecks::oracleFunctions(Oracle &oracle) const {
  std::vector<OracleFunction> functions{caller == Caller::Test ? oracle.admission(process)
                                                               : oracle.precondition(process),
                                        oracle.postcondition(process)};
  if (process.fails)
    functions.push_back(oracle.predicate(process.fails, model::FailureKind::Postcondition));
  for (const BoundVariable *each : at(variables))
    functions.push_back(oracle.conformance(*each->variable));
  for (const spec::ExprPtr &invariant : invariants)
    for (const model::FailureKind kind : {kindOnEntry(), model::FailureKind::Invariant})
      functions.push_back(oracle.predicate(invariant, kind));
  return functions;
}

std::string SoflChecks::beginOwnCall(Code &code, const CallSite &site, std::string_view leave,
                                     State state, const std::string &isUnchecked) const {
  std::string call = defineCall(code);
  if (!isUnchecked.empty())
    code.line("if ({})\n{}.admission = 0;", isUnchecked, call);
  code.line("{}if (!{})\n{}", isUnchecked.empty() ? "" : "else ", before(code, call, site, state),
            leave);
  if (contract.hasMonitor)
    bypassMonitor(code, contract.function);
  return call;
}

} // namespace rbt::emit
