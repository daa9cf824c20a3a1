// Questions about the program's types.
#pragma once

#include "rbt/model/Program.h"

#include <algorithm>

namespace rbt::model {

inline bool isScalar(const Type &type) {
  return type.kind >= TypeKind::Bool && type.kind <= TypeKind::Enum;
}

inline bool isReference(const Type &type) {
  return type.kind == TypeKind::LvalueReference || type.kind == TypeKind::RvalueReference;
}

/// A char of any sign, or what a void * points to.
inline bool isByte(const Type &type) {
  return type.kind == TypeKind::Void ||
         (type.bytes == 1 && (type.kind == TypeKind::Character || type.kind == TypeKind::Integer));
}

/// Plain char, which a string literal holds.
inline bool isText(const Type &type) {
  return type.kind == TypeKind::Character && type.bytes == 1 &&
         type.spelling.find("char8_t") == std::string::npos;
}

inline bool isStandard(const Type &type, std::string_view name) {
  return type.kind == TypeKind::Standard && type.name == name;
}

inline bool isSmartPointer(const Type &type) {
  return isStandard(type, "unique_ptr") || isStandard(type, "shared_ptr");
}

/// An iterator of a vector or a string. Its one member is a pointer.
inline bool isArrayIterator(const Type &type) {
  return type.name.starts_with("__gnu_cxx::__normal_iterator") && type.members.size() == 1;
}

/// Needs no constructor and no destructor, as far as the type itself shows.
inline bool isPlainData(const Type &type) {
  return type.kind != TypeKind::Standard && type.isTriviallyCopyable && type.isAggregate;
}

/// The same, looking through arrays.
inline bool isPlainData(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  return type.kind == TypeKind::Array ? isPlainData(program, type.target) : isPlainData(type);
}

/// The type without any reference and const.
inline TypeId valueType(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  return program.types[isReference(type) ? type.target : id].unqualified;
}

/// Whether the types are one record, however it is written and whichever file sees it.
inline bool isSameRecord(const Type &one, const Type &other) {
  return one.kind == TypeKind::Record && other.kind == TypeKind::Record && !one.name.empty() &&
         one.name == other.name;
}

inline bool pointsTo(const Program &program, TypeId pointer, const Type &record) {
  const Type &type = program.types[pointer];
  return type.kind == TypeKind::Pointer && isSameRecord(program.types[type.target], record);
}

/// Whether the record points to another of its kind, as in a list or a tree.
inline bool isNode(const Program &program, const Type &record) {
  for (const Member &member : record.members)
    if (pointsTo(program, member.type, record))
      return true;
  return false;
}

inline bool derivesFrom(const Program &program, const Type &type, TypeId base) {
  for (const TypeId direct : type.bases)
    if (isSameRecord(program.types[direct], program.types[base]) ||
        derivesFrom(program, program.types[direct], base))
      return true;
  return false;
}

/// The class at the end of the chain of first bases.
inline TypeId rootClassOf(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  return !type.bases.empty() && program.types[type.bases[0]].kind == TypeKind::Record
             ? rootClassOf(program, type.bases[0])
             : type.unqualified;
}

/// What a pointer or a reference leads to, or else the type itself. Without const.
inline TypeId objectType(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  return type.kind == TypeKind::Pointer ? program.types[type.target].unqualified
                                        : valueType(program, id);
}

inline bool pointsToVoid(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  return type.kind == TypeKind::Pointer && program.types[type.target].kind == TypeKind::Void;
}

/// A va_list, as a parameter holds it.
inline bool isArgumentList(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  // On i386 it is a pointer to char.
  return type.kind == TypeKind::Pointer &&
         (program.types[type.target].name == "__va_list_tag" || type.alias == "va_list" ||
          type.alias == "__gnuc_va_list");
}

inline bool takesVariableArguments(const Program &program, const Function &function) {
  for (const Parameter &parameter : function.parameters)
    if (isArgumentList(program, parameter.type))
      return true;
  return function.isVariadic;
}

/// The elements that a flexible array member is given.
inline constexpr std::uint32_t flexibleLength = 64;

/// The array of no stated length that ends the struct, or null.
inline const Member *flexibleMemberOf(const Program &program, const Type &record) {
  if (record.members.empty())
    return nullptr;
  const Type &last = program.types[record.members.back().type];
  return last.kind == TypeKind::Array && last.length.value_or(0) == 0 ? &record.members.back()
                                                                      : nullptr;
}

inline bool lacksDefault(const Type &type) {
  return type.kind == TypeKind::Record && !type.isDefaultConstructible;
}

inline bool sharesFromThis(const Program &program, const Type &type) {
  for (const TypeId base : type.bases)
    if (sharesFromThis(program, program.types[base]))
      return true;
  return isStandard(type, "enable_shared_from_this");
}

/// Whether `T object{};` does not compile in C++.
inline bool needsArguments(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  if (type.kind == TypeKind::Array)
    return needsArguments(program, type.target);
  if (isStandard(type, "array") || isStandard(type, "variant"))
    return needsArguments(program, type.arguments[0]);
  if (type.kind != TypeKind::Record || !type.isAggregate)
    return isReference(type) || isStandard(type, "reference_wrapper") ||
           !type.isDefaultConstructible;
  for (const Member &member : type.members)
    if ((!type.isDefaultConstructible || program.types[member.type].kind == TypeKind::Standard) &&
        needsArguments(program, member.type))
      return true;
  return false;
}

/// Whether a pointer lies anywhere in an object of the type.
inline bool holdsPointer(const Program &program, TypeId id) {
  const Type &type = program.types[id];
  if (type.kind == TypeKind::Array)
    return holdsPointer(program, type.target);
  for (const Member &member : type.members)
    if (holdsPointer(program, member.type))
      return true;
  return type.kind == TypeKind::Pointer;
}

/// A struct that is mostly volatile, and has no pointer.
inline bool isRegisterBlock(const Program &program, TypeId id) {
  const std::vector<Member> &members = program.types[id].members;
  const auto registers = std::ranges::count_if(
      members, [&](const Member &member) { return program.types[member.type].isVolatile; });
  return registers > 1 && 2 * registers >= std::ssize(members) && !holdsPointer(program, id);
}

} // namespace rbt::model
