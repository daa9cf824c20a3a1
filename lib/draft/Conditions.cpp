#include "Conditions.h"

#include "Signature.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace rbt::draft {
namespace {

constexpr std::size_t longestCondition = 80;

/// As C or a contract has each, the longer ones first, and as the draft is to have it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 23> operators{
    {{"->", "."},
     {"==", " = "},
     {"!=", " <> "},
     {"<>", " <> "},
     {"<=", " <= "},
     {">=", " >= "},
     {"<<", " << "},
     {">>", " >> "},
     {"and ", " and "},
     {"or ", " or "},
     {"bitand ", " bitand "},
     {"&", " bitand "},
     {"|", " bitor "},
     {"^", " xor "},
     {"=", " = "},
     {"<", " < "},
     {">", " > "},
     {"+", " + "},
     {"-", " - "},
     {"*", " * "},
     {"/", " / "},
     {"%", " rem "},
     {".", "."}}};

class Translator {
public:
  Translator(llvm::StringRef text, const std::function<std::string(const std::string &)> &rename)
      : rest(text), rename(rename) {}

  std::optional<std::string> run() {
    return expression() && rest.trim().empty() ? std::optional(out) : std::nullopt;
  }

private:
  bool take(std::string_view token, std::string_view written) {
    rest = rest.ltrim();
    const bool isThere = rest.consume_front(token);
    out += isThere ? written : "";
    return isThere;
  }
  bool take(std::string_view token) { return take(token, token); }

  bool operand() {
    static const llvm::Regex word(
        "^([A-Za-z_][A-Za-z0-9_]*|0x[0-9a-fA-F]+|[0-9]+(\\.[0-9]+)?|'([^'\\]|\\\\[0nrt])')[uUlL]*");
    const bool isMember = out.ends_with('.');
    if (!isMember && take("("))
      return expression() && take(")");
    if (!isMember)
      take("-");
    llvm::SmallVector<llvm::StringRef, 4> parts;
    if (rest = rest.ltrim(); !word.match(rest, &parts))
      return false;
    rest = rest.drop_front(parts[0].size());
    const std::string name = parts[1].str();
    const bool isName = llvm::isAlpha(name[0]) || name[0] == '_';
    out += !isName    ? name
           : isMember ? quotedIfKeyword(name)
           : llvm::is_contained<std::string>({"NULL", "nullptr", "nil"}, name) ? "nil"
           : name == "true" || name == "false"                                 ? name
                                               : rename(quotedIfKeyword(name));
    return isName || !isMember;
  }

  bool postfixes() {
    while (true) {
      if (take("[")) {
        if (!expression() || !take("]"))
          return false;
      } else if (!take("(")) {
        return true;
      } else if (!take(")") && !arguments()) {
        return false;
      }
    }
  }

  bool arguments() { return expression() && (take(",", ", ") ? arguments() : take(")")); }

  bool expression() {
    unsigned equalities = 0, relations = 0;
    while (operand() && postfixes()) {
      const auto *next =
          llvm::find_if(operators, [&](const auto &each) { return take(each.first, each.second); });
      if (next == operators.end())
        return true;
      if (next->second == " and " || next->second == " or ")
        equalities = relations = 0;
      // Only orderings can be chained.
      equalities += next->second == " = " || next->second == " <> ";
      relations += llvm::is_contained<std::string_view>(
          {" = ", " <> ", " < ", " > ", " <= ", " >= "}, next->second);
      if (relations > (equalities ? 1 : 2))
        return false;
    }
    return false;
  }

  llvm::StringRef rest;
  const std::function<std::string(const std::string &)> &rename;
  std::string out;
};

} // namespace

std::optional<std::string>
inContract(std::string_view text, const std::function<std::string(const std::string &)> &rename) {
  return text.size() > longestCondition ? std::nullopt : Translator(text, rename).run();
}

std::string textOf(const model::Atom &atom) {
  if (atom.op == model::AtomOperator::Switch)
    return atom.leftText;
  const bool isTruthTest =
      atom.op == model::AtomOperator::NotEqual && !llvm::StringRef(atom.text).contains("!=");
  return isTruthTest && atom.operands <= model::OperandKind::Unsigned &&
                 atom.operands != model::OperandKind::Opaque
             ? fmt::format(llvm::StringRef(atom.text).contains(' ') ? fmt::runtime("({}) != 0")
                                                                    : fmt::runtime("{} != 0"),
                           atom.text)
             : atom.text;
}

} // namespace rbt::draft
