#include "parse/Expansion.h"

#include "parse/Errors.h"
#include "parse/Macros.h"
#include "parse/OwnMacros.h"
#include "rbt/instrument/Instrument.h"
#include "rbt/model/Installation.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

namespace rbt::instrument {
namespace {

/// What follows "/*@" or "//@", with the `@` that decorate its lines made blanks.
std::string annotationText(llvm::StringRef comment) {
  const bool isBlock = comment.starts_with("/*");
  std::string text = (isBlock ? comment.drop_back(2).rtrim('@') : comment).substr(3).str();
  std::erase(text, '\r');
  bool startsLine = true;
  for (char &character : text) {
    if (startsLine && character == '@')
      character = ' ';
    startsLine = character == '\n' || (startsLine && (character == ' ' || character == '\t'));
  }
  return text;
}

class TimeOfBuildWatcher : public clang::PPCallbacks {
public:
  explicit TimeOfBuildWatcher(Expansion &expansion) : expansion(expansion) {}

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &macro,
                    clang::SourceRange, const clang::MacroArgs *) override {
    if (macro.getMacroInfo()->isBuiltinMacro() &&
        llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                           name.getIdentifierInfo()->getName()))
      expansion.timesOfBuild.push_back(expansion.text.size());
  }

private:
  Expansion &expansion;
};

std::string pathOf(clang::FileEntryRef file, const clang::SourceManager &sources) {
  llvm::SmallString<256> path = file.getName();
  sources.getFileManager().makeAbsolutePath(path);
  llvm::sys::path::remove_dots(path, true);
  return path.str().str();
}

/// It also sees the directives that a header's guard makes void.
class InclusionWatcher : public clang::PPCallbacks {
public:
  InclusionWatcher(Expansion &expansion, const clang::SourceManager &sources)
      : expansion(expansion), sources(sources) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef included,
                          llvm::StringRef, llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    const auto includer = sources.getFileEntryRefForID(sources.getFileID(hash));
    if (includer && included && kind == clang::SrcMgr::C_User)
      expansion.inclusions[pathOf(*includer, sources)].insert(pathOf(*included, sources));
  }

private:
  Expansion &expansion;
  const clang::SourceManager &sources;
};

/// Prints the expanded text, and notes each token's origin just before it is printed.
class ExpandAction : public clang::PreprocessorFrontendAction, clang::CommentHandler {
public:
  ExpandAction(Expansion &expansion, const std::vector<std::string> &macroNames,
               const MacroChanges &changes, const std::vector<std::string> &folders)
      : expansion(expansion), macroNames(macroNames), changes(changes), folders(folders) {}

  void ExecuteAction() override {
    clang::Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.setTokenWatcher([&](const clang::Token &token) {
      if (!token.isAnnotation() && token.isNot(clang::tok::eof))
        note(token, preprocessor.getSourceManager());
    });
    preprocessor.addCommentHandler(this);
    preprocessor.addPPCallbacks(std::make_unique<TimeOfBuildWatcher>(expansion));
    preprocessor.addPPCallbacks(
        std::make_unique<InclusionWatcher>(expansion, preprocessor.getSourceManager()));
    applyInUserFiles(preprocessor, changes, folders, expansion.changedMacros);
    llvm::raw_string_ostream stream(expansion.text);
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = true;
    clang::DoPrintPreprocessedInput(preprocessor, &stream, options);
    preprocessor.removeCommentHandler(this);
    for (const std::string &name : macroNames)
      if (std::string value = expandMacros(name, preprocessor); value != name)
        expansion.macros[name] = std::move(value);
  }

private:
  bool HandleComment(clang::Preprocessor &preprocessor, clang::SourceRange range) override {
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    const auto [id, begin] = sources.getDecomposedLoc(range.getBegin());
    const llvm::StringRef comment =
        sources.getBufferData(id).slice(begin, sources.getFileOffset(range.getEnd()));
    // Doxygen brackets groups with "@{" and "@}".
    const llvm::StringRef start = comment.substr(2, 2);
    if (start.starts_with("@") && start != "@{" && start != "@}")
      if (const std::uint32_t file = fileIndex(id, sources); file != model::noId)
        addAnnotation(comment, expansion.files[file].placeAt(begin + 3), preprocessor);
    return false;
  }

  void addAnnotation(llvm::StringRef comment, const model::Place &place,
                     const clang::Preprocessor &preprocessor) {
    const bool isLine = comment.starts_with("//");
    const bool continues = isLine && place.file == lastLineComment.file &&
                           place.line == lastLineComment.line + 1 &&
                           expansion.comments.back().nextToken == expansion.tokens.size();
    lastLineComment = isLine ? place : model::Place();
    if (!continues)
      expansion.comments.push_back({{.place = place}, expansion.tokens.size()});
    model::Annotation &annotation = expansion.comments.back().annotation;
    const std::string text =
        (continues ? "\n" + std::string(place.column - 1, ' ') : "") + annotationText(comment);
    annotation.text += text;
    annotation.expanded += expandMacros(text, preprocessor);
  }

  void note(const clang::Token &token, const clang::SourceManager &sources) {
    const clang::SourceLocation location = token.getLocation();
    const clang::CharSourceRange whole = sources.getExpansionRange(location);
    const auto [file, begin] = sources.getDecomposedLoc(whole.getBegin());
    std::vector<TokenOrigin> &tokens = expansion.tokens;
    TokenOrigin origin{static_cast<std::uint32_t>(expansion.text.size()), fileIndex(file, sources)};
    const bool sameFile = !tokens.empty() && tokens.back().file == origin.file;
    if (origin.file == model::noId && sameFile)
      return;
    origin.written = {begin, begin + token.getLength()};
    if (origin.file != model::noId)
      origin.spelling = getCompilerInstance().getPreprocessor().getSpelling(token);
    if (location.isMacroID()) {
      origin.written.end = sources.getFileOffset(whole.getEnd()) +
                           clang::Lexer::MeasureTokenLength(whole.getEnd(), sources,
                                                            getCompilerInstance().getLangOpts());
      if (sameFile && tokens.back().written.begin == begin)
        origin.ordinal = tokens.back().ordinal + 1;
      origin.fromSystemMacro = sources.isInSystemMacro(location);
      const auto [spelledIn, at] = sources.getDecomposedSpellingLoc(location);
      if (spelledIn == file && begin <= at && at < origin.written.end)
        origin.argument = {at, at + token.getLength()};
    }
    tokens.push_back(origin);
  }

  std::uint32_t fileIndex(clang::FileID file, const clang::SourceManager &sources) {
    const auto [known, isNew] = indices.try_emplace(file, model::noId);
    const auto entry = isNew ? sources.getFileEntryRefForID(file) : std::nullopt;
    if (!entry || sources.isInSystemHeader(sources.getLocForStartOfFile(file)))
      return known->second;
    const llvm::StringRef text = sources.getBufferData(file);
    UserFile user{
        pathOf(*entry, sources), {text.starts_with("\xEF\xBB\xBF") ? 3U : 0U}, text.str()};
    for (std::size_t at = 0; (at = text.find('\n', at)) != llvm::StringRef::npos;)
      user.lineStarts.push_back(++at);
    expansion.files.push_back(std::move(user));
    return known->second = expansion.files.size() - 1;
  }

  Expansion &expansion;
  const std::vector<std::string> &macroNames;
  const MacroChanges &changes;
  const std::vector<std::string> &folders;
  llvm::DenseMap<clang::FileID, std::uint32_t> indices;
  model::Place lastLineComment;
};

} // namespace

model::Place UserFile::placeAt(std::uint32_t offset) const {
  const auto next = std::upper_bound(lineStarts.begin() + 1, lineStarts.end(), offset);
  return {path, static_cast<std::uint32_t>(next - lineStarts.begin()), offset - next[-1] + 1};
}

std::string UserFile::line(std::uint32_t number) const {
  return llvm::StringRef(text).substr(lineStarts[number - 1]).split('\n').first.rtrim('\r').str();
}

std::size_t Expansion::tokenAt(std::uint32_t offset) const {
  const auto next = std::ranges::upper_bound(tokens, offset, {}, &TokenOrigin::printedAt);
  return next == tokens.begin() ? 0 : next - tokens.begin() - 1;
}

std::vector<std::string> flagsForSourceText(const model::SourceFile &source) {
  // Only gcc can compile its own headers, and Clang's stand in for them.
  static const llvm::Regex gccHeaders(
      "^-(I|isystem)/(.*/)?lib(64)?/gcc(-cross)?/[^/]+/[^/]+/include(-fixed)?$");
  std::vector<std::string> flags;
  for (llvm::StringRef flag : source.flags) {
    flags.push_back(gccHeaders.match(flag) ? "-isystem" + model::clangResourceFolder() + "/include"
                                           : flag.str());
    // gcc brings its own C++ library to a sysroot that has none.
    if (flag.consume_front("--sysroot=") && !llvm::sys::fs::exists(flag + "/usr/include/c++"))
      flags.emplace_back("--gcc-toolchain=/usr");
  }
  llvm::append_values(flags, "-x", source.language == model::Language::Cxx ? "c++" : "c");
  return flags;
}

Expansion expand(const model::SourceFile &source, const std::vector<std::string> &macroNames,
                 const MacroChanges &changes, const std::vector<std::string> &folders) {
  std::vector<std::string> command = {model::llvmTool("clang"), "-E",
                                      "-resource-dir",          model::clangResourceFolder(),
                                      "-working-directory",     source.directory};
  llvm::append_range(command, flagsForSourceText(source));
  llvm::append_range(command, flagsCarrying(changes));
  llvm::append_values(command, "-w", "-Wno-everything", source.path);
  // A file system of its own has its own working directory, so that files can be read in parallel.
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(
      clang::FileSystemOptions(), llvm::vfs::createPhysicalFileSystem().release());
  Expansion expansion{.mainFile = source.path,
                      .changedMacros = macrosMentioned(llvm::join(source.flags, " "), changes)};
  ErrorCollector errors;
  clang::tooling::ToolInvocation invocation(
      command, std::make_unique<ExpandAction>(expansion, macroNames, changes, folders),
      files.get());
  invocation.setDiagnosticConsumer(&errors);
  invocation.run();
  expansion.errors = errors.diagnostics(source);
  return expansion;
}

std::uint32_t Expansion::startOf(std::size_t token) const {
  if (token >= tokens.size())
    return UINT32_MAX;
  llvm::StringRef rest = llvm::StringRef(text).substr(tokens[token].printedAt).ltrim();
  while (rest.starts_with("#"))
    rest = rest.split('\n').second.ltrim();
  return text.size() - rest.size();
}

} // namespace rbt::instrument
