
#include "SetUpCalls.h"
#include "../code/Functions.h"
#include "Arguments.h"
#include "Contracts.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

/// Whether every file that declares a parameter of the recipe's type can make its value.
bool isPortable(const Code &code, model::TypeId declared, const Recipe &recipe) {
  if (const auto *optional = std::get_if<hold::Optional>(&recipe.how))
    return isPortable(code, declared, *optional->present);
  const model::Type &type = code.type(recipe.type);
  if (type.unqualified != code.type(declared).unqualified)
    return false;
  return isScalar(type) || std::holds_alternative<hold::Handle>(recipe.how) ||
         std::holds_alternative<hold::File>(recipe.how) ||
         std::holds_alternative<hold::Opaque>(recipe.how) ||
         std::holds_alternative<hold::Callback>(recipe.how) ||
         (type.kind == model::TypeKind::Pointer && isScalar(code.type(type.target)));
}

void writeOne(Code &code, const Call &call, const std::string &lvalue, Datum datum) {
  const model::Function &function = code.function(call.function);
  if (function.kind == model::FunctionKind::Method) {
    writeSetUpCall(code, call, lvalue, datum);
    return;
  }
  const bool isHere = canWriteHere(code, call);
  code.withPointerInSource(
      isHere ? code.source : function.source, "call_" + function.name,
      call.handle ? code.addressOf(lvalue) : "", [&](Code &there, const std::string &handle) {
        writeSetUpCall(there, call,
                       isHere || !call.handle || there.files.standAlone
                           ? handle
                           : there.cast(function.parameters[*call.handle].type, handle),
                       datum);
        return std::string();
      });
}

} // namespace

bool isDeclaredIn(const Code &code, const model::Function &function) {
  return model::isDeclaredIn(code.program(), code.source, function);
}

bool canWriteHere(const Code &code, const Call &call) {
  const model::Function &function = code.function(call.function);
  // A harness has each call once, in its own file.
  return function.source == code.source ||
         (code.exporting() && !code.files.plan.contractOf(call.function) &&
          isDeclaredIn(code, function) &&
          llvm::all_of(call.arguments, [&](const Argument &argument) {
            return !argument.recipe ||
                   isPortable(code, function.parameters[argument.parameter].type, *argument.recipe);
          }));
}

void chooseOne(Code &code, const std::vector<Producer> &producers, Datum datum,
               const std::function<void(const Producer &, Datum)> &body) {
  if (producers.size() == 1)
    body(producers[0], datum);
  else
    datum.choose(code, producers.size(),
                 [&](std::size_t index, Datum value) { body(producers[index], value); });
}

std::string writeSetUpCall(Code &code, const Call &call, const std::string &object, Datum datum,
                           const CallWriter &writer) {
  const model::Function &function = code.function(call.function);
  const Contract *contract =
      code.program().settings.showsTerms ? nullptr : code.files.plan.contractOf(call.function);
  const bool isSpecified = contract != nullptr;
  CallSite site{.arguments = std::vector<std::string>(function.parameters.size())};
  (call.handle ? site.arguments[*call.handle] : site.object) = object;
  buildArguments(code, call, site, datum,
                 isSpecified || code.files.isOverloaded(function) ? Literals::Never
                                                                  : Literals::WherePossible);
  std::string &made = function.kind == model::FunctionKind::Constructor ? site.object : site.result;
  aroundCall(code, contract, Caller::SetUp, site, [&] {
    if (!code.exporting())
      code.line("rbt_begin_set_up({});", call.function);
    if (writer)
      made = writer(site.arguments);
    else if (isSpecified ||
             (!code.exporting() &&
              (call.failure || code.type(function.result).kind == model::TypeKind::Pointer)))
      made = writeCall(code, function, site.object, site.arguments);
    else
      code.line("{};", callExpression(code, function, site.object, site.arguments));
    if (!code.exporting())
      code.line("rbt_setting_up = 0;{}", call.variableArguments ? " rbt_offered = 0;" : "");
  });
  abandonOnFailure(code, call.failure, made);
  return made;
}

void abandonOnFailure(Code &code, const std::optional<model::FailureTest> &failure,
                      const std::string &result) {
  if (failure && !code.exporting())
    code.line("if ((long){} {} {})\nrbt_abandon();", result,
              std::array{"==", "!=", "<", "<="}[static_cast<std::size_t>(failure->kind)],
              failure->value);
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
