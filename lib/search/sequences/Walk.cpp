#include "Sequences.h"

#include <llvm/ADT/DenseMap.h>

namespace rbt::search {
namespace {

/// The walk goes in depth, this many prefixes abreast.
constexpr std::size_t walkWidth = 512;
constexpr std::size_t maxSeenStates = 1 << 16;
/// The share of the budget after which the walk must be on course to finish.
constexpr double firstForecast = 0.2;
constexpr double lastForecast = 0.7;

/// A node of the schema, and the digest of the program's state there.
using Situation = std::pair<std::uint32_t, std::uint64_t>;

struct Prefix {
  Words words;
  std::uint32_t calls = 0;
  Situation situation;
  Word ticket = 0;
};

/// A prefix, by its index, and one more call.
struct Extension {
  std::size_t parent = 0;
  spec::Schema::Edge edge;
};

class SchemaWalk : public Strategy {
public:
  explicit SchemaWalk(SchemaTrials &trials)
      : Strategy(trials.runner.context, trials.runner.search.goals), trials(trials) {}

  bool isDue() override {
    return !trials.hasChoices && schema.count() < ~std::uint64_t{0} && !gaveUp;
  }

  /// The whole walk is one turn.
  void step() override {
    const Tally tally = explore({Prefix{}}).front();
    if (gaveUp)
      return;
    trials.tally = tally;
    trials.made = tally.total();
    trials.isOver = true;
  }

private:
  /// The prefixes have passed. Gives the tally of the sequences that start with each.
  std::vector<Tally> explore(const std::vector<Prefix> &prefixes) {
    std::vector<Tally> tallies(prefixes.size());
    std::vector<Extension> extensions;
    for (std::size_t parent = 0; parent < prefixes.size() && !stopped; ++parent) {
      const spec::Schema::Node &node = schema.nodes[prefixes[parent].situation.first];
      settle(tallies[parent], passed, node.ends);
      for (const spec::Schema::Edge &edge : node.edges) {
        extensions.push_back({parent, edge});
        if (extensions.size() >= width())
          extend(prefixes, std::exchange(extensions, {}), tallies);
      }
    }
    extend(prefixes, extensions, tallies);
    return tallies;
  }

  /// A small number of runs must not all go to the first calls.
  std::size_t width() const {
    return std::min<std::uint64_t>(walkWidth, context.budget.runsLeft() / 16 + 1);
  }

  void settle(Tally &tally, SequenceOutcome outcome, std::uint64_t sequences) {
    tally.add(outcome, sequences);
    settled += sequences;
  }

  void copy(Tally &tally, const Tally &known) {
    tally.add(known);
    settled += known.total();
  }

  void forecast() {
    const double used = context.budget.shareUsed();
    const double done = static_cast<double>(settled) / static_cast<double>(schema.count());
    gaveUp |= used > firstForecast && used < lastForecast && done < used;
    stopped |= gaveUp;
  }

  /// Each depth has snapshots of its own, so a prefix's state lasts until its subtree is done.
  Word newTicket(std::uint32_t depth, std::size_t position) {
    return ++tickets * RBT_SNAPSHOTS + (depth * walkWidth + position) % RBT_SNAPSHOTS;
  }

  Words inputFor(const Prefix &prefix, const spec::Schema::Edge &edge, std::size_t position) {
    const Words &call = context.unit.calls[edge.call].words;
    const Word ticket =
        schema.nodes[edge.next].edges.empty() ? 0 : newTicket(prefix.calls, position);
    const Word start[] = {prefix.ticket, prefix.calls, prefix.words.size(), ticket,
                          prefix.calls + 1};
    static_assert(sizeof start == sizeof(rbt_resumption) + sizeof(Word));
    Words input;
    input.reserve(std::size(start) + prefix.words.size() + call.size());
    input.insert(input.end(), std::begin(start), std::end(start));
    input.insert(input.end(), prefix.words.begin(), prefix.words.end());
    input.insert(input.end(), call.begin(), call.end());
    return input;
  }

  static Prefix prefixOf(const Words &input, Situation situation) {
    constexpr std::size_t length = sizeof(rbt_resumption) / sizeof(Word);
    return {Words(input.begin() + length + 1, input.end()),
            static_cast<std::uint32_t>(input[length]), situation,
            input[offsetof(rbt_resumption, to) / sizeof(Word)]};
  }

  void extend(const std::vector<Prefix> &prefixes, const std::vector<Extension> &extensions,
              std::vector<Tally> &tallies) {
    forecast();
    if (stopped || extensions.empty())
      return;
    std::vector<Words> inputs;
    inputs.reserve(extensions.size());
    for (const auto &[parent, edge] : extensions)
      inputs.push_back(inputFor(prefixes[parent], edge, inputs.size()));

    std::vector<Prefix> children;
    // For each child, the prefixes that lead to its situation.
    std::vector<std::vector<std::size_t>> parents;
    llvm::DenseMap<Situation, std::size_t> childIn;
    const auto take = [&](std::size_t index, SequenceOutcome outcome, const Result *result) {
      const auto &[parent, edge] = extensions[index];
      const spec::Schema::Node &next = schema.nodes[edge.next];
      if (outcome != passed || next.edges.empty())
        return settle(tallies[parent], outcome, next.count);
      const Situation situation{edge.next, result->raw->digest};
      if (const auto known = seen.find(situation); known != seen.end())
        return copy(tallies[parent], known->second);
      const std::size_t child = situation.second
                                    ? childIn.try_emplace(situation, children.size()).first->second
                                    : children.size();
      if (child == children.size()) {
        children.push_back(prefixOf(inputs[index], situation));
        parents.emplace_back();
      }
      parents[child].push_back(parent);
    };
    stopped = !trials.runner.run(inputs, RBT_SHARE_PREFIXES, take);
    inputs.clear();

    const std::vector<Tally> below = explore(children);
    for (std::size_t child = 0; child < children.size(); ++child) {
      for (const std::size_t parent : parents[child])
        tallies[parent].add(below[child]);
      settled += below[child].total() * (parents[child].size() - 1);
      memoise(children[child].situation, below[child]);
    }
  }

  /// When the table is full it starts again, which keeps memory flat.
  void memoise(Situation situation, const Tally &tally) {
    if (seen.size() == maxSeenStates)
      seen.clear();
    if (situation.second && !stopped)
      seen[situation] = tally;
  }

  SchemaTrials &trials;
  const spec::Schema &schema = trials.schema;
  llvm::DenseMap<Situation, Tally> seen;
  std::uint64_t settled = 0;
  Word tickets = 0;
  bool stopped = false;
  bool gaveUp = false;
};

} // namespace

StrategyPtr schemaWalk(SchemaTrials &trials) { return std::make_unique<SchemaWalk>(trials); }

} // namespace rbt::search
