#include "Declarations.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

model::FunctionKind kindOf(const clang::FunctionDecl &function) {
  if (llvm::isa<clang::CXXConstructorDecl>(function))
    return model::FunctionKind::Constructor;
  if (llvm::isa<clang::CXXDestructorDecl>(function))
    return model::FunctionKind::Destructor;
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  return !method ? model::FunctionKind::Free
         : method->isStatic() ? model::FunctionKind::StaticMethod
                              : model::FunctionKind::Method;
}

std::optional<model::Constant> constantOf(const clang::VarDecl &variable) {
  if (variable.isInvalidDecl() || !variable.getInit() || variable.getInit()->isValueDependent())
    return std::nullopt;
  if (const auto *text = dyn_cast<clang::StringLiteral>(variable.getInit()->IgnoreParenImpCasts()))
    return model::Constant{model::Constant::Kind::String, text->getBytes().str()};
  clang::Expr::EvalResult result;
  if (!variable.getInit()->EvaluateAsRValue(result, variable.getASTContext()))
    return std::nullopt;
  if (result.Val.isInt())
    return model::Constant{model::Constant::Kind::Integer, llvm::toString(result.Val.getInt(), 10)};
  if (!result.Val.isFloat())
    return std::nullopt;
  bool inexact = false;
  result.Val.getFloat().convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return model::Constant{model::Constant::Kind::Real, fmt::format("{}", result.Val.getFloat().convertToDouble())};
}

} // namespace

Declarations::Declarations(const ParsedFile &file, model::SourceId source, model::Program &program,
                           Linkage &linkage)
    : file(file), source(source), program(program), linkage(linkage),
      policy(file.context().getPrintingPolicy()), mangler(file.context().createMangleContext()) {
  policy.SuppressUnwrittenScope = true;
  policy.FullyQualifiedName = true;
  policy.Restrict = false;
}

std::vector<const clang::FunctionDecl *> Declarations::collect() {
  visit(*file.context().getTranslationUnitDecl());
  return std::move(definitions);
}

void Declarations::visit(const clang::Decl &declaration) {
  // Namespaces and extern "C" blocks may open in a system header and hold the user's code.
  if (llvm::isa<clang::TranslationUnitDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
    for (const clang::Decl *inner : llvm::cast<clang::DeclContext>(declaration).decls())
      visit(*inner);
    return;
  }
  if (!file.isUserCode(declaration.getLocation()))
    return;
  if (const auto *function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    visitFunction(*function);
  } else if (const auto *variable = dyn_cast<clang::VarDecl>(&declaration)) {
    visitVariable(*variable);
  } else if (const auto *functionTemplate = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
    for (const clang::FunctionDecl *instance : functionTemplate->specializations())
      visitFunction(*instance);
  } else if (const auto *classTemplate = dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
    if (classTemplate->isCanonicalDecl())
      for (const clang::Decl *instance : classTemplate->specializations())
        visit(*instance);
  } else if (const auto *befriended = dyn_cast<clang::FriendDecl>(&declaration)) {
    if (const clang::NamedDecl *named = befriended->getFriendDecl(); named && named->getAsFunction())
      visit(*named);
  } else if (const auto *tag = dyn_cast<clang::TagDecl>(&declaration); tag && !tag->isDependentContext()) {
    if (llvm::isa<clang::EnumDecl>(tag))
      typeId(file.context().getTagDeclType(tag));
    for (const clang::Decl *inner : tag->decls())
      visit(*inner);
  }
}

void Declarations::visitFunction(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *definition = function.getDefinition();
  if (!definition || definition->isDependentContext() || definition->isDefaulted() ||
      definition->isImplicit() || definition->isConsteval() || !definition->getBody() ||
      !file.isUserCode(definition->getBody()->getBeginLoc()) || definition->hasAttr<clang::NakedAttr>())
    return;
  const model::FunctionId id = functionId(*definition);
  if (definition != &function && !function.isTemplateInstantiation())
    return;
  definitions.push_back(definition);
  program.sources[source].definesMain |= definition->isMain();
  if (program.functions[id].source == source)
    analyseUses(*definition, id, *this, program, linkage);
}

void Declarations::visitVariable(const clang::VarDecl &variable) {
  if (variable.isTemplated() || !variable.getIdentifier())
    return;
  llvm::StringRef name = variable.getName();
  const bool isMacro = name.consume_front(macroVariablePrefix);
  if (isMacro || (variable.getType().isConstQualified() && variable.getType()->isArithmeticType()))
    if (const std::optional<model::Constant> constant = constantOf(variable))
      program.constants.try_emplace(name.str(), *constant);
  if (!isMacro)
    globalId(variable);
}

std::string Declarations::symbolOf(const clang::NamedDecl &declaration) const {
  if (!mangler->shouldMangleDeclName(&declaration))
    return declaration.getNameAsString();
  clang::GlobalDecl global;
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&declaration))
    global = {constructor, clang::Ctor_Complete};
  else if (const auto *destructor = dyn_cast<clang::CXXDestructorDecl>(&declaration))
    global = {destructor, clang::Dtor_Complete};
  else
    global = clang::GlobalDecl(&declaration);
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  mangler->mangleName(global, stream);
  return llvm::StringRef(symbol).ltrim('\1').str();
}

model::Function Declarations::describe(const clang::FunctionDecl &function) {
  model::Function described;
  llvm::raw_string_ostream name(described.name);
  function.printQualifiedName(name, policy);
  llvm::raw_string_ostream spelling(described.spelling);
  function.getNameForDiagnostic(spelling, policy, true);
  described.symbol = symbolOf(function);
  described.kind = kindOf(function);
  described.source = source;
  described.place = file.placeOf(function.getLocation());
  described.inSystemHeader = !file.isUserCode(function.getFirstDecl()->getLocation()) && !function.hasBody();
  described.isExternal = function.isExternallyVisible();
  if (!file.isUserCode(function.getLocation())) {
    described.definition = model::Definition::Linked;
    described.inSystemHeader = true;
    return described;
  }
  if (function.doesThisDeclarationHaveABody() && !function.isDefaulted()) {
    described.definition = model::Definition::Instrumented;
    described.bodyKey = file.bodyKey(function);
  } else if (function.isDefaulted() || function.isInlined() || function.isTemplateInstantiation() ||
             function.isPureVirtual() || function.getBuiltinID()) {
    described.definition = model::Definition::Linked;
  }
  described.result = typeId(function.getReturnType());
  for (const clang::ParmVarDecl *parameter : function.parameters()) {
    model::Parameter added{parameter->getNameAsString(), typeId(parameter->getType())};
    if (added.name.empty() || llvm::is_contained(llvm::map_range(described.parameters, [](auto &p) { return p.name; }), added.name))
      added.name = fmt::format("arg{}", described.parameters.size() + 1);
    if (const auto *array = file.context().getAsConstantArrayType(parameter->getOriginalType()))
      added.use.leastLength = array->getZExtSize();
    described.parameters.push_back(std::move(added));
  }
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&function)) {
    described.owner = typeId(file.context().getRecordType(method->getParent()));
    described.isConst = method->isConst();
    described.isRvalueQualified = method->getRefQualifier() == clang::RQ_RValue;
    described.isPublic = method->getAccess() == clang::AS_public;
  }
  described.isExternC = function.isExternC();
  described.isInline = function.isInlined();
  described.isInstantiation = function.isTemplateInstantiation();
  described.isVariadic = function.isVariadic();
  described.isNoreturn = function.isNoReturn();
  described.isConstexpr = function.isConstexpr();
  const auto *prototype = function.getType()->getAs<clang::FunctionProtoType>();
  described.isNoexcept = prototype && prototype->hasNoexceptExceptionSpec() && prototype->isNothrow();
  return described;
}

model::FunctionId Declarations::functionId(const clang::FunctionDecl &declared) {
  const clang::FunctionDecl &function = declared.getDefinition() ? *declared.getDefinition() : declared;
  if (const auto known = functions.find(function.getCanonicalDecl()); known != functions.end())
    return known->second;
  const bool shared = function.isExternallyVisible() && !function.isMain();
  const std::string key = symbolOf(function) + (shared ? "" : fmt::format("@{}", source));
  const auto [entry, isNew] = linkage.functions.try_emplace(key, program.functions.size());
  const model::FunctionId id = functions[function.getCanonicalDecl()] = entry->second;
  if (isNew)
    program.functions.emplace_back();
  if (isNew || (function.hasBody() && program.functions[id].definition != model::Definition::Instrumented)) {
    model::Function described = describe(function);
    program.functions[id] = std::move(described);
  }
  return id;
}

model::GlobalId Declarations::globalId(const clang::VarDecl &variable) {
  if (const auto known = globals.find(variable.getCanonicalDecl()); known != globals.end())
    return known->second;
  const clang::VarDecl &latest = *variable.getMostRecentDecl();
  model::Global global{.symbol = symbolOf(latest), .type = typeId(latest.getType()), .source = source,
                       .place = file.placeOf(latest.getLocation()),
                       .isExternal = latest.isExternallyVisible(),
                       .inSystemHeader = !file.isUserCode(latest.getLocation())};
  llvm::raw_string_ostream name(global.name);
  latest.printQualifiedName(name, policy);
  if (latest.hasDefinition() != clang::VarDecl::DeclarationOnly || latest.getAnyInitializer())
    global.definition = model::Definition::Instrumented;
  program.globals.push_back(std::move(global));
  return globals[variable.getCanonicalDecl()] = program.globals.size() - 1;
}

} // namespace rbt::instrument
