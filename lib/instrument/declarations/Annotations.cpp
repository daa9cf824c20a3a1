// Which function each ACSL comment belongs to, and what one inside a body can name.
#include "declarations/Declarations.h"
#include "sites/Sites.h"

namespace rbt::instrument {

void Declarations::placeInBody(const clang::Stmt &node, std::uint32_t offset,
                               model::Annotation &annotation) {
  using Before = model::Annotation::Before;
  const auto declare = [&](const clang::Stmt *statement, bool isOfLoop) {
    if (const auto *declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(statement))
      for (const clang::Decl *declared : declarations->decls())
        if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(declared);
            variable && variable->getIdentifier() &&
            variable->getStorageClass() != clang::SC_Register)
          annotation.locals.push_back(
              {variable->getNameAsString(), typeId(variable->getType()), isOfLoop});
  };
  const TextRange range = file.rangeOf(node);
  if (range.end <= offset)
    return declare(&node, false);
  if (range.begin == offset) {
    const bool isLoop = llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(node);
    if (!llvm::StringRef(file.expansion.text).take_front(offset).rtrim().ends_with("(") &&
        !llvm::isa<clang::SwitchCase, clang::LabelStmt>(node))
      annotation.before = isLoop ? Before::Loop : Before::Statement;
    if (const auto *loop = llvm::dyn_cast<clang::ForStmt>(&node))
      declare(loop->getInit(), true);
  }
  if (range.begin >= offset || llvm::isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(node))
    return;
  if (llvm::isa<clang::CompoundStmt>(node) && range.end == offset + 1)
    annotation.before = Before::Statement;
  for (const clang::Stmt *child : node.children())
    if (child)
      placeInBody(*child, offset, annotation);
}

void Declarations::attachAnnotations() {
  const Expansion &expansion = file.expansion;
  for (const auto &[written, nextToken] : expansion.comments) {
    model::Annotation &annotation = program.annotations.emplace_back(written);
    // What a declaration's own range leaves out can stand between it and its comment.
    const auto next = byFirstToken.lower_bound(nextToken);
    const auto offsetOf = [&](std::size_t token) { return expansion.startOf(token); };
    const clang::FunctionDecl *function = nullptr;
    if (next != byFirstToken.end() && llvm::StringRef(expansion.text)
                                              .slice(offsetOf(nextToken), offsetOf(next->first))
                                              .find_first_of(";{}") == llvm::StringRef::npos)
      function = next->second;
    if (!function && next != byFirstToken.begin() && nextToken < expansion.tokens.size()) {
      const clang::FunctionDecl *previous = std::prev(next)->second;
      annotation.inBody = previous->doesThisDeclarationHaveABody() &&
                          offsetOf(nextToken) <= file.offsetOf(previous->getEndLoc());
      function = annotation.inBody ? previous : nullptr;
    }
    if (!function)
      continue;
    for (const clang::ParmVarDecl *parameter : function->parameters())
      annotation.parameterNames.push_back(parameter->getNameAsString());
    annotation.function = functionId(*function);
    if (annotation.inBody && !function->isConstexpr()) {
      const clang::Stmt &body = *writtenBody(*function);
      annotation.anchor = anchorAt(offsetOf(nextToken), file.rangeOf(body));
      placeInBody(body, offsetOf(nextToken), annotation);
    }
  }
}

} // namespace rbt::instrument
