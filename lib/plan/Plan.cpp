// The questions that a plan's parts answer about themselves.

#include "rbt/plan/Plan.h"
#include "rbt/model/TypeTraits.h"
#include "rbt_memory.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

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

} // namespace

const std::uint64_t Frame::mostBytes = RBT_MAX_VIEWED_BYTES / 2;

Path pathOf(const model::Program &program, Path::Kind kind, std::string name, model::TypeId type) {
  const model::Type &written = program.types[type];
  return {.kind = kind,
          .name = std::move(name),
          .type = valueType(program, type),
          .isConst =
              isReference(written) ? program.types[written.target].isConst : written.isConst};
}

std::string Path::text() const {
  if (kind == Kind::Pointee)
    return parent->text();
  if (kind != Kind::Member || parent->kind == Kind::Object)
    return name;
  return parent->text() + (parent->kind == Kind::Pointee ? "->" : ".") + name;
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

const BoundVariable *Binding::find(const spec::Variable &variable) const {
  const auto found = std::ranges::find(variables, &variable, &BoundVariable::variable);
  return found == variables.end() ? nullptr : &*found;
}

model::TypeId afterStep(const model::Program &program, model::TypeId from,
                        const std::string &step) {
  const model::Type &type = program.types[from];
  return type.kind == model::TypeKind::Record
             ? std::ranges::find(type.members, step, &model::Member::name)->type
             : type.target;
}

model::TypeId rootType(const model::Program &program, const model::Function &function,
                       const spec::Lvalue &object) {
  return valueType(program, object.parameter ? function.parameters[*object.parameter].type
                                             : program.globals[object.global].type);
}

const Block *MemoryInputs::behind(const spec::Lvalue &pointer) const {
  const auto found = std::ranges::find(blocks, pointer, &Block::pointer);
  return found == blocks.end() ? nullptr : &*found;
}

const ObjectArgument *Call::objectAt(std::optional<std::size_t> parameter) const {
  const auto found = std::ranges::find(objects, parameter, &ObjectArgument::parameter);
  return found == objects.end() ? nullptr : &*found;
}

bool Call::shares(const BoundVariable &variable) const {
  const Path *path = variable.chiefPath();
  return path && path->root().kind == Path::Kind::Parameter && objectAt(path->root().index);
}

model::Function signatureOf(const model::Program &program, const Script &script) {
  if (script.function)
    return program.functions[*script.function];
  const model::Type &called = program.types[script.signature];
  model::Function function{.result = called.target, .isVariadic = called.isVariadic};
  for (const model::TypeId argument : called.arguments)
    function.parameters.push_back({fmt::format("arg{}", function.parameters.size() + 1), argument});
  return function;
}

const Contract *Plan::contractOf(model::FunctionId function) const {
  const auto found = std::ranges::find(contracts, function, &Contract::function);
  return found == contracts.end() ? nullptr : *found;
}

const Stub *Plan::stubOf(model::FunctionId function) const {
  const auto found = std::ranges::find(stubs, std::optional(function), &Stub::function);
  return found == stubs.end() ? nullptr : &*found;
}

} // namespace rbt::plan
