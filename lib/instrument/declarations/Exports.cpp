// How the user's headers offer a function.
#include "declarations/Declarations.h"

#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {
namespace {

llvm::StringRef leadingIdentifier(llvm::StringRef text) {
  return text.ltrim().take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// Whether the macro that gave the token may say that a function is exported. One that gives a
/// type, or another attribute than visibility, says something else.
bool mayExport(const Expansion &expansion, const TokenOrigin &first, bool takesArguments) {
  bool hasAttribute = false;
  for (const TokenOrigin &token :
       llvm::ArrayRef(expansion.tokens).drop_front(&first - expansion.tokens.data())) {
    if (token.file != first.file || token.written != first.written)
      break;
    if (llvm::StringRef(token.spelling).trim('_') == "visibility")
      return true;
    hasAttribute |= token.spelling.starts_with("__attribute") || token.spelling == "[";
  }
  return first.spelling == "extern" || (takesArguments && !hasAttribute);
}

/// The user's macro that gave the token, or that gave nothing just before it on its line.
std::string macroAt(const Expansion &expansion, const TokenOrigin &token) {
  const llvm::StringRef text = expansion.files[token.file].text;
  std::size_t from = text.rfind('\n', token.written.begin) + 1;
  if (&token != expansion.tokens.data() && (&token)[-1].file == token.file)
    from = std::max<std::size_t>(from, (&token)[-1].written.end);
  const llvm::StringRef before = text.slice(from, token.written.begin).trim();
  if (!before.empty() && leadingIdentifier(before) == before)
    return before.str();
  const llvm::StringRef written = leadingIdentifier(text.substr(token.written.begin));
  if (token.spelling == written && written == "extern" && (&token)[1].file == token.file)
    return macroAt(expansion, (&token)[1]);
  const bool takesArguments = token.written.end - token.written.begin > written.size();
  return token.fromSystemMacro || token.spelling == written ||
                 !mayExport(expansion, token, takesArguments)
             ? ""
             : written.str();
}

std::string macroAt(const ParsedFile &file, clang::SourceLocation location) {
  return file.isUserCode(location) ? macroAt(file.expansion, file.originOf(file.offsetOf(location)))
                                   : "";
}

/// A class has it between its keyword and its name.
std::string markerOf(const ParsedFile &file, const clang::FunctionDecl &declared) {
  const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(&declared);
  if (std::string own = macroAt(file, declared.getBeginLoc()); !own.empty() || !method)
    return own;
  const clang::CXXRecordDecl &owner = *method->getParent();
  return owner.getIdentifier() ? macroAt(file, owner.getLocation()) : "";
}

} // namespace

void describeExport(const ParsedFile &file, const clang::FunctionDecl &function,
                    model::Function &described) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern(false);
  const std::string &source = file.expansion.mainFile;
  for (const clang::FunctionDecl *declared : (pattern ? *pattern : function).redecls()) {
    std::string header = file.placeOf(declared->getLocation()).file;
    // A file that is included for its definitions offers nothing by them.
    const bool onlyDefines =
        declared->isThisDeclarationADefinition() && declared->getPreviousDecl() != nullptr;
    if (header.empty() || header == source || onlyDefines)
      continue;
    if (described.marker.empty())
      described.marker = markerOf(file, *declared);
    if (!llvm::is_contained(described.headers, header))
      described.headers.push_back(std::move(header));
  }
  auto stated = function.getExplicitVisibility(clang::NamedDecl::VisibilityForValue);
  if (const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(&function); method && !stated)
    stated = method->getParent()->getExplicitVisibility(clang::NamedDecl::VisibilityForValue);
  if (stated)
    described.visibility = *stated == clang::HiddenVisibility ? model::Visibility::Hidden
                                                              : model::Visibility::Exported;
}

} // namespace rbt::instrument
