#include "facts/ValueSources.h"

#include "facts/Library.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;

/// A value has passed through more variables than this only in generated code.
constexpr std::size_t maxVariablesFollowed = 64;

/// In `a = b = 0`, a has nothing to do with what else b is given.
const Expr *lastValueOf(const clang::BinaryOperator &assignment) {
  const auto *next = dyn_cast<clang::BinaryOperator>(assignment.getRHS()->IgnoreParenCasts());
  return next && next->getOpcode() == clang::BO_Assign && next->getType()->isIntegerType()
             ? lastValueOf(*next)
             : assignment.getRHS();
}

bool loadsData(const clang::Stmt &node) {
  return dereferenced(node) || llvm::any_of(evaluatedChildren(node), [](const clang::Stmt *child) {
           return loadsData(*child);
         });
}

} // namespace

std::string nodeOf(const clang::ValueDecl &variable, Declarations &declarations) {
  if (const auto *field = dyn_cast<clang::FieldDecl>(&variable))
    return memberNode(recordName(*field->getParent()), field->getNameAsString());
  if (const auto *parameter = dyn_cast<clang::ParmVarDecl>(&variable)) {
    // The lambdas of a function are parts of its body.
    const auto *owner = dyn_cast<clang::FunctionDecl>(parameter->getDeclContext());
    return owner && !owner->isDependentContext() &&
                   !(clang::isLambdaCallOperator(owner) && owner->getParentFunctionOrMethod())
               ? parameterNode(declarations.keyOf(*owner), parameter->getFunctionScopeIndex())
               : "";
  }
  const auto *global = dyn_cast<clang::VarDecl>(&variable);
  return global && global->isFileVarDecl() && !global->isTemplated()
             ? globalNode(declarations.symbolOf(*global))
             : "";
}

std::vector<std::pair<const clang::FieldDecl *, const Expr *>>
fieldsSetBy(const clang::InitListExpr &list) {
  std::vector<std::pair<const clang::FieldDecl *, const Expr *>> fields;
  const clang::RecordDecl *record =
      list.getType().isNull() ? nullptr : list.getType()->getAsRecordDecl();
  if (!record || record->isUnion() || !list.isSemanticForm() || list.isTransparent())
    return fields;
  const auto *withBases = dyn_cast<clang::CXXRecordDecl>(record);
  unsigned next = withBases ? withBases->getNumBases() : 0;
  for (const clang::FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField() && next < list.getNumInits())
      if (const Expr *value = list.getInit(next++);
          value && !llvm::isa<clang::ImplicitValueInitExpr>(value))
        fields.emplace_back(field, value);
  return fields;
}

ValueSources::ValueSources(const Evaluation &evaluation, Declarations &declarations)
    : function(evaluation.function), declarations(declarations) {
  evaluation.forEach([&](const clang::Stmt &node) { note(node); });
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      if (const clang::FieldDecl *member = initializer->getAnyMember())
        assigned[member].push_back(initializer->getInit());
}

void ValueSources::note(const clang::Stmt &node) {
  if (const auto *statement = dyn_cast<clang::DeclStmt>(&node))
    for (const clang::Decl *declaration : statement->decls())
      if (const auto *local = dyn_cast<clang::VarDecl>(declaration); local && local->hasInit())
        assigned[local].push_back(local->getInit());
  const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
  if (llvm::isa<clang::CompoundAssignOperator>(node) || (unary && unary->isIncrementDecrementOp()))
    stepped.insert(variableOf(llvm::cast<Expr>(node)));
  if (const Expr *pointer = dereferenced(node))
    followed.insert(variableOf(*pointer));
  if (const auto *member = dyn_cast<clang::MemberExpr>(&node); member && member->isArrow())
    followed.insert(variableOf(*member->getBase()));
  if (const auto *call = dyn_cast<clang::CallExpr>(&node))
    for (const Expr *argument : call->arguments())
      handedOn.insert(variableOf(*argument));
  if (const auto *made = dyn_cast<clang::CXXConstructExpr>(&node))
    for (const Expr *argument : made->arguments())
      handedOn.insert(variableOf(*argument));
  if (const auto *list = dyn_cast<clang::InitListExpr>(&node))
    for (const auto &[field, value] : fieldsSetBy(*list))
      assigned[field].push_back(value);
  const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
  if (binary && binary->getOpcode() == clang::BO_Assign) {
    if (const clang::ValueDecl *left = variableOf(*binary->getLHS()))
      assigned[left].push_back(lastValueOf(*binary));
    handedOn.insert(variableOf(*binary->getRHS()));
    copies[variableOf(*binary->getRHS())].push_back(binary->getLHS());
  } else if (binary && binary->getLHS()->getType()->isPointerType() &&
             binary->getRHS()->getType()->isPointerType()) {
    compared.insert(variableOf(*binary->getLHS()));
    compared.insert(variableOf(*binary->getRHS()));
  } else if (binary && (binary->isRelationalOp() || binary->getOpcode() == clang::BO_NE) &&
             binary->getLHS()->getType()->isIntegerType()) {
    noteComparison(*binary);
  }
}

void ValueSources::noteComparison(const clang::BinaryOperator &binary) {
  const clang::ValueDecl *left = variableOf(*binary.getLHS());

  const bool leftIsLess = binary.getOpcode() != clang::BO_GT && binary.getOpcode() != clang::BO_GE;
  const Expr *lesser = (leftIsLess ? binary.getLHS() : binary.getRHS())->IgnoreParenCasts();
  if (const auto *sum = dyn_cast<clang::BinaryOperator>(lesser); sum && sum->isAdditiveOp())
    lesser = sum->getLHS();
  if (const clang::ValueDecl *variable = variableOf(*lesser))
    comparedWith[variable].push_back(leftIsLess ? binary.getRHS() : binary.getLHS());
  // `i >= n` may also be the test that ends a loop.
  if (left && !leftIsLess && !llvm::isa<clang::ParmVarDecl>(left))
    comparedWith[left].push_back(binary.getRHS());
}

std::string ValueSources::nodeOf(const clang::ValueDecl &variable) const {
  if (!nodes.contains(&variable))
    nodes.try_emplace(&variable, instrument::nodeOf(variable, declarations));
  return nodes[&variable];
}

NodeNames ValueSources::nodesAt(const Expr &place) const {
  NodeNames found;
  if (const clang::ValueDecl *variable = variableOf(place))
    found.insert(nodeOf(*variable));
  else if (const Expr *pointer = dereferenced(*changedBy(place)))
    for (const PointerRoot &root : rootsOf(*pointer))
      if (root.place.getPointer() && !root.place.getInt())
        found.insert(pointeeNode(root.node));
  found.erase("");
  return found;
}

NodeNames ValueSources::integersAt(const Expr &place) const {
  const clang::QualType type = place.IgnoreParenCasts()->getType();
  return type->isIntegerType() && (variableOf(place) || !type->isAnyCharacterType())
             ? nodesAt(place)
             : NodeNames();
}

llvm::ArrayRef<const Expr *> ValueSources::valuesOf(Place place) const {
  const auto *values = assigned.find(place.getPointer());
  if (values == assigned.end() || place.getInt() || llvm::isa<clang::FieldDecl>(place.getPointer()))
    return {};
  return llvm::ArrayRef(values->second).take_front(maxVariablesFollowed);
}

llvm::ArrayRef<const Expr *> ValueSources::copiesOf(const clang::ValueDecl *variable) const {
  constexpr std::size_t mostCopies = 8;
  const auto *places = copies.find(variable);
  if (!variable || places == copies.end() || places->second.size() > mostCopies)
    return {};
  return places->second;
}

std::optional<std::int64_t> ValueSources::constantOf(const Expr *number, std::int64_t limit) const {
  Expr::EvalResult result;
  if (!number || number->isValueDependent() ||
      !number->EvaluateAsInt(result, function.getASTContext()))
    return std::nullopt;
  const std::optional<std::int64_t> value = result.Val.getInt().tryExtValue();
  return value > -limit && value < limit ? value : std::nullopt;
}

bool ValueSources::hasCase(const clang::SwitchStmt &choice, std::int64_t value) const {
  for (const auto *label = choice.getSwitchCaseList(); label; label = label->getNextSwitchCase())
    if (const auto *valued = dyn_cast<clang::CaseStmt>(label);
        valued && constantOf(valued->getLHS()) == value)
      return true;
  return false;
}

void ValueSources::addResultRoots(const clang::CallExpr &call, bool moved, Seen &seen,
                                  std::vector<PointerRoot> &roots) const {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  const bool isUsers = callee && declarations.isUsers(*callee);
  if (returnsIntoFirst(callee) && call.getNumArgs() > 0)
    return addRoots(*call.getArg(0), true, seen, roots);
  if (isUsers || (callee && callee->isExternC() && !callee->getBuiltinID()))
    roots.push_back({resultNode(declarations.keyOf(*callee)), {}, moved});
  if (!isUsers && (takesSizeForMemory(call) || isOneOf(callee, "strdup strndup")))
    roots.push_back({heapNode, {}, moved});
}

void ValueSources::addRoots(const Expr &pointer, bool moved, Seen &seen,
                            std::vector<PointerRoot> &roots) const {
  const Expr &bare = *pointer.IgnoreParenCasts();
  if (!bare.getType()->isPointerType() && !bare.getType()->isArrayType())
    return;
  const auto *unary = dyn_cast<clang::UnaryOperator>(&bare);
  if (const clang::ValueDecl *variable = variableOf(bare)) {
    if (seen.size() > maxVariablesFollowed || !seen.insert(variable).second)
      return;
    if (std::string node = nodeOf(*variable); !node.empty())
      roots.push_back({std::move(node), Place(variable), moved});
    for (const Expr *value : valuesOf(Place(variable)))
      addRoots(*value, moved, seen, roots);
    // In `x = p->member = malloc(n)`, x gets the new memory too.
    if (const auto *chain = dyn_cast<clang::BinaryOperator>(&bare);
        chain && chain->getOpcode() == clang::BO_Assign && llvm::isa<clang::FieldDecl>(variable))
      addRoots(*chain->getRHS(), moved, seen, roots);
  } else if (const Expr *outer = dereferenced(*changedBy(bare));
             outer && bare.getType()->isPointerType()) {
    std::vector<PointerRoot> holders;
    addRoots(*outer, false, seen, holders);
    for (const PointerRoot &holder : holders)
      if (holder.place.getPointer() && !holder.place.getInt())
        roots.push_back({pointeeNode(holder.node), Place(holder.place.getPointer(), true), moved});
  } else if (llvm::isa<clang::CXXNewExpr>(bare)) {
    roots.push_back({heapNode, {}, moved});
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
  } else if (const auto *call = dyn_cast<clang::CallExpr>(&bare)) {
    addResultRoots(*call, moved, seen, roots);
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
  if (std::string node = nodeOf(*variable);
      !node.empty() && variable->getType().getNonReferenceType()->isIntegerType())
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

NodeNames ValueSources::hooksOf(const clang::CallExpr &call) const {
  const Expr *hook = call.getCallee()->IgnoreParenCasts();
  return nodesOf(hook->getType()->isFunctionType() && dereferenced(*hook) ? *dereferenced(*hook)
                                                                          : *hook);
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
