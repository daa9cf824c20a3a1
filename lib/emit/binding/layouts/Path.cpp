#include "Path.h"

#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {
namespace {

Path pathOf(const model::Program &program, Path::Kind kind, std::string name, model::TypeId type) {
  const model::Type &written = program.types[type];
  return {.kind = kind,
          .name = std::move(name),
          .type = valueType(program, type),
          .isConst =
              isReference(written) ? program.types[written.target].isConst : written.isConst};
}

void addMembers(const model::Program &program, const std::shared_ptr<const Path> &holder,
                const model::Type &record, std::vector<Path> &members) {
  const auto add = [&](const model::Member &member) {
    Path &path =
        members.emplace_back(pathOf(program, Path::Kind::Member, member.name, member.type));
    path.bitWidth = member.bitWidth;
    path.use = member.use;
    path.parent = holder;
  };
  if (isStandard(record, "pair")) {
    add({.name = "first", .type = record.arguments[0]});
    add({.name = "second", .type = record.arguments[1]});
  }
  for (const model::TypeId base : record.bases)
    addMembers(program, holder, program.types[base], members);
  for (const model::Member &member : record.members)
    if (member.name.empty())
      addMembers(program, holder, program.types[member.type], members);
    else
      add(member);
}

std::vector<std::string> partsOfName(llvm::StringRef name) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::SplitString(name, parts, ".-> ");
  return {parts.begin(), parts.end()};
}

/// The globals that the function can reach come first, then those of its file.
std::vector<Path> globalsAround(const Context &context, model::FunctionId function) {
  const model::Program &program = context.program;
  std::set<model::GlobalId> reached;
  for (const model::FunctionId callee : context.reachedFrom({function}))
    reached.insert(program.functions[callee].globals.begin(),
                   program.functions[callee].globals.end());
  std::vector<Path> globals;
  for (const auto &[id, global] : llvm::enumerate(program.globals)) {
    Path &path =
        globals.emplace_back(pathOf(program, Path::Kind::Global, global.name, global.type));
    path.index = id;
    path.use = global.use;
  }
  std::ranges::sort(globals, {}, [&](const Path &path) {
    const model::Global &global = program.globals[path.index];
    return std::tuple(global.inSystemHeader, !reached.contains(path.index),
                      global.source != program.functions[function].source, path.index);
  });
  return globals;
}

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
  const std::string place = pointer.open(code, site);
  code.block(fmt::format("if (!{})", place), [&] {
    const std::string made =
        allocate(code, object.type, pointer.name, "", isSmart ? Storage::New : Storage::Heap);
    code.line("{}{};", place, isSmart ? ".reset(" + made + ")" : " = " + made);
  });
  return dereferenced(place);
}

} // namespace

std::string Path::text() const {
  if (kind == Kind::Pointee)
    return parent->text();
  if (kind != Kind::Member || parent->kind == Kind::Object)
    return name;
  return parent->text() + (parent->kind == Kind::Pointee ? "->" : ".") + name;
}

std::string Path::in(const CallSite &site) const {
  switch (kind) {
  case Kind::Object: return site.object;
  case Kind::Parameter: return site.arguments[index];
  case Kind::Result: return site.result;
  case Kind::Global: return name;
  case Kind::Member: return emit::memberOf(parent->in(site), name);
  case Kind::Pointee: break;
  }
  return dereferenced(parent->in(site));
}

std::vector<std::string> Path::pointersIn(const CallSite &site) const {
  std::vector<std::string> pointers = parent ? parent->pointersIn(site) : decltype(pointers){};
  if (kind == Kind::Pointee)
    pointers.push_back(parent->in(site));
  return pointers;
}

std::string Path::open(Code &code, CallSite &site) const {
  if (kind == Kind::Parameter && site.arguments[index].empty())
    site.arguments[index] = defineParameter(code, *this, false);
  if (!parent)
    return in(site);
  std::string place = kind == Kind::Member ? emit::memberOf(parent->open(code, site), name)
                                           : openPointee(code, site, *this);
  // The test's own parameters are defined without const.
  if (!isConst || bitWidth || (kind == Kind::Pointee && parent->kind == Kind::Parameter))
    return place;
  return fmt::format("(*({}){})", code.declarePointer(type), code.addressOf(place));
}

void Path::assign(Code &code, CallSite &site, const Recipe &recipe, Datum datum) const {
  if (kind == Kind::Parameter && site.arguments[index].empty())
    site.arguments[index] = recipe.define(code, name, datum);
  else
    recipe.fill(code, open(code, site), datum);
}

std::optional<model::TypeId> pointeeOf(const model::Program &program, model::TypeId pointer) {
  const model::Type &type = program.types[pointer];
  if (isSmartPointer(type))
    return type.arguments[0];
  return type.kind == model::TypeKind::Pointer ? std::optional(type.target) : std::nullopt;
}

Path pointee(const model::Program &program, const Path &pointer) {
  Path path = pathOf(program, Path::Kind::Pointee, pointer.name, *pointeeOf(program, pointer.type));
  path.parent = std::make_shared<Path>(pointer);
  return path;
}

std::vector<Path> membersOf(const model::Program &program, const Path &holder) {
  if (pointeeOf(program, holder.type))
    return membersOf(program, pointee(program, holder));
  std::vector<Path> members;
  addMembers(program, std::make_shared<Path>(holder), program.types[holder.type], members);
  return members;
}

std::optional<Path> memberOf(const model::Program &program, const Path &holder,
                             const std::string &name) {
  std::vector<Path> members = membersOf(program, holder);
  for (Path &member : llvm::reverse(members))
    if (member.name == name)
      return std::move(member);
  return std::nullopt;
}

Scope::Scope(const model::Program &program, const Path &record)
    : program(&program), roots(membersOf(program, record)) {
  const model::TypeId type = pointeeOf(program, record.type).value_or(record.type);
  description = fmt::format("member of '{}'", shown(program.types[type]));
}

Scope::Scope(const Context &context, model::FunctionId id, bool parameters)
    : program(&context.program), function(&context.function(id)) {
  description = fmt::format("parameter of '{}', data member or global", function->name);
  for (const auto &[index, parameter] : llvm::enumerate(function->parameters)) {
    Path path = pathOf(*program, Path::Kind::Parameter, parameter.name, parameter.type);
    path.index = index;
    path.use = parameter.use;
    if (parameters)
      roots.push_back(std::move(path));
  }
  if (function->owner && function->kind != model::FunctionKind::StaticMethod)
    llvm::append_range(roots, membersOf(*program, {.type = *function->owner}));
  llvm::append_range(roots, globalsAround(context, id));
}

std::optional<Path> Scope::find(const std::string &name) const {
  const std::vector<std::string> parts = partsOfName(name);
  if (parts.empty())
    return std::nullopt;
  const auto root = llvm::find_if(roots, [&](const Path &path) {
    return path.name == parts[0] || path.name.ends_with("::" + parts[0]);
  });
  std::optional<Path> path;
  if (llvm::is_contained(resultNames, parts[0]))
    path = pathOf(*program, Path::Kind::Result, "the result", function->result);
  else if (root != roots.end())
    path = *root;
  for (const std::string &part : llvm::drop_begin(parts))
    path = path ? memberOf(*program, *path, part) : std::nullopt;
  return path;
}

Path Scope::resolve(const Binder &binder, const spec::CodeName &name) const {
  if (auto path = find(name.text))
    return *path;
  const std::vector<std::string> parts = partsOfName(name.text);
  if (const auto first = parts.size() > 1 ? find(parts[0]) : std::nullopt)
    return Scope(*program, *first)
        .resolve(binder, {llvm::join(llvm::drop_begin(parts), "."), name.place});
  std::vector<std::string> candidates;
  for (const Path &root : roots)
    candidates.push_back(root.name);
  const std::string missing = parts.empty() ? name.text : parts[0];
  binder.refuse(
      name.place, "unknown-code-name",
      fmt::format("'{}' names no {}{}", missing, description, suggestion(missing, candidates)));
}

Path Scope::resolveBeside(const Binder &binder, const Path &sibling,
                          const spec::CodeName &name) const {
  if (sibling.kind == Path::Kind::Member)
    if (auto path = Scope(*program, *sibling.parent).find(name.text))
      return *path;
  return resolve(binder, name);
}

std::vector<Path> Scope::integersBeside(const Path &sibling) const {
  std::vector<Path> integers =
      sibling.kind == Path::Kind::Member ? membersOf(*program, *sibling.parent) : roots;
  std::erase_if(integers, [&](const Path &path) {
    const bool isElsewhere =
        path.kind == Path::Kind::Global && sibling.kind == path.kind &&
        program->globals[path.index].source != program->globals[sibling.index].source;
    return path.kind != sibling.kind || isElsewhere ||
           (path.isConst && path.kind == Path::Kind::Global) ||
           program->types[path.type].kind != model::TypeKind::Integer;
  });
  return integers;
}

std::vector<Path> Scope::freeMembers() const {
  std::vector<Path> members = function ? std::vector<Path>{} : roots;
  std::erase_if(members, [&](const Path &path) { return claimed.contains(path.name); });
  return members;
}

std::string firstPartOf(const std::string &name) { return name.substr(0, name.find('.')); }

std::string lastPartOf(const std::string &name) { return name.substr(name.find_last_of(".>") + 1); }

} // namespace rbt::emit::binding
