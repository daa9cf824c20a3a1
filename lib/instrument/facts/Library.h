// What the functions of the C and C++ libraries do with their arguments.
#pragma once

#include <clang/AST/Expr.h>

namespace rbt::instrument {

/// Whether it is a function with one of the names, which spaces separate, or its builtin.
bool isOneOf(const clang::FunctionDecl *callee, llvm::StringRef names);

inline bool releasesFirst(const clang::FunctionDecl *callee) {
  return isOneOf(callee, "free realloc reallocarray");
}
inline bool allocates(const clang::FunctionDecl *callee) {
  return isOneOf(callee, "malloc calloc realloc reallocarray aligned_alloc strdup strndup wcsdup");
}
/// It writes through its first argument, and does not read there.
inline bool fillsFirst(const clang::FunctionDecl *callee) {
  return isOneOf(callee, "memset bzero memcpy snprintf vsnprintf fread");
}
inline bool returnsIntoFirst(const clang::FunctionDecl *callee) {
  return isOneOf(callee, "strchr strrchr strchrnul strstr strcasestr strpbrk memchr memrchr memmem "
                         "memcpy memmove memset strcpy stpcpy strcat mempcpy");
}

/// Whether the call looks as malloc's does: it takes an integer, and gives a `void *`.
bool takesSizeForMemory(const clang::CallExpr &call);

} // namespace rbt::instrument
