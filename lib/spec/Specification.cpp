#include "rbt/spec/Specification.h"

#include <algorithm>

namespace rbt::spec {
namespace {

template <class Key> std::string moduleIn(const std::map<Key, std::string> &modules, Key key) {
  const auto found = modules.find(key);
  return found == modules.end() ? "" : found->second;
}

} // namespace

const Variable *Process::find(const std::string &variableName) const {
  for (const auto *list : {&inputs, &outputs})
    for (const Variable *variable : *list)
      if (variable->name == variableName)
        return variable;
  for (const External &external : externals)
    if (external.variable->name == variableName)
      return external.variable;
  return nullptr;
}

bool Process::writes(const Variable &state) const {
  return std::ranges::any_of(externals, [&](const External &external) {
    return external.variable == &state && external.writable;
  });
}

const Process *Specification::findProcess(const std::string &name) const {
  const auto found = std::ranges::find(processes, name, &Process::name);
  return found == processes.end() ? nullptr : &*found;
}

const Process *Specification::processOf(model::FunctionId function) const {
  for (const Process &process : processes)
    if (process.function == function && !process.isImplicit)
      return &process;
  return nullptr;
}

const Mapping *Specification::mappingOf(const Variable &variable) const {
  const auto found = std::ranges::find(refinements, &variable, &Refinement::variable);
  return found == refinements.end() ? mappingOf(*variable.type) : &found->mapping;
}

const Mapping *Specification::mappingOf(const Type &type) const {
  const auto found = std::ranges::find(refinements, &type, &Refinement::type);
  if (found != refinements.end())
    return &found->mapping;
  return type.renames ? mappingOf(*type.renames) : nullptr;
}

std::vector<const Variable *> Process::owned() const {
  std::vector<const Variable *> all = inputs;
  all.insert(all.end(), outputs.begin(), outputs.end());
  for (const External &external : externals)
    all.push_back(external.variable);
  std::erase_if(all,
                [](const Variable *each) { return each->ownership == model::Ownership::Unstated; });
  return all;
}

std::vector<const Variable *> Specification::stateOf(const Process &process) const {
  std::vector<const Variable *> concerned;
  if (process.notation != Notation::Sofl)
    return concerned;
  std::set<std::string> modules{moduleIn(processModules, &process)};
  for (const Variable *variable : state)
    if (process.find(variable->name) == variable || mentions(process.pre, *variable) ||
        mentions(process.post, *variable))
      modules.insert(moduleIn(variableModules, variable));
  for (const Variable *variable : state)
    if (modules.contains(moduleIn(variableModules, variable)))
      concerned.push_back(variable);
  return concerned;
}

std::vector<ExprPtr> Specification::invariantsOf(const Process &process) const {
  const std::vector<const Variable *> concerned = stateOf(process);
  std::vector<ExprPtr> found;
  for (const ExprPtr &invariant : invariants)
    if (std::ranges::all_of(state, [&](const Variable *variable) {
          return std::ranges::count(concerned, variable) || !mentions(invariant, *variable);
        }))
      found.push_back(invariant);
  return found;
}

Type &Specification::addType(Type type) { return types.emplace_back(std::move(type)); }

Variable &Specification::addVariable(std::string name, VariableKind kind, const Type *type,
                                     model::Place place) {
  const auto id = static_cast<unsigned>(variables.size());
  return variables.emplace_back(Variable{std::move(name), kind, type, std::move(place), id});
}

void Specification::addEntryTypes() {
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t i = 0; i < types.size(); ++i)
    if (Type &map = types[i]; map.key)
      map.entry = &addType({.kind = TypeKind::Record,
                            .isEntry = true,
                            .fields = {{"key", map.key}, {"value", map.element}}});
}

const Type *Specification::sequenceOf(const Type *element) {
  return &addType({.kind = TypeKind::Sequence, .element = element});
}

const Type *Specification::setOf(const Type *element) {
  return &addType({.kind = TypeKind::Set, .element = element});
}

const Type *Specification::mapOf(const Type *key, const Type *value) {
  return &addType({.kind = TypeKind::Map, .element = value, .key = key});
}

const Type *Specification::optionalOf(const Type *element) {
  if (element->is(TypeKind::Optional))
    return element;
  return &addType({.kind = TypeKind::Optional, .element = element});
}

} // namespace rbt::spec
