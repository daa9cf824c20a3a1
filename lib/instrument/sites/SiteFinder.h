// Walks a function's evaluated code. What must stay a constant or stay unevaluated is not entered.
#pragma once

#include "sites/Atoms.h"
#include "sites/Hazards.h"

#include <clang/AST/StmtCXX.h>

namespace rbt::instrument {

class SiteFinder {
public:
  SiteFinder(const ParsedFile &file, const clang::FunctionDecl &function, Probing probing,
             BodySites &found);

  void run();

private:
  /// Which ways a condition can go, as far as constants tell.
  struct Ways {
    bool canBeTrue = true;
    bool canBeFalse = true;
  };

  /// A loop or a switch, while its body is walked.
  struct Enclosing {
    bool isLoop = true;
    /// Its breaks set a flag, so that its condition's false outcome can be told from them.
    bool flagsBreaks = false;
    /// Whether a jump to its labels can run.
    bool isEntered = true;
    bool isLeft = false;
    bool isContinued = false;
  };

  /// An outcome of a decision's condition, by index. `noId` is the way into the decision.
  using Edge = std::pair<std::uint32_t, bool>;
  struct Exits {
    std::vector<Edge> ifTrue;
    std::vector<Edge> ifFalse;
  };

  // Statements.cpp
  void walk(const clang::Stmt *node);
  void entry(const clang::Stmt &block);
  void statement(const clang::Stmt *written, bool inBlock);
  void label(const clang::Stmt &written, bool inBlock);
  void declarations(const clang::DeclStmt &statement);
  void jump(const clang::Stmt &node);
  void ifStatement(const clang::IfStmt &choice);
  void switchStatement(const clang::SwitchStmt &choice);
  void tryStatement(const clang::CXXTryStmt &attempt);
  void doLoop(const clang::DoStmt &loop);
  void loop(const clang::Stmt &whole, const clang::Expr *condition, const clang::VarDecl *declared,
            const clang::Stmt &body, const clang::Expr *step);
  void rangeLoop(const clang::CXXForRangeStmt &whole);
  Enclosing enclosed(const clang::Stmt &body, Enclosing enclosing);
  void probeTurns(const clang::Stmt &whole, const clang::Stmt &body, TextRange place,
                  const clang::Expr &value);
  TextRange extentOf(const clang::Stmt &statement) const;

  // AnnotationHooks.cpp
  /// The anchor of the ACSL comments that stand before the token, if any do.
  std::optional<std::uint32_t> anchorBefore(clang::SourceLocation token) const;
  void hookAnnotations(const clang::Stmt &statement, bool inBlock);
  void hookAnnotationsAtEnd(const clang::CompoundStmt &block);

  // Decisions.cpp
  std::optional<bool> foldedValue(const clang::Expr &condition) const;
  Ways decision(const clang::Expr &condition);
  Exits decisionPart(const clang::Expr &part, std::vector<Edge> ways, FoundDecision &graph);
  void noteAssertion(const clang::Stmt &node);
  void noteFailingValue(const clang::Expr &condition, bool value);
  Ways leaf(const clang::Expr &written);
  void addSingleDecision(const SiteKey &key, const Site &site);
  void shortConditional(const clang::BinaryConditionalOperator &choice);

  // Expressions.cpp
  void expression(const clang::Expr &value);
  void children(const clang::Stmt &parent);
  void observe(const clang::Expr &value);
  void sign(const clang::BinaryOperator &sum);
  bool hasMutants() const;
  void conditional(const clang::ConditionalOperator &choice);
  void call(const clang::CallExpr &called);
  void lambda(const clang::LambdaExpr &closure);
  void lambdasIn(const clang::Stmt &constant);

  const ParsedFile &file;
  const clang::FunctionDecl &function;
  BodySites &found;
  InputTracker inputs;
  AtomBuilder atoms;
  /// None where operations are not checked.
  std::optional<HazardFinder> hazards;
  /// The conditions that make an assertion fail, with the value that does.
  llvm::DenseMap<const clang::Expr *, bool> failingValues;
  /// The code that runs only on the way to a failed assertion.
  llvm::DenseSet<const clang::Stmt *> failingCode;
  bool isFailing = false;
  /// The text also serves other types, so only edits that suit them all are made.
  bool inTemplate;
  /// In C++11 a constexpr function can hold no expression statement, but Clang lets it hold an if.
  bool needsIfForm;
  bool probesStatements = true;
  /// It may be called in a constant expression.
  bool isInLambda = false;
  /// The statements that give statement expressions their values.
  llvm::DenseSet<const clang::Stmt *> valued;
  /// Where the code of the entry's hook is in scope.
  bool hooksStatements = false;
  /// False after a jump, and under a constant condition that leads elsewhere.
  bool reachable = true;
  std::vector<Enclosing> enclosings;
  /// For a statement with attributes or pragmas, the node that holds both.
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> attributes;
};

} // namespace rbt::instrument
