// `f(...)`: helpers, built-in functions, constructors, and selection from sequences and maps.
#include "Conversions.h"
#include "ExprChecker.h"
#include "Handles.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace rbt::spec::sofl {
namespace {

constexpr std::size_t many = syntax::maxNesting;

struct BuiltIn {
  std::string_view name;
  Op op;
  std::size_t least = 1;
  std::size_t most = 1;
};

constexpr auto builtIns = std::to_array<BuiltIn>({
    {"abs", Op::Abs},
    {"floor", Op::Floor},
    {"min", Op::Min, 1, many},
    {"max", Op::Max, 1, many},
    {"sum", Op::Add, 1, many},
    {"card", Op::Size},
    {"len", Op::Size},
    {"union", Op::Union, 2, many},
    {"inter", Op::Intersection, 2, many},
    {"diff", Op::Difference, 2, 2},
    {"subset", Op::Subset, 2, 2},
    {"psubset", Op::ProperSubset, 2, 2},
    {"hd", Op::Head},
    {"tl", Op::Tail},
    {"elems", Op::Elements},
    {"inds", Op::Indices},
    {"conc", Op::Concatenate, 2, many},
    {"dom", Op::Domain},
    {"rng", Op::MapRange},
    {"override", Op::Override, 2, many},
    {"domrt", Op::DomainTo, 2, 2},
    {"domrb", Op::DomainBy, 2, 2},
    {"rngrt", Op::RangeTo, 2, 2},
    {"rngrb", Op::RangeBy, 2, 2},
    {"modify", Op::Modify, 2, many},
    {"unchanged", Op::Equal, 1, many},
});

const char *kindName(TypeKind kind) {
  return kind == TypeKind::Set ? "a set" : kind == TypeKind::Map ? "a map" : "a sequence";
}

} // namespace

bool isBuiltIn(std::string_view name) {
  return std::ranges::count(builtIns, name, &BuiltIn::name) > 0;
}

ExprChecker::Operands ExprChecker::checkArguments(const Node &node) {
  Operands arguments;
  for (std::size_t index = 1; index < node.children.size(); ++index)
    arguments.push_back(check(node.children[index], index > 1 ? arguments[0]->type : nullptr));
  return arguments;
}

bool ExprChecker::hasArguments(const Node &node, std::size_t least, std::size_t most) {
  const std::size_t given = node.children.size() - 1;
  if (given >= least && given <= most)
    return true;
  const std::size_t wanted = given < least ? least : most;
  const char *bound = least == most ? "" : given < least ? "at least " : "at most ";
  reject(node, "argument-count",
         fmt::format("'{}' takes {}{} argument{}, not {}", node.children[0].text, bound, wanted,
                     wanted == 1 ? "" : "s", given));
  return false;
}

ExprPtr ExprChecker::checkApplication(const Node &node) {
  const Node &callee = node.children[0];
  if (callee.form == syntax::Form::Member) {
    const ExprPtr receiver = check(callee.children[0]);
    if (receiver->type->pointee() || (receiver->type->is(TypeKind::Unknown) && !context.program))
      return checkInitially(node, [&] { return checkMethodCall(node, receiver); });
    return checkSelection(node, checkField(callee, receiver), checkArguments(node));
  }
  const Node &named = withoutInitial(callee);
  if (named.form != syntax::Form::Name)
    return checkSelection(node, check(callee), checkArguments(node));
  return checkNamedCall(node, named.name);
}

ExprPtr ExprChecker::checkNamedCall(const Node &node, const std::string &name) {
  const Node &callee = node.children[0];
  Function **helper = context.functions.find(name, module);
  const auto *builtIn = std::ranges::find(builtIns, name, &BuiltIn::name);
  // A number called `len` does not hide the function, but a sequence or a map does.
  const Variable *variable = findVariable(name);
  const bool isFunction = helper || builtIn != builtIns.end();
  if (isFunction ? variable && variable->type->isCollection() && !variable->type->is(TypeKind::Set)
                 : variable || context.constants.find(name, module))
    return checkSelection(node, check(callee), checkArguments(node));
  if (helper)
    return checkInitially(node, [&] { return checkHelperCall(node, **helper); });
  if (isFunction)
    return hasArguments(node, builtIn->least, builtIn->most)
               ? checkInitially(node, [&] { return checkBuiltIn(node, builtIn->op); })
               : opaque(node);
  const Type *made = name.starts_with("mk_") ? context.findType(name.substr(3), module) : nullptr;
  if (made && made->is(TypeKind::Record))
    return checkConstructor(node, *made);

  if (ExprPtr asked = checkInitially(node, [&] { return checkProgramCall(node, name); }))
    return asked;

  std::vector<std::string> names = visibleNames();
  context.functions.addNamesTo(names);
  for (const BuiltIn &known : builtIns)
    names.emplace_back(known.name);
  for (const Type *type : specification.namedTypes)
    if (type->is(TypeKind::Record))
      names.push_back("mk_" + type->name);
  if (context.program)
    for (const model::Function &function : context.program->functions)
      names.push_back(model::unqualifiedName(function.name));
  const std::string meant = suggestion(name, names);
  if (!context.program && mayObserve && meant.empty())
    return checkInitially(node, [&] { return checkUnknownCall(node, name, nullptr); });
  return reject(node, "unknown-name", "unknown function '" + name + "'" + meant);
}

ExprPtr ExprChecker::checkSelection(const Node &node, ExprPtr target, Operands arguments) {
  const ExprPtr from =
      requireKind(target, {TypeKind::Sequence, TypeKind::Map}, "a sequence or a map");
  const bool isMap = from && from->type->is(TypeKind::Map);
  if (!from || !hasArguments(node, 1, isMap ? 1 : 2)) {
    arguments.push_back(std::move(target));
    return opaque(node, std::move(arguments));
  }
  if (isMap) {
    const Node &key = node.children[1];
    return make(node, Op::Apply, from->type->element,
                {from, key.form == syntax::Form::Enumerator
                           ? checkAs(key, from->type->key)
                           : require(arguments[0], from->type->key)});
  }
  Operands operands{from};
  for (const ExprPtr &argument : arguments)
    operands.push_back(require(argument, intType()));
  if (arguments.size() == 2)
    return make(node, Op::Slice, specification.sequenceOf(from->type->element),
                std::move(operands));
  return make(node, Op::Index, from->type->element, std::move(operands),
              node.form == syntax::Form::Application);
}

ExprPtr ExprChecker::checkHelperCall(const Node &node, const Function &function) {
  if (!hasArguments(node, function.parameters.size(), function.parameters.size()))
    return opaque(node);
  Expr call{Op::Call, function.result, node.place, node.text};
  call.function = &function;
  for (std::size_t index = 0; index < function.parameters.size(); ++index)
    call.operands.push_back(checkAs(node.children[index + 1], function.parameters[index]->type));
  return function.observes ? asObservation(node, std::move(call))
                           : std::make_shared<Expr>(std::move(call));
}

ExprPtr ExprChecker::checkConstructor(const Node &node, const Type &record) {
  if (!hasArguments(node, record.fields.size(), record.fields.size()))
    return opaque(node);
  Operands fields;
  for (const RecordField &field : record.fields)
    fields.push_back(checkAs(node.children[fields.size() + 1], field.type));
  return make(node, Op::RecordOf, &record, std::move(fields));
}

ExprPtr ExprChecker::checkModify(const Node &node) {
  const ExprPtr written = check(node.children[1]);
  ExprPtr record = requireKind(written, {TypeKind::Record}, "a record");
  if (!record)
    return opaque(node, {written});
  const Type *type = record->type;
  for (std::size_t index = 2; index < node.children.size(); ++index) {
    const Node &change = node.children[index];
    if (change.form != syntax::Form::Maplet || change.children[0].form != syntax::Form::Name)
      return reject(change, "syntax", "expected a change, as in 'field -> value'");
    if (const auto field = context.findField(*type, {change.children[0].name, change.place}))
      record = make(node, Op::Modify, type,
                    {record, checkAs(change.children[1], type->fields[*field].type)}, *field);
  }
  return record;
}

ExprPtr ExprChecker::checkUnchanged(const Node &node) {
  if (view != StateView::Both)
    return reject(node, "initial-not-visible", "'unchanged' stands only in post and expect");
  Operands equalities;
  for (const ExprPtr &value : checkArguments(node))
    equalities.push_back(makeExpr(Op::Equal, boolType(), {value, inInitialState(value)},
                                  "unchanged(" + value->text + ")", value->place));
  return equalities.size() == 1 ? equalities[0] : make(node, Op::And, boolType(), equalities);
}

ExprPtr ExprChecker::checkBuiltIn(const Node &node, Op op) {
  if (op == Op::Modify)
    return checkModify(node);
  if (op == Op::Equal)
    return checkUnchanged(node);
  Operands operands = checkArguments(node);
  if (op == Op::Min || op == Op::Max || op == Op::Add)
    return checkAggregate(node, op, std::move(operands));
  if (operands.size() == 1)
    return checkUnaryBuiltIn(node, op, operands[0]);
  if (op >= Op::DomainTo && op <= Op::RangeBy)
    return checkRestriction(node, op, std::move(operands));

  const TypeKind kind = op == Op::Concatenate ? TypeKind::Sequence
                        : op == Op::Override  ? TypeKind::Map
                                              : TypeKind::Set;
  Operands collections;
  for (const ExprPtr &operand : operands)
    collections.push_back(requireKind(operand, {kind}, kindName(kind)));
  if (std::ranges::count(collections, ExprPtr()))
    return opaque(node, std::move(operands));
  const Type *common = unify(collections);
  if (op == Op::Subset || op == Op::ProperSubset)
    return make(node, op, boolType(), std::move(collections));
  // What the operands' type promises of them need not hold of the result.
  const Type *type =
      &specification.addType({.kind = kind, .element = common->element, .key = common->key});
  if (op == Op::Concatenate)
    return make(node, op, type, std::move(collections));
  ExprPtr result = collections[0];
  for (std::size_t index = 1; index < collections.size(); ++index)
    result = make(node, op, type, {result, collections[index]});
  return result;
}

ExprPtr ExprChecker::checkAggregate(const Node &node, Op op, Operands operands) {
  if (operands.size() > 1 && op != Op::Add)
    return checkArithmetic(node, op, std::move(operands));
  if (operands.size() > 1) {
    ExprPtr sum = operands[0];
    for (std::size_t index = 1; index < operands.size(); ++index)
      sum = checkArithmetic(node, op, {sum, operands[index]});
    return sum;
  }
  const ExprPtr numbers = requireKind(operands[0], {TypeKind::Set, TypeKind::Sequence},
                                      "a set, a sequence or several numbers");
  if (!numbers)
    return opaque(node, std::move(operands));
  const Type *element = numbers->type->element;
  const Type *type = element->is(TypeKind::Real) ? element : intType();
  const Type *collection = &specification.addType({.kind = numbers->type->kind, .element = type});
  return make(node,
              op == Op::Min   ? Op::MinOf
              : op == Op::Max ? Op::MaxOf
                              : Op::SumOf,
              type, {require(numbers, collection)});
}

ExprPtr ExprChecker::checkUnaryBuiltIn(const Node &node, Op op, const ExprPtr &operand) {
  if (op == Op::Abs)
    return checkArithmetic(node, op, {operand});
  if (op == Op::Floor)
    return operand->type->is(TypeKind::Integer)
               ? operand
               : make(node, op, intType(), {require(operand, realType())});
  const TypeKind kind = op == Op::Domain || op == Op::MapRange ? TypeKind::Map : TypeKind::Sequence;
  const ExprPtr from =
      op == Op::Size ? requireKind(operand, {TypeKind::Sequence, TypeKind::Set, TypeKind::Map},
                                   "a sequence, a set or a map")
                     : requireKind(operand, {kind}, kindName(kind));
  if (!from)
    return opaque(node, {operand});
  const Type *element = from->type->element;
  switch (op) {
  case Op::Size: return make(node, op, nat0Type(), {from});
  case Op::Head: return make(node, op, element, {from});
  case Op::Tail: return make(node, op, specification.sequenceOf(element), {from});
  case Op::Indices: return make(node, op, specification.setOf(intType()), {from});
  case Op::Domain: return make(node, op, specification.setOf(from->type->key), {from});
  default: return make(node, op, specification.setOf(element), {from});
  }
}

ExprPtr ExprChecker::checkRestriction(const Node &node, Op op, Operands operands) {
  const bool byKey = op == Op::DomainTo || op == Op::DomainBy;
  const ExprPtr map = requireKind(operands[byKey], {TypeKind::Map}, "a map");
  if (!map)
    return opaque(node, std::move(operands));
  const Type &type = *map->type;
  operands[byKey] = map;
  operands[!byKey] =
      require(operands[!byKey], specification.setOf(byKey ? type.key : type.element));
  return make(node, op, specification.mapOf(type.key, type.element), std::move(operands));
}

} // namespace rbt::spec::sofl
