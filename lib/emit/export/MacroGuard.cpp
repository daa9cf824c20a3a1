#include "MacroGuard.h"

#include "../code/Tokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace rbt::emit {
namespace {

constexpr std::size_t longestHead = 512;

bool canBeUsersMacro(llvm::StringRef token) {
  constexpr llvm::StringLiteral neverMacros =
      "NULL defined and and_eq bitand bitor compl not not_eq or or_eq xor xor_eq";
  const bool isReserved = token.starts_with("__") || token.starts_with_insensitive("rbt_") ||
                          (token.size() > 1 && token[0] == '_' && llvm::isUpper(token[1]));
  return isName(token) && !isReserved && !llvm::is_contained(llvm::split(neverMacros, ' '), token);
}

} // namespace

std::string macroGuardFor(const std::vector<std::string_view> &texts) {
  std::set<llvm::StringRef> tokens;
  for (const std::string_view text : texts)
    for (const llvm::StringRef token : tokensOf(text))
      // The names of a test are only pasted, and change more often than any other.
      if (!llvm::StringRef(text.substr(0, token.data() - text.data()))
               .take_back(longestHead)
               .rsplit('\n')
               .second.starts_with("RBT_TEST("))
        tokens.insert(token);
  std::string guard = "/* No macro of the source under test may change a name that the tests or "
                      "their framework use. */\n";
  for (const llvm::StringRef name : llvm::make_filter_range(tokens, canBeUsersMacro))
    guard += "#undef " + name.str() + "\n";
  return guard;
}

} // namespace rbt::emit
