#include "rbt/spec/Constants.h"
#include "rbt/spec/Specification.h"
#include "rbt/spec/ValidShapes.h"

#include <gtest/gtest.h>

namespace rbt::spec {
namespace {

using model::ShapeKind;

/// The words that are not empty, between blanks.
std::string phrase(std::initializer_list<std::string> words) {
  std::string text;
  for (const std::string &word : words)
    text += (text.empty() || word.empty() ? "" : " ") + word;
  return text;
}

std::string wordsFor(const Interval &interval, const std::string &name = "") {
  const auto end = [](std::optional<Integer> value) { return value ? toString(*value) : ""; };
  return interval.least || interval.greatest
             ? name + end(interval.least) + ".." + end(interval.greatest)
             : "";
}

std::string wordsForArrangement(const model::Shape &shape) {
  const char *const orders[] = {"", "ascending", "descending", "max-heap", "min-heap"};
  return phrase({orders[static_cast<int>(shape.order)], shape.unorderedTail ? "but-last" : "",
                 shape.uniqueness == model::Uniqueness::Elements ? "unique" : ""});
}

/// What is narrower in the shape than in an `int`, or in a sequence of any length.
std::string wordsFor(const model::ShapeTable &shapes, model::ShapeId id) {
  const model::Shape &shape = shapes[id];
  const auto unless = [](Integer value, Integer usual) {
    return value == usual ? std::nullopt : std::optional(value);
  };
  if (shape.kind == ShapeKind::Integer)
    return wordsFor({unless(numberOf(shape, shape.least), INT32_MIN),
                     unless(numberOf(shape, shape.greatest), INT32_MAX)});
  std::string text;
  for (const model::Field &field : shape.fields)
    if (const std::string own = wordsFor(shapes, field.shape); !own.empty())
      text = phrase({text, field.name + "(" + own + ")"});
  if (shape.kind != ShapeKind::Sequence)
    return text;
  return phrase(
      {wordsFor({unless(shape.minLength, 0), unless(shape.maxLength, model::unboundedLength)},
                "length "),
       wordsForArrangement(shape), wordsFor(shapes, shape.element)});
}

model::ShapeId plainShape(model::ShapeTable &shapes, const Type &type) {
  model::Shape shape = type.is(TypeKind::Integer) ? model::integerShape(32, true) : model::Shape{};
  if (type.is(TypeKind::Real))
    shape = {.kind = ShapeKind::Real, .bits = 64};
  if (type.isCollection())
    shape = {.kind = ShapeKind::Sequence,
             .element = plainShape(shapes, type.key ? *type.entry : *type.element)};
  for (const RecordField &field : type.fields)
    shape.fields.push_back({field.name, plainShape(shapes, *field.type)});
  shapes.push_back(shape);
  return shapes.size() - 1;
}

std::string sofl(const std::string &pre, const std::string &definitions = "",
                 const std::string &inputs = "x: int, s: seq of int, t: seq of int") {
  const Specification specification = build(
      {{"a.sofl", definitions + " process f(" + inputs + ") pre " + pre + " end_process"}}, false);
  const Process &process = specification.processes[0];
  model::ShapeTable shapes;
  ValidShapes valid(shapes);
  model::Shape all;
  for (const Variable *input : process.inputs)
    all.fields.push_back({input->name, valid.add(*input, plainShape(shapes, *input->type))});
  valid.assume(process.pre);
  shapes.push_back(all);
  return wordsFor(shapes, shapes.size() - 1);
}

/// Of `void f(int *a, int n, int m, int *end, int **rows)`.
std::string acsl(const std::string &pre, const std::string &definitions = "",
                 const std::string &valid = "\\valid(a + (0 .. n - 1))") {
  using model::TypeKind;
  model::Program program;
  program.sources.emplace_back();
  program.types = {
      {.kind = TypeKind::Void, .spelling = "void"},
      {.kind = TypeKind::Integer,
       .spelling = "int",
       .unqualified = 1,
       .bytes = 4,
       .isSigned = true},
      {.kind = TypeKind::Pointer, .spelling = "int *", .unqualified = 2, .bytes = 8, .target = 1},
      {.kind = TypeKind::Pointer, .spelling = "int **", .unqualified = 3, .bytes = 8, .target = 2}};
  const model::Function &function = program.functions.emplace_back(model::Function{
      .name = "f", .parameters = {{"a", 2}, {"n", 1}, {"m", 1}, {"end", 2}, {"rows", 3}}});
  const std::string contract = "requires " + valid + "; requires " + pre + ";";
  program.annotations = {{definitions, definitions, {"a.c", 1, 1}},
                         {contract, contract, {"a.c", 9, 1}, 0, 0, {"a", "n", "m", "end", "rows"}}};
  const Specification specification = build(program);
  const Memory &memory = specification.processes[0].memory;
  std::string text = memory.obstacle;
  const auto add = [&](const Lvalue &object, const std::string &words) {
    if (!words.empty())
      text = phrase({text, function.parameters[*object.parameter].name +
                               std::string(object.steps.size(), '*') + "(" + words + ")"});
  };
  for (const auto &[object, interval] : memory.intervals)
    if (object.steps.empty())
      add(object, wordsFor(interval));
  for (const Footprint &footprint : memory.footprints)
    add(footprint.pointer,
        phrase({wordsForArrangement(footprint.arrangement), wordsFor(footprint.elements)}));
  return text;
}

TEST(Demands, BoundsOfNumbers) {
  EXPECT_EQ(sofl("0 < x <= 9"), "x(1..9)");
  EXPECT_EQ(sofl("abs(x - 1) < 9"), "x(-7..9)");
  EXPECT_EQ(sofl("x inset {2, ..., 5} and x <> 2"), "x(3..5)");
  EXPECT_EQ(sofl("small(x + 1)", "function small(v: int): bool == v < 4 end_function;"), "x(..2)");
  EXPECT_EQ(acsl("0 < n <= 9"), "n(1..9)");
  EXPECT_EQ(acsl("\\abs(m - 1) < 9 && n >= 0 && n != 0"), "m(-7..9) n(1..)");
}

TEST(Demands, Lengths) {
  EXPECT_EQ(sofl("s <> [] and len(t) + 1 < 9"), "s(length 1..) t(length ..7)");
  EXPECT_EQ(sofl("len(s) <= 8 and x < len(s)"), "x(..7) s(length ..8)");
  EXPECT_EQ(sofl("x < len(s)"), "");
}

TEST(Demands, BoundsOfEveryElement) {
  EXPECT_EQ(sofl("forall[v: s] | v > 0"), "s(1..)");
  EXPECT_EQ(sofl("forall[i: inds(s)] | 0 <= s(i) < 10"), "s(0..9)");
  EXPECT_EQ(sofl("forall[i: {5, ..., len(s) + 4}] | s[i - 5] < 10"), "s(..9)");
  EXPECT_EQ(acsl("\\forall int i; 0 <= i < n ==> 0 <= a[i] < 10"), "a(0..9)");
  EXPECT_EQ(acsl("\\forall integer i; 0 <= i < n ==> a[n - 1 - i] > 0"), "a(1..)");
  EXPECT_EQ(acsl("\\forall int *p; a <= p < end ==> *p > 0", "", "\\valid(a + (0 .. end - a - 1))"),
            "a(1..)");
  EXPECT_EQ(
      acsl("\\forall integer i; 0 <= i < 2 * n ==> a[i] > 0", "", "\\valid(a + (0 .. 2 * n - 1))"),
      "a(1..)");
}

TEST(Demands, PartsOfElements) {
  const std::string row = "type Row = composed of id: int cells: seq of int end;";
  EXPECT_EQ(sofl("forall[r: rows] | r.id > 0 and len(r.cells) < 4 and "
                 "forall[i, j: inds(r.cells)] | i < j => r.cells(i) <= r.cells(j)",
                 row, "rows: seq of Row"),
            "rows(id(1..) cells(length ..3 ascending))");
  EXPECT_EQ(
      sofl("(forall[k: dom(m)] | k > 0) and forall[v: rng(m)] | v < 5", "", "m: map int to int"),
      "m(key(1..) value(..4))");
  EXPECT_EQ(sofl("true", row + " inv forall[r: Row] | r.id < 7;", "rows: set of Row"),
            "rows(id(..6))");
}

TEST(Demands, Orders) {
  EXPECT_EQ(sofl("forall[i: {2, ..., len(s)}] | s(i - 1) <= s(i)"), "s(ascending)");
  EXPECT_EQ(sofl("forall[i, j: inds(s)] | i < j => s(j) < s(i)"), "s(descending unique)");
  EXPECT_EQ(sofl("forall[i: {1, ..., len(s) - 2}] | s(i) < s(i + 1)"), "s(ascending but-last)");
  EXPECT_EQ(acsl("\\forall integer i, j; 0 <= i <= j < n ==> a[i] <= a[j]"), "a(ascending)");
  EXPECT_EQ(acsl("n > 1 ==> \\forall integer i; 0 < i < n ==> a[i - 1] > a[i]"),
            "a(descending unique)");
}

TEST(Demands, Heaps) {
  const std::string heap = "logic integer Up(integer i) = (i - 1) / 2; predicate Heap(int *a, "
                           "integer n) = \\forall integer i; 0 < i < n ==> a[i] <= a[Up(i)];";
  EXPECT_EQ(acsl("Heap(a, n)", heap), "a(max-heap)");
  EXPECT_EQ(acsl("Heap(a, n - 1)", heap), "a(max-heap but-last)");
  EXPECT_EQ(acsl("Heap(a, n - 2)", heap), "");
  EXPECT_EQ(acsl("\\forall integer i; 0 <= i < n ==> (2 * i + 1 < n ==> a[i] <= a[2 * i + 1]) && "
                 "(2 * i + 2 < n ==> a[i] <= a[2 * i + 2])"),
            "a(min-heap)");
  const std::string left = "(\\forall integer i; 0 <= i && 2 * i + 1 < n ==> a[i] <= a[2 * i + 1])";
  EXPECT_EQ(acsl(left + " && \\forall int i; 0 <= i && 2 * i + 2 < n ==> a[i] <= a[2 * i + 2]"),
            "a(min-heap)");
  EXPECT_EQ(acsl(left + " && \\forall int i; 0 <= i && 2 * i + 3 < n ==> a[i] <= a[2 * i + 2]"),
            "a(min-heap but-last)");
  EXPECT_EQ(acsl(left), "");
  EXPECT_EQ(sofl("forall[i: {2, ..., len(s)}] | s(i div 2) >= s(i)"), "s(max-heap)");
}

TEST(Demands, Uniqueness) {
  EXPECT_EQ(sofl("card(elems(s)) = len(s)"), "s(unique)");
  EXPECT_EQ(sofl("forall[i, j: inds(s)] | s(i) = s(j) => i = j"), "s(unique)");
  EXPECT_EQ(acsl("\\forall integer i, j; 0 <= i < j < n ==> a[i] != a[j]"), "a(unique)");
  EXPECT_EQ(acsl("\\forall integer i; 0 < i < n ==> a[i - 1] != a[i]"), "");
}

TEST(Demands, RecursivePredicates) {
  const auto of = [](const std::string &body) {
    return acsl("P(a, n)", "predicate P(int *a, integer n) = " + body + ";");
  };
  EXPECT_EQ(of("n <= 1 || (a[0] <= a[1] && P(a + 1, n - 1))"), "a(ascending)");
  EXPECT_EQ(of("n == 0 ? \\true : a[n - 1] > 0 && P(a, n - 1)"), "a(1..)");
  EXPECT_EQ(of("n <= 1 || (a[n - 1] <= a[(n - 2) / 2] && P(a, n - 1))"), "a(max-heap)");
  EXPECT_EQ(of("n <= 0 || (a[n - 1] > 0 && P(a, n - 2))"), "");
  EXPECT_EQ(of("n <= 0 || (a[n - 1] > 0 && (n == 30 || P(a, n - 1)))"), "");
  EXPECT_EQ(sofl("from(s, 1)", "function from(s: seq of int, i: int): bool == i >= len(s) or "
                               "(s(i) <= s(i + 1) and from(s, i + 1)) end_function;"),
            "s(ascending)");
}

TEST(Demands, SequencesOfOneLength) {
  const std::string three = "\\valid(a + (0 .. 2))";
  EXPECT_EQ(acsl("a[0] < a[1] < a[2]", "", three), "a(ascending unique)");
  EXPECT_EQ(acsl("a[0] > 0 && a[1] > 4 && 9 > a[2] > 2", "", three), "a(1..)");
  EXPECT_EQ(
      acsl("\\forall integer i; 0 < i < 100 ==> a[i - 1] <= a[i]", "", "\\valid(a + (0 .. 99))"),
      "a(ascending)");
  EXPECT_EQ(sofl("len(s) = 2 and s(1) > s(2)"), "s(length 2..2 descending unique)");
}

TEST(Demands, RowsOfATable) {
  const std::string table = "\\valid(rows + (0 .. n - 1)) && \\forall integer i; 0 <= i < n ==> "
                            "\\valid(rows[i] + (0 .. ";
  const std::string positive = "\\forall integer i, j; 0 <= i < n && 0 <= j < ";
  EXPECT_EQ(acsl(positive + "n ==> rows[i][j] > 0", "", table + "n - 1))"), "rows*(1..)");
  EXPECT_EQ(acsl(positive + "m ==> rows[i][j] > 0", "", table + "m - 1))"), "rows*(1..)");
  EXPECT_EQ(acsl(positive + "m ==> rows[0][j] > 0", "", table + "m - 1))"), "");
}

TEST(Demands, NoAllowedValueIsLost) {
  for (const char *pre :
       {"x > 0 or x < -5", "x <> 3", "len(s) > 0 => x > 0", "forall[v: s] | x > 0",
        "forall[i: inds(s)] | len(s) > 3", "forall[i: inds(s)] | t(i) > 0",
        "forall[i: inds(s)] | s(1) > 0", "forall[i: {2, ..., len(s)}] | s(i) > 0",
        "forall[i: inds(s), v: t] | s(i) > 0", "forall[i: {1, ..., len(s) div 2}] | s(i) > 0",
        "forall[i: inds(s)] | i < 5000 => s(i) > 0",
        "forall[i: inds(s)] | i mod 50 <> 0 => s(i) > 0",
        "forall[i: {2, ..., len(s)}] | s(i div 3) >= s(i)", "card(elems(s)) = len(t)"})
    EXPECT_EQ(sofl(pre), "") << pre;
  for (const char *pre :
       {"n > 5 ==> \\forall integer i; 0 <= i < n ==> a[i] > 0",
        "n != 3 ==> \\forall integer i; 0 < i < n ==> a[i - 1] <= a[i]",
        "\\forall integer i; 0 <= i < n && i < 20 ==> a[i] > 0",
        "\\forall integer i; 0 <= i < n ==> m > 0", "\\forall integer i; 0 <= i < n ==> a[i] < n",
        "\\forall integer i; 0 <= i < n ==> ((unsigned *)a)[i] > 5",
        "\\forall integer i; 0 <= i < m ==> a[i] > 0"})
    EXPECT_EQ(acsl(pre), "") << pre;
  EXPECT_EQ(acsl("\\forall integer i; 0 <= i < end[1] ==> a[i] > 0", "",
                 "\\valid(end + (0 .. 1)) && \\valid(a + (0 .. end[0] - 1))"),
            "");
}

} // namespace
} // namespace rbt::spec
