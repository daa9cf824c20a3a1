// Values that are worth giving to any unit: the user's sample files, and the parts of the inputs
// and outputs with which other units covered something. So a document that the parser accepted, or
// an object that one unit built, reaches the printer.
#pragma once

#include "rbt/generate/Input.h"
#include "rbt/model/Suite.h"
#include "rbt/model/Unit.h"

#include <deque>
#include <map>
#include <unordered_set>

namespace rbt::search {

/// Whether it is a string or a buffer of bytes, whose length is free.
bool holdsBytes(const model::ShapeTable &shapes, const model::Shape &shape);

/// As much of `bytes` as the sequence allows, as its value: a C string ends before a NUL.
model::Words asValueOf(const model::ShapeTable &shapes, const model::Shape &sequence,
                       const model::Words &bytes);

/// The strings of bytes in a value that are not empty.
std::vector<std::string> bytesIn(const model::ShapeTable &shapes, const generate::Input &value);

/// The samples at one moment, each in the order of adding. They last as long as their Samples.
struct Shelves {
  using Shelf = std::vector<const model::Words *>;
  /// A word for each byte. The user's come first.
  Shelf texts;
  std::size_t givenTexts = 0;
  /// Whole values of sequences and choices.
  std::map<model::ShapeId, Shelf> parts;
};

/// Holds each sample once, and takes no more when it is full.
class Samples {
public:
  explicit Samples(const model::ShapeTable &shapes) : shapes(shapes) {}

  /// Adds every file under the folder, in the order of their paths. Throws InputError.
  void addFolder(const std::string &folder);
  void addPartsOf(model::ShapeId shape, const model::Words &value);
  void addOutputsOf(const model::Unit &unit, const std::vector<model::Test> &tests);

  const Shelves &shelves() const { return all; }

private:
  void addText(const std::string &bytes);
  void add(Shelves::Shelf &shelf, model::ShapeId shape, model::Words words);
  bool hasRoom(const Shelves::Shelf &shelf) const;

  const model::ShapeTable &shapes;
  Shelves all;
  std::deque<model::Words> stored;
  std::size_t wordsShared = 0;
  std::unordered_set<std::size_t> hashes;
};

} // namespace rbt::search
