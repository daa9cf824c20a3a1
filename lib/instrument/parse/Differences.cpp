#include "parse/Differences.h"

#include <clang/Basic/CharInfo.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>

namespace rbt::instrument {
namespace {

using Spellings = std::vector<llvm::StringRef>;

/// One spelling for each keyword, and none for those that are only hints.
llvm::StringRef plainSpelling(llvm::StringRef word) {
  return llvm::StringSwitch<llvm::StringRef>(word)
      .Cases("__extension__", "inline", "__inline", "__inline__", "_Noreturn", "register", "")
      .Cases("restrict", "__restrict", "__restrict__", "_Nullable", "_Nonnull", "")
      .Cases("__thread", "_Thread_local", "thread_local")
      .Cases("__typeof", "__typeof__", "typeof")
      .Cases("__asm", "__asm__", "asm")
      .Cases("__alignof", "__alignof__", "_Alignof", "alignof")
      .Cases("__volatile", "__volatile__", "volatile")
      .Cases("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__func__")
      .Default(word);
}

bool isAttributeOfMeaning(const TokenOrigin &token) {
  static const llvm::StringSet<> names = {"alias",
                                          "aligned",
                                          "cleanup",
                                          "constructor",
                                          "destructor",
                                          "ifunc",
                                          "mode",
                                          "ext_vector_type",
                                          "init_priority",
                                          "ms_struct",
                                          "packed",
                                          "vector_size",
                                          "no_unique_address",
                                          "weak",
                                          "scalar_storage_order",
                                          "weakref",
                                          "transparent_union"};
  return names.contains(llvm::StringRef(token.spelling).trim('_'));
}

/// How many tokens at the front are an attribute, assertion or builtin that computes nothing.
std::size_t lengthOfHint(llvm::ArrayRef<TokenOrigin> tokens) {
  const bool isList = tokens.size() > 1 && tokens[0].spelling == "[" && tokens[1].spelling == "[";
  if (!isList &&
      !llvm::is_contained({"__attribute__", "__attribute", "_Static_assert", "static_assert",
                           "__builtin_prefetch", "__builtin_assume", "__builtin_unreachable"},
                          tokens.front().spelling))
    return 0;
  int depth = 0;
  for (std::size_t at = isList ? 0 : 1; at < tokens.size(); ++at) {
    const std::string &word = tokens[at].spelling;
    depth += int{word == "(" || word == "["} - int{word == ")" || word == "]"};
    if (depth <= 0)
      return llvm::any_of(tokens.take_front(at), isAttributeOfMeaning) ? 0 : at + 1;
  }
  return 0;
}

/// What a token or a macro invocation of a user's file became.
struct Outcome {
  Spellings words;
  std::vector<std::size_t> tokens;

  bool isIdle() const {
    return words.size() > 1 &&
           llvm::is_contained({"(void)0", "((void)0)", "do{}while(0)", "do{}while(false)"},
                              llvm::join(words, ""));
  }
  std::set<llvm::StringRef> builtins() const {
    std::set<llvm::StringRef> found;
    for (const llvm::StringRef word : words)
      if (word.starts_with("__builtin_"))
        found.insert(word);
    return found;
  }
  std::set<llvm::StringRef> usersNames() const {
    static const llvm::StringSet<> keywords = {
        "void",   "char",   "short",   "int", "long",  "signed", "unsigned", "float", "double",
        "sizeof", "typeof", "alignof", "do",  "while", "if",     "else",     "const"};
    std::set<llvm::StringRef> found;
    for (const llvm::StringRef word : words)
      if (clang::isValidAsciiIdentifier(word) && !word.starts_with("_") && !keywords.contains(word))
        found.insert(word);
    return found;
  }
};

bool meanTheSame(const Outcome &one, const Outcome &other) {
  return one.words == other.words ||
         (one.builtins() != other.builtins() && one.usersNames() == other.usersNames());
}

/// By the file and the offset at which they were written.
using Outcomes = std::map<std::pair<llvm::StringRef, std::uint32_t>, Outcome>;

Outcomes outcomesOf(const Expansion &expansion) {
  Outcomes outcomes;
  const llvm::ArrayRef<TokenOrigin> tokens = expansion.tokens;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const TokenOrigin &token = tokens[at];
    if (const std::size_t length = lengthOfHint(tokens.drop_front(at)); length > 0) {
      at += length - 1;
    } else if (const llvm::StringRef word = plainSpelling(token.spelling); !word.empty()) {
      Outcome &outcome = outcomes[{expansion.files[token.file].path, token.written.begin}];
      outcome.words.push_back(word);
      outcome.tokens.push_back(at);
    }
  }
  std::erase_if(outcomes, [](const auto &entry) { return entry.second.isIdle(); });
  return outcomes;
}

/// For each token that counts, its outcome.
std::map<std::size_t, Outcomes::const_iterator> inOrder(const Outcomes &outcomes) {
  std::map<std::size_t, Outcomes::const_iterator> order;
  for (auto outcome = outcomes.begin(); outcome != outcomes.end(); ++outcome)
    for (const std::size_t token : outcome->second.tokens)
      order.emplace(token, outcome);
  return order;
}

/// Drops each semicolon that ends nothing, such as the one that an attribute has left.
void dropEmptyStatements(const Expansion &expansion, Outcomes &outcomes) {
  llvm::StringRef previous = ";";
  int parentheses = 0;
  std::vector<Outcomes::key_type> empty;
  for (const auto &[token, outcome] : inOrder(outcomes)) {
    const llvm::StringRef word = expansion.tokens[token].spelling;
    parentheses += int{word == "("} - int{word == ")"};
    if (word == ";" && parentheses == 0 && outcome->second.words.size() == 1 &&
        llvm::is_contained({";", "{", "}", ":"}, previous))
      empty.push_back(outcome->first);
    previous = word;
  }
  for (const Outcomes::key_type &key : empty)
    outcomes.erase(key);
}

Spellings packingOf(const Expansion &expansion) {
  Spellings pragmas;
  for (const llvm::StringRef line : llvm::split(expansion.text, '\n'))
    if (line.starts_with("#pragma pack"))
      pragmas.push_back(line);
  return pragmas;
}

bool opensRecord(llvm::StringRef word) {
  return word == "struct" || word == "union" || word == "class";
}

void noteExtensions(const Outcomes &own, const Outcomes &others, const Expansion &expansion,
                    Differences &differences) {
  std::size_t last = 0;
  llvm::StringRef extra;
  for (const auto &[token, outcome] : inOrder(others)) {
    const auto shared = own.find(outcome->first);
    if (shared == own.end()) {
      differences.extended.insert(last);
      extra = expansion.tokens[token].spelling;
      continue;
    }
    // What is no whole declaration, such as `unsigned`, belongs to what follows it.
    if (!llvm::is_contained({"", ";", "}"}, std::exchange(extra, "")))
      differences.changed.insert(shared->second.tokens.front());
    last = shared->second.tokens.back();
  }
}

} // namespace

Differences differencesOf(const Expansion &own, const Expansion &other) {
  Differences differences;
  if (own.text == other.text)
    return differences;
  Outcomes ours = outcomesOf(own);
  Outcomes theirs = outcomesOf(other);
  dropEmptyStatements(own, ours);
  dropEmptyStatements(other, theirs);
  const bool packsAlike = packingOf(own) == packingOf(other);
  for (const auto &[key, outcome] : ours) {
    const auto counterpart = theirs.find(key);
    const bool isAlike = counterpart != theirs.end() && meanTheSame(outcome, counterpart->second);
    if (!isAlike || (!packsAlike && llvm::any_of(outcome.words, opensRecord)))
      differences.changed.insert(outcome.tokens.begin(), outcome.tokens.end());
  }
  noteExtensions(ours, theirs, other, differences);
  return differences;
}

} // namespace rbt::instrument
