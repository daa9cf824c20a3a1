#include "Commands.h"

#include "../export/Tools.h"
#include "rbt/model/Installation.h"
#include "rbt/model/Literals.h"
#include "rbt/model/Unsupported.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace rbt::emit {
namespace {

using Arguments = std::vector<std::string>;

bool isCxxFile(const model::SourceFile &source) { return source.language == model::Language::Cxx; }

/// A comment can hold it, too.
std::string quotedForShell(std::string_view word) {
  const auto isPlain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("/._-+=,:").contains(c);
  };
  if (llvm::all_of(word, isPlain))
    return std::string(word);
  if (llvm::any_of(word, [](char c) { return c == '\n' || c == '\r'; }))
    throw model::Unsupported("a path or a flag has a line break");
  std::string text = "'";
  for (const char c : word)
    text += c == '\'' ? "'\\''" : c == '*' ? "''*''" : std::string(1, c);
  return text + "'";
}

/// Without optimising, as the fault was confirmed, and without warnings.
Arguments flagsOf(const model::SourceFile &source) {
  Arguments flags = source.flags;
  std::erase_if(flags, [](llvm::StringRef flag) {
    return flag.starts_with("-O") || flag == "-g" || flag == "-w" ||
           flag.starts_with("-pedantic") || (flag.starts_with("-W") && !flag.contains(','));
  });
  return flags;
}

} // namespace

std::string ReproducerCommands::fileName(const ReproducerBuild &build) const {
  return build.name + (isCxxFile(program.sources[build.source]) ? ".cpp" : ".c");
}

std::string ReproducerCommands::include(const std::string &path, ReproducerBuild &build) const {
  if (path.find_first_of("\"\n") != std::string::npos)
    throw model::Unsupported("a path with a quote or a line break cannot be included");
  llvm::StringRef name;
  llvm::StringRef previous;
  for (const llvm::StringRef flag : program.sources[build.source].flags) {
    const llvm::StringRef folder = previous == "-I"         ? flag
                                   : flag.starts_with("-I") ? flag.drop_front(2)
                                                            : "";
    previous = flag;
    if (llvm::StringRef rest = path; !folder.empty() && rest.consume_front(folder.rtrim('/')) &&
                                     rest.consume_front("/") &&
                                     (name.empty() || rest.size() < name.size()))
      name = rest;
  }
  if (name.empty()) {
    name = llvm::sys::path::filename(path);
    build.folders.insert(llvm::sys::path::parent_path(path).str());
  }
  return "#include \"" + name.str() + "\"\n";
}

Arguments ReproducerCommands::ownFlags(const ReproducerBuild &build) const {
  Arguments flags = build.exposure.flags;
  llvm::append_range(flags, flagsOf(program.sources[build.source]));
  for (const std::string &folder : build.folders)
    llvm::append_values(flags, "-iquote", folder);
  if (!build.included.empty() && isCxxFile(program.sources[build.source]))
    flags.emplace_back("-fno-access-control");
  return flags;
}

std::string ReproducerCommands::command(const Arguments &words) const {
  constexpr std::size_t width = 88;
  const char *root = quotedForShell(tree.root()) == tree.root() ? "$src" : "\"$src\"";
  std::string text = "$";
  std::size_t lineStart = 0;
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string quoted = tree.withRootAs(root, *word, quotedForShell);
    if (*word == "-o" && word + 2 == words.end())
      quoted += " " + *++word;
    if (text.size() - lineStart + quoted.size() > width) {
      text += " \\\n   ";
      lineStart = text.size() - 3;
    }
    text += " " + quoted;
  }
  return text + "\n";
}

std::string ReproducerCommands::text(const ReproducerBuild &build) const {
  const model::SourceFile &own = program.sources[build.source];
  std::string text = "$ src=" + quotedForShell(tree.root()) + "\n";
  Arguments last = {isCxxFile(own) ? "g++" : "gcc"};
  llvm::append_range(last, ownFlags(build));
  last.push_back(fileName(build));
  for (const auto &[id, source] : llvm::enumerate(program.sources)) {
    if (build.included.contains(id))
      continue;
    if (source.language == own.language && flagsOf(source) == flagsOf(own) && !source.definesMain) {
      last.push_back(source.path);
      continue;
    }
    Arguments words = {isCxxFile(source) ? "g++" : "gcc"};
    llvm::append_range(words, build.exposure.flags);
    llvm::append_range(words, flagsOf(source));
    if (source.definesMain)
      words.emplace_back("-Dmain=program_main");
    last.push_back(
        fmt::format("{}_{}.o", model::identifierFrom(llvm::sys::path::stem(source.path)), id));
    llvm::append_values(words, "-c", source.path, "-o", last.back());
    text += command(words);
  }
  llvm::append_range(last, build.linkFlags);
  llvm::append_range(last, program.linkFlags);
  // The sources may belong to several programs, which can define the same name.
  if (program.sources.size() > 1)
    last.emplace_back("-zmuldefs");
  if (!isCxxFile(own) && llvm::any_of(program.sources, isCxxFile))
    last.emplace_back("-lstdc++");
  llvm::append_values(last, "-lm", "-o", build.name);
  return text + command(last) +
         command({"ASAN_OPTIONS=" + build.exposure.options, "./" + build.name});
}

std::optional<std::string> ReproducerCommands::firstError(const ReproducerBuild &build,
                                                          const std::string &code) const {
  const bool isCxx = isCxxFile(program.sources[build.source]);
  const auto gcc = llvm::sys::findProgramByName(isCxx ? "g++" : "gcc");
  Arguments words = {gcc ? *gcc : model::llvmTool(isCxx ? "clang++" : "clang"), "-fsyntax-only"};
  llvm::append_range(words, ownFlags(build));
  // It would silence the warnings that the code makes errors.
  std::erase(words, "-w");
  const ToolResult result = runOnText(words, fileName(build), code);
  if (result.succeeded)
    return std::nullopt;
  const llvm::StringRef error = llvm::StringRef(result.text).split("error: ").second;
  return error.empty() ? "the compiler did not finish" : error.split('\n').first.str();
}

std::optional<std::string> ReproducerCommands::errorsOfClang(const ReproducerBuild &build,
                                                             const std::string &code,
                                                             const Arguments &flags) const {
  Arguments words = {
      model::llvmTool(isCxxFile(program.sources[build.source]) ? "clang++" : "clang"),
      "-fsyntax-only"};
  llvm::append_range(words, ownFlags(build));
  llvm::append_range(words, flags);
  llvm::append_values(words, "-ferror-limit=0", "-fno-caret-diagnostics", "-Wno-everything",
                      "-Werror=implicit-function-declaration", "-Werror=implicit-int",
                      "-Werror=int-conversion", "-Werror=incompatible-pointer-types",
                      "-Werror=visibility");
  ToolResult result = runOnText(words, fileName(build), code);
  return result.succeeded ? std::nullopt : std::optional(std::move(result.text));
}

} // namespace rbt::emit
