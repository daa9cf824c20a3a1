#include "rbt/infer/Names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace rbt::infer {
namespace {

llvm::StringRef vocabularyOf(Meaning meaning) {
  switch (meaning) {
  case Meaning::Length:
    return "n nb nr num number len length size sz siz count cnt used bytes nbytes nbyte nmemb "
           "nelem "
           "nelems nitems argc";
  case Meaning::Capacity: return "cap capacity alloc allocated reserved";
  case Meaning::Cursor: return "pos position off offset cursor top sp";
  case Meaning::Index: return "i idx index head tail front rear rd wr";
  case Meaning::Dimension: return "w h m width height rows cols columns stride pitch channels dim";
  case Meaning::RangeEnd: return "end last limit stop";
  case Meaning::Path: return "path pathname filepath file filename fname";
  case Meaning::Descriptor: return "fd fildes descriptor sock sockfd";
  case Meaning::BackLink: return "prev previous parent";
  case Meaning::LastNode: return "tail last back rear";
  case Meaning::Creates: return "create new make open alloc init construct parse";
  case Meaning::Initialises: return "init initialize initialise setup create open";
  case Meaning::Destroys:
    return "destroy free delete close release dispose deinit cleanup fini unref shutdown uninit "
           "terminate";
  case Meaning::Removes: return "remove unlink detach erase replace clear reset";
  case Meaning::Reads: return "read recv receive fill";
  case Meaning::Writes: return "write send transmit put print log emit dump output sink";
  case Meaning::Format: return "fmt format";
  case Meaning::Private: return "private priv internal internals impl detail details hidden";
  case Meaning::Interrupt: return "isr irq irqhandler irqn interrupt handler";
  case Meaning::PublicFolder: return "include inc api public";
  }
  return "";
}

/// The words that are also written joined to the one before: "buflen", "gzopen".
llvm::StringRef endingsOf(Meaning meaning) {
  switch (meaning) {
  case Meaning::Length: return "len size";
  case Meaning::Creates: return "open new create";
  case Meaning::Destroys: return "close free destroy";
  default: return "";
  }
}

std::vector<std::string> wordsOf(std::string_view name) {
  std::vector<std::string> words(1);
  char previous = 0;
  for (const char character : name) {
    if (!llvm::isAlpha(character) || (llvm::isUpper(character) && llvm::isLower(previous)))
      words.emplace_back();
    if (llvm::isAlpha(character))
      words.back() += llvm::toLower(character);
    previous = character;
  }
  std::erase(words, "");
  return words;
}

std::string squeezed(std::string_view name) {
  std::string text = llvm::StringRef(name).lower();
  std::erase(text, '_');
  return text;
}

} // namespace

bool isWordFor(std::string_view word, Meaning meaning) {
  return llvm::is_contained(llvm::split(vocabularyOf(meaning), ' '), llvm::StringRef(word));
}

bool suggests(std::string_view name, Meaning meaning) {
  return llvm::any_of(wordsOf(name), [&](llvm::StringRef word) {
    return isWordFor(word, meaning) ||
           llvm::any_of(llvm::split(endingsOf(meaning), ' '), [&](llvm::StringRef ending) {
             return !ending.empty() && word.ends_with(ending);
           });
  });
}

bool namesCount(std::string_view enumerator) {
  const std::vector<std::string> words = wordsOf(enumerator);
  for (std::size_t i = 0; i + 1 < words.size(); ++i)
    if (words[i] == "num" || (words[i] == "number" && words[i + 1] == "of"))
      return true;
  return !words.empty() && words.back() == "count";
}

bool suggestsPosition(std::string_view name) {
  return llvm::any_of(
      std::array{Meaning::Length, Meaning::Capacity, Meaning::Cursor, Meaning::Index},
      [&](Meaning meaning) { return suggests(name, meaning); });
}

bool sharesWord(std::string_view one, std::string_view other) {
  for (const std::string &word : wordsOf(one))
    for (const std::string &otherWord : wordsOf(other))
      if (word.size() > 2 && otherWord.size() > 2 &&
          (word.starts_with(otherWord) || otherWord.starts_with(word)))
        return true;
  return false;
}

std::vector<std::string> stemsOfPointer(std::string_view name) {
  const std::string stem = squeezed(name);
  if (const std::vector<std::string> words = wordsOf(name);
      words.size() > 1 && llvm::is_contained({"buffer", "buf", "ptr"}, words.back()))
    return {stem, stem.substr(0, stem.rfind(words.back()))};
  if (stem.size() > 1 && stem.ends_with('s'))
    return {stem, stem.substr(0, stem.size() - 1)};
  return {stem};
}

std::vector<std::string> stemsOfLength(std::string_view name) {
  if (name == "argc")
    return {"argv"};
  std::string whole = squeezed(name);
  if (whole.ends_with("ptr"))
    whole.resize(whole.rfind("ptr"));
  std::vector<std::string> stems;
  for (const llvm::StringRef word : llvm::split(vocabularyOf(Meaning::Length), ' ')) {
    if (whole.size() > word.size() && whole.starts_with(word))
      stems.push_back(whole.substr(word.size()));
    if (whole.size() > word.size() && whole.ends_with(word))
      stems.push_back(whole.substr(0, whole.size() - word.size()));
  }
  return stems;
}

bool namesLengthOf(std::string_view length, std::string_view pointer) {
  const std::vector<std::string> stems = stemsOfLength(length);
  return std::ranges::find_first_of(stems, stemsOfPointer(pointer)) != stems.end();
}

} // namespace rbt::infer
