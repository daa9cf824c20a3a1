#include "sites/ContractText.h"

#include "sites/Assertions.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {
namespace {

using Text = std::optional<std::string>;

Text joined(const Text &left, llvm::StringRef between, const Text &right) {
  return left && right ? Text(*left + between.str() + *right) : std::nullopt;
}

Text enclosed(const char *before, const Text &text) {
  return text ? Text(before + *text + ")") : std::nullopt;
}

bool callsMethod(const clang::Expr &value, std::initializer_list<llvm::StringRef> names) {
  const auto *call = llvm::dyn_cast<clang::CXXMemberCallExpr>(&value);
  const clang::CXXMethodDecl *method = call ? call->getMethodDecl() : nullptr;
  return method && method->getIdentifier() && method->getParent()->isInStdNamespace() &&
         llvm::is_contained(names, method->getName());
}

Text termText(const clang::Expr &written, const clang::ASTContext &context) {
  const clang::Expr &term = *written.IgnoreParenCasts();
  if (written.getType()->isPointerType() &&
      written.isNullPointerConstant(const_cast<clang::ASTContext &>(context),
                                    clang::Expr::NPC_NeverValueDependent))
    return "nil";
  if (clang::Expr::EvalResult constant; term.EvaluateAsInt(constant, context))
    return llvm::toString(constant.Val.getInt(), 10);
  if (llvm::APFloat real(0.0); term.EvaluateAsFloat(real, context) && real.isFinite() &&
                               context.getTypeSize(term.getType()) <= 64)
    return fmt::format("{:#}", real.convertToDouble());
  if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&term)) {
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    return variable && !variable->isLocalVarDecl() ? Text(variable->getNameAsString())
                                                   : std::nullopt;
  }
  if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&term)) {
    const std::string name = member->getMemberDecl()->getNameAsString();
    return llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
               ? name
               : joined(termText(*member->getBase(), context), ".", name);
  }
  if (callsMethod(term, {"size", "length"}))
    return enclosed(
        "len(",
        termText(*llvm::cast<clang::CXXMemberCallExpr>(term).getImplicitObjectArgument(), context));
  if (const auto *call = llvm::dyn_cast<clang::CallExpr>(&term);
      call && call->getBuiltinCallee() == clang::Builtin::BIstrlen)
    return enclosed("len(", termText(*call->getArg(0), context));
  const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&term);
  if (!binary || !(binary->isAdditiveOp() || binary->getOpcode() == clang::BO_Mul) ||
      !binary->getLHS()->getType()->isArithmeticType())
    return std::nullopt;
  return enclosed("(", joined(termText(*binary->getLHS(), context),
                              " " + binary->getOpcodeStr().str() + " ",
                              termText(*binary->getRHS(), context)));
}

Text comparisonText(const clang::BinaryOperator &comparison, bool value,
                    const clang::ASTContext &context) {
  const clang::BinaryOperatorKind holding =
      value ? comparison.getOpcode()
            : clang::BinaryOperator::negateComparisonOp(comparison.getOpcode());
  const llvm::StringRef sign = holding == clang::BO_EQ   ? "="
                               : holding == clang::BO_NE ? "<>"
                                                         : comparison.getOpcodeStr(holding);
  return joined(termText(*comparison.getLHS(), context), " " + sign.str() + " ",
                termText(*comparison.getRHS(), context));
}

/// Inside a conjunction, a disjunction needs parentheses.
Text conditionText(const clang::Expr &written, bool value, bool isConjunct,
                   const clang::ASTContext &context) {
  const clang::Expr &condition = bareCondition(written);
  if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&condition);
      unary && unary->getOpcode() == clang::UO_LNot)
    return conditionText(*unary->getSubExpr(), !value, isConjunct, context);
  const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&condition);
  if (binary && binary->isLogicalOp()) {
    // The message in `assert(n > 0 && "why")`.
    if (binary->getRHS()->isEvaluatable(context))
      return conditionText(*binary->getLHS(), value, isConjunct, context);
    const bool needsBoth = (binary->getOpcode() == clang::BO_LAnd) == value;
    const Text text = joined(conditionText(*binary->getLHS(), value, needsBoth, context),
                             needsBoth ? " and " : " or ",
                             conditionText(*binary->getRHS(), value, needsBoth, context));
    return isConjunct && !needsBoth ? enclosed("(", text) : text;
  }
  if (binary && (binary->isRelationalOp() || binary->isEqualityOp()))
    return comparisonText(*binary, value, context);
  if (callsMethod(condition, {"empty"}))
    return joined(
        enclosed(
            "len(",
            termText(*llvm::cast<clang::CXXMemberCallExpr>(condition).getImplicitObjectArgument(),
                     context)),
        value ? " = " : " > ", "0");
  if (condition.getType()->isBooleanType())
    return joined(value ? "" : "not ", "", termText(condition, context));
  return joined(termText(condition, context), value ? " <> " : " = ",
                condition.getType()->isPointerType() ? "nil" : "0");
}

} // namespace

std::optional<std::string> asContractText(const clang::Expr &condition, bool value,
                                          const clang::ASTContext &context) {
  return conditionText(condition, value, false, context);
}

} // namespace rbt::instrument
