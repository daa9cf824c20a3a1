#include "rbt/infer/SystemCalls.h"

#include "Memo.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::infer {

bool isLibraryFunction(const model::Function &function, std::string_view names) {
  return function.inSystemHeader &&
         llvm::is_contained(llvm::split(names, ' '), llvm::StringRef(function.name));
}

bool opensFiles(const model::Function &function) {
  return isLibraryFunction(function,
                           "fopen fopen64 freopen open open64 openat creat mkdir mkstemp") ||
         (function.inSystemHeader && llvm::StringRef(function.name).contains("fstream"));
}

bool mayNeedDescriptors(const Facts &facts) {
  const auto needsOne = [&](const model::Function &function) {
    const bool isUnseen = !hasBody(function) && !function.inSystemHeader;
    return isLibraryFunction(function, "fileno fileno_unlocked freopen fwide fgetwc getwc fgetws "
                                       "fputwc putwc fputws fwprintf vfwprintf fwscanf") ||
           (isUnseen && llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
              return pointeeOf(facts, parameter.type).name == "_IO_FILE";
            }));
  };
  std::optional<bool> &known = facts.memo().needsDescriptors;
  if (!known)
    known = llvm::any_of(facts.program.functions, needsOne);
  return *known;
}

} // namespace rbt::infer
