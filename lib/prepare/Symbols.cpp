#include "Symbols.h"

#include "rbt/model/Diagnostic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ObjectFile.h>

#include <filesystem>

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

bool isWordPart(char character) { return llvm::isAlnum(character) || character == '_'; }

/// What follows the parenthesis that closes the one with which `text` starts.
llvm::StringRef afterParentheses(llvm::StringRef text) {
  int depth = 0;
  return text
      .drop_until([&](char character) {
        depth += (character == '(') - (character == ')');
        return depth == 0;
      })
      .substr(1);
}

} // namespace

ObjectSymbols definedSymbols(const std::string &object) {
  const auto file = openObject(object);
  ObjectSymbols symbols;
  for (const SymbolRef &symbol : file.getBinary()->symbols()) {
    const std::uint32_t flags = llvm::cantFail(symbol.getFlags());
    if (flags & SymbolRef::SF_Undefined)
      symbols.undefined.insert(llvm::cantFail(symbol.getName()).str());
    else if (flags & SymbolRef::SF_Global)
      (flags & (SymbolRef::SF_Weak | SymbolRef::SF_Common) ? symbols.weak : symbols.strong)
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

std::optional<SymbolSet> identifiersBuiltFrom(const std::string &source,
                                              const std::string &object) {
  std::error_code error;
  const auto built = std::filesystem::last_write_time(object, error);
  if (error || built < std::filesystem::last_write_time(source))
    return std::nullopt;
  try {
    ObjectSymbols symbols = definedSymbols(object);
    symbols.strong.merge(symbols.weak);
    if (symbols.strong.contains("__gnu_lto_slim"))
      return std::nullopt;
    const auto names = llvm::map_range(symbols.strong, identifierOf);
    return SymbolSet(names.begin(), names.end());
  } catch (const model::InputError &) {
    return std::nullopt;
  }
}

bool seemsToDefine(std::string_view source, std::string_view identifier) {
  for (std::size_t at = 0; (at = source.find(identifier, at)) != std::string_view::npos; ++at) {
    if (at > 0 && isWordPart(source[at - 1]))
      continue;
    const llvm::StringRef rest = llvm::StringRef(source).substr(at + identifier.size()).ltrim();
    if (rest.starts_with("(")) {
      // A body, initialisers, qualifiers or old-style parameters follow a definition's list.
      const llvm::StringRef next = afterParentheses(rest).ltrim();
      if (!next.empty() && (next[0] == '{' || next[0] == ':' || isWordPart(next[0])))
        return true;
    } else if (rest.find_first_of("=;[,") == 0) {
      const llvm::StringRef line = source.substr(source.rfind('\n', at) + 1);
      if (isWordPart(line[0]) && !line.starts_with("extern"))
        return true;
    }
  }
  return false;
}

std::string listSymbols(const SymbolSet &symbols) {
  constexpr std::size_t longEnough = 150;
  std::vector<std::string> names;
  std::size_t length = 0;
  for (const std::string &symbol : symbols)
    if (length < longEnough)
      length += names.emplace_back(llvm::demangle(symbol)).size();
  const std::size_t more = symbols.size() - names.size();
  return llvm::join(names, ", ") + (more ? " and " + std::to_string(more) + " more" : "");
}

} // namespace rbt::prepare
