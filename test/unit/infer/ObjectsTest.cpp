#include "Programs.h"
#include "rbt/infer/State.h"

namespace rbt::infer {
namespace {

class Objects : public Inferring {
protected:
  Objects() { program.types[record].members = {{"row", integers}, {"m2", integer}}; }

  model::FunctionId taking(std::string name, model::ObjectUse object,
                           model::PointerUse use = {.read = true, .written = true}) {
    return define(
        {.name = std::move(name),
         .parameters = {
             {.name = "p1", .type = handle, .use = std::move(use), .object = std::move(object)}}});
  }
  model::FunctionId giving(std::string name, model::PointerUse result) {
    return define({.name = std::move(name), .result = handle, .returns = {std::move(result)}});
  }
  template <class Roles> Names namesOf(const Roles &roles) const {
    Names names;
    for (const Role &role : roles)
      names.push_back(program.functions[role.function].name);
    return names;
  }

  const model::ObjectUse freesRow{.needed = {"row"}, .released = {"row"}};
};

TEST_F(Objects, WhatAllocatesItsResultIsAProducer) {
  giving("f1", {.fresh = true});
  giving("f2", {.borrowed = true});
  const LifeCycle cycle = lifeCycleOf(facts(), record);
  EXPECT_EQ(namesOf(cycle.producers), Names{"f1"});
  EXPECT_EQ(cycle.producers[0].evidence.reason, "it allocates the t1 that it gives");
}

TEST_F(Objects, OnlyWhatFreesAHandleEndsIt) {
  giving("f1", {.fresh = true});
  taking("row_delete", freesRow);
  const auto ender = taking("row_count", {}, {.freed = true, .released = true});
  const LifeCycle cycle = lifeCycleOf(facts(), record);
  EXPECT_EQ(namesOf(cycle.mutators), Names{"row_delete"});
  EXPECT_EQ(cycle.destroyer.value_or(Role()).function, ender);
  EXPECT_EQ(modulesOf(facts()).at(0).operations.size(), 1U);
}

TEST_F(Objects, AStructThatTheCallerProvidesEndsWithWhatItWasInitialisedWith) {
  taking("f1", {.overwritten = true, .set = {"row"}, .allocated = {"row"}});
  taking("f2", {.needed = {"row"}, .set = {"row"}, .released = {"row"}, .allocated = {"row"}});
  taking("row_delete", freesRow);
  const auto ender = taking("f4", freesRow);
  taking("f5", {.overwritten = true});
  const LifeCycle cycle = lifeCycleOf(facts(), record);
  EXPECT_EQ(namesOf(cycle.producers), Names{"f1"});
  EXPECT_EQ(namesOf(cycle.mutators), (Names{"f2", "row_delete"}));
  EXPECT_EQ(cycle.destroyer.value_or(Role()).function, ender);
}

TEST_F(Objects, AnInitialiserNeedsNothingAndSetsEverything) {
  const auto whole = taking("f1", {.set = {"m2", "row"}});
  const auto part = taking("f2", {.set = {"row"}});
  const auto reader = taking("hooks_init", {.needed = {"row"}}, {.read = true});
  EXPECT_TRUE(initialises(facts(), whole));
  EXPECT_FALSE(initialises(facts(), part) || initialises(facts(), reader));
}

TEST_F(Objects, FailureIsWhatDiffersFromTheUsualResult) {
  using enum model::FailureTest::Kind;
  const auto id = taking("f1", {.overwritten = true});
  program.functions[id].result = integer;
  const auto failureWhen = [&](model::ResultUse results) {
    program.functions[id].returns = std::move(results);
    return lifeCycleOf(facts(), record).producers.at(0).failure.value_or(model::FailureTest()).kind;
  };
  EXPECT_EQ(failureWhen({.usual = 0}), NotEqual);
  EXPECT_EQ(failureWhen({.usual = 1}), LessEqual);
  EXPECT_EQ(failureWhen({.afterNull = 0}), LessEqual);
  EXPECT_EQ(failureWhen({}), Less);
}

TEST_F(Objects, ANodeWhoseLinksAreFollowedMustBeInTheList) {
  program.types[record].members = {{.name = "m1", .type = handle, .link = {.mirrors = {"m2"}}},
                                   {"m3", handle}};
  const auto with = [&](model::ObjectUse node) {
    return define({.name = "f1",
                   .parameters = {{"p1", handle},
                                  {.name = "p2", .type = handle, .object = std::move(node)}}});
  };
  const auto unlinks = with({.needed = {"m1"}, .set = {"m1"}}), links = with({.set = {"m1"}});
  EXPECT_TRUE(needsPartOfObject(facts(), unlinks));
  EXPECT_FALSE(needsPartOfObject(facts(), links));
  const auto descends = with({.needed = {"m3"}});
  EXPECT_FALSE(needsPartOfObject(facts(), descends));
}

TEST_F(Objects, APointerThatStartsNullIsSuppliedFirstAndNeverTakenAway) {
  program.globals = {{.name = "g1", .type = integers, .isExternal = false, .use = {.read = true}}};
  const auto supplies =
      define({.name = "f1", .globals = {0}, .writtenGlobals = {0}, .suppliedGlobals = {0}});
  const auto clears = define({.name = "f2", .globals = {0}, .writtenGlobals = {0}});
  const auto reads = define({.name = "f3", .globals = {0}, .readGlobals = {0}});
  const PrivateState state = privateStateOf(facts(), reads);
  EXPECT_EQ(state.initialiser.value_or(Role{reads}).function, supplies);
  EXPECT_TRUE(state.mutators.empty());
  EXPECT_TRUE(endsObject(facts(), clears));
  program.globals[0].startsSupplied = true;
  EXPECT_EQ(privateStateOf(facts(), reads).mutators, (std::vector{supplies, clears}));
}

TEST_F(Objects, TheCountOfAGlobalArrayIsNoInput) {
  const auto array = add({.kind = model::TypeKind::Array, .target = integer, .length = 8});
  for (const model::TypeId type : {array, integer, integer})
    program.globals.push_back(
        {.name = "g", .type = type, .definition = model::Definition::Instrumented});
  program.globals[1].number.measures = true;
  define({.name = "f1", .globals = {0, 1, 2}, .writtenGlobals = {0, 1, 2}});
  EXPECT_FALSE(isPublicState(facts(), 0) || isPublicState(facts(), 1));
  EXPECT_TRUE(isPublicState(facts(), 2));
}

TEST_F(Objects, AGetterShowsAMemberThatTheMethodMentions) {
  const auto method = [&](model::Function function) {
    function.kind = model::FunctionKind::Method;
    function.owner = record;
    program.types[record].methods.push_back(define(std::move(function)));
    return program.types[record].methods.back();
  };
  const auto changer = method({.name = "f1", .members = {"m2"}});
  const auto getter =
      method({.name = "f2", .result = integer, .isConst = true, .returns = {.member = "m2"}});
  method({.name = "f3", .result = integer, .isConst = true, .returns = {.member = "m3"}});
  EXPECT_EQ(gettersAffectedBy(facts(), changer), std::vector{getter});
}

} // namespace
} // namespace rbt::infer
