// What the units of one library share: goals, causes of failure and samples.
#include "../ScratchFolder.h"
#include "HandmadeUnit.h"

#include "library/Settlement.h"

namespace rbt::search {
namespace {

using model::GoalStatus;

/// `f` has one condition, on line 2. The functions that are added have bodies without goals.
class Library : public HandmadeUnit {
protected:
  Library() {
    addCondition("x < 0");
    tables.probes.bodies[0].endLine = 5;
    tables.program.functions.push_back({.bodyKey = "f"});
    tables.units.units[0].function = 0;
  }

  /// With `asHelper` the goals of `f` are among its own.
  std::uint32_t addCaller(const std::string &name, bool asHelper = false) {
    const auto index = static_cast<std::uint32_t>(tables.units.units.size());
    tables.probes.bodies.push_back(
        {.key = name, .place = {"f.c", 10 * index}, .endLine = 10 * index + 5});
    tables.program.functions.push_back({.bodyKey = name});
    model::Unit &unit = tables.units.units.emplace_back(model::Unit{
        .name = name, .function = index, .goalBodies = {index}, .calledBodies = {index, 0}});
    if (asHelper)
      unit.goalBodies.push_back(0);
    return index;
  }

  Ledger ledgerOf(const std::vector<std::uint32_t> &chosen) {
    return {load().target, chosen, true};
  }

  static UnitResult withGoal(const std::string &name, GoalStatus status) {
    return {.report = {.name = name, .goals = {{.status = status, .probe = 0}}},
            .sharesGoals = true};
  }

  static UnitResult failing(const std::string &name, model::Failure failure) {
    failure.test = name + "_failure";
    return {{.name = name,
             .tests = {{.name = failure.test, .failure = failure.kind}},
             .failures = {failure}}};
  }

  std::size_t failuresAfterSettling(const model::Failure &first, const model::Failure &second) {
    const auto reports = settle(load().target, {failing("f", first), failing("g", second)});
    return reports[0].failures.size() + reports[1].failures.size();
  }
};

TEST_F(Library, AGoalGoesToTheClosestUnitThatCoversIt) {
  Ledger ledger = ledgerOf({0, addCaller("g"), addCaller("h")});
  const GoalShare f(ledger, 0);
  const GoalShare g(ledger, 1);
  const GoalShare h(ledger, 2);
  EXPECT_TRUE(h.seeks(0));
  EXPECT_EQ(ledger.enter(1, {.shown = {0}}), 1U);
  EXPECT_TRUE(g.needs(0));
  EXPECT_FALSE(h.needs(0) || h.seeks(0));
  EXPECT_TRUE(f.needs(0) && f.seeks(0));
  EXPECT_EQ(ledger.enter(0, {.shown = {0}}), 0U);
  EXPECT_FALSE(g.needs(0));
}

TEST_F(Library, AFeatureThatIsNoProbeIsTheUnitsOwn) {
  const Ledger ledger = ledgerOf({0, addCaller("g")});
  EXPECT_EQ(GoalShare(ledger, 1).closenessTo(1U << 30), Closeness::Own);
}

TEST_F(Library, AGoalIsOpenAgainWhenItsTestIsLost) {
  Ledger ledger = ledgerOf({0});
  ledger.enter(0, {.shown = {0, 1}});
  ledger.enter(0, {.shown = {1}});
  EXPECT_TRUE(ledger.isOpen(0));
  EXPECT_FALSE(ledger.isOpen(1));
}

TEST_F(Library, AProofClosesAGoalOnlyOnceEveryCallerHasOne) {
  Ledger ledger = ledgerOf({addCaller("g", true), addCaller("h", true)});
  ledger.enter(1, withGoal("g", GoalStatus::Infeasible));
  ledger.enter(1, withGoal("g", GoalStatus::Infeasible));
  EXPECT_TRUE(ledger.isOpen(0));
  ledger.enter(2, withGoal("h", GoalStatus::Infeasible));
  EXPECT_FALSE(ledger.isOpen(0));
}

TEST_F(Library, AHelperOfManyUnitsIsListedOnce) {
  std::vector<std::uint32_t> callers;
  for (const char *name : {"a", "b", "c", "d", "e", "g"})
    callers.push_back(addCaller(name, true));
  const Ledger ledger = ledgerOf(callers);
  for (const std::uint32_t caller : callers) {
    const GoalShare share(ledger, caller);
    EXPECT_EQ(share.listedBodies().size(), caller == 1 ? 2U : 1U);
    EXPECT_EQ(share.standsInAt(0), caller == 1);
    EXPECT_TRUE(share.seeks(0));
  }
}

TEST_F(Library, AGoalIsCoveredByAnotherUnitOnlyWhileThatShowsIt) {
  addCaller("g");
  const auto credited =
      settle(load().target, {withGoal("f", GoalStatus::Open), {{.name = "g"}, {0}}});
  EXPECT_EQ(credited[0].goals[0].coveredBy, "g");
  EXPECT_EQ(credited[0].stop, model::Stop::Met);
  const auto lost = settle(*target, {{credited[0]}, {{.name = "g"}}});
  EXPECT_EQ(lost[0].goals[0].status, GoalStatus::Open);
  EXPECT_EQ(lost[0].stop, model::Stop::Budget);
}

TEST_F(Library, HangsAreOneFailureOnlyInOneLoop) {
  addCaller("g");
  const auto hangAt = [](std::uint32_t line, std::vector<model::Frame> stack = {}) {
    return model::Failure{
        .kind = model::FailureKind::Hang, .place = {"f.c", line}, .stack = std::move(stack)};
  };
  EXPECT_EQ(failuresAfterSettling(hangAt(2), hangAt(3)), 1U);
  EXPECT_EQ(failuresAfterSettling(hangAt(2), hangAt(12)), 2U);
  EXPECT_EQ(failuresAfterSettling(hangAt(2, {{"g", {"f.c", 13}}}), hangAt(12)), 1U);
}

TEST_F(Library, FailuresWithNoPlaceInTheCodeStayApart) {
  addCaller("g");
  const model::Failure nowhere{.kind = model::FailureKind::Exception, .clause = "Error"};
  EXPECT_EQ(failuresAfterSettling(nowhere, nowhere), 2U);
  const model::Failure invariant{.kind = model::FailureKind::Invariant, .place = {"f.sofl", 2}};
  EXPECT_EQ(failuresAfterSettling(invariant, invariant), 2U);
}

TEST_F(HandmadeUnit, SamplesAreTheTextsAndTheCompoundPartsOfInputs) {
  const model::ShapeId text = addBytes();
  const model::ShapeId object =
      addShape({.kind = model::ShapeKind::Choice, .fields = {{"parse", text}}});
  addParameter("object", object);
  Samples samples(tables.units.shapes);
  const Words input = {0, 2, 'h', 'i'};
  samples.addPartsOf(0, input);
  samples.addPartsOf(0, input);
  ASSERT_EQ(samples.shelves().texts.size(), 1U);
  EXPECT_EQ(*samples.shelves().texts[0], (Words{'h', 'i'}));
  ASSERT_EQ(samples.shelves().parts.at(object).size(), 1U);
  EXPECT_EQ(*samples.shelves().parts.at(object)[0], input);
}

TEST_F(HandmadeUnit, ASampleEndsBeforeAByteThatItsPlaceCannotHold) {
  const model::ShapeId text = addBytes();
  model::ShapeTable &shapes = tables.units.shapes;
  shapes[shapes[text].element].least = 1;
  EXPECT_EQ(asValueOf(shapes, shapes[text], {'a', 0xff, 0, 'c'}), (Words{2, 'a', 0xff}));
}

TEST_F(ScratchFolder, SampleFilesAreReadInTheOrderOfTheirPaths) {
  write("b", "2");
  write("a/deep", "1");
  const model::ShapeTable shapes;
  Samples samples(shapes);
  samples.addFolder(root);
  ASSERT_EQ(samples.shelves().givenTexts, 2U);
  EXPECT_EQ(*samples.shelves().texts[0], Words{'1'});
  EXPECT_THROW(samples.addFolder(root + "/absent"), model::InputError);
}

} // namespace
} // namespace rbt::search
