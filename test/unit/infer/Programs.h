// Builds a Program by hand. Unless a test is about names, its names say nothing.
#pragma once

#include "rbt/infer/Facts.h"

#include <gtest/gtest.h>

namespace rbt::infer {

class Inferring : public testing::Test {
protected:
  using Names = std::vector<std::string>;

  model::TypeId add(model::Type type) {
    type.unqualified = program.types.size();
    program.types.push_back(std::move(type));
    return program.types.size() - 1;
  }
  model::TypeId pointerTo(model::TypeId target) {
    return add({.kind = model::TypeKind::Pointer, .spelling = "*", .bytes = 8, .target = target});
  }
  /// It is external, and has a body.
  model::FunctionId define(model::Function function) {
    function.definition = model::Definition::Instrumented;
    program.functions.push_back(std::move(function));
    return program.functions.size() - 1;
  }

  /// Of the program as it is now.
  const Facts &facts() { return current.emplace(program); }

  model::Program program{.sources = {{"a.c"}}};
  const model::TypeId nothing = add({.spelling = "void"});
  const model::TypeId integer =
      add({.kind = model::TypeKind::Integer, .spelling = "int", .bytes = 4});
  const model::TypeId character =
      add({.kind = model::TypeKind::Character, .spelling = "char", .bytes = 1});
  const model::TypeId integers = pointerTo(integer);
  const model::TypeId text = pointerTo(character);
  const model::TypeId record =
      add({.kind = model::TypeKind::Record, .spelling = "t1", .name = "t1"});
  const model::TypeId handle = pointerTo(record);

private:
  std::optional<Facts> current;
};

} // namespace rbt::infer
