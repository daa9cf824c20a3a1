#include "facts/Finders.h"
#include "facts/Library.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;

class ObjectUseFinder : Definition {
public:
  explicit ObjectUseFinder(const Definition &definition) : Definition(definition) {}

  void run() {
    for (const clang::Stmt *root : evaluation.roots)
      walk(*root);
  }

private:
  using Kind = ObjectEvent::Kind;
  /// A parameter's struct or its member, or a global as a member of the state.
  struct Part {
    std::string object;
    std::optional<std::string> member;
  };
  using Parts = llvm::SmallVector<Part, 1>;

  Parts partsBehind(const Expr &pointer) const {
    const Expr &bare = *pointer.IgnoreParenCasts();
    if (const auto *address = dyn_cast<clang::UnaryOperator>(&bare);
        address && address->getOpcode() == clang::UO_AddrOf)
      return partsAt(*address->getSubExpr());
    if (bare.getType()->isArrayType())
      return partsAt(bare);
    Parts parts;
    for (const PointerRoot &root : sources.rootsOf(bare))
      if (!root.moved && !root.place.getInt() &&
          llvm::isa_and_nonnull<clang::ParmVarDecl>(root.place.getPointer()))
        if (const clang::QualType type = root.place.getPointer()->getType();
            type->isVoidPointerType() ||
            (type->isPointerType() && type->getPointeeType()->isRecordType()))
          parts.push_back({root.node});
    return parts;
  }

  /// What lies deeper in a member counts as that member.
  Parts partsAt(const Expr &place) const {
    const Expr &bare = *place.IgnoreParenCasts();
    if (const Expr *pointer = dereferenced(bare))
      return partsBehind(*pointer);
    if (const auto *global = llvm::dyn_cast_or_null<clang::VarDecl>(variableOf(bare));
        global && global->isFileVarDecl() && !global->isTemplated())
      return {{stateNode(declarations.keyOf(evaluation.function)), declarations.symbolOf(*global)}};
    const auto *member = dyn_cast<clang::MemberExpr>(&bare);
    if (!member || !llvm::isa<clang::FieldDecl>(member->getMemberDecl()))
      return {};
    Parts parts = member->isArrow() ? partsBehind(*member->getBase()) : partsAt(*member->getBase());
    for (Part &part : parts)
      if (!part.member)
        part.member = member->getMemberDecl()->getNameAsString();
    return parts;
  }

  void add(Kind kind, const Parts &parts, const std::string &node = "") {
    for (const Part &part : parts)
      if (part.member || kind != Kind::Pass)
        graph.events[part.object].push_back({kind, part.member, node, isConditional});
  }

  /// What `if (object)` guards is as good as sure.
  static bool mayBeSkipped(const clang::Stmt &child, const clang::Stmt &parent) {
    if (const auto *branch = dyn_cast<clang::IfStmt>(&parent)) {
      const Expr *tested = branch->getCond();
      if (const auto *comparison = llvm::dyn_cast_or_null<clang::BinaryOperator>(tested);
          comparison && comparison->getOpcode() == clang::BO_NE)
        tested = comparison->getLHS();
      const auto *guard =
          tested ? llvm::dyn_cast_or_null<clang::ParmVarDecl>(variableOf(*tested)) : nullptr;
      return &child == branch->getElse() ||
             (&child == branch->getThen() && !(guard && guard->getType()->isPointerType() &&
                                               guard->getType()->getPointeeType()->isRecordType()));
    }
    return llvm::isa<clang::SwitchStmt, clang::WhileStmt, clang::ForStmt>(parent);
  }

  /// After its children, so that `p->n = p->n + 1` reads first.
  void walk(const clang::Stmt &node) {
    for (const clang::Stmt *child : evaluatedChildren(node)) {
      const llvm::SaveAndRestore inside(isConditional, isConditional || mayBeSkipped(*child, node));
      walk(*child);
    }
    const auto *cast = dyn_cast<clang::ImplicitCastExpr>(&node);
    const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
    if (cast && (cast->getCastKind() == clang::CK_LValueToRValue ||
                 (cast->getCastKind() == clang::CK_NoOp && cast->isGLValue())))
      add(Kind::Read, partsAt(*cast->getSubExpr()));
    else if (unary && unary->isIncrementDecrementOp())
      change(partsAt(*unary->getSubExpr()));
    else if (binary && binary->isCompoundAssignmentOp())
      change(partsAt(*binary->getLHS()));
    else if (binary && binary->isAssignmentOp())
      assign(*binary->getLHS(), *binary->getRHS());
    else if (const auto *call = dyn_cast<clang::CallExpr>(&node))
      called(*call);
    else if (const auto *deletion = dyn_cast<clang::CXXDeleteExpr>(&node))
      pass(*deletion->getArgument(), releaseNode);
  }

  void change(const Parts &parts) {
    add(Kind::Read, parts);
    for (const Part &part : parts)
      if (part.member)
        add(Kind::Set, {part});
  }

  void assign(const Expr &place, const Expr &value) {
    const Parts parts = partsAt(place);
    // A store of another type through the pointer fills only a part.
    if (parts.empty() || (!parts[0].member && !place.getType()->isRecordType()))
      return;
    add(Kind::Set, parts);
    for (const PointerRoot &root : sources.rootsOf(value))
      add(Kind::Set, parts, root.node);
  }

  void pass(const Expr &value, const std::string &to) {
    add(Kind::Pass, partsAt(value), to);
    for (const Expr *earlier : sources.valuesOf(placeOf(value)))
      add(Kind::Pass, partsAt(*earlier), to);
  }

  bool fillsWhole(const clang::CallExpr &call) const {
    const clang::QualType target = call.getArg(0)->IgnoreParenCasts()->getType()->getPointeeType();
    const clang::ASTContext &context = evaluation.function.getASTContext();
    return !target.isNull() && !target->isIncompleteType() && target->isConstantSizeType() &&
           sources.constantOf(call.getArg(call.getNumArgs() - 1), INT64_MAX) >=
               context.getTypeSizeInChars(target).getQuantity();
  }

  void called(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    if (const auto *method = dyn_cast<clang::CXXMemberCallExpr>(&call);
        method && method->getImplicitObjectArgument()) {
      const Expr &object = *method->getImplicitObjectArgument();
      change(object.getType()->isPointerType() ? partsBehind(object) : partsAt(object));
    }
    const bool isFollowed =
        callee && declarations.isUsers(*callee) && !llvm::isa<clang::CXXOperatorCallExpr>(call);
    for (unsigned i = 0; i < call.getNumArgs(); ++i) {
      const Expr &argument = *call.getArg(i);
      const bool isPointer = argument.getType()->isPointerType();
      if (argument.isGLValue()) {
        change(partsAt(argument));
      } else if (isPointer && isFollowed && i < callee->getNumParams()) {
        pass(argument, parameterNode(declarations.keyOf(*callee), i));
        add(Kind::Lend, partsBehind(argument), parameterNode(declarations.keyOf(*callee), i));
      } else if (i == 0 &&
                 (releasesFirst(callee) || isOneOf(callee, "close fclose closedir munmap"))) {
        pass(argument, releaseNode);
      } else if (isPointer) {
        const Parts parts = partsBehind(argument);
        if (i == 0 && (fillsFirst(callee) || isOneOf(callee, "strcpy strncpy sprintf")) &&
            !parts.empty() && (parts[0].member || fillsWhole(call)))
          add(Kind::Set, parts);
        else
          change(parts);
        for (const std::string &hook : callee ? NodeNames() : sources.hooksOf(call))
          pass(argument, argumentNode(hook));
      }
    }
  }

  bool isConditional = false;
};

} // namespace

void findObjectUses(const Definition &definition) { ObjectUseFinder(definition).run(); }

} // namespace rbt::instrument
