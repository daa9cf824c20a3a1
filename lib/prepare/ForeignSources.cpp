#include "ForeignSources.h"

#include "Compilers.h"
#include "Paths.h"
#include "rbt/model/Installation.h"

#include <fmt/core.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

#include <set>

namespace rbt::prepare {
namespace {

std::string whyUnusable(const model::SourceFile &source, const instrument::InstrumentedFile &file,
                        const std::string &checks) {
  if (const auto &failure = file.failure)
    return fmt::format("Clang cannot compile it ({}: {})",
                       toString(model::Place{shownPath(failure->place.file), failure->place.line}),
                       failure->message);
  if (checks.empty())
    return "";
  const std::string messages = messagesOfOwnCompiler(source, checks);
  const llvm::StringRef type =
      llvm::StringRef(messages).split(instrument::layoutMark).second.take_until([](char character) {
        return character == '"' || character == '\n';
      });
  return type.empty() ? ""
                      : fmt::format("{} lays out {} in a way that rbt cannot match on this machine",
                                    llvm::sys::path::filename(source.compiler).str(), type.str());
}

} // namespace

void screenForeignSources(const model::Program &program, const instrument::Analysis &analysis,
                          const Builder &builder) {
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(builder.threadCount()));
  std::vector<std::shared_future<std::string>> causes;
  causes.reserve(analysis.files.size());
  for (std::size_t id = 0; id < analysis.files.size(); ++id)
    causes.push_back(pool.async([&, id] {
      const instrument::InstrumentedFile &file = analysis.files[id];
      return whyUnusable(program.sources[id], file,
                         file.layoutChecks.empty()
                             ? ""
                             : builder.write(fmt::format("layouts/{}.txt", id), file.layoutChecks));
    }));
  UnusableSources unusable;
  for (std::size_t id = 0; id < causes.size(); ++id)
    if (!causes[id].get().empty())
      unusable.causes[id] = causes[id].get();
  if (!unusable.causes.empty())
    throw UnusableSources(unusable);
}

std::vector<model::Diagnostic> absentCompilers(const model::Program &program) {
  std::set<std::string> compilers;
  std::vector<model::Diagnostic> warnings;
  for (const model::SourceFile &source : program.sources)
    if (source.isForeign && compilers.insert(source.compiler).second &&
        !model::findProgram(source.compiler))
      warnings.push_back(
          {model::Severity::Warning,
           {source.compiler},
           model::notInstalled(source.compiler) +
               ". The sizes of types are Clang's for that target, and are not checked"});
  return warnings;
}

} // namespace rbt::prepare
