
#include "CodeBlocks.h"
#include "Layouts.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

bool worksOnObject(const model::Function &function) {
  return function.kind == model::FunctionKind::Method;
}

std::set<std::string> namesOfObject(const model::Program &program,
                                    const model::Function &function) {
  if (!worksOnObject(function))
    return {};
  std::set<std::string> names{"this"};
  for (const Path &member : membersOf(program, {.type = *function.owner}))
    names.insert(member.name);
  for (const model::FunctionId method : program.types[*function.owner].methods)
    if (worksOnObject(program.functions[method]))
      names.insert(model::unqualifiedName(program.functions[method].name));
  return names;
}

/// What code can name around this function and perhaps not around another. Scalar parameters are
/// left out, since the code's own variables often have such names.
std::set<std::string> namesPeculiarTo(const model::Program &program,
                                      const model::Function &function) {
  std::set<std::string> names = namesOfObject(program, function);
  for (const model::Parameter &parameter : function.parameters)
    if (!isScalar(program.types[parameter.type]))
      names.insert(parameter.name);
  for (const model::Global &global : program.globals)
    if (!global.isExternal && global.source == function.source)
      names.insert(global.name);
  for (const model::Function &other : program.functions)
    if (!other.isExternal && other.source == function.source)
      names.insert(other.name);
  return names;
}

/// How many scalars `yield` takes for a value of the type.
std::size_t scalarsOf(const Binder &binder, const spec::CodeBlock &block, const spec::Type &type) {
  if (type.isPlainScalar())
    return 1;
  if (!type.is(spec::TypeKind::Record))
    binder.refuse(block.place, "cannot-bind",
                  fmt::format("'observe' cannot give a {}, which is part of '{}'",
                              spec::toString(type), block.observed->name));
  std::size_t count = 0;
  for (const spec::RecordField &field : type.fields)
    count += scalarsOf(binder, block, *field.type);
  return count;
}

UserCode::Giving givingOf(const Binder &binder, const spec::CodeBlock &block, bool isCxx) {
  const spec::Type &type = *block.observed->type;
  const bool isMany = type.isCollection() && !type.isString();
  const std::size_t scalars = scalarsOf(binder, block,
                                        !isMany      ? type
                                        : type.entry ? *type.entry
                                                     : *type.element);
  const bool returns = block.names("return") || block.isExpression;
  if (block.names("yield"))
    return UserCode::Giving::Yields;
  if (returns && isCxx && scalars == (type.key ? 2 : 1))
    return UserCode::Giving::ReturnsInCxx;
  if (type.isPlainScalar() && (returns || block.names(block.observed->name)))
    return returns ? UserCode::Giving::Returns : UserCode::Giving::Assigns;
  binder.refuse(block.place, "cannot-bind",
                fmt::format("this code must give '{}' with yield({})", block.observed->name,
                            scalars == 1 ? "VALUE" : "VALUE, ..."));
}

/// A `setup` is given numbers, strings, structs, and arrays of those.
void refuseUnlessPlain(const Binder &binder, const spec::Variable &variable,
                       const spec::Type &type) {
  if (type.isPlainScalar())
    return;
  if (type.is(spec::TypeKind::Optional))
    binder.refuse(
        variable.place, "cannot-bind",
        fmt::format("'setup' cannot be given '{}', since it has an optional part", variable.name));
  if (type.element && !type.key && type.element->isCollection() && !type.element->isString())
    binder.refuse(
        variable.place, "cannot-bind",
        fmt::format(
            "'setup' cannot be given '{}', whose elements are collections; put each in a record",
            variable.name));
  if (type.element)
    refuseUnlessPlain(binder, variable, type.entry ? *type.entry : *type.element);
  for (const spec::RecordField &field : type.fields)
    refuseUnlessPlain(binder, variable, *field.type);
}

/// A harness follows text whose macros are gone, so those that are constants are defined again.
std::vector<std::string> macrosIn(const model::Program &program, const spec::CodeBlock &block) {
  std::set<std::string> macros;
  for (const std::string &word : block.words)
    if (word == "NULL" || program.constants.contains(word))
      macros.insert(word);
  for (const model::Type &type : program.types)
    for (const model::Enumerator &enumerator : type.enumerators)
      macros.erase(enumerator.name);
  return {macros.begin(), macros.end()};
}

} // namespace

UserCode *userCodeOf(Binder &binder, const spec::CodeBlock &block, model::FunctionId id) {
  const model::Program &program = binder.program;
  const model::Function &function = program.functions[id];
  std::set<std::string> own = namesPeculiarTo(program, function);
  for (const spec::CodeBlock &other : binder.specification.codeBlocks)
    if (other.observed)
      own.insert(other.observed->name);
  for (const spec::Process &process : binder.specification.processes)
    for (const std::string &name : namesPeculiarTo(program, program.functions[*process.function]))
      if (block.names(name) && !own.contains(name))
        return nullptr;

  const std::string kind = block.observed ? "observe " + block.observed->name
                           : block.kind == spec::CodeBlock::Kind::Setup ? "setup"
                                                                        : "teardown";
  UserCode code{.block = &block,
                .function = id,
                .name = binder.freshName(kind + " for " + function.name),
                .macros = macrosIn(program, block)};
  if (llvm::any_of(namesOfObject(program, function),
                   [&](const std::string &member) { return block.names(member); }))
    code.roots.push_back({.type = *function.owner});
  const Scope scope(binder.planner, id, true);
  for (const model::Parameter &parameter : function.parameters)
    if (block.names(parameter.name))
      code.roots.push_back(*scope.find(parameter.name));
  if (block.observed) {
    code.giving =
        givingOf(binder, block, program.sources[function.source].language == model::Language::Cxx);
    noteEnumerators(binder, *block.observed->type);
  }
  return binder.planner.plan.add(std::move(code));
}

PlacementPtr placeObserved(Binder &binder, const Item &item, const UserCode *observe,
                           PlacementPtr built, const std::vector<UserCode *> &setups) {
  Placing placing(item);
  placed::ByUserCode how{observe, built};
  placing.prerequisites = observe->roots;
  if (built) {
    binder.adopt(placing, built);
    placing.fields = built->fields;
  } else if (!setups.empty()) {
    model::Shape characters = model::integerShape(8, false);
    characters.kind = model::ShapeKind::Character;
    characters.least = 1;
    how.holder = binder.freshName("chosen " + item.name);
    placing.fields = {{item.name, naturalShape(binder, item, characters)}};
    refuseUnlessPlain(binder, *observe->block->observed, *item.type);
    for (UserCode *setup : setups) {
      setup->supplied.push_back({observe->block->observed, how.holder});
      how.setups.push_back(setup);
    }
  }
  placing.how = std::move(how);
  return binder.add(std::move(placing));
}

} // namespace rbt::plan
