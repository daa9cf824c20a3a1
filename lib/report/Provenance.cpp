#include "Provenance.h"

#include "rbt/model/Installation.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Path.h>

namespace rbt::report {
namespace {

/// What any source has, each once and in its order.
template <class WordsOf> std::string wordsOfAll(const Results &results, const WordsOf &wordsOf) {
  llvm::SetVector<llvm::StringRef> words;
  for (const model::SourceFile &source : results.sources)
    for (const llvm::StringRef word : wordsOf(source))
      words.insert(word);
  words.remove("");
  return llvm::join(words, " ");
}

std::string leftOutFlagsOf(const Results &results) {
  return wordsOfAll(results, std::mem_fn(&model::SourceFile::leftOutFlags));
}

std::string versionOf(const Results &results) {
  return results.measured                 ? model::version()
         : results.report.version.empty() ? "0.1.0"
                                          : results.report.version;
}

std::string targetOf(const Results &results) {
  if (results.sources.empty())
    return LLVM_HOST_TRIPLE;
  const model::SourceFile &source = results.sources.front();
  return fmt::format(LLVM_HOST_TRIPLE "{}{}", is32Bit(source) ? ", in 32-bit mode" : "",
                     source.isForeign
                         ? ", laid out as by " + llvm::sys::path::filename(source.compiler).str()
                         : "");
}

} // namespace

std::vector<Fact> provenanceOf(const Results &results) {
  std::vector<Fact> facts = {
      {"rbt", versionOf(results)},
      {"compiler", "Clang " LLVM_VERSION_STRING},
      {"target", targetOf(results)},
      {"project's compiler", wordsOfAll(results,
                                        [](const model::SourceFile &source) {
                                          return std::array{
                                              llvm::sys::path::filename(source.compiler)};
                                        })},
      {"flags kept", wordsOfAll(results, std::mem_fn(&model::SourceFile::flags))},
      {"flags left out", leftOutFlagsOf(results)},
      {"seed", results.measured ? "" : std::to_string(results.report.seed)},
      {"budget", results.report.budget}};
  std::erase_if(facts, [](const Fact &fact) { return fact.text.empty(); });
  return facts;
}

std::string provenanceLine(const Results &results) {
  std::string line = fmt::format("rbt {}, Clang " LLVM_VERSION_STRING " for {}", versionOf(results),
                                 targetOf(results));
  if (!results.measured)
    line += fmt::format(", seed {}", results.report.seed);
  if (!results.report.budget.empty())
    line += ", " + results.report.budget;
  const std::string leftOut = leftOutFlagsOf(results);
  return line + (leftOut.empty() ? "" : "; built without " + leftOut);
}

} // namespace rbt::report
