// The flags with which an exported project builds its parts.
#include "Project.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::emit {

/// A function can be redirected to its stub only where it is really called, and the optimiser drops
/// a block that is lost, a variable that keeps one, and allocations that a test counts. It may make
/// a loop of a recursion.
static std::vector<std::string> commonFlags(const model::Program &program, model::SourceId source,
                                            const ExportedProject &project, Machine machine) {
  const model::SourceFile &file = program.sources[source];
  std::vector<std::string> words = machine == Machine::Own ? file.ownFlags : file.flags;
  // The C library is for the one who cross-compiles to choose.
  std::erase_if(words, [&](llvm::StringRef flag) {
    return flag.ltrim('-').starts_with("specs=") ||
           (file.isDetached && model::isPreprocessorFlag(flag));
  });
  if (!program.settings.stubs.empty() || project.looksForLeaks || project.failsAllocations ||
      project.overflowsStack)
    words.emplace_back("-O0");
  return words;
}

std::vector<std::string> flagsOfSource(const model::Program &program, model::SourceId source,
                                       const ExportedProject &project, Machine machine) {
  std::vector<std::string> words = commonFlags(program, source, project, machine);
  // The source's own warnings are for its own build to show.
  words.emplace_back("-w");
  if (program.sources[source].definesMain ||
      llvm::any_of(program.functions, [](const model::Function &function) {
        return function.name == "main" && function.definition == model::Definition::Missing;
      }))
    words.emplace_back("-Dmain=rbt_user_main");
  if (program.sources[source].language == model::Language::Cxx)
    words.emplace_back("-fno-access-control");
  else
    llvm::append_values(words, "-Wno-implicit-function-declaration", "-Wno-implicit-int",
                        "-Wno-int-conversion", "-Wno-incompatible-pointer-types");
  return words;
}

std::vector<std::string> flagsOfPublicFile(const model::Program &program, model::SourceId source,
                                           const ExportedProject &project, Machine machine) {
  std::vector<std::string> words = commonFlags(program, source, project, machine);
  for (const std::string &folder : project.publicFiles.at(source).folders)
    words.push_back("-iquote" + folder);
  llvm::append_values(words, "-Wall", "-Wextra");
  return words;
}

std::vector<std::string> sanitizerFlags() {
  return {"-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize=vptr,vla-bound",
          "-fno-sanitize-recover=all"};
}

std::vector<std::string> argumentsToDetach(const model::SourceFile &source) {
  std::vector<std::string> words = {source.path};
  if (!source.compiler.empty())
    llvm::append_values(words, "--compiler", source.compiler);
  llvm::append_values(words, "--", source.language == model::Language::C ? "-xc" : "-xc++");
  llvm::append_range(words, source.ownFlags);
  return words;
}

std::vector<std::string> flagsOfProcessor(const model::Program &program, Machine machine) {
  if (machine == Machine::This)
    return is32Bit(program)
               ? std::vector<std::string>{"-m32", "-idirafter/usr/include/x86_64-linux-gnu",
                                          "-msse2", "-mfpmath=sse"}
               : std::vector<std::string>();
  std::vector<std::string> words = {"-ffunction-sections", "-fdata-sections"};
  llvm::copy_if(
      program.sources.front().ownFlags, std::back_inserter(words),
      [](llvm::StringRef flag) { return flag.starts_with("-m") || flag.starts_with("--target="); });
  return words;
}

} // namespace rbt::emit
