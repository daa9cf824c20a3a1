#include "Builder.h"

#include "Database.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

namespace rbt::prepare {
namespace {

/// The prerequisites of the first rule of a Make dependency file.
std::vector<std::string> prerequisites(llvm::StringRef rules) {
  std::vector<std::string> files;
  for (const std::string &word : splitCommand(rules.split("\n\n").first.split(": ").second.str()))
    if (word != "\n")
      files.push_back(word);
  return files;
}

/// Stands for a command and the content of all that it read. Empty when a part cannot be read.
std::string fingerprint(const std::vector<std::string> &command,
                        const std::string &dependencyFile) {
  const auto rules = llvm::MemoryBuffer::getFile(dependencyFile);
  if (!rules)
    return "";
  std::string text = llvm::join(command, "\n");
  for (const std::string &file : prerequisites((*rules)->getBuffer())) {
    const auto content = llvm::MemoryBuffer::getFile(file);
    if (!content)
      return "";
    text += fmt::format("\n{:x}", llvm::xxh3_64bits((*content)->getBuffer()));
  }
  return text;
}

std::vector<std::string> commandOf(const Job &job, const std::string &dependencyFile) {
  std::vector<std::string> command = {model::llvmTool("clang")};
  llvm::append_range(command, job.arguments);
  if (job.kind == Job::Kind::Compile)
    llvm::append_values(command, "-c", "-MD", "-MF", dependencyFile);
  else
    llvm::append_values(command, "-Xlinker", "--dependency-file=" + dependencyFile);
  llvm::append_values(command, "-o", job.output);
  return command;
}

JobResult execute(const std::vector<std::string> &command, const std::string &log) {
  std::filesystem::remove(log);
  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(
      command.front(), std::vector<llvm::StringRef>(command.begin(), command.end()), std::nullopt,
      {"", log, log}, 0, 0, &failure);
  if (status < 0)
    throw model::InputError({command.front()}, "it did not run to its end: " + failure);
  return {status == 0, false, model::readBytes(log)};
}

} // namespace

Builder::Builder(std::string workFolder, unsigned jobs, ProgressListener progress)
    : workFolder(std::move(workFolder)), threads(jobs), progress(std::move(progress)) {
  for (const char *folder : {"notes", "objects"})
    if (const std::error_code error = llvm::sys::fs::create_directories(path(folder)))
      throw model::InputError({this->workFolder}, "cannot make the folder: " + error.message());
}

std::vector<JobResult> Builder::run(const std::vector<Job> &jobs) {
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(threads));
  std::vector<std::shared_future<JobResult>> running;
  running.reserve(jobs.size());
  for (const Job &job : jobs)
    running.push_back(pool.async([&] { return runOne(job); }));
  std::vector<JobResult> results;
  results.reserve(jobs.size());
  for (const auto &result : running)
    results.push_back(result.get());
  return results;
}

std::string Builder::write(const std::string &name, std::string_view text) const {
  model::writeAtomically(path(name), text);
  return path(name);
}

JobResult Builder::runOne(const Job &job) {
  const std::string notes = path("notes/" + llvm::sys::path::filename(job.output).str());
  const std::string dependencyFile = notes + ".d";
  const std::string stamp = notes + ".stamp";
  const std::vector<std::string> command = commandOf(job, dependencyFile);
  if (llvm::sys::fs::exists(job.output) && llvm::sys::fs::exists(stamp))
    if (const std::string now = fingerprint(command, dependencyFile);
        !now.empty() && now == model::readBytes(stamp))
      return {.reused = true};

  if (!job.title.empty()) {
    const std::scoped_lock lock(progressMutex);
    progress(job.title);
  }
  std::filesystem::remove(stamp);
  JobResult result = execute(command, notes + ".log");
  if (result.succeeded)
    model::writeAtomically(stamp, fingerprint(command, dependencyFile));
  return result;
}

} // namespace rbt::prepare
