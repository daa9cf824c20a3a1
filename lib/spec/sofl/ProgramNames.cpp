#include "ProgramNames.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

std::string withoutBlanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

bool spells(const std::string &written, const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  const auto plain = [](std::string text) {
    for (std::size_t at; (at = text.find("std::")) != std::string::npos;)
      text.erase(at, 5);
    return withoutBlanks(std::move(text));
  };
  return written == type.alias || plain(written) == plain(type.spelling) ||
         plain(written) == plain(program.types[type.unqualified].spelling);
}

bool hasSignature(const model::Program &program, const model::Function &function,
                  std::vector<std::string> types) {
  const bool wantsConst = !types.empty() && types.back() == "const";
  if (wantsConst)
    types.pop_back();
  std::erase(types, "void");
  return (function.isConst || !wantsConst) &&
         std::ranges::equal(types, function.parameters,
                            [&](const std::string &written, const model::Parameter &parameter) {
                              return spells(written, program, parameter.type);
                            });
}

std::string signatureOf(const model::Program &program, const model::Function &function) {
  std::string types;
  for (const model::Parameter &parameter : function.parameters)
    types += (types.empty() ? "" : ", ") + program.types[parameter.type].spelling;
  return fmt::format("{}({}){}", function.name, types, function.isConst ? " const" : "");
}

std::optional<model::TypeId> findMember(const model::Program &program, model::TypeId owner,
                                        const std::string &name) {
  const model::Type &type = program.types[owner];
  for (const model::Member &member : type.members)
    if (member.name == name)
      return member.type;
  for (const model::TypeId base : type.bases)
    if (const auto inherited = findMember(program, base, name))
      return inherited;
  return std::nullopt;
}

} // namespace

const syntax::Mapping *findRefinement(const Context &context, const std::string &name,
                                      const std::string &process) {
  const syntax::Mapping *found = nullptr;
  for (const syntax::Refinement &refinement : context.document.refinements) {
    const syntax::Node &source = refinement.mapping.source;
    if (source.name != name)
      continue;
    if (source.form == syntax::Form::Name)
      found = &refinement.mapping;
    if (source.form == syntax::Form::Member && isCalled(process, source.children[0].name))
      return &refinement.mapping;
  }
  return found;
}

std::optional<model::FunctionId>
findFunction(Context &context, const syntax::Name &name,
             const std::function<int(const model::Function &)> &prefer) {
  const model::Program &program = *context.program;
  const syntax::Mapping *refinement = findRefinement(context, name.text);
  if (!refinement)
    refinement = findRefinement(context, name.text.substr(name.text.rfind(':') + 1));
  // State may have the name of a function that reads it.
  if (refinement && context.state.find(refinement->source.name, ""))
    refinement = nullptr;
  const std::string &wanted = refinement ? refinement->target.text : name.text;
  const model::Place &place = refinement ? refinement->target.place : name.place;

  std::multimap<std::array<int, 5>, model::FunctionId, std::greater<>> ranked;
  std::vector<std::string> names;
  for (model::FunctionId id = 0; id < program.functions.size(); ++id) {
    const model::Function &function = program.functions[id];
    names.push_back(function.name);
    const bool isSpelt = isCalled(withoutBlanks(function.spelling), withoutBlanks(wanted));
    if ((isCalled(function.name, wanted) || isSpelt) &&
        (!refinement || !refinement->parameterTypes ||
         hasSignature(program, function, *refinement->parameterTypes)))
      ranked.emplace(std::array<int, 5>{!function.inSystemHeader, function.name == wanted,
                                        prefer(function),
                                        function.definition == model::Definition::Instrumented,
                                        !function.isConst},
                     id);
  }
  if (ranked.empty()) {
    const bool isOverload = refinement && refinement->parameterTypes;
    context.problems.error(
        place, "unknown-function",
        fmt::format("the program has no function '{}'{}", wanted,
                    isOverload ? " with these parameter types" : suggestion(wanted, names)));
    return std::nullopt;
  }
  if (ranked.count(ranked.begin()->first) == 1)
    return ranked.begin()->second;
  const model::Function &first = program.functions[ranked.begin()->second];
  const model::Function &second = program.functions[std::next(ranked.begin())->second];
  context.problems.error(
      place, "ambiguous",
      fmt::format("'{0}' could be {1} at {2} or {3} at {4}; choose with 'refine {0} ==> {1}; "
                  "end_refine'",
                  name.text, signatureOf(program, first), toString(first.place),
                  signatureOf(program, second), toString(second.place)));
  return std::nullopt;
}

std::optional<model::TypeId> findStorage(const model::Program &program,
                                         std::optional<model::TypeId> owner,
                                         const std::string &name) {
  if (const std::size_t dot = name.rfind('.'); dot != std::string::npos) {
    std::optional<model::TypeId> outer = findStorage(program, owner, name.substr(0, dot));
    if (outer && program.types[*outer].kind == model::TypeKind::Pointer)
      outer = program.types[*outer].target;
    return outer ? findMember(program, *outer, name.substr(dot + 1)) : std::nullopt;
  }
  if (const auto member = owner ? findMember(program, *owner, name) : std::nullopt)
    return member;
  for (const model::Global &global : program.globals)
    if (isCalled(global.name, name))
      return global.type;
  return std::nullopt;
}

const Type *reportUntyped(Context &context, const syntax::Name &name, const std::string &cause) {
  context.problems.error(name.place, "cannot-bind", cause);
  return unknownType();
}

const Type *typeOfState(Context &context, const syntax::Name &name, const std::string &module) {
  if (!context.program)
    return unknownType();
  const model::Program &program = *context.program;
  const syntax::Mapping *refinement = findRefinement(context, name.text);
  const std::string &wanted = refinement ? refinement->target.text : name.text;
  std::optional<model::TypeId> storage = findStorage(program, std::nullopt, wanted);
  for (const syntax::Process &process : context.document.processes)
    for (const model::Function &function : program.functions)
      if (!storage && process.module == module && isCalled(function.name, process.name.text))
        storage = findStorage(program, function.owner, wanted);
  if (!storage)
    return reportUntyped(context, name,
                         "the program has no global or data member '" + wanted + "'");
  const Type *type = context.programTypes->of(*storage);
  return type ? type
              : reportUntyped(context, name,
                              "no type of the specification stands for " +
                                  program.types[*storage].spelling);
}

} // namespace rbt::spec::sofl
