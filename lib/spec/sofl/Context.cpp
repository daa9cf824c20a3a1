#include "Context.h"

#include "Handles.h"

#include <algorithm>
#include <llvm/ADT/StringRef.h>

namespace rbt::spec::sofl {
namespace {

using TypeForm = syntax::TypeNode::Kind;

std::vector<const Type *> builtInTypes() {
  return {intType(),    nat0Type(), natType(),  realType(),  floatType(),
          doubleType(), boolType(), charType(), stringType()};
}

/// Finds types that hold themselves with nothing to end it, and types that nest too deeply.
class Containment {
public:
  /// With `directly`, through fields alone; otherwise through everything but fields.
  explicit Containment(bool directly) : directly(directly) {}

  bool isEndless(const Type &type) { return heightOf(type, 0) > syntax::maxNesting; }

private:
  unsigned heightOf(const Type &type, unsigned depth) {
    if (depth > syntax::maxNesting)
      return depth;
    if (const auto known = heights.find(&type); known != heights.end())
      return known->second;
    std::vector<const Type *> parts;
    if (directly)
      std::ranges::transform(type.fields, std::back_inserter(parts), &RecordField::type);
    else
      parts = {type.key, type.element};
    unsigned height = 0;
    for (const Type *part : parts)
      if (part && height <= syntax::maxNesting)
        height = std::max(height, heightOf(*part, depth + 1) + 1);
    return heights[&type] = height;
  }

  bool directly;
  std::map<const Type *, unsigned> heights;
};

} // namespace

static std::string withoutTemplateArguments(const std::string &name) {
  std::string plain;
  int depth = 0;
  for (const char letter : name)
    if (letter == '<' || letter == '>')
      depth += letter == '<' ? 1 : -1;
    else if (depth == 0)
      plain += letter;
  return depth == 0 && !llvm::StringRef(name).contains("operator") ? plain : name;
}

bool isCalled(const std::string &qualified, const std::string &name) {
  const auto isSo = [&](const std::string &whole) {
    return whole == name || whole.ends_with("::" + name);
  };
  return isSo(qualified) ||
         (llvm::StringRef(qualified).contains('<') && isSo(withoutTemplateArguments(qualified)));
}

Context::Context(const syntax::Document &document, const model::Program *program,
                 Specification &specification, Problems &problems)
    : document(document), program(program), specification(specification), problems(problems) {
  if (program)
    programTypes.emplace(*program, specification);
}

const Type *Context::findType(const std::string &name, const std::string &module) {
  if (Type **declared = types.find(name, module))
    return *declared;
  for (const Type *type : builtInTypes())
    if (type->name == name)
      return type;
  if (!program)
    return nullptr;
  for (const auto &[qualified, id] : program->typedefs)
    if (isCalled(qualified, name))
      return programTypes->of(id);
  for (model::TypeId id = 0; id < program->types.size(); ++id) {
    const model::Type &type = program->types[id];
    if ((type.alias == name ||
         (type.kind != model::TypeKind::Standard && isCalled(type.name, name))) &&
        programTypes->of(id))
      return programTypes->of(id);
  }
  return nullptr;
}

const Type *Context::resolve(const syntax::TypeNode &node, const std::string &module) {
  if (node.kind == TypeForm::Handle)
    return handleNamed(*this, node.name);
  if (node.kind != TypeForm::Named) {
    Type &type = specification.addType({.place = node.name.place});
    define(type, node, module);
    return &type;
  }
  if (const Type *type = findType(node.name.text, module))
    return type;
  std::vector<std::string> names;
  types.addNamesTo(names);
  std::ranges::transform(builtInTypes(), std::back_inserter(names), &Type::name);
  const std::string hint = suggestion(node.name.text, names);
  const bool isLeftToProgram = !program && hint.empty() && node.name.text.ends_with("_t");
  if (!isLeftToProgram)
    problems.error(
        node.name.place, "unknown-type",
        "unknown type '" + node.name.text + "'" +
            (program || !hint.empty() ? hint : "; if it is the program's, name the sources too"));
  return unknownType();
}

void Context::define(Type &type, const syntax::TypeNode &node, const std::string &module) {
  std::set<std::string> seen;
  for (const syntax::Name &member : node.members)
    if (!seen.insert(member.text).second)
      problems.error(member.place, "duplicate", "this type has '" + member.text + "' twice");
  switch (node.kind) {
  case TypeForm::Named:
  case TypeForm::Handle: return;
  case TypeForm::Given: type.kind = TypeKind::Given; return;
  case TypeForm::Enumeration:
    type.kind = TypeKind::Enumeration;
    for (const syntax::Name &member : node.members)
      type.enumerators.push_back({member.text, static_cast<Integer>(type.enumerators.size())});
    enumerations.push_back(&type);
    return;
  case TypeForm::Record:
    type.kind = TypeKind::Record;
    for (std::size_t index = 0; index < node.members.size(); ++index)
      type.fields.push_back({node.members[index].text, resolve(node.parts[index], module)});
    return;
  case TypeForm::Sequence: type.kind = TypeKind::Sequence; break;
  case TypeForm::Set: type.kind = TypeKind::Set; break;
  case TypeForm::Optional: type.kind = TypeKind::Optional; break;
  case TypeForm::Map:
    type.kind = TypeKind::Map;
    type.key = resolve(node.parts.front(), module);
    break;
  }
  type.element = resolve(node.parts.back(), module);
}

void Context::declareTypes() {
  std::vector<std::pair<Type *, const syntax::NamedType *>> declared;
  for (const syntax::NamedType &named : document.types) {
    Type &type = specification.addType({.name = named.name.text, .place = named.name.place});
    if (types.add(named, &type, problems))
      declared.emplace_back(&type, &named);
  }
  for (const auto &[type, named] : declared) {
    specification.namedTypes.push_back(type);
    if (named->type.kind == TypeForm::Named || named->type.kind == TypeForm::Handle)
      type->renames = resolve(named->type, named->module);
    else
      define(*type, named->type, named->module);
  }
  for (const auto &[type, named] : declared) {
    const Type *original = type;
    for (unsigned steps = 0; original->renames && steps < syntax::maxNesting; ++steps)
      original = original->renames;
    if (original->renames)
      problems.error(type->place, "recursive-type", "'" + type->name + "' is defined by itself");
    Type copy = *original;
    copy.name = type->name;
    copy.place = type->place;
    copy.renames = original->renames ? nullptr : type->renames;
    *type = std::move(copy);
  }
  Containment throughFields(true);
  Containment throughCollections(false);
  for (const auto &[type, named] : declared)
    if (throughFields.isEndless(*type) || throughCollections.isEndless(*type)) {
      problems.error(type->place, "recursive-type",
                     "'" + type->name + "' holds itself or nests too deeply; a type may recur " +
                         "only through a record's optional or collection field");
      problems.throwErrors();
    }
}

std::optional<std::size_t> Context::findField(const Type &record, const syntax::Name &name) {
  const std::optional<std::size_t> index = record.fieldIndex(name.text);
  if (index || record.is(TypeKind::Unknown))
    return index;
  std::vector<std::string> names;
  std::ranges::transform(record.fields, std::back_inserter(names), &RecordField::name);
  problems.error(name.place, "unknown-field",
                 toString(record) + " has no field '" + name.text + "'" +
                     suggestion(name.text, names));
  return std::nullopt;
}

Process *Context::findProcess(const syntax::Name &name, const std::string &module) {
  std::vector<Process *> found;
  for (Process &process : specification.processes) {
    if (process.name == name.text)
      return &process;
    if (isCalled(process.name, name.text))
      found.push_back(&process);
  }
  const auto isForeign = [&](const Process *process) {
    const auto declaredIn = specification.processModules.find(process);
    return declaredIn == specification.processModules.end() || declaredIn->second != module;
  };
  if (!std::ranges::all_of(found, isForeign))
    std::erase_if(found, isForeign);
  if (found.size() > 1)
    problems.error(name.place, "ambiguous",
                   "'" + name.text + "' could be '" + found[0]->name + "' or '" + found[1]->name +
                       "'");
  return found.empty() ? nullptr : found.front();
}

std::vector<std::string> Context::processNames() const {
  std::vector<std::string> names;
  for (const Process &process : specification.processes) {
    names.push_back(process.name);
    names.push_back(process.name.substr(process.name.rfind(':') + 1));
  }
  return names;
}

} // namespace rbt::spec::sofl
