#include "Precondition.h"

#include "BindingFacts.h"

#include <fmt/format.h>

namespace rbt::solve::path {
namespace {

using spec::Op;

constexpr unsigned widestInteger = 160;

bool isWhole(const model::Shape &shape) {
  return shape.kind == model::ShapeKind::Integer || shape.kind == model::ShapeKind::Character;
}

const InputPart *fieldNamed(const InputPart &record, const std::string &name,
                            std::string model::Field::*key = &model::Field::name) {
  if (record.shape->kind == model::ShapeKind::Record)
    for (const auto [field, part] : llvm::zip(record.shape->fields, record.items))
      if (field.*key == name)
        return &part;
  return nullptr;
}

/// Integers are signed, and each operation is wide enough never to overflow.
class PreTranslator {
public:
  PreTranslator(z3::context &context, const model::Unit &unit, const InputPart &input)
      : context(context), unit(unit), input(input) {}

  std::optional<Term> truth(const spec::Expr &expr) {
    if (expr.op == Op::Literal)
      return context.bool_val(expr.integer != 0);
    if (expr.op >= Op::Equal && expr.op <= Op::GreaterEqual)
      return comparison(expr);
    if (expr.op == Op::In || expr.op == Op::NotIn)
      return membership(expr);
    if (const spec::ExprPtr body = unfolded(expr))
      return truth(*body);
    if (expr.op == Op::If)
      return chosen(expr, &PreTranslator::truth);
    if (const InputPart *part = partOf(expr))
      return part->term && part->shape->kind == model::ShapeKind::Boolean
                 ? std::optional(isNonzero(*part->term))
                 : std::nullopt;
    if (expr.op < Op::Not || expr.op > Op::Equivalent)
      return std::nullopt;
    std::optional<Term> result;
    for (const spec::ExprPtr &operand : expr.operands) {
      const std::optional<Term> next = truth(*operand);
      if (!next)
        return std::nullopt;
      result = result ? connected(expr.op, *result, *next) : *next;
    }
    return expr.op == Op::Not ? negate(*result) : result;
  }

  /// What a helper or a `let` stands for; null for anything else.
  spec::ExprPtr unfolded(const spec::Expr &expr) {
    const bool isCall = expr.op == Op::Call && !expr.function->isRecursive;
    if ((!isCall && expr.op != Op::Let) || unfoldingsLeft == 0)
      return nullptr;
    --unfoldingsLeft;
    if (!isCall)
      return spec::substitute(expr.operands[0],
                              {{expr.binders[0].variable, expr.binders[0].domain}});
    return spec::bodyOfCall(expr);
  }

  /// Whether a value of an enumeration is one that its type lists.
  std::optional<Term> isListed(const spec::Expr &expr) {
    const auto position = integer(expr);
    return position ? std::optional(negate(isNegative(*position))) : std::nullopt;
  }

private:
  std::optional<Term> chosen(const spec::Expr &choice,
                             std::optional<Term> (PreTranslator::*translate)(const spec::Expr &)) {
    const auto condition = truth(choice.operand(0));
    const auto first = (this->*translate)(choice.operand(1));
    const auto second = (this->*translate)(choice.operand(2));
    if (!condition || !first || !second)
      return std::nullopt;
    if (first->is_bool())
      return z3::ite(*condition, *first, *second);
    const unsigned width = std::max(first->width(), second->width());
    return z3::ite(*condition, resize(*first, width, true), resize(*second, width, true));
  }

  /// Of an enumerator in its type, or -1.
  std::optional<Term> positionOf(const InputPart &part, const spec::Type &type) const {
    if (!part.term || part.shape->enumerators.size() != type.enumerators.size())
      return std::nullopt;
    Term position = number(context, llvm::APInt::getAllOnes(32));
    for (const auto &[index, enumerator] : llvm::enumerate(part.shape->enumerators))
      position = z3::ite(equal(*part.term, numberLike(*part.term, enumerator.value)),
                         numberLike(position, index), position);
    return position;
  }

  static Term connected(Op op, const Term &left, const Term &right) {
    if (op == Op::Equivalent)
      return equal(left, right);
    return op == Op::And ? both(left, right) : either(op == Op::Or ? left : negate(left), right);
  }

  static Term compared(Op op, const Term &first, const Term &second) {
    const unsigned width = std::max(first.width(), second.width());
    const Term left = resize(first, width, true);
    const Term right = resize(second, width, true);
    switch (op) {
    case Op::Equal: return left == right;
    case Op::NotEqual: return !(left == right);
    case Op::Less: return left < right;
    case Op::LessEqual: return left <= right;
    case Op::Greater: return left > right;
    default: return left >= right;
    }
  }

  const InputPart *partOf(const spec::Expr &expr) const {
    // The field that is named after a pointer holds what it points to.
    if (expr.type->isAddress)
      return nullptr;
    if (expr.op == Op::Variable) {
      const auto bound =
          std::ranges::find(unit.bindings, expr.variable->id, &model::BoundInput::variable);
      return bound != unit.bindings.end() && bound->field ? &input.items[*bound->field] : nullptr;
    }
    const InputPart *outer =
        expr.op == Op::Field || expr.op == Op::Unwrap ? partOf(expr.operand(0)) : nullptr;
    if (outer && expr.op == Op::Unwrap)
      return outer->shape->isOptional && !outer->items.empty() ? &outer->items[0] : nullptr;
    return outer ? fieldNamed(*outer, expr.operand(0).type->fields[expr.integer].name) : nullptr;
  }

  std::optional<Term> comparison(const spec::Expr &expr) {
    const spec::Expr &first = expr.operand(0);
    const spec::Expr &second = expr.operand(1);
    if (const InputPart *part = partOf(first);
        part && part->term && part->shape->isOptional && second.op == Op::Nil)
      return expr.op == Op::Equal ? negate(*part->term) : *part->term;
    if (first.type->is(spec::TypeKind::Real)) {
      using llvm::CmpInst;
      constexpr std::array predicates{CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE, CmpInst::FCMP_OLT,
                                      CmpInst::FCMP_OLE, CmpInst::FCMP_OGT, CmpInst::FCMP_OGE};
      const InputPart *held = partOf(first) ? partOf(first) : partOf(second);
      const unsigned width = held && held->term ? held->term->width() : 64;
      const auto left = real(first, width);
      const auto right = real(second, width);
      if (!left || !right || (expr.op <= Op::NotEqual && !left->isLiteral() && !right->isLiteral()))
        return std::nullopt;
      return compareFloats(predicates[static_cast<int>(expr.op) - static_cast<int>(Op::Equal)],
                           *left, *right);
    }
    const auto left = integer(first);
    const auto right = integer(second);
    return left && right ? std::optional(compared(expr.op, *left, *right)) : std::nullopt;
  }

  std::optional<Term> membership(const spec::Expr &expr) {
    const spec::Expr &set = expr.operand(1);
    const auto element = integer(expr.operand(0));
    const auto listed = integers(set);
    if (!element || !listed || (set.op != Op::SetOf && set.op != Op::Range))
      return std::nullopt;
    Term isIn = context.bool_val(false);
    if (set.op == Op::Range)
      isIn = compared(Op::LessEqual, listed->front(), *element) &&
             compared(Op::LessEqual, *element, listed->back());
    else
      for (const Term &member : *listed)
        isIn = either(isIn, compared(Op::Equal, *element, member));
    return expr.op == Op::In ? isIn : negate(isIn);
  }

  std::optional<Term> real(const spec::Expr &expr, unsigned width) const {
    if (const auto narrow = static_cast<float>(expr.real); expr.op == Op::Literal && width == 32)
      return narrow == expr.real ? std::optional(number(context, llvm::APInt::floatToBits(narrow)))
                                 : std::nullopt;
    if (expr.op == Op::Literal)
      return number(context, llvm::APInt::doubleToBits(expr.real));
    const InputPart *part = partOf(expr);
    return part && part->term && part->shape->kind == model::ShapeKind::Real &&
                   part->term->width() == width
               ? part->term
               : std::nullopt;
  }

  static std::optional<Term> lengthOf(const InputPart *part) {
    if (!part || !part->length)
      return std::nullopt;
    return resize(*part->length, part->length->width() + 1);
  }

  std::optional<Term> integer(const spec::Expr &expr) {
    const bool isEnumeration = expr.type->is(spec::TypeKind::Enumeration);
    if (!expr.type->is(spec::TypeKind::Integer) && !expr.type->is(spec::TypeKind::Char) &&
        !isEnumeration)
      return std::nullopt;
    if (const spec::ExprPtr body = unfolded(expr))
      return integer(*body);
    if (expr.op == Op::If)
      return chosen(expr, &PreTranslator::integer);
    if (expr.op == Op::Literal) {
      const llvm::APInt value(128, {static_cast<std::uint64_t>(expr.integer),
                                    static_cast<std::uint64_t>(expr.integer >> 64)});
      return number(context, value.trunc(value.getSignificantBits()));
    }
    if (const InputPart *part = partOf(expr)) {
      if (isEnumeration)
        return positionOf(*part, *expr.type);
      if (!part->term ||
          (!isWhole(*part->shape) && part->shape->kind != model::ShapeKind::Enumeration))
        return std::nullopt;
      return resize(*part->term, part->term->width() + 1, part->shape->isSigned);
    }
    if (expr.op == Op::Variable)
      return lengthOf(fieldNamed(input, expr.variable->name, &model::Field::lengthName));
    if (expr.op == Op::Size)
      return expr.operand(0).type->is(spec::TypeKind::Sequence) ? lengthOf(partOf(expr.operand(0)))
                                                                : std::nullopt;
    const auto operands = integers(expr);
    return operands && !operands->empty() ? arithmetic(expr, *operands) : std::nullopt;
  }

  std::optional<std::vector<Term>> integers(const spec::Expr &parent) {
    std::vector<Term> terms;
    for (const spec::ExprPtr &operand : parent.operands) {
      const auto term = integer(*operand);
      if (!term)
        return std::nullopt;
      terms.push_back(*term);
    }
    return terms;
  }

  static std::optional<Term> arithmetic(const spec::Expr &expr, const std::vector<Term> &operands) {
    const unsigned first = operands.front().width();
    const unsigned second = operands.back().width();
    const unsigned width = expr.op == Op::Multiply ? first + second : std::max(first, second) + 1;
    if (operands.size() > 2 || width > widestInteger)
      return std::nullopt;
    const Term left = resize(operands.front(), width, true);
    const Term right = resize(operands.back(), width, true);
    const bool isDivisor = right.is_numeral() && constantOf(right)->isStrictlyPositive();
    switch (expr.op) {
    case Op::Convert:
      return expr.type->is(spec::TypeKind::Integer) ? std::optional(left) : std::nullopt;
    case Op::Negate: return -left;
    case Op::Abs: return z3::ite(isNegative(left), -left, left);
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply: return left * right;
    case Op::BitAnd: return left & right;
    case Op::BitOr: return left | right;
    case Op::BitXor: return left ^ right;
    case Op::Divide: return isDivisor ? std::optional<Term>(left / right) : std::nullopt;
    case Op::Remainder:
      return isDivisor ? std::optional<Term>(z3::srem(left, right)) : std::nullopt;
    case Op::Modulo: return isDivisor ? std::optional<Term>(z3::smod(left, right)) : std::nullopt;
    default: return std::nullopt;
    }
  }

  z3::context &context;
  const model::Unit &unit;
  const InputPart &input;
  unsigned unfoldingsLeft = 256;
};

/// Visits the value, and the fields of records inside it.
void forEachField(const spec::ExprPtr &value,
                  const std::function<void(const spec::ExprPtr &)> &visit) {
  visit(value);
  for (const auto &[index, field] : llvm::enumerate(value->type->fields)) {
    spec::Expr part = *spec::makeExpr(Op::Field, field.type, {value},
                                      value->text + "." + field.name, value->place);
    part.integer = index;
    forEachField(std::make_shared<const spec::Expr>(std::move(part)), visit);
  }
}

} // namespace

std::vector<Given> givenByContract(z3::context &context, const spec::Specification &specification,
                                   const spec::Process &process, const model::Unit &unit,
                                   Inputs &inputs) {
  const InputPart &input = inputs.whole();
  std::vector<Given> givens;
  PreTranslator translator(context, unit, input);
  const std::function<void(const spec::ExprPtr &, const char *)> add =
      [&](const spec::ExprPtr &predicate, const char *origin) {
        for (const spec::ExprPtr &conjunct : spec::conjuncts(predicate))
          if (const spec::ExprPtr body = translator.unfolded(*conjunct))
            add(body, origin);
          else if (const auto condition = translator.truth(*conjunct))
            givens.push_back(
                {*condition, {conjunct->place, fmt::format("{} says {}", origin, conjunct->text)}});
      };
  const auto addType = [&](const spec::ExprPtr &value) {
    const spec::Type &type = *value->type;
    for (const spec::TypeInvariant &invariant : type.invariants)
      add(spec::substitute(invariant.predicate, {{invariant.variable, value}}), "an invariant");
    if (type.is(spec::TypeKind::Integer) && type.least >= 0 && value->op == Op::Field)
      add(spec::makeRelation(Op::GreaterEqual, value, spec::makeNumber(*type.least)), "its type");
    if (const auto isListed =
            type.is(spec::TypeKind::Enumeration) ? translator.isListed(*value) : std::nullopt)
      givens.push_back({*isListed,
                        {process.place,
                         fmt::format("its type says {}: {}", value->text, spec::toString(type))}});
  };
  if (process.notation == spec::Notation::Sofl) {
    std::vector<const spec::Variable *> variables = process.inputs;
    for (const spec::External &external : process.externals)
      variables.push_back(external.variable);
    for (const spec::Variable *variable : variables)
      forEachField(spec::makeVariable(*variable), addType);
    llvm::append_range(givens, givenByBinding(specification, unit, inputs));
  }
  add(process.pre, "pre");
  for (const spec::ExprPtr &invariant : specification.invariantsOf(process))
    add(invariant, "an invariant");
  for (const auto [index, field, part] : llvm::enumerate(input.shape->fields, input.items)) {
    // The range of what the contract leaves out is only the harness's guess.
    if (!part.term || !isWhole(*part.shape) ||
        !std::ranges::count(unit.bindings, index, &model::BoundInput::field))
      continue;
    const auto shown = [&](model::Word word) {
      return part.shape->isSigned ? std::to_string(static_cast<std::int64_t>(word))
                                  : std::to_string(word);
    };
    givens.push_back(
        {isWithinBounds(*part.shape, *part.term),
         {process.place, fmt::format("the contract keeps {} between {} and {}", field.name,
                                     shown(part.shape->least), shown(part.shape->greatest))}});
  }
  return givens;
}

} // namespace rbt::solve::path
