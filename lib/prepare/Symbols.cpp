#include "Symbols.h"

#include "rbt/model/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ObjectFile.h>

namespace rbt::prepare {
namespace {

using llvm::object::ObjectFile;
using llvm::object::SymbolRef;

llvm::object::OwningBinary<ObjectFile> openObject(const std::string &path) {
  auto object = ObjectFile::createObjectFile(path);
  if (!object)
    throw model::InputError({path}, llvm::toString(object.takeError()));
  return std::move(*object);
}

} // namespace

ObjectSymbols definedSymbols(const std::string &object) {
  const auto file = openObject(object);
  ObjectSymbols symbols;
  for (const SymbolRef &symbol : file.getBinary()->symbols()) {
    const std::uint32_t flags = llvm::cantFail(symbol.getFlags());
    if ((flags & SymbolRef::SF_Global) && !(flags & SymbolRef::SF_Undefined))
      (flags & SymbolRef::SF_Weak ? symbols.weak : symbols.strong)
          .insert(llvm::cantFail(symbol.getName()).str());
  }
  return symbols;
}

SymbolSet calledSymbols(const std::string &object) {
  const auto file = openObject(object);
  SymbolSet symbols;
  for (const llvm::object::SectionRef &section : file.getBinary()->sections())
    for (const llvm::object::RelocationRef &relocation : section.relocations()) {
      llvm::SmallString<32> type;
      relocation.getTypeName(type);
      if (type.str().contains("PLT") || type.str().contains("CALL"))
        symbols.insert(llvm::cantFail(relocation.getSymbol()->getName()).str());
    }
  return symbols;
}

SymbolSet undefinedSymbolsIn(std::string_view linkerMessages) {
  SymbolSet symbols;
  for (const llvm::StringRef line : llvm::split(linkerMessages, '\n'))
    if (const llvm::StringRef name =
            line.split("error: undefined ").second.split("symbol: ").second;
        !name.empty())
      symbols.insert(name.str());
  return symbols;
}

std::string identifierOf(const std::string &symbol) {
  const std::string name = llvm::demangle(symbol);
  const llvm::StringRef qualified = llvm::StringRef(name).take_front(name.find_first_of("(<["));
  return qualified.substr(qualified.find_last_of(": ") + 1).str();
}

std::string listSymbols(const SymbolSet &symbols) {
  constexpr std::size_t mostShown = 20;
  std::vector<std::string> names;
  for (const std::string &symbol : symbols)
    if (names.size() < mostShown)
      names.push_back(llvm::demangle(symbol));
  const std::size_t more = symbols.size() - names.size();
  return llvm::join(names, ", ") + (more ? " and " + std::to_string(more) + " more" : "");
}

} // namespace rbt::prepare
