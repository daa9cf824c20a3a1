#include "rbt/instrument/Instrument.h"

#include "link/Cache.h"
#include "link/Linking.h"
#include "link/Numbering.h"

#include <llvm/Support/thread.h>

#include <atomic>
#include <mutex>

namespace rbt::instrument {
namespace {

/// Clang and the walks here recurse once for each `else if`, `case` or operand of a chain.
constexpr unsigned analysisStackBytes = 512U << 20;

/// Of several failures it throws the one with the lowest index, whatever the timing.
void forEachIndex(std::size_t count, unsigned jobs, const std::function<void(std::size_t)> &work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto workUntilDone = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<llvm::thread> threads;
  while (threads.size() < std::min<std::size_t>(count, std::max(jobs, 1U)))
    threads.emplace_back(std::optional(analysisStackBytes), workUntilDone);
  for (llvm::thread &thread : threads)
    thread.join();
  for (const std::exception_ptr &failure : failures)
    if (failure)
      std::rethrow_exception(failure);
}

} // namespace

Analysis analyse(model::Program &program, const AnalysisOptions &options) {
  const std::size_t count = program.sources.size();
  Cache cache(options.cacheFolder);
  Analysis analysis{.files = std::vector<InstrumentedFile>(count)};
  std::vector<FileAnalysis> files(count);
  std::vector<std::string> scopes(count);
  std::mutex reporting;
  forEachIndex(count, options.jobs, [&](std::size_t id) {
    const model::SourceFile &source = program.sources[id];
    if (!source.instrumented)
      return;
    const FileSettings settings{scopes[id] = scopeOf(source), !program.settings.keepMain};
    Expansion expansion = expand(source, options.macroNames);
    files[id] = cache.analysisOf(expansion, settings, [&] {
      if (const std::lock_guard lock(reporting); options.onParse)
        options.onParse(source.path);
      return analyseFile(source, expansion, settings);
    });
    analysis.files[id].expanded = std::move(expansion.text);
  });

  linkDeclarations(files, program);
  IdRanges ranges = cache.idRanges();
  numberSites(files, scopes, ranges, analysis);
  cache.finish(ranges);
  return analysis;
}

} // namespace rbt::instrument
