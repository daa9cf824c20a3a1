#include "Samples.h"

#include "rbt/model/Files.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <climits>
#include <filesystem>
#include <set>

namespace rbt::search {
namespace {

/// Anything shorter is found as quickly as it is shared.
constexpr std::size_t shortestSharedText = 2;
constexpr std::size_t shortestSharedPart = 4;
constexpr std::size_t longestSharedPart = 2048;
constexpr std::size_t mostOnAShelf = 1 << 13;
constexpr std::size_t mostSharedWords = 1 << 22;

} // namespace

bool holdsBytes(const model::ShapeTable &shapes, const model::Shape &shape) {
  if (shape.kind != model::ShapeKind::Sequence || shape.minLength == shape.maxLength)
    return false;
  const model::Shape &element = shapes[shape.element];
  return element.isScalar() && element.bits == CHAR_BIT &&
         element.kind != model::ShapeKind::Enumeration;
}

model::Words asValueOf(const model::ShapeTable &shapes, const model::Shape &sequence,
                       const model::Words &bytes) {
  const model::Shape &element = shapes[sequence.element];
  model::Words value = {0};
  for (const model::Word byte : bytes) {
    const model::Word word =
        element.isSigned ? static_cast<model::Word>(static_cast<std::int8_t>(byte)) : byte;
    if (value.size() > sequence.maxLength ||
        word - element.least > element.greatest - element.least)
      break;
    value.push_back(word);
  }
  if (value.size() <= sequence.minLength)
    value.resize(1 + sequence.minLength, model::simplestValue(shapes, sequence.element).word);
  value.front() = value.size() - 1;
  return value;
}

std::vector<std::string> bytesIn(const model::ShapeTable &shapes, const generate::Input &value) {
  std::vector<std::string> texts;
  for (const generate::Node &node : value.containers)
    if (node.size > 1 && holdsBytes(shapes, shapes[node.shape]))
      texts.emplace_back(value.words.begin() + node.at + 1,
                         value.words.begin() + node.at + node.size);
  return texts;
}

void Samples::add(Shelves::Shelf &shelf, model::ShapeId shape, model::Words words) {
  if (!hashes.insert(llvm::hash_combine(shape, llvm::ArrayRef(words))).second)
    return;
  wordsShared += words.size();
  shelf.push_back(&stored.emplace_back(std::move(words)));
}

bool Samples::hasRoom(const Shelves::Shelf &shelf) const {
  return shelf.size() < mostOnAShelf + all.givenTexts && wordsShared < mostSharedWords;
}

void Samples::addText(const std::string &bytes) {
  model::Words words;
  for (const char byte : std::string_view(bytes).substr(0, model::unboundedLength))
    words.push_back(static_cast<std::uint8_t>(byte));
  add(all.texts, model::noId, std::move(words));
}

void Samples::addFolder(const std::string &folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  std::set<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (entry->is_regular_file())
      files.insert(entry->path());
  if (error)
    throw model::InputError({folder}, "cannot read this folder of samples: " + error.message());
  for (const fs::path &file : files)
    addText(model::readBytes(file));
  all.givenTexts = all.texts.size();
  wordsShared = 0;
}

void Samples::addPartsOf(model::ShapeId shape, const model::Words &value) {
  const generate::Input input(shapes, shape, value);
  for (const std::string &text : bytesIn(shapes, input))
    if (text.size() >= shortestSharedText && hasRoom(all.texts))
      addText(text);
  for (const generate::Node &node : input.containers) {
    const model::Shape &part = shapes[node.shape];
    const bool isPlain = part.kind == model::ShapeKind::Sequence
                             ? shapes[part.element].isScalar()
                             : part.isOptional && holdsBytes(shapes, shapes[part.fields[1].shape]);
    if (!isPlain && node.size >= shortestSharedPart && node.size <= longestSharedPart &&
        hasRoom(all.parts[node.shape]))
      add(all.parts[node.shape], node.shape,
          {value.begin() + node.at, value.begin() + node.at + node.size});
  }
}

void Samples::addOutputsOf(const model::Unit &unit, const std::vector<model::Test> &tests) {
  for (const model::Test &test : tests) {
    const model::Value outputs = model::fromShown(shapes, unit.output, test.outputs);
    const generate::Input indexed(shapes, unit.output, model::encode(shapes, unit.output, outputs));
    for (const std::string &text : bytesIn(shapes, indexed))
      if (text.size() >= shortestSharedText && hasRoom(all.texts))
        addText(text);
  }
}

} // namespace rbt::search
