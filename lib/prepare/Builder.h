// Runs the compiler and the linker, in parallel, and only where an input has changed.
#pragma once

#include "rbt/prepare/Prepare.h"

#include <mutex>

namespace rbt::prepare {

struct Job {
  enum class Kind { Compile, Link };
  Kind kind = Kind::Compile;
  /// Clang's, without -c and -o.
  std::vector<std::string> arguments;
  std::string output;
  /// What the user is told when it starts; may be empty.
  std::string title;
};

struct JobResult {
  bool succeeded = true;
  bool reused = false;
  std::string messages;
};

class Builder {
public:
  /// Notes of what each output was made from are kept under `workFolder`.
  Builder(std::string workFolder, unsigned jobs, ProgressListener progress);

  std::vector<JobResult> run(const std::vector<Job> &jobs);
  /// Writes a file of the work folder, and gives its path.
  std::string write(const std::string &name, std::string_view text) const;
  unsigned threadCount() const { return threads; }
  std::string path(const std::string &name) const { return workFolder + "/" + name; }

private:
  JobResult runOne(const Job &job);

  std::string workFolder;
  unsigned threads;
  ProgressListener progress;
  std::mutex progressMutex;
};

} // namespace rbt::prepare
