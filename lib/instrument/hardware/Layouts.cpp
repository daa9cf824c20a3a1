// Assertions of how the file's types are laid out here, for its own compiler to confirm.
#include "hardware/Hardware.h"

#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

namespace rbt::instrument {
namespace {

/// Empty if code at file scope has no name for it.
std::string spellingOfTag(const clang::TagDecl &tag) {
  if (!tag.getIdentifier() && !tag.getTypedefNameForAnonDecl())
    return "";
  return (tag.getIdentifier() ? tag.getKindName().str() + " " : "") + recordName(tag);
}

void addLayoutChecks(const ParsedFile &file, const clang::DeclContext &scope, std::string &text) {
  const clang::ASTContext &context = file.context();
  for (const clang::Decl *declaration : scope.decls()) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      addLayoutChecks(file, *llvm::cast<clang::DeclContext>(declaration), text);
    const auto *tag = llvm::dyn_cast<clang::TagDecl>(declaration);
    if (!tag || !tag->isCompleteDefinition() || tag->isDependentContext() ||
        llvm::isa<clang::ClassTemplateSpecializationDecl>(tag) ||
        !file.isUserCode(tag->getLocation()))
      continue;
    const std::string name = spellingOfTag(*tag);
    if (name.empty())
      continue;
    const clang::TypedefNameDecl *alias = tag->getTypedefNameForAnonDecl();
    const clang::QualType type =
        alias ? context.getTypedefType(alias) : context.getTagDeclType(tag);
    std::string same = fmt::format("sizeof({0}) == {1} && __alignof__({0}) == {2}", name,
                                   context.getTypeSizeInChars(type).getQuantity(),
                                   context.getPreferredTypeAlignInChars(type).getQuantity());
    if (const auto *record = llvm::dyn_cast<clang::RecordDecl>(tag);
        record && type.isPODType(context))
      for (const clang::FieldDecl *field : record->fields())
        if (field->getIdentifier() && !field->isBitField() &&
            field->getAccess() != clang::AS_private && field->getAccess() != clang::AS_protected)
          same += fmt::format(" && __builtin_offsetof({}, {}) == {}", name, field->getName().str(),
                              context.getFieldOffset(field) / 8);
    text += fmt::format("{}({}, \"{}{}\");\n", file.isCxx() ? "static_assert" : "_Static_assert",
                        same, layoutMark, name);
  }
}

} // namespace

std::string layoutChecksOf(const ParsedFile &file) {
  std::string text;
  addLayoutChecks(file, *file.context().getTranslationUnitDecl(), text);
  return text;
}

} // namespace rbt::instrument
