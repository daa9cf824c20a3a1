// Atomic predicates. In a target each is an atom, with two outcomes and logged operands.
#include "Compiler.h"

#include <algorithm>
#include <array>

namespace rbt::oracle {

using model::AtomOperator;
using model::OperandKind;
using spec::Expr;
using spec::ExprPtr;
using spec::Op;
using spec::TypeKind;

static OperandKind operandKind(const spec::Type &type) {
  if (type.isAddress)
    return OperandKind::Pointer;
  if (type.is(TypeKind::Real))
    return OperandKind::Real;
  return type.isString() ? OperandKind::Bytes : OperandKind::Signed;
}

static bool isConstant(const ExprPtr &expr) {
  bool varies = false;
  spec::forEachNode(expr, [&](const ExprPtr &node) { varies |= node->op == Op::Variable; });
  return !varies;
}

static void noteLeaf(model::Atom &atom, const Expr &leaf) {
  if (leaf.op == Op::Variable && leaf.variable->kind != spec::VariableKind::Bound &&
      std::ranges::count(atom.inputs, leaf.variable->name) == 0)
    atom.inputs.push_back(leaf.variable->name);
  if (leaf.op != Op::Literal)
    return;
  if (leaf.type->is(TypeKind::Real))
    atom.reals.push_back(leaf.real);
  else if (isBoxed(*leaf.type))
    atom.strings.push_back(leaf.bytes);
  else
    atom.integers.push_back(static_cast<std::int64_t>(leaf.integer));
}

static model::Atom describeAtom(const ExprPtr &expr, AtomOperator op, OperandKind operands) {
  model::Atom atom{.op = op, .operands = operands, .place = expr->place, .text = expr->text};
  if (operands != OperandKind::Opaque) {
    atom.bits = operands == OperandKind::Bytes ? 8 : 64;
    atom.leftText = expr->operand(0).text;
    atom.rightText = expr->operand(1).text;
    atom.leftIsConstant = isConstant(expr->operands[0]);
    atom.rightIsConstant = isConstant(expr->operands[1]);
  }
  spec::forEachNode(expr, [&](const ExprPtr &node) { noteLeaf(atom, *node); });
  return atom;
}

std::string Compiler::atomOf(Routine &in, const ExprPtr &expr, AtomOperator op,
                             OperandKind operands, bool hasDistance) {
  const auto [entry, isNew] = atoms.try_emplace(expr, probes->atoms.size());
  const model::AtomId id = entry->second;
  if (isNew) {
    model::Atom atom = describeAtom(expr, op, operands);
    atom.origin = *in.origin;
    model::Probe outcome{.kind = model::ProbeKind::ContractBranch,
                         .place = expr->place,
                         .text = expr->text,
                         .label = "true",
                         .atom = id};
    atom.whenTrue = addProbe(in, outcome);
    outcome.label = "false";
    atom.whenFalse = addProbe(in, outcome);
    probes->atoms.push_back(atom);
    if (hasDistance)
      probes->atoms.push_back({.op = AtomOperator::GreaterEqual,
                               .operands = OperandKind::Signed,
                               .origin = atom.origin,
                               .bits = 64,
                               .place = atom.place,
                               .text = atom.text,
                               .inputs = atom.inputs});
  }
  const model::Atom &atom = probes->atoms[id];
  in.atoms.insert({id, id + hasDistance});
  in.probes.insert({atom.whenTrue, atom.whenFalse});
  return fmt::format("{}, {}", id, atom.whenTrue);
}

Term Compiler::condition(Routine &in, const ExprPtr &expr) {
  Term code = term(in, expr);
  const bool hasOwnAtoms = (expr->op >= Op::Not && expr->op <= Op::NotIn) || expr->op == Op::If ||
                           expr->op == Op::Let || expr->op == Op::Subset ||
                           expr->op == Op::ProperSubset;
  if (!in.origin || hasOwnAtoms || expr->op == Op::Literal)
    return code;
  return fmt::format("rbt_truth({}, {})",
                     atomOf(in, expr, AtomOperator::NotEqual, OperandKind::Opaque), code.code);
}

Term Compiler::comparison(Routine &in, const ExprPtr &expr) {
  static constexpr std::array signs{"==", "!=", "<", "<=", ">", ">="};
  const int index = static_cast<int>(expr->op) - static_cast<int>(Op::Equal);
  const spec::Type &type = *expr->operand(0).type;
  const auto sideAt = [&](int side) {
    Term value = term(in, expr->operands[side]);
    if (!traced.contains(expr->operand(1 - side).variable))
      return value;
    return Term(
        fmt::format("rbt_{}landmark({})", type.is(TypeKind::Real) ? "real_" : "", value.code));
  };
  const Term left = sideAt(0);
  const Term right = sideAt(1);
  if (in.origin) {
    const bool hasDistance = expr->op == Op::NotEqual && type.isCollection() && !type.isString();
    const char *function = hasDistance               ? "rbt_unequal_atom"
                           : isBoxed(type)           ? "rbt_value_atom"
                           : type.is(TypeKind::Real) ? "rbt_real"
                           : type.isAddress          ? "rbt_address_atom"
                                                     : "rbt_integer_atom";
    const std::string atom =
        atomOf(in, expr, static_cast<AtomOperator>(index), operandKind(type), hasDistance);
    return fmt::format("{}({}, {}, {}, {})", function, atom, index, left.code, right.code);
  }
  if (!isBoxed(type))
    return {fmt::format("{} {} {}", left.operand(), signs[index], right.operand()), true};
  if (expr->op > Op::NotEqual)
    return {fmt::format("rbt_compare({}, {}) {} 0", left.code, right.code, signs[index]), true};
  return fmt::format("{}rbt_equal({}, {})", index ? "!" : "", left.code, right.code);
}

// A range is never built, and `elems(s)` and `dom(m)` are searched as they are.
Term Compiler::memberOf(Routine &in, const ExprPtr &expr) {
  const ExprPtr &element = expr->operands[0];
  ExprPtr set = expr->operands[1];
  const bool isNegated = expr->op == Op::NotIn;
  if (set->op == Op::Range && isIntegral(*element->type)) {
    const ExprPtr inside =
        spec::conjunction({spec::makeRelation(Op::GreaterEqual, element, set->operands[0]),
                           spec::makeRelation(Op::LessEqual, element, set->operands[1])});
    const Term code = term(in, inside);
    return isNegated ? Term("!" + code.operand()) : code;
  }
  if (set->op == Op::Elements || set->op == Op::Domain)
    set = set->operands[0];
  const std::string sought = boxed(in, element);
  const std::string collection = term(in, set).code;
  if (!in.origin)
    return fmt::format("{}rbt_contains({}, {})", isNegated ? "!" : "", collection, sought);
  const std::string atom =
      atomOf(in, expr, isNegated ? AtomOperator::NotEqual : AtomOperator::Equal,
             operandKind(*element->type), true);
  return fmt::format("rbt_member_atom({}, {:d}, {}, {})", atom, isNegated, sought, collection);
}

Term Compiler::inclusion(Routine &in, const ExprPtr &expr) {
  const bool isProper = expr->op == Op::ProperSubset;
  if (!in.origin)
    return applied(in, isProper ? "rbt_psubset" : "rbt_subset", *expr);
  const std::string part = term(in, expr->operands[0]).code;
  const std::string whole = term(in, expr->operands[1]).code;
  const std::string atom = atomOf(in, expr, AtomOperator::Equal, OperandKind::Signed, true);
  return fmt::format("rbt_subset_atom({}, {:d}, {}, {})", atom, isProper, part, whole);
}

} // namespace rbt::oracle
