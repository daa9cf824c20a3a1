#include "Flags.h"

#include "Paths.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <clang/Driver/Options.h>
#include <clang/Driver/Types.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace rbt::prepare {
namespace {

namespace driver = clang::driver::options;
using Words = std::vector<std::string>;

/// The result points into `words`.
llvm::opt::InputArgList parseArguments(const Words &words) {
  llvm::SmallVector<const char *> argv;
  for (const std::string &word : words)
    argv.push_back(word.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  llvm::opt::InputArgList parsed = clang::driver::getDriverOptTable().ParseArgs(
      argv, missingIndex, missingCount, llvm::opt::Visibility(driver::ClangOption));
  if (missingCount)
    throw model::InputError(
        fmt::format("the compiler's flag '{}' needs a value", words[missingIndex]));
  return parsed;
}

/// Puts what is meant for the preprocessor or the front end after the other arguments, where
/// compilers put it.
Words unwrapped(const Words &arguments) {
  Words words;
  Words passedOn;
  bool isPassedOn = false;
  for (llvm::StringRef word : arguments)
    if (std::exchange(isPassedOn, false))
      passedOn.push_back(word.str());
    else if (word.consume_front("-Wp,"))
      for (const llvm::StringRef part : llvm::split(word, ','))
        passedOn.push_back(part.str());
    else if (!(isPassedOn = word == "-Xclang" || word == "-Xpreprocessor"))
      words.push_back(word.str());
  llvm::append_range(words, passedOn);
  return words;
}

/// A command's flags, by what becomes of them.
struct SortedFlags {
  FlagTable &table;
  Words kept;
  /// As they were written, for Invocation::flags.
  Words predefining;
  /// Those of the kinds Macros and Unknown that no later flag undoes.
  Words dropped;
  std::string sysroot;
};

/// CMake's precompiled header marks all that it includes as the system's, so those go in one by
/// one.
void addForcedInclude(const std::string &name, const std::string &directory, Words &flags) {
  const std::string path = absolutePath(name, directory);
  if (!llvm::sys::fs::exists(path)) {
    flags.push_back("-include" + name);
  } else if (llvm::sys::path::stem(path) != "cmake_pch") {
    flags.push_back("-include" + path);
  } else {
    const std::string text = model::readText(path);
    for (llvm::StringRef line : llvm::split(text, '\n'))
      if (line.consume_front("#include "))
        flags.push_back("-include" + line.trim("<>\" ").str());
  }
}

/// False if it names no macro or header.
bool addPreprocessorFlag(const llvm::opt::Arg &argument, const std::string &directory,
                         SortedFlags &sorted) {
  const llvm::opt::Option option = argument.getOption().getUnaliasedOption();
  const std::string name = option.getPrefixedName().str();
  const std::string value = argument.getNumValues() ? argument.getValue() : "";
  Words &flags = sorted.kept;
  switch (option.getID()) {
  case driver::OPT_D:
  case driver::OPT_U:
  case driver::OPT_nostdinc:
  case driver::OPT_nostdincxx: flags.push_back(name + value); break;
  case driver::OPT_I:
  case driver::OPT_iquote:
  case driver::OPT_isystem:
  case driver::OPT_idirafter: {
    llvm::StringRef folder = value;
    const bool inSysroot = folder.consume_front("=") || folder.consume_front("$SYSROOT");
    flags.push_back(name +
                    absolutePath(inSysroot ? sorted.sysroot + folder.str() : value, directory));
    break;
  }
  case driver::OPT_imacros: {
    const std::string path = absolutePath(value, directory);
    flags.push_back(name + (llvm::sys::fs::exists(path) ? path : value));
    break;
  }
  case driver::OPT_include: addForcedInclude(value, directory, flags); break;
  case driver::OPT_include_pch: {
    const std::string header =
        std::filesystem::path(absolutePath(value, directory)).replace_extension();
    if (llvm::sys::path::stem(header) == "cmake_pch")
      break;
    if (!llvm::sys::fs::exists(header))
      return false;
    addForcedInclude(header, directory, flags);
    break;
  }
  default: return false;
  }
  return true;
}

FlagKind kindOf(const llvm::opt::Arg &argument, const std::string &flag, FlagTable &table) {
  const auto isAnyOf = [&](auto... ids) { return (argument.getOption().matches(ids) || ...); };
  if (isAnyOf(driver::OPT_ansi, driver::OPT_pthread))
    return FlagKind::Kept;
  if (isAnyOf(driver::OPT_INPUT, driver::OPT_o, driver::OPT_x, driver::OPT_l, driver::OPT_L,
              driver::OPT__sysroot_EQ, driver::OPT_isysroot, driver::OPT_Action_Group,
              driver::OPT_M_Group, driver::OPT_Diag_Group, driver::OPT_DebugInfo_Group) ||
      (isAnyOf(driver::OPT_Link_Group) && flag != "-undef"))
    return FlagKind::Idle;
  const FlagKind kind = table.meaningOf(flag).kind;
  // Clang is asked about a flag for the machine, which may be another machine's.
  return kind == FlagKind::Kept && isAnyOf(driver::OPT_UNKNOWN) && !flag.starts_with("-m")
             ? FlagKind::Unknown
             : kind;
}

void addFlag(const llvm::opt::Arg &argument, const llvm::opt::ArgList &arguments,
             const std::string &directory, SortedFlags &sorted) {
  if (addPreprocessorFlag(argument, directory, sorted))
    return;
  const llvm::opt::Option option = argument.getOption().getUnaliasedOption();
  const std::string flag =
      (option.matches(driver::OPT_UNKNOWN) ? "" : option.getPrefixedName().str()) +
      llvm::join(argument.getValues(), ",");
  const FlagKind kind = kindOf(argument, flag, sorted.table);
  std::erase_if(sorted.dropped, [&](const std::string &earlier) { return undoes(flag, earlier); });
  if (kind == FlagKind::Kept)
    sorted.kept.push_back(flag);
  else if (kind != FlagKind::Idle)
    sorted.dropped.push_back(flag);
  if (option.matches(driver::OPT_specs_EQ) &&
      llvm::sys::fs::exists(absolutePath(argument.getValue(), directory))) {
    sorted.predefining.push_back("-specs=" + absolutePath(argument.getValue(), directory));
  } else if (kind == FlagKind::Kept || kind == FlagKind::Macros) {
    llvm::opt::ArgStringList written;
    (argument.getAlias() ? *argument.getAlias() : argument).render(arguments, written);
    llvm::append_range(sorted.predefining, written);
  }
}

void addFlags(const llvm::opt::ArgList &arguments, const std::string &directory,
              SortedFlags &sorted) {
  for (const driver::ID id : {driver::OPT__sysroot_EQ, driver::OPT_isysroot})
    if (const llvm::StringRef root = arguments.getLastArgValue(id); !root.empty())
      sorted.sysroot = absolutePath(root.str(), directory);
  for (const llvm::opt::Arg *argument : arguments)
    addFlag(*argument, arguments, directory, sorted);
}

std::string cannotKeep(const std::string &flag) {
  return fmt::format("rbt cannot build with '{}', which may change what this code does", flag);
}

void noteDroppedFlags(const SortedFlags &sorted, instrument::Build &build) {
  for (const std::string &flag : sorted.dropped)
    if (const FlagMeaning &meaning = sorted.table.meaningOf(flag); meaning.changes)
      build.unkept[*meaning.changes] = cannotKeep(flag);
    else if (build.doubt.empty() && meaning.kind != FlagKind::Macros)
      build.doubt = cannotKeep(flag);
}

void addSysroot(const std::string &root, bool isForeign, Compilation &compilation) {
  instrument::Build &build = compilation.build;
  if (root.empty() || root == "/" || !build.doubt.empty())
    return;
  const std::string flag = "--sysroot=" + root;
  if (isForeign || !llvm::sys::fs::is_directory(root)) {
    build.doubt = cannotKeep(flag);
    return;
  }
  compilation.source.flags.push_back(flag);
  build.unkept[instrument::Construct::LibraryCall] =
      "this calls this machine's library, not that of the sysroot " + root;
}

void addFlagsOfBuild(const CompileCommand &command, const llvm::opt::ArgList &arguments,
                     Words &flags) {
  if (const llvm::opt::Arg *level = arguments.getLastArg(driver::OPT_O_Group))
    flags.push_back(level->getAsString(arguments));
  const auto folderOf = [](const std::string &path) { return path.substr(0, path.rfind('/') + 1); };
  for (const std::string &spelled : arguments.getAllArgValues(driver::OPT_INPUT))
    if (spelled != command.file && absolutePath(spelled, command.directory) == command.file &&
        !llvm::StringRef(command.file).contains('='))
      flags.push_back("-fmacro-prefix-map=" + folderOf(command.file) + "=" + folderOf(spelled));
}

std::optional<model::Language> languageOf(const CompileCommand &command,
                                          const llvm::opt::ArgList &arguments, bool isNamed) {
  namespace types = clang::driver::types;
  const llvm::opt::Arg *stated = arguments.getLastArg(driver::OPT_x);
  if (stated && stated->containsValue("none"))
    stated = nullptr;
  const types::ID type =
      stated ? types::lookupTypeForTypeSpecifier(stated->getValue())
             : types::lookupTypeForExtension(llvm::sys::path::extension(command.file).ltrim('.'));
  const bool isHeader = type == types::TY_CHeader || type == types::TY_CXXHeader;
  if (isHeader ? !isNamed
               : !llvm::is_contained({types::TY_C, types::TY_PP_C, types::TY_CXX, types::TY_PP_CXX},
                                     type))
    return std::nullopt;
  const bool impliesCxx =
      llvm::sys::path::filename(command.compiler).contains("++") ||
      (isHeader && arguments.getLastArgValue(driver::OPT_std_EQ).contains("++"));
  return types::isCXX(type) || (!stated && impliesCxx) ? model::Language::Cxx : model::Language::C;
}

bool clangAccepts(const Words &flags, model::Language language) {
  const std::string clang = model::llvmTool("clang");
  std::vector<llvm::StringRef> command = {clang, "-fsyntax-only", "-x",
                                          language == model::Language::C ? "c" : "c++", "-"};
  llvm::append_range(command, flags);
  return llvm::sys::ExecuteAndWait(clang, command, std::nullopt, {"", "", ""}) == 0;
}

bool isLibraryFile(llvm::StringRef word) {
  static const llvm::Regex name("\\.(a|o|so(\\.[0-9.]+)?)$");
  return name.match(word);
}

} // namespace

std::optional<Compilation> FlagReader::read(const CompileCommand &command, bool isNamed) {
  const Words words = unwrapped(command.arguments);
  const Words extraWords = unwrapped(extra.arguments);
  const llvm::opt::InputArgList arguments = parseArguments(words);
  const llvm::opt::InputArgList extraArguments = parseArguments(extraWords);
  const auto language = languageOf(command, isNamed ? extraArguments : arguments, isNamed);
  if (!language)
    return std::nullopt;
  SortedFlags sorted{table};
  addFlags(arguments, command.directory, sorted);
  addFlags(extraArguments, extra.directory, sorted);
  // One set of flags can serve sources of both languages.
  for (Words *flags : {&sorted.kept, &sorted.predefining})
    std::erase_if(*flags, [&](llvm::StringRef flag) {
      return flag.ltrim('-').starts_with("std=") &&
             flag.contains("++") != (language == model::Language::Cxx);
    });
  Words refused = dropRefusedFlags(sorted.kept, *language);
  if (mimicsBuild) {
    addFlagsOfBuild(command, arguments, sorted.kept);
    addFlagsOfBuild(command, extraArguments, sorted.kept);
  }

  Invocation invocation{command.compiler, *language, sorted.predefining};
  std::ranges::remove_copy_if(sorted.kept, std::back_inserter(invocation.keptFlags),
                              model::isPreprocessorFlag);
  const CompilerTraits &traits = compilers.traitsOf(invocation);
  Compilation compilation{{command.file, command.directory, *language, traits.flags}, traits.build};
  model::SourceFile &source = compilation.source;
  // Clang takes some flags of other processors, only to pass them over.
  for (const std::string &flag : sorted.kept)
    (traits.build.isForeign && flag.starts_with("-m") ? refused : source.flags).push_back(flag);
  if (!llvm::sys::fs::is_directory(source.directory))
    source.directory = llvm::sys::path::parent_path(source.path);
  source.compiler = command.compiler;
  source.isForeign = traits.build.isForeign;
  source.isBareMetal = traits.build.isBareMetal;
  source.ownFlags = sorted.predefining;
  llvm::copy_if(sorted.kept, std::back_inserter(source.ownFlags), model::isPreprocessorFlag);
  llvm::copy_if(sorted.dropped, std::back_inserter(source.leftOutFlags),
                [&](const std::string &flag) { return !llvm::is_contained(traits.flags, flag); });
  llvm::append_range(source.leftOutFlags, refused);
  // The choice of a processor shows only in macros, and another machine's flags are all for that.
  for (const std::string &flag : refused)
    if (!traits.build.isForeign && !flag.starts_with("-march="))
      sorted.dropped.push_back(flag);
  noteDroppedFlags(sorted, compilation.build);
  addSysroot(sorted.sysroot, traits.build.isForeign, compilation);
  for (const std::string &doubt : {extra.doubt, command.doubt})
    if (!doubt.empty())
      compilation.build.doubt = doubt;
  return compilation;
}

Words FlagReader::dropRefusedFlags(Words &flags, model::Language language) {
  Words untried;
  for (const std::string &flag : flags)
    if (flag.starts_with("-m") && !accepted.contains({language, flag}))
      untried.push_back(flag);
  const bool allAccepted = untried.empty() || clangAccepts(untried, language);
  for (const std::string &flag : untried)
    accepted[{language, flag}] = allAccepted || clangAccepts({flag}, language);
  const auto isRefused = [&](const std::string &flag) {
    return flag.starts_with("-m") && !accepted.at({language, flag});
  };
  Words refused;
  llvm::copy_if(flags, std::back_inserter(refused), isRefused);
  std::erase_if(flags, isRefused);
  return refused;
}

std::string objectOf(const CompileCommand &command) {
  const std::string output = parseArguments(command.arguments).getLastArgValue(driver::OPT_o).str();
  return output.empty() ? "" : absolutePath(output, command.directory);
}

Words linkerArguments(const Words &arguments) {
  const llvm::opt::InputArgList parsed = parseArguments(arguments);
  llvm::opt::ArgStringList words;
  for (const llvm::opt::Arg *argument :
       parsed.filtered(driver::OPT_l, driver::OPT_L, driver::OPT_Wl_COMMA, driver::OPT_Xlinker,
                       driver::OPT_INPUT))
    if (!argument->getOption().matches(driver::OPT_INPUT) || isLibraryFile(argument->getValue()))
      argument->render(parsed, words);
  return {words.begin(), words.end()};
}

Words portableLinkFlags(const Words &arguments) {
  const llvm::opt::InputArgList parsed = parseArguments(arguments);
  Words flags;
  for (const llvm::opt::Arg *argument : parsed) {
    if (argument->getOption().matches(driver::OPT_L)) {
      const std::string folder = absolutePath(argument->getValue());
      llvm::append_values(flags, "-L" + folder, "-Wl,-rpath," + folder);
    } else if (argument->getOption().matches(driver::OPT_INPUT)) {
      const std::string file = absolutePath(argument->getValue());
      if (!llvm::sys::fs::exists(file))
        throw model::InputError({argument->getValue()}, "no such file to link");
      flags.push_back(file);
      if (llvm::sys::path::filename(file).contains(".so"))
        flags.push_back("-Wl,-rpath," + llvm::sys::path::parent_path(file).str());
    } else {
      llvm::opt::ArgStringList words;
      argument->render(parsed, words);
      llvm::append_range(flags, words);
    }
  }
  return flags;
}

} // namespace rbt::prepare
