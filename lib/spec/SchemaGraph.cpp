// The subset construction, on an automaton that has no cycle. Each sequence then has one path, so
// paths count sequences even where the expression matches one in several ways.
#include "SchemaGraph.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace rbt::spec {
namespace {

struct GraphTooLarge : std::exception {};

class GraphBuilder {
public:
  explicit GraphBuilder(const CallPattern &pattern) : start(add(pattern, end)) {}

  /// A state leads only to lower ones, so taking the sets in descending order numbers each node
  /// before every node that it leads to.
  std::vector<Schema::Node> build() {
    std::vector<Schema::Node> nodes;
    using EdgeAt = std::pair<std::size_t, std::size_t>;
    std::map<StateSet, std::vector<EdgeAt>, std::greater<>> waiting{{closure({start}), {}}};
    while (!waiting.empty()) {
      const auto taken = waiting.extract(waiting.begin());
      for (const auto &[node, edge] : taken.mapped())
        nodes[node].edges[edge].next = static_cast<std::uint32_t>(nodes.size());
      Schema::Node node{.ends = std::ranges::count(taken.key(), end) > 0};
      std::map<StateSet, StateSet> closures;
      for (const auto &[call, targets] : movesOf(taken.key())) {
        const auto [known, isNew] = closures.try_emplace(targets);
        if (isNew)
          known->second = closure(targets);
        waiting[known->second].emplace_back(nodes.size(), node.edges.size());
        node.edges.push_back({call});
      }
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

private:
  /// In descending order.
  using StateSet = std::vector<std::size_t>;

  struct State {
    /// One of these leads to the only successor. Null where the successors are reached for free.
    const std::vector<std::uint32_t> *calls = nullptr;
    std::vector<std::size_t> successors;
  };

  void spend(std::size_t steps) {
    spent += steps;
    if (spent > maxGraphSteps)
      throw GraphTooLarge();
  }

  std::size_t addState(State state) {
    states.push_back(std::move(state));
    return states.size() - 1;
  }

  /// The state from which the pattern leads to `next`.
  std::size_t add(const CallPattern &pattern, std::size_t next) {
    spend(1);
    State choice;
    std::size_t first = next;
    switch (pattern.kind) {
    case CallPattern::Kind::Calls: return addState({&pattern.calls, {next}});
    case CallPattern::Kind::Choice:
      for (const CallPatternPtr &part : pattern.parts)
        choice.successors.push_back(add(*part, next));
      return addState(std::move(choice));
    case CallPattern::Kind::Series:
      for (std::size_t index = pattern.parts.size(); index-- > 0;)
        first = add(*pattern.parts[index], first);
      return first;
    case CallPattern::Kind::Repetition:
      for (std::size_t count = pattern.most; count > 0; --count) {
        first = add(*pattern.parts[0], first);
        if (count > pattern.least)
          first = addState({nullptr, {first, next}});
      }
      return first;
    }
    return first;
  }

  /// The states that make a call or end, among those reached for free.
  StateSet closure(StateSet open) {
    std::set<std::size_t> seen;
    StateSet reached;
    while (!open.empty()) {
      const std::size_t state = open.back();
      open.pop_back();
      if (!seen.insert(state).second)
        continue;
      spend(1);
      if (states[state].calls || state == end)
        reached.push_back(state);
      else
        open.insert(open.end(), states[state].successors.begin(), states[state].successors.end());
    }
    std::ranges::sort(reached, std::greater());
    return reached;
  }

  std::map<std::uint32_t, StateSet> movesOf(const StateSet &from) {
    std::map<std::uint32_t, StateSet> moves;
    for (const std::size_t state : from) {
      if (state == end)
        continue;
      spend(states[state].calls->size());
      for (const std::uint32_t call : *states[state].calls)
        moves[call].push_back(states[state].successors[0]);
    }
    return moves;
  }

  static constexpr std::size_t end = 0;
  std::vector<State> states{1};
  std::size_t spent = 0;
  std::size_t start;
};

} // namespace

bool buildGraph(const CallPattern &pattern, Schema &schema) {
  try {
    schema.nodes = GraphBuilder(pattern).build();
  } catch (const GraphTooLarge &) {
    return false;
  }
  std::vector<std::size_t> longest(schema.nodes.size());
  for (std::size_t index = schema.nodes.size(); index-- > 0;) {
    Schema::Node &node = schema.nodes[index];
    node.weight = node.count = node.ends;
    for (const Schema::Edge &edge : node.edges) {
      node.count = llvm::SaturatingAdd(node.count, schema.nodes[edge.next].count);
      node.weight += schema.nodes[edge.next].weight;
      longest[index] = std::max(longest[index], longest[edge.next] + 1);
    }
  }
  schema.longest = longest.front();
  return schema.longest <= maxSequenceLength && std::isfinite(schema.nodes.front().weight);
}

bool Schema::hasFreeArguments() const {
  const std::function<bool(const Call &)> isFree = [&](const Call &call) {
    return std::ranges::count(call.arguments, ExprPtr()) ||
           (call.action && std::ranges::any_of(call.action->steps, isFree));
  };
  return std::ranges::any_of(calls, isFree);
}

std::string exactCount(const Schema &schema) {
  const auto bits = static_cast<unsigned>(std::ilogb(schema.nodes.front().weight)) + 2;
  std::vector<llvm::APInt> counts(schema.nodes.size());
  for (std::size_t index = schema.nodes.size(); index-- > 0;) {
    counts[index] = llvm::APInt(bits, schema.nodes[index].ends);
    for (const Schema::Edge &edge : schema.nodes[index].edges)
      counts[index] += counts[edge.next];
  }
  return llvm::toString(counts.front(), 10, false);
}

std::vector<std::uint32_t> sequenceAt(const Schema &schema, std::uint64_t index) {
  std::vector<std::uint32_t> calls;
  for (const Schema::Node *node = &schema.nodes.front(); !node->ends || index > 0;) {
    index -= node->ends;
    auto edge = node->edges.begin();
    for (; index >= schema.nodes[edge->next].count; ++edge)
      index -= schema.nodes[edge->next].count;
    calls.push_back(edge->call);
    node = &schema.nodes[edge->next];
  }
  return calls;
}

} // namespace rbt::spec
