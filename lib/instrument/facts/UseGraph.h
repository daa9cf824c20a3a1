// What is done with each value of the program, and where it goes. A node is a parameter, a
// function's result, a member, a global, or what one of these points to. It has the same name in
// every file.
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
/// `*p` and `p[i]`.
std::string pointeeNode(const std::string &pointer);
/// What is handed to a function pointer first.
std::string argumentNode(const std::string &functionPointer);
/// The globals, as the members of an object that the function works on.
std::string stateNode(const std::string &functionKey);
/// Where all allocated memory comes from, and where released memory goes.
inline const std::string heapNode = "(heap)";
inline const std::string releaseNode = "(release)";

/// Only generated code relates one value to more, and that would take quadratic time.
constexpr std::size_t mostRelated = 64;

/// A set of UseNode::Fact.
using Facts = std::uint64_t;

struct UseNode {
  enum Fact : Facts {
    Read = 1U << 0,
    Modified = 1U << 1,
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
    /// The rest are as the model's PointerUse, NumberUse, LinkUse and ResultUse describe them.
    Released = 1U << 13,
    Fresh = 1U << 14,
    Borrowed = 1U << 15,
    Stepped = 1U << 16,
    Strided = 1U << 17,
    Multiplied = 1U << 18,
    AsPath = 1U << 19,
    AsFormat = 1U << 20,
    AsDescriptor = 1U << 21,
    Tested = 1U << 22,
    TestedNegative = 1U << 23,
    Wraps = 1U << 24,
    Measures = 1U << 25,
    CountsArguments = 1U << 26,
    Followed = 1U << 27,
    AppendedTo = 1U << 28,
    Kept = 1U << 29,
    /// A result that its function also stores or hands on.
    Shared = 1U << 30,
    /// As PointerUse::kept.
    Stored = 1U << 31,
    NeedsNul = Facts{1} << 32,
    SpareDefault = Facts{1} << 33,
  };
  enum Relation {
    Bounds,
    Lengths,
    Indices,
    Sides,
    Capacities,
    SameArray,
    Ends,
    KeptBelow,
    Mirrors
  };

  Facts facts = 0;
  std::uint64_t leastBytes = 0;
  std::map<Relation, NodeNames> related;
  /// Of a union: a tag, its value, and the member that is then used.
  std::set<std::tuple<std::string, std::int64_t, std::string>> variants;

  /// Whether any is new.
  bool relate(Relation relation, const NodeNames &names);
  const NodeNames &relatedBy(Relation relation) const;
};

/// The nodes that a value comes from.
struct Origins {
  NodeNames all;
  /// If it is a subscript, those that are then subscripts too, and those that are lengths.
  NodeNames indices;
  NodeNames limits;
  /// If it is a length, those that are then lengths too.
  NodeNames lengths;
};
/// What the parameters of a call, or the members that a function assigns, get their values from.
using Renaming = std::map<std::string, Origins>;

/// A value is passed, stored or returned, so what is done at `to` is done with `from`.
struct Flow {
  std::string from;
  std::string to;
  /// It points elsewhere in the same array by then.
  bool moved = false;
  /// It is known not to be null by then.
  bool guarded = false;
  bool stored = false;
  /// Of UseGraph::renamings, for the siblings of `to`.
  std::optional<std::size_t> renaming;
  /// The facts that can pass.
  Facts carries = ~Facts{0};
};

/// One thing that a function does to a struct that it is given, or to its `member` if that is set.
struct ObjectEvent {
  enum class Kind {
    Read,
    /// With the value of `node`, if any.
    Set,
    /// Its address goes to the parameter `node`.
    Lend,
    /// The pointer in it goes to `node`.
    Pass,
  };
  Kind kind = Kind::Read;
  std::optional<std::string> member;
  std::string node;
  /// Later code can be reached without it.
  bool isConditional = false;
};

struct UseGraph {
  std::map<std::string, UseNode> nodes;
  std::vector<Flow> flows;
  std::vector<Renaming> renamings;
  /// In the order of the text.
  std::map<std::string, std::vector<ObjectEvent>> events;

  const UseNode &at(const std::string &name) const;
  void merge(UseGraph &&other);
  /// Gives each node the uses of the nodes that it flows to, and the origins of those that flow to
  /// it.
  void propagate();
};

/// Fills in the uses of the program's parameters, results, members and globals.
void describeUses(const UseGraph &graph, const std::vector<std::string> &functionKeys,
                  model::Program &program);

} // namespace rbt::instrument
