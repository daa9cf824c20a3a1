#include "Database.h"

#include "Paths.h"
#include "rbt/model/Json.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>

namespace rbt::prepare {
namespace {

bool namesCompiler(llvm::StringRef word) {
  static const llvm::Regex name(
      "^(.*-)?(g?cc|[gc]\\+\\+|clang(\\+\\+)?|ic[cx]|icp[cx])(-[0-9.]+)?(\\.exe)?$");
  return !word.starts_with("-") && !word.contains('=') &&
         name.match(llvm::sys::path::filename(word));
}

/// Drops launchers such as ccache and env, but keeps the include paths that env sets.
void takeCommand(const std::vector<std::string> &words, CompileCommand &command) {
  static const llvm::Regex compilersFlag("^-([DIWo]|isystem|std=)");
  const auto compiler = llvm::find_if(words, [](const std::string &word) {
    return namesCompiler(word) || compilersFlag.match(word);
  });
  if (compiler == words.end() || !namesCompiler(*compiler)) {
    command.arguments = words;
    return;
  }
  command.compiler = llvm::sys::path::filename(*compiler);
  command.arguments.assign(compiler + 1, words.end());
  for (const std::string &word : llvm::make_range(words.begin(), compiler)) {
    const auto [variable, folders] = llvm::StringRef(word).split('=');
    if (variable == "CPATH" || variable.ends_with("_INCLUDE_PATH"))
      for (const llvm::StringRef folder : llvm::split(folders, ':'))
        llvm::append_values(command.arguments, variable == "CPATH" ? "-I" : "-isystem",
                            folder.str());
  }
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
    takeCommand(splitCommand(text("command")), command);
  } else {
    throw fault("has neither \"arguments\" nor \"command\"");
  }
  return command;
}

} // namespace

std::vector<CompileCommand> readDatabase(const std::string &path,
                                         std::vector<model::Diagnostic> &warnings) {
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
    command.arguments = expandResponseFiles(command.arguments, command.directory, warnings);
    commands.push_back(std::move(command));
  }
  return commands;
}

std::vector<std::string> splitCommand(const std::string &command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

std::vector<std::string> expandResponseFiles(const std::vector<std::string> &arguments,
                                             const std::string &directory,
                                             std::vector<model::Diagnostic> &warnings) {
  llvm::SmallVector<const char *> words;
  for (const std::string &argument : arguments)
    words.push_back(argument.c_str());
  llvm::BumpPtrAllocator memory;
  llvm::cl::ExpansionContext context(memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.setCurrentDir(directory).expandResponseFiles(words))
    throw model::InputError({directory}, llvm::toString(std::move(error)));
  std::vector<std::string> expanded;
  for (llvm::StringRef word : words)
    if (!word.consume_front("@"))
      expanded.push_back(word.str());
    else if (!word.ends_with(".modmap")) // CMake writes these during the build, for modules alone.
      warnings.push_back({model::Severity::Warning,
                          {absolutePath(word.str(), directory)},
                          "this response file does not exist, so its flags are missing"});
  return expanded;
}

} // namespace rbt::prepare
