#include "parse/ParsedFile.h"

#include "parse/Errors.h"
#include "rbt/instrument/Instrument.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Lex/Lexer.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::instrument {
namespace {

constexpr std::size_t maxTextLength = 160;

std::string macroVariables(const Expansion &expansion) {
  std::string text;
  for (const auto &[name, value] : expansion.macros)
    if (value.find_first_of("{};") == std::string::npos)
      text += fmt::format("\nstatic const __auto_type {}{} = ({});", macroVariablePrefix.str(),
                          name, value);
  return text;
}

std::unique_ptr<clang::ASTUnit> parseText(const model::SourceFile &source, const std::string &text,
                                          ErrorCollector &errors) {
  std::vector<std::string> flags = flagsForExpandedText(source);
  flags.emplace_back("-ferror-limit=0");
  std::unique_ptr<clang::ASTUnit> unit = clang::tooling::buildASTFromCodeWithArgs(
      text, flags, "expanded", "clang", std::make_shared<clang::PCHContainerOperations>(),
      clang::tooling::getClangStripDependencyFileAdjuster(), {}, &errors);
  if (unit)
    unit->getDiagnostics().setClient(new clang::IgnoringDiagConsumer);
  return unit;
}

void pointAtUsersText(ErrorCollector::Error &error, const Expansion &expansion) {
  if (!error.offset || expansion.tokens.empty())
    return;
  const TokenOrigin &token = expansion.tokens[expansion.tokenAt(*error.offset)];
  if (token.file == model::noId)
    return;
  const UserFile &file = expansion.files[token.file];
  error.diagnostic.place = file.placeAt(token.argument.value_or(token.written).begin);
  error.diagnostic.sourceLine = file.line(error.diagnostic.place.line);
}

/// Without directives, line breaks and runs of blanks.
std::string onOneLine(llvm::StringRef text) {
  std::string line;
  for (llvm::StringRef rest = text; !rest.empty() && line.size() <= maxTextLength;) {
    const auto [first, later] = rest.split('\n');
    rest = later;
    const llvm::StringRef part = first.trim().take_front(2 * maxTextLength).rtrim("\\ \t");
    if (part.empty() || part.starts_with("#"))
      continue;
    llvm::SmallVector<llvm::StringRef> words;
    if (part.contains('"') || part.contains('\''))
      words.push_back(part);
    else
      llvm::SplitString(part, words);
    line += (line.empty() ? "" : " ") + llvm::join(words, " ");
  }
  if (line.size() <= maxTextLength)
    return line;
  std::size_t length = maxTextLength;
  while (length > 0 && (line[length] & 0xC0) == 0x80)
    --length;
  return line.substr(0, length) + "...";
}

/// Whether the tokens, which one macro invocation gave, were written just so in its arguments.
bool areOneArgument(llvm::ArrayRef<TokenOrigin> tokens, const UserFile &file) {
  std::optional<std::uint32_t> end;
  for (const TokenOrigin &token : tokens) {
    if (!token.argument)
      return false;
    if (end && (*end > token.argument->begin ||
                !llvm::StringRef(file.text).slice(*end, token.argument->begin).trim().empty()))
      return false;
    end = token.argument->end;
  }
  return true;
}

/// The statement whose end is also the end of this one.
const clang::Stmt *lastPartOf(const clang::Stmt *statement) {
  if (!llvm::isa<clang::IfStmt, clang::SwitchStmt, clang::WhileStmt, clang::ForStmt,
                 clang::CXXForRangeStmt, clang::SwitchCase, clang::LabelStmt,
                 clang::AttributedStmt>(statement))
    return statement;
  const clang::Stmt *last = nullptr;
  for (const clang::Stmt *child : statement->children())
    last = child ? child : last;
  return lastPartOf(last);
}

/// Probes use up some of what one of the compiler's limits allows.
void raiseLimit(std::vector<std::string> &flags, llvm::StringRef option, std::uint64_t limit,
                unsigned factor) {
  for (llvm::StringRef flag : flags)
    if (flag.consume_front(option))
      flag.getAsInteger(10, limit);
  flags.push_back(option.str() +
                  std::to_string(std::min<std::uint64_t>(limit * factor, INT32_MAX)));
}

} // namespace

std::vector<std::string> flagsForExpandedText(const model::SourceFile &source) {
  std::vector<std::string> flags = {"-w", "-Wno-everything", "-Ulinux", "-Uunix"};
  for (std::size_t i = 0; i < source.flags.size(); ++i) {
    const llvm::StringRef flag = source.flags[i];
    if (flag == "-mllvm" || flag == "-Xclang")
      ++i;
    else if (flag.starts_with("-std") || flag.starts_with("--std=") || flag.starts_with("-f") ||
             flag.starts_with("-m") || flag.starts_with("-O") || flag == "-ansi")
      flags.push_back(flag.str());
  }
  // Contracts compute with 128 bits.
  if (is32Bit(source))
    flags.emplace_back("-fforce-enable-int128");
  raiseLimit(flags, "-fbracket-depth=", 256, 8);
  raiseLimit(flags, "-fconstexpr-depth=", 512, 2);
  raiseLimit(flags, "-fconstexpr-steps=", 1 << 20, 16);
  flags.insert(flags.end(), {"-x", source.language == model::Language::Cxx ? "c++" : "c"});
  return flags;
}

ParsedFile::ParsedFile(const model::SourceFile &source, const Expansion &expansion)
    : expansion(expansion),
      definesShifts(llvm::is_contained(source.flags, model::definedShiftsFlag)) {
  if (!expansion.errors.empty())
    throw model::InputError(expansion.errors);
  ErrorCollector collected;
  const std::string text = expansion.text + macroVariables(expansion) + "\n;";
  unit = parseText(source, text, collected);
  // A macro need not be a constant, but an error at the very end is a brace left open.
  std::erase_if(collected.errors, [&](const ErrorCollector::Error &error) {
    return error.offset > expansion.text.size() && error.offset < text.size() - 1;
  });
  for (ErrorCollector::Error &error : collected.errors)
    pointAtUsersText(error, expansion);
  if (!collected.errors.empty())
    throw model::InputError(collected.diagnostics(source));
  if (!unit)
    throw model::InputError({source.path}, "Clang cannot parse this source with its flags");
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
  const TextRange range{offsetOf(tokens.getBegin()), offsetOf(tokens.getEnd()) + last};
  const std::optional<TextRange> atBegin = foldAround(range.begin);
  const std::optional<TextRange> atEnd = foldAround(range.end);
  return atBegin == atEnd ? range
                          : TextRange{atBegin.value_or(range).begin, atEnd.value_or(range).end};
}

TextRange ParsedFile::outerRangeOf(clang::SourceRange tokens) const {
  const TextRange range = rangeOf(tokens);
  return foldAround(range.begin).value_or(range);
}

void ParsedFile::noteFolds(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const clang::FunctionDecl &text = pattern ? *pattern : function;
  if (!isCxx() || !searchedForFolds.insert(&text).second)
    return;
  if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&text))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      noteFoldsIn(initializer->getInit(), std::nullopt);
  noteFoldsIn(text.getBody(), std::nullopt);
}

void ParsedFile::noteFoldsIn(const clang::Stmt *text, std::optional<TextRange> around) {
  if (!text)
    return;
  const auto *fold = llvm::dyn_cast<clang::CXXFoldExpr>(text);
  if (around ? llvm::isa<clang::CompoundStmt>(text) : fold && fold->getLParenLoc().isValid()) {
    const TextRange range{offsetOf(text->getBeginLoc()), offsetOf(text->getEndLoc()) + 1};
    folds[range.end] = around;
    folds[range.begin + 1] = around = around ? std::nullopt : std::optional(range);
  }
  for (const clang::Stmt *child : text->children())
    noteFoldsIn(child, around);
}

std::optional<TextRange> ParsedFile::foldAround(std::uint32_t offset) const {
  return std::prev(folds.upper_bound(offset))->second;
}

TextRange ParsedFile::extentOf(const clang::Stmt &statement) const {
  const clang::Stmt &last = *lastPartOf(&statement);
  const TextRange ending = outerRangeOf(last.getSourceRange());
  TextRange extent{outerRangeOf(statement.getBeginLoc()).begin, ending.end};
  if (const auto *loop = llvm::dyn_cast<clang::DoStmt>(&last)) {
    extent.end = after(clang::tok::semi, offsetOf(loop->getWhileLoc()));
  } else if (!llvm::isa<clang::CompoundStmt, clang::CXXTryStmt, clang::NullStmt>(last)) {
    extent.end = after(clang::tok::semi, ending.begin);
  } else if (llvm::isa<clang::CompoundStmt>(last) && expansion.text[ending.begin] != '{') {
    // What `if constexpr` discards becomes an empty block with the range of the statement.
    const auto next = clang::Lexer::findNextToken(last.getEndLoc(), unit->getSourceManager(),
                                                  unit->getLangOpts());
    if (next && next->is(clang::tok::semi) && expansion.text[ending.end - 1] != ';')
      extent.end = offsetOf(next->getEndLoc());
  }
  // Nothing can be inserted on a directive's line.
  while (llvm::isa<clang::AttributedStmt>(statement)) {
    const std::size_t endOfLineBefore = expansion.text.rfind('\n', extent.begin - 1);
    if (expansion.text[endOfLineBefore + 1] != '#')
      break;
    extent.begin = endOfLineBefore;
  }
  return extent;
}

std::uint32_t ParsedFile::after(clang::tok::TokenKind kind, std::uint32_t offset) const {
  const clang::SourceManager &sources = unit->getSourceManager();
  const llvm::StringRef text = sources.getBufferData(sources.getMainFileID());
  clang::Lexer lexer(sources.getLocForStartOfFile(sources.getMainFileID()), unit->getLangOpts(),
                     text.begin(), text.begin() + offset, text.end());
  clang::Token token;
  for (int depth = 0; !lexer.LexFromRawLexer(token) && (depth > 0 || token.isNot(kind));)
    depth += int{token.isOneOf(clang::tok::l_paren, clang::tok::l_square, clang::tok::l_brace)} -
             int{token.isOneOf(clang::tok::r_paren, clang::tok::r_square, clang::tok::r_brace)};
  return offsetOf(token.getEndLoc());
}

const TokenOrigin &ParsedFile::originOf(std::uint32_t offset) const {
  return expansion.tokens[expansion.tokenAt(offset)];
}

bool ParsedFile::isUserCode(clang::SourceLocation location) const {
  const clang::SourceManager &sources = unit->getSourceManager();
  return location.isValid() && !expansion.tokens.empty() &&
         sources.isWrittenInMainFile(sources.getFileLoc(location)) &&
         originOf(offsetOf(location)).file != model::noId;
}

Written ParsedFile::written(TextRange range) const {
  const TokenOrigin &first = originOf(range.begin);
  const TokenOrigin &last = originOf(range.end - 1);
  const llvm::StringRef expanded = llvm::StringRef(expansion.text).slice(range.begin, range.end);
  if (first.file == model::noId)
    return {{}, {}, onOneLine(expanded)};
  const UserFile &file = expansion.files[first.file];
  const bool inArgument =
      first.written == last.written && areOneArgument({&first, &last + 1}, file);
  const std::uint32_t begin = inArgument ? first.argument->begin : first.written.begin;
  const std::uint32_t end = inArgument ? last.argument->end : last.written.end;
  const bool contiguous = first.file == last.file && begin < end;
  const bool cutsMacro =
      first.ordinal > 0 || (&last != &expansion.tokens.back() && (&last)[1].ordinal > 0);
  const bool asWritten = contiguous && (inArgument || !cutsMacro);
  return {file.placeAt(begin), file.placeAt(contiguous ? end : begin),
          onOneLine(asWritten ? llvm::StringRef(file.text).slice(begin, end) : expanded)};
}

model::Place ParsedFile::placeOf(clang::SourceLocation location) const {
  if (!isUserCode(location))
    return {};
  const TokenOrigin &token = originOf(offsetOf(location));
  return expansion.files[token.file].placeAt(token.written.begin);
}

std::string ParsedFile::identityOf(std::uint32_t offset) const {
  const TokenOrigin &token = originOf(offset);
  return fmt::format("{}+{}", token.written.begin, token.ordinal);
}

std::string ParsedFile::bodyKey(const clang::FunctionDecl &function) const {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const clang::SourceLocation name = (pattern ? *pattern : function).getLocation();
  const std::uint32_t ordinal = originOf(offsetOf(name)).ordinal;
  return fmt::format("{}@{}{}", bodyName(function), model::toString(placeOf(name)),
                     ordinal == 0 ? "" : fmt::format("+{}", ordinal));
}

std::string bodyName(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  clang::PrintingPolicy policy = function.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  (pattern ? *pattern : function).printQualifiedName(stream, policy);
  return name;
}

} // namespace rbt::instrument
