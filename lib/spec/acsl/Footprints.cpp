#include "Footprints.h"

#include "Places.h"
#include "Syntax.h"
#include "rbt/spec/Variants.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace rbt::spec::acsl {
namespace {

/// The body with each variable at the end of its range.
ExprPtr lastInstance(const Expr &quantifier) {
  ExprPtr body = quantifier.operands[0];
  for (const Binder &binder : llvm::reverse(quantifier.binders)) {
    if (!binder.domain || binder.domain->op != Op::Range)
      return nullptr;
    const ExprPtr &end = binder.domain->operands[1];
    const bool isCutToType = binder.variable->type->greatest && end->op == Op::Min;
    body = substitute(body, {{binder.variable, isCutToType ? end->operands[0] : end}});
  }
  return body;
}

bool isEndless(const ExprPtr &count) {
  return llvm::any_of(Linear(count).parts,
                      [](const Linear::Part &part) { return part.expr->op == Op::Literal; });
}

class FootprintFinder : Places {
public:
  FootprintFinder(const model::Program &program, Process &process)
      : Places(program, process), memory(process.memory) {}

  void run(const std::vector<ExprPtr> &frames) {
    for (std::size_t index = 0; index < function.parameters.size(); ++index)
      if (pointsToData(function.parameters[index].type))
        memory.footprints.push_back({.pointer = {index, 0, {}, function.parameters[index].type}});
    visit(process.pre, true);
    for (const Scenario &scenario : process.scenarios)
      visit(scenario.guard, false);
    for (const ExprPtr &frame : frames)
      sizeFromLocations(*frame);
    for (Footprint &footprint : memory.footprints)
      complete(footprint);
    for (const ExprPtr &ordering : orderings)
      placeWithin(*ordering);
    findSeparated();
    std::ranges::sort(memory.footprints, {}, [](const Footprint &footprint) {
      const Lvalue &pointer = footprint.pointer;
      return std::tuple(pointer.steps.size(), pointer.parameter, pointer.global, pointer.steps);
    });
  }

private:
  Footprint &footprintOf(const Lvalue &pointer) {
    const auto known = std::ranges::find(memory.footprints, pointer, &Footprint::pointer);
    return known == memory.footprints.end()
               ? memory.footprints.emplace_back(Footprint{.pointer = pointer})
               : *known;
  }

  /// One object needs no footprint if it is a variable, or if pointers that are valid lead to it.
  bool needsNoFootprint(const ExprPtr &address, const ExprPtr &bytes) {
    const Linear sum = expand(address);
    return sum.parts.empty() || llvm::any_of(sum.parts, [&](const Linear::Part &part) {
             return objectAt(*part.expr) ||
                    (bytes->op == Op::Literal && part.expr->type->isAddress);
           });
  }

  void require(const ExprPtr &address, const ExprPtr &bytes, bool isCertain) {
    std::optional<Address> start = addressOf(address);
    if (!start && needsNoFootprint(address, bytes))
      return;
    if (!start || (start->offset.parts.empty() && start->offset.constant < 0) || isEndless(bytes))
      throw NotExecutable("no test can be built in which `" + address->text + "` is valid");
    const Linear end = expand(start->offset.add(bytes, 1).dividedBy(1));
    const Integer size = elementBytes(start->pointer);
    const ExprPtr count =
        end.parts.empty() ? makeNumber((end.constant + size - 1) / size) : end.dividedBy(size);
    ExprPtr &known = footprintOf(start->pointer).count;
    const Linear excess = known ? Linear(count).add(known, -1) : Linear();
    if (!known || (excess.parts.empty() && excess.constant > 0))
      known = count;
    else if (!excess.parts.empty())
      known = makeExpr(Op::Max, intType(), {known, count}, count->text, count->place);
    (isCertain ? certain : uncertain).push_back(start->pointer);
  }

  void requireString(const ExprPtr &address, bool isCertain) {
    if (const auto start = address->type->isAddress ? addressOf(address) : std::nullopt) {
      footprintOf(start->pointer).isString = true;
      (isCertain ? certain : uncertain).push_back(start->pointer);
    }
  }

  /// Characters that are valid up to some index at which there is a 0 are a string.
  void visitWitness(const Expr &exists, bool isCertain) {
    const std::vector<ExprPtr> conditions = conjuncts(exists.operands[0]);
    const bool endsAtZero = llvm::any_of(conditions, [](const ExprPtr &condition) {
      return condition->op == Op::Equal && condition->operand(0).op == Op::Load &&
             condition->operand(0).integer == 1 && Linear(condition->operands[1]).isZero();
    });
    for (const ExprPtr &claim : conditions)
      if (endsAtZero && claim->op == Op::Valid &&
          mentions(claim->operands[1], *exists.binders[0].variable))
        requireString(claim->operands[0], isCertain);
  }

  void visitCall(const Expr &call, bool isCertain) {
    const Function &callee = *call.function;
    const bool isOfLibrary = callee.place.file.empty();
    if (isOfLibrary && callee.name.find("str") != std::string::npos) {
      for (const ExprPtr &argument : call.operands)
        requireString(argument, isCertain && !callee.name.ends_with("_or_null"));
    } else if (entered.size() < maxNesting / 4 && entered.insert(&callee).second) {
      visit(unfolded(call), isCertain);
      entered.erase(&callee);
    }
  }

  /// `isCertain` says that the precondition cannot hold without this predicate.
  void visit(const ExprPtr &expr, bool isCertain) {
    spend();
    if (expr->op == Op::Valid) {
      require(expr->operands[0], expr->operands[1], isCertain);
      return visit(expr->operands[1], isCertain);
    }
    if (expr->op == Op::Call)
      return visitCall(*expr, isCertain);
    if (expr->op == Op::Exists)
      return visitWitness(*expr, isCertain);
    if (isCertain && expr->op == Op::Convert && expr->type->is(TypeKind::Bool))
      separations.push_back(expr);
    if (isCertain && expr->op >= Op::Less && expr->op <= Op::GreaterEqual &&
        expr->operand(0).type->isAddress)
      orderings.push_back(expr);
    if (expr->binders.empty()) {
      const bool needsAll = expr->op == Op::And || !expr->type->is(TypeKind::Bool);
      for (const ExprPtr &operand : expr->operands)
        visit(operand, isCertain && needsAll && expr->op != Op::If);
    } else if (const ExprPtr last = expr->op == Op::ForAll && expr->binders.size() <= 2
                                        ? lastInstance(*expr)
                                        : nullptr) {
      forEachNode(last, [&](const ExprPtr &) { spend(); });
      visit(last, isCertain);
    }
  }

  void sizeFromLocations(const Expr &frame) {
    for (std::size_t at = 0; at < frame.operands.size(); at += locationOperands) {
      const ExprPtr &first = frame.operands[at], &count = frame.operands[at + 2];
      if (count->op == Op::Literal || isEndless(count) || mentionsResult(count) ||
          mentionsResult(first))
        continue;
      const std::optional<Address> start = addressOf(first);
      if (start && !footprintOf(start->pointer).count && !footprintOf(start->pointer).isString)
        require(first, arithmetic(Op::Multiply, count, frame.operands[at + 3]), true);
    }
  }

  void complete(Footprint &footprint) {
    footprint.mayBeNull = llvm::is_contained(uncertain, footprint.pointer) &&
                          !llvm::is_contained(certain, footprint.pointer);
    if (!footprint.count)
      return;
    const std::optional<Lvalue> counter = objectOf(footprint.count);
    if (counter && type(counter->type).kind == model::TypeKind::Integer)
      footprint.limit = counter;
    const bool isQuotient = footprint.count->op == Op::Divide &&
                            footprint.count->operand(1).integer == elementBytes(footprint.pointer);
    const Linear difference = expand(isQuotient ? footprint.count->operands[0] : footprint.count);
    if (difference.parts.size() != 2 || difference.constant != 0)
      return;
    for (const int first : {0, 1}) {
      const std::optional<Lvalue> end = objectOf(difference.parts[1 - first].expr);
      if (objectOf(difference.parts[first].expr) == footprint.pointer && end &&
          pointsToData(end->type))
        footprint.limit = end;
    }
  }

  /// A pointer with no size of its own that is ordered against one that has a size.
  void placeWithin(const Expr &ordering) {
    for (const int side : {0, 1}) {
      const auto inner = addressOf(ordering.operands[side]),
                 outer = addressOf(ordering.operands[1 - side]);
      if (!inner || !outer || !isParameter(inner->pointer) || !isParameter(outer->pointer))
        return;
      const bool isSized = footprintOf(outer->pointer).count != nullptr;
      const bool isEnd = footprintOf(outer->pointer).limit == inner->pointer;
      if (Footprint &footprint = footprintOf(inner->pointer); isSized && !isEnd && !footprint.count)
        footprint.within = outer->pointer.parameter;
    }
  }

  bool isParameter(const Lvalue &pointer) const {
    return pointer.parameter && pointer.steps.empty() &&
           pointsToData(function.parameters[*pointer.parameter].type);
  }

  /// A `\separated` is made of comparisons of one range's end with another's start.
  void findSeparated() {
    std::set<std::pair<std::size_t, std::size_t>> mayPrecede;
    for (const ExprPtr &separation : separations)
      forEachNode(separation, [&](const ExprPtr &node) {
        if (node->op != Op::LessEqual || !node->operand(0).type->isAddress)
          return;
        std::optional<Address> end = addressOf(node->operands[0]),
                               start = addressOf(node->operands[1]);
        if (!end || !start || !isParameter(end->pointer) || !isParameter(start->pointer) ||
            !start->offset.isZero())
          return;
        const ExprPtr count = footprintOf(end->pointer).count;
        if (end->offset.add(count ? count : makeNumber(1), -elementBytes(end->pointer)).isZero())
          mayPrecede.emplace(*end->pointer.parameter, *start->pointer.parameter);
      });
    for (const auto &[first, second] : mayPrecede)
      if (first < second && mayPrecede.contains({second, first}))
        memory.separated.emplace_back(first, second);
  }

  Memory &memory;
  std::vector<Lvalue> certain, uncertain;
  std::vector<ExprPtr> separations, orderings;
  std::set<const Function *> entered;
};

} // namespace

void inferFootprints(const model::Program &program, Process &process,
                     const std::vector<ExprPtr> &frames) {
  try {
    FootprintFinder(program, process).run(frames);
  } catch (const NotExecutable &why) {
    if (process.memory.obstacle.empty())
      process.memory.obstacle = why.what();
  }
}

} // namespace rbt::spec::acsl
