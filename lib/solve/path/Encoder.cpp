#include "Encoder.h"

#include "Normalise.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>

namespace rbt::solve::path {
namespace {

/// The probe of the switch label that starts the block.
model::ProbeId labelProbe(const llvm::BasicBlock &block) {
  for (const llvm::Instruction &instruction : block)
    if (const model::ProbeId id = reachedProbe(instruction); id != model::noId)
      return id;
  return model::noId;
}

/// Clang also puts one after each call that does not return.
bool isWrittenUnreachable(const llvm::Instruction &unreachable) {
  const auto *call = llvm::dyn_cast_or_null<llvm::CallBase>(unreachable.getPrevNode());
  return unreachable.getDebugLoc() && !(call && call->doesNotReturn());
}

} // namespace

std::unique_ptr<Encoding> encode(z3::context &context, Code &code, llvm::Function &flat,
                                 const Unrolling &unrolling, const Budget &budget, Trail *trail) {
  auto encoding = std::make_unique<Encoding>(context, flat);
  Encoder(*encoding, code, unrolling, budget, trail).run();
  return encoding;
}

Encoder::Encoder(Encoding &encoding, Code &code, const Unrolling &unrolling, const Budget &budget,
                 Trail *trail)
    : encoding(encoding), formula(encoding.formula), memory(encoding.memory), code(code),
      unrolling(unrolling), budget(budget), trail(trail), reached(formula.context.bool_val(true)) {}

void Encoder::run() {
  const llvm::Function &function = encoding.function;
  for (const llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function)) {
    const llvm::Loop *loop = encoding.loops.getLoopFor(block);
    regions[loop].push_back(block);
    if (loop && loop->getHeader() == block)
      regions[loop->getParentLoop()].push_back(block);
  }
  for (const llvm::Argument &argument : function.args()) {
    encoding.arguments.push_back(argument.getType()->isPointerTy()
                                     ? memory.addObject(ObjectKind::Parameter)
                                     : encoding.anyValue(argument.getType()));
    values.emplace(&argument, encoding.arguments.back());
  }
  arrivals[&function.getEntryBlock()].push_back({reached, nullptr, {}});
  encodeRegion(nullptr);
}

void Encoder::encodeRegion(const llvm::Loop *loop) {
  for (const llvm::BasicBlock *block : regions[loop]) {
    if (const llvm::Loop *inner = encoding.loops.getLoopFor(block); inner != loop)
      encodeLoop(*inner);
    else
      encodeBlock(*block);
  }
}

std::optional<Encoder::Edge> Encoder::takeArrivals(const llvm::BasicBlock &block) {
  std::vector<Edge> edges = std::exchange(arrivals[&block], {});
  if (edges.empty())
    return std::nullopt;
  Edge merged = edges.back();
  for (const Edge &edge : llvm::drop_begin(llvm::reverse(edges))) {
    merged.taken = either(edge.taken, merged.taken);
    merged.memory = memory.choose(edge.taken, edge.memory, merged.memory);
    for (std::size_t i = 0; i < merged.phis.size(); ++i)
      merged.phis[i] = choose(edge.taken, edge.phis[i], merged.phis[i]);
  }
  return merged;
}

/// The block's dominator, if every way from there comes to the block and meets no loop's head.
/// Then the conditions between them have no bearing on whether it is reached.
const llvm::BasicBlock *Encoder::forkThatJoinsAt(const llvm::BasicBlock &block) {
  const auto [known, isNew] = forks.try_emplace(&block, nullptr);
  if (!isNew || !block.hasNPredecessorsOrMore(2) || encoding.loops.isLoopHeader(&block))
    return known->second;
  const llvm::BasicBlock *fork = encoding.dominators.getNode(&block)->getIDom()->getBlock();
  llvm::SetVector<const llvm::BasicBlock *> between;
  between.insert(fork);
  for (std::size_t i = 0; i < between.size(); ++i) {
    if (llvm::succ_empty(between[i]) ||
        encoding.loops.getLoopFor(between[i]) != encoding.loops.getLoopFor(&block))
      return nullptr;
    for (const llvm::BasicBlock *next : llvm::successors(between[i])) {
      if (encoding.loops.isLoopHeader(next))
        return nullptr;
      if (next != &block)
        between.insert(next);
    }
  }
  return known->second = fork;
}

void Encoder::encodeBlock(const llvm::BasicBlock &block) {
  const std::optional<Edge> entry = takeArrivals(block);
  if (!entry)
    return;
  budget.check();
  const llvm::BasicBlock *fork = trail ? nullptr : forkThatJoinsAt(block);
  reached = fork ? reachedBlocks.at(fork) : entry->taken;
  reachedBlocks.insert_or_assign(&block, reached);
  state = entry->memory;
  auto phi = entry->phis.begin();
  for (const llvm::Instruction &instruction : block) {
    ++instructions;
    if (instruction.isTerminator())
      return encodeTerminator(instruction);
    const std::optional<Term> value =
        llvm::isa<llvm::PHINode>(instruction) ? *phi++ : encodeInstruction(instruction);
    if (!instruction.use_empty())
      values.insert_or_assign(&instruction,
                              value ? *value : encoding.anyValue(instruction.getType()));
  }
}

void Encoder::encodeTerminator(const llvm::Instruction &terminator) {
  const llvm::BasicBlock &block = *terminator.getParent();
  if (reached.is_false())
    return;
  if (const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    encodeSwitch(*choice);
  } else if (const auto *branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    const Term condition = branch->isConditional()
                               ? formula.decisionFor(valueOf(branch->getCondition()))
                               : formula.context.bool_val(true);
    leave(block, *branch->getSuccessor(0), condition);
    if (branch->isConditional())
      leave(block, *branch->getSuccessor(1), negate(condition));
  } else if (llvm::isa<llvm::UnreachableInst>(terminator) && isWrittenUnreachable(terminator)) {
    encoding.hazards.push_back({Hazard::Kind::Unreachable, reached, {}, &terminator, 0});
  }
}

void Encoder::encodeSwitch(const llvm::SwitchInst &choice) {
  const Term selector = valueOf(choice.getCondition());
  std::vector<std::pair<const llvm::BasicBlock *, Term>> ways;
  Term otherwise = formula.context.bool_val(true);
  for (const auto &label : choice.cases()) {
    ways.emplace_back(label.getCaseSuccessor(), equal(selector, valueOf(label.getCaseValue())));
    otherwise = both(otherwise, negate(ways.back().second));
  }
  ways.emplace_back(choice.getDefaultDest(), otherwise);
  std::vector<model::ProbeId> labels;
  labels.reserve(ways.size());
  for (const auto &[target, condition] : ways)
    labels.push_back(labelProbe(*target));
  const model::ProbeId followed = trail ? trail->take(labels) : model::noId;
  for (const auto &[way, label] : llvm::zip(ways, labels)) {
    Term taken = formula.decide(way.second, label, &choice);
    if (followed != model::noId && label != followed)
      fire(label, std::exchange(taken, formula.context.bool_val(false)), choice);
    leave(*choice.getParent(), *way.first, taken);
  }
}

void Encoder::leave(const llvm::BasicBlock &from, const llvm::BasicBlock &to,
                    const Term &condition) {
  if (condition.is_false()) {
    if (const llvm::Loop *loop = encoding.loops.getLoopFor(&from); loop && !loop->contains(&to))
      counted.insert(loop);
    return;
  }
  Edge edge{both(reached, condition), state, {}};
  for (const llvm::PHINode &phi : to.phis())
    edge.phis.push_back(valueOf(phi.getIncomingValueForBlock(&from)));
  arrivals[&to].push_back(std::move(edge));
}

Term Encoder::valueOf(const llvm::Value *value) {
  if (const auto *constant = llvm::dyn_cast<llvm::Constant>(value))
    return encoding.constant(*constant);
  const auto known = values.find(value);
  return known == values.end() ? encoding.anyValue(value->getType()) : known->second;
}

} // namespace rbt::solve::path
