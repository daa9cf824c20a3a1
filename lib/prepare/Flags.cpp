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

/// Puts what is meant for the preprocessor or the front end among the other arguments.
Words unwrapped(const Words &arguments) {
  Words words;
  for (llvm::StringRef word : arguments)
    if (word.consume_front("-Wp,"))
      for (const llvm::StringRef part : llvm::split(word, ','))
        words.push_back(part.str());
    else if (word != "-Xclang" && word != "-Xpreprocessor")
      words.push_back(word.str());
  return words;
}

bool changesMeaning(llvm::StringRef flag) {
  static const llvm::Regex dialect(
      "^-f(no-)?((un)?signed-char|short-enums|short-wchar|pack-struct.*|wrapv|strict-overflow|"
      "strict-aliasing|strict-flex-arrays.*|builtin.*|freestanding|(cxx-)?exceptions|rtti|common|"
      "ms-extensions|declspec|asm|gnu-keywords|gnu89-inline|dollars-in-identifiers|operator-names|"
      "char8_t|permissive|sized-deallocation|aligned-new.*|elide-constructors|rounding-math|"
      "lax-vector-conversions.*|(constexpr|template|bracket)-(depth|steps).*)$");
  // The target is built for this machine and its usual calling convention.
  static const llvm::Regex otherMachine(
      "^-m(no-.*|soft-float|general-regs-only|cmodel=.*|llvm.*|tune=.*)$");
  return flag.starts_with("-std=") || dialect.match(flag) ||
         (flag.starts_with("-m") && !otherMachine.match(flag));
}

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

void addFlag(const llvm::opt::Arg &argument, const std::string &directory, Words &flags) {
  const llvm::opt::Option option = argument.getOption().getUnaliasedOption();
  const std::string name = option.getPrefixedName().str();
  const std::string value = argument.getNumValues() ? argument.getValue() : "";
  switch (option.getID()) {
  case driver::OPT_D:
  case driver::OPT_U:
  case driver::OPT_ansi:
  case driver::OPT_pthread:
  case driver::OPT_trigraphs:
  case driver::OPT_nostdinc:
  case driver::OPT_nostdincxx: flags.push_back(name + value); break;
  case driver::OPT_I:
  case driver::OPT_iquote:
  case driver::OPT_isystem:
  case driver::OPT_idirafter: flags.push_back(name + absolutePath(value, directory)); break;
  case driver::OPT_imacros: {
    const std::string path = absolutePath(value, directory);
    flags.push_back(name + (llvm::sys::fs::exists(path) ? path : value));
    break;
  }
  case driver::OPT_include: addForcedInclude(value, directory, flags); break;
  case driver::OPT_include_pch: {
    const std::string header =
        std::filesystem::path(absolutePath(value, directory)).replace_extension();
    if (llvm::sys::fs::exists(header) && llvm::sys::path::stem(header) != "cmake_pch")
      addForcedInclude(header, directory, flags);
    break;
  }
  case driver::OPT_INPUT: break;
  case driver::OPT_UNKNOWN:
    if (value.starts_with("-m"))
      flags.push_back(value);
    break;
  default:
    if (changesMeaning(name + value))
      flags.push_back(name + value);
  }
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
      llvm::StringRef(command.compiler).contains("++") ||
      (isHeader && arguments.getLastArgValue(driver::OPT_std_EQ).contains("++"));
  return types::isCXX(type) || (!stated && impliesCxx) ? model::Language::Cxx : model::Language::C;
}

bool clangAccepts(const Words &flags, model::Language language) {
  // The runtime has this machine's word size.
  if (llvm::any_of(flags, [](llvm::StringRef flag) {
        return flag == "-m16" || flag == "-m32" || flag == "-mx32";
      }))
    return false;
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

std::optional<model::SourceFile> FlagReader::read(const CompileCommand &command, bool isNamed) {
  const Words words = unwrapped(command.arguments);
  const llvm::opt::InputArgList arguments = parseArguments(words);
  const auto language = languageOf(command, arguments, isNamed);
  if (!language)
    return std::nullopt;
  model::SourceFile source{command.file, command.directory, *language};
  if (!llvm::sys::fs::is_directory(source.directory))
    source.directory = llvm::sys::path::parent_path(source.path);
  for (const llvm::opt::Arg *argument : arguments)
    addFlag(*argument, command.directory, source.flags);
  if (mimicsBuild)
    addFlagsOfBuild(command, arguments, source.flags);
  // One set of flags can serve sources of both languages.
  std::erase_if(source.flags, [&](llvm::StringRef flag) {
    return flag.starts_with("-std=") && flag.contains("++") != (language == model::Language::Cxx);
  });
  dropRefusedFlags(source);
  return source;
}

void FlagReader::dropRefusedFlags(model::SourceFile &source) {
  Words untried;
  for (const std::string &flag : source.flags)
    if (flag.starts_with("-m") && !accepted.contains({source.language, flag}))
      untried.push_back(flag);
  const bool allAccepted = untried.empty() || clangAccepts(untried, source.language);
  for (const std::string &flag : untried)
    if (!(accepted[{source.language, flag}] = allAccepted || clangAccepts({flag}, source.language)))
      warnings.push_back(
          {model::Severity::Warning,
           {shownPath(source.path)},
           fmt::format("left out '{}', as the target is built by Clang for this machine", flag)});
  std::erase_if(source.flags, [&](const std::string &flag) {
    return flag.starts_with("-m") && !accepted.at({source.language, flag});
  });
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
