// What a function touches, so that its harness can give it memory of the right kind.
#include "Declarations.h"

#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;

template <class Id> void addId(std::vector<Id> &ids, Id id) {
  if (!llvm::is_contained(ids, id))
    ids.push_back(id);
}

class UseFinder {
public:
  UseFinder(const clang::FunctionDecl &definition, model::FunctionId id, Declarations &declarations,
            model::Program &program, Linkage &linkage)
      : context(definition.getASTContext()), id(id), declarations(declarations), program(program),
        linkage(linkage) {
    for (const clang::ParmVarDecl *parameter : definition.parameters())
      if (parameter->getType()->isPointerType())
        aliases[parameter] = parameter->getFunctionScopeIndex();
  }

  void walk(const clang::Stmt *node, bool assigned = false) {
    if (!node || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(node))
      return;
    noteReferences(*node);
    noteAccess(*node, assigned);
    noteTests(*node);
    const auto *binary = dyn_cast<clang::BinaryOperator>(node);
    if (binary && binary->isAssignmentOp()) {
      noteAssignment(*binary);
      walk(binary->getLHS(), binary->getOpcode() == clang::BO_Assign);
      return walk(binary->getRHS());
    }
    const auto *member = dyn_cast<clang::MemberExpr>(node);
    const bool samePlace = llvm::isa<clang::ParenExpr>(node) || (member && !member->isArrow());
    for (const clang::Stmt *child : node->children())
      walk(child, assigned && samePlace);
  }

private:
  model::Function &self() { return program.functions[id]; }

  /// The parameter that the pointer is a copy of, or is stepped from.
  std::optional<std::size_t> parameterOf(const Expr *pointer) const {
    pointer = pointer->IgnoreParenCasts();
    if (const auto *reference = dyn_cast<clang::DeclRefExpr>(pointer))
      if (const auto alias = aliases.find(reference->getDecl()); alias != aliases.end())
        return alias->second;
    if (const auto *step = dyn_cast<clang::UnaryOperator>(pointer); step && step->isIncrementDecrementOp())
      return parameterOf(step->getSubExpr());
    const auto *sum = dyn_cast<clang::BinaryOperator>(pointer);
    return sum && sum->isAdditiveOp() && sum->getType()->isPointerType() ? parameterOf(sum->getLHS()) : std::nullopt;
  }

  model::PointerUse &useOf(const Expr *pointer) {
    const std::optional<std::size_t> parameter = pointer ? parameterOf(pointer) : std::nullopt;
    return parameter ? self().parameters[*parameter].use : ignored;
  }

  void addCallee(const clang::FunctionDecl &callee) {
    if (callee.isDependentContext() || llvm::isa<clang::CXXDeductionGuideDecl>(callee))
      return;
    const model::FunctionId callable = declarations.functionId(callee);
    addId(self().callees, callable);
  }

  void addFunctionsIn(const clang::Stmt *table) {
    if (const auto *reference = llvm::dyn_cast_or_null<clang::DeclRefExpr>(table))
      if (const auto *function = dyn_cast<clang::FunctionDecl>(reference->getDecl()))
        addCallee(*function);
    if (table)
      for (const clang::Stmt *child : table->children())
        addFunctionsIn(child);
  }

  void noteVariable(const clang::VarDecl &variable) {
    if (variable.isStaticLocal()) {
      self().hasMutableStaticLocals |= !variable.getType().isConstant(context);
    } else if (variable.isFileVarDecl() && !variable.isTemplated()) {
      const model::GlobalId global = declarations.globalId(variable);
      if (!llvm::is_contained(self().globals, global) && !variable.getType()->isArithmeticType())
        addFunctionsIn(variable.getAnyInitializer());
      addId(self().globals, global);
    }
  }

  void noteReferences(const clang::Stmt &node) {
    const clang::Decl *named = nullptr;
    if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&node))
      named = reference->getDecl();
    else if (const auto *member = dyn_cast<clang::MemberExpr>(&node))
      named = member->getMemberDecl();
    else if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(&node))
      named = construction->getConstructor();
    if (const auto *function = llvm::dyn_cast_or_null<clang::FunctionDecl>(named))
      addCallee(*function);
    else if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(named))
      noteVariable(*variable);
    if (const auto *statement = dyn_cast<clang::DeclStmt>(&node))
      for (const clang::Decl *declaration : statement->decls())
        if (const auto *local = dyn_cast<clang::VarDecl>(declaration); local && local->hasInit())
          noteCopy(local, local->getInit());
  }

  void noteCopy(const clang::ValueDecl *variable, const Expr *value) {
    if (const auto parameter = parameterOf(value); parameter && variable->getType()->isPointerType())
      aliases.try_emplace(variable, *parameter);
  }

  void noteAssignment(const clang::BinaryOperator &assignment) {
    if (const auto *target = dyn_cast<clang::DeclRefExpr>(assignment.getLHS()->IgnoreParens()))
      noteCopy(target->getDecl(), assignment.getRHS());
    else
      useOf(assignment.getRHS()).read = true;
    if (assignment.isCompoundAssignmentOp())
      useOf(assignment.getLHS()).indexed = true;
  }

  void noteCall(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    const bool hasObject = llvm::isa<clang::CXXOperatorCallExpr>(call);
    for (unsigned i = 0; i < call.getNumArgs(); ++i) {
      const std::optional<std::size_t> parameter = parameterOf(call.getArg(i));
      if (parameter && callee && !hasObject && !callee->isDependentContext())
        linkage.flows.push_back({id, *parameter, declarations.functionId(*callee), i});
      else
        useOf(call.getArg(i)).read = true;
    }
  }

  void noteAccess(const clang::Stmt &node, bool assigned) {
    const auto access = [&](const Expr *pointer) { (assigned ? useOf(pointer).written : useOf(pointer).read) = true; };
    if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(&node)) {
      access(subscript->getBase());
      model::PointerUse &use = useOf(subscript->getBase());
      const auto index = subscript->getIdx()->isValueDependent() ? std::nullopt : subscript->getIdx()->getIntegerConstantExpr(context);
      if (index && index->isNonNegative())
        use.leastLength = std::max(use.leastLength, index->getLimitedValue(1 << 20) + 1);
      else
        use.indexed = true;
    } else if (const auto *unary = dyn_cast<clang::UnaryOperator>(&node)) {
      if (unary->getOpcode() == clang::UO_Deref)
        access(unary->getSubExpr());
      else if (unary->isIncrementDecrementOp())
        useOf(unary->getSubExpr()).indexed = true;
    } else if (const auto *member = dyn_cast<clang::MemberExpr>(&node); member && member->isArrow()) {
      access(member->getBase());
    } else if (const auto *sum = dyn_cast<clang::BinaryOperator>(&node); sum && sum->isAdditiveOp()) {
      useOf(sum).indexed = true;
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&node)) {
      noteCall(*call);
    } else if (const auto *deletion = dyn_cast<clang::CXXDeleteExpr>(&node)) {
      useOf(deletion->getArgument()).freed = true;
    }
  }

  /// Only the parameter's own test shows that it may be null; a copy may have moved on.
  void tested(const Expr *value) {
    const auto *reference = value ? dyn_cast<clang::DeclRefExpr>(value->IgnoreParenCasts()) : nullptr;
    if (reference && llvm::isa<clang::ParmVarDecl>(reference->getDecl()) && !useOf(value).read)
      useOf(value).comparedWithNull = true;
  }

  void noteTests(const clang::Stmt &node) {
    if (const auto *choice = dyn_cast<clang::IfStmt>(&node)) {
      tested(choice->getCond());
    } else if (const auto *loop = dyn_cast<clang::WhileStmt>(&node)) {
      tested(loop->getCond());
    } else if (const auto *conditional = dyn_cast<clang::ConditionalOperator>(&node)) {
      tested(conditional->getCond());
    } else if (const auto *unary = dyn_cast<clang::UnaryOperator>(&node)) {
      if (unary->getOpcode() == clang::UO_LNot)
        tested(unary->getSubExpr());
    } else if (const auto *binary = dyn_cast<clang::BinaryOperator>(&node)) {
      const auto isNull = [&](const Expr *side) {
        return side->isNullPointerConstant(context, Expr::NPC_ValueDependentIsNotNull);
      };
      if (binary->isLogicalOp() || (binary->isEqualityOp() && (isNull(binary->getLHS()) || isNull(binary->getRHS())))) {
        tested(binary->getLHS());
        tested(binary->getRHS());
      }
    }
  }

  clang::ASTContext &context;
  model::FunctionId id;
  Declarations &declarations;
  model::Program &program;
  Linkage &linkage;
  llvm::DenseMap<const clang::ValueDecl *, std::size_t> aliases;
  model::PointerUse ignored;
};

model::PointerUse useByCallee(const model::Function &callee, std::size_t argument) {
  if (callee.definition == model::Definition::Instrumented && argument < callee.parameters.size())
    return callee.parameters[argument].use;
  return {.read = true, .written = true, .freed = callee.name == "free" || callee.name == "realloc"};
}

} // namespace

void analyseUses(const clang::FunctionDecl &definition, model::FunctionId id,
                 Declarations &declarations, model::Program &program, Linkage &linkage) {
  UseFinder finder(definition, id, declarations, program, linkage);
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&definition))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      finder.walk(initializer->getInit());
  finder.walk(definition.getBody());
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&definition))
    for (const clang::CXXMethodDecl *overridden : method->overridden_methods()) {
      const model::FunctionId base = declarations.functionId(*overridden);
      addId(program.functions[base].callees, id);
    }
}

void propagateUses(model::Program &program, const Linkage &linkage) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const PointerFlow &flow : linkage.flows) {
      const model::PointerUse theirs = useByCallee(program.functions[flow.callee], flow.argument);
      model::PointerUse &ours = program.functions[flow.caller].parameters[flow.parameter].use;
      const model::PointerUse before = ours;
      // Null is passed on only when this function does nothing else with the pointer.
      ours.comparedWithNull |= theirs.comparedWithNull && !ours.read && !ours.written &&
          llvm::count_if(linkage.flows, [&](const PointerFlow &other) {
            return other.caller == flow.caller && other.parameter == flow.parameter;
          }) == 1;
      ours.read |= theirs.read;
      ours.written |= theirs.written;
      ours.indexed |= theirs.indexed;
      ours.freed |= theirs.freed;
      ours.leastLength = std::max(ours.leastLength, theirs.leastLength);
      changed |= ours != before;
    }
  }
}

} // namespace rbt::instrument
