#include "DemandReader.h"

#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::spec {

/// Small enough that no step of affine arithmetic overflows.
static constexpr Integer largestConstant = Integer{1} << 80;

static bool isWholeNumber(const Expr &expr) {
  return expr.type->is(TypeKind::Integer) || expr.type->is(TypeKind::Char);
}

ExprPtr DemandReader::unfolded(const Expr &call) {
  ExprPtr body = bodyOfCall(call);
  forEachNode(body, [&](const ExprPtr &) { --effortLeft; });
  return body;
}

std::optional<Affine> DemandReader::valueOf(const ExprPtr &expr) {
  const llvm::SaveAndRestore deeper(depthLeft, depthLeft - 1);
  if (--effortLeft < 0 || depthLeft < 0)
    return std::nullopt;
  if (numbers.contains(expr->variable))
    return numbers.at(expr->variable);
  std::optional<Affine> value = givenValue(expr);
  return value ? value : computed(expr);
}

std::optional<Affine> DemandReader::computed(const ExprPtr &expr) {
  const auto ifSmall = [](const std::optional<Affine> &value) {
    const auto isSmall = [](const auto &term) { return calculate(Op::Abs, term.second) < 1 << 24; };
    return value && calculate(Op::Abs, value->constant) < largestConstant &&
                   llvm::all_of(value->weights, isSmall)
               ? value
               : std::nullopt;
  };
  const Op op = expr->op;
  if (op == Op::Call)
    return expr->function->isRecursive ? std::nullopt : valueOf(unfolded(*expr));
  if (expr->operands.empty() || expr->type->kind > TypeKind::Integer)
    return ifSmall(op == Op::Literal ? constantInteger(*expr) : std::nullopt);
  std::optional<Affine> value = valueOf(expr->operands[0]);
  if (value && op == Op::If)
    return value->isConstant() ? valueOf(expr->operands[value->constant ? 1 : 2]) : std::nullopt;
  if (value && op == Op::Convert)
    return isWholeNumber(*expr) ? value : unknowns.apply(Op::NotEqual, *value, 0);
  if (value && expr->operands.size() == 1)
    return value->isConstant() ? ifSmall(calculate(op, value->constant))
           : op == Op::Negate  ? Affine() - *value
                               : std::optional<Affine>();
  for (const ExprPtr &operand : llvm::drop_begin(expr->operands)) {
    const auto next = value ? valueOf(operand) : std::nullopt;
    value = next ? ifSmall(unknowns.apply(op, *value, *next)) : std::nullopt;
  }
  return value;
}

void DemandReader::forEachFact(const OnFact &visit) {
  const llvm::SaveAndRestore effort(effortLeft, 100000);
  read(predicate, visit);
}

void DemandReader::read(const ExprPtr &part, const OnFact &visit) {
  const llvm::SaveAndRestore deeper(depthLeft, depthLeft - 1);
  if (--effortLeft < 0 || depthLeft < 0)
    return;
  const Op op = part->op;
  const std::vector<ExprPtr> &operands = part->operands;
  if (const Orders orders = ordersOf(op)) {
    visit(operands[0], orders, operands[1]);
    visit(operands[1], mirrored(orders), operands[0]);
  } else if (op == Op::In && operands[1]->op == Op::Range) {
    visit(operands[0], Same | Above, operands[1]->operands[0]);
    visit(operands[0], Below | Same, operands[1]->operands[1]);
  } else if (op == Op::And) {
    for (const ExprPtr &operand : operands)
      read(operand, visit);
  } else if (op == Op::Or || op == Op::Implies) {
    std::vector<ExprPtr> open = operands;
    open[0] = op == Op::Implies ? negation(open[0]) : open[0];
    std::erase_if(open, [&](const ExprPtr &choice) { return valueOf(choice) == Affine(0); });
    if (open.size() == 1)
      read(open[0], visit);
  } else if (const auto test = op == Op::If ? valueOf(operands[0]) : std::nullopt) {
    read(operands[test == Affine(0) ? 2 : 1], visit);
  } else if (op == Op::ForAll) {
    readForAll(*part, 0, visit);
  } else if (op == Op::Call) {
    part->function->isRecursive ? readRecursion(*part, visit) : read(unfolded(*part), visit);
  }
}

/// Those from `low` on that may lead to a supposed element: counted from 0, 1 or either end.
std::vector<Affine> DemandReader::valuesToTry(const Affine &low, const Affine &high) const {
  std::vector<Affine> values;
  for (const Supposition &each : supposed)
    for (const Affine &at : {each.earlier, each.later})
      for (const Affine &value : {at, at + 1, low + at, high - at, high - at - 1})
        if (unknowns.isAtMost(low, value) && !llvm::is_contained(values, value))
          values.push_back(value);
  return values;
}

/// The end of a range need not be affine itself, as in `i <= (n - 2) / 2`.
bool DemandReader::isAtMost(const Affine &value, const ExprPtr &end) {
  if (const auto known = valueOf(end))
    return unknowns.isAtMost(value, *known);
  if (end->op == Op::Min)
    return llvm::all_of(end->operands, [&](const ExprPtr &each) { return isAtMost(value, each); });
  const auto dividend = end->op == Op::Divide ? valueOf(end->operands[0]) : std::nullopt;
  const auto divisor = dividend ? valueOf(end->operands[1]) : std::nullopt;
  const auto product = divisor && divisor->isConstant() && divisor->constant
                           ? unknowns.apply(Op::Multiply, value, *divisor)
                           : std::nullopt;
  return product && unknowns.least(value) >= 0 &&
         unknowns.least(Affine().plus(*dividend - *product, divisor->constant > 0 ? 1 : -1)) >= 0;
}

void DemandReader::readForAll(const Expr &quantifier, std::size_t binder, const OnFact &visit) {
  if (binder == quantifier.binders.size())
    return read(quantifier.operands[0], visit);
  const auto &[variable, domain] = quantifier.binders[binder];
  if (!domain || numbers.contains(variable) || members.contains(variable))
    return;
  if (domain->op == Op::Range || domain->op == Op::Indices) {
    const bool isRange = domain->op == Op::Range;
    const auto low = isRange ? valueOf(domain->operands[0]) : Affine(1);
    const ExprPtr &end = isRange ? domain->operands[1] : domain;
    for (const Affine &value :
         low ? valuesToTry(*low, valueOf(end).value_or(*low)) : std::vector<Affine>())
      if (isAtMost(value, end)) {
        numbers[variable] = value;
        readForAll(quantifier, binder + 1, visit);
      }
  } else if (const auto member = memberOf(*domain)) {
    members[variable] = *member;
    readForAll(quantifier, binder + 1, visit);
  }
  numbers.erase(variable);
  members.erase(variable);
}

// By induction: where each call moves the arguments by constant steps, the body holds at some depth
// if at every lesser depth it demands the next call.
void DemandReader::readRecursion(const Expr &call, const OnFact &visit) {
  isDemandedAgain |= again && sameExpr(call, *again);
  if (again || supposed.empty())
    return;
  const Function &function = *call.function;
  const llvm::SaveAndRestore keptAgain(again);
  const llvm::SaveAndRestore keptNumbers(numbers);
  forEachNode(function.body,
              [&](const ExprPtr &node) { again = node->function == &function ? node : again; });
  if (!again)
    return;
  std::map<const Variable *, ExprPtr> unmoved;
  std::vector<std::tuple<const Variable *, Affine, Integer>> moved;
  for (const auto &[parameter, first, next] :
       llvm::zip(function.parameters, call.operands, again->operands)) {
    const Affine any = numbers[parameter] = unknowns.add(-2 * largestConstant, 2 * largestConstant);
    const auto start = valueOf(first), after = valueOf(next);
    numbers.erase(parameter);
    if (next->variable == parameter)
      unmoved[parameter] = first;
    else if (start && after && after->weights == any.weights &&
             calculate(Op::Abs, after->constant) <= INT32_MAX)
      moved.emplace_back(parameter, *start, after->constant);
    else
      return;
  }
  const ExprPtr body = substitute(function.body, unmoved);
  again = substitute(again, unmoved);
  const auto readAt = [&](const Affine &depth, const OnFact &onFact) {
    for (const auto &[parameter, start, step] : moved)
      numbers[parameter] = start.plus(depth, step);
    read(body, onFact);
  };
  for (const Affine &depth : valuesToTry(0, supposed.back().length - 1)) {
    isDemandedAgain = depth == 0;
    readAt(unknowns.add(0, depth - 1), [](const ExprPtr &, Orders, const ExprPtr &) {});
    if (isDemandedAgain)
      readAt(depth, visit);
  }
}

void DemandReader::forEachBound(const ExprPtr &left, Orders orders, const ExprPtr &right,
                                const OnBound &visit) {
  const auto limit = isWholeNumber(*left) ? valueOf(right) : std::nullopt;
  if (!limit || limit->isConstant())
    return limit ? bound(left, orders, limit->constant, visit) : void();
  // What is below a length is below the greatest length, unless that is only a limit of testing.
  const Integer least = unknowns.least(*limit), greatest = unknowns.greatest(*limit);
  if (!(orders & Above) && greatest - least < model::unboundedLength)
    bound(left, orders | Below, greatest, visit);
}

void DemandReader::bound(const ExprPtr &expr, Orders orders, Integer limit, const OnBound &visit) {
  const std::vector<ExprPtr> &operands = expr->operands;
  if (expr->op == Op::Convert && isWholeNumber(*operands[0]))
    return bound(operands[0], orders, limit, visit);
  if (expr->op == Op::Abs && !(orders & Above) && --effortLeft > 0) {
    bound(operands[0], orders | Below, limit, visit);
    return bound(operands[0], mirrored(orders | Below), -limit, visit);
  }
  const bool isSum = expr->op == Op::Add;
  for (const int side : {0, 1})
    if (operands.size() == 2 && (isSum || (expr->op == Op::Subtract && side == 0)))
      if (const auto other = valueOf(operands[1 - side]); other && other->isConstant())
        return bound(operands[side], orders, limit + (isSum ? -1 : 1) * other->constant, visit);
  visit(expr, orders, limit);
}

// A short sequence of one length is gone through case by case, if `mayList`, since its contract may
// name each element.
void DemandReader::suppose(const Sequence &sequence, const Pairs &pairs, bool mayList,
                           const std::function<void()> &work) {
  constexpr Integer longestListed = 16;
  const llvm::SaveAndRestore keptUnknowns(unknowns);
  const Affine last = sequence.length.value_or(sequence.longest) - 1 - pairs.tail;
  const auto choices = [&](const Affine &low, const Affine &high) {
    if (!mayList || !sequence.length || !last.isConstant() || last.constant >= longestListed)
      return std::vector{unknowns.add(low, high)};
    std::vector<Affine> all;
    for (Integer value = low.constant; value <= high.constant; ++value)
      all.emplace_back(value);
    return all;
  };
  const Affine room = last - pairs.offset;
  for (const Affine &earlier :
       choices(0, pairs.slope == 1 ? room : unknowns.greatest(room) / pairs.slope)) {
    const Affine nearest = Affine(pairs.offset).plus(earlier, pairs.slope);
    for (const Affine &later : choices(nearest, pairs.isAnyLater ? last : nearest)) {
      const Affine length = sequence.length
                                ? *sequence.length
                                : unknowns.add(later + 1 + pairs.tail, sequence.longest);
      supposed.push_back({sequence.id, length, earlier, later});
      work();
      supposed.pop_back();
    }
  }
}

void DemandReader::supposeElement(const Sequence &sequence, const std::function<void()> &work) {
  if (sequence.longest > 0)
    suppose(sequence, {}, false, work);
}

Bounds DemandReader::boundsOfElements(const Sequence &sequence) {
  std::optional<Bounds> all;
  suppose(sequence, {}, true, [&] {
    Bounds own;
    forEachFact([&](const ExprPtr &left, Orders orders, const ExprPtr &right) {
      forEachBound(left, orders, right, [&](const ExprPtr &subject, Orders kept, Integer limit) {
        if (positionOf(subject, sequence.id) == supposed.back().earlier)
          own.keep(kept, limit);
      });
    });
    const Bounds others = all.value_or(own);
    all = {std::min(others.least, own.least), others.greatest && own.greatest
                                                  ? std::max(others.greatest, own.greatest)
                                                  : std::nullopt};
  });
  return all.value_or(Bounds());
}

/// The ways in which the earlier element of a pair may stand to the later one.
Orders DemandReader::ordersWithin(const Sequence &sequence, const Pairs &pairs) {
  Orders inAny = 0;
  suppose(sequence, pairs, true, [&] {
    Orders possible = AnyOrder;
    forEachFact([&](const ExprPtr &left, Orders orders, const ExprPtr &right) {
      // A NaN is unequal to itself.
      const bool mayBeSame =
          orders == (Below | Above) && left->type->is(TypeKind::Real) && !left->type->finite;
      if (!mayBeSame && positionOf(left, sequence.id) == supposed.back().earlier &&
          positionOf(right, sequence.id) == supposed.back().later)
        possible &= orders;
    });
    inAny |= possible;
  });
  return inAny;
}

model::Shape DemandReader::arrangementOf(const Sequence &sequence) {
  using model::Order;
  model::Shape found;
  const Integer longest = unknowns.greatest(sequence.length.value_or(sequence.longest));
  if (longest < 2)
    return found;
  const Orders neighbours = ordersWithin(sequence, {.offset = 1});
  if (neighbours == Below || neighbours == Above ||
      (!(neighbours & Same) && !(ordersWithin(sequence, {.offset = 1, .isAnyLater = true}) & Same)))
    found.uniqueness = model::Uniqueness::Elements;
  const auto isFound = [&](Orders orders, Order rising, Order falling) {
    found.order = !(orders & Above) ? rising : !(orders & Below) ? falling : Order::None;
    return found.order != Order::None;
  };
  // Of a few elements, an order of all but the last is too little to build on.
  for (Integer tail = 0; tail <= (longest > 4); ++tail)
    if (isFound(tail ? ordersWithin(sequence, {1, 1, tail}) : neighbours, Order::Ascending,
                Order::Descending) ||
        isFound(ordersWithin(sequence, {2, 1, tail}) | ordersWithin(sequence, {2, 2, tail}),
                Order::MinHeap, Order::MaxHeap)) {
      found.unorderedTail = tail;
      break;
    }
  return found;
}

} // namespace rbt::spec
