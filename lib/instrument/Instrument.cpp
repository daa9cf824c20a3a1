#include "rbt/instrument/Instrument.h"

#include "declarations/Doubts.h"
#include "link/Cache.h"
#include "link/Linking.h"
#include "link/Numbering.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <fmt/core.h>
#include <llvm/Support/thread.h>

#include <atomic>
#include <mutex>

namespace rbt::instrument {
namespace {

/// Clang and the walks here recurse once for each `else if`, `case` or operand of a chain.
constexpr unsigned analysisStackBytes = 512U << 20;

Probing probingFor(const model::HarnessSettings &settings) {
  return settings.keepMain                           ? Probing::Counts
         : settings.sanitize == model::Sanitize::Off ? Probing::Search
                                                     : Probing::SearchAndCheck;
}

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

/// Calls `work` for each file that has `leastBuilds`, with the first one's id and their readings.
void forEachFile(const std::vector<model::SourceFile> &sources, const AnalysisOptions &options,
                 std::size_t leastBuilds,
                 const std::function<void(std::size_t, const std::vector<Readings> &)> &work) {
  static const Build asClangDoes;
  std::vector<std::pair<std::size_t, std::size_t>> files;
  for (std::size_t id = 0; id < sources.size(); ++id) {
    if (!sources[id].instrumented)
      continue;
    if (!files.empty() && files.back().second == id && sources[id - 1].path == sources[id].path)
      ++files.back().second;
    else
      files.emplace_back(id, id + 1);
  }
  std::erase_if(files, [&](const auto &ids) { return ids.second - ids.first < leastBuilds; });
  forEachIndex(files.size(), options.jobs, [&](std::size_t file) {
    std::vector<Readings> builds;
    for (std::size_t id = files[file].first; id < files[file].second; ++id)
      builds.emplace_back(sources[id], options.builds.empty() ? asClangDoes : options.builds[id],
                          options.macroNames);
    work(files[file].first, builds);
  });
}

class FileReader {
public:
  explicit FileReader(const AnalysisOptions &options)
      : cache(options.cacheFolder), options(options) {}

  FileAnalysis read(const model::SourceFile &source, const FileSettings &settings,
                    const Readings &readings, llvm::ArrayRef<Readings> builds) {
    std::vector<const Readings *> all = {&readings};
    for (const Readings &build : builds)
      if (&build != &readings)
        all.push_back(&build);
    return cache.analysisOf(all, settings, [&] {
      if (const std::lock_guard lock(reporting); options.onParse)
        options.onParse(source.path);
      FileAnalysis analysis;
      const std::optional<Complaint> complaint = readings.choose(
          {all.begin() + 1, all.end()},
          [&](const Expansion &expansion, const std::vector<Deviation> &deviations) {
            analysis = analyseFile(source, expansion, settings, readings, deviations);
            const std::vector<Doubt> builtins = findUnknownBuiltins(analysis.declared);
            if (!builtins.empty() && readings.clangs && &expansion == &readings.own)
              throw model::InputError(builtins.front().place, builtins.front().cause);
            llvm::append_range(analysis.doubts, builtins);
          });
      analysis.complaint = complaint;
      return analysis;
    });
  }

  Cache cache;

private:
  const AnalysisOptions &options;
  std::mutex reporting;
};

Fidelity fidelityOf(const FileAnalysis &analysis, const Readings &readings) {
  return {analysis.doubts, analysis.complaint, readings.macrosThatMatter(),
          analysis.touchesHardware, analysis.readsVolatiles};
}

/// With the edits for hardware alone, after the header that they need.
std::string detachedText(const FileAnalysis &analysis, const Readings &readings) {
  InstrumentedFile file{(analysis.complaint ? *readings.clangs : readings.own).text,
                        analysis.hardwareEdits};
  std::ranges::sort(file.edits, {},
                    [](const Edit &edit) { return std::pair(edit.offset, edit.order); });
  return model::readBytes(model::runtimeFolder() + "/include/rbt_devices.h") + render(file, {});
}

/// A static function that differs from its namesake in the file's first build has goals of its own.
void separateBodies(FileAnalysis &file, std::size_t build) {
  std::set<std::string> symbols, keys;
  for (const Doubt &doubt : file.doubts)
    if (doubt.isBetweenBuilds)
      symbols.insert(doubt.symbol);
  for (const model::Function &function : file.declared.functions)
    if (!function.isExternal && !function.bodyKey.empty() && symbols.contains(function.symbol))
      keys.insert(function.bodyKey);
  const auto separate = [&](std::string &key) {
    if (keys.contains(key))
      key += "#" + std::to_string(build);
  };
  for (model::Function &function : file.declared.functions)
    separate(function.bodyKey);
  for (model::Body &body : file.table.bodies)
    separate(body.key);
}

/// Passes each doubt on to the file's functions that use what it is about.
void doubtUsers(const model::Program &declared, std::vector<Doubt> &doubts) {
  std::map<std::string, std::vector<std::string>> users;
  for (const model::Function &function : declared.functions) {
    for (const model::FunctionId callee : function.callees)
      users[declared.functions[callee].symbol].push_back(function.symbol);
    for (const model::GlobalId global : function.globals)
      users[declared.globals[global].symbol].push_back(function.symbol);
  }
  for (std::size_t next = 0; next < doubts.size(); ++next)
    for (const std::string &user : std::exchange(users[doubts[next].symbol], {}))
      doubts.push_back({user, doubts[next].place, doubts[next].cause});
}

void findInlineOnly(const std::vector<FileAnalysis> &files, Analysis &analysis) {
  std::set<std::string> defined;
  for (const FileAnalysis &file : files)
    for (const model::Function &function : file.declared.functions)
      if (function.isExternal && function.definition == model::Definition::Instrumented &&
          std::ranges::count(file.inlineOnly, function.symbol, &InlineOnly::symbol) == 0)
        defined.insert(function.symbol);
  for (const auto &[file, instrumented] : llvm::zip(files, analysis.files))
    for (const InlineOnly &function : file.inlineOnly)
      if (defined.insert(function.symbol).second)
        instrumented.inlineOnly.push_back(function);
}

} // namespace

Analysis analyse(model::Program &program, const AnalysisOptions &options) {
  const std::size_t count = program.sources.size();
  FileReader reader(options);
  Analysis analysis{.files = std::vector<InstrumentedFile>(count)};
  std::vector<FileAnalysis> files(count);
  std::vector<std::string> scopes(count);
  forEachFile(
      program.sources, options, 1, [&](std::size_t first, const std::vector<Readings> &builds) {
        for (std::size_t id = first; id < first + builds.size(); ++id) {
          const model::SourceFile &source = program.sources[id];
          const Readings &readings = builds[id - first];
          const FileSettings settings{scopes[id] = scopeOf(source), probingFor(program.settings)};
          try {
            files[id] = reader.read(source, settings, readings, builds);
          } catch (const model::InputError &error) {
            if (!readings.build.isForeign)
              throw;
            analysis.files[id].failure = {error.diagnostics().front().place,
                                          error.diagnostics().front().message};
          }
          analysis.files[id].layoutChecks = files[id].layoutChecks;
          if (id > first)
            separateBodies(files[id], id - first);
          analysis.files[id].expanded =
              (files[id].complaint ? *readings.clangs : readings.own).text;
          analysis.files[id].fidelity = fidelityOf(files[id], readings);
        }
      });

  findInlineOnly(files, analysis);
  linkDeclarations(files, program);
  IdRanges ranges = reader.cache.idRanges();
  numberSites(files, scopes, ranges, analysis);
  reader.cache.finish(ranges);
  return analysis;
}

std::vector<bool> findRepeats(const std::vector<model::SourceFile> &sources,
                              const AnalysisOptions &options) {
  // Threads cannot share the bits of a vector<bool>.
  std::vector<char> repeats(sources.size());
  forEachFile(sources, options, 2, [&](std::size_t first, const std::vector<Readings> &builds) {
    for (std::size_t later = 1; later < builds.size(); ++later)
      repeats[first + later] = static_cast<char>(
          llvm::any_of(llvm::ArrayRef(builds).take_front(later), [&](const Readings &earlier) {
            return differencesOf(earlier.own, builds[later].own).empty();
          }));
  });
  return {repeats.begin(), repeats.end()};
}

std::vector<LinkedFile> readLinkedFiles(const std::vector<model::SourceFile> &sources,
                                        const AnalysisOptions &options) {
  FileReader reader(options);
  std::vector<LinkedFile> files(sources.size());
  forEachIndex(sources.size(), options.jobs, [&](std::size_t id) {
    const Readings readings(sources[id], options.builds[id], {});
    if (readings.isPlain())
      return;
    FileAnalysis analysis;
    try {
      analysis = reader.read(sources[id], {scopeOf(sources[id])}, readings, {});
    } catch (const model::InputError &) {
      // The attempt to compile it will say why.
      if (readings.build.isForeign)
        return;
      throw;
    }
    files[id].fidelity = fidelityOf(analysis, readings);
    doubtUsers(analysis.declared, files[id].fidelity.doubts);
    if (readings.build.isForeign && analysis.touchesHardware)
      files[id].expanded = detachedText(analysis, readings);
    else if (!analysis.complaint && !files[id].fidelity.macrosThatMatter.empty())
      files[id].expanded = readings.own.text;
  });
  return files;
}

DetachedFile detach(const model::SourceFile &source, const Build &build) {
  DetachedFile detached;
  forEachIndex(1, 1, [&](std::size_t) {
    const AnalysisOptions options;
    const Readings readings(source, build, {});
    // glibc declares these for Clang, and gcc has them as keywords.
    for (const char *type : {"_Float32", "_Float64", "_Float32x", "_Float64x"})
      detached.text += fmt::format("#define {0} rbt{0}\n", type);
    detached.text +=
        detachedText(FileReader(options).read(source, {scopeOf(source)}, readings, {}), readings);
    for (const UserFile &file : readings.own.files)
      detached.inputs.push_back(file.path);
  });
  return detached;
}

} // namespace rbt::instrument
