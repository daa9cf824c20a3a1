// Links the targets, taking from the project's other files and from libraries what they need.
#pragma once

#include "OtherFiles.h"

namespace rbt::prepare {

class Linker {
public:
  Linker(const model::Program &program, const std::vector<OtherSource> &others, Builder &builder,
         const Flavour &flavour);

  /// Changes Definition::Missing to Linked for all that another file or a library defines,
  /// and the other way for the functions of system headers that none does.
  void findDefinitions(model::Program &described);

  /// Those of `symbols` that no other file and no library defines.
  SymbolSet definedNowhere(const SymbolSet &symbols);

  /// Returns whether the target changed. A symbol that nothing defines is an InputError under
  /// --keep-main, and otherwise gets a stand-in that abandons the test that calls it.
  bool link(const Flavour &flavour, const std::vector<std::string> &objects);

  std::vector<model::SourceFile> linkedSources() const { return others.needed(); }
  std::map<std::string, std::string> doubts() const { return others.doubts(); }
  const SymbolSet &unresolved() const { return standIns; }
  std::vector<model::Diagnostic> warnings() const;

private:
  JobResult runLink(const std::string &output, std::vector<std::string> arguments);
  std::vector<std::string> withRuntime(const std::vector<std::string> &objects) const;
  SymbolSet notInLibraries(const SymbolSet &symbols);
  std::string compileGenerated(const std::string &name, const std::string &text);
  std::string compileStandIns(const std::vector<std::string> &objects);

  const model::Program &program;
  Builder &builder;
  OtherFiles others;
  bool hasCxx;
  SymbolSet standIns;
  SymbolSet stubbedForLibraries;
};

} // namespace rbt::prepare
