#include "LogicTypes.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace rbt::spec::acsl {
namespace {

LogicType integerOf(std::uint64_t bytes, bool isSigned) {
  return {LogicType::Kind::Integer, bytes, isSigned};
}

/// The types of ACSL itself, and those of the standard headers.
const std::map<std::string, LogicType> &builtinTypes() {
  static const std::map<std::string, LogicType> types = [] {
    using Kind = LogicType::Kind;
    const LogicType flag{Kind::Integer, 1, false, true};
    std::map<std::string, LogicType> all{{"integer", {Kind::Integer}},
                                         {"real", {Kind::Real}},
                                         {"boolean", {Kind::Boolean}},
                                         {"void", {Kind::Void}},
                                         {"float", {Kind::Real, 4}},
                                         {"double", {Kind::Real, 8}},
                                         {"long double", {Kind::Real, 16}},
                                         {"_Bool", flag},
                                         {"bool", flag},
                                         {"wchar_t", integerOf(4, true)}};
    for (const char *name : {"ssize_t", "ptrdiff_t", "intptr_t", "intmax_t", "off_t"})
      all[name] = integerOf(8, true);
    for (const char *name : {"size_t", "uintptr_t", "uintmax_t"})
      all[name] = integerOf(8, false);
    for (const std::uint64_t bytes : {1, 2, 4, 8}) {
      all["int" + std::to_string(8 * bytes) + "_t"] = integerOf(bytes, true);
      all["uint" + std::to_string(8 * bytes) + "_t"] = integerOf(bytes, false);
    }
    return all;
  }();
  return types;
}

/// "unsigned long int" and the like.
std::optional<LogicType> basicInteger(const std::string &base) {
  LogicType type = integerOf(4, true);
  for (const llvm::StringRef word : llvm::split(base, ' ')) {
    if (word == "char" || word == "short" || word == "long")
      type.bytes = word == "char" ? 1 : word == "short" ? 2 : 8;
    else if (word == "unsigned")
      type.isSigned = false;
    else if (word != "signed" && word != "int")
      return std::nullopt;
  }
  return type;
}

} // namespace

LogicType pointerTo(const LogicType &target) {
  return {LogicType::Kind::Pointer, sizeof(void *), false, false,
          std::make_shared<LogicType>(target)};
}

std::optional<model::TypeId> LogicTypes::declared(const std::string &base) const {
  if (const auto found = program.typedefs.find(base); found != program.typedefs.end())
    return found->second;
  const std::string tag = base.substr(base.find(' ') + 1);
  std::optional<model::TypeId> found;
  for (model::TypeId id = 0; id < program.types.size(); ++id) {
    const model::Type &type = program.types[id];
    const bool hasTag = type.kind == model::TypeKind::Record || type.kind == model::TypeKind::Enum;
    if (((hasTag && type.name == tag) || type.alias == base) && (!found || type.isComplete))
      found = id;
  }
  return found;
}

bool LogicTypes::isCharSigned() const {
  return std::ranges::none_of(program.types, [](const model::Type &type) {
    return llvm::StringRef(type.spelling).trim() == "char" && !type.isSigned;
  });
}

std::optional<LogicType> LogicTypes::named(const std::string &base) const {
  if (const auto found = builtinTypes().find(base); found != builtinTypes().end())
    return found->second;
  if (base == "char")
    return integerOf(1, isCharSigned());
  if (const auto basic = basicInteger(base))
    return basic;
  const auto id = declared(base);
  return id ? std::optional(of(*id)) : std::nullopt;
}

bool LogicTypes::isTypeName(const std::string &name) const {
  return builtinTypes().contains(name) || program.typedefs.contains(name) ||
         synonyms.contains(name);
}

LogicType LogicTypes::of(const TypeName &name) const {
  const auto synonym = synonyms.find(name.base);
  std::optional<LogicType> type =
      named(synonym == synonyms.end() ? name.base : synonym->second.base);
  if (synonym != synonyms.end() && (!type || synonym->second.base.empty()))
    throw NotExecutable("it uses the logic type " + name.base);
  if (!type && name.base.find(' ') != std::string::npos)
    throw NotExecutable("no declaration of the program uses " + name.base);
  if (!type)
    throw mistakeAt(name.place, "unknown type '" + name.base + "'", "unknown-name");
  for (unsigned level = 0; level < name.pointers; ++level)
    type = pointerTo(*type);
  return *type;
}

LogicType LogicTypes::of(model::TypeId id) const {
  using Kind = LogicType::Kind;
  const model::Type &type = program.types[id];
  switch (type.kind) {
  case model::TypeKind::Bool: return builtinTypes().at("_Bool");
  case model::TypeKind::Character:
  case model::TypeKind::Integer:
  case model::TypeKind::Enum:
    if (type.bytes > sizeof(model::Word))
      throw NotExecutable("it uses an integer of more than 64 bits");
    return integerOf(type.bytes, type.isSigned);
  case model::TypeKind::Real: return {Kind::Real, type.bytes};
  case model::TypeKind::Pointer: return pointerTo(of(type.target));
  case model::TypeKind::Array:
    return {Kind::Array, type.bytes, false, false, std::make_shared<LogicType>(of(type.target))};
  case model::TypeKind::Record: return {.kind = Kind::Record, .bytes = type.bytes, .record = id};
  default: return {Kind::Void};
  }
}

std::optional<FoundMember> LogicTypes::member(model::TypeId record, const std::string &name) const {
  for (const model::Member &candidate : program.types[record].members) {
    if (candidate.name == name)
      return FoundMember{candidate.type, candidate.bitOffset, candidate.bitWidth};
    if (auto inner = candidate.name.empty() ? member(candidate.type, name) : std::nullopt) {
      inner->bitOffset += candidate.bitOffset;
      return inner;
    }
  }
  return std::nullopt;
}

bool LogicTypes::same(const LogicType &left, const LogicType &right) const {
  if (left.kind != right.kind)
    return false;
  if (left.is(LogicType::Kind::Record))
    return program.types[left.record].name == program.types[right.record].name;
  return left.bytes == right.bytes && left.isSigned == right.isSigned &&
         (!left.target || same(*left.target, *right.target));
}

const Type *LogicTypes::held(const LogicType &type) {
  if (type.is(LogicType::Kind::Boolean))
    return boolType();
  if (type.is(LogicType::Kind::Real))
    return type.bytes == sizeof(float) ? floatType() : doubleType();
  if (!type.is(LogicType::Kind::Integer)) {
    if (!address)
      address =
          &specification.addType({.kind = TypeKind::Integer, .name = "pointer", .isAddress = true});
    return address;
  }
  if (type.bytes == 0)
    return intType();
  const Type *&known = integers[{type.least(), type.greatest()}];
  if (!known)
    known = &specification.addType(
        {.kind = TypeKind::Integer, .least = type.least(), .greatest = type.greatest()});
  return known;
}

} // namespace rbt::spec::acsl
