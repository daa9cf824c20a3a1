// The emitter is given plans that are built by hand. lit compiles and runs what it prints.
#include "../../../lib/emit/Program.h"
#include "../HandmadeProgram.h"
#include "rbt/emit/Harness.h"
#include "rbt/model/UnitKey.h"

namespace rbt::emit {
namespace {

class Printing : public HandmadeProgram {
protected:
  model::ShapeId shape(model::Shape added) {
    plan.table.shapes.push_back(std::move(added));
    return plan.table.shapes.size() - 1;
  }

  /// The one unit of the plan takes the steps, and then makes the call.
  void test(Call call, std::vector<Step> start = {}) {
    call.purpose = Call::Purpose::Test;
    call.outputs = {{.observer = {Observer::Kind::Scalar, integer, number->shape}}};
    plan.table.units = {{.name = "unit", .output = shape({.fields = {{"result", number->shape}}})}};
    plan.programs = {
        {.start = std::move(start), .steps = {{step::Invoke{plan.add(std::move(call))}}}}};
  }

  std::string exported(const model::Value &input, model::Word result) {
    GeneratedFiles files(program, plan, nullptr);
    Code code(files, 0);
    const Recording recording{{0, {{result}}}, {"result"}};
    writeProgram(code, plan.table.units[0], plan.programs[0], Datum(input), &recording);
    return code.text();
  }

  Plan plan;
  const RecipePtr number =
      plan.add(Recipe{integer, shape(model::integerShape(32, true)), hold::Scalar{}});
  const RecipePtr numbers = plan.add(
      Recipe{integers, shape({.kind = model::ShapeKind::Sequence, .element = number->shape}),
             hold::Buffer{number}});
  const model::FunctionId sum =
      define({.name = "sum", .result = integer, .parameters = {{"a", integers}, {"n", integer}}});
  const Argument measured{.kind = Argument::Kind::Buffer, .recipe = numbers, .lengths = {1}};
};

TEST_F(Printing, ABufferGivesItsLengthToTheParameterThatThePlanNames) {
  test({.function = sum, .arguments = {measured}});
  EXPECT_EQ(exported({0, {{0, {{3}, {4}}}}}, 7), R"(  int a[2] = {3, 4};
  int n = 2;
  int result = sum(a, n);
  EXPECT_EQ(result, 7);
)");
}

TEST_F(Printing, NamesDecideNothing) {
  test({.function = sum, .arguments = {{.recipe = numbers}, {.parameter = 1, .recipe = number}}});
  EXPECT_EQ(exported({0, {{0, {{3}}}, {9}}}, 0), R"(  int a[1] = {3};
  int n = 9;
  int result = sum(a, n);
  EXPECT_EQ(result, 0);
)");
}

TEST_F(Printing, EarlierCallsComeFirstAndInTheirOrder) {
  Repetition history;
  for (const char *name : {"push", "pop"})
    history.choices.push_back({plan.add(
        Call{.function = define({.name = name, .result = nothing, .parameters = {{"x", integer}}}),
             .arguments = {{.recipe = number}}})});
  test({.function = define({.name = "top", .result = integer})},
       {{step::Repeat{plan.add(history)}}});
  const auto call = [](model::Word choice, model::Word x) {
    return model::Value{choice, {{0, {{x}}}}};
  };
  EXPECT_EQ(exported({0, {{0, {call(1, 5), call(0, 6)}}}}, 6), R"(  pop(5);
  push(6);
  int result = top();
  EXPECT_EQ(result, 6);
)");
}

TEST_F(Printing, AUnitThatTheCompilerRefusedIsSkippedAndGetsNoEntry) {
  test({.function = sum, .arguments = {measured}});
  model::ProbeTable probes;
  const std::string entry = fmt::format("rbt_unit_{}", model::keyOf(plan.table.units[0]));
  EXPECT_NE(writeHarness(program, plan, probes).appended[0].find(entry), std::string::npos);

  const Refusals refused = refusalsIn(
      fmt::format("rbt-unit-{}:3:1: error: no such thing\n", model::keyOf(plan.table.units[0])));
  const Harness harness = writeHarness(program, plan, probes, refused);
  EXPECT_EQ(harness.appended[0].find(entry), std::string::npos);
  EXPECT_NE(harness.units.units[0].skipped.find("(no such thing)"), std::string::npos);
}

} // namespace
} // namespace rbt::emit
