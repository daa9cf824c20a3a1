// The functions, globals, members and fixed addresses that a definition mentions.
#include "declarations/Declarations.h"
#include "facts/NullGuards.h"
#include "hardware/Places.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

/// A harness must know where the C++ library reads the clock, waits on it or counts the cores.
bool dependsOnMachine(const clang::FunctionDecl &function) {
  constexpr std::array<llvm::StringRef, 8> names{"now",
                                                 "wait_for",
                                                 "wait_until",
                                                 "try_lock_for",
                                                 "try_lock_until",
                                                 "try_acquire_for",
                                                 "try_acquire_until",
                                                 "hardware_concurrency"};
  return function.getIdentifier() && llvm::is_contained(names, function.getName());
}

class ReferenceFinder {
public:
  ReferenceFinder(const Evaluation &evaluation, Declarations &declarations)
      : evaluation(evaluation), context(evaluation.function.getASTContext()),
        declarations(declarations) {}

  void run() {
    evaluation.forEach([&](const clang::Stmt &node) {
      if (const auto *call = dyn_cast<clang::CallExpr>(&node))
        calledNames.insert(call->getCallee()->IgnoreParenImpCasts());
    });
    evaluation.forEach([&](const clang::Stmt &node) { note(node); });
    const model::FunctionId id = declarations.functionId(evaluation.function);
    if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&evaluation.function))
      addToOverridden(*method, id);
    model::Function &function = declarations.described(evaluation.function);
    callees.insert(function.callees.begin(), function.callees.end());
    function.callees.assign(callees.begin(), callees.end());
    function.globals.assign(globals.begin(), globals.end());
    function.readGlobals.assign(read.begin(), read.end());
    function.writtenGlobals.assign(written.begin(), written.end());
    for (const auto &[address, bytes] : addresses) {
      function.fixedAddresses.push_back(address);
      function.fixedSizes.push_back(bytes);
    }
    function.suppliedGlobals.assign(supplied.begin(), supplied.end());
    function.clearedGlobals.assign(cleared.begin(), cleared.end());
    function.members.assign(members.begin(), members.end());
    function.writtenMembers.assign(writtenMembers.begin(), writtenMembers.end());
    function.variableArguments.assign(variableArguments.begin(), variableArguments.end());
    function.hasMutableStaticLocals = hasMutableStaticLocals;
    function.usesTimeOfBuild =
        usesTimeOfBuild || declarations.holdsTimeOfBuild(evaluation.function);
  }

private:
  void addToOverridden(const clang::CXXMethodDecl &method, model::FunctionId id) {
    for (const clang::CXXMethodDecl *overridden : method.overridden_methods()) {
      std::vector<model::FunctionId> &theirs = declarations.described(*overridden).callees;
      if (!llvm::is_contained(theirs, id))
        theirs.push_back(id);
      addToOverridden(*overridden, id);
    }
  }

  void addCallee(const clang::FunctionDecl *callee) {
    if (!callee || callee->isDependentContext())
      return;
    const auto *method = dyn_cast<clang::CXXMethodDecl>(callee);
    // The lambdas of a function are parts of its body.
    if (method && method->getParent()->isLambda() && method->getParent()->isLocalClass())
      return;
    if (callee->isDefaulted() || (method && method->isImplicit()))
      return addCalleesOfGenerated(*callee);
    const bool isLibraryInternal =
        callee->isTemplateInstantiation() || (method && !method->isVirtual()) ||
        (callee->getIdentifier() && callee->getName().starts_with("__builtin_"));
    // A harness must know where files are opened.
    const bool makesFileStream = llvm::isa<clang::CXXConstructorDecl>(callee) &&
                                 method->getParent()->getIdentifier() &&
                                 method->getParent()->getName().ends_with("fstream");
    if (declarations.isUsers(*callee) || !isLibraryInternal || makesFileStream ||
        dependsOnMachine(*callee))
      callees.insert(declarations.functionId(*callee));
  }

  /// What the compiler writes for a class of the user's calls the members' own functions.
  void addCalleesOfGenerated(const clang::FunctionDecl &generated) {
    const clang::FunctionDecl *definition = generated.getDefinition();
    if (definition && definition->getBody() && declarations.isUsers(*definition) &&
        followed.insert(definition).second)
      Evaluation(*definition).forEach([&](const clang::Stmt &node) { addCallee(calleeAt(node)); });
  }

  static const clang::FunctionDecl *destructorOf(clang::QualType type) {
    const clang::CXXRecordDecl *record =
        type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return record && record->hasDefinition() ? record->getDestructor() : nullptr;
  }

  static const clang::ValueDecl *namedAt(const clang::Stmt &node) {
    if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&node))
      return reference->getDecl();
    const auto *member = dyn_cast<clang::MemberExpr>(&node);
    return member ? member->getMemberDecl() : nullptr;
  }

  static const clang::FunctionDecl *calleeAt(const clang::Stmt &node) {
    if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(&node))
      return construction->getConstructor();
    if (const auto *temporary = dyn_cast<clang::CXXBindTemporaryExpr>(&node))
      return temporary->getTemporary()->getDestructor();
    if (const auto *deletion = dyn_cast<clang::CXXDeleteExpr>(&node))
      return destructorOf(deletion->getDestroyedType());
    return llvm::dyn_cast_or_null<clang::FunctionDecl>(namedAt(node));
  }

  void noteHandedOn(const clang::Stmt &node) {
    if (const auto *named = llvm::dyn_cast_or_null<clang::FunctionDecl>(namedAt(node));
        named && !named->isDependentContext() && !named->isExternallyVisible() &&
        llvm::isa<clang::DeclRefExpr>(node) && !llvm::isa<clang::CXXMethodDecl>(named) &&
        declarations.isUsers(*named) && !calledNames.contains(&node))
      declarations.described(*named).isHandedOn = true;
  }

  /// A table of functions may hold further tables. What builds it has run before any test.
  void addFunctionsIn(const clang::Stmt &table) {
    if (llvm::isa<clang::CallExpr>(table) && !llvm::isa<clang::CXXMemberCallExpr>(table))
      return;
    if (const auto *closure = dyn_cast<clang::LambdaExpr>(&table))
      return addCallee(closure->getCallOperator());
    noteAddress(table);
    noteHandedOn(table);
    addCallee(llvm::dyn_cast_or_null<clang::FunctionDecl>(namedAt(table)));
    if (const auto *inner = llvm::dyn_cast_or_null<clang::VarDecl>(namedAt(table)))
      followTable(*inner);
    for (const clang::Stmt *child : evaluatedChildren(table))
      addFunctionsIn(*child);
  }

  void followTable(const clang::VarDecl &variable) {
    if (const clang::VarDecl *initialised = variable.getInitializingDeclaration())
      usesTimeOfBuild |= declarations.holdsTimeOfBuild(*initialised);
    if (variable.getAnyInitializer() && variable.isFileVarDecl() &&
        !variable.getType()->getBaseElementTypeUnsafe()->isArithmeticType() &&
        followed.insert(variable.getCanonicalDecl()).second)
      addFunctionsIn(*variable.getAnyInitializer());
  }

  void noteVariable(const clang::VarDecl &variable, const clang::Expr &mention) {
    if (variable.isStaticLocal())
      hasMutableStaticLocals |= !variable.getType().isConstant(context);
    if (!(variable.isFileVarDecl() || variable.isLocalExternDecl()) || variable.isTemplated())
      return;
    const model::GlobalId id = declarations.globalId(variable);
    globals.insert(id);
    const Touch touch = evaluation.touchOf(mention);
    if (touch.reads)
      read.insert(id);
    if (touch.writes)
      written.insert(id);
    if (touch.writes && isSupplied(mention))
      supplied.insert(id);
    else if (const auto *assignment =
                 llvm::dyn_cast_or_null<clang::BinaryOperator>(evaluation.parentOf(mention));
             touch.writes && assignment && assignment->getOpcode() == clang::BO_Assign &&
             variable.getType()->isPointerType())
      cleared.insert(id);
    followTable(variable);
  }

  /// Whether the place, or a part of it, may be given a pointer other than null.
  bool isSupplied(const clang::Expr &place) const {
    const clang::Stmt *parent = evaluation.parentOf(place);
    if (llvm::isa_and_nonnull<clang::MemberExpr, clang::ArraySubscriptExpr>(parent))
      return isSupplied(*llvm::cast<clang::Expr>(parent));
    if (const auto *assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(parent))
      return assignment->getOpcode() == clang::BO_Assign && !place.getType()->isArithmeticType() &&
             !isNull(*assignment->getRHS(), evaluation.function.getASTContext());
    const auto *address = llvm::dyn_cast_or_null<clang::UnaryOperator>(parent);
    return address && address->getOpcode() == clang::UO_AddrOf;
  }

  void noteAddress(const clang::Stmt &node) {
    if (const std::optional<std::uint64_t> address = fixedAddressAt(node, context)) {
      const clang::QualType target = llvm::cast<clang::Expr>(node).getType()->getPointeeType();
      const bool hasSize =
          !target->isIncompleteType() && target->isObjectType() && target->isConstantSizeType();
      addresses[*address] = std::max<std::uint64_t>(
          addresses[*address], hasSize ? context.getTypeSizeInChars(target).getQuantity() : 0);
    }
  }

  void note(const clang::Stmt &node) {
    noteHandedOn(node);
    addCallee(calleeAt(node));
    if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(namedAt(node)))
      noteVariable(*variable, llvm::cast<clang::Expr>(node));
    if (const auto *field = llvm::dyn_cast_or_null<clang::FieldDecl>(namedAt(node))) {
      members.insert(field->getNameAsString());
      if (evaluation.touchOf(llvm::cast<clang::Expr>(node)).writes)
        writtenMembers.insert(field->getNameAsString());
    }
    noteAddress(node);
    if (const auto *taken = dyn_cast<clang::VAArgExpr>(&node))
      variableArguments.insert(declarations.typeId(taken->getType()));
    if (const auto *statement = dyn_cast<clang::DeclStmt>(&node))
      for (const clang::Decl *declaration : statement->decls())
        if (const auto *local = dyn_cast<clang::VarDecl>(declaration);
            local && local->hasLocalStorage())
          addCallee(destructorOf(local->getType()));
  }

  const Evaluation &evaluation;
  const clang::ASTContext &context;
  Declarations &declarations;
  llvm::SetVector<model::FunctionId> callees;
  llvm::SetVector<model::GlobalId> globals, read, written, supplied, cleared;
  llvm::SetVector<model::TypeId> variableArguments;
  std::set<std::string> members, writtenMembers;
  std::map<std::uint64_t, std::uint64_t> addresses;
  llvm::DenseSet<const clang::Decl *> followed;
  llvm::DenseSet<const clang::Stmt *> calledNames;
  bool hasMutableStaticLocals = false;
  bool usesTimeOfBuild = false;
};

} // namespace

void findReferences(const Evaluation &evaluation, Declarations &declarations) {
  ReferenceFinder(evaluation, declarations).run();
}

} // namespace rbt::instrument
