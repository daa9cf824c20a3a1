#include "facts/Measures.h"

namespace rbt::instrument {

using clang::BinaryOperator;
using clang::Expr;
using llvm::dyn_cast;

MeasureFinder::MeasureFinder(const Evaluation &evaluation, const ValueSources &sources)
    : sources(sources), context(evaluation.function.getASTContext()) {
  evaluation.forEach([&](const clang::Stmt &node) {
    const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
    const auto *binary = dyn_cast<BinaryOperator>(&node);
    if ((unary && unary->isDecrementOp()) || (binary && binary->getOpcode() == clang::BO_SubAssign))
      decreased.insert(placeOf(llvm::cast<Expr>(node)));
    else if (binary && binary->isComparisonOp() && binary->getLHS()->getType()->isIntegerType())
      noteComparison(*binary);
    else if (const auto *whileLoop = dyn_cast<clang::WhileStmt>(&node))
      noteCountdown(whileLoop->getCond());
    else if (const auto *forLoop = dyn_cast<clang::ForStmt>(&node))
      noteCountdown(forLoop->getCond());
  });
}

void MeasureFinder::noteCountdown(const clang::Stmt *condition) {
  if (!condition)
    return;
  if (const auto *step = dyn_cast<clang::UnaryOperator>(condition); step && step->isDecrementOp())
    countedDown.insert(placeOf(*step));
  for (const clang::Stmt *child : evaluatedChildren(*condition))
    noteCountdown(child);
}

/// `i < n` and `i >= n` draw the same line, whichever way the code then goes.
void MeasureFinder::noteComparison(const BinaryOperator &comparison) {
  const clang::BinaryOperatorKind kind = comparison.getOpcode();
  const bool isLeftBelow = kind == clang::BO_LT || kind == clang::BO_GE;
  const auto add = [&](const Expr &side, Limit limit) {
    const auto *sum = dyn_cast<BinaryOperator>(side.IgnoreParenCasts());
    if (sum && sum->getOpcode() == clang::BO_Add && (limit.isOnRight || !limit.isExclusive))
      for (const Expr *term : {sum->getLHS(), sum->getRHS()})
        limits[placeOf(*term)].push_back({limit.value, true, limit.isOnRight});
    else if (limit.isOnRight || limit.isExclusive)
      limits[placeOf(side)].push_back(limit);
  };
  const Expr &left = *comparison.getLHS(), &right = *comparison.getRHS();
  if (comparison.isRelationalOp()) {
    add(left, {&right, isLeftBelow, true});
    // A counter limits nothing.
    if (!sources.isStepped(left))
      add(right, {&left, !isLeftBelow, false});
  } else if (sources.isStepped(left) &&
             (kind == clang::BO_NE || llvm::isa_and_nonnull<clang::FieldDecl>(variableOf(left)))) {
    add(left, {&right, true, true});
  }
}

void MeasureFinder::tracePlace(const Expr &expression, As as, Trace &state) const {
  // A value has passed through more variables than this only in generated code.
  constexpr std::size_t mostFollowed = 64;
  const Place place = placeOf(expression);
  if ((as == As::Subscript && countedDown.contains(place)) ||
      (as == As::Counter && decreased.contains(place)))
    as = As::Length;
  if (state.seen.size() > mostFollowed ||
      !state.seen.insert({place, static_cast<unsigned>(as)}).second)
    return;
  if (as == As::Length || as == As::Subscript)
    (as == As::Length ? state.found.lengths : state.found.indices)
        .merge(sources.integersAt(expression));
  const auto found = limits.find(place);
  const bool fallsToLimit = decreased.contains(place) && !place.getInt() &&
                            !llvm::isa<clang::FieldDecl>(place.getPointer());
  const llvm::ArrayRef<Limit> own = found == limits.end() || fallsToLimit
                                        ? llvm::ArrayRef<Limit>()
                                        : llvm::ArrayRef(found->second);
  const Facts before = state.found.facts;
  for (const Expr *value : sources.valuesOf(place))
    trace(*value, as == As::Counter ? As::Part : as, state);
  // In `child = 2 * i + 1; if (child < n)`, the product asks for no more room.
  if (llvm::any_of(own, [](const Limit &limit) { return limit.isOnRight && limit.isExclusive; }))
    state.found.facts = before;
  // A comparison is followed one way only.
  state.limited.insert(place);
  for (const Limit &limit : own.take_front(mostFollowed))
    if (limit.isOnRight)
      trace(*limit.value, limit.isExclusive || as == As::Length ? As::Length : As::Subscript,
            state);
    else if (as != As::Length && as != As::Part && !state.limited.contains(placeOf(*limit.value)))
      trace(*limit.value, As::Length, state);
}

void MeasureFinder::traceProduct(const BinaryOperator &product, As as, Trace &state) const {
  const Expr *left = product.getLHS(), *right = product.getRHS();
  if (left->isEvaluatable(context))
    std::swap(left, right);
  if (llvm::isa<clang::UnaryExprOrTypeTraitExpr>(right->IgnoreParenCasts()))
    return trace(*left, as, state);
  if (left->isEvaluatable(context))
    return;
  if (right->isEvaluatable(context)) {
    state.found.facts |= UseNode::Strided;
    return trace(*left, as == As::Length ? as : As::Part, state);
  }
  state.found.facts |= UseNode::Multiplied;
  for (const Expr *side : {left, right}) {
    state.found.sides.merge(sources.integersAt(*side));
    trace(*side, As::Part, state);
  }
}

void MeasureFinder::trace(const Expr &integer, As as, Trace &state) const {
  const Expr &bare = *integer.IgnoreParenCasts();
  const auto *unary = dyn_cast<clang::UnaryOperator>(&bare);
  if (placeOf(bare).getPointer()) {
    const bool isOneLess = unary && unary->getOpcode() == clang::UO_PreDec && as == As::Subscript;
    if (bare.getType()->isIntegerType())
      tracePlace(bare, isOneLess ? As::Length : as, state);
    return;
  }
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&bare)) {
    trace(*choice->getTrueExpr(), as, state);
    trace(*choice->getFalseExpr(), as, state);
  }
  const auto *binary = dyn_cast<BinaryOperator>(&bare);
  if (!binary)
    return;
  const Expr &left = *binary->getLHS(), &right = *binary->getRHS();
  const bool counts = as == As::Subscript || as == As::Length;
  if (as == As::Counter && (binary->isLogicalOp() || binary->isComparisonOp())) {
    trace(left, as, state);
    return trace(right, as, state);
  }
  switch (binary->getOpcode()) {
  case clang::BO_Add:
    trace(left, counts ? As::Subscript : as, state);
    return trace(right, counts ? As::Subscript : as, state);
  case clang::BO_Sub: return trace(left, counts ? As::Length : as, state);
  case clang::BO_Mul: return traceProduct(*binary, as, state);
  case clang::BO_Div:
  case clang::BO_Shr: return trace(left, As::Part, state);
  case clang::BO_Rem: return trace(right, counts ? As::Length : as, state);
  default: return;
  }
}

Measure MeasureFinder::traced(const Expr &integer, As as) const {
  Trace state;
  trace(integer, as, state);
  return std::move(state.found);
}

Origins MeasureFinder::originsOf(const Expr &value) const {
  if (!value.getType()->isIntegerType())
    return {sources.nodesOf(value)};
  Measure subscript = ofSubscript(value);
  return {sources.limitsOf(value), std::move(subscript.indices), std::move(subscript.lengths),
          ofLength(value).lengths};
}

} // namespace rbt::instrument
