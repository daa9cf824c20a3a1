// Runs batches of one unit's tests in a target, and survives whatever they do.
#pragma once

#include "rbt/model/Failure.h"
#include "rbt/model/Unit.h"
#include "rbt_protocol.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace rbt::execute {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Log = rbt_log;
using Hit = rbt_hit;

enum class Status : std::uint8_t {
  Clean = RBT_CLEAN,
  /// Outside `pre`, so not run.
  Rejected = RBT_REJECTED,
  Failed = RBT_FAILED,
  /// Outside `pre`, and run to a clean end.
  Outside = RBT_OUTSIDE,
  /// Stopped at the time limit.
  Cut = RBT_CUT,
};

/// What one test did. Its spans last until the executor's next run.
struct Result {
  /// Its index in the queue, or among the inputs of `runAll`.
  std::uint32_t test = 0;
  Status status = Status::Clean;
  bool judged = false;
  /// Some probe counted higher than in any earlier test of this status.
  bool newCounts = false;
  /// Some log is `novel`.
  bool newOperands = false;
  bool newCause = false;
  bool newPath = false;
  std::span<const model::Word> input;
  /// Empty unless the result is new or hits were asked for.
  std::span<const Hit> hits;
  std::span<const Log> logs;
  std::span<const model::Word> outputs;
  /// The test was cut for using more memory than the limit.
  bool outOfMemory = false;
  /// The test was cut in a call before the unit's, so it says nothing of the unit.
  bool cutInSetUp = false;
  /// The type of the allowed exception that ended a clean test, which then has no outputs.
  std::string_view thrown;
  /// The status with which a clean test ended the process, in refusing its input.
  std::optional<int> exitStatus;
  /// The value with which a clean test left by longjmp, to a buffer that is for its caller to set.
  std::optional<int> jumpValue;
  /// Under RBT_MEASURE_STACK.
  std::uint32_t stackBytes = 0;
  const rbt_result *raw = nullptr;

  bool isNew() const { return newCounts || newOperands || newCause || newPath; }
};

struct RunOptions {
  /// Bits of rbt_mode, and of a batch's flags in rbt_protocol.h.
  unsigned mode = 0;
  unsigned flags = 0;
  /// The most evaluations that a trace keeps, in all and of one atom.
  std::uint32_t logLimit = 1024;
  std::uint32_t atomLogLimit = 96;
  /// A test that takes longer is cut.
  Seconds testLimit{1};
  /// No test starts after this.
  Clock::time_point deadline = Clock::time_point::max();
  /// Nor does one start once its batch has taken this long.
  std::optional<Seconds> batchLimit;
  /// For `runAll`, over all its batches.
  std::uint64_t mostTests = ~std::uint64_t{0};
  /// For `runAll`: a longer input is not run. At most RBT_MAX_LONG_TEST_WORDS.
  std::size_t mostWords = RBT_MAX_TEST_WORDS;
  /// For RBT_ZERO_UNSET.
  std::uint32_t zeroedPieces = 0;
};

/// One round trip to the target.
struct Batch {
  /// The inputs that it has dealt with, up to but not including `end`.
  std::size_t first = 0;
  std::size_t end = 0;
  /// How many of them ran. None does if the only one is too long for a test.
  std::uint32_t executed = 0;
  /// It had room for more, and a limit stopped it.
  bool endedEarly = false;
  std::span<const Result> results;
};

struct TargetSettings {
  std::string executable;
  /// The tests' working folder. It is made, and removed at the end.
  std::string scratch;
  std::uint32_t unitIndex = 0;
  std::uint64_t memoryMegabytes = 2048;
  /// The entry of the function whose refusals are no failures, or `noId`.
  model::ProbeId refusingEntry = model::noId;
  /// Types, or globs of them. A test that throws one has ended cleanly.
  std::vector<std::string> allowedExceptions;
  /// Its frames are many times the program's, so a test that overflows the stack only counts as
  /// cut.
  bool hasLargeFrames = false;
  /// When set, the batch ends and a slow test is cut.
  const std::atomic<bool> *interrupted = nullptr;
};

/// The target ended or hung before it could run a test, in a static constructor for instance.
struct StartFailure {
  std::string reason;
};

class ServerProcess;
class Symbolizer;

class Executor {
public:
  /// Throws StartFailure. The unit and the table must outlive it.
  Executor(TargetSettings settings, const model::Unit &unit, const model::ProbeTable &probes);
  ~Executor();

  std::uint32_t queued() const { return testCount; }
  bool isFull() const {
    return testCount == RBT_MAX_BATCH || wordCount + RBT_MAX_TEST_WORDS > RBT_INPUT_WORDS;
  }

  /// Room for RBT_MAX_TEST_WORDS words, which `commit` makes a test. The queue must not be full.
  model::Word *nextInput() { return reinterpret_cast<model::Word *>(shared->input) + wordCount; }
  void commit(std::size_t words) {
    shared->test_starts[testCount] = starts[testCount] = wordCount;
    starts[++testCount] = wordCount += words;
  }

  /// Runs the queued tests and empties the queue. Results come in order, for the tests that show
  /// something new or are cut, or under RBT_REPORT_ALL for each test that ran. Their inputs last
  /// until the next test is queued. Throws StartFailure if the target must restart and cannot.
  std::span<const Result> run(const RunOptions &options);
  /// Runs the inputs in order, in as many batches as it takes, until a limit of the options is
  /// reached or `take` returns false. `take` may change the options for the batches that follow.
  void runAll(std::span<const model::Words> inputs, const RunOptions &options,
              const std::function<bool(const Batch &)> &take);
  /// How many tests the last run ran.
  std::uint32_t executed() const { return executedCount; }

  /// Since it started: the tests that ended so, and the calls of each of Unit::operations.
  std::uint64_t testsWith(Status status) const {
    return shared->tests_by_status[static_cast<std::size_t>(status)];
  }
  std::uint64_t testsWith(rbt_omission omission) const {
    return shared->tests_by_omission[omission];
  }
  std::uint64_t callsOf(std::size_t operation) const {
    return shared->calls_by_operation[operation % RBT_MAX_OPERATIONS];
  }

  /// Turns bits of an atom's rbt_watch on or off.
  void watch(model::AtomId atom, unsigned bits, bool on) {
    shared->watch[atom] = on ? shared->watch[atom] | bits : shared->watch[atom] & ~bits;
  }
  /// By its index in model::Body::refusals.
  bool hasSeenRefusal(std::size_t index) const { return shared->refusals_seen[index] != 0; }
  /// Where tests have left by longjmp since it started. A place outside the probed code is empty.
  const std::vector<model::Place> &jumpPlaces() const { return jumps; }
  /// How many variables and blocks the last test under RBT_ZERO_UNSET left unset.
  std::uint32_t unsetPieces() const { return shared->unset_pieces; }

  /// A string operand of a log of the last run.
  std::string_view operand(std::uint64_t word) const;
  /// The kind, clause, place, detail and steps of a failed or cut result of the last run. Under
  /// RBT_DESCRIBE, its stack too.
  model::Failure failureOf(const Result &result);
  /// The innermost of the result's frames that lies in the user's code.
  model::Place placeOfFrames(const Result &result);

private:
  void start();
  bool awaitReply(const RunOptions &options);
  void collectResults();
  std::string_view text(rbt_span span) const;

  TargetSettings settings;
  const model::Unit &unit;
  const model::ProbeTable &probes;
  std::unique_ptr<ServerProcess> server;
  std::unique_ptr<Symbolizer> symbolizer;
  rbt_shared *shared = nullptr;
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> outOfMemory;
  std::vector<Result> results;
  std::vector<model::Place> jumps;
  std::uint32_t testCount = 0;
  std::uint32_t wordCount = 0;
  std::uint32_t executedCount = 0;
};

/// The arguments that make `executable` run one test in the foreground. The input is written to
/// `inputPath`.
std::vector<std::string> foregroundArguments(const std::string &executable, std::uint32_t unitIndex,
                                             const RunOptions &options,
                                             std::span<const model::Word> input,
                                             const std::string &inputPath);

} // namespace rbt::execute
