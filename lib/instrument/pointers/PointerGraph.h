// What is done with each pointer of the program, and where its value goes. A node is a parameter, a
// function's result, a member or a global, and has the same name in every file.
#pragma once

#include "rbt/model/Program.h"

#include <map>
#include <set>

namespace rbt::instrument {

using NodeNames = std::set<std::string>;

std::string parameterNode(const std::string &functionKey, std::size_t index);
std::string resultNode(const std::string &functionKey);
std::string memberNode(const std::string &record, const std::string &member);
std::string globalNode(const std::string &symbol);

struct PointerNode {
  enum Fact : unsigned {
    Read = 1U << 0,
    Written = 1U << 1,
    Indexed = 1U << 2,
    Freed = 1U << 3,
    AsString = 1U << 4,
    Escapes = 1U << 5,
    TestedForNull = 1U << 6,
    /// Used where no test has shown that it is not null, or asserted not to be.
    NeedsObject = 1U << 7,
    MovedForward = 1U << 8,
    MovedBack = 1U << 9,
    /// A parameter that is passed where its function's body is not in sight.
    Declared = 1U << 10,
    /// A parameter of a function whose body some file has.
    Defined = 1U << 11,
    /// A pointer to a struct is converted into one to a larger struct.
    Enclosed = 1U << 12,
  };

  unsigned facts = 0;
  std::uint64_t leastBytes = 0;
  /// The integers that limit its subscripts.
  NodeNames bounds;
  NodeNames sameArray;

  bool operator==(const PointerNode &) const = default;
};

/// A pointer is passed, stored or returned, so what is done at `to` is done with `from`.
struct PointerFlow {
  std::string from;
  std::string to;
  /// It points elsewhere in the same array by then.
  bool moved = false;
  /// It is known not to be null by then.
  bool guarded = false;
  bool stored = false;
  /// What the siblings of `to` get their values from at the same time.
  std::map<std::string, NodeNames> renamed;
};

struct PointerGraph {
  std::map<std::string, PointerNode> nodes;
  std::vector<PointerFlow> flows;

  void merge(PointerGraph &&other);
  /// Gives each node the uses of the nodes that it flows to.
  void propagate();
};

/// Fills in the uses of the program's parameters, members and globals.
void describePointerUses(const PointerGraph &graph, const std::vector<std::string> &functionKeys,
                         model::Program &program);

} // namespace rbt::instrument
