#include "rbt/model/Files.h"

#include "rbt/model/Diagnostic.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace rbt::model {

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

void writeAtomically(const std::string &path, std::string_view content) {
  if (const llvm::StringRef folder = llvm::sys::path::parent_path(path); !folder.empty())
    if (const std::error_code error = llvm::sys::fs::create_directories(folder))
      throw InputError({folder.str()}, "cannot make the folder: " + error.message());
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
    stream << content;
    return llvm::Error::success();
  });
  if (error)
    throw InputError({path},
                     "cannot write it: " + llvm::errorToErrorCode(std::move(error)).message());
}

} // namespace rbt::model
