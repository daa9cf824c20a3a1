#include "Effects.h"

#include "../code/Functions.h"
#include "../values/Observers.h"

namespace rbt::emit {
namespace {

/// The object that an observer is to look at.
struct Subject {
  std::string variable;
  model::TypeId record = 0;
  bool isPointer = false;
};

Subject subjectOf(const Code &code, const model::Function &called, const CallSite &site,
                  const Output &output) {
  if (output.kind == Output::Kind::OfObject)
    return {site.object, *called.owner};
  const bool isResult = output.kind == Output::Kind::OfResult;
  const model::Type &type =
      code.type(isResult ? called.result : called.parameters[output.subject].type);
  const bool isPointer = type.kind == model::TypeKind::Pointer;
  return {isResult ? site.result : site.arguments[output.subject],
          isPointer || isReference(type) ? code.type(type.target).unqualified : type.unqualified,
          isPointer};
}

std::string lookAt(Code &code, const model::Function &observer, const std::string &object) {
  if (observer.kind == model::FunctionKind::Method)
    return callExpression(code, observer, object, {});
  return fmt::format("{}({}{})", observer.spelling, code.addressOf(object),
                     observer.parameters.size() > 1 ? ", 0" : "");
}

/// A text that is null counts as not seen.
void outputValue(Code &code, const Observer &value, const std::string &expression) {
  const std::string name = code.fresh("value");
  const bool isText = value.kind == Observer::Kind::Text;
  code.line("{} {} = {};",
            isText         ? "const char *"
            : code.isCxx() ? "auto &&"
                           : "__auto_type",
            name, expression);
  code.line("rbt_output({});", isText ? name + " != 0" : "1");
  code.block(isText ? "if (" + name + ")" : "", [&] { observe(code, value, name, {}); });
}

} // namespace

void observeEffect(Code &code, const model::Function &called, const CallSite &site,
                   const Output &output, unsigned number, Datum recorded) {
  const Observer &value = output.observer.parts[0];
  if (recorded.value() && !recorded.value()->word)
    return;
  if (output.kind == Output::Kind::StubCalls || output.kind == Output::Kind::Finals) {
    const std::string text =
        output.kind == Output::Kind::Finals ? "rbt_finals" : "rbt_stub_calls()";
    if (recorded.value())
      return observe(code, value, text, Datum(recorded.value()->items[0]));
    code.block(fmt::format("if (rbt_observes({}))", number),
               [&] { outputValue(code, value, text); });
    return code.line("else\nrbt_output(0);");
  }
  const Subject subject = subjectOf(code, called, site, output);
  const model::Function &observer = code.function(output.index);
  const std::string object = subject.isPointer ? dereferenced(subject.variable) : subject.variable;
  if (recorded.value())
    return observe(code, value, lookAt(code, observer, object), Datum(recorded.value()->items[0]));
  const std::string address =
      subject.isPointer ? subject.variable : "__builtin_addressof(" + object + ")";
  code.block(fmt::format("if (rbt_observes({}) && {})", number, address), [&] {
    code.callHelper(fmt::format("rbt_call_{}_to_see_{}", output.index, subject.record),
                    subject.record,
                    fmt::format("*({}){}", code.declarePointer(subject.record), address),
                    [&](Code &inner, const std::string &self) {
                      outputValue(inner, value, lookAt(inner, observer, self));
                    });
  });
  code.line("else\nrbt_output(0);");
}

} // namespace rbt::emit
