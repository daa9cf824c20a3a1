#include "facts/UseGraph.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::instrument {
namespace {

using enum UseNode::Fact;
using enum UseNode::Relation;

bool inheritRelations(UseNode &from, const UseNode &to, const Flow &flow,
                      const Renaming &renaming) {
  bool grew = false;
  // A function that calls itself has the same node on both sides.
  for (const auto &[relation, names] : std::map(to.related))
    for (const std::string &name : names) {
      const auto found = renaming.find(name);
      if (found == renaming.end() || relation == KeptBelow || relation == Mirrors)
        continue;
      // What two members share with a third says little of them.
      if (flow.stored && (relation == SameArray || relation == Ends) &&
          flow.from.find('#') == std::string::npos)
        continue;
      const Origins &origins = found->second;
      if (relation == Indices)
        grew |= from.relate(Indices, origins.indices);
      // The length of a part says nothing of the whole.
      if (relation == Indices || relation == Lengths || relation == Capacities)
        grew |= !flow.moved &&
                from.relate(Lengths, relation == Indices ? origins.limits : origins.lengths);
      else
        grew |= from.relate(relation, relation == Sides ? origins.lengths : origins.all);
    }
  return grew;
}

/// Whether `from` has changed.
bool inherit(UseNode &from, const UseNode &to, const Flow &flow) {
  Facts passed = Read | Modified | Indexed | Freed | AsString | NeedsNul | Escapes | Enclosed |
                 AsPath | AsDescriptor;
  if (!flow.guarded)
    passed |= NeedsObject;
  if (!flow.stored)
    passed |= Released | Stored | Strided | Multiplied | AsFormat | CountsArguments;
  if (!flow.moved && !flow.stored && !(to.facts & NeedsObject))
    passed |= TestedForNull;
  if (!flow.moved && !flow.stored && !(to.facts & MovedForward))
    passed |= MovedBack;
  const auto before = std::pair(from.facts, from.leastBytes);
  from.facts |= to.facts & passed & flow.carries;
  if (flow.carries & Indexed)
    from.leastBytes = std::max(from.leastBytes, to.leastBytes);
  return before != std::pair(from.facts, from.leastBytes);
}

/// Memory is new only on its way out of the functions that allocate it.
bool passOrigin(const UseNode &from, UseNode &to, const Flow &flow) {
  const bool isTransient = flow.from == heapNode || flow.from.ends_with(resultNode(""));
  const Facts gained =
      (isTransient ? from.facts & (Fresh | Borrowed | Shared) : Borrowed) & ~to.facts;
  to.facts |= gained;
  return gained != 0;
}

/// Applies `step` to the flows until none changes the node at its `changed` end any more.
void settle(const std::vector<Flow> &flows, std::string Flow::*changed, std::string Flow::*watched,
            llvm::function_ref<bool(const Flow &)> step) {
  std::map<std::string_view, std::vector<const Flow *>> watchers;
  llvm::SetVector<const Flow *> pending;
  for (const Flow &flow : flows) {
    watchers[flow.*watched].push_back(&flow);
    pending.insert(&flow);
  }
  while (!pending.empty())
    if (const Flow &flow = *pending.pop_back_val(); step(flow))
      pending.insert(watchers[flow.*changed].begin(), watchers[flow.*changed].end());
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

std::string pointeeNode(const std::string &pointer) { return pointer + "*"; }

std::string argumentNode(const std::string &functionPointer) { return functionPointer + "()"; }

std::string stateNode(const std::string &functionKey) { return functionKey + "#state"; }

bool UseNode::relate(Relation relation, const NodeNames &names) {
  if (names.empty())
    return false;
  NodeNames &known = related[relation];
  const std::size_t before = known.size();
  for (auto name = names.begin(); name != names.end() && known.size() < mostRelated; ++name)
    known.insert(*name);
  return known.size() > before;
}

const NodeNames &UseNode::relatedBy(Relation relation) const {
  static const NodeNames none;
  const auto found = related.find(relation);
  return found == related.end() ? none : found->second;
}

const UseNode &UseGraph::at(const std::string &name) const {
  static const UseNode unused;
  const auto found = nodes.find(name);
  return found == nodes.end() ? unused : found->second;
}

void UseGraph::merge(UseGraph &&other) {
  for (auto &[name, theirs] : other.nodes) {
    UseNode &node = nodes[name];
    node.facts |= theirs.facts;
    node.leastBytes = std::max(node.leastBytes, theirs.leastBytes);
    for (auto &[relation, names] : theirs.related)
      node.related[relation].merge(names);
    node.variants.merge(theirs.variants);
  }
  for (Flow &flow : other.flows) {
    if (flow.renaming)
      *flow.renaming += renamings.size();
    flows.push_back(std::move(flow));
  }
  std::ranges::move(other.renamings, std::back_inserter(renamings));
  events.merge(other.events);
}

void UseGraph::propagate() {
  nodes[heapNode] = {Fresh};
  nodes[releaseNode] = {Freed | Released};
  for (auto &[name, node] : nodes)
    if ((node.facts & (Declared | Defined)) == Declared)
      node.facts |= Read | Modified | NeedsObject | Escapes;
  settle(flows, &Flow::to, &Flow::from, [&](const Flow &flow) {
    return flow.stored && passOrigin(nodes[flow.from], nodes[flow.to], flow);
  });
  settle(flows, &Flow::from, &Flow::to, [&](const Flow &flow) {
    UseNode &from = nodes[flow.from];
    const UseNode &to = nodes[flow.to];
    const bool grew = flow.renaming && flow.from != heapNode &&
                      inheritRelations(from, to, flow, renamings[*flow.renaming]);
    return inherit(from, to, flow) || grew;
  });
  for (const auto &[name, node] : nodes)
    for (const UseNode::Relation relation : {Bounds, Lengths, Indices})
      for (const std::string &measure : node.relatedBy(relation))
        nodes[measure].facts |= Measures;
}

} // namespace rbt::instrument
