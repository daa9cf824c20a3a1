
#include "Scripts.h"
#include "../values/Values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::TypeKind;
using Slot = Script::Slot;

void declareState(Code &code, const Script &script) {
  const std::string &name = script.name;
  if (!code.files.isFirst(code.source, name))
    return;
  std::string members;
  for (const Slot &slot : script.slots) {
    const std::string array = fmt::format("{}[{}]", slot.name, Script::mostCalls);
    members += fmt::format("  {};\n", !slot.recipe ? "struct rbt_bytes " + array
                                      : slot.isHeldByPointer
                                          ? code.declarePointer(slot.recipe->type, array)
                                          : code.declare(slot.recipe->type, array));
  }
  code.files.add(
      code.source,
      fmt::format("\nstatic struct {{\n  struct rbt_script rbt_calls;\n{}}} {};\n", members, name));
}

void loadSlot(Code &code, const Slot &slot, const std::string &place, Datum datum) {
  if (!slot.recipe)
    code.line("{} = rbt_bytes_of({});", place, defineBytes(code, datum));
  else if (slot.isHeldByPointer)
    code.line("{} = {};", place, create(code, *slot.recipe, slot.name, datum, Storage::Test));
  else
    fill(code, *slot.recipe, place, datum);
}

void defineResult(Code &code, const model::Function &signature, CallSite &site,
                  const std::string &value) {
  site.result = code.fresh("result");
  const model::Type &result = code.type(signature.result);
  code.line("{} = {};", code.declare(result.unqualified, site.result),
            result.kind == TypeKind::LvalueReference
                ? value
                : code.moved(valueType(code.program(), signature.result), value));
}

/// Adds the call to the list that a test can expect, with the numbers and texts that it is given.
void noteCall(Code &code, const Script &script, const model::Function &signature,
              const CallSite &site) {
  if (script.shownName.empty() || (code.files.standAlone && code.files.standAlone->unit))
    return;
  const auto typeOf = [&](std::size_t i) -> const model::Type & {
    return code.type(valueType(code.program(), signature.parameters[i].type));
  };
  std::vector<std::string> notes{
      fmt::format("rbt_note_stub({})", model::stringLiteral(script.shownName))};
  for (const auto &[i, argument] : llvm::enumerate(site.arguments)) {
    if (argument.empty() || std::ranges::count(script.slots, i, &Slot::parameter))
      continue;
    const model::Type &type = typeOf(i);
    const model::Type &target = code.type(type.target);
    const bool hasLength =
        i + 1 < site.arguments.size() && !site.arguments[i + 1].empty() &&
        typeOf(i + 1).kind == TypeKind::Integer &&
        (typeOf(i + 1).alias == "size_t" ||
         llvm::StringRef(signature.parameters[i + 1].name).contains_insensitive("len"));
    if (isScalar(type))
      notes.push_back(
          fmt::format(fmt::runtime(type.kind == TypeKind::Real ? "rbt_note_real((double){})"
                                                               : "rbt_note_number((long long){})"),
                      argument));
    else if (isStandard(type, "basic_string") && isText(code.type(type.arguments[0])))
      notes.push_back(fmt::format("rbt_note_bytes({0}.data(), (long){0}.size())", argument));
    else if (type.kind != TypeKind::Pointer || !isByte(target) || target.isVolatile)
      continue;
    else if (hasLength && (target.kind != TypeKind::Void || target.isConst || i == 0))
      notes.push_back(fmt::format("rbt_note_bytes({}, (long){})", argument, site.arguments[i + 1]));
    else if (isText(target) && target.isConst)
      notes.push_back(fmt::format("rbt_note_text({})", argument));
  }
  if (code.exporting())
    code.line("{};", llvm::join(notes, ", "));
  else
    code.line("RBT_NOTE(({}));", llvm::join(notes, ", "));
}

} // namespace

void load(Code &code, const Script &script, Datum datum) {
  declareState(code, script);
  const std::string &state = script.name;
  const std::string length = datum.length(code);
  code.line("rbt_start_script(&{}.rbt_calls, {});", state, length);
  datum.forEach(code, length, [&](const std::string &index, Datum call) {
    for (const Slot &slot : script.slots)
      loadSlot(code, slot, fmt::format("{}.{}[{}]", state, slot.name, index),
               script.slots.size() == 1 ? call : call.next());
  });
}

void play(Code &code, const Script &script, CallSite &site) {
  const model::Function signature = signatureOf(code.program(), script);
  // The real function may keep or free what it is given, so none of that has leaked.
  for (const auto &[parameter, argument] : llvm::zip(signature.parameters, site.arguments))
    if (const model::Type &type = code.type(parameter.type);
        !code.exporting() && !argument.empty() && isPlainData(type) && !isReference(type))
      code.line("RBT_HAND_OVER({});", argument);
  noteCall(code, script, signature, site);
  const auto sizes =
      llvm::map_range(script.allocatedSizes, [&](std::size_t i) { return site.arguments[i]; });
  const std::string memory =
      sizes.empty() ? "" : fmt::format("rbt_heap({})", llvm::join(sizes, " * "));
  if (!memory.empty() &&
      llvm::all_of(script.slots, [](const Slot &slot) { return slot.parameter.has_value(); }))
    defineResult(code, signature, site, memory);
  if (script.slots.empty())
    return;
  declareState(code, script);
  const std::string &state = script.name;
  const std::string call = code.fresh("call");
  code.line("const unsigned {} = rbt_next_call(&{}.rbt_calls, {});", call, state,
            script.repeatsLast ? "RBT_REPEAT_LAST" : "RBT_ONCE_EACH");
  for (const Slot &slot : script.slots) {
    const std::string value =
        fmt::format("{}{}.{}[{}]", slot.isHeldByPointer ? "*" : "", state, slot.name, call);
    if (!slot.parameter) {
      defineResult(code, signature, site,
                   memory.empty() ? value
                                  : fmt::format("{} ? {} : {}", value, memory, code.null()));
      continue;
    }
    const std::string &argument = site.arguments[*slot.parameter];
    if (argument.empty())
      continue;
    if (slot.recipe) {
      const bool isPointer =
          code.type(signature.parameters[*slot.parameter].type).kind == TypeKind::Pointer;
      code.line("{} = {};", isPointer ? fmt::format("if ({0})\n*{0}", argument) : argument, value);
      continue;
    }
    std::string room =
        slot.fixedLength ? std::to_string(slot.fixedLength) : site.arguments[slot.lengthParameter];
    if (!isByte(code.type(code.type(signature.parameters[*slot.parameter].type).target)))
      room += fmt::format(" * (long)sizeof *{}", argument);
    const std::string given =
        fmt::format("rbt_give_bytes(&{}.rbt_calls, {}, {}, {})", state, value, argument, room);
    if (script.countsBytes && site.result.empty())
      defineResult(code, signature, site, given);
    else if (slot.countParameter && !site.arguments[*slot.countParameter].empty())
      code.line("if ({0})\n*{0} = {1};\nelse\n{1};", site.arguments[*slot.countParameter], given);
    else
      code.line("{};", given);
  }
}

} // namespace rbt::emit
