// Functions and globals in the model's terms.
#include "declarations/Declarations.h"
#include "facts/NullGuards.h"

#include <clang/AST/DeclCXX.h>
#include <fmt/core.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

model::FunctionKind kindOf(const clang::FunctionDecl &function) {
  if (llvm::isa<clang::CXXConstructorDecl>(function))
    return model::FunctionKind::Constructor;
  if (llvm::isa<clang::CXXDestructorDecl>(function))
    return model::FunctionKind::Destructor;
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (!method)
    return model::FunctionKind::Free;
  return method->isStatic() ? model::FunctionKind::StaticMethod : model::FunctionKind::Method;
}

/// Whether code at file scope can name it.
bool isNameable(const clang::FunctionDecl &function) {
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  return !method || (!method->getParent()->isLambda() && !method->getParent()->isLocalClass());
}

/// A friend that only its class declares is found through its arguments alone.
bool isHiddenFriend(const clang::FunctionDecl &function) {
  return llvm::all_of(function.redecls(), [](const clang::FunctionDecl *declared) {
    return declared->getFriendObjectKind() != clang::Decl::FOK_None;
  });
}

/// Adds the variables that are the sides of `m[rows][columns]`, and gives its element's type.
clang::QualType addSides(clang::QualType type, const clang::ASTContext &context,
                         std::vector<std::string> &sides) {
  const clang::ArrayType *array = type.isNull() ? nullptr : context.getAsArrayType(type);
  if (!array)
    return type;
  if (const auto *varying = dyn_cast<clang::VariableArrayType>(array);
      varying && varying->getSizeExpr())
    if (const auto *size = dyn_cast<clang::DeclRefExpr>(varying->getSizeExpr()->IgnoreParenCasts()))
      sides.push_back(size->getDecl()->getNameAsString());
  return addSides(array->getElementType(), context, sides);
}

bool suppliesPointer(const clang::Expr &value, clang::ASTContext &context) {
  if (const auto *list = dyn_cast<clang::InitListExpr>(&value))
    return llvm::any_of(list->inits(), [&](const clang::Expr *part) {
      return part && suppliesPointer(*part, context);
    });
  return value.getType()->isPointerType() && !llvm::isa<clang::ImplicitValueInitExpr>(value) &&
         !isNull(value, context);
}

void describeSpecifiers(const clang::FunctionDecl &function, model::Function &described) {
  described.isExternal = function.isExternallyVisible() && isNameable(function);
  described.isExternC = function.isExternC();
  described.isInline = function.isInlined();
  described.isInstantiation = function.isTemplateInstantiation();
  described.isVariadic = function.isVariadic();
  described.isNoreturn = function.isNoReturn();
  described.isConstexpr = function.isConstexpr();
  described.isDefaulted = function.isDefaulted();
  described.isPure = function.isPureVirtual();
  const auto *prototype = function.getType()->getAs<clang::FunctionProtoType>();
  described.isNoexcept =
      prototype && prototype->hasNoexceptExceptionSpec() && prototype->isNothrow();
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&function)) {
    described.isConst = method->isConst();
    described.isVirtual = method->isVirtual();
    described.isRvalueQualified = method->getRefQualifier() == clang::RQ_RValue;
    described.isPublic = method->getAccess() == clang::AS_public;
  }
}

} // namespace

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

bool Declarations::isUsers(const clang::FunctionDecl &function) const {
  if (const clang::FunctionDecl *definition = function.getDefinition())
    return file.isUserCode(definition->getLocation());
  return !function.getBuiltinID() && file.isUserCode(function.getFirstDecl()->getLocation());
}

bool Declarations::holdsTimeOfBuild(const clang::Decl &declaration) const {
  return llvm::any_of(file.expansion.timesOfBuild, [&](std::uint32_t offset) {
    return file.rangeOf(declaration.getSourceRange()).contains({offset, offset});
  });
}

void Declarations::describeSignature(const clang::FunctionDecl &function,
                                     model::Function &described) {
  described.result = typeId(function.getReturnType());
  std::set<std::string> names;
  for (const clang::ParmVarDecl *parameter : function.parameters()) {
    model::Parameter added{.name = parameter->getNameAsString(),
                           .type = typeId(parameter->getType()),
                           .isRestrict = parameter->getType().isRestrictQualified(),
                           .hasDefault = parameter->hasDefaultArg()};
    if (added.name.empty() || !names.insert(added.name).second)
      added.name = fmt::format("arg{}", described.parameters.size() + 1);
    const clang::ArrayType *array = file.context().getAsArrayType(parameter->getOriginalType());
    if (const auto *fixed = llvm::dyn_cast_or_null<clang::ConstantArrayType>(array))
      added.use.leastLength = fixed->getZExtSize();
    const clang::QualType element =
        addSides(array ? parameter->getOriginalType() : parameter->getType()->getPointeeType(),
                 file.context(), added.use.bounds);
    added.use.multiplied =
        added.use.bounds.size() > 1 && added.use.bounds[0] == added.use.bounds[1];
    // No type at file scope has rows of variable length, and C lets their elements stand for them.
    if (parameter->getType()->isVariablyModifiedType() && function.hasBody() && !file.isCxx())
      added.type = typeId(file.context().getPointerType(element));
    described.parameters.push_back(std::move(added));
  }
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&function))
    described.owner = typeId(file.context().getRecordType(method->getParent()));
}

model::Function Declarations::describe(const clang::FunctionDecl &function) {
  model::Function described{.symbol = symbolOf(function),
                            .kind = kindOf(function),
                            .place = file.placeOf(function.getLocation()),
                            .inSystemHeader = !isUsers(function)};
  llvm::raw_string_ostream name(described.name);
  function.printQualifiedName(name, policy);
  if (llvm::raw_string_ostream spelling(described.spelling); isNameable(function))
    function.getNameForDiagnostic(spelling, policy,
                                  !isHiddenFriend(function) || !function.hasBody());
  if (!described.inSystemHeader && function.doesThisDeclarationHaveABody() &&
      !function.isDefaulted() && !function.isConsteval()) {
    described.definition = model::Definition::Instrumented;
    described.bodyKey = file.bodyKey(function);
  } else if (described.inSystemHeader || function.isDefaulted() || function.isInlined() ||
             function.isTemplateInstantiation() || function.isPureVirtual() ||
             function.isDefined()) {
    described.definition = model::Definition::Linked;
  }
  describeSpecifiers(function, described);
  if (!described.inSystemHeader)
    describeExport(file, function, described);
  describeSignature(function, described);
  if (!described.inSystemHeader)
    describeAttributes(file, function, described);
  return described;
}

model::FunctionId Declarations::functionId(const clang::FunctionDecl &declared) {
  const auto [known, isNew] =
      functions.try_emplace(declared.getCanonicalDecl(), program.functions.size());
  const model::FunctionId id = known->second;
  if (!isNew)
    return id;
  const clang::FunctionDecl &function =
      declared.getDefinition() ? *declared.getDefinition() : *declared.getMostRecentDecl();
  const bool shared = function.isExternallyVisible() && !function.isMain();
  analysis.functionKeys.push_back(symbolOf(function) + (shared ? "" : "@" + scope));
  // The slot is taken first, since a method's class refers to it.
  program.functions.emplace_back();
  model::Function description = describe(function);
  program.functions[id] = std::move(description);
  return id;
}

model::Function &Declarations::described(const clang::FunctionDecl &function) {
  const model::FunctionId id = functionId(function);
  return program.functions[id];
}

std::string Declarations::keyOf(const clang::FunctionDecl &function) {
  const model::FunctionId id = functionId(function);
  return analysis.functionKeys[id];
}

model::GlobalId Declarations::globalId(const clang::VarDecl &variable) {
  if (const auto known = globals.find(variable.getCanonicalDecl()); known != globals.end())
    return known->second;
  const clang::VarDecl &latest = *variable.getMostRecentDecl();
  model::Global global{.symbol = symbolOf(latest),
                       .type = typeId(latest.getType()),
                       .place = file.placeOf(latest.getLocation()),
                       .isExternal = latest.isExternallyVisible(),
                       .inSystemHeader = !file.isUserCode(latest.getLocation()),
                       .isThreadLocal = latest.getTLSKind() != clang::VarDecl::TLS_None};
  llvm::raw_string_ostream name(global.name);
  latest.printQualifiedName(name, policy);
  global.startsSupplied =
      latest.getAnyInitializer() && suppliesPointer(*latest.getAnyInitializer(), file.context());
  if (global.inSystemHeader)
    global.definition = model::Definition::Linked;
  else if (latest.hasDefinition() != clang::VarDecl::DeclarationOnly || latest.getAnyInitializer())
    global.definition = model::Definition::Instrumented;
  program.globals.push_back(std::move(global));
  return globals[variable.getCanonicalDecl()] = program.globals.size() - 1;
}

} // namespace rbt::instrument
