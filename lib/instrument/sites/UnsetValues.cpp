#include "sites/UnsetValues.h"

#include "parse/Evaluation.h"
#include "sites/Hazards.h"

#include <clang/AST/Attr.h>
#include <clang/Analysis/Analyses/UninitializedValues.h>
#include <clang/Analysis/AnalysisDeclContext.h>
#include <clang/Analysis/CFG.h>
#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>

namespace rbt::instrument {
namespace {

/// One for each bit of rbt_assigned.
constexpr std::size_t mostFollowedVariables = 64;

struct DoubtfulUses : clang::UninitVariablesHandler {
  void handleUseOfUninitVariable(const clang::VarDecl *, const clang::UninitUse &use) override {
    names.insert(use.getUser());
  }
  llvm::DenseSet<const clang::Expr *> names;
};

DoubtfulUses doubtfulUsesIn(const clang::FunctionDecl &function) {
  DoubtfulUses uses;
  clang::AnalysisDeclContext analysis(nullptr, &function);
  analysis.getCFGBuildOptions().setAllAlwaysAdd();
  analysis.getCFGBuildOptions().AddInitializers = true;
  clang::UninitVariablesAnalysisStats statistics{};
  if (const clang::CFG *graph = analysis.getCFG())
    clang::runUninitializedVariablesAnalysis(function, *graph, analysis, uses, statistics);
  return uses;
}

struct VariableUses {
  /// Each name, with the expression to check it before.
  std::vector<std::pair<const clang::Expr *, const clang::Expr *>> reads;
  std::vector<const clang::Expr *> assignments;
  /// Its declaration, if that is a statement of a block. Each time it runs the value is gone.
  const clang::Stmt *declaration = nullptr;
  /// It is named in some other way, through which it may be set.
  bool escapes = false;
};

class UseCollector {
public:
  void collect(const clang::Stmt &node, bool isInBlock = false) {
    const auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&node);
    const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&node);
    const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&node);
    if (const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&node))
      declare(*declarations, isInBlock);
    else if (const auto *call = llvm::dyn_cast<clang::CallExpr>(&node);
             call && call->getDirectCallee())
      jumpsBack |= call->getDirectCallee()->hasAttr<clang::ReturnsTwiceAttr>();
    else if (cast && cast->getCastKind() == clang::CK_LValueToRValue)
      noteRead(*cast->getSubExpr(), *cast->getSubExpr()->IgnoreParens());
    else if (unary && unary->isIncrementDecrementOp())
      noteRead(*unary->getSubExpr(), *unary);
    else if (binary && binary->isCompoundAssignmentOp())
      noteRead(*binary->getLHS(), *binary);
    else if (VariableUses *uses =
                 binary && binary->isAssignmentOp() ? usesOf(*binary->getLHS()) : nullptr)
      uses->assignments.push_back(binary);
    else if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&node))
      noteEscape(*name);
    for (const clang::Stmt *child : node.children())
      if (child && !llvm::isa<clang::UnaryExprOrTypeTraitExpr>(child))
        collect(*child, llvm::isa<clang::CompoundStmt>(node));
  }

  llvm::MapVector<const clang::ValueDecl *, VariableUses> variables;
  /// After a longjmp the bits may be older than the variables.
  bool jumpsBack = false;

private:
  void declare(const clang::DeclStmt &declarations, bool isInBlock) {
    for (const clang::Decl *declaration : declarations.decls())
      if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration);
          variable && variable->hasLocalStorage() && !variable->hasInit() &&
          !variable->hasAttrs() && variable->getType()->isScalarType() &&
          !variable->getType().isVolatileQualified())
        variables[variable].declaration = isInBlock ? &declarations : nullptr;
  }

  VariableUses *usesOf(const clang::Expr &place) {
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(place.IgnoreParens());
    const auto found = name ? variables.find(name->getDecl()) : variables.end();
    if (found == variables.end() || name->refersToEnclosingVariableOrCapture())
      return nullptr;
    understood.insert(name);
    return &found->second;
  }

  void noteRead(const clang::Expr &place, const clang::Expr &whole) {
    if (VariableUses *uses = usesOf(place))
      uses->reads.emplace_back(place.IgnoreParens(), &whole);
  }

  void noteEscape(const clang::DeclRefExpr &name) {
    if (const auto found = variables.find(name.getDecl()); found != variables.end())
      found->second.escapes |= !understood.contains(&name);
  }

  llvm::DenseSet<const clang::Expr *> understood;
};

bool returnsValue(const clang::Stmt &node) {
  const auto *result = llvm::dyn_cast<clang::ReturnStmt>(&node);
  return result ? result->getRetValue() != nullptr
                : llvm::any_of(node.children(), [](const clang::Stmt *child) {
                    return child && returnsValue(*child);
                  });
}

/// Whether the node names the function other than in a call that stands as a statement.
bool usesResultOf(const clang::FunctionDecl &function, const clang::Stmt &node, bool isStatement) {
  if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&node))
    return name->getDecl()->getCanonicalDecl() == function.getCanonicalDecl();
  const auto *call = llvm::dyn_cast<clang::CallExpr>(&node);
  const auto *choice = llvm::dyn_cast<clang::IfStmt>(&node);
  const auto *cast = llvm::dyn_cast<clang::CastExpr>(&node);
  return llvm::any_of(node.children(), [&](const clang::Stmt *child) {
    const bool isDiscarded = llvm::isa<clang::CompoundStmt, clang::SwitchCase>(node) ||
                             (choice && child != choice->getCond()) ||
                             (cast && cast->getType()->isVoidType());
    return child && !(call && isStatement && child == call->getCallee()) &&
           usesResultOf(function, *child, isDiscarded);
  });
}

/// In C it is only the use of a missing result that is undefined.
bool needsResult(const clang::FunctionDecl &function, const clang::Stmt &block) {
  const auto isUsedIn = [&](const clang::Decl *declaration) {
    return declaration->getBody() && usesResultOf(function, *declaration->getBody(), true);
  };
  return returnsValue(block) &&
         (function.isExternallyVisible() ||
          llvm::any_of(function.getTranslationUnitDecl()->decls(), isUsedIn));
}

} // namespace

void checkUnsetVariables(const ParsedFile &file, const clang::FunctionDecl &function,
                         const clang::Stmt &block, BodySites &found) {
  UseCollector collector;
  collector.collect(block);
  // Parentheses around a name would change what decltype(auto) deduces.
  if (collector.variables.empty() || collector.jumpsBack ||
      function.getDeclaredReturnType()->getContainedAutoType())
    return;
  const DoubtfulUses doubtful = doubtfulUsesIn(function);
  std::size_t bit = 0;
  std::map<TextRange, std::string> resets;
  for (auto &[variable, uses] : collector.variables) {
    std::erase_if(uses.reads, [&](const auto &use) { return !doubtful.names.contains(use.first); });
    if (uses.escapes || uses.reads.empty() || bit == mostFollowedVariables)
      continue;
    for (const auto &[name, whole] : uses.reads) {
      const SiteKey key{file.rangeOf(*whole), Layer::Unset};
      Site site = hazardSite(file, file.rangeOf(*name), model::Hazard::Unset);
      site.wrap(key, fmt::format(" (RBT_CHECK_ASSIGNED(@A, @P, {}), ", bit), ")");
      found.add(key, std::move(site));
    }
    for (const clang::Expr *assignment : uses.assignments) {
      const SiteKey key{file.rangeOf(*assignment), Layer::Unset};
      Site site;
      site.wrap(key, " (",
                fmt::format(", RBT_ASSIGNED({}), {})", bit, variable->getNameAsString()));
      found.add(key, std::move(site));
    }
    if (uses.declaration)
      resets[file.rangeOf(*uses.declaration)] += fmt::format(" RBT_DECLARED({});", bit);
    ++bit;
  }
  for (auto &[range, text] : resets) {
    Site site;
    site.close({range, Layer::Jump}, std::move(text));
    found.add({range, Layer::Jump}, std::move(site));
  }
  if (bit == 0)
    return;
  const SiteKey key{file.rangeOf(block), Layer::Braces};
  Site bits;
  bits.wrap(key, "{ rbt_word rbt_assigned = 0; ", "}");
  found.add(key, std::move(bits));
}

void checkResult(const ParsedFile &file, const clang::FunctionDecl &function,
                 const clang::Stmt &block, BodySites &found) {
  if (function.getReturnType()->isVoidType() || function.isMain() ||
      !(file.isCxx() || needsResult(function, block)))
    return;
  const SiteKey key{file.rangeOf(block), Layer::Loop};
  Site site = hazardSite(file, {key.range.end - 1, key.range.end}, model::Hazard::MissingResult);
  site.atom->text = site.probes[0].text = site.probes[1].text = "the end of " + found.body.name;
  site.wrap(key, "{ RBT_STATEMENT(@P + 1); ", " RBT_FALLS_OFF(@A, @P); }");
  found.add(key, std::move(site));
}

} // namespace rbt::instrument
