// The operators that are one C operator or one call of the value library.
#include "Compiler.h"

#include "rbt/model/Literals.h"
#include "rbt/spec/Variants.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

#include <bit>
#include <cmath>
#include <stdexcept>

namespace rbt::oracle {

using spec::Expr;
using spec::ExprPtr;
using spec::Op;
using spec::TypeKind;

static Term literal(const Expr &expr) {
  if (expr.type->is(TypeKind::Real))
    return {model::realLiteral(std::bit_cast<model::Word>(expr.real), false),
            std::signbit(expr.real)};
  if (!isBoxed(*expr.type))
    return integerTerm(expr.integer);
  if (expr.bytes.find('\0') == std::string::npos)
    return fmt::format("rbt_of_string({})", model::stringLiteral(expr.bytes));
  return fmt::format("rbt_of_bytes({}, {})", model::stringLiteral(expr.bytes), expr.bytes.size());
}

/// The library's function for an operator whose operands and result need no boxing.
static const char *libraryFunction(Op op) {
  switch (op) {
  case Op::Range: return "rbt_range";
  case Op::Size: return "rbt_size";
  case Op::Union: return "rbt_union";
  case Op::Intersection: return "rbt_inter";
  case Op::Difference: return "rbt_diff";
  case Op::Tail: return "rbt_tail";
  case Op::Elements: return "rbt_elems";
  case Op::Concatenate: return "rbt_conc";
  case Op::Domain: return "rbt_dom";
  case Op::MapRange: return "rbt_rng";
  case Op::Override: return "rbt_override";
  case Op::DomainTo: return "rbt_domrt";
  case Op::DomainBy: return "rbt_domrb";
  case Op::RangeTo: return "rbt_rngrt";
  case Op::RangeBy: return "rbt_rngrb";
  default: return nullptr;
  }
}

Term Compiler::term(Routine &in, const ExprPtr &expr) {
  if (expr->op == Op::Size && expr->operand(0).op == Op::Domain)
    return applied(in, "rbt_size", expr->operand(0));
  if (const char *function = libraryFunction(expr->op))
    return applied(in, function, *expr);
  if (expr->op >= Op::Negate && expr->op <= Op::Max)
    return expr->type->is(TypeKind::Real) ? realArithmetic(in, *expr)
                                          : integerArithmetic(in, *expr);
  if (expr->op >= Op::Equal && expr->op <= Op::GreaterEqual)
    return comparison(in, expr);
  if (!expr->binders.empty())
    return binding(in, **compiled.insert(expr).first);
  switch (expr->op) {
  case Op::Literal: return literal(*expr);
  case Op::Nil: return {"rbt_nil()"};
  case Op::Variable:
    return expr->variable->observation
               ? unbox(*expr->type, "rbt_as_asked(" + in.read({expr->variable, true}) + ")")
               : in.read({expr->variable, expr->initial});
  case Op::Convert:
  case Op::Wrap:
  case Op::Unwrap: return conversion(in, *expr);
  case Op::And:
  case Op::Or:
  case Op::Implies:
    return mayBeUndecided(expr) ? undecidedConnective(in, expr) : connective(in, *expr);
  case Op::Not:
  case Op::Equivalent: return connective(in, *expr);
  case Op::In:
  case Op::NotIn: return memberOf(in, expr);
  case Op::Subset:
  case Op::ProperSubset: return inclusion(in, expr);
  case Op::SetOf:
  case Op::SequenceOf:
  case Op::MapOf:
  case Op::RecordOf: return display(in, *expr);
  case Op::If: return choice(in, *expr);
  case Op::NoCase:
    return failing(*expr->type, expr->integer == spec::leftOpen
                                    ? "rbt_leave_open()"
                                    : "rbt_undefined(\"no case matches\")");
  case Op::Call: return helperCall(in, *expr);
  case Op::Query: return query(in, *expr);
  case Op::Load:
  case Op::Valid:
  case Op::Preserved: return memory(in, *expr);
  default: return access(in, *expr);
  }
}

std::string Compiler::boxed(Routine &in, const ExprPtr &expr) {
  return box(*expr->type, term(in, expr).code);
}

std::string Compiler::applied(Routine &in, std::string_view function, const Expr &expr) {
  std::string code = term(in, expr.operands[0]).code;
  if (expr.operands.size() == 1)
    return fmt::format("{}({})", function, code);
  for (std::size_t index = 1; index < expr.operands.size(); ++index)
    code = fmt::format("{}({}, {})", function, code, term(in, expr.operands[index]).code);
  return code;
}

// Inside collections nothing changes, since the library compares and unboxes numbers by value.
Term Compiler::conversion(Routine &in, const Expr &expr) {
  const spec::Type &from = *expr.operand(0).type;
  const spec::Type &to = *expr.type;
  // A predicate that is made a value is one atom, whatever it is made of.
  const bool isWhole = from.is(TypeKind::Bool) && to.is(TypeKind::Bool);
  const llvm::SaveAndRestore origin(in.origin, isWhole ? Origin() : in.origin);
  Term value = term(in, expr.operands[0]);
  if (expr.op == Op::Unwrap)
    return unbox(to, "rbt_present(" + value.code + ")");
  if (isBoxed(to))
    return box(from, value.code);
  if (isBoxed(from))
    return unbox(to, value.code);
  if (to.is(TypeKind::Bool))
    return {value.operand() + " != 0", true};
  if (from.is(TypeKind::Real) && !to.is(TypeKind::Real))
    return "rbt_floor(" + value.code + ")";
  if (to.is(TypeKind::Real) && expr.integer == sizeof(float))
    return "(double)(float)" + value.operand();
  return fmt::format("({}){}", representation(to), value.operand());
}

Term Compiler::connective(Routine &in, const Expr &expr) {
  std::vector<std::string> operands;
  operands.reserve(expr.operands.size());
  for (const ExprPtr &operand : expr.operands)
    operands.push_back(condition(in, operand).operand());
  switch (expr.op) {
  case Op::Not: return "!" + operands[0];
  case Op::Implies: return {fmt::format("!{} || {}", operands[0], operands[1]), true};
  case Op::Equivalent: return {fmt::format("!{} == !{}", operands[0], operands[1]), true};
  default: return {fmt::to_string(fmt::join(operands, expr.op == Op::And ? " && " : " || ")), true};
  }
}

Term Compiler::choice(Routine &in, const Expr &expr) {
  const Term test = condition(in, expr.operands[0]);
  const Term first = term(in, expr.operands[1]);
  const Term second = term(in, expr.operands[2]);
  const bool isNarrow = isIntegral(*expr.type) && expr.operand(1).op == Op::Literal;
  return {fmt::format("{} ? {}{} : {}", test.operand(), isNarrow ? "(rbt_int)" : "",
                      first.operand(), second.operand()),
          true};
}

Term Compiler::display(Routine &in, const Expr &expr) {
  std::string arguments = std::to_string(expr.operands.size());
  for (const ExprPtr &operand : expr.operands)
    arguments += ", " + boxed(in, operand);
  switch (expr.op) {
  case Op::SetOf: return "rbt_set(" + arguments + ")";
  case Op::MapOf: return "rbt_map(" + arguments + ")";
  case Op::RecordOf: return fmt::format("rbt_record({}, {})", fieldNames(*expr.type), arguments);
  default:
    return expr.type->isString() ? "rbt_into_string(rbt_sequence(" + arguments + "))"
                                 : "rbt_sequence(" + arguments + ")";
  }
}

Term Compiler::access(Routine &in, const Expr &expr) {
  const std::string whole = term(in, expr.operands[0]).code;
  const std::string number = spec::toString(expr.integer);
  const auto element = [&](std::string_view function, const std::string &more) {
    return unbox(*expr.type, fmt::format("{}({}{})", function, whole, more));
  };
  switch (expr.op) {
  case Op::MinOf: return element("rbt_least", "");
  case Op::MaxOf: return element("rbt_greatest", "");
  case Op::Head: return element("rbt_head", "");
  case Op::Field: return element("rbt_at", ", " + number);
  case Op::Apply: return element("rbt_apply", ", " + boxed(in, expr.operands[1]));
  case Op::Index: {
    const Term index = term(in, expr.operands[1]);
    return element("rbt_at", ", " + (expr.integer ? index.operand() + " - " + number : index.code));
  }
  case Op::SumOf:
    return fmt::format("rbt_{}{}({})", expr.integer == spec::asProduct ? "product" : "sum",
                       expr.type->is(TypeKind::Real) ? "_of_reals" : "", whole);
  case Op::Indices: return "rbt_range(1, rbt_size(" + whole + "))";
  case Op::Slice: {
    const std::string first = term(in, expr.operands[1]).code;
    return fmt::format("rbt_slice({}, {}, {})", whole, first, term(in, expr.operands[2]).code);
  }
  case Op::Modify:
    return fmt::format("rbt_modify({}, {}, {})", whole, number, boxed(in, expr.operands[1]));
  default: throw std::logic_error("the oracle has no code for `" + expr.text + "`");
  }
}

std::string nameOf(const spec::Query &query) {
  return fmt::format("rbt_ask_{}_{}", model::identifierFrom(query.name), query.id);
}

Term Compiler::query(Routine &in, const Expr &expr) {
  if (queries.insert(expr.query).second)
    newQueries.push_back(expr.query);
  std::vector<std::string> arguments;
  arguments.reserve(expr.operands.size());
  for (const ExprPtr &operand : expr.operands)
    arguments.push_back(term(in, operand).code);
  return fmt::format("{}({})", nameOf(*expr.query), fmt::join(arguments, ", "));
}

Term Compiler::memory(Routine &in, const Expr &expr) {
  includes.insert("rbt_memory.h");
  const char *moment = expr.initial ? "RBT_BEFORE" : "RBT_NOW";
  if (expr.op == Op::Valid) {
    const std::string address = term(in, expr.operands[0]).code;
    if (expr.integer == spec::validAndFresh)
      return fmt::format("rbt_fresh({}, {})", address, term(in, expr.operands[1]).code);
    const char *claim = expr.integer == spec::validToWrite  ? "RBT_TO_WRITE"
                        : expr.integer == spec::validToRead ? "RBT_TO_READ"
                                                            : "RBT_AS_GUARD";
    return fmt::format("rbt_valid({}, {}, {}, {})", address, term(in, expr.operands[1]).code, claim,
                       moment);
  }
  if (expr.op == Op::Load && expr.integer <= spec::objectStart)
    return fmt::format("rbt_object_{}({}, {})", expr.integer == spec::objectEnd ? "end" : "start",
                       term(in, expr.operands[0]).code, moment);
  if (expr.op == Op::Load) {
    const char *as = expr.type->is(TypeKind::Real)      ? "real"
                     : expr.type->least.value_or(0) < 0 ? "signed"
                                                        : "unsigned";
    return fmt::format("rbt_load_{}({}, {}, {})", as, term(in, expr.operands[0]).code,
                       spec::toString(expr.integer), moment);
  }
  if (expr.operands.empty())
    return fmt::format("rbt_preserved(0, 0, {})", model::stringLiteral(expr.bytes));
  Routine &frame = begin("assigns", std::nullopt);
  std::vector<std::string> numbers;
  numbers.reserve(expr.operands.size());
  for (const ExprPtr &operand : expr.operands)
    numbers.push_back(term(frame, operand).code);
  frame.line("const rbt_int locations[] = {{{}}};", fmt::join(numbers, ", "));
  frame.line("return rbt_preserved({}, locations, {});", numbers.size() / spec::locationOperands,
             model::stringLiteral(expr.bytes));
  finish(frame, "int", expr.text);
  return in.call(frame);
}

} // namespace rbt::oracle
