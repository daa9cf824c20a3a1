#include "rbt/execute/Executor.h"

#include "../ScratchFolder.h"

namespace rbt::execute {
namespace {

using model::FailureKind;
using model::Word;
using model::Words;

/// As in target.c.
enum Action : std::uint8_t { Return, Reject, Fail, Crash, Hang, Exit, CountCalls };

class Execute : public ScratchFolder {
protected:
  /// What outlasts the batch of a result.
  struct Seen {
    std::uint32_t test = 0;
    Status status = Status::Clean;
    Words outputs;
    std::vector<Log> logs;
    model::Failure failure;
  };

  static constexpr RunOptions everything{.mode = RBT_DESCRIBE, .flags = RBT_REPORT_ALL};

  void SetUp() override {
    ScratchFolder::SetUp();
    probes.bodies.resize(1);
    probes.probes.assign(3, {.kind = model::ProbeKind::Branch, .body = 0});
    probes.atoms.resize(1);
    executor.emplace(TargetSettings{HANDMADE_TARGET, root + "/scratch"}, unit, probes);
  }

  std::vector<Seen> run(const std::vector<Words> &inputs, const RunOptions &options = everything) {
    std::vector<Seen> all;
    executor->runAll(inputs, options, [&](const Batch &batch) {
      batches.emplace_back(batch.first, batch.end, batch.executed);
      for (const Result &result : batch.results) {
        const bool endedBadly = result.status == Status::Failed || result.status == Status::Cut;
        all.push_back({result.test,
                       result.status,
                       {result.outputs.begin(), result.outputs.end()},
                       {result.logs.begin(), result.logs.end()},
                       endedBadly ? executor->failureOf(result) : model::Failure()});
      }
      return true;
    });
    return all;
  }

  model::Unit unit{.reachedBodies = {0}, .changesStatics = false};
  model::ProbeTable probes;
  std::optional<Executor> executor;
  using Batches = std::vector<std::tuple<std::size_t, std::size_t, std::uint32_t>>;
  Batches batches;
};

TEST_F(Execute, GivesEachTestsStatusAndOutputs) {
  const std::vector<Seen> seen = run({{Return, 21}, {Reject, 0}, {Fail, 0}});
  ASSERT_EQ(seen.size(), 3U);
  EXPECT_EQ(seen[0].outputs, Words{42});
  EXPECT_EQ(seen[1].status, Status::Rejected);
  EXPECT_EQ(seen[2].failure.kind, FailureKind::Postcondition);
  EXPECT_EQ(seen[2].failure.clause, "result > 0");
  EXPECT_EQ(seen[2].failure.place, (model::Place{"unit.sofl", 7}));
  EXPECT_EQ(seen[2].failure.detail, "result = 0");
}

TEST_F(Execute, RepliesOnlyForTestsThatShowSomethingNew) {
  const std::vector<Seen> seen = run({{Return, 1}, {Return, 2}, {Return, 200}, {Return, 3}}, {});
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(seen[0].test, 0U);
  EXPECT_EQ(seen[1].test, 2U);
  EXPECT_EQ(executor->testsWith(Status::Clean), 4U);
}

TEST_F(Execute, LogsAWatchedAtomWithItsDistance) {
  executor->watch(0, RBT_WATCH_TRACE, true);
  const std::vector<Log> logs = run({{Return, 93}}).at(0).logs;
  ASSERT_EQ(logs.size(), 1U);
  EXPECT_EQ(std::tuple(logs[0].left, logs[0].right, logs[0].distance, logs[0].outcome),
            std::tuple(93U, 100U, 7U, 1));
  executor->watch(0, RBT_WATCH_TRACE, false);
  EXPECT_TRUE(run({{Return, 93}}).at(0).logs.empty());
}

TEST_F(Execute, GoesOnWithTheBatchWhenATestEndsTheProcess) {
  const std::vector<Seen> seen = run({{Crash, 0}, {Exit, 3}, {Return, 4}});
  ASSERT_EQ(seen.size(), 3U);
  EXPECT_EQ(seen[0].failure.kind, FailureKind::Crash);
  EXPECT_EQ(seen[0].failure.clause, "Segmentation fault");
  EXPECT_EQ(seen[1].failure.kind, FailureKind::Exit);
  EXPECT_EQ(seen[1].failure.detail, "with status 3");
  EXPECT_EQ(seen[2].outputs, Words{8});
}

TEST_F(Execute, CutsATestThatNeverEnds) {
  RunOptions options = everything;
  options.testLimit = Seconds(0.02);
  const std::vector<Seen> seen = run({{Hang, 0}, {Return, 5}}, options);
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(seen[0].status, Status::Cut);
  EXPECT_EQ(seen[0].failure.kind, FailureKind::Hang);
  EXPECT_EQ(seen[1].outputs, Words{10});
}

TEST_F(Execute, AFreshProcessHasSeenNoOtherTest) {
  const std::vector<Words> inputs(2, {CountCalls, 0});
  EXPECT_EQ(run(inputs).at(1).outputs, Words{2});
  RunOptions options = everything;
  options.flags |= RBT_FRESH;
  EXPECT_EQ(run(inputs, options).at(1).outputs, Words{1});
}

TEST_F(Execute, NumbersResultsAcrossBatches) {
  std::vector<Words> inputs;
  for (Word value = 0; value < RBT_MAX_BATCH + 10; ++value)
    inputs.push_back({Return, value});
  const std::vector<Seen> seen = run(inputs);
  EXPECT_EQ(batches, (Batches{{0, 4096, 4096}, {4096, 4106, 10}}));
  ASSERT_EQ(seen.size(), inputs.size());
  EXPECT_EQ(seen.back().test, 4105U);
  EXPECT_EQ(seen.back().outputs, Words{8210});
}

TEST_F(Execute, PassesOverAnInputThatIsTooLong) {
  const std::vector<Seen> seen = run({{Return, 1}, Words(RBT_MAX_TEST_WORDS + 1), {Return, 3}});
  EXPECT_EQ(batches, (Batches{{0, 1, 1}, {1, 2, 0}, {2, 3, 1}}));
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(seen[1].test, 2U);
}

TEST_F(Execute, StopsAtItsLimits) {
  const std::vector<Words> inputs(5000, {Return, 0});
  run(inputs, {.mostTests = 7});
  EXPECT_EQ(executor->testsWith(Status::Clean), 7U);
  run(inputs, {.deadline = Clock::time_point::min()});
  EXPECT_EQ(executor->testsWith(Status::Clean), 7U);
  executor->runAll(inputs, {}, [](const Batch &) { return false; });
  EXPECT_EQ(executor->testsWith(Status::Clean), 7U + RBT_MAX_BATCH);
}

TEST_F(Execute, SaysWhyATargetDoesNotStart) {
  try {
    const Executor broken({"/bin/false", root + "/other"}, unit, probes);
    FAIL();
  } catch (const StartFailure &failure) {
    EXPECT_TRUE(failure.reason.starts_with("/bin/false ended before main (exit status 1)"));
  }
}

} // namespace
} // namespace rbt::execute
