#include "ExprChecker.h"

#include "Conversions.h"
#include "rbt/spec/Constants.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

using syntax::Form;

std::string described(const Expr &value) {
  const std::string text = value.text.size() > 40 ? "this" : "'" + value.text + "'";
  return value.op == Op::Nil ? "this is nil" : text + " is " + toString(*value.type);
}

/// Whether it is better checked after the operand beside it, whose type tells what it means.
bool needsHint(const syntax::Node &node) {
  return node.form == Form::Enumerator || node.form == Form::Literal ||
         (node.op == Op::SetOf && std::ranges::all_of(node.children, needsHint));
}

/// `{low, ..., high}` or `{a, b, c}` of every value of a type that has few.
ExprPtr everyValueOf(const Type &type, const Type *setType, const syntax::Node &node) {
  std::vector<ExprPtr> values;
  if (type.is(TypeKind::Bool))
    values = {makeBool(false), makeBool(true)};
  for (Integer code = 0; type.is(TypeKind::Char) && code < 256; ++code)
    values.push_back(makeNumber(code, &type));
  for (const Enumerator &enumerator : type.enumerators)
    values.push_back(makeNumber(enumerator.value, &type));
  return values.empty() ? nullptr : makeExpr(Op::SetOf, setType, values, node.text, node.place);
}

} // namespace

ExprChecker::ExprChecker(Context &context, std::string module, StateView view,
                         const Process *process)
    : view(view), context(context), specification(context.specification), module(std::move(module)),
      process(process) {}

ExprPtr ExprChecker::make(const Node &node, Op op, const Type *type, Operands operands,
                          Integer integer) {
  return std::make_shared<Expr>(
      Expr{op, type, node.place, node.text, std::move(operands), {}, integer});
}

ExprPtr ExprChecker::opaque(const Node &node, Operands operands) {
  return make(node, Op::Convert, unknownType(), std::move(operands));
}

ExprPtr ExprChecker::reject(const Node &node, std::string code, std::string message) {
  context.problems.error(node.place, std::move(code), std::move(message));
  return opaque(node);
}

std::vector<const Variable *>
ExprChecker::bindParameters(const std::vector<syntax::Entry> &entries) {
  std::vector<const Variable *> parameters;
  for (const syntax::Entry &entry : entries) {
    const auto &[name, place] = entry.name;
    if (!entry.type || entry.length)
      context.problems.error(place, "missing-type",
                             fmt::format("'{0}' needs a type, as in '{0}: int'", name));
    if (std::ranges::count(parameters, name, &Variable::name))
      context.problems.error(place, "duplicate", "there are two parameters called '" + name + "'");
    const Type *type = entry.type ? context.resolve(*entry.type, module) : unknownType();
    parameters.push_back(&specification.addVariable(name, VariableKind::Bound, type, place));
    bind(*parameters.back());
  }
  return parameters;
}

ExprPtr ExprChecker::require(const ExprPtr &value, const Type *type) {
  if (ExprPtr converted = convert(value, type))
    return converted;
  const bool isNumberAsTruth = type->is(TypeKind::Bool) && isNumeric(*value->type);
  context.problems.error(value->place, "type-mismatch",
                         fmt::format("expected {}, but {}{}", toString(*type), described(*value),
                                     isNumberAsTruth ? "; compare it with 0" : ""));
  return makeExpr(Op::Convert, type, {}, value->text, value->place);
}

ExprPtr ExprChecker::requireKind(ExprPtr value, std::initializer_list<TypeKind> kinds,
                                 const char *wanted) {
  if (value->type->is(TypeKind::Optional) && value->op != Op::Nil)
    value = makeExpr(Op::Unwrap, value->type->element, {value}, value->text, value->place);
  if (std::ranges::count(kinds, value->type->kind))
    return value;
  if (!value->type->is(TypeKind::Unknown))
    context.problems.error(value->place, "type-mismatch",
                           fmt::format("expected {}, but {}", wanted, described(*value)));
  return nullptr;
}

const Type *ExprChecker::unify(Operands &values) {
  const Type *common = unknownType();
  for (const ExprPtr &value : values)
    if (const Type *wider = commonType(specification, common, value->type))
      common = wider;
  for (ExprPtr &value : values)
    value = require(value, common);
  return common;
}

ExprPtr ExprChecker::checkAs(const Node &node, const Type *type) {
  return require(check(node, type), type);
}

ExprPtr ExprChecker::check(const Node &node, const Type *hint) {
  if (context.depth == 2 * syntax::maxNesting)
    return reject(node, "limit", "with its constants, this nests too deeply");
  const llvm::SaveAndRestore deeper(context.depth, context.depth + 1);
  return checkForm(node, hint);
}

ExprPtr ExprChecker::checkForm(const Node &node, const Type *hint) {
  switch (node.form) {
  case Form::Literal: {
    auto literal = std::make_shared<Expr>(*node.literal);
    literal->place = node.place;
    literal->text = node.text;
    return literal;
  }
  case Form::Nil: return make(node, Op::Nil, specification.optionalOf(unknownType()), {});
  case Form::Enumerator: return checkEnumerator(node, hint);
  case Form::Name: return checkName(node, hint);
  case Form::Initial: return checkInitial(node, hint);
  case Form::Operator: return checkOperator(node, hint);
  case Form::Application: return checkApplication(node);
  case Form::Subscript: return checkSelection(node, check(node.children[0]), checkArguments(node));
  case Form::Member: return checkMember(node);
  case Form::Binding: return checkBinding(node, hint);
  case Form::Case: return checkCase(node, hint);
  case Form::Maplet: break;
  }
  return reject(node, "syntax",
                "a maplet stands only in { } or in modify; a member is written r.f");
}

ExprPtr ExprChecker::checkOperator(const Node &node, const Type *hint) {
  const Op op = node.op;
  if (op >= Op::Equal && op <= Op::GreaterEqual)
    return checkComparison(node);
  if (op == Op::In || op == Op::NotIn)
    return checkMembership(node);
  if (op >= Op::SetOf && op <= Op::MapOf)
    return checkCollection(node, hint);
  Operands operands;
  if (op == Op::If) {
    const ExprPtr condition = checkPredicate(node.children[0]);
    operands.push_back(check(node.children[1], hint));
    operands.push_back(check(node.children[2], hint ? hint : operands[0]->type));
    const Type *type = unify(operands);
    operands.insert(operands.begin(), condition);
    return make(node, op, type, std::move(operands));
  }
  const bool isLogical = op >= Op::Not && op <= Op::Equivalent;
  for (const Node &child : node.children)
    operands.push_back(isLogical ? checkPredicate(child) : check(child));
  return isLogical ? make(node, op, boolType(), std::move(operands))
                   : checkArithmetic(node, op, std::move(operands));
}

ExprPtr ExprChecker::checkComparison(const Node &node) {
  const std::size_t first = needsHint(node.children[0]) ? 1 : 0;
  Operands operands(2);
  operands[first] = check(node.children[first]);
  operands[1 - first] = check(node.children[1 - first], operands[first]->type);
  const bool orders = node.op != Op::Equal && node.op != Op::NotEqual;
  for (ExprPtr &operand : operands)
    if (orders && operand->type->is(TypeKind::Optional))
      operand = require(operand, operand->type->element);

  const Type *common = commonType(specification, operands[0]->type, operands[1]->type);
  if (!common)
    return reject(node, "type-mismatch",
                  fmt::format("these cannot be compared: {}, and {}", described(*operands[0]),
                              described(*operands[1])));
  if (orders && common->is(TypeKind::Unknown))
    common = intType();
  if (orders && !isNumeric(*common) && !common->isString())
    return reject(node, "type-mismatch",
                  "only numbers, characters and strings have an order, and " +
                      described(*operands[0]));
  for (ExprPtr &operand : operands)
    operand = require(operand, common);
  return make(node, node.op, boolType(), std::move(operands));
}

ExprPtr ExprChecker::checkMembership(const Node &node) {
  ExprPtr element = needsHint(node.children[0]) ? nullptr : check(node.children[0]);
  const ExprPtr written =
      check(node.children[1], element ? specification.setOf(element->type) : nullptr);
  ExprPtr set = requireKind(written, {TypeKind::Set, TypeKind::Sequence},
                            written->type->is(TypeKind::Map) ? "a set, such as dom(m)" : "a set");
  if (!element)
    element = check(node.children[0], set ? set->type->element : unknownType());
  if (!set)
    return opaque(node, {element, written});
  if (set->type->is(TypeKind::Sequence))
    set = make(node.children[1], Op::Elements, specification.setOf(set->type->element), {set});
  if (element->type->is(TypeKind::Optional) && !set->type->element->is(TypeKind::Optional))
    element = require(element, element->type->element);
  const Type *common = commonType(specification, element->type, set->type->element);
  if (!common)
    common = set->type->element;
  return make(node, node.op, boolType(),
              {require(element, common), require(set, specification.setOf(common))});
}

ExprPtr ExprChecker::checkArithmetic(const Node &node, Op op, Operands operands) {
  const bool needsIntegers =
      op == Op::Remainder || op == Op::Modulo || (op >= Op::BitAnd && op <= Op::ShiftRight);
  const Type *common = intType();
  for (const ExprPtr &operand : operands) {
    const Type *type =
        operand->type->is(TypeKind::Optional) ? operand->type->element : operand->type;
    if (type->is(TypeKind::Real) && !needsIntegers)
      common = commonType(specification, common, type);
    if (type->isCollection() && op == Op::Add)
      return reject(node, "type-mismatch",
                    "'+' adds numbers; sequences are joined by conc, and sets by union");
  }
  for (ExprPtr &operand : operands)
    operand = require(operand, common);
  return folded(make(node, op, common, std::move(operands)));
}

ExprPtr ExprChecker::checkCollection(const Node &node, const Type *hint) {
  if (node.op == Op::Range)
    return make(node, Op::Range, specification.setOf(intType()),
                {checkAs(node.children[0], intType()), checkAs(node.children[1], intType())});
  const bool isMap = node.op == Op::MapOf;
  const Type *elementHint = hint && hint->isCollection() ? hint->element : nullptr;
  Operands keys;
  Operands values;
  for (const Node &child : node.children) {
    const bool isKey = isMap && keys.size() == values.size();
    (isKey ? keys : values).push_back(check(child, !isKey ? elementHint : hint ? hint->key : hint));
  }
  const Type *element = unify(values);
  if (!isMap)
    return make(node, node.op,
                node.op == Op::SetOf ? specification.setOf(element)
                                     : specification.sequenceOf(element),
                std::move(values));
  const Type *key = unify(keys);
  Operands pairs;
  for (std::size_t index = 0; index < keys.size(); ++index)
    pairs.insert(pairs.end(), {keys[index], values[index]});
  return make(node, Op::MapOf, specification.mapOf(key, element), std::move(pairs));
}

ExprPtr ExprChecker::checkCase(const Node &node, const Type *hint) {
  const ExprPtr subject = check(node.children[0]);
  const bool hasDefault = node.children.size() % 2 == 0;
  Operands conditions;
  Operands results;
  for (std::size_t arm = 1; arm + 1 < node.children.size(); arm += 2) {
    Operands matches;
    for (const Node &value : node.children[arm].children) {
      Operands sides{subject, check(value, subject->type)};
      unify(sides);
      matches.push_back(makeExpr(Op::Equal, boolType(), sides,
                                 operandText(*subject, Op::Equal) + " = " + value.text,
                                 value.place));
    }
    conditions.push_back(disjunction(matches));
    results.push_back(check(node.children[arm + 1], hint));
  }
  if (hasDefault)
    results.push_back(check(node.children.back(), hint));
  const Type *type = unify(results);
  ExprPtr rest = hasDefault ? results.back() : make(node, Op::NoCase, type, {});
  for (std::size_t arm = conditions.size(); arm-- > 0;)
    rest = make(node, Op::If, type, {conditions[arm], results[arm], rest});
  return rest;
}

const Type *ExprChecker::typeNamedBy(const Node &domain) {
  if (domain.form != Form::Name || findVariable(domain.name) ||
      context.constants.find(domain.name, module))
    return nullptr;
  return context.findType(domain.name, module);
}

Binder ExprChecker::checkBinder(const syntax::BinderNode &binder, Op op) {
  const Node &node = binder.domain;
  ExprPtr domain;
  const Type *type = op == Op::Let ? nullptr : typeNamedBy(node);
  if (type) {
    domain = everyValueOf(*type, specification.setOf(type), node);
    if (!domain)
      domain = reject(node, "unbounded",
                      fmt::format("'{}' has too many values to try; range over a set, such as "
                                  "{{0, ..., n}} or elems(s)",
                                  node.name));
  } else {
    domain = check(node);
    type = domain->type;
    if (op != Op::Let) {
      const ExprPtr collection =
          requireKind(domain, {TypeKind::Set, TypeKind::Sequence}, "a set or a sequence");
      type = collection ? collection->type->element : unknownType();
      domain = collection ? collection : domain;
    }
  }
  const auto &[name, place] = binder.name;
  return {&specification.addVariable(name, VariableKind::Bound, type, place), domain};
}

ExprPtr ExprChecker::checkBinding(const Node &node, const Type *hint) {
  const std::size_t outer = scope.size();
  Expr expr{node.op, boolType(), node.place, node.text};
  for (const syntax::BinderNode &binder : node.binders) {
    expr.binders.push_back(checkBinder(binder, node.op));
    bind(*expr.binders.back().variable);
  }
  const bool isLet = node.op == Op::Let || node.op == Op::LetSuchThat;
  for (const Node &child : node.children) {
    const bool isLast = &child == &node.children.back();
    expr.operands.push_back(isLast != isLet ? checkPredicate(child)
                                            : check(child, isLet ? hint : nullptr));
  }
  scope.resize(outer);
  if (isLet)
    expr.type = expr.operands.back()->type;
  else if (node.op == Op::SetComprehension)
    expr.type = specification.setOf(expr.operands[0]->type);
  else if (node.op == Op::SequenceComprehension)
    expr.type = specification.sequenceOf(expr.operands[0]->type);
  else if (node.op == Op::MapComprehension)
    expr.type = specification.mapOf(expr.operands[0]->type, expr.operands[1]->type);
  return std::make_shared<Expr>(std::move(expr));
}

ExprPtr ExprChecker::checkMember(const Node &node) {
  const ExprPtr written = check(node.children[0]);
  if (written->type->pointee())
    return checkInitially(node, [&] { return checkHandleMember(node, written); });
  return checkField(node, written);
}

ExprPtr ExprChecker::checkField(const Node &node, const ExprPtr &written) {
  const ExprPtr record = requireKind(written, {TypeKind::Record}, "a record");
  const auto index =
      record ? context.findField(*record->type, {node.name, node.place}) : std::nullopt;
  if (!index)
    return opaque(node, {written});
  return make(node, Op::Field, record->type->fields[*index].type, {record}, *index);
}

} // namespace rbt::spec::sofl
