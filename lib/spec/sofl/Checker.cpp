#include "Checker.h"

#include "Parser.h"
#include "rbt/model/Files.h"
#include "rbt/spec/SourceLines.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <filesystem>

#include <llvm/ADT/StringExtras.h>

namespace rbt::spec {
namespace {

constexpr std::size_t maxFileBytes = std::size_t{4} << 20;
constexpr std::size_t maxShownLine = 400;

void requireModestSize(const std::string &path, std::uintmax_t bytes) {
  if (bytes > maxFileBytes)
    throw model::InputError({path}, "a specification file may have at most 4 MiB");
}

} // namespace

void sofl::addFiles(const std::vector<model::SpecificationFile> &files,
                    const model::Program *program, Specification &specification) {
  Problems problems(files);
  syntax::Document document;
  for (const model::SpecificationFile &file : files)
    Parser(file, problems, document).parseFile();
  const bool isWellFormed = problems.errorCount() == 0;
  // A declaration that could not be parsed is missing, and every use of it would be reported.
  if (!isWellFormed && document.hasLostDefinitions)
    problems.throwErrors();

  Context context(document, program, specification, problems);
  checkDefinitions(context);
  checkProcesses(context);
  if (isWellFormed) {
    checkRefinements(context);
    checkTactics(context);
    checkSeeds(context);
    checkSequences(context);
  }
  problems.throwErrors();
  specification.warnings = std::move(problems.warnings);
}

std::vector<model::SpecificationFile> readFiles(const std::vector<std::string> &paths) {
  namespace fs = std::filesystem;
  std::vector<model::SpecificationFile> files;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path &path) {
    std::error_code unknown;
    if (!seen.insert(fs::weakly_canonical(path, unknown)).second && !unknown)
      return;
    if (const std::uintmax_t bytes = fs::file_size(path, unknown); !unknown)
      requireModestSize(path, bytes);
    files.push_back({path, model::readText(path)});
  };
  std::ranges::for_each(paths, add);

  sofl::Problems missing(files);
  for (std::size_t index = 0; index < files.size(); ++index) {
    // Mistakes of syntax are reported when the files are built, along with the others.
    sofl::Problems syntaxErrors(files);
    sofl::syntax::Document document;
    sofl::Parser(files[index], syntaxErrors, document).parseFile();
    const fs::path folder = fs::path(files[index].path).parent_path();
    for (const sofl::syntax::Name &import : document.imports) {
      std::error_code unknown;
      if (const fs::path path = folder / import.text; fs::is_regular_file(path, unknown))
        add(path);
      else
        missing.error(import.place, "import", "there is no file '" + path.string() + "' to import");
    }
  }
  missing.throwErrors();
  return files;
}

std::string sourceLineAt(const std::vector<model::SpecificationFile> &files,
                         const model::Place &place) {
  const auto file = std::ranges::find(files, place.file, &model::SpecificationFile::path);
  if (file == files.end() || place.line == 0)
    return "";
  llvm::StringRef rest = file->text;
  for (std::uint32_t line = 1; line < place.line; ++line)
    rest = rest.split('\n').second;
  const llvm::StringRef line = rest.split('\n').first;
  const auto isControl = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
  return line.size() <= maxShownLine && std::ranges::none_of(line, isControl) ? line.str() : "";
}

static llvm::SmallVector<llvm::StringRef> wordsOf(llvm::StringRef code) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(code, words, " \t\r\n!%&()*+,-./:;<=>?[]^{|}~");
  return words;
}

std::set<std::string> mentionedNames(const std::vector<model::SpecificationFile> &files) {
  std::set<std::string> names;
  sofl::Problems problems(files);
  for (const model::SpecificationFile &file : files)
    for (const sofl::Token &token : sofl::tokenize(file, problems))
      if (token.kind == sofl::TokenKind::Word || token.kind == sofl::TokenKind::QuotedName)
        names.insert(token.value);
      else if (token.kind == sofl::TokenKind::Code)
        for (const llvm::StringRef word : wordsOf(token.value))
          names.insert(word.str());
  return names;
}

} // namespace rbt::spec
