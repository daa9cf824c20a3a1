// The inlining that gives each call of a helper its own context.
#include "Code.h"
#include "Normalise.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>

namespace rbt::solve::path {
namespace {

constexpr unsigned largestFlatFunction = 12'000;
/// Code without probes holds no goal, so it is followed only while it is small and near.
constexpr unsigned largestHelper = 60;
constexpr std::size_t deepestHelper = 8;
constexpr llvm::StringLiteral recursiveMark = "rbt.recursive";

std::vector<llvm::CallBase *> callsIn(llvm::Function &function) {
  std::vector<llvm::CallBase *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      calls.push_back(call);
  return calls;
}

/// The calls that the inlined body brought with it; none if it could not be inlined.
std::optional<std::vector<llvm::CallBase *>> inlineCall(llvm::CallBase &call) {
  llvm::Function *callee = calleeOf(call);
  if (callee->getFunctionType() != call.getFunctionType() || callee->isVarArg() ||
      llvm::any_of(*callee, [](const llvm::BasicBlock &block) { return block.hasAddressTaken(); }))
    return std::nullopt;
  call.setCalledFunction(callee);
  llvm::InlineFunctionInfo info;
  if (!llvm::InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess())
    return std::nullopt;
  return std::vector(info.InlinedCallSites.begin(), info.InlinedCallSites.end());
}

} // namespace

void Code::normalise(llvm::Function &function) {
  if (!normalised.insert(&function).second)
    return;
  defuse(function, keepsRounding);
  promoteLocals(function);
  for (llvm::CallBase *call : callsIn(function)) {
    llvm::Function *callee = calleeOf(*call);
    if (classify(callee) == Callee::Followed && isGenerated(*callee) &&
        callee->hasFnAttribute(llvm::Attribute::AlwaysInline)) {
      normalise(*callee);
      inlineCall(*call);
    }
  }
}

bool Code::isWorthInlining(const llvm::CallBase &call, std::size_t depth) {
  llvm::Function *callee = calleeOf(call);
  if (classify(callee) != Callee::Followed || callee == unitFunction)
    return false;
  normalise(*callee);
  return bodiesOf.contains(callee) || !reachOf(call).bodies.empty() ||
         (depth <= deepestHelper && callee->getInstructionCount() <= largestHelper);
}

bool Code::inlineCalls(llvm::Function &flat, const llvm::Function &original, const Budget &budget) {
  struct Site {
    llvm::WeakTrackingVH call;
    std::vector<const llvm::Function *> callers;
  };
  std::deque<Site> sites;
  for (llvm::CallBase *call : callsIn(flat))
    sites.push_back({call, {&original}});
  const unsigned sizeBefore = flat.getInstructionCount();
  unsigned size = sizeBefore;
  for (; !sites.empty(); sites.pop_front()) {
    budget.check();
    auto &[site, callers] = sites.front();
    auto *call = llvm::dyn_cast_or_null<llvm::CallBase>(site);
    if (!call || !isWorthInlining(*call, callers.size()))
      continue;
    const llvm::Function *callee = calleeOf(*call);
    if (llvm::is_contained(callers, callee))
      call->setMetadata(recursiveMark, llvm::MDNode::get(context, {}));
    if (call->hasMetadata(recursiveMark) ||
        size + callee->getInstructionCount() > largestFlatFunction)
      continue;
    if (const auto brought = inlineCall(*call)) {
      size += callee->getInstructionCount();
      callers.push_back(callee);
      for (llvm::CallBase *inner : *brought)
        sites.push_back({inner, callers});
    }
  }
  return size > sizeBefore;
}

llvm::Function *Code::flatten(llvm::Function &function, const Budget &budget) {
  normalise(function);
  llvm::ValueToValueMapTy copies;
  llvm::Function *flat = llvm::CloneFunction(&function, copies);
  // Promoting a local variable can show which function a pointer calls.
  for (int round = 0; round < 2 && inlineCalls(*flat, function, budget); ++round)
    promoteLocals(*flat);
  return structureControl(*flat) ? flat : nullptr;
}

} // namespace rbt::solve::path
