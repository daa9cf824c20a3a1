#include "Database.h"

#include "Paths.h"
#include "Shell.h"
#include "rbt/model/Json.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace rbt::prepare {
namespace {

bool namesCompiler(llvm::StringRef word) {
  static const llvm::Regex name(
      "^(.*-)?(g?cc|[gc]\\+\\+|clang(\\+\\+)?|ic[cx]|icp[cx])(-[0-9.]+)?(\\.exe)?$");
  return !word.starts_with("-") && !word.contains('=') &&
         name.match(llvm::sys::path::filename(word));
}

void setCompiler(llvm::StringRef word, CompileCommand &command) {
  command.compiler = word.contains('/') ? absolutePath(word.str(), command.directory) : word.str();
}

/// Drops launchers such as ccache and env, but keeps the include paths that env sets.
void takeCommand(const std::vector<std::string> &words, CompileCommand &command) {
  static const llvm::Regex compilersFlag("^-([DIWo]|isystem|std=)");
  const auto compiler = llvm::find_if(words, [](const std::string &word) {
    return namesCompiler(word) || compilersFlag.match(word);
  });
  if (compiler == words.end() || !namesCompiler(*compiler)) {
    command.arguments = words;
    // Any other compiler is the last program before the flags and the source.
    for (const llvm::StringRef word : words) {
      if (word.starts_with("-") || word.starts_with("@") ||
          absolutePath(word.str(), command.directory) == command.file)
        break;
      setCompiler(word, command);
    }
    return;
  }
  setCompiler(*compiler, command);
  command.arguments.assign(compiler + 1, words.end());
  for (const std::string &word : llvm::make_range(words.begin(), compiler)) {
    const auto [variable, folders] = llvm::StringRef(word).split('=');
    if (variable == "CPATH" || variable.ends_with("_INCLUDE_PATH"))
      for (const llvm::StringRef folder : llvm::split(folders, ':'))
        llvm::append_values(command.arguments, variable == "CPATH" ? "-I" : "-isystem",
                            folder.str());
  }
}

/// Of several commands it takes the one that compiles, in the folder that `cd` has led to.
void takeCommandLine(const std::string &line, CompileCommand &command) {
  const std::vector<SimpleCommand> parts = splitCommands(line);
  auto compiles = llvm::find_if(parts, [](const SimpleCommand &part) {
    return !part.words.empty() && part.words.front() != "cd" &&
           llvm::any_of(part.words, namesCompiler);
  });
  if (compiles == parts.end())
    compiles = std::ranges::max_element(
        parts, {}, [](const SimpleCommand &part) { return part.words.size(); });
  for (const SimpleCommand &part : llvm::make_range(parts.begin(), compiles))
    if (part.words.size() == 2 && part.words.front() == "cd")
      command.directory = absolutePath(part.words.back(), command.directory);
  takeCommand(compiles->words, command);
  for (const std::string &word : compiles->unexpanded)
    if (!word.starts_with("-Wl,"))
      command.doubt = fmt::format(
          "its command has {}, which only the build's shell can expand; give \"arguments\"", word);
}

CompileCommand readEntry(const model::Json &entry, const std::string &database,
                         std::size_t number) {
  const auto fault = [&](const std::string &cause) {
    return model::InputError({database}, fmt::format("entry {} {}", number, cause));
  };
  const auto text = [&](const char *key) {
    if (!entry.contains(key) || !entry[key].is_string())
      throw fault(fmt::format("needs a string for \"{}\"", key));
    return entry[key].get<std::string>();
  };
  CompileCommand command;
  command.directory = absolutePath(entry.contains("directory") ? text("directory") : ".",
                                   llvm::sys::path::parent_path(absolutePath(database)).str());
  command.file = absolutePath(text("file"), command.directory);
  if (entry.contains("arguments")) {
    const model::Json &arguments = entry["arguments"];
    if (!arguments.is_array() ||
        !llvm::all_of(arguments, [](const auto &word) { return word.is_string(); }))
      throw fault("needs a list of strings for \"arguments\"");
    takeCommand(arguments, command);
  } else if (entry.contains("command")) {
    const std::string line = text("command");
    try {
      takeCommandLine(line, command);
    } catch (const model::InputError &error) {
      throw fault("has a command in which " + error.diagnostics().front().message);
    }
  } else {
    throw fault("has neither \"arguments\" nor \"command\"");
  }
  return command;
}

} // namespace

std::vector<CompileCommand> readDatabase(const std::string &path) {
  const std::string file =
      llvm::sys::fs::is_directory(path) ? path + "/compile_commands.json" : path;
  if (!llvm::sys::fs::exists(file))
    throw model::InputError(
        {file}, "no such database; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
                "and 'bear -- make' for other builds");
  const model::Json entries = model::parseJsonFile(file);
  if (!entries.is_array() || entries.empty())
    throw model::InputError({file}, "expected a list of one or more compile commands");
  std::vector<CompileCommand> commands;
  for (const auto &[index, entry] : llvm::enumerate(entries)) {
    CompileCommand command = readEntry(entry, file, index + 1);
    // bear also records the process that Clang's driver starts for itself.
    if (!command.arguments.empty() && command.arguments.front() == "-cc1")
      continue;
    expandResponseFiles(command);
    commands.push_back(std::move(command));
  }
  return commands;
}

void expandResponseFiles(CompileCommand &command) {
  llvm::SmallVector<const char *> words;
  for (const std::string &argument : command.arguments)
    words.push_back(argument.c_str());
  llvm::BumpPtrAllocator memory;
  llvm::cl::ExpansionContext context(memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.setCurrentDir(command.directory).expandResponseFiles(words))
    throw model::InputError({command.directory}, llvm::toString(std::move(error)));
  std::vector<std::string> expanded;
  for (llvm::StringRef word : words)
    if (!word.consume_front("@"))
      expanded.push_back(word.str());
    else if (!word.ends_with(".modmap")) // CMake writes these during the build, for modules alone.
      command.doubt = fmt::format("the response file {} does not exist, so its flags are missing",
                                  shownPath(absolutePath(word.str(), command.directory)));
  command.arguments = std::move(expanded);
}

} // namespace rbt::prepare
