// From objects to values, and from one type to another.
#include "Linear.h"
#include "Lowering.h"

namespace rbt::spec::acsl {

/// The value modulo 2 to the `bits`, as C converts it.
static ExprPtr wrapped(const ExprPtr &value, unsigned bits, bool isSigned, const Node &node) {
  const ExprPtr bias = makeNumber(isSigned ? Integer{1} << (bits - 1) : 0);
  const ExprPtr low =
      make(Op::BitAnd, intType(),
           {arithmetic(Op::Add, value, bias), makeNumber((Integer{1} << bits) - 1)}, node);
  return worded(arithmetic(Op::Subtract, low, bias), node.text, node.place);
}

Term Lowering::value(Term term, const Node &node) {
  if (!term.object || term.type.is(TermKind::Record))
    return term;
  if (term.count)
    throw NotExecutable("it reads `" + node.text + "`, a set of objects");
  if (term.type.is(TermKind::Array))
    return {pointerTo(*term.type.target), term.expr};
  if (!term.type.isScalar())
    throw NotExecutable("it reads `" + node.text + "`, whose type is not one of C's");
  const ExprPtr load = std::make_shared<Expr>(Expr{.op = Op::Load,
                                                   .type = types.held(term.type),
                                                   .place = node.place,
                                                   .text = node.text,
                                                   .operands = {term.expr},
                                                   .integer = term.type.bytes,
                                                   .initial = term.object == Moment::Before});
  if (!term.bitWidth)
    return {term.type, load};
  const ExprPtr shifted = make(Op::ShiftRight, intType(), {load, makeNumber(term.firstBit)}, node);
  return {term.type, wrapped(shifted, term.bitWidth, term.type.isSigned, node)};
}

ExprPtr Lowering::as(const LogicType &type, const Term &value, const Node &node) {
  if (value.count)
    throw NotExecutable("it uses a set as a value");
  const bool isZero = value.expr->op == Op::Literal && value.expr->integer == 0;
  if (type.is(TermKind::Pointer) && (value.type.is(TermKind::Pointer) || isZero))
    return value.expr->type->isAddress ? value.expr
                                       : makeExpr(Op::Convert, types.held(type), {value.expr},
                                                  value.expr->text, value.expr->place);
  if (type.kind == value.type.kind)
    return value.expr;
  if (type.is(TermKind::Boolean) && value.type.isScalar())
    return makeExpr(Op::NotEqual, boolType(), {value.expr, makeNumber(0, value.expr->type)},
                    value.expr->text, node.place);
  if (type.isNumber() && value.type.kind < type.kind)
    return makeExpr(Op::Convert, types.held({type.kind}), {value.expr}, value.expr->text,
                    node.place);
  static const char *const kinds[] = {"a predicate", "an integer", "a real", "a pointer",
                                      "an array",    "a struct",   "nothing"};
  throw mistakeAt(node.place,
                  "in `" + node.text + "`, " + kinds[static_cast<int>(value.type.kind)] +
                      " stands where " + kinds[static_cast<int>(type.kind)] + " is needed",
                  "type-mismatch");
}

ExprPtr Lowering::integer(const Node &node, const Scope &scope) {
  return as({TermKind::Integer}, value(node, scope), node);
}

Term Lowering::cast(const Node &node, const Scope &scope) {
  const LogicType type = types.of(node.declarations[0].type);
  Term operand = value(node.operands[0], scope);
  if (type.is(TermKind::Pointer) && operand.type.kind != TermKind::Real &&
      operand.type.isScalar()) {
    operand.type = type;
    return operand;
  }
  if (type.isFlag)
    return {type, as(type, truthTerm(as({TermKind::Boolean}, operand, node)), node)};
  if (type.is(TermKind::Real) && type.bytes == sizeof(float))
    return {type, std::make_shared<Expr>(Expr{.op = Op::Convert,
                                              .type = floatType(),
                                              .place = node.place,
                                              .text = node.text,
                                              .operands = {as(type, operand, node)},
                                              .integer = sizeof(float)})};
  if (!type.isScalar())
    throw NotExecutable("it casts to a struct or an array");
  if (!type.is(TermKind::Integer))
    return {type, as(type, operand, node)};
  if (operand.type.is(TermKind::Real)) {
    requireSmall(operand.expr);
    const ExprPtr size =
        make(Op::Floor, intType(), {make(Op::Abs, doubleType(), {operand.expr}, node)}, node);
    const ExprPtr isNegative =
        make(Op::Less, boolType(), {operand.expr, makeNumber(0, doubleType())}, node);
    operand.expr = make(Op::If, intType(),
                        {isNegative, make(Op::Negate, intType(), {size}, node), size}, node);
  }
  if (operand.type.is(TermKind::Real) || operand.type.is(TermKind::Pointer))
    operand.type = {TermKind::Integer};
  const ExprPtr whole = as(type, operand, node);
  const bool fits =
      type.bytes == 0 || (whole->op == Op::Literal && whole->integer >= type.least() &&
                          whole->integer <= type.greatest());
  return {type, fits ? whole : wrapped(whole, 8 * type.bytes, type.isSigned, node)};
}

} // namespace rbt::spec::acsl
