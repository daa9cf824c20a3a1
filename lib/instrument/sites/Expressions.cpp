// The way through expressions to the conditions, comparisons and lambdas in them.
#include "sites/SiteFinder.h"
#include "sites/VariableArguments.h"

#include "parse/Evaluation.h"

#include <clang/AST/ExprConcepts.h>
#include <clang/Basic/Builtins.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::instrument {

using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;

static bool runsItsOperands(const Expr &value) {
  if (const auto *query = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&value))
    return query->getKind() == clang::UETT_SizeOf &&
           query->getTypeOfArgument()->isVariableArrayType();
  if (const auto *query = dyn_cast<clang::CXXTypeidExpr>(&value))
    return query->isPotentiallyEvaluated();
  return !isa<clang::CXXNoexceptExpr, clang::RequiresExpr, clang::ConstantExpr,
              clang::SubstNonTypeTemplateParmExpr>(value);
}

/// Operands run in any order, so one that never returns cuts off none of the others.
void SiteFinder::children(const clang::Stmt &parent) {
  const bool entered = reachable;
  bool allEnd = true;
  for (const clang::Stmt *child : parent.children()) {
    reachable = entered;
    walk(child);
    allEnd &= reachable;
  }
  reachable = parent.children().empty() ? entered : allEnd;
}

/// A comparison that is returned or stored, or that a library makes.
void SiteFinder::observe(const Expr &value) {
  const auto *binary = dyn_cast<clang::BinaryOperator>(&value);
  const bool compares = binary && (binary->isRelationalOp() || binary->isEqualityOp());
  if (atoms.logging == Logging::None || value.getSourceRange().isInvalid() ||
      !(compares || isa<clang::CallExpr, clang::CXXRewrittenBinaryOperator>(value)))
    return;
  std::optional<Site> site = compares ? std::nullopt : atoms.stringComparison(value);
  if (!site && !compares && !inTemplate)
    return;
  const SiteKey key{file.rangeOf(value), Layer::Observation};
  if (compares && value.getType()->isScalarType()) {
    site = atoms.condition(key, value, model::ProbeKind::Comparison);
    site->isNeeded = reachable && !foldedValue(value);
    return found.add(key, std::move(*site), [&] {
      return atoms.opaqueCondition(key, value, model::ProbeKind::Comparison);
    });
  }
  if (site)
    found.add(key, std::move(*site));
  else
    found.forbid(key);
}

/// Lets a mutant negate the right operand.
void SiteFinder::sign(const clang::BinaryOperator &sum) {
  const clang::QualType added = sum.getRHS()->IgnoreParenImpCasts()->getType();
  if (!hasMutants() || inTemplate || !reachable || !added->isBuiltinType() ||
      !added->isRealType() || !sum.getType()->isScalarType() || sum.getSourceRange().isInvalid() ||
      sum.isEvaluatable(file.context()))
    return;
  // The user could not tell one of a macro from the others.
  const TokenOrigin &origin = file.originOf(file.offsetOf(sum.getOperatorLoc()));
  if (origin.file == model::noId || origin.written.end - origin.written.begin != 1)
    return;
  Site site{.probes = {probeAt(file, file.rangeOf(sum), model::ProbeKind::Sign)}};
  const SiteKey key{file.rangeOf(*sum.getRHS()), Layer::Sign};
  site.probes.front().canMutate = true;
  site.probes.front().label = file.written(file.rangeOf(*sum.getLHS())).text +
                              (sum.getOpcode() == clang::BO_Add ? " - " : " + ") +
                              file.written(key.range).text;
  site.wrap(key, sum.getType()->isPointerType() ? " RBT_SIGN(@P, long)(" : " RBT_SIGN(@P, int)(",
            ")");
  found.add(key, std::move(site));
}

void SiteFinder::conditional(const clang::ConditionalOperator &choice) {
  if (choice.getCond()->getType()->isVectorType())
    return children(choice);
  const Ways ways = decision(*choice.getCond());
  reachable = ways.canBeTrue;
  walk(choice.getTrueExpr());
  const bool afterTrue = std::exchange(reachable, ways.canBeFalse);
  walk(choice.getFalseExpr());
  reachable |= afterTrue;
}

void SiteFinder::call(const clang::CallExpr &called) {
  if (called.isUnevaluatedBuiltinCall(file.context()) ||
      called.getBuiltinCallee() == clang::Builtin::BI__builtin_assume)
    return;
  const auto *overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&called);
  if (overloaded && inTemplate &&
      llvm::is_contained({clang::OO_AmpAmp, clang::OO_PipePipe}, overloaded->getOperator()))
    found.leftAlone[file.rangeOf(called)] = "the operator is overloaded in some instantiation";
  children(called);
  // What a call is handed the address of may get its value from the other arguments.
  for (const Expr *argument : called.arguments())
    if (const auto *address = dyn_cast<clang::UnaryOperator>(argument->IgnoreParenCasts());
        address && address->getOpcode() == clang::UO_AddrOf)
      inputs.assign(*address->getSubExpr(), called);
  reachable &= !neverReturns(called);
}

void SiteFinder::lambda(const clang::LambdaExpr &closure) {
  for (const auto [capture, value] : llvm::zip(closure.captures(), closure.capture_inits()))
    if (closure.isInitCapture(&capture))
      walk(value);
  if (closure.getCallOperator()->isConsteval())
    return;
  // Its body is another function's, which is called some other time.
  const bool entered = reachable;
  const bool isGeneric = closure.isGenericLambda();
  const llvm::SaveAndRestore keptReach(reachable);
  const llvm::SaveAndRestore keptEnclosings(enclosings, {});
  const llvm::SaveAndRestore keptLambda(isInLambda, true);
  const llvm::SaveAndRestore keptHooks(hooksStatements, false);
  const llvm::SaveAndRestore keptStatements(probesStatements, true);
  const llvm::SaveAndRestore keptTemplate(inTemplate, inTemplate || isGeneric);
  const llvm::SaveAndRestore keptLogging(atoms.logging, isGeneric && atoms.logging == Logging::Typed
                                                            ? Logging::Generic
                                                            : atoms.logging);
  const auto walkBody = [&](const clang::FunctionDecl *called) {
    reachable = entered;
    walk(writtenBody(*called));
  };
  if (!isGeneric)
    return walkBody(closure.getCallOperator());
  const auto instances = closure.getDependentCallOperator()->specializations();
  if (instances.empty() && !function.isTemplateInstantiation())
    found.unprobed[file.rangeOf(closure)] = "nothing here instantiates this generic lambda";
  for (const clang::FunctionDecl *instance : instances)
    walkBody(instance);
}

/// The lambdas that a constant holds can be called at run time.
void SiteFinder::lambdasIn(const clang::Stmt &constant) {
  if (const auto *closure = dyn_cast<clang::LambdaExpr>(&constant))
    return lambda(*closure);
  const auto *invoked = dyn_cast<clang::CXXOperatorCallExpr>(&constant);
  if (!invoked || invoked->getOperator() != clang::OO_Call)
    for (const clang::Stmt *child : constant.children())
      if (child)
        lambdasIn(*child);
}

void SiteFinder::expression(const Expr &value) {
  observe(value);
  // An instantiation that cannot reach the place must still be able to compile its text.
  if (hazards && (reachable || inTemplate))
    hazards->visit(value, inTemplate);
  if (const auto *taken = dyn_cast<clang::VAArgExpr>(&value);
      taken && atoms.logging != Logging::None)
    checkVariableArgument(file, function, *taken, found);
  const auto *binary = dyn_cast<clang::BinaryOperator>(&value);
  if (binary && binary->isAdditiveOp())
    sign(*binary);
  if (binary && binary->isLogicalOp() && binary->getType()->isScalarType()) {
    decision(value);
  } else if (binary && binary->isAssignmentOp()) {
    children(value);
    inputs.assign(*binary->getLHS(), *binary->getRHS());
  } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&value)) {
    conditional(*choice);
  } else if (const auto *shortened = dyn_cast<clang::BinaryConditionalOperator>(&value)) {
    shortConditional(*shortened);
  } else if (const auto *called = dyn_cast<clang::CallExpr>(&value)) {
    call(*called);
  } else if (const auto *rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&value)) {
    walk(rewritten->getLHS());
    walk(rewritten->getRHS());
  } else if (const auto *closure = dyn_cast<clang::LambdaExpr>(&value)) {
    lambda(*closure);
  } else if (const auto *generic = dyn_cast<clang::GenericSelectionExpr>(&value)) {
    walk(generic->getResultExpr());
  } else if (const auto *chosen = dyn_cast<clang::ChooseExpr>(&value)) {
    walk(chosen->getChosenSubExpr());
  } else if (const auto *suspension = dyn_cast<clang::CoroutineSuspendExpr>(&value)) {
    walk(suspension->getOperand());
  } else if (const auto *pseudo = dyn_cast<clang::PseudoObjectExpr>(&value)) {
    walk(pseudo->getSyntacticForm());
  } else if (const auto *block = dyn_cast<clang::StmtExpr>(&value)) {
    if (const auto *last =
            llvm::dyn_cast_or_null<clang::ValueStmt>(block->getSubStmt()->getStmtExprResult()))
      valued.insert(last->getExprStmt());
    // The statements of a library's macro, such as assert, are none of the user's.
    const bool isUsers = !file.originOf(file.offsetOf(value.getBeginLoc())).fromSystemMacro;
    const llvm::SaveAndRestore kept(probesStatements, probesStatements && isUsers);
    children(value);
  } else if (runsItsOperands(value)) {
    children(value);
    reachable &= !isa<clang::CXXThrowExpr>(value);
  }
}

} // namespace rbt::instrument
