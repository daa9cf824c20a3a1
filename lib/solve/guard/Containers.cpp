// Operators on sets, sequences and maps.
#include "Evaluator.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::solve::guard {
namespace {

using spec::ExprPtr;
using spec::Op;

/// Without a bound, a longer range is left to Z3's quantifiers.
constexpr spec::Integer longestListedRange = 64;

Value joined(Value first, const Value &second) {
  llvm::append_range(first.runs, second.runs);
  first.handle.reset();
  first.isDistinct &= second.isDistinct;
  first.isOrdered = false;
  return first;
}

Value subsequence(Run run, const Term &skipped, const Term &count) {
  if (const auto known = integerOf(skipped); known && *known > 0 && run.capacity)
    *run.capacity -= std::min<spec::Integer>(*known, *run.capacity);
  run.count = select(isBelow(count, integer(count.ctx(), 0)), integer(count.ctx(), 0), count);
  run.at = [at = run.at, skipped](const Term &index) { return at(add(index, skipped)); };
  return {.form = Value::Form::Sequence, .runs = {run}};
}

} // namespace

Value Evaluator::display(const ExprPtr &expr, const Values &operands, const Scope &scope) {
  if (expr->op == Op::RecordOf)
    return recordValue(operands);
  if (expr->op == Op::Range)
    return range(operands[0].term(), operands[1].term(), scope);
  const bool isMap = expr->op == Op::MapOf;
  std::vector<Slot> slots;
  for (std::size_t index = 0; index < operands.size(); index += isMap ? 2 : 1)
    slots.push_back({encoding.truth(true), isMap
                                               ? recordValue({operands[index], operands[index + 1]})
                                               : operands[index]});
  if (isMap)
    return mapOf(std::move(slots));
  return expr->op == Op::SetOf ? encoding.setOf(std::move(slots)) : encoding.sequenceOf(slots);
}

Value Evaluator::range(const Term &first, const Term &last, const Scope &scope) {
  Run run{select(isBelow(last, first), encoding.number(0),
                 add(subtract(last, first), encoding.number(1))),
          std::nullopt, [this, first](const Term &index) {
            return Slot{encoding.truth(true), scalarValue(add(first, index))};
          }};
  run.first = first;
  const auto count = integerOf(run.count);
  if (count && *count <= (encoding.bound ? model::unboundedLength : longestListedRange)) {
    run.capacity = *count;
  } else if (encoding.bound) {
    run.capacity = std::max(encoding.widest, *encoding.bound) + 1;
    run.fits = implies(scope.path, isAtMost(run.count, encoding.number(*run.capacity)));
  }
  return {.form = Value::Form::Set, .runs = {run}};
}

Value Evaluator::filtered(const Value &set, const std::function<Term(const Value &)> &keeps) {
  const auto change = [keeps](Slot slot) {
    slot.isPresent = both(slot.isPresent, keeps(slot.item));
    return slot;
  };
  return encoding.transformed(set, change, false);
}

Value Evaluator::setOperator(const ExprPtr &expr, const Values &operands, const Scope &scope) {
  const Value &first = operands[0];
  if (expr->op == Op::Size) {
    if (const auto size = encoding.sizeOf(first))
      return scalarValue(*size);
    const Term size = opaque(expr, scope).term();
    Term room = encoding.number(0);
    for (const Run &run : first.runs)
      room = add(room, run.count);
    encoding.facts.push_back(both(isSame(encoding.isEmpty(first), isSame(size, encoding.number(0))),
                                  0 <= size && size <= room));
    return scalarValue(size);
  }
  const auto within = [this](const Value &set, bool wanted) {
    return [this, set, wanted](const Value &item) {
      const Term isThere = encoding.contains(set, item);
      return wanted ? isThere : negate(isThere);
    };
  };
  if (expr->op == Op::Union)
    return joined(first, filtered(operands[1], within(first, false)));
  return filtered(first, within(operands[1], expr->op == Op::Intersection));
}

Value Evaluator::elementAt(const ExprPtr &expr, const Run &run, const Term &index,
                           const Scope &scope) {
  requireThat(both(isAtMost(encoding.number(0), index), isBelow(index, run.count)), expr, scope);
  return run.capacity == 0 ? anyValue(*expr->type) : run.at(index).item;
}

Value Evaluator::concatenate(const Value &left, const Value &right) {
  const Run &first = left.run();
  const Run &second = right.run();
  if (first.capacity == 0 || second.capacity == 0)
    return first.capacity == 0 ? right : left;
  Run whole{add(first.count, second.count), std::nullopt, [this, first, second](const Term &index) {
              return Slot{encoding.truth(true),
                          encoding.choose(isBelow(index, first.count), first.at(index).item,
                                          second.at(subtract(index, first.count)).item)};
            }};
  if (first.capacity && second.capacity)
    whole.capacity = *first.capacity + *second.capacity;
  return {.form = Value::Form::Sequence, .runs = {whole}};
}

Value Evaluator::sequenceOperator(const ExprPtr &expr, const Values &operands, const Scope &scope) {
  const Run &run = operands[0].run();
  const Term one = encoding.number(1);
  switch (expr->op) {
  case Op::Head: return elementAt(expr, run, encoding.number(0), scope);
  case Op::Index:
    return elementAt(expr, run, subtract(operands[1].term(), encoding.number(expr->integer)),
                     scope);
  case Op::Tail:
    requireThat(isAtMost(one, run.count), expr, scope);
    return subsequence(run, one, subtract(run.count, one));
  case Op::Slice: {
    const Term &first = operands[1].term();
    const Term &last = operands[2].term();
    requireThat(either(isBelow(last, first), both(isAtMost(one, first), isAtMost(last, run.count))),
                expr, scope);
    return subsequence(run, subtract(first, one), add(subtract(last, first), one));
  }
  case Op::Elements:
    return {.form = Value::Form::Set, .runs = {run}, .isDistinct = false, .isOrdered = false};
  case Op::Indices: {
    Value indices = range(one, run.count, scope);
    indices.runs[0].capacity = run.capacity;
    indices.runs[0].fits.reset();
    return indices;
  }
  default: break;
  }
  Value whole = operands[0];
  for (const Value &next : llvm::drop_begin(operands))
    whole = concatenate(whole, next);
  return whole;
}

Value Evaluator::projection(const Value &map, std::size_t side) {
  Value set = encoding.transformed(map, [side](Slot slot) {
    return Slot{slot.isPresent, std::move(slot.item.fields.at(side))};
  });
  set.isDistinct &= side == 0;
  set.isOrdered &= side == 0;
  return set;
}

Value Evaluator::mapOf(std::vector<Slot> pairs) {
  for (std::size_t index = 0; index < pairs.size(); ++index)
    for (const Slot &later : llvm::drop_begin(pairs, index + 1))
      pairs[index].isPresent =
          both(pairs[index].isPresent,
               negate(both(later.isPresent,
                           encoding.areEqual(later.item.fields[0], pairs[index].item.fields[0]))));
  Value map = encoding.setOf(std::move(pairs));
  map.isDistinct = true;
  return map;
}

Value Evaluator::mapOperator(const ExprPtr &expr, const Values &operands, const Scope &scope) {
  const auto restricted = [&](const Value &map, std::size_t side, const Value &set, bool keeps) {
    return filtered(map, [this, side, set, keeps](const Value &pair) {
      const Term isListed = encoding.contains(set, pair.fields[side]);
      return keeps ? isListed : negate(isListed);
    });
  };
  switch (expr->op) {
  case Op::Domain: return projection(operands[0], 0);
  case Op::MapRange: return projection(operands[0], 1);
  case Op::Override:
    return joined(restricted(operands[0], 0, projection(operands[1], 0), false), operands[1]);
  case Op::DomainTo:
  case Op::DomainBy: return restricted(operands[1], 0, operands[0], expr->op == Op::DomainTo);
  case Op::RangeTo:
  case Op::RangeBy: return restricted(operands[0], 1, operands[1], expr->op == Op::RangeTo);
  default:
    return pick(
        expr, scope, operands[0],
        [&](const Slot &pair) { return encoding.areEqual(pair.item.fields[0], operands[1]); },
        [](const Slot &pair) { return pair.item.fields[1]; });
  }
}

Value Evaluator::pick(const ExprPtr &expr, const Scope &scope, const Value &collection,
                      const Encoding::Test &test,
                      const std::function<Value(const Slot &)> &result) {
  if (const auto slots = encoding.slotsOf(collection)) {
    Value found = anyValue(*expr->type);
    Term exists = encoding.truth(false);
    for (const Slot &slot : llvm::reverse(*slots)) {
      const Term passes = both(slot.isPresent, test(slot));
      found = exists.is_false() ? result(slot) : encoding.choose(passes, result(slot), found);
      exists = either(exists, passes);
    }
    requireThat(exists, expr, scope);
    return found;
  }
  const Term exists = encoding.some(collection, test);
  requireThat(exists, expr, scope);
  Value found = opaque(expr, scope);
  const Term isFound = encoding.some(collection, [&](const Slot &slot) {
    return both(test(slot), encoding.areEqual(result(slot), found));
  });
  encoding.facts.push_back(implies(exists, isFound));
  return found;
}

Value Evaluator::aggregate(const ExprPtr &expr, const Value &numbers, const Scope &scope) {
  const bool isReal = expr->type->is(spec::TypeKind::Real);
  if (expr->op == Op::SumOf) {
    const auto slots = encoding.distinctSlots(numbers);
    if (!slots || (isReal && !encoding.bound))
      return opaque(expr, scope);
    Value sum = anyValue(*expr->type);
    for (const Slot &slot : *slots) {
      const Value next = encoding.choose(slot.isPresent, slot.item, anyValue(*expr->type));
      sum =
          isReal ? roundedOperation(Op::Add, sum, next) : scalarValue(add(sum.term(), next.term()));
    }
    return sum;
  }
  // NaN comes after every number.
  const auto isBefore = [&](const Value &left, const Value &right) {
    const Term no = encoding.truth(false);
    return both(negate(left.isNaN.value_or(no)),
                either(right.isNaN.value_or(no), isBelow(left.term(), right.term())));
  };
  const auto beats = [&](const Value &one, const Value &other) {
    return expr->op == Op::MinOf ? isBefore(one, other) : isBefore(other, one);
  };
  const Term hasAny = negate(encoding.isEmpty(numbers));
  requireThat(hasAny, expr, scope);
  if (const auto slots = encoding.slotsOf(numbers)) {
    Value best = anyValue(*expr->type);
    Term isFirst = encoding.truth(true);
    for (const Slot &slot : *slots) {
      best = encoding.choose(both(slot.isPresent, either(isFirst, beats(slot.item, best))),
                             slot.item, best);
      isFirst = both(isFirst, negate(slot.isPresent));
    }
    return best;
  }
  Value best = opaque(expr, scope);
  const Term isBeaten =
      encoding.some(numbers, [&](const Slot &slot) { return beats(slot.item, best); });
  const Term isMember = encoding.contains(numbers, best);
  encoding.facts.push_back(implies(hasAny, both(isMember, negate(isBeaten))));
  return best;
}

} // namespace rbt::solve::guard
