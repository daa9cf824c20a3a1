#include "Handles.h"

#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::spec::sofl {

using syntax::Form;

const syntax::Node &withoutInitial(const syntax::Node &node) {
  return node.form == Form::Initial ? withoutInitial(node.children[0]) : node;
}

const Type *handleNamed(Context &context, const syntax::Name &name) {
  if (!context.program)
    return unknownType();
  const model::Program &program = *context.program;
  const Type *found = nullptr;
  std::vector<std::string> names;
  for (const model::Function &function : program.functions) {
    std::vector<model::TypeId> types{function.result, function.owner.value_or(function.result)};
    llvm::append_range(types,
                       llvm::map_range(function.parameters, std::mem_fn(&model::Parameter::type)));
    for (const model::TypeId id : types) {
      const model::Type &written = program.types[id];
      const model::Type &object = program.types[objectType(program, id)];
      const bool isRecord = object.kind == model::TypeKind::Record;
      if (isRecord)
        names.push_back(object.name);
      const bool isMeant = isRecord ? isCalled(object.name, name.text) ||
                                          (written.kind == model::TypeKind::Pointer &&
                                           program.types[written.target].alias == name.text)
                                    : name.text == "void" && pointsToVoid(program, id);
      if (isMeant && (!found || object.isComplete))
        found = context.programTypes->handleOf(object.unqualified, function.source);
      if (isMeant && object.isComplete)
        return found;
    }
  }
  if (!found)
    context.problems.error(name.place, "unknown-type",
                           "no function takes or gives a struct or class '" + name.text + "'" +
                               suggestion(name.text, names));
  return found ? found : unknownType();
}

bool HandleUse::isCallOfProgram(const syntax::Node &application) const {
  const syntax::Node &callee = withoutInitial(application.children[0]);
  const std::string &name = callee.name;
  if (Function **helper =
          callee.form == Form::Name ? context.functions.find(name, module) : nullptr)
    return (*helper)->observes || llvm::any_of((*helper)->parameters, [](const Variable *each) {
             return each->type->pointee();
           });
  const bool isMethod = callee.form == Form::Member;
  if (!isMethod && (callee.form != Form::Name || isBuiltIn(name) || isVariable(name) ||
                    context.state.find(name, module) || context.constants.find(name, module)))
    return false;
  return llvm::any_of(context.program->functions, [&](const model::Function &function) {
    return (!isMethod || function.kind == model::FunctionKind::Method) &&
           application.children.size() <= function.parameters.size() + 1 &&
           isCalled(function.name, name);
  });
}

void HandleUse::scan(const syntax::Node &node) {
  const auto nameOf = [](const syntax::Node &operand) {
    return withoutInitial(operand).form == Form::Name ? withoutInitial(operand).name : "";
  };
  if (node.form == Form::Application && context.program && isCallOfProgram(node)) {
    hasCall = true;
    if (node.children[0].form == Form::Member)
      passed.insert(nameOf(node.children[0].children[0]));
    for (const syntax::Node &argument : llvm::drop_begin(node.children))
      passed.insert(nameOf(argument));
  }
  if (node.form == Form::Name)
    usedWhole.insert(node.name);
  for (const syntax::BinderNode &binder : node.binders)
    scan(binder.domain);
  const bool takesNoWhole = node.form == Form::Member ||
                            std::ranges::count(node.children, Form::Nil, &syntax::Node::form);
  for (const syntax::Node &child : node.children)
    if (!takesNoWhole || nameOf(child).empty())
      scan(child);
}

bool HandleUse::isHandle(const syntax::Entry &entry, model::TypeId declared) const {
  const model::Program &program = *context.program;
  const model::Type &type = program.types[declared];
  const model::Type &object = program.types[objectType(program, declared)];
  const bool isNamedSo =
      passed.contains(entry.name.text) || entry.ownership != model::Ownership::Unstated;
  if (entry.length || (object.kind != model::TypeKind::Record && !pointsToVoid(program, declared)))
    return false;
  if (isNamedSo || object.kind == model::TypeKind::Void)
    return isNamedSo;
  const bool isIndirect = type.kind == model::TypeKind::Pointer || isReference(type);
  const bool isData = isPlainData(object) && !holdsPointer(program, object.unqualified);
  return isIndirect && !object.name.empty() &&
         (!object.isComplete || (hasCall && !isData) ||
          (object.isMadeByLibrary && (hasCall || !usedWhole.contains(entry.name.text))));
}

} // namespace rbt::spec::sofl
