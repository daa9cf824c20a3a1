// The database's files that are not instrumented. A database does not say what is linked with
// what, so they are compiled as symbols are asked for, the likely ones first.
#pragma once

#include "Flavour.h"
#include "Project.h"
#include "Symbols.h"
#include "rbt/instrument/Instrument.h"

#include <optional>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace rbt::prepare {

class OtherFiles {
public:
  OtherFiles(const std::vector<OtherSource> &sources, Builder &builder, Flavour flavour);

  /// Those of `symbols` that some file defines. Every file that could is tried before one of
  /// `lastHope` is given up; for the rest, only the files that seem to define them.
  SymbolSet find(const SymbolSet &symbols, const SymbolSet &lastHope);
  /// Marks the files that define `symbols` as needed, and says whether any was not already.
  bool require(const SymbolSet &symbols);

  std::vector<model::SourceFile> needed() const;
  /// Compiles the needed files, and gives their objects.
  std::vector<std::string> objects(const Flavour &wanted);
  /// Why a symbol of a needed file is doubted. So are all those of a file that needs such a one.
  std::map<std::string, std::string> doubts() const;
  /// A warning for each file that was tried and did not compile.
  std::vector<model::Diagnostic> failures() const;

private:
  enum class Evidence { Definition, Mention, None };

  struct File : OtherSource {
    /// What tells its objects from those of the file's other entries.
    std::string origin;
    /// The identifiers that the user's build of it defines, where that is up to date.
    std::optional<SymbolSet> builtNames;
    bool tried = false;
    bool needed = false;
    ObjectSymbols symbols;
    std::string firstError;
    /// Once it is needed.
    std::optional<instrument::Fidelity> fidelity;
    /// The file with its text as the user's compiler has it, where Clang's would differ.
    std::string expanded;
  };

  void read(llvm::function_ref<bool(const File &)> isWanted);
  Job jobFor(const File &file, const Flavour &wanted) const;
  static bool mayDefine(File &file, const SymbolSet &identifiers, Evidence wanted);
  void tryFiles(const SymbolSet &symbols, Evidence wanted);
  File *definer(const std::string &symbol);

  std::vector<File> files;
  Builder &builder;
  Flavour flavour;
};

} // namespace rbt::prepare
