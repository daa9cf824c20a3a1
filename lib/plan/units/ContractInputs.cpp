
#include "ContractInputs.h"
#include "../acsl/Inputs.h"
#include "../sofl/Binding.h"
#include "rbt/spec/ValidShapes.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

/// Null unless the value lies in a structure.
const Structure *structureOf(const Placement &placement) {
  if (const auto *indexed = std::get_if<placed::WithTables>(&placement.how))
    return structureOf(*indexed->inner);
  const auto *held = std::get_if<placed::InStructure>(&placement.how);
  return held ? &held->structure : nullptr;
}

/// An empty list or tree is a null pointer.
bool canBeNull(const BoundVariable &each) {
  const Structure *structure = structureOf(*each.placement);
  return (structure && structure->kind >= Structure::Kind::List) ||
         (each.variable->type->is(spec::TypeKind::Optional) &&
          !each.is(spec::VariableKind::Output));
}

/// The parameter, global or member of the object, as a field's role names it.
std::optional<model::Field> roleOf(const Path &path) {
  const bool isOwnMember =
      path.kind == Path::Kind::Member && path.parent->kind == Path::Kind::Object;
  if (!isOwnMember && path.kind != Path::Kind::Parameter && path.kind != Path::Kind::Global)
    return std::nullopt;
  return model::Field{path.name, 0,
                      isOwnMember                       ? model::Role::Member
                      : path.kind == Path::Kind::Global ? model::Role::Global
                                                        : model::Role::Parameter,
                      path.index};
}

/// `field` is the last of the variable's own.
model::BoundInput boundInputOf(const Planner &planner, const Binding &binding,
                               const BoundVariable &each, std::size_t field) {
  model::BoundInput input{each.variable->id};
  if (!each.fields.empty() && !each.definition)
    input.field = field;
  // Code of the user's may build anything.
  if (!each.placement || !binding.blocks.empty())
    return input;
  if (const Path *path = each.chiefPath()) {
    const Path &root = path->root();
    const bool isPointer = root.kind == Path::Kind::Parameter &&
                           planner.type(root.type).kind == model::TypeKind::Pointer;
    if (isPointer && (path != &root || !canBeNull(each)))
      input.nonNullParameter = root.index;
  }
  if (const Structure *structure = structureOf(*each.placement); structure && structure->count)
    input.count = roleOf(*structure->count);
  return input;
}

void addVariables(Planner &planner, const Contract &contract, ContractInputs &inputs) {
  const Binding &binding = *contract.binding;
  spec::ValidShapes valid(planner.shapes);
  for (const BoundVariable &each : binding.variables) {
    for (const model::Field &field : each.fields) {
      inputs.fields.push_back(field);
      inputs.validShapes.push_back(field.shape);
    }
    inputs.bindings.push_back(boundInputOf(planner, binding, each, inputs.fields.size() - 1));
    if (each.fields.empty())
      continue;
    model::ShapeId &shape = inputs.validShapes.back();
    if (each.definition) {
      model::Shape zero = planner.shapes[shape];
      zero.least = zero.greatest = 0;
      shape = planner.addShape(std::move(zero));
      continue;
    }
    shape = valid.add(*each.variable, shape);
    for (const BoundVariable &length : binding.variables)
      if (length.hasInitial && length.fields.empty() &&
          length.variable->name == each.fields.back().lengthName)
        valid.addLength(*length.variable, shape);
  }
  for (const spec::ExprPtr &invariant : binding.invariants)
    valid.assume(invariant);
  valid.assume(contract.process->pre);
}

void addBreaches(Planner &planner, const Contract &contract, ContractInputs &inputs) {
  const Binding &binding = *contract.binding;
  const auto add = [&](Call::Breach breach, const std::string &name) {
    model::Shape choice = model::integerShape(1, false);
    inputs.breaches.push_back(std::move(breach));
    inputs.fields.push_back({name, planner.addShape(choice)});
    choice.greatest = 0;
    inputs.validShapes.push_back(planner.addShape(choice));
  };
  for (const std::size_t index : inputs.parameters) {
    const model::Parameter &parameter = planner.function(contract.function).parameters[index];
    const bool hasNil = llvm::any_of(binding.variables, [&](const BoundVariable &each) {
      const Path *path = each.chiefPath();
      return path && path->kind == Path::Kind::Parameter && path->index == index && canBeNull(each);
    });
    if (binding.blocks.empty() && !hasNil && parameter.use.comparedWithNull &&
        planner.type(parameter.type).kind == model::TypeKind::Pointer)
      add({index}, parameter.name + " is null");
  }
  for (const BoundVariable &each : binding.variables)
    if (const auto *file =
            each.fields.empty() ? nullptr : std::get_if<placed::InFile>(&each.placement->how))
      add({.file = file->name}, file->name + " is missing");
}

void addAssigned(const Planner &planner, const Binding &binding, ContractInputs &inputs) {
  std::set<std::size_t> met = inputs.parameters;
  for (const UserCode *code : binding.blocks)
    for (const Path &root : code->roots)
      if (code->block->kind == spec::CodeBlock::Kind::Setup && root.kind == Path::Kind::Parameter &&
          met.insert(root.index).second && code->block->assigned.contains(root.name) &&
          planner.type(root.type).kind == model::TypeKind::Pointer)
        inputs.assigned.emplace(root.index, code->block->place);
}

ContractInputs soflInputs(Planner &planner, const Contract &contract) {
  ContractInputs inputs;
  for (const Path &path : builtPathsOf(*contract.binding)) {
    const Path &root = path.root();
    if (root.kind == Path::Kind::Parameter)
      inputs.parameters.insert(root.index);
    if (root.kind == Path::Kind::Global)
      inputs.globals.insert(root.index);
    inputs.setsState |= root.kind == Path::Kind::Global || root.kind == Path::Kind::Object;
  }
  inputs.setsState |= llvm::any_of(contract.binding->blocks, [](const UserCode *code) {
    return code->block->kind == spec::CodeBlock::Kind::Setup;
  });
  addVariables(planner, contract, inputs);
  addBreaches(planner, contract, inputs);
  addAssigned(planner, *contract.binding, inputs);
  return inputs;
}

ContractInputs acslInputs(Planner &planner, const Contract &contract) {
  PlannedMemory planned = planMemory(planner, *contract.process);
  ContractInputs inputs{std::move(planned.fields), std::move(planned.validShapes)};
  for (const auto &[index, variable] : llvm::enumerate(contract.process->inputs))
    inputs.parameters.insert(index);
  for (const auto &[field, object] : llvm::enumerate(planned.inputs.objects))
    if (object.root.parameter)
      inputs.bindings.push_back({contract.process->inputs[*object.root.parameter]->id, field});
    else
      inputs.globals.insert(object.root.global);
  inputs.setsState = !inputs.globals.empty();
  inputs.memory = std::move(planned.inputs);
  return inputs;
}

} // namespace

ContractInputs inputsOf(Binder &binder, const Contract &contract) {
  return contract.binding ? soflInputs(binder.planner, contract)
                          : acslInputs(binder.planner, contract);
}

void describe(Planner &planner, const Contract &contract, const ContractInputs &inputs,
              std::size_t others, model::Unit &unit) {
  unit.process = contract.process->name;
  model::Shape valid = planner.shapes[unit.input];
  const std::size_t first = valid.fields.size() - others - inputs.fields.size();
  for (const auto &[index, shape] : llvm::enumerate(inputs.validShapes))
    valid.fields[first + index].shape = shape;
  unit.validInput = planner.addShape(std::move(valid));
  unit.bindings = inputs.bindings;
  for (model::BoundInput &input : unit.bindings)
    if (input.field)
      *input.field += first;
  llvm::append_range(unit.notes, contract.process->notes);
  if (!contract.process->owned().empty() &&
      planner.program.settings.sanitize == model::Sanitize::Off)
    unit.notes.emplace_back("not checked: who owns its pointers, since that takes the sanitizers");
  if (contract.frame)
    for (const model::GlobalId id : contract.frame->unwatched)
      unit.notes.push_back("not checked: whether " + planner.program.globals[id].name +
                           " keeps its value, since it is too large");
}

} // namespace rbt::plan
