#include "BindingFacts.h"

#include <fmt/format.h>

namespace rbt::solve::path {
namespace {

/// An empty list or tree is a null pointer to its nodes.
bool mayBeNull(const model::Program &program, const model::Parameter &parameter,
               const spec::Variable &variable, const spec::Mapping *mapping) {
  const auto isLink = [&](const model::Member &member) {
    return member.name == mapping->layout.next.text || member.name == mapping->layout.left.text;
  };
  if (variable.type->is(spec::TypeKind::Optional) && variable.kind != spec::VariableKind::Output)
    return true;
  const model::Type &target = program.types[program.types[parameter.type].target];
  return mapping &&
         (!target.bases.empty() || llvm::any_of(program.types[target.unqualified].members, isLink));
}

/// The count of an array that is refined under plain names.
std::optional<Term> refinedLength(const spec::Specification &specification,
                                  const spec::Variable &variable, Inputs &inputs) {
  const spec::Mapping *mapping = specification.mappingOf(variable);
  if (!mapping || mapping == specification.mappingOf(*variable.type) ||
      mapping->target.text.find_first_of(".-") != std::string::npos ||
      mapping->layout.count.empty())
    return std::nullopt;
  return inputs.valueNamed(mapping->layout.count.text, model::TypeKind::Integer);
}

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

std::vector<Given> givenByBinding(const spec::Specification &specification,
                                  const spec::Process &process, const model::Program &program,
                                  Inputs &inputs) {
  // Code of the user's may build anything.
  if (!specification.codeBlocks.empty())
    return {};
  std::vector<const spec::Variable *> variables = process.inputs;
  llvm::append_range(variables, process.outputs);
  for (const spec::External &external : process.externals)
    variables.push_back(external.variable);
  const std::vector<model::Parameter> &parameters = program.functions[*process.function].parameters;
  std::vector<Given> givens;
  for (const spec::Variable *variable : variables) {
    const spec::Mapping *mapping = specification.mappingOf(*variable);
    const bool isRenamed = mapping && mapping != specification.mappingOf(*variable->type) &&
                           mapping->target.text != variable->name;
    const auto parameter = std::ranges::find(parameters, variable->name, &model::Parameter::name);
    if (parameter != parameters.end() && !isRenamed)
      if (const auto pointer = inputs.valueNamed(variable->name, model::TypeKind::Pointer);
          pointer && !mayBeNull(program, *parameter, *variable, mapping))
        givens.push_back(
            {isNonzero(*pointer),
             {variable->place, fmt::format("its type says that {} is not null", variable->name)}});
    for (const auto [field, part] : llvm::zip(inputs.whole().shape->fields, inputs.whole().items))
      if (field.name == variable->name && part.shape->kind == model::ShapeKind::Sequence)
        addSequenceFacts(
            *variable, part,
            part.length ? part.length : refinedLength(specification, *variable, inputs), givens);
  }
  return givens;
}

} // namespace rbt::solve::path
