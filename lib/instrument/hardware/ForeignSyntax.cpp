#include "hardware/ForeignSyntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace rbt::instrument {
namespace {

/// "mrs+isb" for the string literals of "mrs %0, ipsr\n isb".
std::string mnemonicsIn(llvm::StringRef literals) {
  static const llvm::Regex first(
      R"(^([[:space:]]|\\t|[A-Za-z0-9_.%=]+:)*([A-Za-z.][A-Za-z0-9_.]*))");
  std::vector<std::string> names;
  for (const llvm::StringRef line : llvm::split(literals, "\\n"))
    for (const llvm::StringRef instruction : llvm::split(line, ';'))
      if (llvm::SmallVector<llvm::StringRef> parts; first.match(instruction, &parts))
        names.push_back(parts[2].lower());
  constexpr std::size_t mostShown = 4;
  return llvm::join(llvm::ArrayRef(names).take_front(mostShown), "+") +
         (names.size() > mostShown ? "+..." : "");
}

class Blanker {
public:
  explicit Blanker(Expansion &expansion) : expansion(expansion), tokens(expansion.tokens) {}

  void run() {
    for (std::size_t at = 0; at < tokens.size(); ++at)
      if (const llvm::StringRef word = spelling(at).trim('_'); word == "asm")
        assembly(at);
      else if (word == "attribute" && spelling(at + 1) == "(" && spelling(at + 2) == "(")
        attributes(at + 2);
  }

private:
  llvm::StringRef spelling(std::size_t at) const {
    return at < tokens.size() ? llvm::StringRef(tokens[at].spelling) : "";
  }

  /// The token that closes the parenthesis at `open`.
  std::size_t closing(std::size_t open) const {
    for (int depth = 0; open + 1 < tokens.size(); ++open)
      if ((depth += int{spelling(open) == "("} - int{spelling(open) == ")"}) == 0)
        break;
    return open;
  }

  /// `text` is left out if the token is shorter.
  void overwrite(std::size_t at, std::string text) {
    const std::size_t size = spelling(at).size();
    if (text.size() > size)
      text = "\"\"";
    text.resize(size, ' ');
    expansion.text.replace(expansion.startOf(at), size, text);
  }

  void blank(std::size_t first, std::size_t last) {
    // The way to a token's start passes over blanks.
    for (std::size_t at = last + 1; at-- > first;)
      overwrite(at, "");
  }

  void attributes(std::size_t open) {
    constexpr std::array<llvm::StringRef, 14> ofTargets{"interrupt",
                                                        "isr",
                                                        "signal",
                                                        "naked",
                                                        "section",
                                                        "long_call",
                                                        "short_call",
                                                        "target",
                                                        "pcs",
                                                        "noinit",
                                                        "persistent",
                                                        "cmse_nonsecure_entry",
                                                        "cmse_nonsecure_call",
                                                        "interrupt_handler"};
    for (std::size_t at = open + 1, end = closing(open); at < end; ++at) {
      const std::size_t last = spelling(at + 1) == "(" ? closing(at + 1) : at;
      if (const llvm::StringRef name = spelling(at).trim('_');
          llvm::is_contained(ofTargets, name)) {
        expansion.blankedAttributes[expansion.startOf(at)] = name;
        blank(at, last);
      }
      at = last;
    }
  }

  bool namesRegister(std::size_t keyword) const {
    for (std::size_t at = keyword; at > 0 && spelling(at - 1).find_first_of(";{}") != 0; --at)
      if (spelling(at - 1) == "register")
        return true;
    return false;
  }

  void assembly(std::size_t keyword) {
    std::size_t open = keyword + 1;
    while (llvm::is_contained<llvm::StringRef>({"volatile", "inline", "goto"},
                                               spelling(open).trim('_')))
      ++open;
    if (spelling(open) != "(")
      return;
    const std::size_t close = closing(open);
    std::size_t operands = open + 1;
    std::string text;
    for (; spelling(operands).starts_with("\""); ++operands)
      text += spelling(operands).drop_front().drop_back();
    const std::string mnemonics = mnemonicsIn(text);
    if (mnemonics.empty())
      return;
    const llvm::StringRef before = keyword ? spelling(keyword - 1) : "";
    const bool isStatement =
        open > keyword + 1 || operands < close ||
        llvm::is_contained<llvm::StringRef>({"", ";", "{", "}", ":", "else", "do"}, before);
    if (!isStatement && namesRegister(keyword)) {
      expansion.blankedAttributes[expansion.startOf(keyword)] = "register";
      blank(keyword + 1, close);
      // What the register holds will take the place of this 0.
      return overwrite(keyword, spelling(close + 1) == ";" ? "=0" : "");
    }
    // After a parenthesis it may also be a function's name for the linker, so its text stays.
    if (isStatement || before == ")")
      expansion.assembly[expansion.startOf(keyword)] = mnemonics;
    if (!isStatement)
      return;
    for (std::size_t at = open + 1; at < operands; ++at)
      overwrite(at, "\"\"");
    constraints(operands, close);
  }

  void constraints(std::size_t at, std::size_t end) {
    // Outputs, inputs and clobbers. Any operand fits X.
    constexpr std::array<const char *, 4> harmless{"", "\"=X\"", "\"X\"", "\"cc\""};
    for (std::size_t part = 0; at < end; ++at)
      if (spelling(at) == "(")
        at = closing(at);
      else if (spelling(at).starts_with(":"))
        part += spelling(at).size();
      else if (spelling(at).starts_with("\"") && part < harmless.size())
        overwrite(at, spelling(at).starts_with("\"+") ? "\"+X\"" : harmless[part]);
  }

  Expansion &expansion;
  const std::vector<TokenOrigin> &tokens;
};

} // namespace

void blankForeignSyntax(Expansion &expansion) { Blanker(expansion).run(); }

} // namespace rbt::instrument
