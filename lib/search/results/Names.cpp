#include "Names.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::search {
namespace {

using model::AtomOperator;

constexpr std::size_t mostWords = 3;
constexpr std::size_t longestWord = 32;

std::string nameOfCharacter(llvm::StringRef written) {
  constexpr llvm::StringLiteral names =
      R"(\0 nul \n newline \r return \t tab \\ backslash \' apostrophe \" quote " quote ! bang # hash )"
      "$ dollar % percent & ampersand ( open_paren ) close_paren * star + plus , comma - minus . "
      "dot "
      "/ slash : colon ; semicolon < less = equals > greater ? question @ at [ open_bracket "
      "] close_bracket ^ caret _ underscore ` backquote { open_brace | bar } close_brace ~ tilde";
  for (llvm::StringRef rest = names; !rest.empty();) {
    const auto [character, after] = rest.split(' ');
    const auto [name, next] = after.split(' ');
    if (character == written)
      return name.str();
    rest = next;
  }
  std::string name = written == " " ? "space" : written.str();
  std::erase_if(name, [](char c) { return !llvm::isAlnum(c); });
  return name;
}

/// Such a function's arguments say more than it does.
bool isOfLibrary(llvm::StringRef callee) {
  return callee.starts_with("str") || callee.starts_with("mem") || callee.starts_with("fabs") ||
         callee == "abs" || callee == "sizeof";
}

std::string_view wordsFor(AtomOperator op, bool holds) {
  switch (op) {
  case AtomOperator::Equal: return holds ? "is" : "is_not";
  case AtomOperator::Less: return holds ? "is_below" : "is_at_least";
  case AtomOperator::LessEqual: return holds ? "is_at_most" : "is_above";
  case AtomOperator::Greater: return holds ? "is_above" : "is_at_most";
  case AtomOperator::GreaterEqual: return holds ? "is_at_least" : "is_below";
  default: return holds ? "is_not" : "is";
  }
}

} // namespace

std::string wordsOf(std::string_view text) {
  const auto isOfWord = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  std::vector<std::string> words;
  llvm::StringRef code = llvm::StringRef(text).trim();
  // A call says more by its function than by its arguments.
  if (const auto [callee, arguments] = code.split('(');
      !arguments.empty() && !callee.empty() && !isOfLibrary(callee) && isOfWord(callee.back()) &&
      code.ends_with(")"))
    code = callee;
  while (!code.empty()) {
    std::size_t length = 1;
    if (isOfWord(code.front())) {
      const llvm::StringRef word = code.take_while(isOfWord);
      length = word.size();
      if (!llvm::is_contained(
              {"char", "const", "int", "long", "size_t", "this", "unsigned", "void"}, word))
        words.push_back(word == "NULL" || word == "nullptr"
                            ? "null"
                            : word.trim('_').take_front(longestWord).str());
    } else if (const std::size_t end = code.find('\'', code.starts_with("'\\") ? 3 : 2);
               code.front() == '\'' && end != llvm::StringRef::npos) {
      length = end + 1;
      words.push_back(nameOfCharacter(code.slice(1, end)));
    } else if (words.empty() && code.front() == '-' && code.size() > 1 && llvm::isDigit(code[1])) {
      words.emplace_back("minus");
    }
    code = code.drop_front(length);
  }
  std::erase(words, "");
  return words.empty() ? "value" : llvm::join(llvm::ArrayRef(words).take_back(mostWords), "_");
}

std::string conditionWords(const model::ProbeTable &table, model::ProbeId outcome) {
  const model::Probe &probe = table.probes[outcome];
  if (probe.atom == model::noId)
    return fmt::format("when_{}_is_{}", wordsOf(probe.text), wordsOf(probe.label));
  const model::Atom &atom = table.atoms[probe.atom];
  if (llvm::StringRef label = probe.label; atom.op == AtomOperator::Switch)
    return fmt::format("when_{}_is_{}", wordsOf(atom.text),
                       label.consume_front("case ") ? wordsOf(label) : "other");
  const bool holds = outcome == atom.whenTrue;
  if (atom.leftText.empty())
    return fmt::format("{}_{}", holds ? "when" : "unless", wordsOf(atom.text));
  std::string right = wordsOf(atom.rightText);
  if (atom.operands == model::OperandKind::Pointer && right == "0")
    right = "null";
  return fmt::format("when_{}_{}_{}", wordsOf(atom.leftText), wordsFor(atom.op, holds), right);
}

std::string homeOf(const model::ProbeTable &table, model::ProbeId probe) {
  const model::BodyId body = table.probes[probe].body;
  return body == model::noId ? "contract" : table.bodies[body].name;
}

} // namespace rbt::search
