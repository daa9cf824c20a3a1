// Pointers, objects and ranges of them.
#include "Linear.h"
#include "Lowering.h"
#include "rbt/spec/Variants.h"

#include <algorithm>

namespace rbt::spec::acsl {

/// The count of a range with no end: more than any object has.
constexpr Integer endless = Integer{1} << 40;

static ExprPtr times(const ExprPtr &count, std::uint64_t bytes) {
  return arithmetic(Op::Multiply, count, makeNumber(bytes));
}

std::optional<Term> Lowering::global(const std::string &name, const Scope &scope) {
  std::optional<model::GlobalId> found;
  for (model::GlobalId id = 0; id < program.globals.size(); ++id) {
    const model::Global &candidate = program.globals[id];
    if (candidate.name == name &&
        (candidate.source == scope.source || (!found && candidate.isExternal)))
      found = id;
  }
  if (!found)
    return std::nullopt;
  const LogicType type = types.of(program.globals[*found].type);
  if (type.bytes == 0)
    throw NotExecutable("the size of " + name + " is not known");
  const Variable *&address = globals[*found];
  if (!address)
    address =
        &specification.addVariable(name, VariableKind::ProgramConstant, types.held(pointerTo(type)),
                                   program.globals[*found].place);
  return Term{type, makeVariable(*address), scope.here};
}

Term Lowering::range(const Node &node, const Scope &scope, const LogicType &indexed) {
  const auto end = [&](int side, Integer omitted) {
    const Node &written = node.operands[side];
    return written.kind == Node::Kind::Omitted ? makeNumber(omitted) : integer(written, scope);
  };
  const ExprPtr low = end(0, 0);
  const ExprPtr high =
      end(1, indexed.is(TermKind::Array) ? Integer{indexed.bytes / indexed.target->stride()} - 1
                                         : endless);
  requireSmall(low);
  Linear count = Linear(high).add(low, -1);
  ++count.constant;
  return {.type = {TermKind::Integer}, .expr = low, .count = count.dividedBy(1)};
}

Term Lowering::offset(const Term &pointer, const Term &index, Op op, const Node &node) {
  const std::uint64_t stride = pointer.type.target->stride();
  if (index.type.is(TermKind::Pointer) && op == Op::Subtract) {
    const ExprPtr bytes =
        arithmetic(op, as(pointer.type, pointer, node), as(pointer.type, index, node));
    return {{TermKind::Integer},
            worded(arithmetic(Op::Divide, bytes, makeNumber(stride)), node.text, node.place)};
  }
  if (index.count && (pointer.count || op == Op::Subtract))
    throw NotExecutable("it has a range of ranges");
  const ExprPtr bytes = times(as({TermKind::Integer}, {index.type, index.expr}, node), stride);
  Term moved = pointer;
  moved.expr = make(op, types.held(pointer.type), {pointer.expr, bytes}, node);
  if (index.count) {
    moved.count = index.count;
    moved.stride = stride;
  }
  return moved;
}

Term Lowering::pointee(const Term &pointer, const Node &node, const Scope &scope) {
  if (!pointer.type.is(TermKind::Pointer))
    throw mistakeAt(node.place, "`" + node.text + "` needs a pointer or an array", "type-mismatch");
  return {*pointer.type.target, pointer.expr, scope.here, pointer.count, pointer.stride};
}

Term Lowering::subscript(const Node &node, const Scope &scope) {
  const Term whole = term(node.operands[0], scope);
  const Node &written = node.operands[1];
  const bool isArray = whole.type.is(TermKind::Array);
  Term pointer =
      isArray ? Term{pointerTo(*whole.type.target), whole.expr, {}, whole.count, whole.stride}
              : value(whole, node.operands[0]);
  Term element = pointee(pointer, node, scope);
  const Term index =
      written.kind == Node::Kind::Range ? range(written, scope, whole.type) : value(written, scope);
  const bool takesWholeRows = isArray && whole.count && index.count &&
                              index.count->op == Op::Literal &&
                              index.count->integer * element.type.bytes == whole.type.bytes;
  if (takesWholeRows)
    return whole;
  element = pointee(offset(pointer, index, Op::Add, node), node, scope);
  if (isArray)
    element.object = whole.object;
  return element;
}

Term Lowering::member(Term record, const FoundMember &found) {
  record.type = types.of(found.type);
  const std::uint64_t unitBits = found.bitWidth ? 8 * record.type.stride() : 8;
  record.firstBit = found.bitOffset % unitBits;
  record.bitWidth = found.bitWidth;
  if (record.firstBit + record.bitWidth > unitBits)
    throw NotExecutable("it reads a packed bit-field");
  record.expr =
      arithmetic(Op::Add, record.expr, makeNumber((found.bitOffset - record.firstBit) / 8));
  return record;
}

Term Lowering::member(const Node &node, const Scope &scope) {
  const Term record = term(node.operands[0], scope);
  if (!record.type.is(TermKind::Record))
    throw mistakeAt(node.place, "`" + node.text + "` needs a struct or a union", "type-mismatch");
  if (const auto found = types.member(record.type.record, node.word))
    return member(record, *found);
  const model::Type &type = program.types[record.type.record];
  if (!type.isComplete || ghostWords.contains(node.word))
    throw NotExecutable("the member " + node.word + " is a ghost, or its struct is opaque");
  std::vector<std::string> names;
  names.reserve(type.members.size());
  for (const model::Member &candidate : type.members)
    names.push_back(candidate.name);
  throw mistakeAt(node.place,
                  type.name + " has no member '" + node.word + "'" + suggestion(node.word, names),
                  "unknown-name");
}

void Lowering::addLocation(const Node &node, const Scope &scope, std::vector<ExprPtr> &operands) {
  if (node.kind == Node::Kind::Set) {
    for (const Node &part : node.operands)
      addLocation(part, scope, operands);
    return;
  }
  const bool isOutsideTheView =
      node.word.starts_with("__fc_") || node.text.find("__errno_location") != std::string::npos;
  if (node.word == "\\nothing" || node.word == "\\empty" || node.word == "\\result" ||
      node.word == "\\exit_status" || isOutsideTheView || isOnlyOfGhosts(node, scope))
    return;
  const Term location = term(node, scope);
  // A parameter is the function's own copy.
  if (!location.object)
    return;
  const Integer mask =
      location.bitWidth ? ((Integer{1} << location.bitWidth) - 1) << location.firstBit : -1;
  operands.insert(operands.end(),
                  {location.expr, makeNumber(location.type.stride()),
                   location.count ? location.count : makeNumber(1),
                   makeNumber(location.count ? location.stride : 1), makeNumber(mask)});
}

std::vector<std::pair<ExprPtr, ExprPtr>> Lowering::extents(const Node &node, const Scope &scope) {
  std::vector<std::pair<ExprPtr, ExprPtr>> all;
  if (node.kind == Node::Kind::Set) {
    for (const Node &part : node.operands)
      std::ranges::move(extents(part, scope), std::back_inserter(all));
    return all;
  }
  const Term pointer = value(node, scope);
  const std::uint64_t size = pointee(pointer, node, scope).type.stride();
  Linear bytes(makeNumber(size));
  if (pointer.count)
    bytes.add(pointer.count, pointer.stride).constant -= pointer.stride;
  const ExprPtr address = as(pointer.type, {pointer.type, pointer.expr}, node);
  requireSmall(address);
  requireSmall(bytes.dividedBy(1));
  return {{address, bytes.dividedBy(1)}};
}

static Node *firstRangeIn(Node &node) {
  for (Node &operand : node.operands)
    if (Node *found = operand.kind == Node::Kind::Range ? &operand : firstRangeIn(operand))
      return found;
  return nullptr;
}

/// Pointers that are not evenly spaced, as in `m[0 .. rows - 1] + (0 .. columns - 1)`, are taken
/// for each index of their first range. Null if there is none with two ends.
ExprPtr Lowering::validForEach(Node node, Scope scope) {
  Node *indices = firstRangeIn(node);
  if (!indices || std::ranges::count(indices->operands, Node::Kind::Omitted, &Node::kind) > 0)
    return nullptr;
  const ExprPtr low = integer(indices->operands[0], scope),
                high = integer(indices->operands[1], scope);
  const std::string name = "index " + std::to_string(scope.names.size());
  const Variable &index = bind({{"integer", 0, node.place}, name}, scope);
  *indices = {.kind = Node::Kind::Name, .word = name, .text = name, .place = node.place};
  return overRange(Op::ForAll, index, low, high, valid(node, scope), node);
}

ExprPtr Lowering::valid(const Node &node, const Scope &scope) {
  const Integer variant = node.word == "\\valid"         ? validToWrite
                          : node.word == "\\valid_guard" ? validAsGuard
                                                         : validToRead;
  std::vector<ExprPtr> parts;
  try {
    for (const auto &[address, bytes] : extents(node.operands[0], scope))
      parts.push_back(std::make_shared<Expr>(Expr{.op = Op::Valid,
                                                  .type = boolType(),
                                                  .place = node.place,
                                                  .text = node.text,
                                                  .operands = {address, bytes},
                                                  .integer = variant,
                                                  .initial = scope.here == Moment::Before}));
  } catch (const NotExecutable &) {
    if (ExprPtr each = validForEach(node, scope))
      return each;
    throw;
  }
  return conjunction(parts);
}

ExprPtr Lowering::fresh(const Node &node, const Scope &scope) {
  const auto isAt = [&](std::size_t index, Moment moment) {
    const auto label = scope.labels.find(node.labels[index]);
    return label != scope.labels.end() && label->second == moment;
  };
  if (node.labels.empty()
          ? scope.here != Moment::Now || !scope.labels.contains("Old")
          : node.labels.size() != 2 || !isAt(0, Moment::Before) || !isAt(1, Moment::Now))
    throw NotExecutable("\\fresh is known only from before the call to after it");
  return std::make_shared<Expr>(
      Expr{.op = Op::Valid,
           .type = boolType(),
           .place = node.place,
           .text = node.text,
           .operands = {as(pointerTo({TermKind::Void}), value(node.operands[0], scope), node),
                        integer(node.operands[1], scope)},
           .integer = validAndFresh});
}

Term Lowering::extentOfObject(const Node &node, const Scope &scope) {
  const LogicType bytes = pointerTo({TermKind::Integer, 1});
  const ExprPtr address = as(bytes, value(node.operands[0], scope), node);
  requireSmall(address);
  const auto limit = [&](Integer which) {
    return std::make_shared<Expr>(Expr{.op = Op::Load,
                                       .type = types.held(bytes),
                                       .place = node.place,
                                       .text = node.text,
                                       .operands = {address},
                                       .integer = which,
                                       .initial = scope.here == Moment::Before});
  };
  if (node.word == "\\base_addr")
    return {bytes, limit(objectStart)};
  return {{TermKind::Integer},
          make(Op::Subtract, intType(), {limit(objectEnd), limit(objectStart)}, node)};
}

ExprPtr Lowering::separated(const Node &node, const Scope &scope) {
  using Extent = std::pair<ExprPtr, ExprPtr>;
  const auto isEmpty = [&](const Extent &range) {
    return range.second->op == Op::Literal
               ? makeBool(range.second->integer <= 0)
               : make(Op::LessEqual, boolType(), {range.second, makeNumber(0)}, node);
  };
  const auto precedes = [&](const Extent &first, const Extent &second) {
    const ExprPtr end = make(Op::Add, first.first->type, {first.first, first.second}, node);
    return make(Op::LessEqual, boolType(), {end, second.first}, node);
  };
  std::vector<Extent> earlier;
  std::vector<ExprPtr> pairs;
  for (const Node &operand : node.operands) {
    const std::vector<Extent> own = extents(operand, scope);
    if (earlier.size() + own.size() > 32)
      throw NotExecutable("it separates more than 32 ranges");
    for (const Extent &left : earlier)
      for (const Extent &right : own)
        pairs.push_back(disjunction(
            {isEmpty(left), isEmpty(right), precedes(left, right), precedes(right, left)}));
    earlier.insert(earlier.end(), own.begin(), own.end());
  }
  // As a value, so that where the allocator puts two objects makes no goal.
  return make(Op::Convert, boolType(), {conjunction(pairs)}, node);
}

} // namespace rbt::spec::acsl
