#include "rbt/model/Program.h"

#include "rbt/model/Json.h"

#include <llvm/ADT/StringExtras.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::model {

RBT_JSON(SourceFile, path, directory, language, flags, instrumented, definesMain, compiler,
         leftOutFlags, ownFlags, isForeign, isBareMetal, isDetached)
RBT_SPARSE_JSON(PointerUse, read, written, indexed, comparedWithNull, pointeeComparedWithNull,
                freed, released, asString, needsNul, backwards, escapes, kept, fresh, pointeeFresh,
                borrowed, stepped, strided, multiplied, asPath, asFormat, leastLength, bounds,
                lengths, indices, sides, capacities, elementLengths, sameArrayAs, ends, castTo)
RBT_SPARSE_JSON(NumberUse, tested, testedNegative, stepped, wraps, measures, asDescriptor,
                countsArguments, hasSpareDefault, keptBelow)
RBT_SPARSE_JSON(ObjectUse, overwritten, needsAll, needed, set, released, allocated)
RBT_JSON(Variant, tag, value, member)
RBT_SPARSE_JSON(LinkUse, followed, appendedTo, mirrors)
RBT_SPARSE_JSON(ResultUse, pointer, usual, afterNull, member, tested, kept)
RBT_SPARSE_JSON(NullCheck, kind, callee)
RBT_SPARSE_JSON(Stated, ownership, isNonNull, use, length)
RBT_SPARSE_JSON(Member, name, type, bitOffset, bitWidth, access, use, number, link, variants,
                countedBy)
RBT_JSON(Enumerator, name, spelling, value)
RBT_JSON(Type, kind, spelling, nameOffset, name, alias, isConst, isVolatile, unqualified, bytes,
         isSigned, target, length, arguments, isVariadic, enumerators, isComplete, isUnion,
         isAggregate, isAbstract, isTriviallyCopyable, isDefaultConstructible, isCopyable,
         isPolymorphic, isPublic, inSystemHeader, isMadeByLibrary, members, bases, methods)
RBT_SPARSE_JSON(Parameter, name, type, use, isRestrict, hasDefault, number, object, stated,
                kindMember, isKindZero)
RBT_JSON(Function, name, spelling, symbol, bodyKey, kind, definition, source, place, result,
         parameters, owner, isPublic, isExternal, isExternC, isInline, isInstantiation, isVariadic,
         isConst, isVirtual, isPure, isDefaulted, isRvalueQualified, isNoexcept, isNoreturn,
         isConstexpr, inSystemHeader, hasMutableStaticLocals, callees, globals, writtenGlobals,
         readGlobals, fixedAddresses, fixedSizes, usesRegisters, assembly, hasInterruptAttribute,
         isHandedOn, suppliedGlobals, clearedGlobals, releasedGlobals, members, writtenMembers,
         returns, statedResult, usesTimeOfBuild, nullChecks, variableArguments, headers, visibility,
         marker)
RBT_JSON(Global, name, symbol, type, definition, source, place, isExternal, inSystemHeader,
         isThreadLocal, use, number, startsSupplied, functions)
RBT_JSON(Annotation::Local, name, type, isOfLoop)
RBT_JSON(Annotation, text, expanded, place, source, function, parameterNames, inBody, before,
         anchor, locals)
RBT_JSON(MemoryRegion, address, bytes)
RBT_JSON(Register, address, name, reset)
RBT_JSON(Constant, kind, text)
RBT_JSON(SpecificationFile, path, text)
RBT_JSON(HarnessSettings, unitGlobs, excludedGlobs, apiGlobs, stubs, allowedCalls, sanitize,
         keepMain, memory, sequences, automaticTactics, onlySpecified, showsTerms, showsOutcomes)
RBT_JSON(Program, sources, types, functions, globals, constants, typedefs, annotations, inclusions,
         includedByOthers, specifications, linkFlags, settings, registers, leftOutFiles)

bool isLinkerSymbol(const Program &program, const Global &global) {
  return global.definition == Definition::Missing && global.symbol.starts_with("_") &&
         !global.symbol.starts_with("_Z") && program.sources[global.source].isBareMetal;
}

bool is32Bit(const SourceFile &source) { return llvm::is_contained(source.flags, "-m32"); }

bool is32Bit(const Program &program) {
  return !program.sources.empty() && is32Bit(program.sources.front());
}

bool isPreprocessorFlag(std::string_view flag) {
  return flag.substr(1, 1).find_first_of("DUIi") != std::string_view::npos ||
         flag.starts_with("-nostdinc") || flag.starts_with("-fmacro-prefix-map");
}

std::string declare(const Type &type, const std::string &name) {
  std::string text = type.spelling;
  text.insert(type.nameOffset, name);
  return text.erase(text.find_last_not_of(' ') + 1);
}

std::string unqualifiedName(std::string_view name) {
  std::size_t start = 0;
  int nesting = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const std::string_view rest = name.substr(i);
    if (i == start && rest.starts_with("operator") && rest.size() > 8 && !llvm::isAlnum(rest[8]) &&
        rest[8] != '_')
      break;
    nesting += (name[i] == '<') - (name[i] == '>');
    if (nesting == 0 && rest.starts_with("::"))
      start = i + 2;
  }
  return std::string(name.substr(start));
}

bool isDeclaredIn(const Program &program, SourceId source, const Function &function) {
  if (function.source == source)
    return true;
  llvm::SetVector<llvm::StringRef> files;
  files.insert(program.sources[source].path);
  for (std::size_t i = 0; i < files.size(); ++i)
    if (const auto included = program.inclusions.find(files[i].str());
        included != program.inclusions.end())
      files.insert(included->second.begin(), included->second.end());
  return program.sources[source].language == program.sources[function.source].language &&
         llvm::any_of(function.headers,
                      [&](const std::string &header) { return files.contains(header); });
}

Program loadProgram(const std::string &path) {
  Program program;
  readJsonFile(path, [&](const Json &json) { json.get_to(program); });
  return program;
}

void saveProgram(const std::string &path, const Program &program) { writeJsonFile(path, program); }

} // namespace rbt::model
