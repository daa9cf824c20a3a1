#include "../HandmadeProgram.h"
#include "../ScratchFolder.h"
#include "rbt/plan/Explain.h"
#include "rbt/plan/Planning.h"

#include <fmt/core.h>

namespace rbt::plan {
namespace {

class Planning : public HandmadeProgram, public ScratchFolder {
protected:
  const Plan &planned(const std::string &sofl = "") {
    if (!sofl.empty())
      program.specifications = {{"a.sofl", sofl}};
    specification = spec::build(program);
    return plan = makePlan(program, specification, {});
  }
  const Call &testedCall(std::size_t unit = 0) const {
    return *std::get<step::Invoke>(plan.programs.at(unit).steps.at(0).what).call;
  }
  std::vector<std::string> inputNames(std::size_t unit = 0) const {
    std::vector<std::string> names;
    for (const model::Field &field : plan.table.shapes[plan.table.units.at(unit).input].fields)
      names.push_back(field.name);
    return names;
  }

  /// int sum(int *p1, int p2), which reads p2 elements.
  model::FunctionId defineSum() {
    return define(
        {.name = "sum",
         .result = integer,
         .parameters = {
             {"p1", integers, {.read = true, .indexed = true, .bounds = {"p2"}, .lengths = {"p2"}}},
             {"p2", integer}}});
  }
  /// Functions that each read and write one static variable.
  void defineSharers(int count) {
    program.globals = {{.name = "level",
                        .type = integer,
                        .definition = model::Definition::Instrumented,
                        .isExternal = false}};
    for (int i = 0; i < count; ++i)
      define({.name = fmt::format("step{}", i),
              .result = integer,
              .parameters = {{"x", integer}},
              .globals = {0},
              .writtenGlobals = {0},
              .readGlobals = {0}});
  }

  spec::Specification specification;
  Plan plan;
};

using Names = std::vector<std::string>;

TEST_F(Planning, ALengthIsNoInputOfItsOwn) {
  defineSum();
  planned();
  EXPECT_EQ(inputNames(), Names{"p1"});
  ASSERT_EQ(testedCall().arguments.size(), 1U);
  const Argument &buffer = testedCall().arguments[0];
  EXPECT_EQ(buffer.kind, Argument::Kind::Buffer);
  EXPECT_EQ(buffer.lengths, std::vector<std::size_t>{1});
  EXPECT_EQ(buffer.evidence->rank, model::Rank::Code);
}

TEST_F(Planning, ALengthThatAContractGivesStillMeasuresItsBuffer) {
  defineSum();
  planned("process sum(p2) r pre 2 <= p2 <= 4 end_process;");
  EXPECT_EQ(inputNames(), (Names{"p2", "p1"}));
  EXPECT_EQ(testedCall().arguments.at(0).promise.length, 1U);
  const model::Shape &valid = plan.table.shapes[plan.table.units[0].validInput];
  EXPECT_EQ(plan.table.shapes[valid.fields[0].shape].least, 2U);
  EXPECT_EQ(plan.table.shapes[valid.fields[0].shape].greatest, 4U);
}

TEST_F(Planning, AProofIsToldWhereARenamedVariableLies) {
  defineSum();
  planned("process sum(values: seq of int) r end_process; refine values ==> p1 as array(p2); "
          "end_refine;");
  const model::BoundInput &bound = plan.table.units[0].bindings.at(0);
  EXPECT_EQ(specification.allVariables().at(bound.variable).name, "values");
  EXPECT_EQ(bound.field, 0U);
  EXPECT_EQ(bound.nonNullParameter, 0U);
  EXPECT_EQ(bound.count->role, model::Role::Parameter);
  EXPECT_EQ(bound.count->index, 1U);
}

TEST_F(Planning, UnitsThatShareStateShareOneHistory) {
  defineSharers(30);
  planned();
  const auto &histories = std::get<std::deque<Repetition>>(plan.nodes);
  ASSERT_EQ(histories.size(), 1U);
  EXPECT_EQ(histories[0].choices.size(), 30U);
  EXPECT_EQ(inputNames(29), (Names{"earlier calls", "x"}));
}

TEST_F(Planning, AVeryLargeRecordIsCutDownToWhatIsMentioned) {
  model::Type wide{.kind = model::TypeKind::Record, .spelling = "struct wide ", .name = "wide"};
  for (int i = 0; i < 2000; ++i)
    wide.members.push_back({fmt::format("f{}", i), integer});
  const model::TypeId record = add(wide);
  define({.name = "pick", .result = integer, .parameters = {{"w", record}}, .members = {"f7"}});
  planned();
  const auto &members = std::get<hold::Struct>(testedCall().arguments.at(0).recipe->how).members;
  ASSERT_EQ(members.size(), 1U);
  EXPECT_EQ(members[0].member, "f7");
}

TEST_F(Planning, WhatCannotBeMadeIsSkippedWithItsReason) {
  define(
      {.name = "odd",
       .result = nothing,
       .parameters = {{"z", add({.kind = model::TypeKind::Other, .spelling = "_Complex int"})}}});
  EXPECT_EQ(planned().table.units.at(0).skipped,
            "parameter 'z' of odd: no value of type _Complex int can be made; test it through a "
            "function that makes one and calls it");
  EXPECT_TRUE(plan.programs.at(0).steps.empty());
}

TEST_F(Planning, ExplainingGivesTheEvidenceAndWhatOverrulesIt) {
  defineSum();
  const Conclusion first = explain(program, planned(), 0).at(0);
  EXPECT_EQ(first.statement, "p1 has p2 elements");
  EXPECT_EQ(first.evidence->rank, model::Rank::Code);
  EXPECT_EQ(explain(program, planned(first.overruling), 0).at(0).evidence->rank,
            model::Rank::Contract);
}

TEST_F(Planning, AStoredPlanIsReadBackWhole) {
  defineSum();
  defineSharers(2);
  planned(R"(var level: int;
             process step0(x) r ext wr level pre x = level + 1 post level >= ~level end_process;
             process sum(p1[p2]) r end_process;
             action twice(y: int) = step0(y); step1(y + 1) expect level > 0 end_action;
             schema Any = twice(_); sum([1, 2]) end_schema;
             law Same(y: int) step0(y) == step1(y) end_law;)");
  const model::OutFolder out{root}, again{root + "/again"};
  model::saveUnits(out.units(), plan.table);
  savePlan(out, plan, specification);

  const spec::Specification rebuilt = spec::build(program);
  const std::optional<Plan> loaded = loadPlan(out, rebuilt);
  ASSERT_TRUE(loaded);
  EXPECT_EQ(loaded->contractOf(0)->process, rebuilt.findProcess("sum"));
  EXPECT_EQ(loaded->programs.size(), 5U);
  EXPECT_EQ(loaded->programs[4].restored, std::vector<model::GlobalId>{0});
  savePlan(again, *loaded, rebuilt);
  EXPECT_EQ(model::readBytes(again.plan()), model::readBytes(out.plan()));

  program.specifications[0].text += "law Other step0(1) == skip end_law;";
  EXPECT_FALSE(loadPlan(out, spec::build(program)));
}

} // namespace
} // namespace rbt::plan
