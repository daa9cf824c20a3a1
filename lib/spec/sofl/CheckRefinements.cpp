#include "Checker.h"
#include "ExprChecker.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

const Type &withoutOptional(const Type &type) {
  return type.is(TypeKind::Optional) ? *type.element : type;
}

/// `a.b.c` as its names; empty for any other expression.
std::vector<syntax::Name> pathOf(const syntax::Node &node) {
  if (node.form == syntax::Form::Name)
    return {{node.name, node.place}};
  if (node.form != syntax::Form::Member)
    return {};
  std::vector<syntax::Name> path = pathOf(node.children[0]);
  if (!path.empty())
    path.push_back({node.name, node.place});
  return path;
}

class RefinementChecker {
public:
  RefinementChecker(Context &context, std::string module)
      : context(context), specification(context.specification), module(std::move(module)) {}

  void checkTop(const syntax::Mapping &written) {
    const std::vector<syntax::Name> path = pathOf(written.source);
    if (path.empty() || context.constants.find(path[0].text, module)) {
      add({.mapping = checkMapping(written, checkSource(written.source, nullptr))});
      return;
    }
    const std::vector<const Variable *> variables = variablesNamed(path);
    for (const Variable *variable : variables)
      add({.variable = variable, .mapping = checkMapping(written, {.type = variable->type})});
    if (!variables.empty())
      return;
    if (Type **type = path.size() == 1 ? context.types.find(path[0].text, module) : nullptr)
      add({.type = *type, .mapping = checkMapping(written, {.type = *type})});
    else if (path.size() > 1 || !context.findProcess(path[0], module))
      reportUnknown({written.source.text, written.source.place});
    else if (written.layout.kind != LayoutKind::Default || !written.parts.empty())
      error(written.source.place, "a process can only be given another name");
  }

  void checkCode(const syntax::CodeBlock &code) {
    CodeBlock block = code.block;
    if (block.kind != CodeBlock::Kind::Observe) {
      specification.codeBlocks.push_back(block);
      return;
    }
    const std::vector<const Variable *> variables = variablesNamed({code.name});
    if (variables.empty())
      reportUnknown(code.name);
    for (const Variable *variable : variables) {
      block.observed = variable;
      specification.codeBlocks.push_back(block);
    }
  }

private:
  void error(const model::Place &place, std::string message) {
    context.problems.error(place, "refinement", std::move(message));
  }

  void reportUnknown(const syntax::Name &name) {
    std::vector<std::string> names = context.processNames();
    context.state.addNamesTo(names);
    context.types.addNamesTo(names);
    context.problems.error(name.place, "unknown-name",
                           "no variable, type or process is called '" + name.text + "'" +
                               suggestion(name.text, names));
  }

  /// `v` or `process.v`
  std::vector<const Variable *> variablesNamed(const std::vector<syntax::Name> &path) {
    const std::string &name = path.back().text;
    if (path.size() > 1) {
      const Process *process = path.size() == 2 ? context.findProcess(path[0], module) : nullptr;
      if (process && process->find(name))
        return {process->find(name)};
      return {};
    }
    if (const Variable **state = context.state.find(name, module))
      return {*state};
    std::vector<const Variable *> variables;
    for (const Process &process : specification.processes)
      if (const Variable *variable = process.find(name))
        variables.push_back(variable);
    return variables;
  }

  void add(Refinement refinement) {
    for (const Refinement &other : specification.refinements)
      if ((refinement.variable || refinement.type) && other.variable == refinement.variable &&
          other.type == refinement.type)
        return error(refinement.mapping.place,
                     "this is already refined at " + toString(other.mapping.place));
    specification.refinements.push_back(std::move(refinement));
  }

  Mapping checkMapping(const syntax::Mapping &written, Source source) {
    Mapping mapping{written.source.place, std::move(source), written.target, written.layout};
    const Type &type = withoutOptional(*mapping.source.type);
    const LayoutKind layout = written.layout.kind;
    if (written.target.empty() && layout != LayoutKind::File && written.parts.empty())
      error(mapping.place, "expected a name in the program after '==>'");
    if (written.parameterTypes)
      error(written.target.place, "only a process is refined to a function");
    if (type.is(TypeKind::Unknown))
      return mapping;
    if (layout != LayoutKind::Default && layout != LayoutKind::Reference && !type.isCollection())
      error(written.layout.place, fmt::format("this layout holds a sequence, a set or a map, and "
                                              "'{}' is {}",
                                              written.source.text, toString(type)));
    for (const syntax::Mapping &part : written.parts)
      mapping.parts.push_back(checkMapping(part, checkSource(part.source, &type)));
    return mapping;
  }

  /// `owner` is the collection or record whose `with` this is in; null at the top.
  Source checkSource(const syntax::Node &node, const Type *owner) {
    if (node.form == syntax::Form::Application && node.children[0].name == "conc") {
      Source joined{.kind = Source::Kind::Concatenation, .type = stringType()};
      for (std::size_t index = 1; index < node.children.size(); ++index)
        joined.pieces.push_back(checkSource(node.children[index], owner));
      return joined;
    }
    const std::vector<syntax::Name> path = pathOf(node);
    if (path.empty())
      return checkConstant(node);
    Source source;
    if (!startPath(source, path[0], owner)) {
      const std::string &name = path[0].text;
      const bool isConstant = context.constants.find(name, module) ||
                              std::isupper(name[0] & 0x7F) ||
                              (context.program && context.program->constants.contains(name));
      if (isConstant || !owner)
        return checkConstant(node);
      source.type = owner->isCollection() ? owner->element : owner;
      follow(source, path[0]);
    }
    for (std::size_t index = 1; index < path.size(); ++index)
      follow(source, path[index]);
    return source;
  }

  Source checkConstant(const syntax::Node &node) {
    const ExprPtr value = ExprChecker(context, module, StateView::Hidden).check(node);
    return {.kind = Source::Kind::Constant, .value = value, .type = value->type};
  }

  /// Whether the name is a part of what is being refined.
  bool startPath(Source &source, const syntax::Name &name, const Type *owner) {
    if (!owner) {
      const Variable **state = context.state.find(name.text, module);
      if (state)
        source = {.fields = {name.text}, .type = (*state)->type};
      return state != nullptr;
    }
    const bool isMap = owner->is(TypeKind::Map);
    source.type = owner->isCollection() ? owner->element : owner;
    source.kind = isMap ? Source::Kind::Value : Source::Kind::Whole;
    if (withoutOptional(*source.type).fieldIndex(name.text)) {
      follow(source, name);
      return true;
    }
    if (isMap && (name.text == "dom" || owner->key->fieldIndex(name.text))) {
      source = {.kind = Source::Kind::Key, .type = owner->key};
      if (name.text != "dom")
        follow(source, name);
      return true;
    }
    return name.text == (isMap ? "rng" : "elem");
  }

  void follow(Source &source, const syntax::Name &field) {
    const Type &record = withoutOptional(*source.type);
    const std::optional<std::size_t> index = context.findField(record, field);
    source.fields.push_back(field.text);
    source.type = index ? record.fields[*index].type : unknownType();
  }

  Context &context;
  Specification &specification;
  std::string module;
};

} // namespace

void checkRefinements(Context &context) {
  for (const syntax::Refinement &refinement : context.document.refinements)
    RefinementChecker(context, refinement.module).checkTop(refinement.mapping);
  for (const syntax::CodeBlock &code : context.document.codeBlocks)
    RefinementChecker(context, code.module).checkCode(code);
}

} // namespace rbt::spec::sofl
