// A schema's calls, and the code that keeps the state after a prefix and tells it from others.

#include "../calls/SetUpCalls.h"
#include "../code/Elements.h"
#include "Steps.h"
#include "rbt/model/Containers.h"

namespace rbt::emit {
namespace {

void writeDigest(Code &code, model::TypeId id, const std::string &object);

void digestBytes(Code &code, const std::string &object) {
  code.line("rbt_digest((const void *)&{0}, sizeof {0});", object);
}

void digestPair(Code &code, const model::Type &type, const std::string &pair) {
  writeDigest(code, type.arguments[0], pair + ".first");
  writeDigest(code, type.arguments[1], pair + ".second");
}

void digestContainer(Code &code, model::TypeId id, const std::string &object) {
  const model::Type &type = code.type(id);
  code.line("rbt_digest_word({});", sizeOf(type, object));
  forEachElement(code, id, object, [&](const std::string &element) {
    if (containerOf(type)->isMap())
      digestPair(code, type, element);
    else
      writeDigest(code, type.arguments[0], element);
  });
}

void writeDigest(Code &code, model::TypeId id, const std::string &object) {
  const model::Type &type = code.type(id);
  if (type.kind == model::TypeKind::Real ||
      (type.kind == model::TypeKind::Integer && type.bytes > sizeof(model::Word))) {
    digestBytes(code, object);
  } else if (isScalar(type)) {
    code.line("rbt_digest_word((rbt_word){});", object);
  } else if (type.kind == model::TypeKind::Array) {
    forEachElement(code, id, object,
                   [&](const std::string &element) { writeDigest(code, type.target, element); });
  } else if (containerOf(type)) {
    digestContainer(code, id, object);
  } else if (isStandard(type, "pair")) {
    digestPair(code, type, object);
  } else if (isStandard(type, "optional")) {
    code.line("rbt_digest_word({}.has_value());", object);
    code.block(fmt::format("if ({})", object),
               [&] { writeDigest(code, type.arguments[0], dereferenced(object)); });
  } else {
    for (const model::TypeId base : type.bases)
      writeDigest(code, base, fmt::format("((const {} &){})", code.declare(base), object));
    for (const model::Member &member : type.members)
      writeDigest(code, member.type, memberOf(object, member.name));
  }
}

/// Gives the variable with the number of calls that are left to make.
std::string resume(Code &code, const SharedObjects &objects,
                   const std::optional<ObjectArgument> &object) {

  const std::string kept = code.fresh("kept");
  std::string count = code.fresh("count");
  code.line("const void *{};", kept);
  code.line("const rbt_word {} = rbt_begin_calls(&{});", count, kept);
  if (object)
    code.block(fmt::format("if ({})", kept), [&] {
      if (isPlainData(code.program(), object->type))
        code.line("rbt_copy({0}, {1}, sizeof *{0});", objects.pointer(code, *object), kept);
      else
        objects.assign(code, 0,
                       fmt::format("rbt_delete_later(rbt_copy_of(({}){}, 0))",
                                   code.declarePointer(object->type), kept));
    });
  return count;
}

void keepState(Code &code, const SharedObjects &objects,
               const std::optional<ObjectArgument> &object) {

  if (!object)
    return code.line("rbt_keep_state(0, 0);");
  const std::string pointer = objects.pointer(code, *object);
  writeDigest(code, object->type, dereferenced(pointer));
  if (isPlainData(code.program(), object->type))
    code.line("rbt_keep_plain_object({0}, sizeof *{0});", pointer);
  else
    code.line("rbt_keep_object({});", pointer);
}

} // namespace

void writeSchema(Code &code, const State &state, const Repetition &calls, Datum datum) {
  const SharedObjects &objects = state.objects;
  const auto kept = calls.keepsStates && !objects.all.empty()
                        ? std::optional(ObjectArgument{.type = objects.all[0].type})
                        : std::nullopt;
  forEachCall(code, calls, code.exporting() ? "" : resume(code, objects, kept), datum,
              [&](const step::Invoke &step, Datum arguments) {
                Values values(state);
                writeStep(code, state, step, values, arguments);
              });
  if (code.exporting())
    return;
  code.line("rbt_judged();");
  code.block("if (rbt_mode & RBT_OFFER_STATE)", [&] { state.offer(code); });
  if (calls.keepsStates)
    code.block("if (rbt_wants_state())", [&] { keepState(code, objects, kept); });
}

} // namespace rbt::emit
