#include "Places.h"

#include "Syntax.h"

#include <algorithm>

namespace rbt::spec::acsl {

using CKind = model::TypeKind;

bool Places::pointsToData(model::TypeId id) const {
  return type(id).kind == CKind::Pointer && type(type(id).target).kind != CKind::Function;
}

Integer Places::elementBytes(const Lvalue &pointer) const {
  return std::max<std::uint64_t>(type(type(pointer.type).target).bytes, 1);
}

void Places::spend() {
  if (--effortLeft < 0)
    throw NotExecutable("its predicates are too large to find the sizes of its buffers in");
}

ExprPtr Places::unfolded(const Expr &call) {
  ExprPtr body = bodyOfCall(call);
  forEachNode(body, [&](const ExprPtr &) { spend(); });
  return body;
}

Linear Places::expand(const ExprPtr &expr) {
  Linear sum(expr);
  for (std::size_t index = 0; index < sum.parts.size();) {
    const Linear::Part part = sum.parts[index];
    const Expr &inner = *part.expr;
    const bool isCall = inner.function && !inner.function->isRecursive;
    if (isCall || (inner.op == Op::Convert && inner.type->isAddress)) {
      sum.add(part.expr, -part.factor)
          .add(isCall ? unfolded(inner) : inner.operands[0], part.factor);
      index = 0;
    } else {
      ++index;
    }
  }
  return sum;
}

/// The scalar at an offset in an object.
std::optional<Lvalue> Places::descend(const Lvalue &object, Integer offset) const {
  const model::Type &whole = type(object.type);
  if (offset < 0 || offset >= whole.bytes || whole.isUnion)
    return std::nullopt;
  if (whole.kind == CKind::Array)
    return descend(object.then("[]", whole.target), offset % type(whole.target).bytes);
  for (const model::Member &member : whole.members)
    if (auto found = descend(object.then(member.name, member.type), offset - member.bitOffset / 8);
        found && !member.bitWidth)
      return found;
  return whole.kind != CKind::Record && offset == 0 ? std::optional(object) : std::nullopt;
}

std::optional<Lvalue> Places::rootOf(const Variable *variable) const {
  const auto input = std::ranges::find(process.inputs, variable);
  if (input != process.inputs.end()) {
    const std::size_t index = input - process.inputs.begin();
    const model::TypeId declared = function.parameters[index].type;
    return Lvalue{index,
                  0,
                  {},
                  type(declared).kind == CKind::LvalueReference ? type(declared).target : declared};
  }
  for (const model::GlobalId id : process.memory.globals)
    if (variable && variable->kind == VariableKind::ProgramConstant &&
        program.globals[id].name == variable->name)
      return Lvalue{std::nullopt, id, {}, program.globals[id].type};
  return std::nullopt;
}

std::optional<Lvalue> Places::objectAt(const Expr &address) const {
  std::optional<Lvalue> root = rootOf(address.variable);
  if (!root || !root->parameter)
    return root;
  const CKind declared = type(function.parameters[*root->parameter].type).kind;
  return declared == CKind::Record || declared == CKind::LvalueReference ? root : std::nullopt;
}

std::optional<Lvalue> Places::objectOf(const ExprPtr &expr) {
  if (expr->op != Op::Load)
    return objectAt(*expr) ? std::nullopt : rootOf(expr->variable);
  const Linear sum = expand(expr->operands[0]);
  std::optional<Lvalue> scalar;
  for (const Linear::Part &part : sum.parts) {
    if (part.factor != 1 || !part.expr->type->isAddress)
      continue;
    if (const auto object = objectAt(*part.expr)) {
      scalar = descend(*object, sum.constant);
    } else if (const auto pointer = objectOf(part.expr); pointer && pointsToData(pointer->type)) {
      const Integer size = elementBytes(*pointer);
      scalar = descend(pointer->then("*", type(pointer->type).target),
                       (sum.constant % size + size) % size);
    }
  }
  return scalar && type(scalar->type).bytes == expr->integer ? scalar : std::nullopt;
}

std::optional<Address> Places::addressOf(const ExprPtr &expr) {
  const Linear sum = expand(expr);
  for (const Linear::Part &part : sum.parts)
    if (const auto pointer = objectOf(part.expr);
        part.factor == 1 && pointer && pointsToData(pointer->type))
      return Address{*pointer, Linear(sum).add(part.expr, -1)};
  return std::nullopt;
}

} // namespace rbt::spec::acsl
