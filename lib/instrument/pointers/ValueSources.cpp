#include "pointers/ValueSources.h"

#include "pointers/NullGuards.h"

#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;

/// A value has passed through more variables than this only in generated code.
constexpr std::size_t maxVariablesFollowed = 64;

bool returnsIntoFirstArgument(const clang::FunctionDecl &callee) {
  static const std::set<llvm::StringRef> names = {
      "strchr", "strrchr", "strchrnul", "strstr", "strcasestr", "strpbrk", "memchr", "memrchr",
      "memmem", "memcpy",  "memmove",   "memset", "strcpy",     "stpcpy",  "strcat", "mempcpy"};
  return callee.getIdentifier() && names.contains(callee.getName());
}

bool loadsData(const clang::Stmt &node) {
  return dereferenced(node) || llvm::any_of(evaluatedChildren(node), [](const clang::Stmt *child) {
           return loadsData(*child);
         });
}

} // namespace

const Expr *dereferenced(const clang::Stmt &node) {
  if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(&node))
    return subscript->getBase();
  const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
  return unary && unary->getOpcode() == clang::UO_Deref ? unary->getSubExpr() : nullptr;
}

ValueSources::ValueSources(const Evaluation &evaluation, Declarations &declarations)
    : function(evaluation.function), declarations(declarations) {
  evaluation.forEach([&](const clang::Stmt &node) { note(node); });
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      if (const clang::FieldDecl *member = initializer->getAnyMember())
        assigned[member].push_back(initializer->getInit());
  for (const auto &[variable, values] : assigned)
    if (llvm::isa<clang::FieldDecl>(variable))
      for (const Expr *value : values)
        memberValues[nodeOf(*variable)].merge(nodesOf(*value));
}

void ValueSources::note(const clang::Stmt &node) {
  if (const auto *statement = dyn_cast<clang::DeclStmt>(&node))
    for (const clang::Decl *declaration : statement->decls())
      if (const auto *local = dyn_cast<clang::VarDecl>(declaration); local && local->hasInit())
        assigned[local].push_back(local->getInit());
  const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
  if (llvm::isa<clang::CompoundAssignOperator>(node) || (unary && unary->isIncrementDecrementOp()))
    stepped.insert(variableOf(llvm::cast<Expr>(node)));
  const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
  if (!binary)
    return;
  const clang::ValueDecl *left = variableOf(*binary->getLHS());
  if (left && binary->getOpcode() == clang::BO_Assign)
    assigned[left].push_back(binary->getRHS());
  const bool limits = binary->isRelationalOp() || binary->getOpcode() == clang::BO_NE;
  if (!limits || !binary->getLHS()->getType()->isIntegerType())
    return;
  const bool leftIsLess =
      binary->getOpcode() != clang::BO_GT && binary->getOpcode() != clang::BO_GE;
  const Expr *lesser = (leftIsLess ? binary->getLHS() : binary->getRHS())->IgnoreParenCasts();
  if (const auto *sum = dyn_cast<clang::BinaryOperator>(lesser); sum && sum->isAdditiveOp())
    lesser = sum->getLHS();
  if (const clang::ValueDecl *variable = variableOf(*lesser))
    comparedWith[variable].push_back(leftIsLess ? binary->getRHS() : binary->getLHS());
  // `i >= n` may also be the test that ends a loop.
  if (left && !leftIsLess && !llvm::isa<clang::ParmVarDecl>(left))
    comparedWith[left].push_back(binary->getRHS());
}

std::string ValueSources::nodeOf(const clang::ValueDecl &variable) const {
  if (const auto *field = dyn_cast<clang::FieldDecl>(&variable))
    return memberNode(recordName(*field->getParent()), field->getNameAsString());
  if (const auto *parameter = dyn_cast<clang::ParmVarDecl>(&variable);
      parameter && parameter->getDeclContext() == &function)
    return parameterNode(declarations.keyOf(function), parameter->getFunctionScopeIndex());
  const auto *global = dyn_cast<clang::VarDecl>(&variable);
  return global && global->isFileVarDecl() && !global->isTemplated()
             ? globalNode(declarations.symbolOf(*global))
             : "";
}

void ValueSources::addRoots(const Expr &pointer, bool moved, Seen &seen,
                            std::vector<PointerRoot> &roots) const {
  const Expr &bare = *pointer.IgnoreParenCasts();
  if (!bare.getType()->isPointerType())
    return;
  const auto *unary = dyn_cast<clang::UnaryOperator>(&bare);
  if (const clang::ValueDecl *variable = variableOf(bare)) {
    if (seen.size() > maxVariablesFollowed || !seen.insert(variable).second)
      return;
    if (std::string node = nodeOf(*variable); !node.empty())
      roots.push_back({std::move(node), variable, moved});
    if (const auto *values = assigned.find(variable);
        values != assigned.end() && !llvm::isa<clang::FieldDecl>(variable))
      for (const Expr *value : values->second)
        addRoots(*value, moved, seen, roots);
  } else if (const auto *binary = dyn_cast<clang::BinaryOperator>(&bare)) {
    if (!binary->isCommaOp())
      addRoots(*binary->getLHS(), true, seen, roots);
    addRoots(*binary->getRHS(), moved || !binary->isCommaOp(), seen, roots);
  } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&bare)) {
    addRoots(*choice->getTrueExpr(), moved, seen, roots);
    addRoots(*choice->getFalseExpr(), moved, seen, roots);
  } else if (const auto *shortened = dyn_cast<clang::BinaryConditionalOperator>(&bare)) {
    addRoots(*shortened->getCommon(), moved, seen, roots);
    addRoots(*shortened->getFalseExpr(), moved, seen, roots);
  } else if (unary && unary->getOpcode() == clang::UO_AddrOf) {
    if (const Expr *base = dereferenced(*unary->getSubExpr()->IgnoreParens()))
      addRoots(*base, true, seen, roots);
  } else if (const auto *braces = dyn_cast<clang::InitListExpr>(&bare);
             braces && braces->getNumInits()) {
    addRoots(*braces->getInit(0), moved, seen, roots);
  } else if (const auto *call = dyn_cast<clang::CallExpr>(&bare); call && call->getDirectCallee()) {
    const clang::FunctionDecl &callee = *call->getDirectCallee();
    if (returnsIntoFirstArgument(callee) && call->getNumArgs() > 0)
      addRoots(*call->getArg(0), true, seen, roots);
    else if (declarations.isUsers(callee))
      roots.push_back({resultNode(declarations.keyOf(callee)), nullptr, moved});
  }
}

std::vector<PointerRoot> ValueSources::rootsOf(const Expr &pointer) const {
  std::vector<PointerRoot> roots;
  Seen seen;
  addRoots(pointer, false, seen, roots);
  return roots;
}

void ValueSources::addLimits(const clang::Stmt &integer, Seen &seen, NodeNames &limits) const {
  const auto *binary = dyn_cast<clang::BinaryOperator>(&integer);
  if (dereferenced(integer) || llvm::isa<clang::CallExpr>(integer) ||
      (binary && binary->isComparisonOp() && loadsData(integer)))
    return;
  if (!llvm::isa<clang::DeclRefExpr, clang::MemberExpr>(integer)) {
    for (const clang::Stmt *child : evaluatedChildren(integer))
      addLimits(*child, seen, limits);
    return;
  }
  const clang::ValueDecl *variable = variableOf(llvm::cast<Expr>(integer));
  if (!variable || seen.size() > maxVariablesFollowed || !seen.insert(variable).second)
    return;
  if (std::string node = nodeOf(*variable); !node.empty() && variable->getType()->isIntegerType())
    limits.insert(std::move(node));
  for (const Values *related : {&assigned, &comparedWith})
    if (const auto *values = related->find(variable); values != related->end())
      for (const Expr *value : values->second)
        addLimits(*value, seen, limits);
}

NodeNames ValueSources::limitsOf(const Expr &integer) const {
  NodeNames limits;
  Seen seen;
  addLimits(integer, seen, limits);
  return limits;
}

NodeNames ValueSources::nodesOf(const Expr &value) const {
  if (value.getType()->isIntegerType())
    return limitsOf(value);
  NodeNames nodes;
  for (PointerRoot &root : rootsOf(value))
    nodes.insert(std::move(root.node));
  return nodes;
}

bool ValueSources::isStepped(const Expr &value) const {
  const clang::ValueDecl *variable = variableOf(value);
  return variable && stepped.contains(variable);
}

std::vector<const Expr *> ValueSources::readThrough(const Expr &character) const {
  std::vector<const Expr *> values = {&character};
  if (const auto *stored = assigned.find(variableOf(character)); stored != assigned.end())
    values = stored->second;
  std::vector<const Expr *> pointers;
  for (const Expr *value : values) {
    const Expr *element = value->IgnoreParenCasts();
    if (const auto *copy = dyn_cast<clang::BinaryOperator>(element); copy && copy->isAssignmentOp())
      element = copy->getRHS()->IgnoreParenCasts();
    if (const Expr *pointer = dereferenced(*element);
        pointer && element->getType()->isAnyCharacterType())
      pointers.push_back(pointer);
  }
  return pointers;
}

} // namespace rbt::instrument
