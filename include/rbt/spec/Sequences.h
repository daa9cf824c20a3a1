// Call sequences: actions, laws, and schemas as graphs that are walked without unfolding them.
#pragma once

#include "rbt/spec/Process.h"

#include <cstdint>

namespace rbt::spec {

struct Action;

/// One call of a process or of an action.
struct Call {
  model::Place place;
  /// `swap("a", _)`
  std::string text;
  const Process *process = nullptr;
  const Action *action = nullptr;
  /// The action's parameters, or the process's inputs less the implied ones.
  std::vector<const Variable *> parameters;
  /// One for each parameter, of its representation; null for `_`. State in one (`initial` is
  /// false) is as it is just before this call.
  std::vector<ExprPtr> arguments;
  /// The `y` of `y := f(x)`, and the output that it names: the return value, else the first.
  const Variable *result = nullptr;
  const Variable *resultOutput = nullptr;
};

/// In an `expect`, `~v` is the state before the first step, `v` the state after the last, and the
/// outputs are the Variables of the last process that was called.
struct Action {
  std::string name;
  model::Place place;
  std::vector<const Variable *> parameters;
  std::vector<Call> steps;
  /// Null when there is none.
  ExprPtr expect;
};

/// `v` or `v.field...`; fields reach through collections and optionals to their elements.
struct Exception {
  const Variable *variable = nullptr;
  std::vector<std::string> fields;
};

struct Law {
  std::string name;
  model::Place place;
  std::vector<const Variable *> parameters;
  /// Over the parameters and the initial state. Never null.
  ExprPtr pre;
  std::vector<Call> left;
  /// Empty for `skip`; none when the law has no `==`.
  std::optional<std::vector<Call>> right;
  std::vector<Exception> except;
  /// Null when there is none. Its state is that after `left`.
  ExprPtr expect;
};

/// The set of sequences that a schema matches, as a deterministic acyclic graph: each sequence is
/// one path from node 0 to a node that `ends`, so a walk in depth meets each prefix once.
struct Schema {
  struct Edge {
    /// Into `calls`.
    std::uint32_t call = 0;
    /// Into `nodes`; always a later one.
    std::uint32_t next = 0;
  };

  struct Node {
    bool ends = false;
    std::vector<Edge> edges;
    /// The sequences from here on, with the one that ends here. It saturates.
    std::uint64_t count = 0;
    /// The same, rounded and never saturated: choose edges by it to sample evenly.
    long double weight = 0;
  };

  std::string name;
  model::Place place;
  /// Every distinct call, with one value or `_` for each argument.
  std::vector<Call> calls;
  std::vector<Node> nodes;
  std::size_t longest = 0;

  std::uint64_t count() const { return nodes.front().count; }
  bool hasFreeArguments() const;
};

/// How many sequences there are, in decimal digits, however many.
std::string exactCount(const Schema &schema);

/// The calls of sequence number `index` in the order of a walk, for `index < schema.count()`.
std::vector<std::uint32_t> sequenceAt(const Schema &schema, std::uint64_t index);

} // namespace rbt::spec
