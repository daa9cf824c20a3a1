// The probes of statements, and which of them control can reach.
#include "sites/SiteFinder.h"

#include "parse/Evaluation.h"
#include "sites/Assertions.h"
#include "sites/Refusals.h"
#include "sites/UnsetValues.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;
using model::ProbeKind;

bool hasLabel(const Stmt &node) {
  return isa<clang::LabelStmt, clang::SwitchCase>(node) ||
         llvm::any_of(node.children(), [](const Stmt *child) { return child && hasLabel(*child); });
}

bool runsAtRunTime(const clang::Decl *declaration) {
  const auto *variable = dyn_cast<clang::VarDecl>(declaration);
  return variable && variable->hasInit() && !variable->isConstexpr() &&
         (variable->hasLocalStorage() || (variable->getASTContext().getLangOpts().CPlusPlus &&
                                          !variable->hasConstantInitialization()));
}

bool doesSomething(const Stmt &statement) {
  if (const auto *declarations = dyn_cast<clang::DeclStmt>(&statement))
    return llvm::any_of(declarations->decls(), runsAtRunTime);
  return !isa<clang::NullStmt, clang::CompoundStmt, clang::OMPExecutableDirective>(statement);
}

const Stmt &withoutAttributes(const Stmt &statement) {
  const auto *attributed = dyn_cast<clang::AttributedStmt>(&statement);
  return attributed ? withoutAttributes(*attributed->getSubStmt()) : statement;
}

/// The part of a statement that names it in a report: all but what it controls.
clang::SourceRange headOf(const Stmt &statement) {
  clang::SourceLocation end;
  if (const auto *choice = dyn_cast<clang::IfStmt>(&statement))
    end = choice->isConsteval() ? choice->getIfLoc() : choice->getRParenLoc();
  else if (const auto *selection = dyn_cast<clang::SwitchStmt>(&statement))
    end = selection->getRParenLoc();
  else if (const auto *whileLoop = dyn_cast<clang::WhileStmt>(&statement))
    end = whileLoop->getRParenLoc();
  else if (const auto *forLoop = dyn_cast<clang::ForStmt>(&statement))
    end = forLoop->getRParenLoc();
  else if (const auto *rangeLoop = dyn_cast<clang::CXXForRangeStmt>(&statement))
    end = rangeLoop->getRParenLoc();
  else if (isa<clang::DoStmt, clang::CXXTryStmt>(statement))
    end = statement.getBeginLoc();
  else
    end = statement.getEndLoc();
  return {statement.getBeginLoc(), end};
}

/// The index of the probe that a constant selector leads to.
std::optional<std::size_t> onlyWayOut(const clang::SwitchStmt &choice, const Site &site,
                                      const clang::ASTContext &context) {
  Expr::EvalResult selector;
  if (!choice.getCond()->EvaluateAsInt(selector, context) ||
      selector.Val.getInt().getBitWidth() > 64)
    return std::nullopt;
  const std::uint64_t value = selector.Val.getInt().extOrTrunc(64).getZExtValue();
  const std::vector<model::SwitchCase> &cases = site.atom->cases;
  return std::ranges::find_if(
             cases, [&](const auto &way) { return value - way.low <= way.high - way.low; }) -
         cases.begin();
}

/// An assignment, a step or a call that returns.
bool isWorthDropping(const Expr &statement, const ParsedFile &file) {
  const Expr *bare = statement.IgnoreImplicit()->IgnoreParenCasts();
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(bare))
    return binary->isAssignmentOp();
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(bare))
    return unary->isIncrementDecrementOp();
  const auto *called = dyn_cast<clang::CallExpr>(bare);
  return called && !neverReturns(*called) &&
         !file.originOf(file.offsetOf(statement.getBeginLoc())).fromSystemMacro;
}

Logging loggingFor(const clang::FunctionDecl &function, Probing probing) {
  if (probing == Probing::Counts)
    return Logging::None;
  return function.isTemplateInstantiation() ? Logging::Generic : Logging::Typed;
}

} // namespace

SiteFinder::SiteFinder(const ParsedFile &file, const clang::FunctionDecl &function, Probing probing,
                       BodySites &found)
    : file(file), function(function), found(found),
      atoms(file, inputs, loggingFor(function, probing)),
      inTemplate(function.isTemplateInstantiation()),
      needsIfForm(function.isConstexpr() && !file.context().getLangOpts().CPlusPlus14) {
  if (probing == Probing::SearchAndCheck && !isExemptFromChecks(function))
    hazards.emplace(file, inputs, found);
}

bool SiteFinder::hasMutants() const {
  return atoms.logging != Logging::None && !function.isConstexpr() && !isInLambda;
}

void findSites(const ParsedFile &file, const clang::FunctionDecl &function, Probing probing,
               BodySites &found) {
  SiteFinder(file, function, probing, found).run();
}

void SiteFinder::run() {
  const Stmt *body = writtenBody(function);
  model::Body &described = found.body;
  described.key = file.bodyKey(function);
  described.name = bodyName(function);
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  described.place = file.placeOf((pattern ? pattern : &function)->getLocation());
  described.endLine = file.placeOf(body->getEndLoc()).line;
  if (atoms.logging != Logging::None)
    collectConstants(*body, {described.integers, described.reals, described.strings},
                     Tables::Followed);

  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      if (initializer->isWritten())
        walk(initializer->getInit());
  const auto *attempt = dyn_cast<clang::CXXTryStmt>(body);
  entry(attempt ? *attempt->getTryBlock() : *body);
  if (attempt)
    for (const Stmt *handler : llvm::drop_begin(attempt->children())) {
      reachable = true;
      walk(handler);
    }
}

/// The body goes in a block of its own, since some pragmas and declarations must start one.
void SiteFinder::entry(const Stmt &block) {
  const SiteKey key{file.rangeOf(block), Layer::Entry};
  Site site{.probes = {{.kind = ProbeKind::Entry, .place = found.body.place}}};
  const bool isOrdinary = !function.isConstexpr() && function.getBody() == &block;
  if (isOrdinary && atoms.logging != Logging::None)
    findRefusals(file, block, found);
  site.wrap(key, needsIfForm ? "{ if (RBT_STATEMENT(@P)) {} " : "{ @H RBT_STATEMENT(@P); ", "}");
  found.add(key, std::move(site));
  hooksStatements = !needsIfForm;
  walk(&block);
  hooksStatements = false;
  if (!hazards || !isOrdinary || inTemplate)
    return;
  checkUnsetVariables(file, function, block, found);
  if (reachable)
    checkResult(file, function, block, found);
}

TextRange SiteFinder::extentOf(const Stmt &statement) const {
  const Stmt *attributed = attributes.lookup(&statement);
  return file.extentOf(attributed ? *attributed : statement);
}

void SiteFinder::label(const Stmt &written, bool inBlock) {
  const Stmt &bare = withoutAttributes(written);
  isFailing = false;
  if (const auto *target = dyn_cast<clang::LabelStmt>(&bare)) {
    reachable = true;
    return statement(target->getSubStmt(), inBlock);
  }
  const auto owner =
      llvm::find_if(llvm::reverse(enclosings), [](auto &outer) { return !outer.isLoop; });
  reachable |= owner->isEntered;
  // The label's probe is a statement of its own.
  if (!inBlock) {
    const SiteKey key{file.extentOf(written), Layer::Statement};
    Site braces;
    braces.wrap(key, "{", "}");
    found.add(key, std::move(braces));
  }
  statement(llvm::cast<clang::SwitchCase>(bare).getSubStmt(), true);
}

void SiteFinder::statement(const Stmt *written, bool inBlock) {
  if (!written)
    return;
  const Stmt &bare = withoutAttributes(*written);
  if (isa<clang::SwitchCase, clang::LabelStmt>(bare))
    return label(*written, inBlock);
  hookAnnotations(*written, inBlock);
  // A break after a return is only a habit.
  if (probesStatements && doesSomething(bare) && (reachable || !isa<clang::BreakStmt>(bare))) {
    SiteKey key{file.outerRangeOf(headOf(bare)), Layer::Statement};
    Site site{.probes = {probeAt(file, key.range, ProbeKind::Statement)}};
    if (written != &bare)
      key.range.begin = file.extentOf(*written).begin;
    site.probes.front().neverRuns = !reachable;
    if (isFailing || failingCode.contains(written) || alwaysFailsAssertion(&bare, file))
      site.probes.front().hazard = model::Hazard::Assertion;
    // The text must be the same for every instantiation, whatever the statement does there.
    const bool mayBeDropped =
        hasMutants() && written == &bare && isa<Expr>(bare) && !valued.contains(&bare);
    site.probes.front().canMutate = mayBeDropped && isWorthDropping(llvm::cast<Expr>(bare), file);
    const std::string probe = std::string(hooksStatements ? "@H " : "") +
                              (mayBeDropped ? "RBT_DROPPED(@P)" : "RBT_STATEMENT(@P)");
    const bool standsAlone = inBlock && !mayBeDropped;
    // Outside a block, this form needs no closing brace, and leaves every else with its if.
    site.open(key, standsAlone && !needsIfForm
                       ? " " + probe + "; "
                       : " if (" + probe + (standsAlone ? ") {} " : ") {} else "));
    site.edits.front().line = site.probes.front().place.line;
    found.add(key, std::move(site));
  }
  if (written != &bare)
    attributes[&bare] = written;
  walk(&bare);
  // What follows `assert(0)` is only there for builds without assertions.
  if (alwaysFailsAssertion(&bare, file) && inBlock)
    isFailing = true;
}

void SiteFinder::declarations(const clang::DeclStmt &statement) {
  for (const clang::Decl *declaration : statement.decls()) {
    const auto *variable = dyn_cast<clang::VarDecl>(declaration);
    const auto *alias = dyn_cast<clang::TypedefNameDecl>(declaration);
    if (variable || alias)
      for (const clang::Type *type =
               (alias ? alias->getUnderlyingType() : variable->getType()).getTypePtr();
           const auto *array = dyn_cast<clang::VariableArrayType>(type);
           type = array->getElementType().getTypePtr())
        walk(array->getSizeExpr());
    if (runsAtRunTime(declaration)) {
      walk(variable->getInit());
      inputs.assign(*variable, *variable->getInit());
    } else if (variable && variable->hasInit()) {
      lambdasIn(*variable->getInit());
    }
  }
}

void SiteFinder::jump(const Stmt &node) {
  if (const auto *result = dyn_cast<clang::CoreturnStmt>(&node))
    walk(result->getOperand());
  else
    children(node);
  if (isa<clang::ContinueStmt>(node)) {
    for (Enclosing &outer : enclosings)
      outer.isContinued |= reachable;
  } else if (isa<clang::BreakStmt>(node) && !enclosings.empty()) {
    enclosings.back().isLeft |= reachable;
    if (enclosings.back().flagsBreaks) {
      const SiteKey key{file.rangeOf(node), Layer::Jump};
      Site site;
      site.open(key, " if (!(rbt_broke = true)) {} else ");
      found.add(key, std::move(site));
    }
  }
  reachable = false;
}

void SiteFinder::ifStatement(const clang::IfStmt &choice) {
  walk(choice.getInit());
  if (choice.isConsteval())
    return statement(choice.isNegatedConsteval() ? choice.getThen() : choice.getElse(), false);
  if (choice.isConstexpr())
    return statement(choice.getNondiscardedCase(file.context()).value_or(nullptr), false);
  Ways ways{reachable, reachable};
  if (const clang::VarDecl *declared = choice.getConditionVariable()) {
    // The variable's conversion to bool has no text to wrap, so each arm reports that it ran.
    walk(choice.getConditionVariableDeclStmt());
    const SiteKey key{file.rangeOf(declared->getSourceRange()), Layer::Condition};
    Site site = atoms.outcomes(key.range, *declared->getInit(), ProbeKind::Branch);
    site.isNeeded = !foldedValue(*choice.getCond());
    site.probes[0].neverRuns = site.probes[1].neverRuns = !reachable;
    site.wrap({file.extentOf(*choice.getThen()), Layer::Braces}, "{ RBT_TRUE(@A, @P); ",
              choice.getElse() ? "}" : "} else RBT_FALSE(@A, @P);");
    if (choice.getElse())
      site.wrap({file.extentOf(*choice.getElse()), Layer::Braces}, "{ RBT_FALSE(@A, @P); ", "}");
    addSingleDecision(key, site);
    found.add(key, std::move(site));
  } else {
    ways = decision(*choice.getCond());
  }
  reachable = ways.canBeTrue;
  statement(choice.getThen(), false);
  const bool afterThen = std::exchange(reachable, ways.canBeFalse);
  statement(choice.getElse(), false);
  reachable |= afterThen;
}

SiteFinder::Enclosing SiteFinder::enclosed(const Stmt &body, Enclosing enclosing) {
  enclosings.push_back(enclosing);
  statement(&body, false);
  enclosing = enclosings.back();
  enclosings.pop_back();
  return enclosing;
}

void SiteFinder::switchStatement(const clang::SwitchStmt &choice) {
  walk(choice.getInit());
  walk(choice.getConditionVariableDeclStmt());
  if (!choice.getConditionVariable())
    walk(choice.getCond());
  Site site = atoms.selection(choice, true);
  const std::optional<std::size_t> onlyWay = onlyWayOut(choice, site, file.context());
  for (const auto [way, probe] : llvm::enumerate(site.probes))
    probe.neverRuns = !reachable || onlyWay.value_or(way) != way;
  std::size_t valued = 0;
  for (const clang::SwitchCase *label : labelsOf(choice))
    if (model::Probe &way =
            isa<clang::CaseStmt>(label) ? site.probes[valued++] : site.probes.back();
        alwaysFailsAssertion(label, file))
      way.hazard = model::Hazard::Assertion;
  found.add({file.rangeOf(headOf(choice)), Layer::Switch}, std::move(site),
            [&] { return atoms.selection(choice, false); });

  const bool entered = std::exchange(reachable, false);
  const Enclosing body = enclosed(*choice.getBody(), {.isLoop = false, .isEntered = entered});
  const bool hasDefault = llvm::any_of(labelsOf(choice), llvm::IsaPred<clang::DefaultStmt>);
  reachable |= body.isLeft || (entered && !hasDefault);
}

void SiteFinder::tryStatement(const clang::CXXTryStmt &attempt) {
  const bool entered = reachable;
  bool anyEnds = false;
  for (const Stmt *part : attempt.children()) {
    reachable = entered;
    walk(part);
    anyEnds |= reachable;
  }
  reachable = anyEnds;
}

void SiteFinder::doLoop(const clang::DoStmt &loop) {
  reachable = reachable || hasLabel(loop);
  const Enclosing body = enclosed(*loop.getBody(), {});
  reachable |= body.isContinued;
  reachable = decision(*loop.getCond()).canBeFalse || body.isLeft;
}

/// For a loop whose test has no text to wrap: true as a turn starts, false after the last.
void SiteFinder::probeTurns(const Stmt &whole, const Stmt &body, TextRange place,
                            const Expr &value) {
  const SiteKey key{extentOf(whole), Layer::Loop};
  Site site = atoms.outcomes(place, value, ProbeKind::Branch);
  site.probes[0].neverRuns = site.probes[1].neverRuns = !reachable;
  site.wrap(key, "{ bool rbt_broke = false; ", " if (!rbt_broke) RBT_FALSE(@A, @P); }");
  site.wrap({file.extentOf(body), Layer::Braces}, "{ RBT_TRUE(@A, @P); ", "}");
  addSingleDecision(key, site);
  found.add(key, std::move(site));
}

void SiteFinder::loop(const Stmt &whole, const Expr *condition, const clang::VarDecl *declared,
                      const Stmt &body, const Expr *step) {
  reachable = reachable || hasLabel(body);
  Ways ways{reachable, reachable && condition};
  if (declared) {
    probeTurns(whole, body, file.rangeOf(declared->getSourceRange()), *declared->getInit());
    walk(declared->getInit());
    inputs.assign(*declared, *declared->getInit());
  } else if (condition) {
    ways = decision(*condition);
  }
  if (hazards)
    hazards->noteLoop(condition, body, step);
  reachable = ways.canBeTrue;
  const Enclosing turns = enclosed(body, {.flagsBreaks = declared != nullptr});
  reachable |= turns.isContinued;
  walk(step);
  reachable = ways.canBeFalse || turns.isLeft;
}

void SiteFinder::rangeLoop(const clang::CXXForRangeStmt &whole) {
  const Expr &range = *whole.getRangeInit();
  const clang::VarDecl &element = *whole.getLoopVariable();
  probeTurns(whole, *whole.getBody(), file.rangeOf(headOf(whole)), range);
  walk(whole.getInit());
  walk(&range);
  inputs.assign(element, range);
  const bool entered = reachable;
  enclosed(*whole.getBody(), {.flagsBreaks = true});
  reachable = entered;
}

void SiteFinder::walk(const Stmt *node) {
  if (!node)
    return;
  const llvm::SaveAndRestore keptFailing(isFailing, isFailing || failingCode.contains(node));
  noteAssertion(*node);
  if (const auto *value = dyn_cast<Expr>(node)) {
    expression(*value);
  } else if (const auto *block = dyn_cast<clang::CompoundStmt>(node)) {
    for (const Stmt *child : block->body())
      statement(child, true);
    hookAnnotationsAtEnd(*block);
  } else if (const auto *declared = dyn_cast<clang::DeclStmt>(node)) {
    declarations(*declared);
  } else if (const auto *choice = dyn_cast<clang::IfStmt>(node)) {
    ifStatement(*choice);
  } else if (const auto *selection = dyn_cast<clang::SwitchStmt>(node)) {
    switchStatement(*selection);
  } else if (const auto *whileLoop = dyn_cast<clang::WhileStmt>(node)) {
    loop(*node, whileLoop->getCond(), whileLoop->getConditionVariable(), *whileLoop->getBody(),
         nullptr);
  } else if (const auto *forLoop = dyn_cast<clang::ForStmt>(node)) {
    walk(forLoop->getInit());
    loop(*node, forLoop->getCond(), forLoop->getConditionVariable(), *forLoop->getBody(),
         forLoop->getInc());
  } else if (const auto *bodyFirst = dyn_cast<clang::DoStmt>(node)) {
    doLoop(*bodyFirst);
  } else if (const auto *overRange = dyn_cast<clang::CXXForRangeStmt>(node)) {
    rangeLoop(*overRange);
  } else if (const auto *attempt = dyn_cast<clang::CXXTryStmt>(node)) {
    tryStatement(*attempt);
  } else if (isa<clang::ReturnStmt, clang::CoreturnStmt, clang::BreakStmt, clang::ContinueStmt,
                 clang::GotoStmt, clang::IndirectGotoStmt>(node)) {
    jump(*node);
  } else if (isa<clang::OMPExecutableDirective>(node)) {
    found.unprobed[file.rangeOf(*node)] =
        "OpenMP prescribes the form of the code under a directive";
  } else if (!isa<clang::AsmStmt>(node)) {
    children(*node);
  }
}

} // namespace rbt::instrument
