#include "SystemLibraries.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>

#include <dlfcn.h>
#include <filesystem>
#include <gnu/lib-names.h>

namespace rbt::prepare {
namespace {

/// By the flag that links each. A shared library stands for the archive of the same name.
std::map<std::string, std::string> installedLibraries() {
  std::map<std::string, std::string> libraries;
  std::error_code error;
  for (const char *folder : {"/usr/lib", "/usr/lib/" RBT_LIBRARY_ARCHITECTURE, "/usr/local/lib"})
    for (const std::filesystem::path &path : std::filesystem::directory_iterator(folder, error))
      if (const std::string name = path.stem();
          name.starts_with("lib") && (path.extension() == ".so" || path.extension() == ".a"))
        if (std::string &known = libraries["-l" + name.substr(3)]; !known.ends_with(".so"))
          known = path;
  return libraries;
}

SymbolSet exportedAmong(const SymbolSet &symbols, const std::string &library) {
  SymbolSet found;
  const auto note = [&](llvm::StringRef name) {
    if (symbols.contains(name.str()))
      found.insert(name.str());
  };
  // Some are linker scripts.
  const auto file = llvm::expectedToOptional(llvm::object::createBinary(library));
  if (!file)
    return found;
  if (const auto *archive = llvm::dyn_cast<llvm::object::Archive>(file->getBinary()))
    for (const llvm::object::Archive::Symbol &symbol : archive->symbols())
      note(symbol.getName());
  if (const auto *shared = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary()))
    for (const llvm::object::ELFSymbolRef &symbol : shared->getDynamicSymbolIterators())
      if (symbol.getSize() > 0)
        note(llvm::expectedToOptional(symbol.getName()).value_or(""));
  return found;
}

} // namespace

bool isInCLibrary(const std::string &symbol) {
  // A search of libm goes on to libc, which it needs.
  static void *const libraries = dlopen(LIBM_SO, RTLD_LAZY);
  return dlsym(libraries, symbol.c_str()) != nullptr;
}

std::map<std::string, SymbolSet> librariesDefining(SymbolSet symbols) {
  std::map<std::string, SymbolSet> chosen;
  if (symbols.empty())
    return chosen;
  std::vector<std::pair<std::string, SymbolSet>> candidates;
  for (const auto &[flag, path] : installedLibraries())
    candidates.emplace_back(flag, exportedAmong(symbols, path));
  // Large libraries carry copies of small ones, and tend to have longer names.
  llvm::sort(candidates, [](const auto &one, const auto &other) {
    return std::tuple(other.second.size(), one.first.size(), one.first) <
           std::tuple(one.second.size(), other.first.size(), other.first);
  });
  for (const auto &[flag, defined] : candidates)
    if (SymbolSet wanted = llvm::set_intersection(defined, symbols); !wanted.empty()) {
      llvm::set_subtract(symbols, wanted);
      chosen[flag] = std::move(wanted);
    }
  return chosen;
}

} // namespace rbt::prepare
