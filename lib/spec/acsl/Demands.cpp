// The precondition is unrolled for an array of a few sizes, and the comparisons that must then hold
// are collected. So an order is recognised however it is spelled.
#include "Demands.h"

#include "Places.h"
#include "Syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

namespace rbt::spec::acsl {
namespace {

using Number = std::optional<Integer>;
using model::Order;

constexpr Integer arrayAddress = Integer{1} << 40;
constexpr Integer longestUnrolled = 64;

Number calculated(Op op, Integer left, Integer right) {
  constexpr Integer largest = Integer{1} << 65;
  const auto exceeds = [](Integer value, Integer limit) { return value > limit || value < -limit; };
  if (exceeds(left, largest) || exceeds(right, largest))
    return std::nullopt;
  switch (op) {
  case Op::Add: return left + right;
  case Op::Subtract: return left - right;
  case Op::Multiply:
    return exceeds(left, INT32_MAX) && exceeds(right, INT32_MAX) ? Number() : left * right;
  case Op::Divide: return right ? left / right : Number();
  case Op::Remainder: return right ? left % right : Number();
  case Op::BitAnd: return left & right;
  case Op::Min: return std::min(left, right);
  case Op::Max: return std::max(left, right);
  case Op::Equal: return left == right;
  case Op::NotEqual: return left != right;
  case Op::Less: return left < right;
  case Op::LessEqual: return left <= right;
  case Op::Greater: return left > right;
  case Op::GreaterEqual: return left >= right;
  case Op::And: return left && right;
  case Op::Or: return left || right;
  case Op::Implies: return !left || right;
  default: return std::nullopt;
  }
}

Op mirrored(Op op) {
  if (op <= Op::NotEqual)
    return op;
  return op == Op::Less        ? Op::Greater
         : op == Op::LessEqual ? Op::GreaterEqual
         : op == Op::Greater   ? Op::Less
                               : Op::LessEqual;
}

/// Narrows the interval to the x for which `x op bound` holds.
void narrow(Interval &interval, Op op, Integer bound) {
  const Integer least = bound + (op == Op::Greater), greatest = bound - (op == Op::Less);
  if (op == Op::Equal || op >= Op::Greater)
    interval.least = std::max(interval.least.value_or(least), least);
  if (op != Op::NotEqual && op <= Op::LessEqual)
    interval.greatest = std::min(interval.greatest.value_or(greatest), greatest);
}

class Unrolling {
public:
  Unrolling(const model::Program &program, const Process &process) : places(program, process) {}

  std::vector<std::pair<Lvalue, Interval>> intervals;
  std::vector<Interval> elements;
  /// Pairs of indices.
  std::set<std::pair<Integer, Integer>> notAbove, unequal;

  /// Gives the footprint `size` elements, or as many as it always has. False if it cannot.
  bool suppose(const Footprint &footprint, Integer size) {
    elementBytes = places.elementBytes(footprint.pointer);
    given = {{footprint.pointer, arrayAddress}};
    const Linear count(footprint.count);
    if (footprint.limit && places.pointsToData(footprint.limit->type))
      given.emplace_back(*footprint.limit, arrayAddress + size * elementBytes);
    else if (const auto counter =
                 count.parts.size() == 1 ? places.objectOf(count.parts[0].expr) : std::nullopt)
      given.emplace_back(*counter, size - count.constant);
    const Number actual = number(footprint.count);
    if (!actual || *actual < 2 || *actual > longestUnrolled)
      return false;
    elements.resize(*actual);
    return true;
  }

  void demand(const ExprPtr &predicate) {
    const llvm::SaveAndRestore deeper(depth, depth + 1);
    requireEffort();
    const std::vector<ExprPtr> &parts = predicate->operands;
    switch (predicate->op) {
    case Op::And:
      for (const ExprPtr &part : parts)
        demand(part);
      break;
    case Op::Implies:
    case Op::Or:
      if (const Number first = number(parts[0]);
          first && parts.size() == 2 && (*first != 0) == (predicate->op == Op::Implies))
        demand(parts[1]);
      break;
    case Op::If:
      if (const Number test = number(parts[0]))
        demand(parts[*test ? 1 : 2]);
      break;
    case Op::Call:
      if (!predicate->function->isRecursive || !elements.empty())
        demand(places.unfolded(*predicate));
      break;
    case Op::ForAll: demandOfAll(*predicate, 0); break;
    default:
      if (predicate->op >= Op::Equal && predicate->op <= Op::GreaterEqual) {
        compare(parts[0], predicate->op, parts[1]);
        compare(parts[1], mirrored(predicate->op), parts[0]);
      }
    }
  }

private:
  void requireEffort() {
    places.spend();
    if (depth > maxNesting)
      throw NotExecutable("it recurses too deeply to be unrolled");
  }

  Number number(const ExprPtr &expr) {
    const llvm::SaveAndRestore deeper(depth, depth + 1);
    requireEffort();
    if (expr->type->is(TypeKind::Real) || !expr->binders.empty())
      return std::nullopt;
    if (bound.contains(expr->variable))
      return bound[expr->variable];
    if (expr->op == Op::Variable || expr->op == Op::Load) {
      const auto known =
          std::ranges::find(given, places.objectOf(expr), &std::pair<Lvalue, Integer>::first);
      return known == given.end() ? Number() : known->second;
    }
    if (expr->op == Op::Call)
      return expr->function->isRecursive ? Number() : number(places.unfolded(*expr));
    if (expr->operands.empty())
      return expr->op == Op::Literal ? expr->integer : Number();
    Number value = number(expr->operands[0]);
    if (!value || expr->op == Op::Convert)
      return value;
    if (expr->op == Op::If)
      return number(expr->operands[*value ? 1 : 2]);
    if (expr->operands.size() == 1)
      return calculated(expr->op == Op::Not      ? Op::Equal
                        : expr->op == Op::Negate ? Op::Subtract
                                                 : expr->op,
                        0, *value);
    for (const ExprPtr &operand : llvm::drop_begin(expr->operands)) {
      const Number next = value ? number(operand) : Number();
      value = next ? calculated(expr->op, *value, *next) : Number();
    }
    return value;
  }

  Number indexOf(const ExprPtr &expr) {
    const Number address = expr->op == Op::Load && expr->integer == elementBytes
                               ? number(expr->operands[0])
                               : Number();
    if (!address || *address < arrayAddress ||
        *address >= arrayAddress + elementBytes * elements.size())
      return std::nullopt;
    return (*address - arrayAddress) / elementBytes;
  }

  void demandOfAll(const Expr &quantifier, std::size_t binder) {
    if (binder == quantifier.binders.size())
      return demand(quantifier.operands[0]);
    const auto &[variable, domain] = quantifier.binders[binder];
    if (elements.empty() || !domain || domain->op != Op::Range || bound.contains(variable))
      return;
    const Number low = number(domain->operands[0]), high = number(domain->operands[1]);
    for (Integer value = low.value_or(0); low && high && value <= *high; ++value) {
      requireEffort();
      bound[variable] = value;
      demandOfAll(quantifier, binder + 1);
    }
    bound.erase(variable);
  }

  void compare(const ExprPtr &left, Op op, const ExprPtr &right) {
    const Number index = indexOf(left), other = indexOf(right), limit = number(right);
    if (index && other && op != Op::NotEqual && op <= Op::LessEqual)
      notAbove.emplace(*index, *other);
    if (index && other && (op == Op::NotEqual || op == Op::Less || op == Op::Greater))
      unequal.emplace(*index, *other);
    if (index && limit)
      narrow(elements[*index], op, *limit);
    const auto object = limit && elements.empty() ? places.objectOf(left) : std::nullopt;
    if (!object || llvm::is_contained(object->steps, "[]"))
      return;
    auto known = std::ranges::find(intervals, *object, &std::pair<Lvalue, Interval>::first);
    if (known == intervals.end())
      known = intervals.insert(known, {*object, {}});
    narrow(known->second, op, *limit);
  }

  Places places;
  Integer elementBytes = 0;
  std::vector<std::pair<Lvalue, Integer>> given;
  std::map<const Variable *, Integer> bound;
  unsigned depth = 0;
};

model::Shape arrangementOf(const Unrolling &unrolled) {
  const Integer size = unrolled.elements.size();
  const bool areAllUnequal = Integer{unrolled.unequal.size()} == size * (size - 1);
  model::Shape found{.uniqueness =
                         areAllUnequal ? model::Uniqueness::Elements : model::Uniqueness::None};
  for (const Order order : {Order::Ascending, Order::Descending, Order::MaxHeap, Order::MinHeap}) {
    const bool isHeap = order >= Order::MaxHeap,
               rises = order == Order::Ascending || order == Order::MinHeap;
    bool isStrict = !isHeap;
    Integer ordered = 1;
    for (; ordered < size; ++ordered) {
      const Integer earlier = isHeap ? (ordered - 1) / 2 : ordered - 1;
      if (!unrolled.notAbove.contains(rises ? std::pair(earlier, ordered)
                                            : std::pair(ordered, earlier)))
        break;
      isStrict &= unrolled.unequal.contains({earlier, ordered});
    }
    if (ordered < size && (ordered < size - 1 || ordered < 4))
      continue;
    found.order = order;
    found.unorderedTail = size - ordered;
    if (isStrict && ordered == size)
      found.uniqueness = model::Uniqueness::Elements;
    break;
  }
  return found;
}

void arrange(const model::Program &program, const Process &process, Footprint &footprint) {
  Unrolling few(program, process), more(program, process);
  if (!few.suppose(footprint, 7) || !more.suppose(footprint, 18))
    return;
  few.demand(process.pre);
  more.demand(process.pre);
  const model::Shape one = arrangementOf(few), other = arrangementOf(more);
  if (one.order == other.order && one.unorderedTail == other.unorderedTail &&
      one.uniqueness == other.uniqueness)
    footprint.arrangement = one;
  for (const auto end : {&Interval::least, &Interval::greatest}) {
    const auto isAlike = [&](const Interval &element) {
      return element.*end == few.elements[0].*end;
    };
    if (llvm::all_of(few.elements, isAlike) && llvm::all_of(more.elements, isAlike))
      footprint.elements.*end = few.elements[0].*end;
  }
}

bool succeeds(const std::function<void()> &work) {
  try {
    work();
    return true;
  } catch (const NotExecutable &) {
    return false;
  }
}

} // namespace

void inferDemands(const model::Program &program, Process &process) {
  Unrolling scalars(program, process);
  if (!succeeds([&] { scalars.demand(process.pre); }))
    return;
  process.memory.intervals = scalars.intervals;
  for (Footprint &footprint : process.memory.footprints)
    if (footprint.count)
      succeeds([&] { arrange(program, process, footprint); });
}

} // namespace rbt::spec::acsl
