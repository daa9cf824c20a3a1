#include "BindingFacts.h"

#include <fmt/format.h>

namespace rbt::solve::path {
namespace {

void addSequenceFacts(const spec::Variable &variable, const InputPart &part,
                      const std::optional<Term> &length, std::vector<Given> &givens) {
  const model::Shape &shape = *part.shape;
  const auto add = [&](const Term &fact, const std::string &what) {
    givens.push_back({fact, {variable.place, "the contract " + what}});
  };
  if (length) {
    const Term &wide = *length;
    add(wide >= numberLike(wide, shape.minLength),
        fmt::format("gives {} a length of at least {}", variable.name, shape.minLength));
    if (shape.maxLength < model::unboundedLength)
      add(z3::ule(wide, numberLike(wide, shape.maxLength)),
          fmt::format("gives {} a length of at most {}", variable.name, shape.maxLength));
  }
  for (const auto [index, item] :
       llvm::enumerate(llvm::ArrayRef(part.items).take_front(shape.minLength)))
    if (item.term && (item.shape->kind == model::ShapeKind::Integer ||
                      item.shape->kind == model::ShapeKind::Character))
      add(isWithinBounds(*item.shape, *item.term),
          fmt::format("bounds {}[{}]", variable.name, index));
}

} // namespace

std::vector<Given> givenByBinding(const spec::Specification &specification, const model::Unit &unit,
                                  Inputs &inputs) {
  // Code of the user's may build anything.
  if (!specification.codeBlocks.empty())
    return {};
  std::vector<Given> givens;
  for (const model::BoundInput &bound : unit.bindings) {
    const spec::Variable &variable = specification.allVariables().at(bound.variable);
    if (bound.nonNullParameter)
      if (const auto pointer =
              inputs.valueOf({.role = model::Role::Parameter, .index = *bound.nonNullParameter},
                             model::TypeKind::Pointer))
        givens.push_back(
            {isNonzero(*pointer),
             {variable.place, fmt::format("its type says that {} is not null", variable.name)}});
    const InputPart *part = bound.field ? &inputs.whole().items[*bound.field] : nullptr;
    if (part && part->shape->kind == model::ShapeKind::Sequence)
      addSequenceFacts(variable, *part,
                       part->length || !bound.count
                           ? part->length
                           : inputs.valueOf(*bound.count, model::TypeKind::Integer),
                       givens);
  }
  return givens;
}

} // namespace rbt::solve::path
