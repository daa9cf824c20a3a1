
#include "../code/Describe.h"
#include "../code/Functions.h"
#include "../values/Observers.h"
#include "SetUpCalls.h"
#include "TestedCalls.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace rbt::emit {
namespace {

void describeCall(Code &code, const model::Function &function,
                  const std::vector<std::string> &arguments, bool isHandle) {
  std::string_view separator;
  describeWords(code, model::unqualifiedName(function.name) + "(");
  for (const auto &[parameter, argument] :
       llvm::drop_begin(llvm::zip(function.parameters, arguments), isHandle)) {
    if (argument.empty())
      break;
    describeWords(code, std::exchange(separator, ", "));
    describeValue(code, parameter.type, argument, parameter.use.asString);
  }
  describeWords(code, ")");
  code.line("rbt_step(rbt_take_text(), \"\");");
}

void describeState(Code &code, const Repetition &calls, const std::string &lvalue) {
  std::string_view separator;
  if (calls.object)
    describeValue(code, *calls.object, lvalue);
  for (const model::GlobalId id : calls.shown) {
    const model::Global &global = code.program().globals[id];
    describeWords(code, fmt::format("{}{} = ", std::exchange(separator, ", "), global.name));
    describeValue(code, global.type, global.name);
  }
  code.line("rbt_step(\"\", rbt_take_text());");
}

void writeStep(Code &code, const Call &call, const std::string &object, Datum arguments,
               const model::Value *recorded) {
  const model::Function &function = code.function(call.function);
  const bool isSpecified = code.files.plan.contractOf(call.function);
  const bool isExpected = recorded && !call.outputs.empty();
  const std::string self = call.handle ? "" : object;
  if (!code.exporting())
    code.line("rbt_count_call({});", call.number);
  const std::string result = writeSetUpCall(
      code, call, object, arguments, [&](const std::vector<std::string> &values) -> std::string {
        code.whenDescribing([&] { describeCall(code, function, values, call.handle.has_value()); });
        if (!code.exporting() || isExpected || isSpecified)
          return writeCall(code, function, self, values);
        code.line("{};", callExpression(code, function, self, values));
        return "";
      });
  if (isSpecified && !code.exporting())
    code.line("rbt_judged();");
  if (isExpected)
    observe(code, call.outputs[0].observer, result, Datum(*recorded));
  code.whenDescribing([&] {
    code.line("rbt_output({});", call.number);
    for (const Output &output : call.outputs)
      observe(code, output.observer, result, {});
  });
}

} // namespace

void writeHistory(Code &code, const Repetition &calls, const std::string &object, Datum datum,
                  const Recording *recording) {
  const std::string length = datum.length(code);
  if (!code.exporting())
    code.line("rbt_output({});", length);
  const bool expects = recording && !recording->stableFields.empty();
  std::size_t position = 0;
  datum.forEach(code, length, [&](const std::string &, Datum step) {
    const model::Value *recorded =
        expects ? &recording->value.items[0].items.at(position++).items[0] : nullptr;
    step.choose(code, calls.choices.size(), [&](std::size_t index, Datum arguments) {
      writeStep(code, *calls.choices[index].call, object, arguments, recorded);
    });
    code.whenDescribing([&] {
      describeState(code, calls, calls.choices[0].call->handle ? dereferenced(object) : object);
    });
  });
}

} // namespace rbt::emit
