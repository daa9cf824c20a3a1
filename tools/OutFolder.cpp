#include "Commands.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>

namespace rbt::tools {

namespace fs = llvm::sys::fs;

model::OutFolder existingOutFolder(const std::string &path) {
  model::OutFolder out{path};
  if (fs::is_regular_file(path))
    out.root = llvm::sys::path::has_parent_path(path) ? llvm::sys::path::parent_path(path) : ".";
  if (!fs::exists(out.program()))
    throw model::InputError(
        {path}, "this is not what rbt-instrument wrote; run 'rbt-instrument' or 'rbt run' first");
  return out;
}

model::OutFolder searchedOutFolder(const std::vector<std::string> &operands) {
  model::OutFolder out = existingOutFolder(operands.empty() ? defaultOut : operands.front());
  if (!fs::exists(out.suite()))
    throw model::InputError({out.root}, "it has no suite yet; run rbt-gen first");
  return out;
}

void claimOutFolder(const model::OutFolder &out) {
  // A suite and a report may be all that a cache or an artifact kept of an earlier run.
  if (!fs::exists(out.work() + "/notes") && !fs::exists(out.probes()))
    for (const std::string &path : {out.target(), out.program(), out.units(), out.counts()})
      if (fs::exists(path))
        throw model::InputError({path}, "rbt did not write this, and would replace it; choose "
                                        "another folder with -o");
  if (const std::error_code error = fs::create_directories(out.root))
    throw model::InputError({out.root}, "cannot make the folder: " + error.message());
  // The descriptor stays open. Some network file systems have no locks, and give another error.
  const int folder = open(out.root.c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw model::InputError({out.root}, "another run of rbt is working in this folder; each run "
                                        "or shard needs a folder of its own");
}

} // namespace rbt::tools
