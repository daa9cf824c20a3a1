#include "sites/Hints.h"

#include "parse/Evaluation.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <cmath>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

constexpr std::size_t maxConstants = 256;
constexpr std::size_t maxConstantString = 256;
/// Of a longer table, evenly spread elements are taken.
constexpr std::size_t maxTableElements = 128;

template <class T> void addConstant(std::vector<T> &constants, const T &constant) {
  if (constants.size() < maxConstants && !llvm::is_contained(constants, constant))
    constants.push_back(constant);
}

void addReal(const Constants &constants, llvm::APFloat real) {
  bool inexact = false;
  real.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  if (real.isFinite())
    addConstant(constants.reals, real.convertToDouble());
}

/// A wide string is taken up to its first character that no byte holds.
void addString(const Constants &constants, const clang::StringLiteral &literal) {
  std::string text;
  while (text.size() < std::min<std::size_t>(literal.getLength(), maxConstantString) &&
         literal.getCodeUnit(text.size()) <= UINT8_MAX)
    text += static_cast<char>(literal.getCodeUnit(text.size()));
  addConstant(constants.strings, text);
}

class ConstantCollector {
public:
  ConstantCollector(const Constants &constants, Tables tables)
      : constants(constants), tables(tables) {}

  /// The code's own constants come first, so that a long table cannot crowd them out.
  void run(const clang::Stmt &root) {
    collect(root, false);
    while (!pending.empty())
      collect(*pending.pop_back_val(), false);
  }

private:
  void collect(const clang::Stmt &node, bool negated) {
    if (const auto *integer = dyn_cast<clang::IntegerLiteral>(&node)) {
      const std::uint64_t value = integer->getValue().getLimitedValue();
      addConstant<std::int64_t>(constants.integers, negated ? -value : value);
    } else if (const auto *character = dyn_cast<clang::CharacterLiteral>(&node)) {
      addConstant<std::int64_t>(constants.integers,
                                static_cast<std::int32_t>(character->getValue()));
    } else if (const auto *real = dyn_cast<clang::FloatingLiteral>(&node)) {
      addReal(constants, negated ? neg(real->getValue()) : real->getValue());
    } else if (const auto *text = dyn_cast<clang::StringLiteral>(&node)) {
      addString(constants, *text);
    } else if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&node)) {
      named(*reference->getDecl());
    } else if (!llvm::isa<clang::PredefinedExpr>(node) && !neverReturns(node)) {
      const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
      const llvm::SmallVector<const clang::Stmt *> children = evaluatedChildren(node);
      const std::size_t stride =
          llvm::isa<clang::InitListExpr>(node) ? children.size() / maxTableElements + 1 : 1;
      for (std::size_t i = 0; i < children.size(); i += stride)
        collect(*children[i], unary && unary->getOpcode() == clang::UO_Minus);
    }
  }

  void named(const clang::ValueDecl &declaration) {
    if (const auto *enumerator = dyn_cast<clang::EnumConstantDecl>(&declaration))
      addConstant(constants.integers, enumerator->getInitVal().extOrTrunc(64).getSExtValue());
    const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
    if (!variable || llvm::isa<clang::ParmVarDecl>(variable) || !variable->getAnyInitializer())
      return;
    const clang::QualType type = variable->getType();
    const bool isNamedConstant = type.isConstQualified() && type->isScalarType();
    const bool isTable = variable->isFileVarDecl() && tables == Tables::Followed;
    if ((isNamedConstant || isTable) && followed.size() < maxConstants &&
        followed.insert(variable).second)
      pending.push_back(variable->getAnyInitializer());
  }

  const Constants &constants;
  Tables tables;
  llvm::SmallPtrSet<const clang::VarDecl *, 8> followed;
  llvm::SmallVector<const clang::Expr *> pending;
};

} // namespace

void collectConstants(const clang::Stmt &root, const Constants &constants, Tables tables) {
  ConstantCollector(constants, tables).run(root);
}

void addValueOf(const clang::Expr &constant, const clang::ASTContext &context,
                const Constants &constants) {
  clang::Expr::EvalResult result;
  if (!constant.EvaluateAsRValue(result, context))
    return;
  if (result.Val.isInt())
    addConstant(constants.integers, result.Val.getInt().extOrTrunc(64).getSExtValue());
  else if (result.Val.isFloat())
    addReal(constants, result.Val.getFloat());
}

void InputTracker::assign(const clang::ValueDecl &variable, const clang::Expr &value) {
  std::set<std::string> inputs = inputsOf(value);
  origins[&variable].merge(inputs);
}

void InputTracker::assign(const clang::Expr &place, const clang::Expr &value) {
  const clang::Expr *bare = place.IgnoreParenCasts();
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(bare))
    assign(*reference->getDecl(), value);
  else if (const auto *member = dyn_cast<clang::MemberExpr>(bare))
    assign(*member->getBase(), value);
  else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(bare))
    assign(*element->getBase(), value);
}

std::set<std::string> InputTracker::inputsOf(const clang::Stmt &value) const {
  std::set<std::string> names;
  addInputs(value, names);
  return names;
}

void InputTracker::addInputs(const clang::Stmt &value, std::set<std::string> &names) const {
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&value)) {
    const auto *binding = dyn_cast<clang::BindingDecl>(reference->getDecl());
    const clang::ValueDecl *named = binding ? binding->getDecomposedDecl() : reference->getDecl();
    if (const auto known = origins.find(named); known != origins.end())
      names.insert(known->second.begin(), known->second.end());
    const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(named);
    if (variable && (llvm::isa<clang::ParmVarDecl>(variable) ||
                     (variable->isFileVarDecl() && !variable->getType().isConstQualified())))
      names.insert(variable->getNameAsString());
  } else if (const auto *member = dyn_cast<clang::MemberExpr>(&value)) {
    if (llvm::isa<clang::FieldDecl>(member->getMemberDecl()) &&
        llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
      names.insert(member->getMemberDecl()->getNameAsString());
  }
  for (const clang::Stmt *child : evaluatedChildren(value))
    addInputs(*child, names);
}

} // namespace rbt::instrument
