#include "rbt/model/Program.h"

#include "rbt/model/Json.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::model {

// A program has thousands of types and functions, so members that have their default are left out.
#define RBT_WRITE_UNLESS_DEFAULT(member)                                                           \
  if (!(value.member == defaults.member))                                                          \
    json[#member] = value.member;
#define RBT_SPARSE_JSON(Type, ...)                                                                 \
  static void to_json(Json &json, const Type &value) {                                             \
    static const Type defaults;                                                                    \
    json = Json::object();                                                                         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RBT_WRITE_UNLESS_DEFAULT, __VA_ARGS__))               \
  }                                                                                                \
  static void from_json(const Json &json, std::type_identity_t<Type> &value) {                     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RBT_JSON_READ, __VA_ARGS__))                          \
  }

RBT_JSON(SourceFile, path, directory, language, flags, instrumented, definesMain, instrumentedPath,
         instrumentedFlags)
RBT_SPARSE_JSON(Member, name, type, access, bitOffset, bitWidth)
RBT_JSON(Enumerator, name, spelling, value)
RBT_SPARSE_JSON(Type, kind, spelling, nameOffset, name, alias, place, isConst, isVolatile,
                isRestrict, unqualified, bytes, isSigned, target, length, arguments, isVariadic,
                enumerators, completeIn, isUnion, isAggregate, isAbstract, isTriviallyCopyable,
                isDefaultConstructible, isCopyable, isMovable, inSystemHeader, members, bases,
                methods)
RBT_SPARSE_JSON(PointerUse, read, written, indexed, comparedWithNull, usedAsString, freed,
                leastLength, escapes, lengthParameter, endParameter, viewedAs)
RBT_SPARSE_JSON(Parameter, name, type, hasDefault, use)
RBT_SPARSE_JSON(Function, name, spelling, symbol, bodyKey, kind, definition, source, place,
                declaredIn, header, result, parameters, owner, access, isExternal, isExternC,
                isInline, isInstantiation, isVariadic, isConst, isRvalueQualified, isVirtual,
                isPure, isNoexcept, isNoreturn, isConstexpr, inSystemHeader, hasMutableStaticLocals,
                callees, reads, writes)
RBT_SPARSE_JSON(Global, name, symbol, type, definition, source, declaredIn, place, isExternal,
                isThreadLocal, inSystemHeader)
RBT_JSON(Annotation, text, place, function, parameterNames)
RBT_JSON(SpecificationFile, path, text)
RBT_JSON(HarnessSettings, unitGlobs, stubs, allowedCalls, memoryRegions, sequences,
         automaticTactics, sanitize, keepMain)

// A string constant can hold any bytes, and JSON cannot.
static void to_json(Json &json, const Constant &constant) {
  const bool isString = constant.kind == Constant::Kind::String;
  json = {{"kind", constant.kind}, {"text", isString ? llvm::toHex(constant.text) : constant.text}};
}

static void from_json(const Json &json, Constant &constant) {
  json.at("kind").get_to(constant.kind);
  json.at("text").get_to(constant.text);
  if (constant.kind == Constant::Kind::String)
    constant.text = llvm::fromHex(constant.text);
}

RBT_JSON(Program, sources, types, functions, globals, typedefs, constants, annotations,
         specifications, linkFlags, settings)

std::string declare(const Type &type, const std::string &name) {
  std::string before = type.spelling.substr(0, type.nameOffset);
  if (!name.empty() && !before.empty() && !llvm::StringRef("*&( ").contains(before.back()))
    before += ' ';
  return before + name + type.spelling.substr(type.nameOffset);
}

std::vector<FunctionId> reachableFunctions(const Program &program,
                                           const std::vector<FunctionId> &roots) {
  std::vector<bool> seen(program.functions.size());
  std::vector<FunctionId> reached;
  for (std::vector<FunctionId> pending = roots; !pending.empty();) {
    const FunctionId id = pending.back();
    pending.pop_back();
    if (seen[id])
      continue;
    seen[id] = true;
    reached.push_back(id);
    const std::vector<FunctionId> &callees = program.functions[id].callees;
    pending.insert(pending.end(), callees.begin(), callees.end());
  }
  std::sort(reached.begin(), reached.end());
  return reached;
}

Program loadProgram(const std::string &path) {
  Program program;
  readJsonFile(path, [&](const Json &json) { json.get_to(program); });
  return program;
}

void saveProgram(const std::string &path, const Program &program) { writeJsonFile(path, program); }

} // namespace rbt::model
