#include "ExprChecker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <cmath>

namespace rbt::spec::sofl {
namespace {

constexpr std::size_t maxInlinedNodes = 200000;

/// The same value, as it is written at `node`.
ExprPtr writtenAt(const syntax::Node &node, const ExprPtr &value) {
  auto copy = std::make_shared<Expr>(*value);
  copy->place = node.place;
  copy->text = node.text;
  return copy;
}

unsigned heightOf(const Expr &expr) {
  unsigned height = 0;
  for (const Binder &binder : expr.binders)
    height = std::max(height, binder.domain ? heightOf(*binder.domain) : 0);
  for (const ExprPtr &operand : expr.operands)
    height = std::max(height, heightOf(*operand));
  return height + 1;
}

ExprPtr literalOf(const model::Constant &constant) {
  if (constant.kind == model::Constant::Kind::String)
    return std::make_shared<Expr>(Expr{.type = stringType(), .bytes = constant.text});
  if (constant.kind == model::Constant::Kind::Real) {
    const double real = std::strtod(constant.text.c_str(), nullptr);
    return std::make_shared<Expr>(
        Expr{.type = std::isfinite(real) ? realType() : doubleType(), .real = real});
  }
  llvm::StringRef digits = constant.text;
  const Integer sign = digits.consume_front("-") ? -1 : 1;
  Integer value = 0;
  for (const char digit : digits.take_front(38))
    value = value * 10 + (digit - '0');
  return makeNumber(sign * value);
}

/// By the usual conventions: INT_MAX, Color::red, kLimit.
bool looksLikeConstant(const std::string &name) {
  return llvm::isUpper(name[name.size() > 1 && name[0] == 'k' ? 1 : 0]) ||
         name.find("::") != std::string::npos;
}

} // namespace

const Variable *ExprChecker::findVariable(const std::string &name) {
  for (std::size_t index = scope.size(); index-- > 0;)
    if (scope[index]->name == name)
      return scope[index];
  const Variable **state = context.state.find(name, module);
  return state ? *state : nullptr;
}

ExprPtr ExprChecker::useVariable(const Node &node, const Variable &variable) {
  const bool isState = variable.kind == VariableKind::State;
  if (isState && view == StateView::Hidden)
    return reject(node, "state-not-visible",
                  "the state variable '" + node.name +
                      "' cannot be used here; a helper takes it as an argument");
  if (variable.kind == VariableKind::Output && view == StateView::Initial)
    return reject(node, "output-not-visible",
                  "'" + node.name + "' is an output, which has no value before the call");
  const bool isUnwritten = process && !process->writes(variable);
  return writtenAt(node,
                   makeVariable(variable, isState && (view == StateView::Initial || isUnwritten)));
}

ExprPtr ExprChecker::valueOf(ConstantEntry &constant, const model::Place &use) {
  if (constant.value)
    return constant.value;
  const syntax::Constant &declared = *constant.syntax;
  if (constant.isBeingChecked)
    return reject({.place = use}, "recursive-constant",
                  "'" + declared.name.text + "' is defined by itself");
  constant.isBeingChecked = true;
  ExprChecker checker(context, declared.module, StateView::Hidden);
  constant.value = declared.type ? checker.checkAs(declared.value,
                                                   context.resolve(*declared.type, declared.module))
                                 : checker.check(declared.value);
  if (heightOf(*constant.value) > syntax::maxNesting)
    constant.value = reject(declared.value, "limit", "with its constants, this nests too deeply");
  forEachNode(constant.value, [&](const ExprPtr &) { ++constant.nodes; });
  return constant.value;
}

ExprPtr ExprChecker::findProgramConstant(const Node &node) {
  if (!context.program)
    return nullptr;
  const auto &constants = context.program->constants;
  if (const auto exact = constants.find(node.name); exact != constants.end())
    return literalOf(exact->second);
  for (const model::Type &type : context.program->types)
    for (const model::Enumerator &enumerator : type.enumerators)
      if (isCalled(enumerator.spelling, node.name) ||
          isCalled(type.name + "::" + enumerator.name, node.name))
        return makeNumber(enumerator.value);
  for (const auto &[name, constant] : constants)
    if (isCalled(name, node.name))
      return literalOf(constant);
  return nullptr;
}

ExprPtr ExprChecker::checkName(const Node &node, const Type *hint) {
  if (const Variable *variable = findVariable(node.name))
    return useVariable(node, *variable);
  if (ConstantEntry *constant = context.constants.find(node.name, module)) {
    const ExprPtr value = valueOf(*constant, node.place);
    inlinedNodes += constant->nodes - (constant->nodes > 0);
    if (inlinedNodes > maxInlinedNodes)
      return reject(node, "limit",
                    "the constants used here have more than " + std::to_string(maxInlinedNodes) +
                        " parts in all");
    return writtenAt(node, value);
  }
  if (hint)
    for (const Enumerator &enumerator : hint->enumerators)
      if (enumerator.name == node.name)
        return writtenAt(node, makeNumber(enumerator.value, hint));
  if (const ExprPtr constant = findProgramConstant(node))
    return writtenAt(node, constant);
  return checkUnknownName(node, hint);
}

std::vector<std::string> ExprChecker::visibleNames() const {
  std::vector<std::string> names;
  std::ranges::transform(scope, std::back_inserter(names), &Variable::name);
  context.state.addNamesTo(names);
  context.constants.addNamesTo(names);
  if (context.program)
    for (const auto &constant : context.program->constants)
      names.push_back(constant.first);
  return names;
}

ExprPtr ExprChecker::checkUnknownName(const Node &node, const Type *hint) {
  std::string advice = suggestion(node.name, visibleNames());
  const bool isComparedWithUnknown = hint && hint->is(TypeKind::Unknown) && node.name.size() > 1;
  if (node.name == "NULL" || node.name == "nullptr") {
    advice = "; did you mean 'nil'?";
  } else if (context.functions.find(node.name, module)) {
    return reject(node, "type-mismatch", "'" + node.name + "' is a function; give it arguments");
  } else if (context.program) {
    if (std::ranges::count(context.program->globals, node.name, &model::Global::name))
      advice = "; to use the program's variable, list it after 'ext' or declare it with 'var'";
  } else if (advice.empty() && (looksLikeConstant(node.name) || isComparedWithUnknown)) {
    const Variable *&constant = context.programConstants[node.name];
    if (!constant)
      constant = &specification.addVariable(node.name, VariableKind::ProgramConstant, unknownType(),
                                            node.place);
    return writtenAt(node, makeVariable(*constant));
  }
  return reject(node, "unknown-name", "unknown name '" + node.name + "'" + advice);
}

ExprPtr ExprChecker::checkEnumerator(const Node &node, const Type *hint) {
  if (hint && hint->is(TypeKind::Optional))
    hint = hint->element;
  const bool isKnown = hint && !hint->enumerators.empty();
  std::vector<std::string> names;
  for (const Type *type : isKnown ? std::vector{hint} : context.enumerations)
    for (const Enumerator &enumerator : type->enumerators) {
      const bool isFromProgram = type->is(TypeKind::Integer);
      if (enumerator.name == node.name ||
          (isFromProgram && llvm::StringRef(enumerator.name).equals_insensitive(node.name)))
        return writtenAt(node, makeNumber(enumerator.value, type));
      names.push_back(enumerator.name);
    }
  if (context.program && !isKnown)
    for (const model::Type &type : context.program->types)
      for (const model::Enumerator &enumerator : type.enumerators)
        if (llvm::StringRef(enumerator.name).equals_insensitive(node.name))
          return writtenAt(node, makeNumber(enumerator.value));
  if (hint && hint->is(TypeKind::Unknown))
    return opaque(node);
  return reject(node, "unknown-name",
                (isKnown ? toString(*hint) + " has no " : "no enumeration has ") + node.text +
                    suggestion(node.name, names));
}

ExprPtr ExprChecker::checkInitial(const Node &node, const Type *hint) {
  if (view == StateView::Current)
    return reject(node, "initial-not-visible", "there is no earlier state here, so no '~'");
  const llvm::SaveAndRestore before(view, view == StateView::Both ? StateView::Initial : view);
  return writtenAt(node, check(node.children[0], hint));
}

} // namespace rbt::spec::sofl
