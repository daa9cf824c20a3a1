#include "rbt/model/Program.h"

#include "rbt/model/Json.h"

namespace rbt::model {

RBT_JSON(SourceFile, path, directory, language, flags, instrumented, definesMain)
RBT_JSON(Member, name, type, bitOffset, bitWidth)
RBT_JSON(Enumerator, name, spelling, value)
RBT_JSON(Type, kind, spelling, nameOffset, name, alias, isConst, unqualified, bytes, isSigned, target,
         length, arguments, isVariadic, enumerators, isComplete, isUnion, isAggregate, isAbstract,
         isTriviallyCopyable, isDefaultConstructible, inSystemHeader, members, bases, methods)
RBT_JSON(PointerUse, read, written, indexed, comparedWithNull, freed, leastLength)
RBT_JSON(Parameter, name, type, use)
RBT_JSON(Function, name, spelling, symbol, bodyKey, kind, definition, source, place, result,
         parameters, owner, isPublic, isExternal, isExternC, isInline, isInstantiation, isVariadic,
         isConst, isRvalueQualified, isNoexcept, isNoreturn, isConstexpr, inSystemHeader,
         hasMutableStaticLocals, callees, globals)
RBT_JSON(Global, name, symbol, type, definition, source, place, isExternal, inSystemHeader)
RBT_JSON(Constant, kind, text)
RBT_JSON(SpecificationFile, path, text)
RBT_JSON(HarnessSettings, unitGlobs, stubs, allowedCalls, sanitize, keepMain)
RBT_JSON(Program, sources, types, functions, globals, constants, specifications, linkFlags, settings)

std::string declare(const Type &type, const std::string &name) {
  std::string text = type.spelling;
  text.insert(type.nameOffset, name);
  return text.erase(text.find_last_not_of(' ') + 1);
}

Program loadProgram(const std::string &path) {
  Program program;
  readJsonFile(path, [&](const Json &json) { json.get_to(program); });
  return program;
}

void saveProgram(const std::string &path, const Program &program) { writeJsonFile(path, program); }

} // namespace rbt::model
