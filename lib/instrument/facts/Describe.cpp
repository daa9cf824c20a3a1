// Puts what the graph knows of each node into the Program.
#include "facts/UseGraph.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::instrument {
namespace {

using enum UseNode::Fact;
using enum UseNode::Relation;
using model::TypeKind;

/// A function's parameters, a record's members, or a global by itself.
class Siblings {
public:
  Siblings(const UseGraph &graph, const model::Program &program) : graph(graph), program(program) {}

  void add(const std::string &node, const std::string &name) {
    positions.emplace(node, names.size());
    // An integer that a pointer points to goes by the pointer's name.
    (graph.at(node).facts & Indexed ? elements : positions)
        .emplace(pointeeNode(node), names.size());
    names.push_back(name);
  }

  /// In the order of their declarations.
  std::vector<std::string> related(const std::string &node,
                                   std::initializer_list<UseNode::Relation> relations,
                                   bool withElements = false) const {
    std::set<std::size_t> found;
    for (const UseNode::Relation relation : relations)
      for (const std::string &other : graph.at(node).relatedBy(relation))
        if (other != node && positions.contains(other))
          found.insert(positions.at(other));
        else if (withElements && elements.contains(other))
          found.insert(elements.at(other));
    const auto named = llvm::map_range(found, [&](std::size_t i) { return names[i]; });
    return {named.begin(), named.end()};
  }

  void describe(const std::string &node, model::TypeId id, model::PointerUse &use,
                model::NumberUse &number) const {
    const model::Type &type = program.types[id];
    const model::Type &value = program.types[valueType(program, id)];
    const Facts facts = graph.at(node).facts;
    const bool isPointer = type.kind == TypeKind::Pointer;
    if (value.kind == TypeKind::Standard) {
      use.comparedWithNull = facts & TestedForNull;
      use.asPath = facts & AsPath;
    }
    if (type.kind == TypeKind::Integer)
      use.escapes = facts & Escapes;
    if (isPointer)
      describePointer(node, program.types[type.target], use);
    if (isPointer || type.kind == TypeKind::Array)
      describeSubscripts(node, use);
    const std::string inner = isPointer ? pointeeNode(node) : node;
    const TypeKind innerKind = isPointer ? program.types[type.target].kind : value.kind;
    if (innerKind == TypeKind::Pointer)
      describeInnerPointer(inner, use);
    else if (innerKind == TypeKind::Integer && !(isPointer && use.indexed))
      describeNumber(inner, number);
    else if (type.kind == TypeKind::Enum)
      number.hasSpareDefault = (facts & (SpareDefault | Measures)) == SpareDefault;
  }

  void describePointer(const std::string &node, const model::Type &target,
                       model::PointerUse &use) const {
    const Facts facts = graph.at(node).facts;
    use.read = facts & Read;
    use.written = facts & UseNode::Modified && !target.isConst;
    use.indexed = facts & Indexed;
    use.freed = facts & Freed;
    use.released = facts & Released;
    use.asString = facts & AsString;
    use.needsNul = facts & NeedsNul;
    use.escapes = facts & Escapes;
    use.kept = facts & Stored;
    use.fresh = facts & Fresh;
    use.stepped = facts & Stepped;
    use.asPath = facts & AsPath;
    use.asFormat = facts & AsFormat;
    use.comparedWithNull = (facts & (TestedForNull | NeedsObject)) == TestedForNull;
    use.backwards = target.kind == TypeKind::Record
                        ? (facts & Enclosed) != 0
                        : (facts & (MovedBack | MovedForward)) == MovedBack;
    const std::uint64_t size = std::max<std::uint64_t>(target.bytes, 1);
    use.leastLength = std::max(use.leastLength, (graph.at(node).leastBytes + size - 1) / size);
    use.sameArrayAs = related(node, {SameArray});
    use.ends = related(node, {Ends});
  }

private:
  /// The declaration may have given some bounds already.
  void describeSubscripts(const std::string &node, model::PointerUse &use) const {
    const std::vector<std::string> declared = use.bounds;
    for (std::string &bound : related(node, {Bounds, Lengths, Indices}))
      if (!llvm::is_contained(declared, bound))
        use.bounds.push_back(std::move(bound));
    use.lengths = related(node, {Lengths});
    use.indices = related(node, {Indices});
    use.sides = related(node, {Sides});
    use.capacities = related(node, {Capacities});
    use.strided = graph.at(node).facts & Strided;
    use.multiplied |= (graph.at(node).facts & Multiplied) != 0;
  }

  void describeInnerPointer(const std::string &node, model::PointerUse &use) const {
    const Facts facts = graph.at(node).facts;
    use.pointeeComparedWithNull = (facts & (TestedForNull | NeedsObject)) == TestedForNull;
    use.pointeeFresh = facts & Fresh;
    use.elementLengths = related(node, {Lengths, Capacities, Ends}, true);
  }

  void describeNumber(const std::string &node, model::NumberUse &number) const {
    const Facts facts = graph.at(node).facts;
    number.tested = facts & Tested;
    number.testedNegative = facts & TestedNegative;
    number.stepped = facts & Stepped;
    number.wraps = facts & Wraps;
    number.measures = facts & Measures;
    number.asDescriptor = facts & AsDescriptor;
    number.countsArguments = facts & CountsArguments;
    number.keptBelow = related(node, {KeptBelow});
  }

  const UseGraph &graph;
  const model::Program &program;
  std::vector<std::string> names;
  std::map<std::string, std::size_t> positions;
  std::map<std::string, std::size_t> elements;
};

/// Plays the events of each struct parameter, with those of the functions that it is lent to.
class ObjectSummaries {
public:
  /// In a long chain of calls the lists would take quadratic room.
  static constexpr std::size_t mostListed = 128;

  struct Summary {
    bool overwritten = false;
    bool needsAll = false;
    NodeNames needed, set, released, allocated;
    /// Those of `set` that are set on every way.
    NodeNames sure;

    void read(const std::optional<std::string> &member) {
      if (overwritten || (member && sure.contains(*member)))
        return;
      if (member && needed.size() < mostListed)
        needed.insert(*member);
      else
        needsAll = true;
    }
    void assign(const std::string &member, bool isSure) {
      if (set.size() < mostListed)
        set.insert(member);
      if (isSure && sure.size() < mostListed)
        sure.insert(member);
    }
    void release(const std::string &member) {
      if (needed.contains(member))
        released.insert(member);
    }
  };

  explicit ObjectSummaries(const UseGraph &graph) : graph(graph) {}

  /// A function that calls itself sees what it has done so far.
  const Summary &of(const std::string &node) {
    const auto [known, isNew] = summaries.try_emplace(node);
    const auto events = graph.events.find(node);
    if (isNew && events != graph.events.end())
      for (const ObjectEvent &event : events->second)
        play(event, known->second);
    else if (isNew)
      known->second.needsAll = graph.at(node).facts & Read;
    return known->second;
  }

private:
  void play(const ObjectEvent &event, Summary &summary) {
    const Facts facts = graph.at(event.node).facts;
    switch (event.kind) {
    case ObjectEvent::Kind::Read: return summary.read(event.member);
    case ObjectEvent::Kind::Set:
      summary.overwritten |= !event.member && !event.isConditional;
      if (event.member)
        summary.assign(*event.member, !event.isConditional);
      if (event.member && facts & Fresh &&
          (event.node == heapNode || event.node.ends_with(resultNode(""))))
        summary.allocated.insert(*event.member);
      return;
    case ObjectEvent::Kind::Pass:
      if (facts & Released)
        summary.release(*event.member);
      return;
    case ObjectEvent::Kind::Lend:
      if (const Summary &callee = of(event.node); event.member)
        lendMember(event, callee, summary);
      else if (&callee != &summary)
        lendWhole(callee, !event.isConditional, summary);
    }
  }

  void lendMember(const ObjectEvent &event, const Summary &callee, Summary &summary) const {
    const std::string &member = *event.member, &to = event.node;
    const Facts inner = graph.at(pointeeNode(to)).facts;
    if (callee.needsAll || !callee.needed.empty())
      summary.read(member);
    if (!callee.released.empty() || inner & Released)
      summary.release(member);
    if (graph.at(to).facts & UseNode::Modified)
      summary.assign(member, !event.isConditional);
    if (!callee.allocated.empty() || inner & Fresh)
      summary.allocated.insert(member);
  }

  static void lendWhole(const Summary &callee, bool isSure, Summary &summary) {
    if (callee.needsAll)
      summary.read(std::nullopt);
    for (const std::string &member : callee.needed)
      summary.read(member);
    for (const std::string &member : callee.released)
      summary.release(member);
    summary.overwritten |= callee.overwritten && isSure;
    for (const std::string &member : callee.set)
      summary.assign(member, isSure && callee.sure.contains(member));
    summary.allocated.insert(callee.allocated.begin(), callee.allocated.end());
  }

  const UseGraph &graph;
  std::map<std::string, Summary> summaries;
};

std::vector<std::string> listOf(const NodeNames &names) { return {names.begin(), names.end()}; }

void describeFunction(const UseGraph &graph, const std::string &key, model::Function &function,
                      const model::Program &program, ObjectSummaries &summaries) {
  Siblings parameters(graph, program);
  for (const auto &[i, parameter] : llvm::enumerate(function.parameters))
    parameters.add(parameterNode(key, i), parameter.name);
  for (const auto &[i, parameter] : llvm::enumerate(function.parameters)) {
    parameters.describe(parameterNode(key, i), parameter.type, parameter.use, parameter.number);
    if (!graph.events.contains(parameterNode(key, i)))
      continue;
    const ObjectSummaries::Summary &object = summaries.of(parameterNode(key, i));
    parameter.object = {object.overwritten, object.needsAll,         listOf(object.needed),
                        listOf(object.set), listOf(object.released), listOf(object.allocated)};
  }
  for (const model::GlobalId global : function.globals)
    if (summaries.of(stateNode(key)).released.contains(program.globals[global].symbol))
      function.releasedGlobals.push_back(global);
  const Facts facts = graph.at(resultNode(key)).facts;
  model::ResultUse &result = function.returns;
  result.tested = facts & Tested;
  result.kept = facts & Kept;
  if (program.types[function.result].kind != TypeKind::Pointer)
    return;
  result.pointer.comparedWithNull = facts & TestedForNull;
  result.pointer.asString = facts & AsString;
  result.pointer.fresh = facts & Fresh;
  result.pointer.borrowed = facts & Borrowed;
  result.pointer.escapes = facts & Shared;
  result.pointer.capacities = parameters.related(resultNode(key), {Capacities});
}

void describeMembers(const UseGraph &graph, model::Type &record, const model::Program &program) {
  Siblings members(graph, program);
  for (const model::Member &member : record.members)
    members.add(memberNode(record.name, member.name), member.name);
  for (model::Member &member : record.members) {
    const std::string node = memberNode(record.name, member.name);
    members.describe(node, member.type, member.use, member.number);
    member.link = {(graph.at(node).facts & Followed) != 0, (graph.at(node).facts & AppendedTo) != 0,
                   members.related(node, {Mirrors})};
    for (const auto &[tag, value, choice] : graph.at(node).variants)
      member.variants.push_back({tag, value, choice});
  }
}

} // namespace

void describeUses(const UseGraph &graph, const std::vector<std::string> &functionKeys,
                  model::Program &program) {
  ObjectSummaries summaries(graph);
  for (const auto [key, function] : llvm::zip(functionKeys, program.functions))
    describeFunction(graph, key, function, program, summaries);
  for (model::Type &record : program.types)
    describeMembers(graph, record, program);
  for (model::Global &global : program.globals)
    Siblings(graph, program)
        .describe(globalNode(global.symbol), global.type, global.use, global.number);
}

} // namespace rbt::instrument
