// A recursion that nothing limits fails only on an input that is far longer than any which the
// search makes. Such an input is a short one with a part repeated: "[1]" becomes "[[[[…1]". The
// parts are tried at small sizes, by how much stack they take. Only a real overflow is a failure.
#include "Strategies.h"

#include "rbt/generate/Shrink.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace rbt::search {
namespace {

constexpr std::size_t usualStackBytes = 8 << 20;
/// The user's build may have frames that many times smaller than the probed one.
constexpr std::size_t frameMargin = 8;
/// Half of the smallest frame, for a level that takes two of a part.
constexpr std::size_t leastBytesPerPart = 8;
/// How often a part is repeated: to pick it out, and to see that no usual limit stops it.
constexpr std::size_t fewTimes = 256;
constexpr std::size_t manyTimes = 2048;

constexpr std::size_t longestPumpedPart = 12;
constexpr std::size_t longestPumpedText = 48;
constexpr std::size_t longestTextForPairs = 12;
constexpr std::size_t mostParentWords = 2048;
constexpr std::size_t mostPumpParents = 512;
constexpr std::size_t mostPumps = 12'000;
constexpr std::size_t pumpsPerBatch = 256;
constexpr std::size_t mostGrowthTrials = 128;
constexpr std::size_t mostOverflowTrials = 4;
constexpr std::size_t mostCutPumps = 6;
constexpr std::size_t pumpShrinkAttempts = 200;

using Text = std::span<const Word>;

/// The parts of a text to repeat. The second may be empty, or close what the first opens.
struct Pump {
  const generate::Input *parent = nullptr;
  /// The word that has the text's length.
  std::size_t head = 0;
  Text opening;
  Text closing;

  std::size_t length() const { return opening.size() + closing.size(); }

  Words repeated(std::size_t times) const {
    const Words &words = parent->words;
    Words result;
    result.reserve(words.size() + times * length());
    const Word *rest = words.data();
    for (const Text part : {opening, closing}) {
      if (part.empty())
        continue;
      result.insert(result.end(), rest, part.data());
      for (std::size_t i = 0; i < times; ++i)
        llvm::append_range(result, part);
      rest = part.data() + part.size();
    }
    result.insert(result.end(), rest, words.data() + words.size());
    result[head] += (times - 1) * length();
    return result;
  }
};

/// Whether a call of the function can enter some function again before that has returned. `isOpen`
/// has those that were met so far, and says whether each is on the way here.
bool reachesRecursion(const UnitContext &context, model::FunctionId id,
                      llvm::DenseMap<model::FunctionId, bool> &isOpen) {
  if (const auto [known, isNew] = isOpen.try_emplace(id, true); !isNew)
    return known->second;
  const model::Function &function = context.target.program.functions[id];
  const bool reaches = !llvm::is_contained(context.unit.stubs, function.name) &&
                       llvm::any_of(function.callees, [&](model::FunctionId callee) {
                         return reachesRecursion(context, callee, isOpen);
                       });
  isOpen[id] = false;
  return reaches;
}

bool isOverflow(const std::optional<model::Failure> &failure) {
  return failure && failure->clause == RBT_OVERFLOW_CLAUSE;
}

class DeepInputs : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  void finish() override {
    llvm::DenseMap<model::FunctionId, bool> isOpen;
    // A format is what a programmer wrote, and is never that long.
    const model::Program &program = context.target.program;
    if (context.interrupted || search.failures.hasCauseOf({.clause = RBT_OVERFLOW_CLAUSE}) ||
        takesVariableArguments(program, program.functions[context.unit.function]) ||
        !reachesRecursion(context, context.unit.function, isOpen))
      return;
    if (UnitMemory *memory = search.task.memory) {
      const std::size_t entries = campaign.corpus.entries.size();
      if (entries <= memory->entriesPumped * 3 / 2 || !budget.allows(Pursuit::Depth))
        return;
      memory->entriesPumped = entries;
    }
    const auto charge = budget.pursue(Pursuit::Depth);
    deadline = budget.allowance(Pursuit::Depth, 0.1, 0.3);
    const std::vector<Pump> pumps = pumpsOfCorpus();
    for (std::size_t first = 0; first < pumps.size() && !isOver(); first += pumpsPerBatch)
      tryPumps(std::span(pumps).subspan(first, std::min(pumpsPerBatch, pumps.size() - first)));
    const std::string note = "its recursion deepens with the input, but an input long enough to "
                             "overflow the stack did not end within the timeout";
    std::erase(search.notes, note);
    if (wasCut && !hasOverflowed)
      search.notes.push_back(note);
    executor.reset();
  }

private:
  bool isOver() const {
    return hasOverflowed || wasCut || context.interrupted || Clock::now() >= deadline ||
           cuts >= mostCutPumps || grown.size() >= mostGrowthTrials ||
           overflowTrials >= mostOverflowTrials;
  }

  /// The strings and byte arrays that nothing bounds, by the word that has the length of each.
  std::vector<std::size_t> textsOf(const generate::Input &input) const {
    std::vector<std::size_t> heads;
    for (const generate::Node &node : input.containers) {
      const model::Shape &shape = context.shapes[node.shape];
      if (shape.kind != model::ShapeKind::Sequence || shape.maxLength != model::unboundedLength ||
          shape.minLength == shape.maxLength || shape.uniqueness != model::Uniqueness::None)
        continue;
      const model::Shape &element = context.shapes[shape.element];
      if (element.bits == 8 && input.words[node.at] > 0 &&
          (element.kind == model::ShapeKind::Character ||
           element.kind == model::ShapeKind::Integer))
        heads.push_back(node.at);
    }
    return heads;
  }

  /// The shortest passing inputs. One that first reached some code counts as half as long.
  std::vector<const generate::Input *> parents() const {
    std::vector<std::pair<std::size_t, std::size_t>> ranked;
    for (const auto &[index, entry] : llvm::enumerate(campaign.corpus.entries))
      if (const std::size_t words = entry->input.words.size();
          entry->rank == TestRank::Passing && !entry->isSlow && words <= mostParentWords &&
          !textsOf(entry->input).empty())
        ranked.emplace_back(entry->discoveries.empty() ? 2 * words : words, index);
    std::ranges::sort(ranked);
    std::vector<const generate::Input *> inputs;
    for (const auto &[size, index] : llvm::ArrayRef(ranked).take_front(mostPumpParents))
      inputs.push_back(&campaign.corpus.entries[index]->input);
    return inputs;
  }

  static void addPumps(const generate::Input &parent, std::size_t head, std::vector<Pump> &pumps) {
    const Text text = Text(parent.words).subspan(head + 1, parent.words[head]);
    for (std::size_t end = 1; end <= std::min(text.size(), longestPumpedText); ++end)
      for (std::size_t length = 1; length <= std::min(end, longestPumpedPart); ++length) {
        const Text opening = text.subspan(end - length, length);
        pumps.push_back({&parent, head, opening});
        for (std::size_t at = end; at < text.size() && text.size() <= longestTextForPairs; ++at)
          pumps.push_back({&parent, head, opening, text.subspan(at, 1)});
      }
  }

  /// What follows a part hardly matters to the way down, unless the text has to be whole.
  static std::size_t keyOf(const Pump &pump) {
    const Words &words = pump.parent->words;
    const Word *const text = words.data() + pump.head + 1;
    const Word *const textEnd = text + words[pump.head];
    const Word *const partEnd = pump.opening.data() + pump.opening.size();
    return llvm::hash_combine(
        llvm::hash_combine_range(words.data(), text - 1),
        llvm::hash_combine_range(text, pump.closing.empty() ? partEnd : textEnd),
        llvm::hash_combine_range(textEnd, words.data() + words.size()), pump.opening.size(),
        partEnd - text, pump.closing.empty() ? -1 : pump.closing.data() - text);
  }

  std::vector<Pump> pumpsOfCorpus() const {
    std::vector<Pump> pumps;
    llvm::DenseSet<std::size_t> seen;
    for (const generate::Input *parent : parents()) {
      std::vector<Pump> own;
      for (const std::size_t head : textsOf(*parent))
        addPumps(*parent, head, own);
      for (const Pump &pump : own)
        if (pumps.size() < mostPumps && seen.insert(keyOf(pump) / 2).second)
          pumps.push_back(pump);
      if (pumps.size() == mostPumps)
        break;
    }
    return pumps;
  }

  /// The stack that each takes: all of it if it overflows, and 0 if it is not known.
  std::vector<std::size_t> stackUsedBy(std::span<const Words> inputs, Clock::time_point until) {
    if (!executor)
      executor = context.startExecutor(Build::Fast);
    std::vector<std::size_t> used(inputs.size());
    const execute::RunOptions options{.mode = context.mode(),
                                      .flags = RBT_REPORT_ALL | RBT_MEASURE_STACK,
                                      .testLimit = Seconds(budget.isTimed() ? 0.05 : 0.5),
                                      .deadline = until,
                                      .mostWords = RBT_MAX_LONG_TEST_WORDS};
    executor->runAll(inputs, options, [&](const execute::Batch &batch) {
      for (const Result &result : batch.results)
        if (result.status == Status::Clean)
          used[result.test] = result.stackBytes;
        else if (result.status == Status::Failed && isOverflow(executor->failureOf(result)))
          used[result.test] = usualStackBytes;
        else
          cuts += result.status == Status::Cut;
      return !context.interrupted && cuts < mostCutPumps;
    });
    return used;
  }

  /// The stack that each further part takes after `times` of them; 0 if the depth has a limit.
  std::size_t growthOf(const Pump &pump, std::size_t times) {
    const std::vector<std::size_t> used = stackUsedBy(
        std::array{pump.repeated(times), pump.repeated(2 * times)}, Clock::time_point::max());
    if (used[1] == usualStackBytes)
      return usualStackBytes / (2 * times);
    const std::size_t growth = used[0] && used[1] > used[0] ? (used[1] - used[0]) / times : 0;
    return growth >= leastBytesPerPart ? growth : 0;
  }

  void tryPumps(std::span<const Pump> pumps) {
    std::vector<Words> inputs;
    for (const Pump &pump : pumps)
      llvm::append_values(inputs, pump.repeated(1), pump.repeated(fewTimes));
    const std::vector<std::size_t> used = stackUsedBy(inputs, deadline);
    for (const auto &[index, pump] : llvm::enumerate(pumps)) {
      if (used[2 * index + 1] < used[2 * index] + fewTimes * leastBytesPerPart)
        continue;
      Words parts(pump.opening.begin(), pump.opening.end());
      llvm::append_range(parts, pump.closing);
      // The same part may meet a limit in one place and none in another.
      if (std::ranges::count(grown, parts) >= 2)
        continue;
      grown.push_back(std::move(parts));
      if (growthOf(pump, manyTimes) > 0)
        overflowWithSimplest(pump);
      else if (context.isInOneSearch())
        // The check that limits the depth is a goal.
        campaign.runRegardless(std::array{pump.repeated(manyTimes)}, "deep input");
      if (overflowTrials > 0 && isOver())
        return;
    }
  }

  /// The same parts in another input, where they deepen the recursion too.
  std::optional<Pump> pumpLike(const Pump &known, const generate::Input &input) {
    std::vector<Pump> pumps;
    for (const std::size_t head : textsOf(input))
      addPumps(input, head, pumps);
    const auto found = llvm::find_if(pumps, [&](const Pump &pump) {
      return std::ranges::equal(pump.opening, known.opening) &&
             std::ranges::equal(pump.closing, known.closing) && growthOf(pump, fewTimes) > 0;
    });
    return found == pumps.end() ? std::nullopt : std::optional(*found);
  }

  /// It is the short input that is shrunk. To repeat the part less would only tie the test to the
  /// frames of one build.
  void overflowWithSimplest(const Pump &pump) {
    const auto indexed = [&](const model::Value &value) {
      return generate::Input(context.shapes, campaign.shape, context.encode(value));
    };
    const Clock::time_point until = budget.allowance(0.02, 0.1);
    const generate::Input simplest = indexed(
        generate::shrink(context.shapes, campaign.shape, context.decode(pump.parent->words),
                         context.dictionary, pumpShrinkAttempts, [&](const model::Value &value) {
                           return Clock::now() < until && pumpLike(pump, indexed(value));
                         }));
    ++overflowTrials;
    const std::optional<Pump> simpler = pumpLike(pump, simplest);
    const bool servesToo = simpler && growthOf(*simpler, manyTimes) > 0;
    overflowWith(servesToo ? *simpler : pump);
  }

  void overflowWith(const Pump &pump) {
    const std::size_t growth = growthOf(pump, manyTimes);
    if (growth == 0)
      return;
    const std::size_t room = RBT_MAX_LONG_TEST_WORDS - pump.parent->words.size();
    const std::size_t wanted =
        std::max(frameMargin * usualStackBytes / growth, RBT_MAX_TEST_WORDS / pump.length() + 1);
    const Words input =
        pump.repeated(std::min(std::bit_ceil(wanted), std::bit_floor(room / pump.length())));
    // The harness may have less room for the text than its shape says, so what else goes wrong
    // proves nothing, and must not reach the search's own processes.
    Checker trial(context);
    const Observation seen = trial.run(input, {.fresh = true});
    wasCut = seen.status == Status::Cut;
    if (!isOverflow(seen.failure))
      return;
    if (context.hasSanitizedBuild())
      if (const auto other = trial.run(input, {.build = Build::Sanitized, .fresh = true}).failure;
          other && other->kind == model::FailureKind::Memory && other->place.line == 0)
        return;
    hasOverflowed = isOverflow(search.failures.examine(input, Build::Fast).failure);
  }

  std::unique_ptr<execute::Executor> executor;
  Clock::time_point deadline;
  /// The parts that have deepened the recursion at first.
  std::vector<Words> grown;
  std::size_t overflowTrials = 0;
  std::size_t cuts = 0;
  bool hasOverflowed = false;
  bool wasCut = false;
};

} // namespace

StrategyPtr deepInputs(Campaign &campaign) { return std::make_unique<DeepInputs>(campaign); }

} // namespace rbt::search
