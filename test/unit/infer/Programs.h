// Builds a Program by hand. Unless a test is about names, its names say nothing.
#pragma once

#include "../HandmadeProgram.h"
#include "rbt/infer/Facts.h"

namespace rbt::infer {

class Inferring : public HandmadeProgram {
protected:
  using Names = std::vector<std::string>;

  /// Of the program as it is now.
  const Facts &facts() { return current.emplace(program); }

  const model::TypeId record =
      add({.kind = model::TypeKind::Record, .spelling = "t1", .name = "t1"});
  const model::TypeId handle = pointerTo(record);

private:
  std::optional<Facts> current;
};

} // namespace rbt::infer
