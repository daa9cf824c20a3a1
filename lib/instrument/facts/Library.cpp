#include "facts/Library.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {

bool isOneOf(const clang::FunctionDecl *callee, llvm::StringRef names) {
  llvm::StringRef name =
      callee && callee->getIdentifier() && !callee->isCXXClassMember() ? callee->getName() : "";
  name.consume_front("__builtin_");
  return llvm::is_contained(llvm::split(names, ' '), name);
}

bool takesSizeForMemory(const clang::CallExpr &call) {
  return call.getType()->isVoidPointerType() && !returnsIntoFirst(call.getDirectCallee()) &&
         !isOneOf(call.getDirectCallee(), "bsearch lfind alloca pthread_getspecific") &&
         llvm::any_of(call.arguments(), [](const clang::Expr *argument) {
           return argument->getType()->isIntegerType();
         });
}

} // namespace rbt::instrument
