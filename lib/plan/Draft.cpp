#include "rbt/plan/Draft.h"

#include "rbt/infer/Names.h"
#include "rbt/infer/Parameters.h"
#include "rbt/model/Containers.h"
#include "rbt/model/TypeTraits.h"
#include "rbt/spec/ProgramTypes.h"
#include "units/Selection.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::plan {
namespace {

std::string quotedIfKeyword(const std::string &name) {
  constexpr llvm::StringLiteral keywords =
      "and bitand bitor compl div end exists ext false forall function if in inset law let mod nil "
      "not notin old or others post pre process rd rem then true type var wr xor";
  return llvm::is_contained(llvm::split(keywords, ' '), name) ? "`" + name + "`" : name;
}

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

class ProcessDraft {
public:
  ProcessDraft(const infer::Facts &facts, spec::ProgramTypes &types, model::FunctionId id)
      : facts(facts), types(types), function(facts.function(id)),
        extents(llvm::to_vector<0>(llvm::map_range(infer::parametersOf(facts, id),
                                                   std::mem_fn(&infer::ParameterRole::extent)))) {
    for (std::size_t index = 0; index < function.parameters.size(); ++index)
      addParameter(index);
    addResult();
    addState(id);
  }

  std::string text(const std::string &name) const {
    std::string text;
    const auto add = [&](std::string_view start, const std::vector<std::string> &entries) {
      if (!entries.empty())
        text += fmt::format("{}{}\n", start, llvm::join(entries, ", "));
    };
    add("// Generated freely: ", unnamed);
    add("// To speak of its private state, declare it with 'var' and 'inv': ", hidden);
    text += fmt::format("process {}({}){}{}\n", name, llvm::join(inputs, ", "),
                        outputs.empty() ? "" : " ", llvm::join(outputs, ", "));
    add("ext  wr ", written);
    add(written.empty() ? "ext  rd " : "     rd ", read);
    return text + "pre  true\npost true\nend_process;\n";
  }

private:
  /// Records that hold pointers have a layout that only their author knows.
  bool isPlain(model::TypeId id) const {
    const model::Type &type = facts.type(id);
    if (type.kind == model::TypeKind::Record)
      return type.isComplete && type.isAggregate && !type.isUnion && !type.inSystemHeader &&
             !holdsPointer(facts.program, id) &&
             llvm::all_of(type.members, [&](const model::Member &member) {
               return member.name.empty() || isPlain(member.type);
             });
    if (type.kind == model::TypeKind::Standard)
      return !isSmartPointer(type) && !type.arguments.empty() && isPlain(type.arguments[0]) &&
             (!containerOf(type) || !containerOf(type)->isMap() || isPlain(type.arguments[1]));
    return type.kind == model::TypeKind::Array ? type.length && isPlain(type.target)
                                               : isScalar(type);
  }

  static std::string entry(const std::string &name, const spec::Type &type,
                           bool mayBeNull = false) {
    if (!isAnonymousType(type))
      return name;
    return fmt::format(mayBeNull ? fmt::runtime("{}: [{}]") : fmt::runtime("{}: {}"), name,
                       writtenType(type));
  }

  void addParameter(std::size_t index) {
    const model::Parameter &parameter = function.parameters[index];
    const model::Type &declared = facts.type(parameter.type);
    const bool isPointer = declared.kind == model::TypeKind::Pointer;
    const std::optional<std::size_t> length = extents[index].length;
    const spec::Type *type = types.ofParameter(parameter, length.has_value());
    const model::PointerUse &use = parameter.use;
    const bool mayWrite =
        isPointer ? use.written : declared.kind == model::TypeKind::LvalueReference;
    const bool isWritten = mayWrite && !facts.type(declared.target).isConst;
    const bool isSized =
        length && facts.type(function.parameters[*length].type).kind == model::TypeKind::Integer;
    const bool lacksLength = isPointer && type && type->isCollection() && !isSized &&
                             (!type->isString() || isWritten || length);
    const bool isEnd = llvm::any_of(extents, [&](const infer::Extent &other) {
      return other.end == index || (other.length == index && isPointer);
    });
    if (!type || lacksLength || isEnd || extents[index].end || use.freed ||
        (!extents[index].factors.empty() && !isSized) ||
        !isPlain(isPointer ? declared.target : valueType(facts.program, parameter.type))) {
      unnamed.push_back(parameter.name);
      return;
    }
    std::string name = quotedIfKeyword(parameter.name);
    if (isSized)
      name += "[" + quotedIfKeyword(function.parameters[*length].name) + "]";
    const bool isOutput = isWritten && isPointer && !use.read && !use.escapes;
    const bool isSize = llvm::any_of(extents, [&](const infer::Extent &other) {
      return other.length == index ||
             std::ranges::count(other.factors, index, &infer::Factor::parameter);
    });
    const auto belongsToUnnamed = [&](const auto &pair) {
      const auto &[other, extent] = pair;
      return llvm::is_contained(unnamed, other.name) &&
             (extent.length == index ||
              std::ranges::count(extent.factors, index, &infer::Factor::parameter));
    };
    if (isSize && llvm::any_of(llvm::zip(function.parameters, extents), belongsToUnnamed))
      unnamed.push_back(parameter.name);
    else
      (isOutput    ? outputs
       : isWritten ? written
                   : inputs)
          .push_back(entry(name, isSize ? *spec::nat0Type() : *type,
                           isPointer && use.comparedWithNull && !isOutput));
  }

  void addResult() {
    const spec::Type *type = types.of(function.result);
    const model::Type &result = facts.type(function.result);
    const bool isPointer = result.kind == model::TypeKind::Pointer;
    std::string name = "result";
    while (std::ranges::count(function.parameters, name, &model::Parameter::name))
      name += '_';
    if (type && function.kind != model::FunctionKind::Constructor &&
        (isPointer ? type->isString() && facts.type(result.target).isConst
                   : isPlain(valueType(facts.program, function.result))))
      outputs.insert(outputs.begin(), entry(name, *type, isPointer));
  }

  void addState(model::FunctionId id) {
    std::map<model::GlobalId, bool> globals;
    for (const model::FunctionId reached : facts.reachedFrom({id}))
      for (const model::GlobalId global : facts.function(reached).globals)
        globals[global] |= llvm::is_contained(facts.function(reached).writtenGlobals, global);
    for (const auto &[global, isWritten] : globals) {
      const model::Global &variable = facts.program.globals[global];
      const spec::Type *type = types.of(variable.type);
      const std::string name = model::unqualifiedName(variable.name);
      if (variable.inSystemHeader || facts.type(variable.type).isConst)
        continue;
      if (type && infer::isPublicState(facts, global) && isScalar(facts.type(variable.type)) &&
          !std::ranges::count(function.parameters, name, &model::Parameter::name))
        (isWritten ? written : read).push_back(entry(quotedIfKeyword(name), *type));
      else
        hidden.push_back(name);
    }
    if (function.owner && function.kind != model::FunctionKind::StaticMethod)
      for (const model::Member &member : facts.type(*function.owner).members)
        hidden.push_back(member.name);
  }

  const infer::Facts &facts;
  spec::ProgramTypes &types;
  const model::Function &function;
  const llvm::SmallVector<infer::Extent, 0> extents;
  std::vector<std::string> inputs, outputs, written, read, unnamed, hidden;
};

std::string parameterTypesOf(const infer::Facts &facts, const model::Function &function) {
  const auto types = llvm::map_range(function.parameters, [&](const model::Parameter &parameter) {
    return llvm::StringRef(facts.type(parameter.type).spelling).rtrim().str();
  });
  return fmt::format("({}){}", llvm::join(types, ", "), function.isConst ? " const" : "");
}

} // namespace

std::string draftSpecification(const model::Program &program) {
  spec::Specification existing = spec::build(program);
  spec::ProgramTypes types(program, existing);
  const infer::Facts facts(program);
  std::string text;
  std::map<std::string, unsigned> overloads;
  for (const Selection::Function &unit : selectUnits(facts).functions) {
    const model::Function &function = facts.function(unit.id);
    if (existing.processOf(unit.id))
      continue;
    const std::string signature = function.name + parameterTypesOf(facts, function);
    text += fmt::format("\n// {}, {}:{}\n", signature,
                        llvm::sys::path::filename(function.place.file).str(), function.place.line);
    const bool isNameable = llvm::all_of(function.name, [](char letter) {
      return llvm::isAlnum(letter) || letter == '_' || letter == ':' || !llvm::isASCII(letter);
    });
    if (!isNameable || function.isInstantiation) {
      text += "// No draft: it is an operator, a destructor or a template.\n";
      continue;
    }
    const bool isOverloaded = llvm::any_of(program.functions, [&](const model::Function &other) {
      return other.name == function.name && other.symbol != function.symbol;
    });
    const std::string name = isOverloaded
                                 ? fmt::format("{}_{}", function.name, ++overloads[function.name])
                                 : function.name;
    text += ProcessDraft(facts, types, unit.id).text(name);
    if (isOverloaded)
      text +=
          fmt::format("refine {} ==> {}; end_refine;\n", model::unqualifiedName(name), signature);
  }
  if (text.empty())
    throw model::InputError("no function lacks a contract; name a static one with --unit");
  return "// Drafted by rbt init. Replace each 'true': 'pre' says which calls are allowed, and "
         "'post'\n"
         "// what they must do. Until then a process checks only its types and its frame.\n" +
         text;
}

} // namespace rbt::plan
