#include "rbt/spec/ProgramTypes.h"

#include "rbt/model/Containers.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::spec {
namespace {

Type integerFrom(const model::Type &from, std::uint64_t bits) {
  bits = std::clamp<std::uint64_t>(bits, 1, 126);
  Type type{.kind = TypeKind::Integer};
  type.least = from.isSigned ? -(Integer{1} << (bits - 1)) : 0;
  type.greatest = (Integer{1} << (from.isSigned ? bits - 1 : bits)) - 1;
  for (const model::Enumerator &enumerator : from.enumerators)
    type.enumerators.push_back({enumerator.name, enumerator.value});
  return type;
}

} // namespace

const Type *ProgramTypes::of(model::TypeId type) {
  const model::TypeId id = program.types[type].isConst ? program.types[type].unqualified : type;
  const auto found = known.find(id);
  if (found != known.end())
    return found->second;
  const Type *translated = translate(id);
  return known[id] = translated;
}

const Type *ProgramTypes::ofParameter(const model::Parameter &parameter, bool hasLength) {
  const model::Type &type = program.types[parameter.type];
  if (type.kind != model::TypeKind::Pointer)
    return of(parameter.type);
  const model::Type &target = program.types[type.target];
  const bool isSequence = hasLength || parameter.use.indexed || parameter.use.leastLength > 1;
  if (target.kind == model::TypeKind::Void)
    return specification.sequenceOf(&specification.addType(integerFrom(target, 8)));
  const Type *element = of(type.target);
  if (element && element->is(TypeKind::Char))
    return stringType();
  return element && isSequence ? specification.sequenceOf(element) : element;
}

const Type *ProgramTypes::handleOf(model::TypeId object, model::SourceId source) {
  const model::Type &type = program.types[object];
  const Type *&handle = handles[type.unqualified];
  if (handle)
    return handle;
  const std::string name = type.kind == model::TypeKind::Void ? "void" : type.name;
  const Type &present =
      specification.addType({.kind = TypeKind::Given,
                             .name = name,
                             .handle = Handle{type.unqualified, source,
                                              program.types[rootClassOf(program, object)].name}});
  return handle = &specification.addType(
             {.kind = TypeKind::Optional, .name = name + "*", .element = &present});
}

const Type *ProgramTypes::inQuery(model::TypeId id, model::SourceId source) {
  const bool isPointer = program.types[id].kind == model::TypeKind::Pointer;
  const model::Type &object = program.types[objectType(program, id)];
  if ((object.kind == model::TypeKind::Record && !object.name.empty()) ||
      (isPointer && object.kind == model::TypeKind::Void))
    return handleOf(object.unqualified, source);
  if (isPointer)
    return isText(object) ? specification.optionalOf(stringType()) : nullptr;
  if (isStandard(object, "basic_string") && isText(program.types[object.arguments[0]]))
    return stringType();
  return isScalar(object) && object.bytes <= sizeof(std::uint64_t) ? of(object.unqualified)
                                                                   : nullptr;
}

const Type *ProgramTypes::translate(model::TypeId id) {
  using Kind = model::TypeKind;
  const model::Type &type = program.types[id];
  switch (type.kind) {
  case Kind::Bool: return boolType();
  case Kind::Character: return charType();
  case Kind::Integer:
  case Kind::Enum: return &specification.addType(integerFrom(type, type.bytes * 8));
  case Kind::Real: return type.bytes == sizeof(float) ? floatType() : doubleType();
  case Kind::LvalueReference:
  case Kind::RvalueReference: return of(type.target);
  case Kind::Pointer:
  case Kind::Array: {
    const Type *element = of(type.target);
    if (!element)
      return nullptr;
    if (element->is(TypeKind::Char))
      return stringType();
    return type.kind == Kind::Array ? specification.sequenceOf(element)
                                    : specification.optionalOf(element);
  }
  case Kind::Record: return ofRecord(id);
  case Kind::Standard: return ofStandard(type);
  default: return nullptr;
  }
}

const Type *ProgramTypes::ofStandard(const model::Type &type) {
  using Holds = model::Container::Holds;
  const model::Container *container = containerOf(type);
  if (container && container->holds == Holds::Text)
    return stringType();
  const Type *first = type.arguments.empty() ? nullptr : of(type.arguments[0]);
  if (!first)
    return nullptr;
  if (container && !container->isMap())
    return container->isUnique ? specification.setOf(first) : specification.sequenceOf(first);
  if (type.name == "optional" || isSmartPointer(type))
    return specification.optionalOf(first);
  if ((!container && type.name != "pair") || type.arguments.size() < 2)
    return nullptr;
  const Type *second = of(type.arguments[1]);
  if (!second)
    return nullptr;
  if (container && container->isUnique)
    return specification.mapOf(first, second);
  const Type &pair = specification.addType(
      {.kind = TypeKind::Record,
       .fields = {{container ? "key" : "first", first}, {container ? "value" : "second", second}}});
  return container ? specification.sequenceOf(&pair) : &pair;
}

const Type *ProgramTypes::ofRecord(model::TypeId id) {
  const model::Type &type = program.types[id];
  if (!type.isComplete)
    return nullptr;
  Type &record = specification.addType(
      {.kind = TypeKind::Record, .name = type.name.empty() ? "unnamed record" : type.name});
  // Known before its members are, since one of them may point back to it.
  known[id] = &record;
  addMembers(type, record);
  return &record;
}

void ProgramTypes::addMembers(const model::Type &from, Type &record) {
  for (const model::TypeId base : from.bases)
    addMembers(program.types[base], record);
  for (const model::Member &member : from.members) {
    const model::Type &memberType = program.types[member.type];
    if (member.name.empty()) {
      addMembers(memberType, record);
      continue;
    }
    const Type *type = of(member.type);
    if (type && member.bitWidth && type->is(TypeKind::Integer))
      type = &specification.addType(integerFrom(memberType, member.bitWidth));
    if (type && !record.fieldIndex(member.name))
      record.fields.push_back({member.name, type});
  }
}

} // namespace rbt::spec
