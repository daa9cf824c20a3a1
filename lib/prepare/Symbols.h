// What object files define and need.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace rbt::prepare {

using SymbolSet = std::set<std::string>;

struct ObjectSymbols {
  SymbolSet strong;
  /// Inline functions, instantiations and common variables are among them.
  SymbolSet weak;
  /// Those that it needs from elsewhere.
  SymbolSet undefined;
};

ObjectSymbols definedSymbols(const std::string &object);

/// The symbols that the object's code calls directly, and so are functions.
SymbolSet calledSymbols(const std::string &object);

/// Those that lld complains of when it does not demangle.
SymbolSet undefinedSymbolsIn(std::string_view linkerMessages);

/// The last identifier of the symbol's name, which a file that defines it most likely has.
std::string identifierOf(const std::string &symbol);

/// The identifiers of the symbols in an object of the user's own build. Nothing when the object is
/// missing, is older than its source or holds no machine code.
std::optional<SymbolSet> identifiersBuiltFrom(const std::string &source, const std::string &object);

/// A guess from the text alone at whether it defines a function or variable of that name.
bool seemsToDefine(std::string_view source, std::string_view identifier);

/// "first, second and 3 more", demangled.
std::string listSymbols(const SymbolSet &symbols);

} // namespace rbt::prepare
