#include "rbt/execute/Executor.h"

#include "FailedOperation.h"
#include "ServerProcess.h"
#include "Symbolizer.h"
#include "rbt/model/Files.h"
#include "rbt/model/Glob.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cstring>

namespace rbt::execute {
namespace {

/// The most that a worker has to obey the cut signal, which the code under test may have blocked.
constexpr Seconds cutGrace{0.2};
/// A server that shows no progress for this long after a test's limit is replaced.
constexpr Seconds serverGrace{10};
constexpr double worstSlowdown = 20;
constexpr Seconds longestPoll{0.02};

/// The code under test can scribble on the shared memory, so no span from there is trusted.
template <class T, std::size_t Size>
std::span<const T> checkedSpan(const T (&array)[Size], rbt_span span) {
  const bool fits = span.at <= Size && span.size <= Size - span.at;
  return fits ? std::span<const T>(array + span.at, span.size) : std::span<const T>();
}

std::span<const model::Word> asWords(std::span<const rbt_word> words) {
  return {reinterpret_cast<const model::Word *>(words.data()), words.size()};
}

/// Lists the chunks of counters that the unit can touch: its code's and any contract's.
void listChunks(rbt_shared &shared, const model::Unit &unit, const model::ProbeTable &table) {
  std::vector<bool> reached(table.bodies.size());
  for (const auto *bodies : {&unit.reachedBodies, &unit.goalBodies})
    for (const model::BodyId body : *bodies)
      reached[body] = true;
  shared.chunk_count = 0;
  for (model::ProbeId id = 0; id < table.probes.size(); ++id) {
    const model::Probe &probe = table.probes[id];
    const bool ofContract = probe.body == model::noId && probe.kind != model::ProbeKind::Unused;
    const bool wanted = ofContract || (probe.body != model::noId && reached[probe.body]);
    if (wanted && (!shared.chunk_count || shared.chunks[shared.chunk_count - 1] != id / RBT_CHUNK))
      shared.chunks[shared.chunk_count++] = id / RBT_CHUNK;
  }
}

/// The calls of a recursion, in an order that does not depend on where the stack ended.
std::vector<std::uint32_t> repeatedAmong(std::span<const std::uint32_t> frames) {
  std::vector<std::uint32_t> repeated;
  for (const std::uint32_t frame : frames)
    if (std::ranges::count(frames, frame) > 1)
      repeated.push_back(frame);
  std::ranges::sort(repeated);
  return repeated;
}

std::vector<model::Step> parseSteps(llvm::StringRef bytes) {
  llvm::SmallVector<llvm::StringRef> texts;
  bytes.split(texts, '\0');
  std::vector<model::Step> steps;
  for (std::size_t i = 0; i + 1 < texts.size(); ++i)
    if (texts[i] == "\1" && !steps.empty())
      steps.back().state = texts[i + 1].str();
    else if (texts[i].consume_front("\1"))
      steps.push_back({texts[i].str(), texts[i + 1].str()});
  return steps;
}

} // namespace

Executor::Executor(TargetSettings targetSettings, const model::Unit &unit,
                   const model::ProbeTable &probes)
    : settings(std::move(targetSettings)), unit(unit), probes(probes),
      server(std::make_unique<ServerProcess>(settings)),
      symbolizer(std::make_unique<Symbolizer>(settings.executable, probes)),
      shared(&server->memory()), starts(RBT_MAX_BATCH + 1) {
  for (const model::Decision &decision : probes.decisions)
    if (std::ranges::find(unit.goalBodies, decision.body) != unit.goalBodies.end())
      for (const model::Decision::Condition &condition : decision.conditions)
        shared->atoms[condition.atom].first_of_decision = decision.conditions.front().atom;
  start();
}

Executor::~Executor() = default;

void Executor::start() {
  shared->unit = settings.unitIndex;
  shared->changes_statics = unit.changesStatics;
  shared->memory_limit = settings.memoryMegabytes << 20;
  shared->refusing_entry = settings.refusingEntry + 1;
  shared->has_unchecked_calls = unit.hasUncheckedCalls;
  shared->request = shared->reply = 0;
  listChunks(*shared, unit, probes);
  std::memset(shared->hits, 0, probes.probes.size());
  server->start();
}

void Executor::runAll(std::span<const model::Words> inputs, const RunOptions &options,
                      const std::function<bool(const Batch &)> &take) {
  const std::size_t last = std::min<std::uint64_t>(inputs.size(), options.mostTests);
  for (std::size_t first = 0; first < last && Clock::now() < options.deadline;) {
    const auto fits = [&](const model::Words &input) {
      return !isFull() && input.size() <= (testCount ? RBT_MAX_TEST_WORDS : options.mostWords);
    };
    for (std::size_t i = first; i < last && fits(inputs[i]); ++i) {
      std::ranges::copy(inputs[i], nextInput());
      commit(inputs[i].size());
    }
    const std::uint32_t count = testCount;
    run(options);
    const std::size_t end = first + std::max(executedCount, 1U);
    for (Result &result : results)
      result.test += first;
    std::erase_if(results, [&](const Result &result) { return result.test >= end; });
    if (!take({first, end, executedCount, executedCount < count, results}))
      return;
    first = end;
  }
}

std::span<const Result> Executor::run(const RunOptions &options) {
  results.clear();
  outOfMemory.clear();
  executedCount = 0;
  if (testCount == 0)
    return results;
  shared->mode = options.mode;
  shared->flags = options.flags;
  shared->zeroed_pieces = options.zeroedPieces;
  shared->test_count = testCount;
  shared->log_limit = std::min<std::uint32_t>(options.logLimit, RBT_MAX_TEST_LOGS / 2);
  shared->atom_log_limit = options.atomLogLimit;
  shared->stop = shared->next_test = shared->result_count = 0;
  shared->hit_count = shared->log_count = shared->byte_count = shared->output_count = 0;
  shared->current = {};
  publish(shared->request, shared->reply + 1);
  if (!awaitReply(options))
    start();
  executedCount = std::min(shared->next_test, testCount);
  collectResults();
  testCount = wordCount = 0;
  return results;
}

/// False if the server itself was lost, to a test that signals its process group for instance.
bool Executor::awaitReply(const RunOptions &options) {
  const std::uint32_t request = shared->request;
  const auto answered = [&] {
    return std::atomic_ref(shared->reply).load(std::memory_order_acquire) == request;
  };
  const Seconds poll = std::min(options.testLimit / 2, longestPoll);
  std::uint32_t serial = shared->serial - (1U << 31);
  const Clock::time_point begun = Clock::now();
  Clock::time_point since = begun;
  Clock::time_point firstCut = since;
  Seconds usedBefore{};
  while (!answered()) {
    waitWhile(shared->reply, request - 1, poll);
    if (answered())
      break;
    const Clock::time_point now = Clock::now();
    const bool interrupted = settings.interrupted && *settings.interrupted;
    if (interrupted || now > options.deadline ||
        (options.batchLimit && now - begun > *options.batchLimit))
      std::atomic_ref(shared->stop).store(1);
    if (const std::uint32_t latest = std::atomic_ref(shared->serial).load(); latest != serial) {
      serial = latest;
      since = now;
      usedBefore = server->workerTime();
      continue;
    }
    const Seconds running = now - since;
    if (!server->isRunning() || running > worstSlowdown * options.testLimit + serverGrace)
      return false;
    const bool tooLarge =
        running > longestPoll && server->workerMegabytes() > settings.memoryMegabytes * 9 / 10;
    // On a busy machine a worker that waits for a core is not slow, so its own time counts.
    const bool overdue = running > options.testLimit &&
                         (server->workerTime() - usedBefore > options.testLimit ||
                          running > worstSlowdown * options.testLimit + serverGrace / 2 ||
                          server->isWorkerBlocked());
    if (!shared->running || !(interrupted || tooLarge || overdue))
      continue;
    if (tooLarge)
      outOfMemory.push_back(shared->next_test);
    if (std::atomic_ref(shared->cut_serial).exchange(serial) != serial)
      firstCut = now;
    const bool disobeys = now - firstCut > std::min(cutGrace, options.testLimit);
    server->signalWorker(disobeys ? SIGKILL : RBT_CUT_SIGNAL);
  }
  return true;
}

void Executor::collectResults() {
  for (const rbt_result &raw : checkedSpan(shared->results, {0, shared->result_count})) {
    if (raw.test >= testCount || raw.status >= RBT_STATUSES)
      continue;
    const rbt_span input{starts[raw.test], starts[raw.test + 1] - starts[raw.test]};
    const bool isRefusal = raw.status == RBT_FAILED && raw.failure.is_refusal;
    const bool mayThrow =
        raw.status == RBT_FAILED && raw.failure.kind == RBT_EXCEPTION &&
        (isRefusal || std::ranges::any_of(settings.allowedExceptions, [&](const std::string &glob) {
           return model::matchesGlob(glob, text(raw.failure.clause));
         }));
    const bool jumped = isRefusal && !mayThrow && text(raw.failure.clause) == RBT_JUMP_CLAUSE;
    const std::optional<int> endValue = raw.failure.line;
    const bool isTooDeep = settings.hasLargeFrames && raw.status == RBT_FAILED &&
                           text(raw.failure.clause) == RBT_OVERFLOW_CLAUSE;
    const Result result{
        .test = raw.test,
        .status = mayThrow || isRefusal ? Status::Clean
                  : isTooDeep           ? Status::Cut
                                        : static_cast<Status>(raw.status),
        .judged = raw.judged != 0,
        .newCounts = raw.new_counts != 0,
        .newOperands = raw.new_operands != 0,
        .newCause = raw.new_cause != 0,
        .newPath = raw.new_path != 0,
        .input = asWords(checkedSpan(shared->input, input)),
        .hits = checkedSpan(shared->hit_list, raw.hits),
        .logs = checkedSpan(shared->logs, raw.logs),
        .outputs = asWords(checkedSpan(shared->outputs, raw.outputs)),
        .outOfMemory = std::ranges::find(outOfMemory, raw.test) != outOfMemory.end(),
        .cutInSetUp = raw.cut_in_set_up != 0,
        .thrown = mayThrow ? text(raw.failure.clause) : std::string_view(),
        .exitStatus = isRefusal && !mayThrow && !jumped ? endValue : std::nullopt,
        .jumpValue = jumped ? endValue : std::nullopt,
        .stackBytes = raw.stack_bytes,
        .raw = &raw,
    };
    if (jumped && result.newCause)
      if (model::Place place = placeOfFrames(result); !std::ranges::count(jumps, place))
        jumps.push_back(std::move(place));
    const auto isProbe = [&](const Hit &hit) { return hit.probe < probes.probes.size(); };
    const auto isAtom = [&](const Log &log) { return log.atom < probes.atoms.size(); };
    if (std::ranges::all_of(result.hits, isProbe) && std::ranges::all_of(result.logs, isAtom))
      results.push_back(result);
  }
}

std::string_view Executor::text(rbt_span span) const {
  const std::span<const char> bytes = checkedSpan(shared->bytes, span);
  return {bytes.data(), bytes.size()};
}

std::string_view Executor::operand(std::uint64_t word) const {
  return text({static_cast<std::uint32_t>(word), static_cast<std::uint32_t>(word >> 32)});
}

model::Place Executor::placeOfFrames(const Result &result) {
  const rbt_failure &raw = result.raw->failure;
  const std::span<const std::uint32_t> frames = checkedSpan(raw.frames, {0, raw.frame_count});
  if (result.status == Status::Failed && text(raw.clause) == RBT_OVERFLOW_CLAUSE)
    if (model::Place place = symbolizer->userPlace(repeatedAmong(frames)); place.line)
      return place;
  return symbolizer->userPlace(frames);
}

model::Failure Executor::failureOf(const Result &result) {
  const rbt_failure &raw = result.raw->failure;
  model::Failure failure;
  if (result.status == Status::Failed) {
    failure.kind = static_cast<model::FailureKind>(std::min<unsigned>(raw.kind, RBT_SPECIFICATION));
    failure.clause = text(raw.clause);
    failure.detail = text(raw.detail);
    failure.place = {std::string(text(raw.file)), raw.line};
    if (const model::ProbeId probe = raw.operation.probe - 1; probe < probes.probes.size()) {
      failure.place = probes.probes[probe].place;
      failure.detail = describeOperation(probes.probes[probe].text, raw.operation);
    } else if (failure.clause == RBT_LEAK_CLAUSE) {
      failure.detail = describeLeak(raw.operation);
    }
  } else if (result.outOfMemory) {
    failure.kind = model::FailureKind::Memory;
    failure.clause = "the memory limit was exceeded";
  } else {
    failure.kind = model::FailureKind::Hang;
    failure.clause = "the call did not end within the timeout";
  }
  // Only a described exception has frames, and a cause must be the same in every run.
  if (failure.place.file.empty() && failure.kind != model::FailureKind::Exception)
    failure.place = placeOfFrames(result);
  if (shared->mode & RBT_DESCRIBE)
    failure.stack = symbolizer->userStack(checkedSpan(raw.frames, {0, raw.frame_count}));
  failure.steps = parseSteps(text(result.raw->steps));
  return failure;
}

std::vector<std::string> foregroundArguments(const std::string &executable, std::uint32_t unitIndex,
                                             const RunOptions &options,
                                             std::span<const model::Word> input,
                                             const std::string &inputPath) {
  model::writeAtomically(inputPath,
                         {reinterpret_cast<const char *>(input.data()), input.size_bytes()});
  return {executable,
          "--replay",
          std::to_string(unitIndex),
          std::to_string(options.mode),
          std::to_string(options.flags),
          inputPath};
}

} // namespace rbt::execute
