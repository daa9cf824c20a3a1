#include "sites/VariableArguments.h"

#include "declarations/Declarations.h"
#include "rbt/model/ArgumentKind.h"

#include <clang/AST/ParentMap.h>
#include <fmt/core.h>

namespace rbt::instrument {
namespace {

bool isTested(const clang::ParentMap &parents, const clang::Stmt &value) {
  const clang::Stmt *user = parents.getParentIgnoreParenCasts(&value);
  if (const auto *binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(user))
    return binary->isEqualityOp() || binary->isLogicalOp() ||
           (binary->getOpcode() == clang::BO_Assign && isTested(parents, *binary));
  if (const auto *unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(user))
    return unary->getOpcode() == clang::UO_LNot;
  return llvm::isa_and_nonnull<clang::IfStmt, clang::WhileStmt>(user);
}

const clang::Decl *variableGiven(const clang::ParentMap &parents, const clang::Stmt &value) {
  const clang::Stmt *user = parents.getParentIgnoreParenCasts(&value);
  if (const auto *declared = llvm::dyn_cast_or_null<clang::DeclStmt>(user))
    return declared->isSingleDecl() ? declared->getSingleDecl() : nullptr;
  const auto *assigned = llvm::dyn_cast_or_null<clang::BinaryOperator>(user);
  return assigned && assigned->getOpcode() == clang::BO_Assign
             ? assigned->getLHS()->getReferencedDeclOfCallee()
             : nullptr;
}

bool testsVariable(const clang::ParentMap &parents, const clang::Stmt *node,
                   const clang::Decl &variable) {
  if (const auto *use = llvm::dyn_cast_or_null<clang::DeclRefExpr>(node))
    return use->getDecl() == &variable && isTested(parents, *use);
  return node && llvm::any_of(node->children(), [&](const clang::Stmt *child) {
           return testsVariable(parents, child, variable);
         });
}

bool testsResult(const clang::FunctionDecl &function, const clang::VAArgExpr &taken) {
  const clang::ParentMap parents(function.getBody());
  const clang::Decl *variable = variableGiven(parents, taken);
  return isTested(parents, taken) ||
         (variable && testsVariable(parents, function.getBody(), *variable));
}

} // namespace

void checkVariableArgument(const ParsedFile &file, const clang::FunctionDecl &function,
                           const clang::VAArgExpr &taken, BodySites &found) {
  model::ArgumentKind kind;
  clang::QualType type = taken.getType();
  if (type->isDependentType())
    return;
  for (; type->isPointerType(); type = type->getPointeeType())
    ++kind.pointers;
  if (const clang::RecordDecl *record = type->getAsRecordDecl())
    kind.record = recordName(*record);
  else if (type->isScalarType() && !type->isIncompleteType())
    kind.bytes = file.context().getTypeSizeInChars(type).getQuantity();
  kind.isReal = type->isRealFloatingType();
  kind.isConst = type.isConstQualified();

  const SiteKey key{file.rangeOf(taken), Layer::Unset};
  Site site;
  site.wrap(
      key,
      fmt::format(" (RBT_TAKE_ARGUMENT({}U, {:d}), ", kind.number(), testsResult(function, taken)),
      ")");
  found.add(key, std::move(site));
}

} // namespace rbt::instrument
