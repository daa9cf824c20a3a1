// The strings and buffers of a run's inputs, as a folder that libFuzzer and --corpus can read.
#pragma once

#include "rbt/model/Value.h"

#include <set>

namespace rbt::search {

class ByteCorpus {
public:
  /// Makes the folder, so that a bad path shows before the search. Throws InputError.
  explicit ByteCorpus(std::string folder);

  void add(const model::ShapeTable &shapes, model::ShapeId shape, const model::Words &input);
  /// Each file is named by its SHA-1, as libFuzzer names them. One that exists is left alone.
  void write() const;

private:
  std::string folder;
  std::set<std::string> texts;
};

} // namespace rbt::search
