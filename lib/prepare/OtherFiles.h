// The database's files that are not instrumented. A database does not say what is linked with
// what, so they are compiled as symbols are asked for, the likely ones first.
#pragma once

#include "Flavour.h"
#include "Symbols.h"

namespace rbt::prepare {

class OtherFiles {
public:
  OtherFiles(std::vector<model::SourceFile> sources, Builder &builder, Flavour flavour);

  /// Those of `symbols` that some file defines. Every file is tried before one of `lastHope` is
  /// given up; for the rest, only the files that mention them.
  SymbolSet find(const SymbolSet &symbols, const SymbolSet &lastHope);
  /// Marks the files that define `symbols` as needed, and says whether any was not already.
  bool require(const SymbolSet &symbols);

  std::vector<model::SourceFile> needed() const;
  /// Compiles the needed files, and gives their objects.
  std::vector<std::string> objects(const Flavour &wanted);
  /// A warning for each file that was tried and did not compile.
  std::vector<model::Diagnostic> failures() const;

private:
  struct File {
    model::SourceFile source;
    bool tried = false;
    bool needed = false;
    ObjectSymbols symbols;
    std::string firstError;
  };

  Job jobFor(const File &file, const Flavour &wanted) const;
  void tryFiles(const std::function<bool(const File &)> &isLikely);
  File *definer(const std::string &symbol);

  std::vector<File> files;
  Builder &builder;
  Flavour flavour;
};

} // namespace rbt::prepare
