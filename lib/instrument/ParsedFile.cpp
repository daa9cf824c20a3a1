#include "ParsedFile.h"

#include "rbt/instrument/Instrument.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <clang/Frontend/ASTUnit.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {
namespace {

constexpr llvm::StringLiteral macroSection = "<macros of the specification>";
constexpr std::size_t maxErrors = 10;
constexpr std::size_t maxTextLength = 160;

class ErrorCollector : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override {
    if (level < clang::DiagnosticsEngine::Error || errors.size() >= maxErrors)
      return;
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    model::Place place;
    if (info.getLocation().isValid() && info.hasSourceManager())
      if (const auto where = info.getSourceManager().getPresumedLoc(info.getLocation());
          where.isValid())
        place = {where.getFilename(), where.getLine(), where.getColumn()};
    // A name that the specification mentions may be a macro that is no constant.
    if (place.file != macroSection)
      errors.push_back({model::Severity::Error, place, message.str().str()});
  }

  void throwIfAny(const model::SourceFile &source) {
    if (errors.empty())
      return;
    errors.push_back(
        {model::Severity::Note, {source.path}, "this source does not compile with its flags"});
    throw model::InputError(std::move(errors));
  }

private:
  std::vector<model::Diagnostic> errors;
};

/// Prints the expanded text, and notes each token's origin just before it is printed.
class ExpandAction : public clang::PreprocessorFrontendAction {
public:
  explicit ExpandAction(Expansion &expansion) : expansion(expansion) {}

  void ExecuteAction() override {
    clang::Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.setTokenWatcher([&](const clang::Token &token) {
      if (!token.isAnnotation() && token.isNot(clang::tok::eof))
        note(token, preprocessor.getSourceManager());
    });
    llvm::raw_string_ostream stream(expansion.text);
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = true;
    clang::DoPrintPreprocessedInput(preprocessor, &stream, options);
  }

private:
  void note(const clang::Token &token, const clang::SourceManager &sources) {
    const clang::SourceLocation location = token.getLocation();
    const clang::CharSourceRange whole = sources.getExpansionRange(location);
    const auto [file, begin] = sources.getDecomposedLoc(whole.getBegin());
    TokenOrigin origin{static_cast<std::uint32_t>(expansion.text.size()), fileIndex(file, sources)};
    if (origin.file == model::noId) {
      if (expansion.tokens.empty() || expansion.tokens.back().file != model::noId)
        expansion.tokens.push_back(origin);
      return;
    }
    const unsigned lastLength = clang::Lexer::MeasureTokenLength(
        whole.getEnd(), sources, getCompilerInstance().getLangOpts());
    origin.written = {begin, sources.getFileOffset(whole.getEnd()) + lastLength};
    const auto [spelledIn, at] = sources.getDecomposedSpellingLoc(location);
    if (location.isMacroID() && spelledIn == file && begin <= at && at < origin.written.end)
      origin.argument = {at, at + token.getLength()};
    expansion.tokens.push_back(origin);
  }

  std::uint32_t fileIndex(clang::FileID file, const clang::SourceManager &sources) {
    const auto [known, isNew] = indices.try_emplace(file, model::noId);
    const auto entry = isNew ? sources.getFileEntryRefForID(file) : std::nullopt;
    if (!entry || sources.isInSystemHeader(sources.getLocForStartOfFile(file)))
      return known->second;
    llvm::SmallString<256> path = entry->getName();
    sources.getFileManager().makeAbsolutePath(path);
    llvm::sys::path::remove_dots(path, true);
    UserFile user{path.str().str(), sources.getBufferData(file).str(), {0}};
    for (std::size_t at = 0; (at = user.text.find('\n', at)) != std::string::npos;)
      user.lineStarts.push_back(++at);
    expansion.files.push_back(std::move(user));
    return known->second = expansion.files.size() - 1;
  }

  Expansion &expansion;
  llvm::DenseMap<clang::FileID, std::uint32_t> indices;
};

std::string macroVariables(const std::vector<std::string> &names) {
  std::string text = "\n\n#line 1 \"" + macroSection.str() + "\"\n";
  for (const std::string &name : names)
    text += "#ifdef " + name + "\nstatic const __typeof__(" + name + ") " +
            macroVariablePrefix.str() + name + " = " + name + ";\n#endif\n";
  return text;
}

Expansion expand(const model::SourceFile &source, const std::vector<std::string> &macroNames) {
  const bool isCxx = source.language == model::Language::Cxx;
  std::vector<std::string> command = {model::llvmTool("clang"),
                                      "-E",
                                      "-Wno-everything",
                                      "-resource-dir",
                                      model::clangResourceFolder(),
                                      "-working-directory",
                                      source.directory};
  command.insert(command.end(), source.flags.begin(), source.flags.end());
  command.insert(command.end(), {"-x", isCxx ? "c++" : "c", source.path});

  std::string text = model::readBytes(source.path);
  if (!macroNames.empty())
    text += macroVariables(macroNames);
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(source.path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  const auto disk = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::createPhysicalFileSystem().release());
  disk->pushOverlay(memory);
  const auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk);

  Expansion expansion;
  ErrorCollector errors;
  clang::tooling::ToolInvocation invocation(command, std::make_unique<ExpandAction>(expansion),
                                            files.get());
  invocation.setDiagnosticConsumer(&errors);
  invocation.run();
  errors.throwIfAny(source);
  return expansion;
}

model::Place placeIn(const UserFile &file, std::uint32_t offset) {
  const auto next = std::ranges::upper_bound(file.lineStarts, offset);
  return {file.path, static_cast<std::uint32_t>(next - file.lineStarts.begin()),
          offset - next[-1] + 1};
}

std::string onOneLine(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text.take_front(4 * maxTextLength), words);
  llvm::erase(words, "\\");
  const std::string line = llvm::join(words, " ");
  return line.size() > maxTextLength ? line.substr(0, maxTextLength) + "..." : line;
}

} // namespace

std::vector<std::string> flagsForExpandedText(const model::SourceFile &source) {
  std::vector<std::string> flags = {"-w", "-Wno-everything", "-Ulinux", "-Uunix"};
  for (const std::string &flag : source.flags)
    if (const llvm::StringRef text = flag; text.starts_with("-std") || text.starts_with("-f") ||
                                           text.starts_with("-m") || text == "-ansi")
      flags.push_back(flag);
  flags.insert(flags.end(), {"-x", source.language == model::Language::Cxx ? "c++" : "c"});
  return flags;
}

ParsedFile::ParsedFile(const model::SourceFile &source, const std::vector<std::string> &macroNames)
    : expansion(expand(source, macroNames)), programSize(expansion.text.size()) {
  if (const std::size_t marker = expansion.text.find(macroSection); marker != std::string::npos)
    programSize = expansion.text.rfind('\n', marker) + 1;
  ErrorCollector errors;
  unit = clang::tooling::buildASTFromCodeWithArgs(
      expansion.text, flagsForExpandedText(source), "expanded", "clang",
      std::make_shared<clang::PCHContainerOperations>(),
      clang::tooling::getClangStripDependencyFileAdjuster(), {}, &errors);
  errors.throwIfAny(source);
  if (!unit)
    throw model::InputError({source.path}, "Clang cannot parse this source with its flags");
  unit->getDiagnostics().setClient(new clang::IgnoringDiagConsumer);
}

ParsedFile::~ParsedFile() = default;

clang::ASTContext &ParsedFile::context() const { return unit->getASTContext(); }

std::uint32_t ParsedFile::offsetOf(clang::SourceLocation location) const {
  const clang::SourceManager &sources = unit->getSourceManager();
  return sources.getFileOffset(sources.getFileLoc(location));
}

TextRange ParsedFile::rangeOf(clang::SourceRange tokens) const {
  const unsigned last = clang::Lexer::MeasureTokenLength(tokens.getEnd(), unit->getSourceManager(),
                                                         unit->getLangOpts());
  return {offsetOf(tokens.getBegin()), offsetOf(tokens.getEnd()) + last};
}

std::size_t ParsedFile::tokenAt(std::uint32_t offset) const {
  const auto next = std::ranges::upper_bound(expansion.tokens, offset, {}, &TokenOrigin::printedAt);
  return next == expansion.tokens.begin() ? 0 : next - expansion.tokens.begin() - 1;
}

bool ParsedFile::isUserCode(clang::SourceLocation location) const {
  return location.isValid() && !expansion.tokens.empty() &&
         unit->getSourceManager().isWrittenInMainFile(location) &&
         expansion.tokens[tokenAt(offsetOf(location))].file != model::noId;
}

Written ParsedFile::written(TextRange range) const {
  const std::vector<TokenOrigin> &tokens = expansion.tokens;
  const std::size_t first = tokenAt(range.begin);
  const std::size_t last = tokenAt(range.end - 1);
  const std::string expandedText = onOneLine(expanded().slice(range.begin, range.end));
  if (tokens[first].file == model::noId)
    return {{}, {}, expandedText};
  const UserFile &file = expansion.files[tokens[first].file];
  const bool inArgument = tokens[first].written == tokens[last].written &&
                          std::all_of(&tokens[first], &tokens[last] + 1,
                                      [](const TokenOrigin &token) { return token.argument; });
  const std::uint32_t begin =
      inArgument ? tokens[first].argument->begin : tokens[first].written.begin;
  const std::uint32_t end = inArgument ? tokens[last].argument->end : tokens[last].written.end;
  const bool contiguous = tokens[first].file == tokens[last].file && begin < end;
  const bool cutsMacro =
      (first > 0 && tokens[first - 1].written == tokens[first].written) ||
      (last + 1 < tokens.size() && tokens[last + 1].written == tokens[last].written);
  const bool asWritten = contiguous && (inArgument || !cutsMacro);
  return {placeIn(file, begin), placeIn(file, contiguous ? end : begin),
          asWritten ? onOneLine(llvm::StringRef(file.text).slice(begin, end)) : expandedText};
}

model::Place ParsedFile::placeOf(clang::SourceLocation location) const {
  if (!isUserCode(location))
    return {};
  const TokenOrigin &token = expansion.tokens[tokenAt(offsetOf(location))];
  return placeIn(expansion.files[token.file], token.written.begin);
}

std::string ParsedFile::bodyKey(const clang::FunctionDecl &function) const {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const clang::FunctionDecl &text = pattern ? *pattern : function;
  return text.getQualifiedNameAsString() + "@" + model::toString(placeOf(text.getLocation()));
}

} // namespace rbt::instrument
