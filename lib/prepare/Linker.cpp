#include "Linker.h"

#include "SystemLibraries.h"
#include "rbt/model/Installation.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/Demangle.h>

namespace rbt::prepare {
namespace {

bool isCxx(const model::SourceFile &source) { return source.language == model::Language::Cxx; }

/// A C function of a system header, such as zlib's, that the program may have no library for.
bool needsLibrary(const model::Function &function) {
  const bool mayBeBuiltin = function.name.starts_with("_") || function.name == "alloca";
  return function.inSystemHeader && function.isExternal && !function.isInline && !mayBeBuiltin &&
         function.symbol == function.name && !isInCLibrary(function.symbol);
}

model::InputError linkError(const std::string &messages) {
  return model::InputError("the target does not link:\n" + llvm::StringRef(messages).rtrim().str());
}

std::vector<model::Diagnostic> libraryAdvice(SymbolSet symbols) {
  symbols.erase("main");
  std::vector<model::Diagnostic> notes;
  for (const auto &[flag, defined] : librariesDefining(symbols))
    notes.push_back({model::Severity::Note,
                     {},
                     fmt::format("'--link {}' would give {}", flag, listSymbols(defined))});
  return notes;
}

/// Those are often declared only to forbid a copy, and no file is worth compiling to look for them.
SymbolSet unusedPrivateMethods(const model::Program &program) {
  SymbolSet unused;
  for (const model::Function &function : program.functions)
    if (function.owner && !function.isPublic && !function.isVirtual)
      unused.insert(function.symbol);
  for (const model::Function &function : program.functions)
    for (const model::FunctionId callee : function.callees)
      unused.erase(program.functions[callee].symbol);
  return unused;
}

} // namespace

Linker::Linker(const model::Program &program, const std::vector<OtherSource> &others,
               Builder &builder, const Flavour &flavour)
    : program(program), builder(builder), others(others, builder, flavour),
      hasCxx(llvm::any_of(program.sources, isCxx) ||
             llvm::any_of(others, [](const OtherSource &other) { return isCxx(other.source); })) {}

void Linker::findDefinitions(model::Program &described) {
  std::multimap<std::string, model::Definition *> missing;
  const auto collect = [&](auto &declarations) {
    for (auto &declared : declarations)
      if (declared.definition == model::Definition::Missing && declared.isExternal &&
          !declared.symbol.empty())
        missing.emplace(declared.symbol, &declared.definition);
  };
  collect(described.functions);
  collect(described.globals);
  for (model::Function &function : described.functions)
    if (needsLibrary(function))
      missing.emplace(function.symbol, &function.definition);
  if (missing.empty())
    return;
  const auto names = llvm::make_first_range(missing);
  const SymbolSet symbols(names.begin(), names.end());
  SymbolSet unknown = notInLibraries(symbols);
  // Start-up code calls it, and the runtime's own is not the one that it means.
  if (symbols.contains("main"))
    unknown.insert("main");
  const SymbolSet inProject =
      others.find(symbols, llvm::set_difference(unknown, unusedPrivateMethods(described)));
  for (const auto &[symbol, definition] : missing)
    *definition = !unknown.contains(symbol) || inProject.contains(symbol)
                      ? model::Definition::Linked
                      : model::Definition::Missing;
  // From here on such a function is like one of the user's that has no definition.
  for (model::Function &function : described.functions)
    if (function.inSystemHeader && function.definition == model::Definition::Missing) {
      function.inSystemHeader = false;
      stubbedForLibraries.insert(function.symbol);
    }
  // The project's own version of a library's function is the one that it means.
  others.require(llvm::set_difference(inProject, unknown));
}

SymbolSet Linker::definedNowhere(const SymbolSet &symbols) {
  if (symbols.empty())
    return {};
  const SymbolSet unknown = notInLibraries(symbols);
  return llvm::set_difference(unknown, others.find(unknown, unknown));
}

bool Linker::link(const Flavour &flavour, const std::vector<std::string> &objects) {
  while (true) {
    std::vector<std::string> all = objects;
    llvm::append_range(all, others.objects(flavour));
    if (!standIns.empty())
      all.push_back(compileStandIns(all));
    std::vector<std::string> arguments = withRuntime(all);
    llvm::append_range(arguments, flavour.linkFlags);
    const JobResult result = runLink(flavour.target, std::move(arguments));
    if (result.succeeded)
      return !result.reused;

    const SymbolSet undefined = undefinedSymbolsIn(result.messages);
    if (undefined.empty() ||
        llvm::any_of(undefined, [](const auto &name) { return name.starts_with("rbt_"); }))
      throw linkError(result.messages);
    if (others.require(undefined))
      continue;
    if (program.settings.keepMain) {
      std::vector<model::Diagnostic> errors = others.failures();
      errors.push_back({model::Severity::Error,
                        {},
                        fmt::format("nothing defines {}; add the sources that do, or "
                                    "their library with --link",
                                    listSymbols(undefined))});
      llvm::append_range(errors, libraryAdvice(undefined));
      throw model::InputError(std::move(errors));
    }
    if (!llvm::set_union(standIns, undefined))
      throw linkError(result.messages);
  }
}

std::vector<model::Diagnostic> Linker::warnings() const {
  std::vector<model::Diagnostic> all = others.failures();
  if (!standIns.empty())
    all.push_back(
        {model::Severity::Warning,
         {},
         fmt::format(
             "nothing defines {}, and no instrumented file declares enough for a stub: a test that "
             "calls one is dropped; give the library with --link",
             listSymbols(standIns))});
  SymbolSet lacking = standIns;
  llvm::set_union(lacking, stubbedForLibraries);
  llvm::append_range(all, libraryAdvice(lacking));
  return all;
}

JobResult Linker::runLink(const std::string &output, std::vector<std::string> arguments) {
  llvm::append_range(arguments, program.linkFlags);
  if (hasCxx)
    arguments.insert(arguments.begin(), "--driver-mode=g++");
  if (is32Bit(program))
    arguments.emplace_back("-m32");
  // A database can hold several programs, whose symbols clash.
  llvm::append_values(arguments, "-fuse-ld=lld", "-pie", "-pthread", "-lm", "-Wl,--as-needed",
                      "-latomic",
                      "-Wl,--allow-multiple-definition,--no-demangle,--error-limit=0,--threads=1");
  return builder.run({{Job::Kind::Link, std::move(arguments), output}}).front();
}

std::vector<std::string> Linker::withRuntime(const std::vector<std::string> &objects) const {
  const auto runtimeArchive = [&](const char *name) {
    return fmt::format("{}/librbt_{}{}.a", model::runtimeFolder(), name,
                       is32Bit(program) ? "_32" : "");
  };
  // The driver restores the static storage that lies between the two markers.
  std::vector<std::string> arguments = {"-Wl,--whole-archive"};
  if (!program.settings.keepMain)
    arguments.push_back(runtimeArchive("state_begin"));
  llvm::append_range(arguments, objects);
  if (program.settings.keepMain)
    llvm::append_values(arguments, runtimeArchive("measure"), "-Wl,--no-whole-archive");
  else
    llvm::append_values(arguments, runtimeArchive("state_end"), runtimeArchive("driver"),
                        "-Wl,--no-whole-archive", runtimeArchive("support"),
                        runtimeArchive("value"));
  return arguments;
}

SymbolSet Linker::notInLibraries(const SymbolSet &symbols) {
  std::string text = "int main(void) { return 0; }\n";
  for (const auto &[index, symbol] : llvm::enumerate(symbols))
    text += fmt::format("extern char s{0} __asm__(\"{1}\");\nvoid *p{0} = &s{0};\n", index, symbol);
  const JobResult result = runLink(builder.path("trial"), {compileGenerated("trial.c", text)});
  const SymbolSet undefined = undefinedSymbolsIn(result.messages);
  if (!result.succeeded && undefined.empty())
    throw linkError(result.messages);
  return llvm::set_intersection(symbols, undefined);
}

std::string Linker::compileGenerated(const std::string &name, const std::string &text) {
  const Job job = compileJob(builder, plainFlavour(program), name,
                             generatedFileArguments(builder.write(name, text)));
  if (const JobResult result = builder.run({job}).front(); !result.succeeded)
    throw linkError(result.messages);
  return job.output;
}

std::string Linker::compileStandIns(const std::vector<std::string> &objects) {
  SymbolSet called;
  for (const std::string &object : objects)
    called.merge(calledSymbols(object));
  std::string text = "#include \"rbt_runtime.h\"\n";
  for (const auto &[index, symbol] : llvm::enumerate(standIns))
    if (called.contains(symbol) || llvm::StringRef(llvm::demangle(symbol)).contains('('))
      text += fmt::format("void s{0}(void) __asm__(\"{1}\");\nvoid s{0}(void) {{ rbt_reject(); "
                          "rbt_end_test(); }}\n",
                          index, symbol);
    else
      text += fmt::format("_Alignas(64) char s{}[4096] __asm__(\"{}\");\n", index, symbol);
  return compileGenerated("stand-ins.c", text);
}

} // namespace rbt::prepare
