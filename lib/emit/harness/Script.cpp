#include "Script.h"

#include "Catalogue.h"
#include "Lengths.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::TypeKind;

constexpr std::uint32_t mostScriptedCalls = 32;

} // namespace

Script::Script(Context &context, Signature given) : signature(std::move(given)) {
  addOutParameters(context);
  addResult(context);
  if (slots.empty())
    return;
  stateName = context.stubs().uniqueName(signature.name + "_stub");
  std::vector<model::Field> fields;
  fields.reserve(slots.size());
  for (const Slot &slot : slots)
    fields.push_back({slot.name, slot.recipe ? slot.recipe->shape : contentShape(context)});
  const model::ShapeId call = fields.size() == 1 ? fields[0].shape : context.addRecord(fields);
  shape = context.addSequence(call, {.minLength = 1, .maxLength = mostScriptedCalls});
}

void Script::addOutParameters(Context &context) {
  const std::vector<Extent> extents = extentsOf(context, signature.parameters);
  for (const auto &[i, parameter] : llvm::enumerate(signature.parameters)) {
    const model::Type &type = context.type(parameter.type);
    const model::Type &target = context.type(type.target);
    if ((type.kind != TypeKind::Pointer && type.kind != TypeKind::LvalueReference) ||
        target.isConst || target.spelling.empty())
      continue;
    const std::optional<std::size_t> length = extents[i].length;
    const bool isBytes = type.kind == TypeKind::Pointer && isByte(target);
    const bool isData = isScalar(target) || isStandard(target, "basic_string") ||
                        (target.kind == TypeKind::Record && target.isComplete &&
                         isPlainData(target) && !holdsPointer(context.program, type.target));
    // A callback's void * is the caller's own, unless a length follows it and another can be that.
    const bool isUserData =
        signature.isCallback && target.kind == TypeKind::Void &&
        (length != i + 1 ||
         (i == 0 && llvm::none_of(llvm::drop_begin(signature.parameters), [&](const auto &other) {
            return pointsToVoid(context.program, other.type);
          })));
    // What only passes bytes on may be given ones that it must not change.
    const bool isSink =
        !suggests(signature.name, infer::Meaning::Reads) &&
        (suggests(signature.name, infer::Meaning::Writes) ||
         (signature.isCallback && context.type(signature.result).kind == TypeKind::Void));
    const bool isArray = length || parameter.use.leastLength > 1;
    const bool isNumbers = type.kind == TypeKind::Pointer && target.kind == TypeKind::Integer;
    if ((isBytes || isNumbers) && isArray && isSink)
      continue;
    if (isNumbers && !length && isArray) {
      slots.push_back(
          {.name = parameter.name, .parameter = i, .fixedLength = parameter.use.leastLength});
      continue;
    }
    const bool followsBytes =
        !slots.empty() && !slots.back().recipe && !slots.back().fixedLength &&
        isByte(context.type(
            context.type(signature.parameters[*slots.back().parameter].type).target)) &&
        i == slots.back().lengthParameter + 1;
    if (followsBytes && type.kind == TypeKind::Pointer && target.kind == TypeKind::Integer &&
        (target.alias == "size_t" || suggests(parameter.name, infer::Meaning::Length) ||
         suggests(parameter.name, infer::Meaning::Reads))) {
      slots.back().countParameter = i;
      countsBytes = false;
      continue;
    }
    if ((isBytes || (isNumbers && length == i + 1 && !signature.isCallback)) && !isUserData &&
        length && context.type(signature.parameters[*length].type).kind == TypeKind::Integer) {
      slots.push_back({parameter.name, nullptr, i, *length});
      countsBytes = isBytes && !signature.resultIsOnlyTested &&
                    context.type(signature.result).kind == TypeKind::Integer &&
                    (signature.isCallback || suggests(signature.name, infer::Meaning::Reads));
    } else if (isData && !length && target.kind != TypeKind::Character) {
      slots.push_back(
          {parameter.name, recipeFor(context, type.target), i, 0, !isPlainData(target)});
    }
  }
}

void Script::addResult(Context &context) {
  const model::Type &result = context.type(signature.result);
  if (result.kind == TypeKind::Void || countsBytes)
    return;
  if (pointsToVoid(context.program, signature.result))
    for (const auto &[i, parameter] : llvm::enumerate(signature.parameters))
      if (context.type(parameter.type).kind == TypeKind::Integer &&
          (context.type(parameter.type).alias == "size_t" ||
           suggests(parameter.name, infer::Meaning::Length)))
        allocatedSizes.push_back(i);
  if (!allocatedSizes.empty() && !signature.resultMayBeNull)
    return;
  const model::TypeId value = valueType(context.program, signature.result);
  RecipePtr recipe =
      recipeFor(context, value, {"result", {.comparedWithNull = signature.resultMayBeNull}});
  const bool isNameTaken = std::ranges::count(slots, "result", &Slot::name);
  slots.push_back({isNameTaken ? "rbt_result" : "result", std::move(recipe), std::nullopt, 0,
                   !isPlainData(context.type(value)) || isReference(result)});
}

std::string Script::declareState(Code &code) const {
  std::string name = "rbt_" + stateName;
  if (!code.files.isFirst(code.source, name))
    return name;
  std::string members;
  for (const Slot &slot : slots) {
    const std::string array = fmt::format("{}[{}]", slot.name, mostScriptedCalls);
    members += fmt::format("  {};\n", !slot.recipe ? "struct rbt_bytes " + array
                                      : slot.isHeldByPointer
                                          ? code.declarePointer(slot.recipe->type, array)
                                          : code.declare(slot.recipe->type, array));
  }
  code.files.add(
      code.source,
      fmt::format("\nstatic struct {{\n  struct rbt_script rbt_calls;\n{}}} {};\n", members, name));
  return name;
}

void Script::loadSlot(Code &code, const Slot &slot, const std::string &place, Datum datum) const {
  if (!slot.recipe)
    code.line("{} = rbt_bytes_of({});", place, defineBytes(code, datum));
  else if (slot.isHeldByPointer)
    code.line("{} = {};", place, slot.recipe->create(code, slot.name, datum, Storage::Test));
  else
    slot.recipe->fill(code, place, datum);
}

void Script::load(Code &code, Datum datum) const {
  const std::string state = declareState(code);
  const std::string length = datum.length(code);
  code.line("rbt_start_script(&{}.rbt_calls, {});", state, length);
  datum.forEach(code, length, [&](const std::string &index, Datum call) {
    for (const Slot &slot : slots)
      loadSlot(code, slot, fmt::format("{}.{}[{}]", state, slot.name, index),
               slots.size() == 1 ? call : call.next());
  });
}

void Script::defineResult(Code &code, CallSite &site, const std::string &value) const {
  site.result = code.fresh("result");
  const model::Type &result = code.type(signature.result);
  code.line("{} = {};", code.declare(result.unqualified, site.result),
            result.kind == TypeKind::LvalueReference
                ? value
                : code.moved(valueType(code.files.program, signature.result), value));
}

void Script::play(Code &code, CallSite &site) const {
  // The real function may keep or free what it is given, so none of that has leaked.
  for (const auto &[parameter, argument] : llvm::zip(signature.parameters, site.arguments))
    if (const model::Type &type = code.type(parameter.type);
        !code.exporting() && !argument.empty() && isPlainData(type) && !isReference(type))
      code.line("RBT_HAND_OVER({});", argument);
  const auto sizes =
      llvm::map_range(allocatedSizes, [&](std::size_t i) { return site.arguments[i]; });
  const std::string memory =
      sizes.empty() ? "" : fmt::format("rbt_heap({})", llvm::join(sizes, " * "));
  if (!memory.empty() && !signature.resultMayBeNull)
    defineResult(code, site, memory);
  if (slots.empty())
    return;
  const std::string state = declareState(code);
  const std::string call = code.fresh("call");
  // What the caller may move from or release cannot be given twice.
  const bool repeats = !memory.empty() || llvm::none_of(slots, [&](const Slot &slot) {
    return slot.recipe && !slot.parameter && !isReference(code.type(signature.result)) &&
           (slot.isHeldByPointer || (code.type(slot.recipe->type).kind == TypeKind::Pointer &&
                                     !code.type(code.type(slot.recipe->type).target).isConst));
  });
  code.line("const unsigned {} = rbt_next_call(&{}.rbt_calls, {});", call, state,
            repeats ? "RBT_REPEAT_LAST" : "RBT_ONCE_EACH");
  for (const Slot &slot : slots) {
    const std::string value =
        fmt::format("{}{}.{}[{}]", slot.isHeldByPointer ? "*" : "", state, slot.name, call);
    if (!slot.parameter) {
      defineResult(code, site,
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
    if (countsBytes && site.result.empty())
      defineResult(code, site, given);
    else if (slot.countParameter && !site.arguments[*slot.countParameter].empty())
      code.line("if ({0})\n*{0} = {1};\nelse\n{1};", site.arguments[*slot.countParameter], given);
    else
      code.line("{};", given);
  }
}

std::string declareFunction(Code &code, const model::Function &function, const std::string &name,
                            CallSite &site, const std::string &first) {
  std::vector<std::string> list;
  if (!first.empty())
    list.push_back(first);
  for (const model::Parameter &parameter : function.parameters) {
    site.arguments.push_back(code.fresh(parameter.name));
    const model::Type &type = code.type(parameter.type);
    // No type at file scope has the variable length of `a[n]` or `a[n][m]`.
    if (type.spelling.empty() && type.kind == TypeKind::Pointer)
      list.push_back(code.type(type.target).spelling.empty()
                         ? "void *" + site.arguments.back()
                         : code.declarePointer(type.target, site.arguments.back()));
    else
      list.push_back(code.declare(parameter.type, site.arguments.back()));
  }
  if (function.isVariadic)
    list.emplace_back("...");
  const bool isMember = function.kind == model::FunctionKind::Method && first.empty();
  std::string head = fmt::format("{}({}){}{}", name,
                                 list.empty() && !code.isCxx() ? "void" : llvm::join(list, ", "),
                                 isMember && function.isConst ? " const" : "",
                                 code.isCxx() && function.isNoexcept ? " noexcept" : "");
  if (function.kind == model::FunctionKind::Constructor ||
      function.kind == model::FunctionKind::Destructor)
    return head;
  return code.type(function.result).kind == TypeKind::Void ? "void " + head
                                                           : code.declare(function.result, head);
}

void writeReturn(Code &code, model::TypeId result, const CallSite &site) {
  if (!site.result.empty())
    code.line("return {};", code.type(result).kind == TypeKind::RvalueReference
                                ? code.asRvalue(site.result)
                                : site.result);
}

} // namespace rbt::emit
