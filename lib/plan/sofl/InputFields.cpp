// What a test chooses of a process's variables, and what follows from those choices.

#include "Binding.h"
#include "Placements.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace rbt::plan {
namespace {

std::optional<model::SourceId> homeOf(const model::Program &program, const Placement &placement) {
  const auto isGlobal = [](const Path &path) { return path.root().kind == Path::Kind::Global; };
  if (placement.paths.empty() || !llvm::all_of(placement.paths, isGlobal))
    return std::nullopt;
  return program.globals[placement.paths[0].root().index].source;
}

bool isConstantGlobal(const model::Program &program, const Path &path) {
  const Path &root = path.root();
  if (root.kind != Path::Kind::Global)
    return false;
  const model::Type *type = &program.types[program.globals[root.index].type];
  while (!type->isConst && type->kind == model::TypeKind::Array)
    type = &program.types[type->target];
  return type->isConst && type->kind != model::TypeKind::Pointer;
}

/// The path solver takes a field with a role for that very object, in its default layout.
void setRole(const Binder &binder, BoundVariable &bound) {
  const Path *path = bound.chiefPath();
  if (!path || bound.fields.size() != 1)
    return;
  const spec::Mapping *mapping = binder.specification.mappingOf(*bound.variable);
  if (mapping && (mapping->layout.kind != spec::LayoutKind::Default || !mapping->parts.empty()))
    return;
  if (!binder.masks.empty() &&
      llvm::any_of(binder.planner.shapesUnder(bound.fields),
                   [&](model::ShapeId shape) { return binder.masks.contains(shape); }))
    return;
  model::Field &field = bound.fields[0];
  field.index = path->index;
  if (path->kind == Path::Kind::Parameter)
    field.role = model::Role::Parameter;
  else if (path->kind == Path::Kind::Global && bound.placement->plainRecipe)
    field.role = model::Role::Global;
  if (path->kind != Path::Kind::Member || path->parent->kind != Path::Kind::Object ||
      !bound.placement->plainRecipe)
    return;
  const std::vector<model::Member> &members = binder.type(path->parent->type).members;
  const auto member = std::ranges::find(members, path->name, &model::Member::name);
  if (member == members.end() && path->name != field.name)
    return;
  field.role = model::Role::Member;
  field.index = member == members.end() ? 0 : member - members.begin() + 1;
}

/// Fields name their lengths as the contract does. Those with one such name are equally long.
void nameLengths(Binding &bound, const spec::ExprPtr &assumed) {
  const auto fieldOf = [&](const spec::Expr &expr) -> model::Field * {
    for (BoundVariable &each : bound.variables)
      if (each.variable == expr.variable && !each.fields.empty() &&
          each.variable->type->isCollection())
        return &each.fields.back();
    return nullptr;
  };
  for (const auto &[sequence, length] : statedLengths(assumed)) {
    model::Field *field = fieldOf(*sequence);
    const BoundVariable *count = length->variable ? bound.find(*length->variable) : nullptr;
    if (field && count && count->fields.empty() && (count->lengthOf || !field->lengthName.empty()))
      field->lengthName = count->variable->name;
  }
  for (const auto &[sequence, length] : statedLengths(assumed)) {
    model::Field *field = fieldOf(*sequence);
    const model::Field *other =
        length->op == spec::Op::Size ? fieldOf(length->operand(0)) : nullptr;
    if (field && other && field->lengthName.empty())
      field->lengthName = other->lengthName.empty() ? length->text : other->lengthName;
  }
}

bool isDefinable(const Binder &binder, const model::Function &function, const Binding &bound,
                 const BoundVariable &defined, const spec::ExprPtr &value) {
  if (defined.fields.size() != 1 || defined.definition || !defined.placement->plainRecipe ||
      binder.type(defined.chiefPath()->type).kind != model::TypeKind::Integer ||
      !defined.variable->type->is(spec::TypeKind::Integer) ||
      defined.home.value_or(function.source) != function.source ||
      spec::mentions(value, *defined.variable) || value->op == spec::Op::Variable)
    return false;
  bool dependsOnChoices = false;
  for (const BoundVariable &other : bound.variables) {
    const auto isDefined = [&](const Path &path) {
      return path.text() == defined.chiefPath()->text();
    };
    if ((other.definition && spec::mentions(other.definition, *defined.variable)) ||
        (other.placement && llvm::any_of(other.placement->prerequisites, isDefined)) ||
        (!other.hasInitial && spec::mentions(value, *other.variable)))
      return false;
    dependsOnChoices |= spec::mentions(value, *other.variable);
  }
  return dependsOnChoices;
}

/// Gives the variables of conjuncts `v = E` their definitions, and lists them in that order.
std::vector<const spec::Variable *> findDefinitions(Binder &binder, const model::Function &function,
                                                    Binding &bound, const spec::ExprPtr &assumed) {
  std::vector<const spec::Variable *> order;
  for (const spec::ExprPtr &conjunct : spec::conjuncts(assumed))
    for (BoundVariable &each : bound.variables)
      for (const std::size_t side : {0, 1}) {
        if (conjunct->op != spec::Op::Equal || conjunct->operand(side).variable != each.variable ||
            !isDefinable(binder, function, bound, each, conjunct->operands[1 - side]))
          continue;
        each.definition = conjunct->operands[1 - side];
        each.fields = {{fmt::format("{} - {}", each.variable->name,
                                    spec::operandText(*each.definition, spec::Op::Multiply)),
                        binder.planner.addShape(model::integerShape(64, true))}};
        order.push_back(each.variable);
      }
  return order;
}

} // namespace

void chooseFields(Binder &binder, const model::Function &function, Binding &bound,
                  const spec::ExprPtr &assumed) {
  const model::Program &program = binder.program;
  std::vector<PlacementPtr> placements;
  for (const BoundVariable &each : bound.variables)
    if (each.placement && each.hasInitial)
      placements.push_back(each.placement);
  for (BoundVariable &each : bound.variables) {
    if (!each.placement)
      continue;
    each.home = homeOf(program, *each.placement);
    if (each.hasInitial && !isSetByAnother(*each.placement, placements) &&
        !(each.chiefPath() && isConstantGlobal(program, *each.chiefPath())))
      each.fields = each.placement->fields;
    setRole(binder, each);
  }
  nameLengths(bound, assumed);
  const std::vector<const spec::Variable *> defined =
      findDefinitions(binder, function, bound, assumed);
  sortForBuilding(placements);
  std::ranges::sort(bound.variables, {}, [&](const BoundVariable &each) {
    return std::tuple(each.is(spec::VariableKind::Output),
                      each.definition ? llvm::find(defined, each.variable) - defined.begin() : -1,
                      llvm::find(placements, each.placement) - placements.begin(),
                      each.variable->id);
  });
}

} // namespace rbt::plan
