#include "rbt/spec/Constants.h"
#include "rbt/spec/Specification.h"

#include <gtest/gtest.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace rbt::spec {
namespace {

std::string shown(std::optional<Integer> value) { return value ? toString(*value) : "none"; }

/// The left side of `TERM = TERM`, as the checker leaves it.
template <class Look> auto lookAtTerm(const std::string &term, Look look) {
  const std::string text = "process f(x: int) pre (" + term + ") = (" + term + ") end_process";
  const Specification specification = build({{"a.sofl", text}}, false);
  return look(specification.processes[0].pre->operand(0));
}

std::string constantIn(const std::string &term) {
  return lookAtTerm(term, [](const Expr &expr) { return shown(constantInteger(expr)); });
}

TEST(Constants, DivisionTruncatesAndModuloFollowsTheDivisor) {
  EXPECT_EQ(shown(calculate(Op::Divide, -7, 2)), "-3");
  EXPECT_EQ(shown(calculate(Op::Remainder, -7, 2)), "-1");
  EXPECT_EQ(shown(calculate(Op::Modulo, -7, 2)), "1");
  EXPECT_EQ(shown(calculate(Op::Modulo, 7, -2)), "-1");
  EXPECT_EQ(shown(calculate(Op::ShiftRight, -7, 1)), "-4");
}

TEST(Constants, PartialOperatorsHaveNoValueOutsideTheirDomains) {
  for (const Op op : {Op::Divide, Op::Remainder, Op::Modulo})
    EXPECT_EQ(shown(calculate(op, 1, 0)), "none");
  for (const Op op : {Op::Power, Op::ShiftLeft, Op::ShiftRight})
    EXPECT_EQ(shown(calculate(op, 1, -1)), "none");
  EXPECT_EQ(shown(calculate(Op::Union, 1, 1)), "none");
}

TEST(Constants, OnlyAResultThatIsTooLargeOverflows) {
  const Integer half = Integer{1} << 126;
  EXPECT_EQ(calculate(Op::Power, 2, 126), half);
  EXPECT_EQ(shown(calculate(Op::Power, 2, 127)), "none");
  EXPECT_EQ(shown(calculate(Op::Add, half, half)), "none");
  EXPECT_EQ(shown(calculate(Op::Subtract, -half, half)), "none");
  EXPECT_EQ(shown(calculate(Op::Power, -1, half + 1)), "-1");
  EXPECT_EQ(shown(calculate(Op::ShiftLeft, 0, half)), "0");
  EXPECT_EQ(shown(calculate(Op::ShiftRight, -5, half)), "-1");
}

TEST(Constants, WhatIsNotEvaluatedNeedNotBeConstant) {
  EXPECT_EQ(constantIn("if 1 < 2 then 5 else x"), "5");
  EXPECT_EQ(constantIn("2 < 1 and x > 0"), "0");
  EXPECT_EQ(constantIn("2 < 1 => 1 div 0 = 1"), "1");
  EXPECT_EQ(constantIn("1 < 2 and x > 0"), "none");
  EXPECT_EQ(constantIn("0 * x"), "none");
}

TEST(Constants, TheCheckerFoldsWhatIsDefinedAndKeepsItsText) {
  const auto literalIn = [](const std::string &term) {
    return lookAtTerm(term, [](const Expr &expr) {
      return expr.op == Op::Literal ? expr.text + " is " + toString(expr.integer) : "no literal";
    });
  };
  EXPECT_EQ(literalIn("2 ** 10 - 1"), "2 ** 10 - 1 is 1023");
  EXPECT_EQ(literalIn("max(1, 7 mod 4, 2)"), "max(1, 7 mod 4, 2) is 3");
  EXPECT_EQ(literalIn("1 div 0"), "no literal");
  EXPECT_EQ(lookAtTerm("-1.5", [](const Expr &expr) { return expr.real; }), -1.5);
}

TEST(Constants, AValueMustLieInItsShape) {
  const model::ShapeTable shapes{model::integerShape(8, true),
                                 {.kind = model::ShapeKind::Sequence, .maxLength = 2}};
  const auto valueIn = [&](model::ShapeId shape, const std::string &term) {
    return lookAtTerm(term, [&](const Expr &expr) { return constantValue(shapes, shape, expr); });
  };
  EXPECT_EQ(valueIn(0, "-(2 ** 7)"), model::Value{static_cast<model::Word>(-128)});
  EXPECT_EQ(valueIn(0, "2 ** 7"), std::nullopt);
  EXPECT_EQ(valueIn(1, "[1, 1 + 1]"), (model::Value{0, {{1}, {2}}}));
  EXPECT_EQ(valueIn(1, "[1, 2, 3]"), std::nullopt);
}

using llvm::APInt;

/// The operators' definitions, on numbers so wide that nothing wraps.
std::optional<APInt> plainly(Op op, const APInt &a, const APInt &b) {
  const auto number = [&](int value) { return APInt(a.getBitWidth(), value); };
  if ((op >= Op::Divide && op <= Op::Modulo && b.isZero()) ||
      ((op == Op::Power || op == Op::ShiftLeft || op == Op::ShiftRight) && b.isNegative()))
    return std::nullopt;
  // Beyond 200, only a count's parity can matter.
  const unsigned count = b.ugt(200) ? 200 + b[0] : b.getZExtValue();
  APInt power = number(1);
  switch (op) {
  case Op::Negate: return -a;
  case Op::Complement: return ~a;
  case Op::Abs: return a.abs();
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  case Op::Divide: return a.sdiv(b);
  case Op::Remainder: return a.srem(b);
  case Op::Modulo: return a - b * llvm::APIntOps::RoundingSDiv(a, b, APInt::Rounding::DOWN);
  case Op::Power:
    for (unsigned done = 0; done < count && power.isSignedIntN(129); ++done)
      power *= a;
    return power;
  case Op::BitAnd: return a & b;
  case Op::BitOr: return a | b;
  case Op::BitXor: return a ^ b;
  case Op::ShiftLeft: return a.shl(count);
  case Op::ShiftRight: return a.ashr(count);
  case Op::Min: return llvm::APIntOps::smin(a, b);
  case Op::Max: return llvm::APIntOps::smax(a, b);
  case Op::Equal: return number(a == b);
  case Op::NotEqual: return number(a != b);
  case Op::Less: return number(a.slt(b));
  case Op::LessEqual: return number(a.sle(b));
  case Op::Greater: return number(a.sgt(b));
  default: return number(a.sge(b));
  }
}

std::pair<ExprPtr, std::optional<APInt>> randomTerm(std::mt19937 &random, int depth) {
  if (depth == 0) {
    const Integer near = random() % 2 ? 0 : Integer{1} << random() % 127;
    const ExprPtr literal = makeNumber((random() % 3 ? near : -near) + random() % 7 - 3);
    return {literal, APInt(384, literal->text, 10)};
  }
  constexpr Op ops[] = {
      Op::Negate,   Op::Complement, Op::Abs,        Op::Add,     Op::Subtract,    Op::Multiply,
      Op::Divide,   Op::Remainder,  Op::Modulo,     Op::Power,   Op::BitAnd,      Op::BitOr,
      Op::BitXor,   Op::ShiftLeft,  Op::ShiftRight, Op::Min,     Op::Max,         Op::Equal,
      Op::NotEqual, Op::Less,       Op::LessEqual,  Op::Greater, Op::GreaterEqual};
  const std::size_t choice = random() % std::size(ops);
  const bool isUnary = choice < 3;
  const auto left = randomTerm(random, depth - 1);
  const auto right = isUnary ? left : randomTerm(random, static_cast<int>(random() % depth));
  const auto value = left.second && right.second ? plainly(ops[choice], *left.second, *right.second)
                                                 : std::nullopt;
  std::vector operands{left.first, right.first};
  operands.resize(isUnary ? 1 : 2);
  return {folded(makeExpr(ops[choice], intType(), operands, "", {})),
          value && value->abs().isIntN(127) ? value : std::nullopt};
}

TEST(Constants, FoldingAgreesWithPlainEvaluation) {
  std::mt19937 random(12);
  int defined = 0;
  for (int round = 0; round < 5000; ++round) {
    const auto [term, value] = randomTerm(random, 1 + round % 3);
    ASSERT_EQ(shown(constantInteger(*term)), value ? llvm::toString(*value, 10, true) : "none")
        << "round " << round;
    defined += value.has_value();
  }
  EXPECT_GT(defined, 3000);
  EXPECT_LT(defined, 4900);
}

} // namespace
} // namespace rbt::spec
