#include "Declarations.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>

namespace rbt::instrument {

using llvm::dyn_cast;
using model::TypeKind;

void Declarations::spell(clang::QualType type, model::Type &described) const {
  constexpr llvm::StringLiteral placeholder = "@";
  const auto print = [&](clang::QualType printed) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    printed.print(stream, policy, placeholder);
    return text;
  };
  const bool isCxx = file.context().getLangOpts().CPlusPlus;
  std::string text = print(type);
  // Sugar that was written inside a template or a function means nothing at file scope.
  const bool plainSugar = !llvm::StringRef(text).contains("decltype") && !llvm::StringRef(text).contains("typeof") &&
                          !llvm::StringRef(text).contains("typename") && !type->getContainedAutoType();
  if (!plainSugar)
    text = print(type.getCanonicalType());
  else if (isCxx)
    text = print(clang::TypeName::getFullyQualifiedType(type, file.context()));
  if (llvm::any_of(std::array{"(unnamed", "(anonymous", "(lambda"},
                   [&](const char *mark) { return llvm::StringRef(text).contains(mark); }))
    return;
  described.nameOffset = text.rfind(placeholder);
  described.spelling = text.erase(described.nameOffset, placeholder.size());
}

void Declarations::describeEnum(const clang::EnumDecl &enumeration, model::Type &described) {
  described.kind = TypeKind::Enum;
  described.isSigned = enumeration.isComplete() && enumeration.getIntegerType()->isSignedIntegerType();
  for (const clang::EnumConstantDecl *enumerator : enumeration.enumerators()) {
    model::Enumerator added{enumerator->getNameAsString(), enumerator->getNameAsString(),
                            enumerator->getInitVal().extOrTrunc(64).getSExtValue()};
    if (file.context().getLangOpts().CPlusPlus)
      added.spelling = enumerator->getQualifiedNameAsString();
    if (llvm::StringRef(added.spelling).contains('('))
      added.spelling.clear();
    program.constants.try_emplace(added.name, model::Constant{model::Constant::Kind::Integer, std::to_string(added.value)});
    described.enumerators.push_back(std::move(added));
  }
}

void Declarations::describeClass(const clang::CXXRecordDecl &record, model::Type &described) {
  described.isAggregate = record.isAggregate();
  described.isAbstract = record.isAbstract();
  described.isTriviallyCopyable = record.isTriviallyCopyable();
  described.isDefaultConstructible =
      record.needsImplicitDefaultConstructor() || llvm::any_of(record.ctors(), [](const auto *made) {
        return made->isDefaultConstructor() && !made->isDeleted();
      });
  for (const clang::CXXBaseSpecifier &base : record.bases())
    described.bases.push_back(typeId(base.getType()));
  for (const clang::CXXMethodDecl *method : record.methods())
    if (!method->isImplicit() && !method->isDeleted() && !described.inSystemHeader)
      described.methods.push_back(functionId(*method));
}

void Declarations::describeRecord(const clang::RecordDecl &declared, model::Type &described) {
  const clang::NamedDecl *named = declared.getTypedefNameForAnonDecl();
  described.kind = TypeKind::Record;
  described.name = (named ? named : &declared)->getQualifiedNameAsString();
  described.inSystemHeader = !file.isUserCode(declared.getLocation());
  if (declared.isInStdNamespace()) {
    described.kind = TypeKind::Standard;
    described.name = declared.getNameAsString();
    described.isTriviallyCopyable = false;
    const auto *instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declared);
    if (!instance)
      return;
    for (const clang::TemplateArgument &outer : instance->getTemplateArgs().asArray())
      for (const auto &argument : outer.getKind() == clang::TemplateArgument::Pack ? outer.getPackAsArray() : llvm::ArrayRef(outer))
        if (argument.getKind() == clang::TemplateArgument::Type)
          described.arguments.push_back(typeId(argument.getAsType()));
        else if (argument.getKind() == clang::TemplateArgument::Integral && !argument.getAsIntegral().isAllOnes())
          described.length = argument.getAsIntegral().getLimitedValue();
    return;
  }
  const clang::RecordDecl *record = declared.getDefinition();
  described.isComplete = record && !record->isInvalidDecl();
  if (!described.isComplete)
    return;
  described.isUnion = record->isUnion();
  for (const clang::FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField())
      described.members.push_back({field->getNameAsString(), typeId(field->getType()),
                                   file.context().getFieldOffset(field),
                                   field->isBitField() ? field->getBitWidthValue(file.context()) : 0});
  if (const auto *withMethods = dyn_cast<clang::CXXRecordDecl>(record))
    describeClass(*withMethods, described);
}

void Declarations::describeKind(clang::QualType type, model::Type &described) {
  if (type->isVoidType()) {
    described.kind = TypeKind::Void;
  } else if (type->isBooleanType()) {
    described.kind = TypeKind::Bool;
  } else if (const auto *enumeration = type->getAs<clang::EnumType>()) {
    describeEnum(*enumeration->getDecl(), described);
  } else if (type->isIntegerType()) {
    const bool isByte = type->isSpecificBuiltinType(clang::BuiltinType::UChar) ||
                        type->isSpecificBuiltinType(clang::BuiltinType::SChar);
    const bool isCharacter = (type->isAnyCharacterType() && !isByte) || described.alias == "wchar_t";
    described.kind = isCharacter ? TypeKind::Character : TypeKind::Integer;
    described.isSigned = type->isSignedIntegerType();
  } else if (type->isRealFloatingType()) {
    described.kind = TypeKind::Real;
  } else if (type->isPointerType() || type->isReferenceType()) {
    described.kind = type->isPointerType()           ? TypeKind::Pointer
                     : type->isLValueReferenceType() ? TypeKind::LvalueReference
                                                     : TypeKind::RvalueReference;
    described.target = typeId(type->getPointeeType());
  } else if (const clang::ArrayType *array = file.context().getAsArrayType(type); array && !type->isVariablyModifiedType()) {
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
  clang::Qualifiers dropped;
  const clang::QualType plain = file.context().getUnqualifiedArrayType(type, dropped);
  described.unqualified = dropped.hasQualifiers() ? typeId(plain) : id;
  if (!type->isIncompleteType() && !type->isFunctionType() && !type->isDependentType() &&
      !type->isUndeducedType() && type->isConstantSizeType())
    described.bytes = file.context().getTypeSizeInChars(type).getQuantity();
  describeKind(type, described);
  program.types[id] = std::move(described);
  return id;
}

} // namespace rbt::instrument
