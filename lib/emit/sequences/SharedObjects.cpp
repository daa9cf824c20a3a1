
#include "SharedObjects.h"
#include "../values/Values.h"

namespace rbt::emit {
namespace {

std::string slotOf(std::size_t object) { return fmt::format("rbt_shared_objects[{}]", object); }

} // namespace

std::string SharedObjects::create(Code &code, const SharedObject &object, Datum &record) const {
  if (!object.recipe)
    return allocate(code, object.type, object.name, "",
                    object.isReleased ? Storage::Heap : Storage::Test);
  const Recipe &recipe = *object.recipe;
  const model::Value only = model::simplestValue(code.shapes(), recipe.shape);
  const Datum datum = object.isInput ? record.next() : Datum(only);
  if (code.type(recipe.type).kind == model::TypeKind::Pointer)
    return define(code, recipe, object.name, datum);
  return emit::create(code, recipe, object.name, datum,
                      object.isReleased ? Storage::New : Storage::Test);
}

void SharedObjects::begin(Code &code, Datum &record) {
  locals.assign(all.size(), "");
  for (std::size_t index = 0; index < all.size(); ++index) {
    const SharedObject &object = all[index];
    const bool startsNow =
        object.origin == SharedObject::Origin::Blank || object.origin == SharedObject::Origin::Made;
    if (startsNow && areLocal(code)) {
      locals[index] = create(code, object, record);
    } else if (startsNow) {
      assign(code, index,
             code.pointerFromSource(object.source, "make " + object.name,
                                    [&](Code &there) { return create(there, object, record); }));
    } else if (areLocal(code)) {
      locals[index] = code.fresh(object.name);
      code.line("{} = {};", code.declarePointer(object.type, locals[index]), code.null());
    } else {
      assign(code, index, "0");
    }
  }
}

std::string SharedObjects::pointer(Code &code, const ObjectArgument &passed) const {
  if (areLocal(code))
    return locals[passed.object];
  std::string name = code.fresh(all[passed.object].name);
  code.line("{} = ({}){};", code.declarePointer(passed.type, name),
            code.declarePointer(passed.type), slotOf(passed.object));
  return name;
}

std::string SharedObjects::argument(Code &code, const ObjectArgument &passed) const {
  switch (passed.passing) {
  case ObjectArgument::Passing::Object: return dereferenced(pointer(code, passed));
  case ObjectArgument::Passing::Pointer: return pointer(code, passed);
  case ObjectArgument::Passing::PointerToPointer: break;
  }
  return areLocal(code) ? "(&" + locals[passed.object] + ")"
                        : fmt::format("(({})&{})", code.declarePointer(passed.type, "*"),
                                      slotOf(passed.object));
}

std::string SharedObjects::exists(const Code &code, std::size_t object) const {
  return areLocal(code) ? locals[object] : slotOf(object);
}

void SharedObjects::assign(Code &code, std::size_t object, const std::string &pointer) const {
  if (areLocal(code))
    code.line("{} = {};", locals[object], pointer);
  else
    code.line("{} = (void *){};", slotOf(object), pointer);
}

void SharedObjects::release(Code &code, std::size_t object) const {
  for (std::size_t other = 0; other < all.size(); ++other)
    if (other != object && isSameRecord(code.type(all[other].type), code.type(all[object].type)))
      code.block(fmt::format("if ({} == {})", exists(code, other), exists(code, object)),
                 [&] { assign(code, other, "0"); });
  assign(code, object, "0");
}

void SharedObjects::adopt(Code &code, const ObjectArgument &passed,
                          const std::string &argument) const {
  if (passed.passing == ObjectArgument::Passing::Pointer)
    return assign(code, passed.object,
                  fmt::format("({}){}", code.declarePointer(passed.type), argument));
  if (code.localsLast())
    return assign(code, passed.object, code.addressOf(argument));
  const std::string copy = allocate(code, passed.type, "kept", "", Storage::Test);
  code.line("*{} = {};", copy, code.moved(passed.type, argument));
  assign(code, passed.object, copy);
}

CallSite SharedObjects::siteOf(Code &code, const Call &call,
                               const std::function<bool(std::size_t)> &isThere) const {
  CallSite site{.arguments =
                    std::vector<std::string>(code.function(call.function).parameters.size())};
  for (const ObjectArgument &passed : call.objects)
    if (isThere(passed.object))
      (passed.parameter ? site.arguments[*passed.parameter] : site.object) = argument(code, passed);
  return site;
}

void includeRuntime(Code &code) {
  code.files.include(code.source, "\"rbt_calls.h\"");
  if (!code.exporting())
    code.files.include(code.source, "\"rbt_sequences.h\"");
}

void inSourceOf(Code &code, const Call &call, std::string_view hint,
                const std::function<void(Code &)> &body) {
  code.inSource(code.function(call.function).source, hint, [&](Code &there) {
    includeRuntime(there);
    body(there);
  });
}

} // namespace rbt::emit
