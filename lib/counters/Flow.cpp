#include "Flow.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <numeric>

namespace rbt::counters {
namespace {

using llvm::BasicBlock;

/// The node for all that lies beyond the function, or beyond what its branches show.
constexpr unsigned outside = 0;
/// The cost of an edge that gets no counter. Such edges form no cycle, so the tree has them all.
constexpr double uncountable = std::numeric_limits<double>::infinity();
/// A counter in a block of its own costs a jump too.
constexpr double splittingPenalty = 1.5;

/// A stretch of instructions that run equally often, or a jump.
struct Edge {
  unsigned from = outside;
  unsigned to = outside;
  double cost = uncountable;
  /// A stretch's first instruction, or a jump's terminator.
  llvm::Instruction *place = nullptr;
  /// Null for a stretch.
  BasicBlock *target = nullptr;
  llvm::SmallVector<int> probes;
  bool inTree = false;
  bool isNeeded = false;
  int value = 0;
};

bool endsInPlainJump(const BasicBlock *block) {
  return llvm::isa<llvm::BranchInst, llvm::SwitchInst>(block->getTerminator());
}

std::optional<int> markedProbe(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->getCalledOperand()->getName() != markName)
    return std::nullopt;
  return llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue();
}

class FlowGraph {
public:
  FlowGraph(llvm::Function &function, const Departures &departures) {
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    const llvm::BranchProbabilityInfo odds(function, loops);
    const llvm::BlockFrequencyInfo frequencies(function, odds, loops);
    for (BasicBlock &block : function)
      if (!block.isEntryBlock() && llvm::all_of(llvm::predecessors(&block), endsInPlainJump))
        entrances[&block] = nodes++;
    for (BasicBlock &block : function) {
      const auto frequency = static_cast<double>(frequencies.getBlockFreq(&block).getFrequency());
      addStretches(block, frequency, departures);
      if (endsInPlainJump(&block))
        addJumps(block, frequency, odds);
    }
  }

  std::vector<Counter> plan(Table &table) {
    chooseTree();
    const std::vector<Link> links = walkTree();
    // Towards the leaves: the flow on a node's link follows from that on its other edges.
    for (const Link &link : links)
      if (link.edge->isNeeded)
        for (Edge *other : incident[link.node])
          other->isNeeded = true;
    std::vector<Counter> counters;
    for (Edge &edge : edges)
      if (edge.isNeeded && !edge.inTree)
        counters.push_back({edge.value = table.counters++, placeOn(edge)});
    for (const Link &link : llvm::reverse(links))
      if (link.edge->isNeeded)
        addSum(link, table);
    for (const Edge &edge : edges)
      for (const int probe : edge.probes)
        table.terms.push_back({RBT_ADD_TO_PROBE, probe, edge.value});
    return counters;
  }

private:
  /// A node, and the edge of the tree that leads from it towards `outside`.
  struct Link {
    unsigned node;
    Edge *edge;
  };

  void addStretches(BasicBlock &block, double frequency, const Departures &departures) {
    edges.push_back({entrances.lookup(&block), outside, frequency});
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::make_range(block.getFirstInsertionPt(), block.end()))) {
      Edge &stretch = edges.back();
      if (const std::optional<int> probe = markedProbe(instruction)) {
        stretch.probes.push_back(*probe);
        stretch.isNeeded = true;
        instruction.eraseFromParent();
        continue;
      }
      if (!stretch.place && !llvm::isa<llvm::AllocaInst>(instruction))
        stretch.place = &instruction;
      if (!instruction.isTerminator() && departures.mayDepart(instruction))
        edges.push_back({outside, outside, frequency});
    }
  }

  void addJumps(BasicBlock &block, double frequency, const llvm::BranchProbabilityInfo &odds) {
    const unsigned exit = edges.back().to = nodes++;
    llvm::Instruction *jump = block.getTerminator();
    llvm::SmallMapVector<unsigned, Edge, 2> jumps;
    for (const auto [index, target] : llvm::enumerate(llvm::successors(&block))) {
      const unsigned entrance = entrances.lookup(target);
      // Where a stretch runs just as often, the counter goes there.
      const bool isCountable =
          entrance != outside && !block.getUniqueSuccessor() && !target->getUniquePredecessor();
      Edge &edge = jumps
                       .try_emplace(entrance, Edge{exit, entrance, isCountable ? 0 : uncountable,
                                                   jump, target})
                       .first->second;
      const llvm::BranchProbability chance = odds.getEdgeProbability(&block, index);
      edge.cost += splittingPenalty * frequency * chance.getNumerator() /
                   llvm::BranchProbability::getDenominator();
    }
    llvm::append_range(edges, llvm::make_second_range(jumps));
  }

  void chooseTree() {
    std::vector<std::size_t> order(edges.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t at) { return std::pair(-edges[at].cost, at); });
    llvm::IntEqClasses parts(nodes);
    for (const std::size_t at : order) {
      Edge &edge = edges[at];
      edge.inTree = parts.findLeader(edge.from) != parts.findLeader(edge.to);
      parts.join(edge.from, edge.to);
    }
  }

  /// Each node comes after the one that its link leads to.
  std::vector<Link> walkTree() {
    incident.resize(nodes);
    for (Edge &edge : edges)
      if (edge.from != edge.to) {
        incident[edge.from].push_back(&edge);
        incident[edge.to].push_back(&edge);
      }
    std::vector<Link> links = {{outside, nullptr}};
    for (std::size_t next = 0; next < links.size(); ++next) {
      const Link link = links[next];
      for (Edge *edge : incident[link.node])
        if (edge->inTree && edge != link.edge)
          links.push_back({edge->from == link.node ? edge->to : edge->from, edge});
    }
    links.erase(links.begin());
    return links;
  }

  void addSum(const Link &link, Table &table) {
    const auto enters = [&](const Edge *edge) { return edge->to == link.node; };
    const auto &all = incident[link.node];
    if (all.size() == 2 && enters(all[0]) != enters(all[1])) {
      link.edge->value = all[all[0] == link.edge]->value;
      return;
    }
    link.edge->value = -++table.sums;
    for (const Edge *other : all)
      if (other != link.edge)
        table.terms.push_back(
            {enters(other) == enters(link.edge) ? RBT_TAKE_FROM_SUM : RBT_ADD_TO_SUM,
             link.edge->value, other->value});
  }

  static llvm::Instruction *placeOn(const Edge &edge) {
    if (!edge.target)
      return edge.place;
    const unsigned successor = llvm::GetSuccessorNumber(edge.place->getParent(), edge.target);
    return llvm::SplitKnownCriticalEdge(
               edge.place, successor,
               llvm::CriticalEdgeSplittingOptions().setMergeIdenticalEdges().setKeepOneInputPHIs())
        ->getTerminator();
  }

  unsigned nodes = 1;
  /// None for a block that is entered from `outside`.
  llvm::DenseMap<const BasicBlock *, unsigned> entrances;
  std::vector<Edge> edges;
  std::vector<llvm::SmallVector<Edge *, 3>> incident;
};

} // namespace

Departures::Departures(const llvm::Module &module) {
  llvm::SmallVector<const llvm::Function *> pending;
  const auto consider = [&](const llvm::Instruction &instruction) {
    if (mayDepart(instruction) && departing.insert(instruction.getFunction()).second)
      pending.push_back(instruction.getFunction());
  };
  for (const llvm::Function &function : module)
    for (const BasicBlock &block : function)
      llvm::for_each(block, consider);
  while (!pending.empty())
    for (const llvm::User *user : pending.pop_back_val()->users())
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user))
        consider(*call);
}

bool Departures::mayDepart(const llvm::Instruction &instruction) const {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call || call->isInlineAsm() || (call->willReturn() && call->doesNotThrow()))
    return false;
  const llvm::Function *callee = call->getCalledFunction();
  return !callee || callee->isDeclaration() || callee->isInterposable() ||
         departing.contains(callee);
}

std::vector<Counter> planCounters(llvm::Function &function, const Departures &departures,
                                  Table &table) {
  return FlowGraph(function, departures).plan(table);
}

} // namespace rbt::counters
