
#include "Paths.h"
#include "../values/Values.h"

namespace rbt::emit {
namespace {

/// A pointer parameter starts with an empty object that the code may keep or release.
std::string defineParameter(Code &code, const Path &parameter, bool needsObject) {
  const model::Type &type = code.type(parameter.type);
  if (!needsObject || type.kind != model::TypeKind::Pointer)
    return defineEmpty(code, parameter.type, parameter.name);
  const model::TypeId target = code.type(type.target).unqualified;
  if (parameter.use.freed || !code.exporting() || !code.localsLast())
    return allocate(code, target, parameter.name, "",
                    parameter.use.freed ? Storage::Heap : Storage::Test);
  const std::string object = defineEmpty(code, target, parameter.name + "_value");
  std::string name = code.fresh(parameter.name);
  code.line("{} = &{};", code.declarePointer(target, name), object);
  return name;
}

std::string openPointee(Code &code, CallSite &site, const Path &object) {
  const Path &pointer = *object.parent;
  const bool isSmart = isSmartPointer(code.type(pointer.type));
  if (pointer.kind == Path::Kind::Parameter && !isSmart) {
    if (site.arguments[pointer.index].empty())
      site.arguments[pointer.index] = defineParameter(code, pointer, true);
    return dereferenced(site.arguments[pointer.index]);
  }
  const std::string place = open(code, pointer, site);
  code.block(fmt::format("if (!{})", place), [&] {
    const std::string made =
        allocate(code, object.type, pointer.name, "", isSmart ? Storage::New : Storage::Heap);
    code.line("{}{};", place, isSmart ? ".reset(" + made + ")" : " = " + made);
  });
  return dereferenced(place);
}

} // namespace

std::string objectAt(const Path &path, const CallSite &site) {
  switch (path.kind) {
  case Path::Kind::Object: return site.object;
  case Path::Kind::Parameter: return site.arguments[path.index];
  case Path::Kind::Result: return site.result;
  case Path::Kind::Global: return path.name;
  case Path::Kind::Member: return memberOf(objectAt(*path.parent, site), path.name);
  case Path::Kind::Pointee: break;
  }
  return dereferenced(objectAt(*path.parent, site));
}

std::vector<std::string> pointersTo(const Path &path, const CallSite &site) {
  std::vector<std::string> pointers =
      path.parent ? pointersTo(*path.parent, site) : decltype(pointers){};
  if (path.kind == Path::Kind::Pointee)
    pointers.push_back(objectAt(*path.parent, site));
  return pointers;
}

std::string open(Code &code, const Path &path, CallSite &site) {
  if (path.kind == Path::Kind::Parameter && site.arguments[path.index].empty())
    site.arguments[path.index] = defineParameter(code, path, false);
  if (!path.parent)
    return objectAt(path, site);
  std::string place = path.kind == Path::Kind::Member
                          ? memberOf(open(code, *path.parent, site), path.name)
                          : openPointee(code, site, path);
  // The test's own parameters are defined without const.
  if (!path.isConst || path.bitWidth ||
      (path.kind == Path::Kind::Pointee && path.parent->kind == Path::Kind::Parameter))
    return place;
  return fmt::format("(*({}){})", code.declarePointer(path.type), code.addressOf(place));
}

void assign(Code &code, const Path &path, CallSite &site, const Recipe &recipe, Datum datum) {
  if (path.kind == Path::Kind::Parameter && site.arguments[path.index].empty())
    site.arguments[path.index] = define(code, recipe, path.name, datum);
  else
    fill(code, recipe, open(code, path, site), datum);
}

} // namespace rbt::emit
