#include "rbt/model/Files.h"

#include "rbt/model/Diagnostic.h"
#include "rbt/model/PendingFile.h"

#include <fmt/core.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <fcntl.h>
#include <unistd.h>

namespace rbt::model {
namespace {

namespace fs = llvm::sys::fs;

InputError cannotWrite(const std::string &path, std::error_code error) {
  return {{path}, "cannot write it: " + error.message()};
}

/// A full disk or quota may show in any of the three calls.
std::error_code writeAndClose(int descriptor, std::string_view content) {
  std::error_code error;
  while (!content.empty() && !error) {
    if (const ssize_t written = write(descriptor, content.data(), content.size()); written >= 0)
      content.remove_prefix(written);
    else if (errno != EINTR)
      error = llvm::errnoAsErrorCode();
  }
  // A pipe or a terminal has nothing to synchronise.
  if (!error && fsync(descriptor) != 0 && errno != EINVAL)
    error = llvm::errnoAsErrorCode();
  if (close(descriptor) != 0 && !error)
    error = llvm::errnoAsErrorCode();
  return error;
}

/// A device, a pipe or an open descriptor, which is written to and never replaced.
bool isStream(llvm::StringRef path) {
  return path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         (fs::exists(path) && !fs::is_regular_file(path));
}

} // namespace

std::string readBytes(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw InputError({path}, "cannot read it: " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

std::string readText(const std::string &path) {
  const std::string bytes = readBytes(path);
  llvm::StringRef rest = bytes;
  if (llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
    throw InputError({path, 1}, "the file is UTF-16; save it as UTF-8");
  rest.consume_front("\xEF\xBB\xBF");
  std::string text;
  text.reserve(rest.size());
  for (std::size_t at = 0; at < rest.size(); ++at)
    if (!rest.substr(at).starts_with("\r\n"))
      text += rest[at] == '\r' ? '\n' : rest[at];
  return text;
}

PendingFile::PendingFile(std::string given, std::string_view content)
    : path(std::move(given)), destination(path) {
  if (const llvm::StringRef folder = llvm::sys::path::parent_path(path); !folder.empty())
    if (const std::error_code error = fs::create_directories(folder))
      throw InputError({folder.str()}, "cannot make the folder: " + error.message());
  if (llvm::SmallString<0> real; !fs::real_path(path, real))
    destination = real.str();
  int descriptor = -1;
  llvm::SmallString<0> made;
  // The library would also replace a % in the user's part of the name.
  for (std::error_code error = std::make_error_code(std::errc::file_exists); error;) {
    if (error != std::errc::file_exists)
      throw cannotWrite(path, error);
    made = fmt::format("{}.{:x}.tmp", destination, llvm::sys::Process::GetRandomNumber());
    error = fs::openFileForWrite(made, descriptor, fs::CD_CreateNew);
  }
  // Some file systems have no permissions.
  if (const auto permissions = fs::getPermissions(destination))
    std::ignore = fs::setPermissions(descriptor, *permissions);
  if (const std::error_code error = writeAndClose(descriptor, content)) {
    std::ignore = fs::remove(made);
    throw cannotWrite(path, error);
  }
  temporary = made.str();
}

PendingFile::~PendingFile() {
  if (!temporary.empty())
    std::ignore = fs::remove(temporary);
}

void PendingFile::commit() {
  if (const std::error_code error = fs::rename(temporary, destination))
    throw cannotWrite(path, error);
  temporary.clear();
}

void writeAtomically(const std::string &path, std::string_view content) {
  if (!isStream(path))
    return PendingFile(path, content).commit();
  const int descriptor =
      path == "-" ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (const std::error_code error =
          descriptor < 0 ? llvm::errnoAsErrorCode() : writeAndClose(descriptor, content))
    throw cannotWrite(path, error);
}

} // namespace rbt::model
