// Types in the model's terms.
#include "declarations/Declarations.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;
using model::TypeKind;

/// Whether the names that the type was written with mean the same at file scope.
bool isWrittenPlainly(clang::QualType type) {
  const clang::Type &outer = *type;
  if (const auto *alias = dyn_cast<clang::TypedefType>(&outer))
    return !alias->getDecl()->getParentFunctionOrMethod() &&
           !llvm::isa<clang::ClassTemplateSpecializationDecl>(alias->getDecl()->getDeclContext());
  if (llvm::isa<clang::ElaboratedType, clang::ParenType, clang::UsingType, clang::DecayedType>(
          outer))
    return isWrittenPlainly(outer.getLocallyUnqualifiedSingleStepDesugaredType());
  if (llvm::isa<clang::PointerType, clang::ReferenceType>(outer))
    return isWrittenPlainly(outer.getPointeeType());
  if (const auto *array = dyn_cast<clang::ArrayType>(&outer))
    return isWrittenPlainly(array->getElementType());
  if (const auto *prototype = dyn_cast<clang::FunctionProtoType>(&outer))
    return isWrittenPlainly(prototype->getReturnType()) &&
           llvm::all_of(prototype->param_types(), isWrittenPlainly);
  if (const auto *instance = dyn_cast<clang::TemplateSpecializationType>(&outer))
    return llvm::all_of(
        instance->template_arguments(), [](const clang::TemplateArgument &argument) {
          if (argument.getKind() == clang::TemplateArgument::Expression)
            return llvm::isa<clang::IntegerLiteral>(argument.getAsExpr()->IgnoreImplicit());
          return argument.getKind() == clang::TemplateArgument::Type &&
                 isWrittenPlainly(argument.getAsType());
        });
  return llvm::isa<clang::BuiltinType, clang::TagType>(outer);
}

/// Whether it is, or points to, a class or enum that a function declares.
bool isLocalType(clang::QualType type) {
  const clang::Type *inner = type.getNonReferenceType().getTypePtr();
  while (inner != inner->getPointeeOrArrayElementType())
    inner = inner->getPointeeOrArrayElementType();
  const clang::TagDecl *tag = inner->getAsTagDecl();
  return tag && tag->getParentFunctionOrMethod();
}

bool isPublicType(const clang::Decl &declaration) {
  const auto *outer = dyn_cast<clang::CXXRecordDecl>(declaration.getDeclContext());
  return !outer || (declaration.getAccess() != clang::AS_private &&
                    declaration.getAccess() != clang::AS_protected && isPublicType(*outer));
}

bool canBeMadeByDefault(clang::QualType type) {
  const clang::CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition())
    return !type->isReferenceType() && !type.isConstQualified();
  if (!record->needsImplicitDefaultConstructor())
    return record->hasDefaultConstructor() && llvm::none_of(record->ctors(), [](const auto *made) {
             return made->isDefaultConstructor() && made->isDeleted();
           });
  return llvm::all_of(record->bases(),
                      [](const auto &base) { return canBeMadeByDefault(base.getType()); }) &&
         llvm::all_of(record->fields(), [](const clang::FieldDecl *field) {
           return field->hasInClassInitializer() || canBeMadeByDefault(field->getType());
         });
}

bool canBeCopied(const clang::CXXRecordDecl &record) {
  return record.hasSimpleCopyConstructor() || llvm::any_of(record.ctors(), [](const auto *made) {
           return made->isCopyConstructor() && !made->isDeleted();
         });
}

model::Access accessOf(const clang::Decl &member) {
  if (member.getAccess() == clang::AS_private)
    return model::Access::Private;
  return member.getAccess() == clang::AS_protected ? model::Access::Protected
                                                   : model::Access::Public;
}

} // namespace

std::string recordName(const clang::TagDecl &tag) {
  const clang::NamedDecl *alias = tag.getTypedefNameForAnonDecl();
  clang::PrintingPolicy policy = tag.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  (alias ? alias : &tag)->printQualifiedName(stream, policy);
  return name;
}

void Declarations::spell(clang::QualType type, model::Type &described) const {
  constexpr llvm::StringLiteral placeholder = "@";
  if (isLocalType(type) || type->isVariablyModifiedType() || type->isUndeducedType())
    return;
  type.removeLocalRestrict();
  if (!isWrittenPlainly(type))
    type = type.getCanonicalType();
  else if (file.isCxx())
    type = clang::TypeName::getFullyQualifiedType(type, file.context());
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, policy, placeholder);
  if (llvm::any_of(std::array{"(unnamed", "(anonymous", "(lambda"},
                   [&](const char *mark) { return llvm::StringRef(text).contains(mark); }))
    return;
  described.nameOffset = text.rfind(placeholder);
  described.spelling = text.erase(described.nameOffset, placeholder.size());
}

void Declarations::describeEnum(const clang::EnumDecl &enumeration, model::Type &described) {
  described.kind = TypeKind::Enum;
  described.isSigned =
      enumeration.isComplete() && enumeration.getIntegerType()->isSignedIntegerType();
  const bool isLocal = enumeration.getParentFunctionOrMethod();
  for (const clang::EnumConstantDecl *enumerator : enumeration.enumerators()) {
    model::Enumerator added{.name = enumerator->getNameAsString(),
                            .value = enumerator->getInitVal().extOrTrunc(64).getSExtValue()};
    if (llvm::raw_string_ostream spelling(added.spelling); file.isCxx())
      enumerator->printQualifiedName(spelling, policy);
    else
      spelling << added.name;
    if (isLocal || llvm::StringRef(added.spelling).contains('('))
      added.spelling.clear();
    if (!isLocal)
      program.constants.try_emplace(
          added.name, model::Constant{model::Constant::Kind::Integer, std::to_string(added.value)});
    described.enumerators.push_back(std::move(added));
  }
}

void Declarations::describeClass(const clang::CXXRecordDecl &record, model::Type &described) {
  described.isAggregate = record.isAggregate();
  described.isAbstract = record.isAbstract();
  described.isPolymorphic = record.isPolymorphic();
  described.isTriviallyCopyable = record.isTriviallyCopyable();
  described.isCopyable = canBeCopied(record);
  described.isDefaultConstructible = canBeMadeByDefault(file.context().getRecordType(&record));
  for (const clang::CXXBaseSpecifier &base : record.bases())
    described.bases.push_back(typeId(base.getType()));
  if (described.inSystemHeader || record.isLambda())
    return;
  for (const clang::CXXMethodDecl *method : record.methods())
    if (!method->isImplicit() && !method->isDeleted() && !method->isIneligibleOrNotSelected())
      described.methods.push_back(functionId(*method));
  for (const clang::Decl *member : record.decls())
    if (const auto *generic = dyn_cast<clang::FunctionTemplateDecl>(member))
      for (const clang::FunctionDecl *instance : generic->specializations())
        if (llvm::isa<clang::CXXConstructorDecl>(instance) && instance->hasBody())
          described.methods.push_back(functionId(*instance));
}

void Declarations::describeStandard(const clang::RecordDecl &record, model::Type &described) {
  described.kind = TypeKind::Standard;
  described.name = record.getNameAsString();
  described.isTriviallyCopyable = false;
  const auto *definition = llvm::dyn_cast_or_null<clang::CXXRecordDecl>(record.getDefinition());
  described.isCopyable = !definition || canBeCopied(*definition);
  const auto *instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (!instance)
    return;
  using clang::TemplateArgument;
  for (const TemplateArgument &outer : instance->getTemplateArgs().asArray())
    for (const TemplateArgument &argument :
         outer.getKind() == TemplateArgument::Pack ? outer.getPackAsArray() : llvm::ArrayRef(outer))
      if (argument.getKind() == TemplateArgument::Type)
        described.arguments.push_back(typeId(argument.getAsType()));
      else if (argument.getKind() == TemplateArgument::Integral &&
               !argument.getAsIntegral().isAllOnes())
        described.length = argument.getAsIntegral().getLimitedValue();
}

void Declarations::describeRecord(const clang::RecordDecl &declared, model::Type &described) {
  if (declared.isInStdNamespace())
    return describeStandard(declared, described);
  described.kind = TypeKind::Record;
  const clang::RecordDecl *record = declared.getDefinition();
  described.isComplete = record && !record->isInvalidDecl();
  if (!described.isComplete)
    return;
  described.isUnion = record->isUnion();
  for (const clang::FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField()) {
      described.members.push_back(
          {field->getNameAsString(), typeId(field->getType()), file.context().getFieldOffset(field),
           field->isBitField() ? field->getBitWidthValue(file.context()) : 0, accessOf(*field)});
      if (const auto *counted = field->getType()->getAs<clang::CountAttributedType>();
          counted && !counted->isCountInBytes() && counted->getNumCoupledDecls() == 1)
        described.members.back().countedBy =
            counted->getCoupledDecls()[0].getDecl()->getNameAsString();
    }
  if (const auto *withMethods = dyn_cast<clang::CXXRecordDecl>(record))
    describeClass(*withMethods, described);
}

void Declarations::describeKind(clang::QualType type, model::Type &described) {
  if (type->isUndeducedType() || type->isDependentType()) {
    described.kind = TypeKind::Other;
  } else if (const auto *atomic = type->getAs<clang::AtomicType>();
             atomic && atomic->getValueType()->isScalarType()) {
    describeKind(atomic->getValueType(), described);
  } else if (type->isVoidType()) {
    described.kind = TypeKind::Void;
  } else if (type->isBooleanType()) {
    described.kind = TypeKind::Bool;
  } else if (const auto *enumeration = type->getAs<clang::EnumType>()) {
    describeEnum(*enumeration->getDecl(), described);
  } else if (type->isIntegerType()) {
    const bool isByte = type->isSpecificBuiltinType(clang::BuiltinType::UChar) ||
                        type->isSpecificBuiltinType(clang::BuiltinType::SChar);
    const bool isCharacter =
        (type->isAnyCharacterType() && !isByte) || described.alias == "wchar_t";
    described.kind = isCharacter ? TypeKind::Character : TypeKind::Integer;
    described.isSigned = type->isSignedIntegerType();
  } else if (type->isRealFloatingType()) {
    described.kind = TypeKind::Real;
  } else if (type->isPointerType() || type->isReferenceType()) {
    described.kind = type->isPointerType()           ? TypeKind::Pointer
                     : type->isLValueReferenceType() ? TypeKind::LvalueReference
                                                     : TypeKind::RvalueReference;
    described.target = typeId(type->getPointeeType());
  } else if (const clang::ArrayType *array = file.context().getAsArrayType(type);
             array && !type->isVariablyModifiedType()) {
    described.kind = TypeKind::Array;
    described.target = typeId(array->getElementType());
    if (const auto *fixed = dyn_cast<clang::ConstantArrayType>(array))
      described.length = fixed->getZExtSize();
  } else if (const clang::RecordDecl *record = type->getAsRecordDecl()) {
    describeRecord(*record, described);
  } else if (const auto *function = type->getAs<clang::FunctionType>()) {
    described.kind = TypeKind::Function;
    described.target = typeId(function->getReturnType());
    if (const auto *prototype = dyn_cast<clang::FunctionProtoType>(function)) {
      described.isVariadic = prototype->isVariadic();
      for (const clang::QualType parameter : prototype->param_types())
        described.arguments.push_back(typeId(parameter));
    }
  } else {
    described.kind = TypeKind::Other;
  }
}

model::TypeId Declarations::typeId(clang::QualType type) {
  const auto [known, isNew] = types.try_emplace(type.getAsOpaquePtr(), program.types.size());
  const model::TypeId id = known->second;
  if (!isNew)
    return id;
  // The slot is taken first, since a type can refer to itself.
  program.types.emplace_back();
  model::Type described;
  spell(type, described);
  if (const auto *alias = type->getAs<clang::TypedefType>())
    described.alias = alias->getDecl()->getNameAsString();
  described.isConst = type.isConstQualified() || type.isConstant(file.context());
  described.isVolatile = type.isVolatileQualified();
  if (const clang::TagDecl *tag = type->getAsTagDecl()) {
    described.name = recordName(*tag);
    described.inSystemHeader = !file.isUserCode(tag->getLocation());
    described.isPublic = isPublicType(*tag);
  }
  clang::Qualifiers dropped;
  const clang::QualType plain = file.context().getUnqualifiedArrayType(type, dropped);
  described.unqualified = dropped.hasQualifiers() ? typeId(plain) : id;
  if (!type->isUndeducedType() && !type->isDependentType() && !type->isIncompleteType() &&
      !type->isFunctionType() && !type->isPlaceholderType() && type->isConstantSizeType())
    described.bytes = file.context().getTypeSizeInChars(type).getQuantity();
  describeKind(type, described);
  program.types[id] = std::move(described);
  return id;
}

} // namespace rbt::instrument
