// Any bytes as the ACSL comment of one function: they are built into a process, or refused.
#include "rbt/spec/Specification.h"

namespace {

using rbt::model::TypeKind;

/// struct box { int *items; size_t size; int tags[4]; unsigned flag : 3; struct box *next; } g;
/// int *f(int *a, int *b, size_t n, int x, double r, char *text, struct box *s, struct box t);
rbt::model::Program declarations() {
  enum : rbt::model::TypeId { Int, Size, Double, Char, Ints, Text, Tags, Box, BoxPointer };
  rbt::model::Program program;
  program.sources = {{.path = "fuzzed.c"}};
  program.types = {{.kind = TypeKind::Integer, .bytes = 4, .isSigned = true},
                   {.kind = TypeKind::Integer, .bytes = 8},
                   {.kind = TypeKind::Real, .bytes = 8},
                   {.kind = TypeKind::Character, .bytes = 1, .isSigned = true},
                   {.kind = TypeKind::Pointer, .bytes = 8, .target = Int},
                   {.kind = TypeKind::Pointer, .bytes = 8, .target = Char},
                   {.kind = TypeKind::Array, .bytes = 16, .target = Int, .length = 4},
                   {.kind = TypeKind::Record, .name = "box", .bytes = 48},
                   {.kind = TypeKind::Pointer, .bytes = 8, .target = Box}};
  program.types[Box].members = {{"items", Ints, 0},
                                {"size", Size, 64},
                                {"tags", Tags, 128},
                                {"flag", Int, 256, 3},
                                {"next", BoxPointer, 320}};
  for (rbt::model::TypeId id = 0; id < program.types.size(); ++id)
    program.types[id].unqualified = id;
  program.typedefs = {{"item", Int}};
  program.globals = {{.name = "g", .type = Box}};
  program.functions = {{.name = "f", .result = Ints}};
  program.functions[0].parameters = {{"a", Ints},   {"b", Ints},    {"n", Size},       {"x", Int},
                                     {"r", Double}, {"text", Text}, {"s", BoxPointer}, {"t", Box}};
  return program;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  static rbt::model::Program program = declarations();
  program.annotations = {
      {.text = {data, size}, .expanded = {data, size}, .place = {"fuzzed.c", 1, 4}, .function = 0}};
  try {
    rbt::spec::build(program);
  } catch (const rbt::model::InputError &refusal) {
    if (refusal.diagnostics().empty())
      __builtin_trap();
  }
  return 0;
}
