#include "ByteCorpus.h"

#include "Samples.h"
#include "rbt/model/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SHA1.h>

#include <filesystem>

namespace rbt::search {

ByteCorpus::ByteCorpus(std::string path) : folder(std::move(path)) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error)
    error = llvm::sys::fs::access(folder, llvm::sys::fs::AccessMode::Write);
  if (error)
    throw model::InputError({folder}, "cannot write a corpus here: " + error.message());
}

void ByteCorpus::add(const model::ShapeTable &shapes, model::ShapeId shape,
                     const model::Words &input) {
  for (std::string &text : bytesIn(shapes, {shapes, shape, input}))
    texts.insert(std::move(text));
}

void ByteCorpus::write() const {
  for (const std::string &text : texts) {
    const std::string path =
        folder + "/" +
        llvm::toHex(llvm::SHA1::hash(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true);
    if (!llvm::sys::fs::exists(path))
      model::writeAtomically(path, text);
  }
}

} // namespace rbt::search
