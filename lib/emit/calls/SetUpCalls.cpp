
#include "SetUpCalls.h"
#include "../code/Functions.h"
#include "Arguments.h"
#include "Contracts.h"

namespace rbt::emit {
namespace {

void writeOne(Code &code, const Call &call, const std::string &lvalue, Datum datum) {
  const model::Function &function = code.function(call.function);
  if (lvalue.empty())
    code.inSource(function.source, "call_" + function.name,
                  [&](Code &there) { writeSetUpCall(there, call, "", datum); });
  else
    writeSetUpCall(code, call, call.handle ? code.addressOf(lvalue) : lvalue, datum);
}

} // namespace

std::string writeSetUpCall(Code &code, const Call &call, const std::string &object, Datum datum,
                           const CallWriter &writer) {
  const model::Function &function = code.function(call.function);
  const bool isSpecified = code.files.plan.isSpecified;
  CallSite site{.arguments = std::vector<std::string>(function.parameters.size())};
  buildArguments(code, call, site, datum,
                 isSpecified || code.files.isOverloaded(function) ? Literals::Never
                                                                  : Literals::WherePossible);
  (call.handle ? site.arguments[*call.handle] : site.object) = object;
  std::string &made = function.kind == model::FunctionKind::Constructor ? site.object : site.result;
  aroundCall(code, code.files.plan.contractOf(call.function), Caller::SetUp, site, [&] {
    if (!code.exporting())
      code.line("rbt_begin_set_up({});", call.function);
    if (writer)
      made = writer(site.arguments);
    else if (isSpecified ||
             (!code.exporting() && code.type(function.result).kind == model::TypeKind::Pointer))
      made = writeCall(code, function, site.object, site.arguments);
    else
      code.line("{};", callExpression(code, function, site.object, site.arguments));
    if (!code.exporting())
      code.line("rbt_setting_up = 0;");
  });
  return made;
}

void writeSetUpCalls(Code &code, const Repetition &calls, const std::string &lvalue, Datum datum) {
  if (datum.value())
    return forEachCall(code, calls, "", datum, [&](const step::Invoke &step, Datum arguments) {
      writeOne(code, *step.call, lvalue, arguments);
    });
  // Every unit of a class makes the same calls, so they are written once.
  const model::TypeId type = calls.object.value_or(0);
  code.callHelper(
      fmt::format("rbt_history_{}", calls.shape), type, lvalue,
      [&](Code &all, const std::string &object) {
        forEachCall(all, calls, datum.length(all), datum, [&](const step::Invoke &step, Datum) {
          all.callHelper(
              fmt::format("rbt_call_{}_on_{}", step.call->shape, type), type, object,
              [&](Code &one, const std::string &self) { writeOne(one, *step.call, self, {}); });
        });
      });
}

void forEachCall(Code &code, const Repetition &calls, const std::string &length, Datum datum,
                 const std::function<void(const step::Invoke &, Datum)> &body) {
  datum.forEach(code, length, [&](const std::string &, Datum call) {
    call.choose(code, calls.choices.size(),
                [&](std::size_t index, Datum arguments) { body(calls.choices[index], arguments); });
  });
}

} // namespace rbt::emit
