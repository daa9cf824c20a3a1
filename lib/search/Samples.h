// Strings of bytes that are worth giving to any unit: the user's sample files, and what the tests
// of other units gave and got. So a document that the parser accepted reaches the printer.
#pragma once

#include "rbt/model/Suite.h"
#include "rbt/model/Unit.h"

#include <set>

namespace rbt::search {

/// A sequence of bytes somewhere in a value.
struct ByteSlot {
  const model::Shape *shape = nullptr;
  model::Value *value = nullptr;
};
std::vector<ByteSlot> byteSlotsOf(const model::ShapeTable &shapes, model::ShapeId shape,
                                  model::Value &value);
/// With as much of `bytes` as its shape allows: a C string ends before a NUL.
void fill(const model::ShapeTable &shapes, const ByteSlot &slot, const std::string &bytes);

class Samples {
public:
  /// Adds every file under the folder, in the order of their paths. Throws InputError.
  void addFolder(const std::string &folder);
  void addTests(const model::ShapeTable &shapes, const model::Unit &unit,
                const std::vector<model::Test> &tests);

  /// Each once, in the order of adding.
  const std::vector<std::string> &all() const { return samples; }

private:
  void add(std::string bytes);

  std::vector<std::string> samples;
  std::set<std::string> known;
};

} // namespace rbt::search
