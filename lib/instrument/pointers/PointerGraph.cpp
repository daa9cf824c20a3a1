#include "pointers/PointerGraph.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::instrument {
namespace {

using enum PointerNode::Fact;

void addRenamed(const NodeNames &names, const PointerFlow &flow, NodeNames &renamed) {
  for (const std::string &name : names)
    if (const auto found = flow.renamed.find(name); found != flow.renamed.end())
      renamed.insert(found->second.begin(), found->second.end());
}

void inherit(PointerNode &from, const PointerNode &to, const PointerFlow &flow) {
  unsigned passed = Read | Written | Indexed | Freed | AsString | Escapes | Enclosed;
  if (!flow.guarded)
    passed |= NeedsObject;
  if (!flow.moved && !flow.stored && !(to.facts & NeedsObject))
    passed |= TestedForNull;
  if (!flow.moved && !flow.stored && !(to.facts & MovedForward))
    passed |= MovedBack;
  from.facts |= to.facts & passed;
  from.leastBytes = std::max(from.leastBytes, to.leastBytes);
  addRenamed(to.bounds, flow, from.bounds);
  addRenamed(to.sameArray, flow, from.sameArray);
}

/// The nodes of a function's parameters or a record's members, with their names and types.
struct Sibling {
  std::string node;
  std::string name;
  model::TypeId type = 0;
  model::PointerUse &use;
};

void describeSiblings(const PointerGraph &graph, const std::vector<Sibling> &siblings,
                      const model::Program &program) {
  for (const Sibling &pointer : siblings) {
    const auto found = graph.nodes.find(pointer.node);
    const model::Type &type = program.types[pointer.type];
    if (found == graph.nodes.end() || type.kind != model::TypeKind::Pointer)
      continue;
    const PointerNode &node = found->second;
    model::PointerUse &use = pointer.use;
    use.read = node.facts & Read;
    use.written = node.facts & Written && !program.types[type.target].isConst;
    use.indexed = node.facts & Indexed;
    use.freed = node.facts & Freed;
    use.asString = node.facts & AsString;
    use.escapes = node.facts & Escapes;
    use.comparedWithNull = (node.facts & (TestedForNull | NeedsObject)) == TestedForNull;
    use.backwards = program.types[type.target].kind == model::TypeKind::Record
                        ? (node.facts & Enclosed) != 0
                        : (node.facts & (MovedBack | MovedForward)) == MovedBack;
    const std::uint64_t size = std::max<std::uint64_t>(program.types[type.target].bytes, 1);
    use.leastLength = std::max(use.leastLength, (node.leastBytes + size - 1) / size);
    for (const Sibling &other : siblings) {
      if (node.bounds.contains(other.node) && !llvm::is_contained(use.bounds, other.name))
        use.bounds.push_back(other.name);
      if (node.sameArray.contains(other.node) && other.node != pointer.node)
        use.sameArrayAs.push_back(other.name);
    }
  }
}

} // namespace

std::string parameterNode(const std::string &functionKey, std::size_t index) {
  return functionKey + "#" + std::to_string(index);
}

std::string resultNode(const std::string &functionKey) { return functionKey + "#result"; }

std::string memberNode(const std::string &record, const std::string &member) {
  return record + "." + member;
}

std::string globalNode(const std::string &symbol) { return "::" + symbol; }

void PointerGraph::merge(PointerGraph &&other) {
  for (auto &[name, theirs] : other.nodes) {
    PointerNode &node = nodes[name];
    node.facts |= theirs.facts;
    node.leastBytes = std::max(node.leastBytes, theirs.leastBytes);
    node.bounds.merge(theirs.bounds);
    node.sameArray.merge(theirs.sameArray);
  }
  std::ranges::move(other.flows, std::back_inserter(flows));
}

void PointerGraph::propagate() {
  for (auto &[name, node] : nodes)
    if ((node.facts & (Declared | Defined)) == Declared)
      node.facts |= Read | PointerNode::Written | NeedsObject | Escapes;
  std::map<std::string_view, std::vector<const PointerFlow *>> arriving;
  llvm::SetVector<const PointerFlow *> pending;
  for (const PointerFlow &flow : flows) {
    arriving[flow.to].push_back(&flow);
    pending.insert(&flow);
  }
  while (!pending.empty()) {
    const PointerFlow &flow = *pending.pop_back_val();
    PointerNode &from = nodes[flow.from];
    const PointerNode before = from;
    inherit(from, PointerNode(nodes[flow.to]), flow);
    if (from != before)
      pending.insert(arriving[flow.from].begin(), arriving[flow.from].end());
  }
}

void describePointerUses(const PointerGraph &graph, const std::vector<std::string> &functionKeys,
                         model::Program &program) {
  for (const auto [key, function] : llvm::zip(functionKeys, program.functions)) {
    std::vector<Sibling> parameters;
    for (model::Parameter &parameter : function.parameters)
      parameters.push_back(
          {parameterNode(key, parameters.size()), parameter.name, parameter.type, parameter.use});
    describeSiblings(graph, parameters, program);
  }
  for (model::Type &record : program.types) {
    std::vector<Sibling> members;
    for (model::Member &member : record.members)
      members.push_back(
          {memberNode(record.name, member.name), member.name, member.type, member.use});
    describeSiblings(graph, members, program);
  }
  for (model::Global &global : program.globals)
    describeSiblings(graph, {{globalNode(global.symbol), global.name, global.type, global.use}},
                     program);
}

} // namespace rbt::instrument
