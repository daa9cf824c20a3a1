#include "Builder.h"

#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

namespace rbt::prepare {
namespace {

/// The prerequisites of the first rule of a Make dependency file.
std::vector<std::string> prerequisites(llvm::StringRef rules) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(rules.split("\n\n").first.split(": ").second, saver, words);
  std::vector<std::string> files;
  for (const llvm::StringRef word : words)
    if (word != "\n")
      files.push_back(word.str());
  return files;
}

/// Stands for a command and the content of all that it read and wrote. Empty when a part cannot be
/// read.
std::string fingerprint(const std::vector<std::string> &command, const std::string &dependencyFile,
                        const std::string &output) {
  const auto rules = llvm::MemoryBuffer::getFile(dependencyFile);
  if (!rules)
    return "";
  std::string text = llvm::join(command, "\n");
  std::vector<std::string> files = prerequisites((*rules)->getBuffer());
  files.push_back(output);
  for (const std::string &file : files) {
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

/// A failure to write says nothing of the code, which must not be skipped or stubbed for it.
void refuseFailedWrite(const std::string &output, const std::string &messages) {
  static const llvm::Regex cause(
      "error: .*(No space left on device|Disk quota exceeded|File too large|File size limit "
      "exceeded|Input/output error|Read-only file system|Bus error|unable to (open output|rename "
      "temporary|make temporary)|IO failure on output|cannot open output|failed to write)",
      llvm::Regex::Newline);
  if (llvm::SmallVector<llvm::StringRef> parts; cause.match(messages, &parts))
    throw model::InputError({output}, "cannot write it: " + parts[1].str());
  if (!llvm::StringRef(messages).contains("error") || !messages.ends_with("\n"))
    throw model::InputError({output}, "cannot write it: the compiler failed and its messages are "
                                      "lost, as on a full disk");
}

JobResult execute(const std::vector<std::string> &command, const std::string &output,
                  const std::string &log) {
  std::filesystem::remove(log);
  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(
      command.front(), std::vector<llvm::StringRef>(command.begin(), command.end()), std::nullopt,
      {"", log, log}, 0, 0, &failure);
  if (status < 0)
    throw model::InputError({command.front()}, "it did not run to its end: " + failure);
  const std::string messages = model::readBytes(log);
  if (status != 0)
    refuseFailedWrite(output, messages);
  return {status == 0, false, messages};
}

} // namespace

Builder::Builder(std::string workFolder, unsigned jobs, ProgressListener progress)
    : workFolder(std::move(workFolder)),
      threads(llvm::hardware_concurrency(jobs).compute_thread_count()),
      progress(std::move(progress)) {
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
    if (const std::string now = fingerprint(command, dependencyFile, job.output);
        !now.empty() && now == model::readBytes(stamp))
      return {.reused = true};

  if (!job.title.empty()) {
    const std::scoped_lock lock(progressMutex);
    progress(job.title);
  }
  std::filesystem::remove(stamp);
  JobResult result = execute(command, job.output, notes + ".log");
  if (result.succeeded)
    model::writeAtomically(stamp, fingerprint(command, dependencyFile, job.output));
  return result;
}

} // namespace rbt::prepare
