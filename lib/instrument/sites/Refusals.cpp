#include "sites/Refusals.h"

#include "parse/Evaluation.h"
#include "rbt_protocol.h"
#include "sites/Assertions.h"
#include "sites/ContractText.h"
#include "sites/Effects.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {
namespace {

using RefusalKind = model::Refusal::Kind;

/// Helpers that only check are followed this deep.
constexpr unsigned deepestChecker = 2;

/// A condition that the way to a place has met. A switch's selector has no value.
struct Guard {
  const clang::Expr *condition = nullptr;
  std::optional<bool> value;
};

struct FoundRefusal {
  /// A throw, an assertion's endless loop, or a call that ends badly or may do so.
  const clang::Stmt *end = nullptr;
  RefusalKind kind = RefusalKind::Throw;
  std::vector<Guard> guards;
  /// The call returns when it finds nothing wrong.
  bool isChecker = false;
  /// As `if (bad) assert(0);`, which outside a library marks a state that cannot be.
  bool isBlunt = false;
};

bool callsExit(const clang::CallExpr &call) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  return callee && callee->getIdentifier() && callee->getName() == "exit" && !callee->hasBody();
}

/// `assert(id != 4242)` marks a value that went wrong once. No caller could know of such a rule.
bool excludesOneOddNumber(const Guard &guard) {
  const auto *comparison = llvm::dyn_cast<clang::BinaryOperator>(&bareCondition(*guard.condition));
  if (!comparison || !comparison->isEqualityOp() ||
      guard.value != (comparison->getOpcode() == clang::BO_EQ))
    return false;
  return llvm::any_of(comparison->children(), [](const clang::Stmt *operand) {
    const auto *literal = llvm::dyn_cast<clang::IntegerLiteral>(
        llvm::cast<clang::Expr>(operand)->IgnoreParenImpCasts());
    // 0, 1 and the ends of types are the usual marks for "none".
    return literal && literal->getValue().ugt(1) && !literal->getValue().isMask() &&
           !literal->getValue().isPowerOf2();
  });
}

bool isByteOfText(const clang::Stmt *operand) {
  const clang::Expr *bare = llvm::cast<clang::Expr>(operand)->IgnoreParenCasts();
  const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(bare);
  return bare->getType()->isCharType() &&
         (llvm::isa<clang::ArraySubscriptExpr, clang::CallExpr>(bare) ||
          (unary && unary->getOpcode() == clang::UO_Deref));
}

/// A text may have come from anywhere, so no caller answers for its bytes, but for where it ends.
bool testsContent(const clang::Stmt &node, const clang::ASTContext &context) {
  const auto isZero = [&](const clang::Stmt *operand) {
    clang::Expr::EvalResult value;
    return llvm::cast<clang::Expr>(operand)->EvaluateAsInt(value, context) &&
           value.Val.getInt() == 0;
  };
  if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&node);
      binary && binary->isComparisonOp() && llvm::any_of(binary->children(), isByteOfText) &&
      llvm::none_of(binary->children(), isZero))
    return true;
  return llvm::any_of(evaluatedChildren(node),
                      [&](const clang::Stmt *child) { return testsContent(*child, context); });
}

class RefusalFinder {
public:
  RefusalFinder(const ParsedFile &file, unsigned depth) : file(file), depth(depth) {}

  void walk(const clang::Stmt *node) {
    if (!node || (!isUnchanged && guards.empty()))
      return;
    if (const auto *choice = llvm::dyn_cast<clang::IfStmt>(node); choice && choice->isConsteval()) {
      walk(choice->isNegatedConsteval() ? choice->getThen() : choice->getElse());
    } else if (choice) {
      walk(choice->getInit());
      walk(choice->getConditionVariableDeclStmt());
      fork(*node, choice->getCond(), choice->getThen(), choice->getElse());
    } else if (const auto *ternary = llvm::dyn_cast<clang::ConditionalOperator>(node)) {
      fork(*node, ternary->getCond(), ternary->getTrueExpr(), ternary->getFalseExpr());
    } else if (const auto assertion = assertionAt(*node, file)) {
      fork(*node, assertion->condition, assertion->failsWhen ? assertion->failure : nullptr,
           assertion->failsWhen ? nullptr : assertion->failure);
    } else if (const auto *selection = llvm::dyn_cast<clang::SwitchStmt>(node)) {
      select(*selection);
    } else if (const auto *label = llvm::dyn_cast<clang::SwitchCase>(node)) {
      if (!switches.empty())
        isUnchanged = switches.back() && (isUnchanged || !fallsThrough);
      fallsThrough = true;
      walk(label->getSubStmt());
    } else if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(
                   node)) {
      loop(*node);
    } else if (llvm::isa<clang::LabelStmt, clang::CXXTryStmt, clang::CoroutineBodyStmt>(node)) {
      isUnchanged = false;
    } else if (!llvm::isa<clang::LambdaExpr>(node)) {
      step(*node);
    }
  }

  std::vector<FoundRefusal> refusals;
  /// Nothing that a caller could see has changed on any way here.
  bool isUnchanged = true;
  bool fallsThrough = true;

private:
  void fork(const clang::Stmt &whole, const clang::Expr *condition, const clang::Stmt *ifTrue,
            const clang::Stmt *ifFalse) {
    const bool isAssertion = assertionAt(whole, file).has_value();
    const bool wasUnchanged = isUnchanged;
    walk(condition);
    // Builds without assertions leave their conditions out, so what those call changes nothing.
    const bool entered = isAssertion ? wasUnchanged : isUnchanged;
    bool allUnchanged = true, anyFallsThrough = false;
    // What one arm works out is not so in the other.
    llvm::DenseSet<const clang::ValueDecl *> ofOtherArm = computed;
    for (const bool value : {true, false}) {
      std::swap(computed, ofOtherArm);
      isUnchanged = entered;
      fallsThrough = true;
      guards.push_back({condition, value});
      assertions += isAssertion;
      // What such an assertion does first, as to disable interrupts, changes nothing for a caller.
      if (const clang::Stmt *halt = isAssertion ? haltIn(value ? ifTrue : ifFalse) : nullptr)
        failAssertion(*halt);
      else
        walk(value ? ifTrue : ifFalse);
      assertions -= isAssertion;
      guards.pop_back();
      allUnchanged &= isUnchanged || !fallsThrough;
      anyFallsThrough |= fallsThrough;
    }
    computed.insert(ofOtherArm.begin(), ofOtherArm.end());
    isUnchanged = entered && allUnchanged && !hasJumpedAfterChange;
    fallsThrough = anyFallsThrough;
  }

  void select(const clang::SwitchStmt &selection) {
    walk(selection.getInit());
    walk(selection.getCond());
    switches.push_back(isUnchanged);
    guards.push_back({selection.getCond()});
    walk(selection.getBody());
    guards.pop_back();
    isUnchanged = switches.back() && (isUnchanged || !fallsThrough) && !hasJumpedAfterChange;
    switches.pop_back();
    fallsThrough = true;
  }

  /// A later turn comes after all that an earlier one does.
  void loop(const clang::Stmt &whole) {
    const std::size_t before = refusals.size();
    const auto *counted = llvm::dyn_cast<clang::ForStmt>(&whole);
    const auto *once = llvm::dyn_cast<clang::DoStmt>(&whole);
    bool repeats = true;
    if (once && once->getCond()->isEvaluatable(file.context()))
      once->getCond()->EvaluateAsBooleanCondition(repeats, file.context());
    for (const clang::Stmt *part : whole.children()) {
      isCounting = counted && part == counted->getInc();
      walk(part);
    }
    isCounting = false;
    isUnchanged &= !hasJumpedAfterChange;
    if (!isUnchanged && repeats)
      refusals.resize(before);
    fallsThrough = true;
  }

  void step(const clang::Stmt &node) {
    const bool wasUnchanged = isUnchanged;
    for (const clang::Stmt *child : evaluatedChildren(node))
      walk(child);
    noteVariables(node);
    const auto *call = llvm::dyn_cast<clang::CallExpr>(&node);
    // What is thrown may be made in any way.
    if (const auto *thrown = llvm::dyn_cast<clang::CXXThrowExpr>(&node)) {
      isUnchanged = wasUnchanged && thrown->getSubExpr();
      refuse(*thrown, RefusalKind::Throw);
    } else if (call && callsAbort(*call)) {
      failAssertion(*call);
    } else if (call && callsExit(*call)) {
      refuse(*call, RefusalKind::Exit);
    } else if (llvm::isa<clang::ReturnStmt>(node)) {
      hasReturned = true;
      hasReturnedAfterChange |= !isUnchanged;
      fallsThrough = false;
    } else if (llvm::isa<clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(node)) {
      hasJumpedAfterChange |= !isUnchanged;
      fallsThrough = false;
    } else if (!call || !followsChecker(*call)) {
      isUnchanged = isUnchanged && !changesSomething(node);
    }
  }

  void failAssertion(const clang::Stmt &end) {
    if (assertions > 0 && isCheckOfInput() && (!isBlunt() || (depth == 0 && guards.size() > 1)))
      refuse(end, RefusalKind::Assertion);
    fallsThrough = false;
  }

  void refuse(const clang::Stmt &end, RefusalKind kind) {
    // To end every call so is to be unfinished, unless that is what a helper is for.
    if (isUnchanged && (!guards.empty() || hasReturned || depth > 0))
      refusals.push_back(
          {&end, kind, guards, false,
           kind == RefusalKind::Assertion && depth == 0 && assertions > 0 && isBlunt()});
    fallsThrough = false;
  }

  /// Whether it calls a helper that changes nothing and may refuse, or that always does.
  bool followsChecker(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    if (!callee || !isUnchanged || !call.getType()->isVoidType())
      return false;
    if (!callee->hasBody() || !file.isUserCode(callee->getLocation())) {
      const bool isUsersEnd = neverReturns(call) && file.isUserCode(callee->getLocation());
      if (isUsersEnd)
        refuse(call, file.isCxx() ? RefusalKind::Throw : RefusalKind::Exit);
      return isUsersEnd;
    }
    if (depth == deepestChecker)
      return false;
    RefusalFinder inner(file, depth + 1);
    inner.walk(callee->getBody());
    if (inner.refusals.empty() || inner.hasReturnedAfterChange ||
        (inner.fallsThrough && !inner.isUnchanged))
      return false;
    const bool asserts = llvm::is_contained(
        llvm::map_range(inner.refusals, [](const FoundRefusal &one) { return one.kind; }),
        RefusalKind::Assertion);
    const RefusalKind kind = asserts ? RefusalKind::Assertion : inner.refusals.front().kind;
    const auto isOfOwnMaking = [&](const clang::Expr *argument) {
      return argument->isKnownToHaveBooleanValue() ? asserts && mentionsComputed(*argument)
                                                   : isWorkedOut(*argument);
    };
    if (!inner.fallsThrough && !inner.hasReturned)
      refuse(call, kind);
    else if (llvm::none_of(call.arguments(), isOfOwnMaking))
      refusals.push_back({&call, kind, guards, true});
    return true;
  }

  /// The innermost assertion fails always, and is no arm of a switch.
  bool isBlunt() const {
    const bool isInCase = guards.size() > 1 && !guards[guards.size() - 2].value;
    return guards.back().condition->isEvaluatable(file.context()) && !isInCase;
  }

  /// An assertion about what the function has worked out is about the function, not its caller.
  bool isCheckOfInput() const {
    return !excludesOneOddNumber(guards.back()) && llvm::none_of(guards, [&](const Guard &one) {
      return mentionsComputed(*one.condition) || testsContent(*one.condition, file.context());
    });
  }

  bool mentionsComputed(const clang::Stmt &node) const {
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&node);
    return name ? computed.contains(name->getDecl())
                : llvm::any_of(evaluatedChildren(node),
                               [&](const auto *child) { return mentionsComputed(*child); });
  }

  /// Whether the value is more than a copy, a part or a library's measure of what was given.
  bool isWorkedOut(const clang::Stmt &value) const {
    const auto *call = llvm::dyn_cast<clang::CallExpr>(&value);
    const bool isOwnCall = call && (!call->getDirectCallee() ||
                                    file.isUserCode(call->getDirectCallee()->getLocation()));
    return isOwnCall ||
           llvm::isa<clang::BinaryOperator, clang::AbstractConditionalOperator>(value) ||
           (llvm::isa<clang::DeclRefExpr>(value) && mentionsComputed(value)) ||
           llvm::any_of(evaluatedChildren(value),
                        [&](const auto *child) { return isWorkedOut(*child); });
  }

  void noteVariables(const clang::Stmt &node) {
    const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&node);
    const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&node);
    if (const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&node)) {
      for (const clang::Decl *declaration : declarations->decls())
        if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration);
            variable && variable->hasInit() && isWorkedOut(*variable->getInit()))
          computed.insert(variable);
    } else if (binary && binary->isAssignmentOp()) {
      const bool isChosen = !guards.empty() || binary->isCompoundAssignmentOp();
      if (!isCounting && (isChosen || isWorkedOut(*binary->getRHS())))
        computed.insert(localHolding(*binary->getLHS()));
    } else if (unary && !isCounting &&
               (unary->isIncrementDecrementOp() || unary->getOpcode() == clang::UO_AddrOf)) {
      computed.insert(localHolding(*unary->getSubExpr()));
    } else if (const auto *call = llvm::dyn_cast<clang::CallExpr>(&node)) {
      for (const clang::VarDecl *variable : localsOpenTo(*call))
        computed.insert(variable);
    }
  }

  const ParsedFile &file;
  const unsigned depth;
  std::vector<Guard> guards;
  /// For each switch around, whether nothing had changed when it was entered.
  std::vector<bool> switches;
  llvm::DenseSet<const clang::ValueDecl *> computed;
  unsigned assertions = 0;
  bool isCounting = false;
  bool hasReturned = false;
  bool hasReturnedAfterChange = false;
  bool hasJumpedAfterChange = false;
};

/// Such a call may have nothing to run after it, as RBT_MAY_REFUSE does.
bool mustTailCall(const clang::Stmt &node) {
  const auto *attributed = llvm::dyn_cast<clang::AttributedStmt>(&node);
  return (attributed && llvm::any_of(attributed->getAttrs(), llvm::IsaPred<clang::MustTailAttr>)) ||
         llvm::any_of(node.children(),
                      [](const clang::Stmt *child) { return child && mustTailCall(*child); });
}

/// What the mark goes before. For a throw that is its operand, since a comma before `throw` would
/// change the type of a `?:` around it, unless the operand is a variable that is to be moved from.
const clang::Stmt *markedPartOf(const clang::Stmt *end) {
  const auto *thrown = llvm::dyn_cast<clang::CXXThrowExpr>(end);
  if (!thrown)
    return end;
  const clang::Expr &operand = *thrown->getSubExpr();
  const bool isMoved =
      operand.getType()->isRecordType() &&
      llvm::isa<clang::DeclRefExpr>(operand.IgnoreUnlessSpelledInSource()->IgnoreParens());
  return isMoved ? end : &operand;
}

/// The use of a macro, such as `assert(n > 0)`, that the text is a part of.
std::optional<std::string> macroUseAt(TextRange range, const ParsedFile &file) {
  const TokenOrigin &token = file.originOf(range.begin);
  if (token.ordinal == 0 || token.argument || token.file == model::noId)
    return std::nullopt;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(llvm::StringRef(file.expansion.files[token.file].text)
                        .slice(token.written.begin, token.written.end),
                    words);
  return llvm::join(words, " ");
}

/// That not all of the guards are met; empty if a contract has no words for one of them.
std::string preconditionFor(const FoundRefusal &refusal, const clang::ASTContext &context) {
  std::vector<std::string> ways;
  for (const Guard &guard : refusal.guards) {
    if (guard.condition->isEvaluatable(context))
      continue;
    const auto text =
        guard.value ? asContractText(*guard.condition, !*guard.value, context) : std::nullopt;
    if (!text || refusal.isChecker)
      return "";
    ways.push_back(*text);
  }
  return llvm::join(ways, " or ");
}

} // namespace

void findRefusals(const ParsedFile &file, const clang::Stmt &block, BodySites &found) {
  RefusalFinder finder(file, 0);
  finder.walk(&block);
  if (finder.refusals.empty() || mustTailCall(block))
    return;
  const SiteKey whole{file.rangeOf(block), Layer::Statement};
  Site counting;
  counting.wrap(whole, "{ RBT_MAY_REFUSE(@E) ", "}");
  found.add(whole, std::move(counting));

  std::vector<model::Refusal> &known = found.body.refusals;
  for (const FoundRefusal &refusal : finder.refusals) {
    const TextRange range = file.rangeOf(*refusal.end);
    const Written written = file.written(range);
    const model::Refusal described{refusal.kind, written.place,
                                   preconditionFor(refusal, file.context()),
                                   macroUseAt(range, file).value_or(written.text)};
    // The instantiations of a template have the same ones.
    const std::size_t index =
        llvm::find_if(known,
                      [&](const model::Refusal &other) {
                        return other.place == described.place && other.text == described.text;
                      }) -
        known.begin();
    if (index >= RBT_MAX_REFUSALS)
      break;
    if (index == known.size())
      known.push_back(described);
    const SiteKey key{file.rangeOf(*markedPartOf(refusal.end)), Layer::Jump};
    const std::string mark =
        fmt::format("RBT_REFUSE({}, {})", index + 1,
                    (refusal.kind == RefusalKind::Assertion) + 2 * refusal.isBlunt);
    Site site;
    if (llvm::isa<clang::Expr>(refusal.end))
      site.wrap(key, " (" + mark + ", ", refusal.isChecker ? ", RBT_REFUSE(0, 0))" : ")");
    else
      site.open(key, " if (" + mark + ", 0) {} else ");
    found.add(key, std::move(site));
  }
}

} // namespace rbt::instrument
