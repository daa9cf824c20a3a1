#include "SanitizedShare.h"

namespace rbt::search {
namespace {

constexpr double sanitizedBatchSeconds = 0.005;
constexpr Seconds sanitizedTestLimit{0.02};
/// Under --runs alone a cut must not depend on the machine's load.
constexpr Seconds repeatableSanitizedLimit{0.5};
constexpr double secondsPerSanitizedTest = 4e-6;
constexpr double secondsPerDeath = 1e-3;
constexpr std::size_t entriesPerStep = 64;
constexpr std::size_t mutantsPerSanitizedParent = 16;
/// Code that reads past the end mostly does so when its input stops in the middle of something.
constexpr std::size_t prefixesPerSequence = 24;
constexpr std::size_t mostPrefixes = 1 << 14;
constexpr std::size_t mostPrefixWords = 512;
/// One mutant in so many is tried for unset values too.
constexpr std::size_t unsetSampling = 16;
/// Each costs several processes, and a test that looks at addresses or the time gives no end of
/// them.
constexpr unsigned mostFalseSuspicions = 24;

Seconds testLimitUnder(const Budget &budget) {
  return budget.isTimed() ? sanitizedTestLimit : repeatableSanitizedLimit;
}

} // namespace

std::vector<std::size_t> SanitizedShare::run(std::span<const Words> inputs,
                                             Clock::time_point deadline) {
  if (!executor)
    executor = context.startExecutor(Build::Sanitized);
  const execute::RunOptions options{.mode = context.mode(),
                                    .flags = context.options.checkLeaks ? RBT_CHECK_LEAKS : 0U,
                                    .testLimit = testLimitUnder(context.budget),
                                    .deadline = deadline};
  std::vector<std::size_t> failing;
  for (std::size_t first = 0;
       first < inputs.size() && Clock::now() < deadline && !context.interrupted;) {
    for (std::size_t i = first; i < inputs.size() && executor->add(inputs[i]);)
      ++i;
    const std::uint64_t failedBefore = executor->testsWith(Status::Failed);
    for (const Result &result : executor->run(options)) {
      if (result.status != Status::Failed)
        continue;
      const model::Failure failure = executor->failureOf(result);
      if (result.newCause && !failures.hasCauseOf(failure))
        failures.examine(inputs[first + result.test], Build::Sanitized);
      if (failures.hasCauseOf(failure))
        failing.push_back(first + result.test);
    }
    executions += executor->executed();
    context.budget.chargeEstimate(
        executor->executed() * secondsPerSanitizedTest +
        static_cast<double>(executor->testsWith(Status::Failed) - failedBefore) * secondsPerDeath);
    first += std::max(executor->executed(), 1U);
  }
  return failing;
}

void SanitizedShare::seekUnsetValues(std::span<const Words> inputs) {
  if (falseSuspicions >= mostFalseSuspicions)
    return;
  UnsetValues &unset = checker.unsetValues;
  const Seconds limit = testLimitUnder(context.budget);
  for (const std::size_t index : unset.suspectsAmong(inputs, limit)) {
    const std::optional<model::Failure> likely = unset.failureOf(inputs[index], false, limit);
    if (likely && failures.hasCauseOf(*likely))
      continue;
    const bool isReal = failures.examine(inputs[index], Build::Sanitized).failure.has_value();
    if ((!isReal || !likely) && ++falseSuspicions >= mostFalseSuspicions)
      return;
  }
}

void SanitizedShare::addPrefixesOf(const generate::Input &input) {
  for (const generate::Node &node : input.containers) {
    const model::Shape &shape = context.shapes[node.shape];
    if (shape.kind != model::ShapeKind::Sequence || !context.shapes[shape.element].isScalar() ||
        input.words.size() > mostPrefixWords)
      continue;
    const Word length = input.words[node.at];
    for (Word cut = 1; cut <= std::min<Word>(length - shape.minLength, prefixesPerSequence) &&
                       prefixes.size() < mostPrefixes;
         ++cut)
      prefixes.push_back(failures.reseal(
          input.words, generate::resized(context.shapes, input.words, node, length - cut)));
  }
}

void SanitizedShare::checkEntries(std::size_t most, Clock::time_point deadline) {
  const std::vector<EntryPtr> &all = campaign.corpus.entries;
  std::vector<EntryPtr> entries;
  std::vector<Words> inputs;
  for (; checked < all.size() && entries.size() < most; ++checked)
    if (const EntryPtr &entry = all[checked];
        entry->standing == Standing::Passing && !entry->isSlow) {
      entries.push_back(entry);
      inputs.push_back(entry->input.words);
      if (!entry->discoveries.empty())
        addPrefixesOf(entry->input);
    }
  for (const std::size_t index : run(inputs, deadline))
    entries[index]->standing = Standing::Failing;
  if (Clock::now() < deadline)
    seekUnsetValues(inputs);
}

std::vector<Words> SanitizedShare::mutants() {
  generate::Generator &generator = campaign.mutator();
  std::vector<Words> made;
  while (made.size() < testsPerBatch) {
    const EntryPtr parent = campaign.corpus.pick();
    const EntryPtr donor = context.random.pick(campaign.corpus.entries);
    // Code lies behind a broken checksum too.
    const bool seals = !context.random.oneIn(4);
    for (std::size_t i = 0; i < mutantsPerSanitizedParent; ++i) {
      Words mutant(buffer.data(),
                   buffer.data() + generator.mutate(parent->input, donor->input, buffer.data()));
      made.push_back(seals ? failures.reseal(parent->input.words, std::move(mutant))
                           : std::move(mutant));
    }
  }
  return made;
}

void SanitizedShare::step() {
  const Clock::time_point deadline =
      context.budget.isTimed() ? after(8 * sanitizedBatchSeconds) : Clock::time_point::max();
  const double before = context.budget.effort();
  context.budget.chargeBatch(0, false);
  if (checked < campaign.corpus.entries.size())
    return checkEntries(entriesPerStep, context.budget.deadline());
  std::vector<Words> inputs;
  for (; !prefixes.empty() && inputs.size() < testsPerBatch; prefixes.pop_back())
    inputs.push_back(std::move(prefixes.back()));
  if (inputs.empty() && !campaign.corpus.entries.empty())
    inputs = mutants();
  run(inputs, deadline);
  std::vector<Words> sample;
  for (std::size_t i = 0; i < inputs.size() && Clock::now() < deadline; i += unsetSampling)
    sample.push_back(std::move(inputs[i]));
  seekUnsetValues(sample);
  const bool wasQuick = context.budget.effort() - before < sanitizedBatchSeconds;
  testsPerBatch = std::clamp<std::size_t>(wasQuick ? testsPerBatch * 3 / 2 : testsPerBatch * 2 / 3,
                                          mutantsPerSanitizedParent, RBT_MAX_BATCH);
}

void SanitizedShare::finish(std::span<const Words> others, Clock::time_point deadline) {
  while (checked < campaign.corpus.entries.size() && Clock::now() < deadline)
    checkEntries(entriesPerStep, deadline);
  run(others, deadline);
}

} // namespace rbt::search
