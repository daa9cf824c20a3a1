// Walks a function's evaluated code. What must stay a constant or stay unevaluated is not entered.
#include "Atoms.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;
using model::ProbeKind;

bool hasLabel(const Stmt *statement, bool countCases = true) {
  if (!statement || isa<Expr>(statement))
    return false;
  if (isa<clang::LabelStmt>(statement) || (countCases && isa<clang::SwitchCase>(statement)))
    return true;
  countCases &= !isa<clang::SwitchStmt>(statement);
  return llvm::any_of(statement->children(),
                      [&](const Stmt *child) { return hasLabel(child, countCases); });
}

/// Whether control surely does not go on to the next statement.
bool jumpsAway(const Stmt *statement) {
  if (!statement)
    return false;
  if (const auto *block = dyn_cast<clang::CompoundStmt>(statement))
    return jumpsAway(block->body_back());
  if (const auto *label = dyn_cast<clang::SwitchCase>(statement))
    return jumpsAway(label->getSubStmt());
  if (const auto *choice = dyn_cast<clang::IfStmt>(statement))
    return jumpsAway(choice->getThen()) && jumpsAway(choice->getElse());
  if (const auto *expression = dyn_cast<Expr>(statement)) {
    const auto *call = dyn_cast<clang::CallExpr>(expression->IgnoreImplicit());
    return isa<clang::CXXThrowExpr>(expression->IgnoreImplicit()) ||
           (call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn());
  }
  return isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(statement);
}

bool runsAtRunTime(const clang::Decl *declaration) {
  const auto *variable = dyn_cast<clang::VarDecl>(declaration);
  return variable && variable->hasInit() && !variable->isConstexpr() &&
         (variable->hasLocalStorage() || (variable->getASTContext().getLangOpts().CPlusPlus &&
                                          !variable->hasConstantInitialization()));
}

/// A part of a decision: where it starts, and the outcomes that leave it as true and as false.
struct Exits {
  using Edge = std::pair<std::size_t, bool>;
  std::vector<Edge> ifTrue;
  std::vector<Edge> ifFalse;
};

class SiteFinder {
public:
  SiteFinder(const ParsedFile &file, const clang::FunctionDecl &function, BodySites &found)
      : file(file), function(function), found(found), atoms(file, origins),
        inTemplate(function.isTemplateInstantiation()),
        allowsStatements(!function.isConstexpr() || file.context().getLangOpts().CPlusPlus14) {}

  void run() {
    const Stmt *body = function.getBody();
    if (const auto *coroutine = dyn_cast<clang::CoroutineBodyStmt>(body))
      body = coroutine->getBody();
    const auto *attempt = dyn_cast<clang::CXXTryStmt>(body);
    entry(attempt ? *attempt->getTryBlock() : *body);
    if (const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern())
      leaveFoldsAlone(pattern->getBody());
    if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits())
        if (initializer->isWritten())
          walk(initializer->getInit());
    walk(body);
    collectConstants(*body, {found.body.integers, found.body.reals, found.body.strings});
  }

private:
  TextRange rangeOf(const Stmt &statement) const {
    return file.rangeOf(statement.getSourceRange());
  }

  model::Probe probeAt(TextRange range, ProbeKind kind) const {
    const Written written = file.written(range);
    return {.kind = kind,
            .place = written.place,
            .endLine = written.end.line,
            .endColumn = written.end.column,
            .text = written.text};
  }

  /// The body goes in a block of its own, since some pragmas and declarations must start one.
  void entry(const Stmt &block) {
    const TextRange range = rangeOf(block);
    found.body.endLine = file.placeOf(function.getEndLoc()).line;
    if (!allowsStatements) {
      found.unprobed[range] = "a C++11 constexpr function can hold no statement probe";
      return;
    }
    const SiteKey key{range, SiteKind::Entry};
    Edit start = opening(key, "{ @E rbt_statement(@P); ");
    start.body = found.body.key;
    found.sites[key] = {
        {}, {{.kind = ProbeKind::Entry, .place = found.body.place}}, {start, closing(key, "}")}};
  }

  void leaveFoldsAlone(const Stmt *statement) {
    if (!statement)
      return;
    if (isa<clang::CXXFoldExpr>(statement))
      found.leftAlone[rangeOf(*statement)] = "one text serves every operand of a fold expression";
    for (const Stmt *child : statement->children())
      leaveFoldsAlone(child);
  }

  void statement(const Stmt *written, bool inBlock) {
    if (!written)
      return;
    if (const auto *label = dyn_cast<clang::SwitchCase>(written))
      return statement(label->getSubStmt(), inBlock);
    if (const auto *label = dyn_cast<clang::LabelStmt>(written))
      return statement(label->getSubStmt(), inBlock);
    if (const auto *attributed = dyn_cast<clang::AttributedStmt>(written)) {
      // Nothing may come between an attribute or a loop pragma and its statement.
      const Stmt *inner = attributed->getSubStmt();
      return isa<clang::SwitchCase, clang::LabelStmt>(inner) ? statement(inner, inBlock)
                                                             : walk(inner);
    }
    const auto *declarations = dyn_cast<clang::DeclStmt>(written);
    const bool acts = declarations ? llvm::any_of(declarations->decls(), runsAtRunTime)
                                   : !isa<clang::NullStmt, clang::CompoundStmt>(written);
    if (acts && allowsStatements && written->getBeginLoc().isValid()) {
      const SiteKey key{rangeOf(*written), SiteKind::Statement};
      model::Probe probe = probeAt(key.first, ProbeKind::Statement);
      probe.text = probe.text.substr(0, probe.text.find(" {"));
      // The second form needs no closing brace, and leaves every else with its if.
      found.sites[key] = {
          {},
          {probe},
          {opening(key, inBlock ? " rbt_statement(@P); " : " if (rbt_statement(@P)) {} else ")}};
    }
    walk(written);
  }

  void block(const clang::CompoundStmt &statements) {
    bool reachable = true;
    for (const Stmt *child : statements.body()) {
      if (!reachable && !hasLabel(child))
        continue;
      statement(child, true);
      reachable = !jumpsAway(child);
    }
  }

  std::optional<bool> constantValue(const Expr *condition) const {
    bool value = false;
    if (condition && !condition->isValueDependent() && !condition->HasSideEffects(file.context()) &&
        condition->EvaluateAsBooleanCondition(value, file.context()))
      return value;
    return std::nullopt;
  }

  void ifStatement(const clang::IfStmt &choice) {
    walk(choice.getInit());
    const std::optional<bool> fixed = constantValue(choice.getCond());
    if (!fixed && !choice.isConstexpr())
      controllingCondition(choice.getCond(), choice.getConditionVariableDeclStmt());
    if (fixed != false || hasLabel(choice.getThen()))
      statement(choice.getThen(), false);
    if (fixed != true || hasLabel(choice.getElse()))
      statement(choice.getElse(), false);
  }

  void controllingCondition(const Expr *condition, const clang::DeclStmt *declaration) {
    if (declaration) {
      found.unprobed[rangeOf(*declaration)] =
          "a condition that declares a variable has no branch probes";
      walk(declaration);
    } else if (condition) {
      decision(*condition);
    }
  }

  void switchStatement(const clang::SwitchStmt &choice) {
    walk(choice.getInit());
    walk(choice.getConditionVariableDeclStmt());
    const SiteKey key{rangeOf(*choice.getCond()), SiteKind::Switch};
    if (!choice.getCond()->isEvaluatable(file.context())) {
      if (const std::optional<Site> site = atoms.selector(choice); !site)
        found.unprobed[key.first] =
            "a switch on a declaration or on more than 64 bits has no branch probes";
      else if (!agrees(key, *site))
        found.leftAlone[key.first] = "the instantiations switch on different types or labels";
      walk(choice.getCond());
    }
    statement(choice.getBody(), false);
  }

  /// Adds the site; false if another instantiation needs different edits there.
  bool agrees(const SiteKey &key, const Site &site) {
    const Site &known = found.sites.try_emplace(key, site).first->second;
    return std::ranges::equal(known.edits, site.edits, {}, &Edit::text, &Edit::text);
  }

  void decision(const Expr &condition) {
    model::Decision graph;
    bool whole = true;
    conditionPart(condition, graph, whole);
    if (graph.conditions.empty())
      return;
    const TextRange range = rangeOf(condition);
    const Written written = file.written(range);
    graph.place = written.place;
    graph.text = written.text;
    if (whole)
      found.decisions.try_emplace(range, std::move(graph));
    else
      found.unprobed[range] = "a decision with a constant condition has no MC/DC goals";
  }

  static void link(model::Decision &graph, const std::vector<Exits::Edge> &edges, std::int32_t to) {
    for (const auto &[index, outcome] : edges)
      (outcome ? graph.conditions[index].ifTrue : graph.conditions[index].ifFalse) = to;
  }

  Exits logical(const clang::BinaryOperator &joint, model::Decision &graph, bool &whole) {
    const bool isAnd = joint.getOpcode() == clang::BO_LAnd;
    Exits left = conditionPart(*joint.getLHS(), graph, whole);
    if (constantValue(joint.getLHS()) == !isAnd)
      return left;
    const auto next = static_cast<std::int32_t>(graph.conditions.size());
    Exits right = conditionPart(*joint.getRHS(), graph, whole);
    link(graph, isAnd ? left.ifTrue : left.ifFalse, next);
    llvm::append_range(isAnd ? right.ifFalse : right.ifTrue, isAnd ? left.ifFalse : left.ifTrue);
    return right;
  }

  Exits conditionPart(const Expr &written, model::Decision &graph, bool &whole) {
    const Expr &part = *written.IgnoreParenImpCasts();
    const auto *binary = dyn_cast<clang::BinaryOperator>(&part);
    const auto *unary = dyn_cast<clang::UnaryOperator>(&part);
    const auto *call = dyn_cast<clang::CallExpr>(&part);
    Exits exits;
    if (constantValue(&part)) {
      whole = false;
    } else if (binary && binary->isLogicalOp()) {
      exits = logical(*binary, graph, whole);
    } else if (binary && binary->isCommaOp()) {
      walk(binary->getLHS());
      exits = conditionPart(*binary->getRHS(), graph, whole);
    } else if (unary && unary->getOpcode() == clang::UO_LNot) {
      exits = conditionPart(*unary->getSubExpr(), graph, whole);
      std::swap(exits.ifTrue, exits.ifFalse);
    } else if (call && call->getBuiltinCallee() == clang::Builtin::BI__builtin_expect) {
      exits = conditionPart(*call->getArg(0), graph, whole);
    } else {
      leaf(part);
      exits = {{{graph.conditions.size(), true}}, {{graph.conditions.size(), false}}};
      graph.conditions.push_back({static_cast<model::AtomId>(found.conditionRanges.size())});
      found.conditionRanges.push_back(rangeOf(part));
    }
    link(graph, exits.ifTrue, model::Decision::endsTrue);
    link(graph, exits.ifFalse, model::Decision::endsFalse);
    return exits;
  }

  void leaf(const Expr &condition) {
    const SiteKey key{rangeOf(condition), SiteKind::Condition};
    if (!agrees(key, atoms.condition(condition, ProbeKind::Branch)))
      found.sites[key] = atoms.opaqueCondition(condition, ProbeKind::Branch);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&condition);
    if (binary && binary->isComparisonOp())
      children(condition);
    else
      walk(&condition);
  }

  void children(const Stmt &parent) {
    for (const Stmt *child : parent.children())
      walk(child);
  }

  void declarations(const clang::DeclStmt &statement) {
    for (const clang::Decl *declaration : statement.decls()) {
      if (runsAtRunTime(declaration)) {
        const auto *variable = llvm::cast<clang::VarDecl>(declaration);
        origins[variable] = inputsOf(*variable->getInit(), origins);
        walk(variable->getInit());
      } else if (const auto *local = dyn_cast<clang::CXXRecordDecl>(declaration)) {
        found.unprobed[file.rangeOf(local->getSourceRange())] =
            "the methods of a local class have no probes";
      }
    }
  }

  void lambda(const clang::LambdaExpr &closure) {
    for (const Expr *capture : closure.capture_inits())
      walk(capture);
    const clang::FunctionTemplateDecl *generic = closure.getDependentCallOperator();
    if (!generic)
      return walk(closure.getBody());
    const bool outer = std::exchange(inTemplate, true);
    leaveFoldsAlone(closure.getBody());
    for (const clang::FunctionDecl *instance : generic->specializations())
      walk(instance->getBody());
    inTemplate = outer;
  }

  void binaryOperator(const clang::BinaryOperator &binary) {
    if (binary.isLogicalOp() && binary.getType()->isScalarType())
      return decision(binary);
    const bool compares = binary.isRelationalOp() || binary.isEqualityOp();
    if (compares && !inTemplate && binary.getType()->isScalarType() && !constantValue(&binary))
      found.sites.try_emplace({rangeOf(binary), SiteKind::Condition},
                              atoms.condition(binary, ProbeKind::Comparison));
    if (const auto *target = dyn_cast<clang::DeclRefExpr>(binary.getLHS());
        target && binary.isAssignmentOp())
      origins[target->getDecl()].merge(inputsOf(*binary.getRHS(), origins));
    children(binary);
  }

  void conditionalOperator(const clang::ConditionalOperator &choice) {
    const std::optional<bool> fixed = constantValue(choice.getCond());
    if (!fixed && !choice.getCond()->getType()->isVectorType())
      decision(*choice.getCond());
    if (fixed != false)
      walk(choice.getTrueExpr());
    if (fixed != true)
      walk(choice.getFalseExpr());
  }

  void call(const clang::CallExpr &called) {
    if (called.isUnevaluatedBuiltinCall(file.context()) ||
        called.getBuiltinCallee() == clang::Builtin::BI__builtin_assume)
      return;
    if (const auto *overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&called);
        overloaded && inTemplate)
      if (llvm::is_contained({clang::OO_AmpAmp, clang::OO_PipePipe}, overloaded->getOperator()))
        found.leftAlone[rangeOf(called)] = "the operator is overloaded in some instantiation";
    children(called);
  }

  void expression(const Expr &value) {
    if (!inTemplate && !function.isConstexpr())
      if (std::optional<Site> site = atoms.stringComparison(value))
        found.sites.try_emplace({rangeOf(value), SiteKind::StringComparison}, std::move(*site));
    if (const auto *binary = dyn_cast<clang::BinaryOperator>(&value)) {
      binaryOperator(*binary);
    } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&value)) {
      conditionalOperator(*choice);
    } else if (const auto *shortened = dyn_cast<clang::BinaryConditionalOperator>(&value)) {
      found.unprobed[rangeOf(value)] = "?: without a middle operand has no branch probes";
      walk(shortened->getCommon());
      walk(shortened->getFalseExpr());
    } else if (const auto *called = dyn_cast<clang::CallExpr>(&value)) {
      call(*called);
    } else if (const auto *rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&value)) {
      walk(rewritten->getLHS());
      walk(rewritten->getRHS());
    } else if (const auto *closure = dyn_cast<clang::LambdaExpr>(&value)) {
      lambda(*closure);
    } else if (const auto *generic = dyn_cast<clang::GenericSelectionExpr>(&value)) {
      walk(generic->getResultExpr());
    } else if (const auto *chosen = dyn_cast<clang::ChooseExpr>(&value)) {
      walk(chosen->getChosenSubExpr());
    } else if (const auto *suspension = dyn_cast<clang::CoroutineSuspendExpr>(&value)) {
      walk(suspension->getOperand());
    } else if (!isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXTypeidExpr, clang::CXXNoexceptExpr,
                    clang::RequiresExpr, clang::ConstantExpr, clang::OffsetOfExpr,
                    clang::SubstNonTypeTemplateParmExpr>(value)) {
      children(value);
    }
  }

  void walk(const Stmt *node) {
    if (!node)
      return;
    if (const auto *value = dyn_cast<Expr>(node)) {
      expression(*value);
    } else if (const auto *statements = dyn_cast<clang::CompoundStmt>(node)) {
      block(*statements);
    } else if (const auto *declared = dyn_cast<clang::DeclStmt>(node)) {
      declarations(*declared);
    } else if (const auto *choice = dyn_cast<clang::IfStmt>(node)) {
      ifStatement(*choice);
    } else if (const auto *selection = dyn_cast<clang::SwitchStmt>(node)) {
      switchStatement(*selection);
    } else if (const auto *whileLoop = dyn_cast<clang::WhileStmt>(node)) {
      controllingCondition(whileLoop->getCond(), whileLoop->getConditionVariableDeclStmt());
      if (constantValue(whileLoop->getCond()) != false || hasLabel(whileLoop->getBody()))
        statement(whileLoop->getBody(), false);
    } else if (const auto *doLoop = dyn_cast<clang::DoStmt>(node)) {
      statement(doLoop->getBody(), false);
      decision(*doLoop->getCond());
    } else if (const auto *forLoop = dyn_cast<clang::ForStmt>(node)) {
      walk(forLoop->getInit());
      controllingCondition(forLoop->getCond(), forLoop->getConditionVariableDeclStmt());
      statement(forLoop->getBody(), false);
      walk(forLoop->getInc());
    } else if (const auto *rangeLoop = dyn_cast<clang::CXXForRangeStmt>(node)) {
      walk(rangeLoop->getInit());
      walk(rangeLoop->getRangeInit());
      origins[rangeLoop->getLoopVariable()] = inputsOf(*rangeLoop->getRangeInit(), origins);
      statement(rangeLoop->getBody(), false);
    } else if (const auto *result = dyn_cast<clang::CoreturnStmt>(node)) {
      walk(result->getOperand());
    } else if (!isa<clang::AsmStmt>(node)) {
      children(*node);
    }
  }

  const ParsedFile &file;
  const clang::FunctionDecl &function;
  BodySites &found;
  Origins origins;
  AtomBuilder atoms;
  /// The text also serves other types, so only edits that suit them all are made.
  bool inTemplate;
  bool allowsStatements;
};

} // namespace

void findSites(const ParsedFile &file, const clang::FunctionDecl &function, BodySites &found) {
  SiteFinder(file, function, found).run();
}

} // namespace rbt::instrument
