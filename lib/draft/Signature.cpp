#include "Signature.h"

#include "rbt/infer/Objects.h"
#include "rbt/infer/State.h"
#include "rbt/model/Containers.h"
#include "rbt/model/TypeTraits.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::draft {
namespace {

using Role = Entry::Role;

/// Whether it can be written with no declaration of a type.
bool isAnonymousType(const spec::Type &type) {
  return !type.is(spec::TypeKind::Record) && type.enumerators.empty() &&
         (!type.key || isAnonymousType(*type.key)) &&
         (!type.element || isAnonymousType(*type.element));
}

std::string writtenType(const spec::Type &type) {
  switch (type.kind) {
  case spec::TypeKind::Integer: return type.least == spec::Integer{0} ? "nat0" : "int";
  case spec::TypeKind::Sequence:
    return type.isString() ? "string" : "seq of " + writtenType(*type.element);
  case spec::TypeKind::Set: return "set of " + writtenType(*type.element);
  case spec::TypeKind::Map:
    return fmt::format("map {} to {}", writtenType(*type.key), writtenType(*type.element));
  case spec::TypeKind::Optional: return "[" + writtenType(*type.element) + "]";
  default: return spec::toString(type);
  }
}

std::string declared(const std::string &name, const spec::Type &type, bool mayBeNull = false) {
  if (!isAnonymousType(type))
    return name;
  return mayBeNull ? fmt::format("{}: [{}]", name, writtenType(type))
                   : name + ": " + writtenType(type);
}

bool isName(llvm::StringRef text) {
  return !text.empty() && llvm::all_of(text, [](char letter) {
    return llvm::isAlnum(letter) || letter == '_' || letter == ':' || !llvm::isASCII(letter);
  });
}

bool isSizedBy(const infer::Extent &extent, std::size_t parameter) {
  return extent.length == parameter ||
         std::ranges::count(extent.factors, parameter, &infer::Factor::parameter);
}

} // namespace

std::string quotedIfKeyword(const std::string &name) {
  constexpr llvm::StringLiteral keywords =
      "and bitand bitor case comment compl div end exists ext fails false forall function if in "
      "inset law let mod nil "
      "not notin old or others post pre process rd rem terms then true type var wr xor";
  return llvm::is_contained(llvm::split(keywords, ' '), name) ? "`" + name + "`" : name;
}

Signature::Signature(const infer::Facts &facts, spec::ProgramTypes &types, model::FunctionId id,
                     Handles handles)
    : id(id), function(facts.function(id)), facts(facts), types(types), handles(handles),
      roles(infer::parametersOf(facts, id)) {
  addResult();
  addObject();
  for (std::size_t index = 0; index < function.parameters.size(); ++index)
    addParameter(index);
  addState();
}

/// Records that hold pointers have a layout that only their author knows.
bool Signature::isPlain(model::TypeId held) const {
  const model::Type &type = facts.type(held);
  if (type.kind == model::TypeKind::Record)
    return type.isComplete && type.isAggregate && !type.isUnion && !type.inSystemHeader &&
           !holdsPointer(facts.program, held) &&
           llvm::all_of(type.members, [&](const model::Member &member) {
             return member.name.empty() || isPlain(member.type);
           });
  if (type.kind == model::TypeKind::Standard)
    return !isSmartPointer(type) && !type.arguments.empty() && isPlain(type.arguments[0]) &&
           (!containerOf(type) || !containerOf(type)->isMap() || isPlain(type.arguments[1]));
  return type.kind == model::TypeKind::Array ? type.length && isPlain(type.target) : isScalar(type);
}

bool Signature::addHandle(Entry entry) {
  const model::Type &type = facts.type(entry.held);
  const model::Type &object = facts.type(objectType(facts.program, entry.held));
  if (handles == Handles::LeftOut || object.kind != model::TypeKind::Record ||
      object.inSystemHeader || !isName(object.name) ||
      (type.kind == model::TypeKind::Record && isPlain(entry.held)))
    return false;
  entry.type = types.handleOf(object.unqualified, function.source);
  entry.declaration = fmt::format("{}: {}*", entry.name, object.name);
  entries.push_back(std::move(entry));
  return true;
}

void Signature::addObject() {
  const bool constructs = function.kind == model::FunctionKind::Constructor;
  if (handles == Handles::Named && (constructs || function.kind == model::FunctionKind::Method))
    entries.push_back({.role = constructs         ? Role::Output
                               : function.isConst ? Role::Input
                                                  : Role::Written,
                       .name = spec::objectName,
                       .type = types.handleOf(*function.owner, function.source),
                       .held = *function.owner,
                       .outlastsCall = !infer::endsObject(facts, id)});
}

void Signature::addParameter(std::size_t index) {
  const model::Parameter &parameter = function.parameters[index];
  const model::Type &held = facts.type(parameter.type);
  const model::PointerUse &use = parameter.use;
  const infer::Extent &extent = roles[index].extent;
  const bool isPointer = held.kind == model::TypeKind::Pointer;
  const bool isMutable = (isPointer || held.kind == model::TypeKind::LvalueReference) &&
                         !facts.type(held.target).isConst;
  Entry entry{.role = isMutable ? Role::Written : Role::Input,
              .name = quotedIfKeyword(parameter.name),
              .held = parameter.type,
              .outlastsCall =
                  !use.released && (index == 0 && !function.owner
                                        ? !infer::endsObject(facts, id)
                                        : !isMutable || roles[index].isOnlyLent || function.owner)};
  if (!extent.length && !extent.end && (!use.indexed || use.backwards) && addHandle(entry))
    return;
  entry.type = types.ofParameter(parameter, extent.length.has_value());
  const bool isWritten = isMutable && (use.written || !isPointer);
  const bool isSized = extent.length && facts.type(function.parameters[*extent.length].type).kind ==
                                            model::TypeKind::Integer;
  if (isWritten && !use.read && !extent.sources.empty() && entry.type &&
      handles == Handles::Named && entry.type->isCollection() && !entry.type->isString() &&
      isScalar(facts.type(held.target)))
    return addFilled(std::move(entry), extent.sources);
  const bool lacksLength = isPointer && entry.type && entry.type->isCollection() && !isSized &&
                           (!entry.type->isString() || isWritten || extent.length);
  const auto anyOther = [&](const auto &test) {
    return llvm::any_of(llvm::zip(function.parameters, roles), [&](const auto &other) {
      return test(std::get<0>(other), std::get<1>(other).extent);
    });
  };
  const bool belongsToOther =
      anyOther([&](const model::Parameter &other, const infer::Extent &its) {
        return its.end == index || (its.length == index && isPointer) ||
               (isSizedBy(its, index) && llvm::is_contained(unnamed, other.name));
      });
  // What stands for a file or a format is only made right where no contract gives it a value.
  const bool hasRole =
      handles == Handles::Named &&
      (roles[index].kind != infer::ParameterRole::Kind::Plain || (isPointer && use.kept));
  if (!entry.type || lacksLength || belongsToOther || hasRole || extent.end || use.freed ||
      (!extent.factors.empty() && !isSized) ||
      !isPlain(isPointer ? held.target : valueType(facts.program, parameter.type)))
    return unnamed.push_back(parameter.name);
  const bool isOutput = isWritten && isPointer && !use.read && !use.escapes;
  entry.role = isOutput ? Role::Output : isWritten ? Role::Written : Role::Input;
  entry.isLength = anyOther(
      [&](const model::Parameter &, const infer::Extent &its) { return isSizedBy(its, index); });
  entry.declaration = declared(
      isSized ? entry.name + "[" + quotedIfKeyword(function.parameters[*extent.length].name) + "]"
              : entry.name,
      entry.isLength ? *spec::nat0Type() : *entry.type,
      isPointer && use.comparedWithNull && !isOutput && !isSized);
  entries.push_back(std::move(entry));
}

/// A buffer with no length of its own is taken to get as many elements as the call reads.
void Signature::addFilled(Entry entry, const std::vector<std::size_t> &sources) {
  const auto names = llvm::map_range(sources, [&](std::size_t source) {
    return quotedIfKeyword(function.parameters[source].name);
  });
  entry.role = Role::Output;
  entry.declaration = declared(
      fmt::format("{0}[{1} of 8 * ({1} + 1)]", entry.name, llvm::join(names, " + ")), *entry.type);
  entries.push_back(std::move(entry));
}

void Signature::addResult() {
  const model::Type &result = facts.type(function.result);
  const bool isPointer = result.kind == model::TypeKind::Pointer;
  Entry entry{.role = Role::Output,
              .name = "result",
              .type = types.of(function.result),
              .held = function.result,
              .isResult = true};
  while (std::ranges::count(function.parameters, entry.name, &model::Parameter::name))
    entry.name += '_';
  if (function.kind == model::FunctionKind::Constructor || addHandle(entry) || !entry.type)
    return;
  const bool isText =
      entry.type->isString() && (facts.type(result.target).isConst ||
                                 (handles == Handles::Named && infer::givesString(facts, id)));
  entry.declaration = declared(entry.name, *entry.type, isPointer);
  if (isPointer ? isText : isPlain(valueType(facts.program, function.result)))
    entries.push_back(std::move(entry));
}

void Signature::addState() {
  std::map<model::GlobalId, bool> globals;
  for (const model::FunctionId reached : facts.reachedFrom({id}))
    for (const model::GlobalId global : facts.function(reached).globals)
      globals[global] |= llvm::is_contained(facts.function(reached).writtenGlobals, global);
  for (const auto &[global, isWritten] : globals) {
    const model::Global &variable = facts.program.globals[global];
    const spec::Type *type = types.of(variable.type);
    const std::string name = quotedIfKeyword(model::unqualifiedName(variable.name));
    if (variable.inSystemHeader || facts.type(variable.type).isConst ||
        std::ranges::count(entries, name, &Entry::name))
      continue;
    if (type && infer::isPublicState(facts, global) && isScalar(facts.type(variable.type)) &&
        !std::ranges::count(function.parameters, name, &model::Parameter::name))
      entries.push_back({isWritten ? Role::Written : Role::Read, name, declared(name, *type), type,
                         variable.type});
    else
      hidden.push_back(name);
  }
  if (function.owner && function.kind != model::FunctionKind::StaticMethod)
    for (const model::Member &member : facts.type(*function.owner).members)
      hidden.push_back(member.name);
}

bool Signature::isNameable() const { return isName(function.name) && !function.isInstantiation; }

std::string Signature::parameterTypes() const {
  const auto spellings =
      llvm::map_range(function.parameters, [&](const model::Parameter &parameter) {
        return llvm::StringRef(facts.type(parameter.type).spelling).rtrim().str();
      });
  return fmt::format("({}){}", llvm::join(spellings, ", "), function.isConst ? " const" : "");
}

std::string Signature::name() const {
  std::set<std::string> overloads;
  for (const model::Function &other : facts.program.functions)
    if (other.name == function.name)
      overloads.insert(other.symbol);
  return overloads.size() == 1
             ? function.name
             : fmt::format("{}_{}", function.name,
                           std::distance(overloads.begin(), overloads.find(function.symbol)) + 1);
}

std::string Signature::title() const {
  return fmt::format("// {}{}, {}:{}\n", function.name, parameterTypes(),
                     llvm::sys::path::filename(function.place.file).str(), function.place.line);
}

static std::string lineOf(std::string_view start, const std::vector<std::string> &parts) {
  return parts.empty() ? "" : fmt::format("{}{}\n", start, llvm::join(parts, ", "));
}

std::string Signature::remarks() const {
  return lineOf("// Generated freely: ", unnamed) +
         lineOf("// To speak of its private state, declare it with 'var' and 'inv': ", hidden);
}

std::string Signature::head() const {
  std::map<Role, std::vector<std::string>> lists;
  for (const Entry &entry : entries)
    if (!entry.declaration.empty())
      lists[entry.role == Role::Written && entry.type->pointee() ? Role::Input : entry.role]
          .push_back(entry.declaration);
  return fmt::format("process {}({}){}{}\n", name(), llvm::join(lists[Role::Input], ", "),
                     lists[Role::Output].empty() ? "" : " ",
                     llvm::join(lists[Role::Output], ", ")) +
         lineOf("ext  wr ", lists[Role::Written]) +
         lineOf(lists[Role::Written].empty() ? "ext  rd " : "     rd ", lists[Role::Read]);
}

std::string Signature::tail() const {
  return name() == function.name
             ? "end_process;\n"
             : fmt::format("end_process;\nrefine {} ==> {}{}; end_refine;\n",
                           model::unqualifiedName(name()), function.name, parameterTypes());
}

} // namespace rbt::draft
