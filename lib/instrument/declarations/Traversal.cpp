// Finds the user's declarations, with the instantiations of their templates.
#include "declarations/Declarations.h"
#include "facts/Finders.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

std::optional<model::Constant> constantOf(const clang::VarDecl &variable) {
  using Kind = model::Constant::Kind;
  const clang::Expr *value = variable.getInit();
  if (variable.isInvalidDecl() || !value || value->isValueDependent())
    return std::nullopt;
  if (const auto *text = dyn_cast<clang::StringLiteral>(value->IgnoreParenImpCasts()))
    return model::Constant{Kind::String, text->getBytes().str()};
  clang::Expr::EvalResult result;
  if (!variable.getType()->isScalarType() ||
      !value->EvaluateAsRValue(result, variable.getASTContext()))
    return std::nullopt;
  if (result.Val.isInt())
    return model::Constant{Kind::Integer, llvm::toString(result.Val.getInt(), 10)};
  if (!result.Val.isFloat())
    return std::nullopt;
  bool inexact = false;
  llvm::APFloat &real = result.Val.getFloat();
  real.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return model::Constant{Kind::Real, fmt::format("{}", real.convertToDouble())};
}

/// Null for a definition that gets probes.
const char *whyUnprobed(const clang::FunctionDecl &definition) {
  if (definition.isConsteval())
    return "a consteval function runs only in the compiler";
  if (definition.hasAttr<clang::NakedAttr>())
    return "a naked function can hold only assembly";
  return definition.isDependentContext() ? "no instrumented file instantiates this template"
                                         : nullptr;
}

const clang::Decl *recordBehind(clang::QualType type) {
  if (!type->isPointerType())
    return nullptr;
  const clang::RecordDecl *record = type->getPointeeType()->getAsRecordDecl();
  return record ? record->getCanonicalDecl() : recordBehind(type->getPointeeType());
}

bool mayMakeOrRelease(const clang::FunctionDecl &function) {
  constexpr std::array words{"init",    "create", "new",  "open", "set",
                             "destroy", "delete", "free", "close"};
  return function.getIdentifier() && !function.isDefined() && !function.isDependentContext() &&
         !function.isCXXClassMember() && function.isExternallyVisible() &&
         llvm::any_of(words, [&](const char *word) {
           return function.getName().contains_insensitive(word);
         });
}

} // namespace

Declarations::Declarations(const ParsedFile &file, std::string scope, FileAnalysis &analysis)
    : file(file), scope(std::move(scope)), analysis(analysis), program(analysis.declared),
      policy(file.context().getPrintingPolicy()), mangler(file.context().createMangleContext()) {
  policy.SuppressUnwrittenScope = true;
  policy.FullyQualifiedName = true;
  policy.Restrict = false;
}

std::vector<const clang::FunctionDecl *> Declarations::collect() {
  visit(*file.context().getTranslationUnitDecl());
  describeMakers();
  attachAnnotations();
  return std::move(definitions);
}

void Declarations::describeMakers() {
  llvm::DenseSet<const clang::Decl *> taken;
  for (const clang::FunctionDecl *definition : definitions)
    for (const clang::ParmVarDecl *parameter : definition->parameters())
      taken.insert(recordBehind(parameter->getType()));
  taken.erase(nullptr);
  for (const clang::FunctionDecl *prototype : prototypes)
    if (taken.contains(recordBehind(prototype->getReturnType())) ||
        (!prototype->param_empty() &&
         taken.contains(recordBehind(prototype->getParamDecl(0)->getType()))))
      functionId(*prototype);
}

void Declarations::visit(const clang::Decl &declaration) {
  // Namespaces and extern "C" blocks may open in a system header and hold the user's code.
  if (llvm::isa<clang::TranslationUnitDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(
          declaration)) {
    for (const clang::Decl *inner : llvm::cast<clang::DeclContext>(declaration).decls())
      visit(*inner);
    return;
  }
  const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable && variable->getIdentifier() &&
      variable->getName().starts_with(macroVariablePrefix)) {
    if (const std::optional<model::Constant> constant = constantOf(*variable))
      program.constants[variable->getName().substr(macroVariablePrefix.size()).str()] = *constant;
    return;
  }
  if (!file.isUserCode(declaration.getLocation()) || !visited.insert(&declaration).second)
    return;
  if (const auto *function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    visitFunction(*function);
  } else if (variable) {
    visitVariable(*variable);
  } else if (const auto *field = dyn_cast<clang::FieldDecl>(&declaration)) {
    noteConditions(field->getInClassInitializer());
  } else if (const auto *alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    visitTypedef(*alias);
  } else if (const auto *befriended = dyn_cast<clang::FriendDecl>(&declaration)) {
    if (const clang::NamedDecl *named = befriended->getFriendDecl();
        named && named->getAsFunction())
      visit(*named);
  } else if (const auto *tag = dyn_cast<clang::TagDecl>(&declaration)) {
    if (!tag->isDependentContext() && tag->isThisDeclarationADefinition() && !tag->isImplicit())
      typeId(file.context().getTagDeclType(tag));
    for (const clang::Decl *inner : tag->decls())
      visit(*inner);
  }
  visitTemplate(declaration);
}

void Declarations::visitTemplate(const clang::Decl &declaration) {
  if (const auto *function = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
    visit(*function->getTemplatedDecl());
    if (visited.insert(function->getCanonicalDecl()).second || function->isCanonicalDecl())
      for (const clang::FunctionDecl *instance : function->specializations())
        if (const clang::FunctionDecl *definition = instance->getDefinition())
          visit(*definition);
    return;
  }
  // The user may specialise a library's template, such as std::hash.
  const auto *partial = dyn_cast<clang::ClassTemplatePartialSpecializationDecl>(&declaration);
  const auto *primary = partial ? partial->getSpecializedTemplate()
                                : dyn_cast<clang::ClassTemplateDecl>(&declaration);
  if (!primary)
    return;
  visit(*primary->getTemplatedDecl());
  for (const clang::Decl *instance : primary->specializations())
    visit(*instance);
}

void Declarations::visitFunction(const clang::FunctionDecl &function) {
  if (function.isImplicit() || llvm::isa<clang::CXXDeductionGuideDecl>(function))
    return;
  notePurityClaims(function);
  for (const clang::ParmVarDecl *parameter : function.parameters())
    noteConditions(parameter->getInit());
  if (!function.isTemplateInstantiation() && !function.isDependentContext())
    byFirstToken.try_emplace(file.expansion.tokenAt(file.offsetOf(function.getBeginLoc())),
                             &function);
  const clang::Stmt *body =
      function.doesThisDeclarationHaveABody() ? writtenBody(function) : nullptr;
  if (mayMakeOrRelease(function))
    prototypes.push_back(&function);
  if (!body || function.isDefaulted() || !file.isUserCode(body->getBeginLoc()))
    return;
  if (const char *reason = whyUnprobed(function)) {
    analysis.unprobedBodies[file.bodyKey(function)] = {file.placeOf(function.getLocation()),
                                                       reason};
    return;
  }
  functionId(function);
  definitions.push_back(&function);
  analysis.definesMain |= function.isMain();
  noteInlineOnly(function);
  visitLocalClasses(function);
}

void Declarations::noteInlineOnly(const clang::FunctionDecl &definition) {
  if (file.isCxx() || definition.hasAttr<clang::AlwaysInlineAttr>() ||
      file.context().GetGVALinkageForFunction(&definition) != clang::GVA_AvailableExternally)
    return;
  const bool isGnu =
      file.context().getLangOpts().GNUInline || definition.hasAttr<clang::GNUInlineAttr>();
  analysis.inlineOnly.push_back(
      {symbolOf(definition),
       fmt::format("{0} __typeof__({1}) {1};",
                   isGnu ? "__inline__ __attribute__((__gnu_inline__))" : "extern",
                   definition.getNameAsString()),
       isGnu});
}

void Declarations::notePurityClaims(const clang::FunctionDecl &function) {
  if (!function.hasAttr<clang::PureAttr>() && !function.hasAttr<clang::ConstAttr>())
    return;
  for (const clang::FunctionDecl *declared : function.redecls())
    for (const clang::Attr *claim : declared->attrs())
      if (llvm::isa<clang::PureAttr, clang::ConstAttr>(claim) && !claim->isImplicit())
        analysis.purityClaims.insert(file.rangeOf(claim->getRange()));
}

void Declarations::noteConditions(const clang::Stmt *initialiser) {
  const auto *value = llvm::dyn_cast_or_null<clang::Expr>(initialiser);
  if (!value || value->isInstantiationDependent() || llvm::isa<clang::LambdaExpr>(value))
    return;
  const auto *binary = dyn_cast<clang::BinaryOperator>(value);
  if (!llvm::isa<clang::AbstractConditionalOperator>(value) && !(binary && binary->isLogicalOp())) {
    for (const clang::Stmt *child : evaluatedChildren(*value))
      noteConditions(child);
  } else if (file.isUserCode(value->getBeginLoc()) && !value->isEvaluatable(file.context())) {
    const model::Place place = file.placeOf(value->getBeginLoc());
    analysis.unprobedBodies[model::toString(place)] = {
        place, "a condition in an initialiser or a default argument belongs to no function's body"};
  }
}

/// A lambda in a function is a part of its body, and only the classes in it stand alone.
void Declarations::visitLocalClasses(const clang::DeclContext &code) {
  for (const clang::Decl *declaration : code.decls()) {
    const auto *local = dyn_cast<clang::CXXRecordDecl>(declaration);
    if (local && local->isGenericLambda())
      for (const auto *instance : local->getDependentLambdaCallOperator()->specializations())
        visitLocalClasses(*instance);
    else if (local && local->isLambda())
      visitLocalClasses(*local->getLambdaCallOperator());
    else if (local && !local->isDependentContext())
      for (const clang::Decl *member : local->decls())
        visit(*member);
  }
}

void Declarations::visitVariable(const clang::VarDecl &variable) {
  if (variable.isTemplated() || !variable.getIdentifier() || !variable.isFileVarDecl())
    return;
  if (variable.getType().isConstant(file.context()) && !variable.getType().isVolatileQualified())
    if (const std::optional<model::Constant> constant = constantOf(variable))
      program.constants.try_emplace(variable.getNameAsString(), *constant);
  if (file.isCxx() && !variable.hasConstantInitialization())
    noteConditions(variable.getInit());
  const model::GlobalId id = globalId(variable);
  if (!variable.getInit())
    return;
  if (const auto *table = dyn_cast<clang::InitListExpr>(variable.getInit());
      table && variable.getType().isConstQualified() && variable.getType()->isRecordType())
    for (const clang::Expr *member : table->inits())
      if (const auto *held =
              llvm::dyn_cast_or_null<clang::FunctionDecl>(member->getReferencedDeclOfCallee())) {
        const model::FunctionId function = functionId(*held);
        program.globals[id].functions.push_back(function);
      }
  findInlineFunctions(*variable.getInit(), variable);
  if (variable.getType()->isFunctionPointerType() || variable.getType()->isRecordType())
    findHooks(globalNode(symbolOf(variable)), *variable.getInit(), *this, analysis.uses);
}

/// The initialiser is described as a function that nothing calls, with that one as its callee.
void Declarations::findInlineFunctions(const clang::Stmt &part, const clang::VarDecl &variable) {
  for (const clang::Stmt *child : part.children())
    if (child)
      findInlineFunctions(*child, variable);
  const auto *mention = dyn_cast<clang::DeclRefExpr>(&part);
  const auto *function = mention ? dyn_cast<clang::FunctionDecl>(mention->getDecl()) : nullptr;
  if (!function || !(function->isInlined() || function->isTemplateInstantiation()) ||
      function->isDependentContext() || !isUsers(*function))
    return;
  model::Function initialiser{.name = "the initialiser of " + variable.getNameAsString(),
                              .definition = model::Definition::Linked,
                              .place = file.placeOf(variable.getLocation()),
                              .result = typeId(file.context().VoidTy),
                              .isExternal = false,
                              .callees = {functionId(*function)}};
  analysis.functionKeys.push_back(
      fmt::format("initialiser {}@{}", program.functions.size(), scope));
  program.functions.push_back(std::move(initialiser));
}

void Declarations::visitTypedef(const clang::TypedefNameDecl &alias) {
  if (alias.isTemplated() || alias.getParentFunctionOrMethod() ||
      llvm::isa<clang::ClassTemplateSpecializationDecl>(alias.getDeclContext()))
    return;
  std::string name;
  llvm::raw_string_ostream stream(name);
  alias.printQualifiedName(stream, policy);
  program.typedefs.try_emplace(name, typeId(file.context().getTypedefType(&alias)));
}

} // namespace rbt::instrument
