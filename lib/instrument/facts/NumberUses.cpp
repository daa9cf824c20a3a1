#include "facts/Finders.h"
#include "facts/Library.h"
#include "hardware/Places.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using enum UseNode::Fact;

class NumberUseFinder : Definition {
public:
  explicit NumberUseFinder(const Definition &definition) : Definition(definition) {}

  void run() {
    evaluation.forEach([&](const clang::Stmt &node) { note(node); });
  }

private:
  void mark(const Expr &place, Facts facts) {
    for (const std::string &node : sources.nodesAt(place))
      graph.nodes[node].facts |= facts;
  }

  bool isZero(const Expr &value) const { return sources.constantOf(&value) == 0; }

  void note(const clang::Stmt &node) {
    const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
    if (unary && unary->isIncrementDecrementOp())
      mark(*unary, Stepped);
    else if (unary && unary->getOpcode() == clang::UO_AddrOf &&
             unary->getSubExpr()->getType()->isIntegerType())
      mark(*unary->getSubExpr(), Escapes);
    else if (binary && binary->isAssignmentOp())
      assigned(*binary);
    else if (binary && binary->isComparisonOp() && binary->getLHS()->getType()->isIntegerType())
      compared(*binary);
    else if (const auto *call = dyn_cast<clang::CallExpr>(&node))
      called(*call);
    else if (const auto *made = dyn_cast<clang::CXXConstructExpr>(&node);
             made && made->getNumArgs() && isFileStream(made->getType()))
      markOrigins(*made->getArg(0), AsPath);
    else if (const auto *choice = dyn_cast<clang::SwitchStmt>(&node);
             choice && sources.hasCase(*choice, '%'))
      markFormat(*choice->getCond());
    else if (llvm::isa<clang::VAArgExpr>(node))
      markArgumentCount(node);
    if (const auto *choice = dyn_cast<clang::SwitchStmt>(&node); choice && hasSpareDefault(*choice))
      mark(*choice->getCond()->IgnoreParenImpCasts(), SpareDefault);
  }

  /// C++ defines other values only for a fixed type. A default that asserts says there are none.
  bool hasSpareDefault(const clang::SwitchStmt &choice) const {
    const auto *type = choice.getCond()->IgnoreParenImpCasts()->getType()->getAs<clang::EnumType>();
    const clang::ASTContext &context = evaluation.function.getASTContext();
    if (!type || (context.getLangOpts().CPlusPlus && !type->getDecl()->isFixed()))
      return false;
    std::set<std::int64_t> unhandled;
    for (const clang::EnumConstantDecl *enumerator : type->getDecl()->enumerators())
      unhandled.insert(enumerator->getInitVal().getExtValue());
    // With no default, a procedure that ends with the switch does nothing for another value.
    const auto *body = dyn_cast<clang::CompoundStmt>(evaluation.function.getBody());
    bool isDefensive =
        evaluation.function.getReturnType()->isVoidType() && body && body->body_back() == &choice;
    for (const clang::SwitchCase *label = choice.getSwitchCaseList(); label;
         label = label->getNextSwitchCase())
      if (const auto *valued = dyn_cast<clang::CaseStmt>(label))
        unhandled.erase(valued->getLHS()->EvaluateKnownConstInt(context).getExtValue());
      else
        isDefensive = !mayEnd(*label->getSubStmt());
    return isDefensive && unhandled.empty();
  }

  static bool mayEnd(const clang::Stmt &node) {
    return neverReturns(node) || isHalt(node) ||
           llvm::any_of(evaluatedChildren(node),
                        [](const clang::Stmt *child) { return mayEnd(*child); });
  }

  void assigned(const clang::BinaryOperator &assignment) {
    const clang::BinaryOperatorKind kind = assignment.getOpcode();
    const Expr &value = *assignment.getRHS()->IgnoreParenCasts();
    const auto *operation = dyn_cast<clang::BinaryOperator>(&value);
    const auto *choice = dyn_cast<clang::ConditionalOperator>(&value);
    if (kind == clang::BO_AddAssign || kind == clang::BO_SubAssign ||
        (operation && operation->isAdditiveOp() &&
         placeOf(*operation->getLHS()) == placeOf(assignment)))
      mark(assignment, Stepped);
    if (kind == clang::BO_RemAssign || (operation && operation->getOpcode() == clang::BO_Rem) ||
        (operation && operation->getOpcode() == clang::BO_And && mentions(value, assignment)) ||
        (choice && mentions(*choice->getCond(), assignment) &&
         (isZero(*choice->getTrueExpr()) || isZero(*choice->getFalseExpr()))) ||
        (isZero(value) && followsTestOfItself(assignment)))
      mark(assignment, Wraps);
    if (kind == clang::BO_RemAssign || (operation && operation->getOpcode() == clang::BO_Rem))
      keepBelow(assignment, kind == clang::BO_RemAssign ? value : *operation->getRHS());
  }

  static bool mentions(const clang::Stmt &part, const Expr &variable) {
    const auto *value = dyn_cast<Expr>(&part);
    return (value && placeOf(*value) == placeOf(variable)) ||
           llvm::any_of(evaluatedChildren(part),
                        [&](const clang::Stmt *child) { return mentions(*child, variable); });
  }

  /// if (++head == capacity) head = 0;
  bool followsTestOfItself(const Expr &assignment) const {
    const clang::Stmt *parent = evaluation.parentOf(assignment);
    if (const auto *block = llvm::dyn_cast_or_null<clang::CompoundStmt>(parent);
        block && block->size() == 1)
      parent = evaluation.parentOf(*block);
    const auto *choice = llvm::dyn_cast_or_null<clang::IfStmt>(parent);
    const auto *test = choice && choice->getCond()
                           ? dyn_cast<clang::BinaryOperator>(choice->getCond()->IgnoreParenCasts())
                           : nullptr;
    return test && (test->getOpcode() == clang::BO_EQ || test->getOpcode() == clang::BO_GE) &&
           mentions(*test->getLHS(), assignment);
  }

  /// People write the variable on the left, and its limit on the right.
  void compared(const clang::BinaryOperator &comparison) {
    const Expr &left = *comparison.getLHS(), &right = *comparison.getRHS();
    const clang::BinaryOperatorKind kind = comparison.getOpcode();
    mark(left,
         Tested | ((kind == clang::BO_LT || kind == clang::BO_GE) && isZero(right) ? TestedNegative
                                                                                   : Tested));
    mark(right, Tested);
    if (sources.constantOf(&right) == '%')
      markFormat(left);
    if (sources.constantOf(&left) == '%')
      markFormat(right);
    std::vector terms{&left};
    if (const auto *sum = dyn_cast<clang::BinaryOperator>(left.IgnoreParenCasts());
        sum && sum->getOpcode() == clang::BO_Add)
      terms = {sum->getLHS(), sum->getRHS()};
    for (const Expr *term : terms)
      keepBelow(*term, right);
  }

  void keepBelow(const Expr &lesser, const Expr &greater) {
    for (const std::string &node : sources.integersAt(lesser))
      graph.nodes[node].relate(UseNode::KeptBelow, sources.integersAt(greater));
  }

  void markFormat(const Expr &character) {
    for (const Expr *pointer : sources.readThrough(character))
      markOrigins(*pointer, AsFormat);
  }

  void markArgumentCount(const clang::Stmt &taking) {
    for (const clang::Stmt *outer = &taking; outer; outer = evaluation.parentOf(*outer)) {
      const auto *whileLoop = dyn_cast<clang::WhileStmt>(outer);
      const auto *forLoop = dyn_cast<clang::ForStmt>(outer);
      if (const Expr *condition = whileLoop ? whileLoop->getCond()
                                  : forLoop ? forLoop->getCond()
                                            : nullptr)
        for (const std::string &node : sources.limitsOf(*condition))
          graph.nodes[node].facts |= CountsArguments;
    }
  }

  /// A string stays the same through `c_str()`, a copy, or a conversion to a path.
  NodeNames originsOf(const Expr &value) const {
    const Expr *bare = value.IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
    if (const auto *call = dyn_cast<clang::CXXMemberCallExpr>(bare);
        call && call->getNumArgs() == 0 && call->getType()->isPointerType())
      bare = call->getImplicitObjectArgument();
    return bare->getType()->isPointerType() ? sources.nodesOf(*bare) : sources.nodesAt(*bare);
  }

  void markOrigins(const Expr &value, Facts facts) {
    for (const std::string &node : originsOf(value))
      graph.nodes[node].facts |= facts;
  }

  static bool isFileStream(clang::QualType type) {
    const clang::CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
    return record && record->isInStdNamespace() && record->getName().ends_with("fstream");
  }

  void called(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    if (!callee || call.getNumArgs() == 0)
      return;
    const Expr &first = *call.getArg(0);
    const auto *method = dyn_cast<clang::CXXMemberCallExpr>(&call);
    const bool isOperator = llvm::isa<clang::CXXOperatorCallExpr>(call);
    if (const auto *format = callee->getAttr<clang::FormatAttr>();
        format && !method && format->getFormatIdx() - 1U < call.getNumArgs())
      markOrigins(*call.getArg(format->getFormatIdx() - 1), AsFormat);
    if (declarations.isUsers(*callee) && !isOperator)
      passValues(call, *callee);
    else if (isOneOf(callee, "fopen fopen64 freopen open open64 creat") ||
             (method && isFileStream(method->getObjectType()) &&
              callee->getNameAsString() == "open"))
      markOrigins(first, AsPath);
    else if (isOneOf(callee, "read write pread pwrite readv writev close fdopen fstat lseek "
                             "ftruncate ioctl fcntl dprintf"))
      markOrigins(first, AsDescriptor);
    else if (isOneOf(callee, "strchr") && call.getNumArgs() == 2 &&
             sources.constantOf(call.getArg(1)) == '%')
      markOrigins(first, AsFormat);
  }

  /// Plain pointers have flows of their own.
  void passValues(const clang::CallExpr &call, const clang::FunctionDecl &callee) {
    for (unsigned i = 0; i < std::min(call.getNumArgs(), callee.getNumParams()); ++i)
      if (const Expr &argument = *call.getArg(i);
          !argument.getType()->isPointerType() ||
          llvm::isa<clang::CXXMemberCallExpr>(argument.IgnoreParenCasts()))
        for (const std::string &node : originsOf(argument))
          graph.flows.push_back(
              {.from = node,
               .to = parameterNode(declarations.keyOf(callee), i),
               .carries = AsPath | AsDescriptor | CountsArguments | SpareDefault});
  }
};

} // namespace

void findNumberUses(const Definition &definition) { NumberUseFinder(definition).run(); }

} // namespace rbt::instrument
