#include "rbt/infer/Parameters.h"

#include "Programs.h"
#include "rbt/infer/Stubs.h"

namespace rbt::infer {
namespace {

class Parameters : public Inferring {
protected:
  ParameterRole firstOf(std::vector<model::Parameter> parameters, bool isVariadic = false) {
    const auto id =
        define({.name = "f1", .parameters = std::move(parameters), .isVariadic = isVariadic});
    return parametersOf(facts(), id)[0];
  }
};

TEST_F(Parameters, TheLimitOfTheSubscriptsIsTheLength) {
  const Extent extent = firstOf({{"p1",
                                  integers,
                                  {.read = true,
                                   .indexed = true,
                                   .bounds = {"p2", "p3"},
                                   .lengths = {"p3"},
                                   .indices = {"p2"}}},
                                 {"p2", integer},
                                 {"p3", integer}})
                            .extent;
  EXPECT_EQ(extent.length, 2U);
  EXPECT_EQ(extent.evidence.rank, model::Rank::Code);
  EXPECT_EQ(extent.evidence.reason, "p3 limits how much is used of p1");
  ASSERT_EQ(extent.factors.size(), 1U);
  EXPECT_EQ(extent.factors[0].kind, Factor::Kind::Index);
}

TEST_F(Parameters, ALimitThatIsASubscriptTooIsNoLength) {
  const Extent extent =
      firstOf({{"p1",
                integers,
                {.indexed = true, .bounds = {"p2"}, .lengths = {"p2"}, .indices = {"p2"}}},
               {"p2", integer}})
          .extent;
  EXPECT_FALSE(extent.length);
  EXPECT_EQ(extent.factors.size(), 1U);
}

TEST_F(Parameters, TheLimitOfAStringIsItsLengthOnlyIfItMayBeNegative) {
  const auto constant = add({.kind = model::TypeKind::Character, .isConst = true, .bytes = 1});
  const model::Parameter string{
      "p1",
      pointerTo(constant),
      {.read = true, .indexed = true, .asString = true, .bounds = {"p2"}, .lengths = {"p2"}}};
  EXPECT_FALSE(firstOf({string, {"p2", integer}}).extent.length);
  EXPECT_EQ(firstOf({string, {.name = "p2", .type = integer, .number = {.testedNegative = true}}})
                .extent.length,
            1U);
}

TEST_F(Parameters, ANameServesWhereTheCodeIsSilent) {
  const Extent extent = firstOf({{"p1", text}, {"count", integer}}).extent;
  EXPECT_EQ(extent.length, 1U);
  EXPECT_EQ(extent.evidence.rank, model::Rank::Name);
  EXPECT_FALSE(firstOf({{"p1", text}, {"p2", integer}}).extent.length);
}

TEST_F(Parameters, AnOutputKeepsTheSizeThatTheCodeForgetsToCheck) {
  const model::TypeId size = add({.kind = model::TypeKind::Integer, .alias = "size_t", .bytes = 8});
  EXPECT_EQ(
      firstOf(
          {{"p1", text, {.written = true, .indexed = true, .bounds = {"p4"}, .lengths = {"p4"}}},
           {"p2", size},
           {"p3", text, {.read = true, .indexed = true, .bounds = {"p4"}, .lengths = {"p4"}}},
           {"p4", size}})
          .extent.length,
      1U);
}

TEST_F(Parameters, TheSidesOfATableAreFactors) {
  const Extent extent = firstOf({{"p1",
                                  integers,
                                  {.indexed = true,
                                   .multiplied = true,
                                   .bounds = {"p2", "p3"},
                                   .lengths = {"p2", "p3"},
                                   .sides = {"p3"}}},
                                 {"p2", integer},
                                 {"p3", integer}})
                            .extent;
  EXPECT_TRUE(!extent.length && extent.isMultiplied);
  ASSERT_EQ(extent.factors.size(), 2U);
  EXPECT_EQ(extent.factors[1].kind, Factor::Kind::Side);
}

TEST_F(Parameters, AnArrayOfTextsHasAnArrayOfLengths) {
  EXPECT_EQ(firstOf({{"p1",
                      pointerTo(text),
                      {.read = true,
                       .indexed = true,
                       .bounds = {"p3"},
                       .lengths = {"p3"},
                       .elementLengths = {"p2"}}},
                     {"p2", integers, {.read = true, .indexed = true}},
                     {"p3", integer}})
                .extent.elementLengths,
            1U);
}

TEST_F(Parameters, ACursorEndsWhereTheCodeStopsIt) {
  const auto cursor =
      firstOf({{"p1", pointerTo(text), {.read = true, .elementLengths = {"p2"}}}, {"p2", text}})
          .cursor;
  EXPECT_EQ(cursor.value_or(Cursor()).end, 1U);
  EXPECT_FALSE(firstOf({{"p1", pointerTo(text), {.read = true}}, {"p2", text}}).cursor);
}

TEST_F(Parameters, KindsFollowFromUses) {
  using enum ParameterRole::Kind;
  EXPECT_EQ(firstOf({{"p1", text, {.asPath = true}}}).kind, Path);
  EXPECT_EQ(firstOf({{"path", text}}).kind, Plain);
  EXPECT_EQ(firstOf({{.name = "p1", .type = integer, .number = {.asDescriptor = true}}}).kind,
            Descriptor);
  EXPECT_EQ(firstOf({{"p1", text, {.asFormat = true}}, {"p2", text}}, true).kind, PrintfFormat);
  EXPECT_EQ(
      firstOf({{.name = "p1", .type = integer, .number = {.countsArguments = true}}}, true).kind,
      ArgumentCount);
}

TEST_F(Parameters, AStructThatIsClearedFirstIsNoInput) {
  EXPECT_TRUE(
      firstOf({{.name = "p1", .type = handle, .object = {.overwritten = true}}}).isOverwritten);
  EXPECT_FALSE(
      firstOf({{.name = "p1", .type = handle, .object = {.overwritten = true, .needed = {"m1"}}}})
          .isOverwritten);
}

TEST_F(Parameters, WhatOnlyAllocatesGivesNoString) {
  const auto room = define({.name = "f1",
                            .result = text,
                            .returns = {.pointer = {.fresh = true, .capacities = {"p1"}}}});
  const auto copy = define({.name = "f2", .result = text, .returns = {.pointer = {.fresh = true}}});
  EXPECT_FALSE(givesString(facts(), room));
  EXPECT_TRUE(givesString(facts(), copy));
}

TEST_F(Parameters, ACallbackFillsItsBufferOnlyIfTheProgramsOwnDo) {
  const auto signature =
      add({.kind = model::TypeKind::Function, .target = integer, .arguments = {text, integer}});
  EXPECT_TRUE(behaviourOfCallback(facts(), signature, "m1").resultCountsBytes);
  define({.name = "f1",
          .result = integer,
          .parameters = {{"p1", text, {.read = true}}, {"p2", integer}},
          .isExternal = false});
  EXPECT_TRUE(behaviourOfCallback(facts(), signature, "m1").outputs.empty());
}

TEST_F(Parameters, AStubCountsBytesUnlessItsResultIsOnlyTested) {
  const auto id = define(
      {.name = "uart_read", .result = integer, .parameters = {{"data", text}, {"size", integer}}});
  EXPECT_TRUE(behaviourOfStub(facts(), id).resultCountsBytes);
  program.functions[id].returns.tested = true;
  const StubBehaviour behaviour = behaviourOfStub(facts(), id);
  EXPECT_FALSE(behaviour.resultCountsBytes);
  EXPECT_EQ(behaviour.outputs.at(0).length, 1U);
}

} // namespace
} // namespace rbt::infer
