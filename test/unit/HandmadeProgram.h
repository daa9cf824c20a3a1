#pragma once

#include "rbt/model/Program.h"

#include <gtest/gtest.h>

namespace rbt {

/// A test with a C program of one file, which it builds by hand.
class HandmadeProgram : public virtual testing::Test {
protected:
  model::TypeId add(model::Type type) {
    type.unqualified = program.types.size();
    type.nameOffset = type.spelling.size();
    program.types.push_back(std::move(type));
    return program.types.size() - 1;
  }
  model::TypeId pointerTo(model::TypeId target) {
    return add({.kind = model::TypeKind::Pointer,
                .spelling = program.types[target].spelling + "*",
                .bytes = 8,
                .target = target});
  }
  /// It is external, and has a body.
  model::FunctionId define(model::Function function) {
    function.spelling = function.symbol = function.bodyKey = function.name;
    function.definition = model::Definition::Instrumented;
    program.functions.push_back(std::move(function));
    return program.functions.size() - 1;
  }

  model::Program program{.sources = {{"a.c"}}};
  const model::TypeId nothing = add({.spelling = "void "});
  const model::TypeId integer =
      add({.kind = model::TypeKind::Integer, .spelling = "int ", .bytes = 4, .isSigned = true});
  const model::TypeId character =
      add({.kind = model::TypeKind::Character, .spelling = "char ", .bytes = 1});
  const model::TypeId integers = pointerTo(integer);
  const model::TypeId text = pointerTo(character);
};

} // namespace rbt
