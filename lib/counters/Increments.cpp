#include "Increments.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace rbt::counters {
namespace {

constexpr std::size_t mostCountersInRegisters = 3;
constexpr std::size_t longestSpeculatedArm = 4;

/// Where an arm of a branch leads, if it is so light that it could as well run every time.
const llvm::BasicBlock *afterLightArm(const llvm::BasicBlock *arm) {
  const bool isLight = arm->getSinglePredecessor() && arm->getSingleSuccessor() &&
                       arm->size() <= longestSpeculatedArm &&
                       llvm::all_of(llvm::drop_end(*arm), [](const llvm::Instruction &step) {
                         return llvm::isSafeToSpeculativelyExecute(&step);
                       });
  return isLight ? arm->getSingleSuccessor() : arm;
}

/// The branch to `arm`, if it would become a select but for a counter there.
llvm::BranchInst *removableBranchTo(llvm::BasicBlock &arm) {
  if (afterLightArm(&arm) == &arm)
    return nullptr;
  auto *branch = llvm::dyn_cast<llvm::BranchInst>(arm.getSinglePredecessor()->getTerminator());
  const bool isRemovable =
      branch && branch->isConditional() &&
      afterLightArm(branch->getSuccessor(0)) == afterLightArm(branch->getSuccessor(1));
  return isRemovable ? branch : nullptr;
}

/// Whether counting in registers may let the loop be vectorised.
bool isTight(const llvm::Loop &loop) {
  return loop.isInnermost() && llvm::all_of(loop.blocks(), [](const llvm::BasicBlock *block) {
           return llvm::all_of(*block, [](const llvm::Instruction &step) {
             return !llvm::isa<llvm::CallBase>(step) ||
                    (llvm::isa<llvm::IntrinsicInst>(step) && step.willReturn());
           });
         });
}

class IncrementWriter {
public:
  IncrementWriter(llvm::Function &function, llvm::GlobalVariable &own)
      : function(function), builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
        base(builder.CreateLoad(builder.getPtrTy(), builder.CreateThreadLocalAddress(&own))) {}

  void addAll(const std::vector<Counter> &counters) {
    if (function.hasOptNone()) {
      for (const Counter &counter : counters)
        add(counter.place, counter.index, builder.getInt64(1));
      return;
    }
    llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    llvm::MapVector<const llvm::Loop *, std::vector<Counter>> byLoop;
    for (const Counter &counter : counters)
      byLoop[loops.getLoopFor(counter.place->getParent())].push_back(counter);
    std::vector<llvm::AllocaInst *> tallies;
    for (const auto &[loop, inLoop] : byLoop) {
      const bool inRegisters = loop && inLoop.size() <= mostCountersInRegisters && isTight(*loop);
      for (const Counter &counter : inLoop)
        if (inRegisters)
          tallies.push_back(tallyIn(*loop, counter));
        else
          addInMemory(counter);
    }
    llvm::PromoteMemToReg(tallies, dominators);
  }

  /// It comes last, as it splits the entry block.
  void attachOnFirstUse(llvm::Function &attach) {
    llvm::BasicBlock *entry = base->getParent();
    llvm::Instruction *rest = base->getNextNode();
    builder.SetInsertPoint(rest);
    llvm::Value *isMissing = builder.CreateIsNull(base);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
        isMissing, rest, false,
        llvm::MDBuilder(function.getContext()).createUnlikelyBranchWeights()));
    builder.CreateCall(&attach)->setCallingConv(attach.getCallingConv());
    llvm::LoadInst *attached = builder.CreateLoad(base->getType(), base->getPointerOperand());
    builder.SetInsertPoint(rest);
    llvm::PHINode *either = builder.CreatePHI(base->getType(), 2);
    base->replaceUsesWithIf(either, [&](llvm::Use &use) { return use.getUser() != isMissing; });
    either->addIncoming(base, entry);
    either->addIncoming(attached, attached->getParent());
  }

private:
  void increase(llvm::Value *address, llvm::Value *amount) {
    llvm::Value *count = builder.CreateLoad(builder.getInt64Ty(), address);
    builder.CreateStore(builder.CreateAdd(count, amount), address);
  }

  void add(llvm::Instruction *place, int index, llvm::Value *amount) {
    builder.SetInsertPoint(place);
    increase(builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), base, index), amount);
  }

  void addInMemory(const Counter &counter) {
    llvm::BasicBlock *block = counter.place->getParent();
    llvm::BranchInst *branch = removableBranchTo(*block);
    if (!branch)
      return add(counter.place, counter.index, builder.getInt64(1));
    builder.SetInsertPoint(branch);
    llvm::Value *isTaken = branch->getSuccessor(0) == block
                               ? branch->getCondition()
                               : builder.CreateNot(branch->getCondition());
    add(branch, counter.index, builder.CreateZExt(isTaken, builder.getInt64Ty()));
  }

  /// Counts in a variable that is 0 outside the loop.
  llvm::AllocaInst *tallyIn(const llvm::Loop &loop, const Counter &counter) {
    builder.SetInsertPointPastAllocas(&function);
    llvm::AllocaInst *tally = builder.CreateAlloca(builder.getInt64Ty());
    builder.CreateStore(builder.getInt64(0), tally);
    builder.SetInsertPoint(counter.place);
    increase(tally, builder.getInt64(1));
    llvm::SmallVector<llvm::BasicBlock *> exits;
    loop.getUniqueExitBlocks(exits);
    for (llvm::BasicBlock *exit : exits) {
      llvm::Instruction *first = &*exit->getFirstInsertionPt();
      builder.SetInsertPoint(first);
      add(first, counter.index, builder.CreateLoad(builder.getInt64Ty(), tally));
      builder.CreateStore(builder.getInt64(0), tally);
    }
    return tally;
  }

  llvm::Function &function;
  llvm::IRBuilder<> builder;
  llvm::LoadInst *base;
};

} // namespace

void addIncrements(llvm::Function &function, const std::vector<Counter> &counters,
                   llvm::GlobalVariable &own, llvm::Function &attach) {
  IncrementWriter writer(function, own);
  writer.addAll(counters);
  writer.attachOnFirstUse(attach);
}

} // namespace rbt::counters
