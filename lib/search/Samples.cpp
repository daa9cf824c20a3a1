#include "Samples.h"

#include "rbt/model/Files.h"
#include "rbt/model/StoredValue.h"

#include <llvm/ADT/STLExtras.h>

#include <climits>
#include <filesystem>

namespace rbt::search {
namespace {

/// Anything shorter is found as quickly as it is shared.
constexpr std::size_t shortestShared = 2;

void addSlots(const model::ShapeTable &shapes, model::ShapeId id, model::Value &value,
              std::vector<ByteSlot> &slots) {
  const model::Shape &shape = shapes[id];
  if (shape.kind == model::ShapeKind::Sequence && shapes[shape.element].isScalar()) {
    const model::Shape &element = shapes[shape.element];
    if (element.bits == CHAR_BIT && element.kind != model::ShapeKind::Enumeration &&
        shape.minLength < shape.maxLength)
      slots.push_back({&shape, &value});
    return;
  }
  for (const auto &[index, item] : llvm::enumerate(value.items))
    addSlots(shapes,
             shape.kind == model::ShapeKind::Sequence ? shape.element
             : shape.kind == model::ShapeKind::Choice ? shape.fields[value.word].shape
                                                      : shape.fields[index].shape,
             item, slots);
}

} // namespace

std::vector<ByteSlot> byteSlotsOf(const model::ShapeTable &shapes, model::ShapeId shape,
                                  model::Value &value) {
  std::vector<ByteSlot> slots;
  addSlots(shapes, shape, value, slots);
  return slots;
}

void fill(const model::ShapeTable &shapes, const ByteSlot &slot, const std::string &bytes) {
  const model::Shape &element = shapes[slot.shape->element];
  std::vector<model::Value> &items = slot.value->items;
  items.clear();
  for (const char byte : bytes) {
    const model::Word word = element.isSigned
                                 ? static_cast<model::Word>(static_cast<std::int8_t>(byte))
                                 : static_cast<std::uint8_t>(byte);
    if (items.size() == slot.shape->maxLength ||
        word - element.least > element.greatest - element.least)
      break;
    items.push_back({word});
  }
  items.resize(std::max<std::size_t>(items.size(), slot.shape->minLength),
               model::simplestValue(shapes, slot.shape->element));
}

void Samples::add(std::string bytes) {
  bytes.resize(std::min<std::size_t>(bytes.size(), model::unboundedLength));
  if (known.insert(bytes).second)
    samples.push_back(std::move(bytes));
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
    add(model::readBytes(file));
}

void Samples::addTests(const model::ShapeTable &shapes, const model::Unit &unit,
                       const std::vector<model::Test> &tests) {
  const auto addAll = [&](model::ShapeId record, const std::vector<model::ShownValue> &fields) {
    model::Value value = model::fromShown(shapes, record, fields);
    for (const ByteSlot &slot : byteSlotsOf(shapes, record, value))
      if (slot.value->items.size() >= shortestShared) {
        const auto bytes = llvm::map_range(slot.value->items, [](const model::Value &byte) {
          return static_cast<char>(byte.word);
        });
        add({bytes.begin(), bytes.end()});
      }
  };
  // What makes one unit fail would only make its callers fail too.
  for (const model::Test &test : tests)
    if (!test.failure) {
      addAll(unit.input, test.inputs);
      addAll(unit.output, test.outputs);
    }
}

} // namespace rbt::search
