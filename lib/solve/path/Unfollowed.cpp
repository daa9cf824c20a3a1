// What code may do where the encoding does not follow it: the text that it may run, and the memory
// that it may change.
#include "Code.h"
#include "Normalise.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace rbt::solve::path {
namespace {

/// Whether the call is handed memory through which it could write.
bool takesMutableMemory(const llvm::CallBase &call) {
  return llvm::any_of(call.args(), [](const llvm::Value *argument) {
    if (!argument->getType()->isPointerTy())
      return argument->getType()->isAggregateType();
    const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(argument);
    return !global || !global->isConstant() || !global->hasInitializer() ||
           !llvm::isa<llvm::ConstantDataArray>(global->getInitializer());
  });
}

/// An alias, such as a constructor's second name, is no use of an address.
bool isAddressTaken(const llvm::GlobalValue &function) {
  return llvm::any_of(function.uses(), [](const llvm::Use &use) {
    if (const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(use.getUser()))
      return isAddressTaken(*alias);
    const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return !call || !call->isCallee(&use);
  });
}

void addCodeOf(const CallReach &other, CallReach &reach) {
  if (!std::exchange(reach.leavesModule, true))
    reach.bodies.insert(other.bodies.begin(), other.bodies.end());
}

} // namespace

void Code::findReaches(const llvm::Function &test) {
  Visited visited;
  anywhere.leavesModule = true;
  for (const llvm::Function &function : *module) {
    if (function.isDeclaration() || (isGenerated(function) && !bodiesOf.contains(&function)))
      continue;
    if (isAddressTaken(function))
      callbacks.push_back(&function);
    if (!function.hasLocalLinkage() || function.hasAddressTaken() || function.isPresplitCoroutine())
      addReach(function, anywhere, visited);
  }
  visited.clear();
  addReach(test, harness, visited);
}

const CallReach &Code::reachOf(const llvm::CallBase &call) {
  const llvm::Value *handed = codeHandedTo(call);
  if (handed && !llvm::isa<llvm::Constant>(handed))
    return anywhere;
  const auto [entry, isNew] = reaches.try_emplace({calleeOf(call), handed});
  if (isNew) {
    Visited visited;
    addReach(call, entry->second, visited);
  }
  return entry->second;
}

bool Code::mayLeaveModule() {
  if (!unitLeavesModule) {
    CallReach reach;
    Visited visited;
    addReachInside(*unitFunction, reach, visited);
    unitLeavesModule = reach.leavesModule;
  }
  return *unitLeavesModule || harness.leavesModule;
}

void Code::addReach(const llvm::CallBase &call, CallReach &reach, Visited &visited) {
  const llvm::Function *callee = calleeOf(call);
  Callee kind = classify(callee);
  if (callee && !callee->isDeclaration())
    addReach(*callee, reach, visited);
  if (const llvm::Value *handed = codeHandedTo(call);
      handed && !llvm::isa<llvm::ConstantPointerNull>(handed)) {
    const llvm::Function *function = functionNamedBy(*handed);
    if (classify(function) == Callee::Followed)
      addReach(*function, reach, visited);
    else if (!function || !isLibrary(*function))
      kind = Callee::Open;
  }
  if (kind < Callee::CallsBack)
    return;
  // Another file may have registered a function of its own.
  if (kind != Callee::CallsBack || !isWhole)
    addCodeOf(anywhere, reach);
  if (kind == Callee::Open) {
    reach.reentersUnit |= anywhere.reentersUnit;
  } else if (!std::exchange(reach.callsBack, true)) {
    for (const llvm::Function *function : callbacks)
      addReach(*function, reach, visited);
  }
}

void Code::addReach(const llvm::Function &function, CallReach &reach, Visited &visited) {
  reach.reentersUnit |= &function == unitFunction;
  if (&function != unitFunction && visited.insert(&function).second)
    addReachInside(function, reach, visited);
}

void Code::addReachInside(const llvm::Function &function, CallReach &reach, Visited &visited) {
  if (const auto held = bodiesOf.find(&function); held != bodiesOf.end())
    reach.bodies.insert(held->second.begin(), held->second.end());
  const bool isOfHarness = isGenerated(function);
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      addReach(*call, reach, visited);
    // The runtime calls the functions that the harness hands to it, such as a destructor.
    for (const llvm::Value *operand : instruction.operands())
      if (const llvm::Function *handed = isOfHarness ? functionNamedBy(*operand) : nullptr)
        addReach(*handed, reach, visited);
  }
}

Effect Code::effectOf(const llvm::Instruction &instruction) {
  using enum Clobber::Extent;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return effectOfCall(*call);
  // Through such an access, memory may have been handed over to a thread or a device and back.
  const Clobber::Extent handedOver =
      instruction.isAtomic() || instruction.isVolatile() ? AllButLocals : Nothing;
  if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return {handedOver, {store->getPointerOperand()}};
  if (llvm::isa<llvm::LoadInst>(instruction))
    return {handedOver};
  return {instruction.mayWriteToMemory() ? All : Nothing};
}

Effect Code::effectOfCall(const llvm::CallBase &call) {
  using enum Clobber::Extent;
  if (const auto *transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&call))
    return {transfer->isVolatile() ? AllButLocals : Nothing, {transfer->getRawDest()}};
  llvm::Function *callee = calleeOf(call);
  const Callee kind = classify(callee);
  if (kind == Callee::Inert && !callee->isIntrinsic())
    return {};
  // What any other function's declaration claims is not believed.
  const bool isKnown = kind == Callee::Inert || kind == Callee::SelfContained;
  if (isKnown && call.onlyReadsMemory())
    return {};
  const bool keepsToArguments = isKnown && call.onlyAccessesInaccessibleMemOrArgMem();
  Effect effect{AllButLocals};
  if (kind == Callee::Followed)
    effect.extent = extentOf(*callee);
  else if (callee && callee->isIntrinsic())
    effect.extent = keepsToArguments ? Nothing : All;
  else if (keepsToArguments || (isKnown && !takesMutableMemory(call)))
    effect.extent = Library;
  if (kind == Callee::Followed && effect.extent < AllButLocals)
    return effect;
  // A variable counts as local though it is lent to a call that does not keep its address.
  for (const llvm::Use &argument : call.args())
    if (const unsigned index = call.getArgOperandNo(&argument);
        argument->getType()->isPointerTy() && !llvm::isa<llvm::ConstantPointerNull>(argument) &&
        !call.onlyReadsMemory(index) && (keepsToArguments || call.doesNotCapture(index)))
      effect.pointers.push_back(argument);
  return effect;
}

Clobber::Extent Code::extentOf(llvm::Function &followed) {
  using enum Clobber::Extent;
  if (const auto [known, isNew] = effects.try_emplace(&followed, AllButLocals); !isNew)
    return known->second;
  normalise(followed);
  Clobber::Extent extent = Nothing;
  for (const llvm::Instruction &instruction : llvm::instructions(followed)) {
    const Effect effect = effectOf(instruction);
    const bool isOwn = llvm::all_of(effect.pointers, [](const llvm::Value *pointer) {
      return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer));
    });
    extent = std::max(extent, isOwn ? std::min(effect.extent, AllButLocals) : AllButLocals);
  }
  return effects[&followed] = extent;
}

} // namespace rbt::solve::path
