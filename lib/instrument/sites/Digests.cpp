#include "sites/Digests.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace rbt::instrument {
namespace {

bool tellsOnlyItsPlace(const Expansion &expansion, const TokenOrigin &token) {
  if (token.file == model::noId)
    return true;
  const UserFile &file = expansion.files[token.file];
  const TextRange written = token.argument.value_or(token.written);
  if (llvm::StringRef(file.text).slice(written.begin, written.end) == token.spelling)
    return false;
  std::uint32_t line = 0;
  return token.spelling == '"' + file.path + '"' ||
         (llvm::to_integer(token.spelling, line, 10) &&
          line >= file.placeAt(token.written.begin).line &&
          line <= file.placeAt(token.written.end).line);
}

} // namespace

std::vector<std::uint64_t> digestsOf(const Expansion &expansion,
                                     const std::vector<TextRange> &definitions) {
  const auto add = [&](std::string &text, std::size_t index) {
    if (const TokenOrigin &token = expansion.tokens[index]; !tellsOnlyItsPlace(expansion, token))
      text.append(token.spelling).push_back(' ');
  };
  std::vector<bool> isInside(expansion.tokens.size());
  std::vector<std::uint64_t> digests;
  for (const TextRange range : definitions) {
    std::string text;
    for (std::size_t i = expansion.tokenAt(range.begin), last = expansion.tokenAt(range.end - 1);
         i <= last; ++i) {
      add(text, i);
      isInside[i] = true;
    }
    digests.push_back(llvm::xxh3_64bits(text));
  }
  std::string outside;
  for (std::size_t i = 0; i < isInside.size(); ++i)
    if (!isInside[i])
      add(outside, i);
  const std::uint64_t shared = llvm::xxh3_64bits(outside);
  for (std::uint64_t &digest : digests)
    digest += shared;
  return digests;
}

} // namespace rbt::instrument
