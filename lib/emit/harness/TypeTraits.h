// Questions about the program's types.
#pragma once

#include "rbt/model/Program.h"

namespace rbt::emit {

inline bool isScalar(const model::Type &type) {
  return type.kind >= model::TypeKind::Bool && type.kind <= model::TypeKind::Enum;
}

inline bool isReference(const model::Type &type) {
  return type.kind == model::TypeKind::LvalueReference ||
         type.kind == model::TypeKind::RvalueReference;
}

/// A char of any sign, or what a void * points to.
inline bool isByte(const model::Type &type) {
  return type.kind == model::TypeKind::Void ||
         (type.bytes == 1 &&
          (type.kind == model::TypeKind::Character || type.kind == model::TypeKind::Integer));
}

/// Plain char, which a string literal holds.
inline bool isText(const model::Type &type) {
  return type.kind == model::TypeKind::Character && type.bytes == 1 &&
         type.spelling.find("char8_t") == std::string::npos;
}

inline bool isStandard(const model::Type &type, std::string_view name) {
  return type.kind == model::TypeKind::Standard && type.name == name;
}

inline bool isSmartPointer(const model::Type &type) {
  return isStandard(type, "unique_ptr") || isStandard(type, "shared_ptr");
}

/// An iterator of a vector or a string. Its one member is a pointer.
inline bool isArrayIterator(const model::Type &type) {
  return type.name.starts_with("__gnu_cxx::__normal_iterator") && type.members.size() == 1;
}

/// Needs no constructor and no destructor, as far as the type itself shows.
inline bool isPlainData(const model::Type &type) {
  return type.kind != model::TypeKind::Standard && type.isTriviallyCopyable && type.isAggregate;
}

/// The same, looking through arrays.
inline bool isPlainData(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  return type.kind == model::TypeKind::Array ? isPlainData(program, type.target)
                                             : isPlainData(type);
}

/// The type without any reference and const.
inline model::TypeId valueType(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  return program.types[isReference(type) ? type.target : id].unqualified;
}

/// Whether the types are one record, however it is written and whichever file sees it.
inline bool isSameRecord(const model::Type &one, const model::Type &other) {
  return one.kind == model::TypeKind::Record && other.kind == model::TypeKind::Record &&
         !one.name.empty() && one.name == other.name;
}

inline bool pointsTo(const model::Program &program, model::TypeId pointer,
                     const model::Type &record) {
  const model::Type &type = program.types[pointer];
  return type.kind == model::TypeKind::Pointer && isSameRecord(program.types[type.target], record);
}

inline bool pointsToVoid(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  return type.kind == model::TypeKind::Pointer &&
         program.types[type.target].kind == model::TypeKind::Void;
}

/// A va_list, as a parameter holds it.
inline bool isArgumentList(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  return type.kind == model::TypeKind::Pointer &&
         program.types[type.target].name == "__va_list_tag";
}

inline bool takesVariableArguments(const model::Program &program, const model::Function &function) {
  for (const model::Parameter &parameter : function.parameters)
    if (isArgumentList(program, parameter.type))
      return true;
  return function.isVariadic;
}

/// The elements that a flexible array member is given.
inline constexpr std::uint32_t flexibleLength = 64;

/// The array of no stated length that ends the struct, or null.
inline const model::Member *flexibleMemberOf(const model::Program &program,
                                             const model::Type &record) {
  if (record.members.empty())
    return nullptr;
  const model::Type &last = program.types[record.members.back().type];
  return last.kind == model::TypeKind::Array && last.length.value_or(0) == 0
             ? &record.members.back()
             : nullptr;
}

inline bool sharesFromThis(const model::Program &program, const model::Type &type) {
  for (const model::TypeId base : type.bases)
    if (sharesFromThis(program, program.types[base]))
      return true;
  return isStandard(type, "enable_shared_from_this");
}

/// Whether `T object{};` does not compile in C++.
inline bool needsArguments(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  if (type.kind == model::TypeKind::Array)
    return needsArguments(program, type.target);
  if (isStandard(type, "array") || isStandard(type, "variant"))
    return needsArguments(program, type.arguments[0]);
  if (type.kind != model::TypeKind::Record || !type.isAggregate)
    return isReference(type) || isStandard(type, "reference_wrapper") ||
           !type.isDefaultConstructible;
  for (const model::Member &member : type.members)
    if ((!type.isDefaultConstructible ||
         program.types[member.type].kind == model::TypeKind::Standard) &&
        needsArguments(program, member.type))
      return true;
  return false;
}

/// Whether a pointer lies anywhere in an object of the type.
inline bool holdsPointer(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  if (type.kind == model::TypeKind::Array)
    return holdsPointer(program, type.target);
  for (const model::Member &member : type.members)
    if (holdsPointer(program, member.type))
      return true;
  return type.kind == model::TypeKind::Pointer;
}

} // namespace rbt::emit
