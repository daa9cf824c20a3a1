// What a function's attributes say of its pointers.
#include "declarations/Declarations.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/Regex.h>

namespace rbt::instrument {
namespace {

/// From the end of what comes before it to its semicolon or its body.
llvm::StringRef headOf(const ParsedFile &file, const clang::FunctionDecl &declared) {
  const llvm::StringRef text = file.expansion.text;
  const std::uint32_t name = file.offsetOf(declared.getLocation());
  return text.slice(text.find_last_of(";{}", name) + 1, text.find_first_of(";{", name));
}

/// Clang does not know gcc's `access`, and leaves nothing of it in the AST.
void readAccess(llvm::StringRef head, unsigned firstPosition, model::Function &described) {
  using Use = model::Stated::Use;
  static const llvm::Regex attribute(
      "access(__)? *\\( *(__)?(read_only|write_only|read_write)(__)? "
      "*, *([0-9]+) *(, *([0-9]+))?");
  const auto positionOf = [&](llvm::StringRef number) -> std::optional<std::uint32_t> {
    std::uint32_t written = 0;
    if (number.getAsInteger(10, written) || written - firstPosition >= described.parameters.size())
      return std::nullopt;
    return written - firstPosition;
  };
  llvm::SmallVector<llvm::StringRef, 8> parts;
  while (head.contains("access") && attribute.match(head, &parts)) {
    head = head.substr(parts[0].end() - head.begin());
    if (const auto position = positionOf(parts[5])) {
      model::Stated &stated = described.parameters[*position].stated;
      stated.use = parts[3] == "read_only"    ? Use::Read
                   : parts[3] == "write_only" ? Use::Written
                                              : Use::Both;
      stated.length = positionOf(parts[7]);
    }
  }
}

} // namespace

void describeAttributes(const ParsedFile &file, const clang::FunctionDecl &function,
                        model::Function &described) {
  for (const clang::FunctionDecl *declared : function.redecls()) {
    for (const auto &[index, parameter] : llvm::enumerate(declared->parameters())) {
      const auto namesIt = [position = index](const clang::NonNullAttr *attribute) {
        return attribute->isNonNull(position);
      };
      if (index < described.parameters.size() && parameter->getType()->isPointerType())
        described.parameters[index].stated.isNonNull |=
            parameter->hasAttr<clang::NonNullAttr>() ||
            llvm::any_of(declared->specific_attrs<clang::NonNullAttr>(), namesIt);
    }
    described.statedResult.isNonNull |= declared->hasAttr<clang::ReturnsNonNullAttr>();
    // This is Clang's name for `malloc`.
    if (declared->hasAttr<clang::RestrictAttr>())
      described.statedResult.ownership = model::Ownership::Fresh;
    if (!declared->isImplicit())
      readAccess(headOf(file, *declared), described.kind == model::FunctionKind::Method ? 2 : 1,
                 described);
  }
}

} // namespace rbt::instrument
