// Integers are 128 bits wide. An operation is C's own where its result is known to fit, and
// otherwise the library's, which notices an overflow.
#include "Compiler.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::oracle {

using spec::Expr;
using spec::Op;

constexpr unsigned fullWidth = 128;
constexpr unsigned boxedWidth = 96;
constexpr unsigned programWidth = 65;

static unsigned widthOf(spec::Integer value) {
  unsigned bits = 1;
  for (value = value < 0 ? ~value : value; value != 0; value >>= 1)
    ++bits;
  return bits;
}

// It can exceed the full width, for an operation that may overflow.
unsigned Compiler::width(const Expr &expr) const {
  unsigned widest = 0;
  unsigned total = 0;
  const auto measureOperands = [&] {
    for (const spec::ExprPtr &operand : expr.operands) {
      const unsigned bits = std::min(width(*operand), fullWidth);
      widest = std::max(widest, bits);
      total += bits;
    }
  };
  switch (expr.op) {
  case Op::Literal: return widthOf(expr.integer);
  case Op::Variable:
    if (expr.variable->kind != spec::VariableKind::Bound)
      return programWidth;
    return widths.contains(expr.variable) ? widths.at(expr.variable) : fullWidth;
  case Op::Size:
  case Op::Load: return programWidth;
  case Op::Index:
  case Op::Field:
  case Op::Apply:
  case Op::Head:
  case Op::MinOf:
  case Op::MaxOf:
  case Op::Unwrap: return boxedWidth;
  case Op::Negate:
  case Op::Abs:
  case Op::Add:
  case Op::Subtract:
  case Op::Divide:
  case Op::Remainder:
  case Op::Modulo:
  case Op::Min:
  case Op::Max:
  case Op::Range:
    measureOperands();
    return widest + std::max<std::size_t>(expr.operands.size(), 2) - 1;
  case Op::Multiply: measureOperands(); return total;
  default: return fullWidth;
  }
}

Term Compiler::infix(Routine &in, std::string_view sign, const Expr &expr) {
  std::vector<std::string> operands;
  operands.reserve(expr.operands.size());
  for (const spec::ExprPtr &operand : expr.operands)
    operands.push_back(term(in, operand).operand());
  const bool startsNarrow = isIntegral(*expr.type) && expr.operand(0).op == Op::Literal &&
                            (operands.size() == 1 || expr.operand(1).op == Op::Literal);
  if (startsNarrow)
    operands[0].insert(0, "(rbt_int)");
  if (operands.size() == 1)
    return {fmt::format("{}{}", sign, operands[0]), true};
  return {fmt::to_string(fmt::join(operands, fmt::format(" {} ", sign))), true};
}

Term Compiler::wrapping(Routine &in, const spec::ExprPtr &expr) {
  const char *sign = expr->op == Op::Add        ? " + "
                     : expr->op == Op::Subtract ? " - "
                     : expr->op == Op::Multiply ? " * "
                                                : nullptr;
  if (!sign)
    return "(rbt_bits)" + term(in, expr).operand();
  std::vector<std::string> operands;
  operands.reserve(expr->operands.size());
  for (const spec::ExprPtr &operand : expr->operands)
    operands.push_back(wrapping(in, operand).operand());
  return {fmt::to_string(fmt::join(operands, sign)), true};
}

Term Compiler::integerArithmetic(Routine &in, const Expr &expr) {
  const auto checked = [&](std::string_view sign, std::string_view function) {
    return width(expr) <= fullWidth ? infix(in, sign, expr) : Term(applied(in, function, expr));
  };
  switch (expr.op) {
  case Op::Negate: return checked("-", "rbt_negate");
  case Op::Add: return checked("+", "rbt_add");
  case Op::Subtract: return checked("-", "rbt_subtract");
  case Op::Multiply: return checked("*", "rbt_multiply");
  case Op::BitAnd:
    // A cast to a C type needs only the low bits, however wide the whole is.
    if (const Expr &mask = expr.operand(1); expr.operands.size() == 2 && mask.op == Op::Literal &&
                                            mask.integer >= 0 && width(expr.operand(0)) > fullWidth)
      return {fmt::format("(rbt_int){} & {}", wrapping(in, expr.operands[0]).operand(),
                          integerTerm(mask.integer).operand()),
              true};
    return infix(in, "&", expr);
  case Op::BitOr: return infix(in, "|", expr);
  case Op::BitXor: return infix(in, "^", expr);
  case Op::Complement: return infix(in, "~", expr);
  case Op::Divide: return applied(in, "rbt_divide", expr);
  case Op::Remainder: return applied(in, "rbt_rem", expr);
  case Op::Modulo: return applied(in, "rbt_mod", expr);
  case Op::Power: return applied(in, "rbt_power", expr);
  case Op::ShiftLeft: return applied(in, "rbt_shift_left", expr);
  case Op::ShiftRight: return applied(in, "rbt_shift_right", expr);
  case Op::Abs: return applied(in, "rbt_abs", expr);
  case Op::Floor: return applied(in, "rbt_floor", expr);
  default: return applied(in, expr.op == Op::Min ? "rbt_min" : "rbt_max", expr);
  }
}

Term Compiler::realArithmetic(Routine &in, const Expr &expr) {
  switch (expr.op) {
  case Op::Negate:
  case Op::Subtract: return infix(in, "-", expr);
  case Op::Add: return infix(in, "+", expr);
  case Op::Multiply: return infix(in, "*", expr);
  case Op::Divide:
    return expr.type->finite ? Term(applied(in, "rbt_divide_reals", expr)) : infix(in, "/", expr);
  case Op::Remainder: return applied(in, "__builtin_fmod", expr);
  case Op::Modulo: return applied(in, "rbt_mod_reals", expr);
  case Op::Power: return applied(in, "__builtin_pow", expr);
  case Op::Abs: return applied(in, "__builtin_fabs", expr);
  default: return applied(in, expr.op == Op::Min ? "__builtin_fmin" : "__builtin_fmax", expr);
  }
}

} // namespace rbt::oracle
