#include "Normalise.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

namespace rbt::solve::path {
namespace {

template <class Pass> void runPass(llvm::Function &function, Pass pass) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::LazyValueAnalysis(); });
  analyses.registerPass([] { return llvm::LoopAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  analyses.registerPass([] { return llvm::TargetLibraryAnalysis(); });
  pass.run(function, analyses);
}

llvm::Value *callMarker(llvm::IRBuilder<> &builder, llvm::StringRef prefix, llvm::Type *type,
                        llvm::ArrayRef<llvm::Value *> operands = {}) {
  std::string name = prefix.str();
  llvm::raw_string_ostream(name) << *type;
  const std::vector<llvm::Type *> parameters(operands.size(), type);
  llvm::FunctionCallee marker = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(type, parameters, false));
  auto &declaration = llvm::cast<llvm::Function>(*marker.getCallee());
  declaration.setDoesNotAccessMemory();
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  return builder.CreateCall(marker, operands);
}

void hideOperand(llvm::Instruction &instruction, unsigned index) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Value *operand = instruction.getOperand(index);
  instruction.setOperand(index, callMarker(builder, hidePrefix, operand->getType(), operand));
}

/// LLVM would conclude, for instance, that `1 << n` is never zero.
void hideResult(llvm::Instruction &instruction) {
  llvm::IRBuilder<> builder(instruction.getNextNode());
  llvm::Value *hidden = callMarker(builder, hidePrefix, instruction.getType(), &instruction);
  instruction.replaceUsesWithIf(hidden,
                                [&](const llvm::Use &use) { return use.getUser() != hidden; });
}

bool isSafeRightOperand(const llvm::Instruction &instruction) {
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
  return constant && (instruction.isShift() ? constant->getValue().ult(constant->getBitWidth())
                                            : !constant->isZero() && !constant->isMinusOne());
}

void fillWithGarbage(llvm::AllocaInst &local) {
  const auto size = local.getAllocationSize(local.getDataLayout());
  if (!size || !local.isStaticAlloca())
    return;
  llvm::IRBuilder<> builder(local.getNextNode());
  llvm::Type *type = local.getAllocatedType();
  if (type->isSingleValueType())
    builder.CreateStore(callMarker(builder, anyPrefix, type), &local);
  else
    builder.CreateMemCpy(&local, local.getAlign(), callMarker(builder, anyPrefix, local.getType()),
                         local.getAlign(), size->getFixedValue());
}

void forgetResult(llvm::Instruction &instruction) {
  llvm::IRBuilder<> builder(&instruction);
  if (!instruction.use_empty())
    instruction.replaceAllUsesWith(callMarker(builder, anyPrefix, instruction.getType()));
}

bool mayFuse(const llvm::Function &function) {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return features.contains("+fma") || !features.contains("+sse2");
}

/// As under -ffast-math or one of its parts.
bool hasLooseFloats(const llvm::Function &function) {
  return function.getDenormalModeRaw() != llvm::DenormalMode::getIEEE() ||
         llvm::any_of(
             std::array{"no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math"},
             [&](const char *name) { return function.getFnAttribute(name).getValueAsBool(); }) ||
         llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
           if (!llvm::isa<llvm::FPMathOperator>(instruction))
             return false;
           llvm::FastMathFlags flags = instruction.getFastMathFlags();
           flags.setAllowContract(false);
           return flags.any();
         });
}

bool computesWithFloats(const llvm::Instruction &instruction) {
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::CastInst,
                   llvm::CallBase>(instruction) &&
         (instruction.getType()->isFPOrFPVectorTy() ||
          llvm::any_of(instruction.operands(), [](const llvm::Value *operand) {
            return operand->getType()->isFPOrFPVectorTy();
          }));
}

/// Whether the compiler is free to choose the result. GCC fuses a product with any later sum.
bool isCompilersChoice(const llvm::Instruction &instruction, bool fuses) {
  const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const llvm::Intrinsic::ID kind =
      intrinsic ? intrinsic->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
  return kind == llvm::Intrinsic::is_constant ||
         (fuses &&
          (kind == llvm::Intrinsic::fmuladd || instruction.getOpcode() == llvm::Instruction::FAdd ||
           instruction.getOpcode() == llvm::Instruction::FSub));
}

/// Without fused instructions the machine rounds twice, though LLVM's folding would round once.
void splitMultiplyAdd(llvm::IntrinsicInst &call) {
  llvm::IRBuilder<> builder(&call);
  call.replaceAllUsesWith(builder.CreateFAdd(
      builder.CreateFMul(call.getOperand(0), call.getOperand(1)), call.getOperand(2)));
  call.eraseFromParent();
}

/// LLVM does not mark these as it does setjmp.
bool mayReturnTwice(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && (call->getIntrinsicID() == llvm::Intrinsic::eh_sjlj_setjmp ||
                  call->getCalledOperand()->getName() == "swapcontext");
}

llvm::AttributeList withoutPromises(llvm::LLVMContext &context, llvm::AttributeList attributes) {
  using llvm::Attribute;
  llvm::AttributeMask promises;
  for (const auto kind : {Attribute::NoUndef, Attribute::NonNull, Attribute::Dereferenceable,
                          Attribute::DereferenceableOrNull, Attribute::Alignment, Attribute::Range,
                          Attribute::NoFPClass, Attribute::Returned})
    promises.addAttribute(kind);
  for (const unsigned index : attributes.indexes())
    attributes = attributes.removeAttributesAtIndex(context, index, promises);
  return attributes;
}

void defuseInstruction(llvm::Instruction &instruction) {
  const bool isSigned =
      llvm::isa<llvm::OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap();
  instruction.dropPoisonGeneratingAnnotations();
  instruction.dropUnknownNonDebugMetadata();
  if (isSigned)
    instruction.setMetadata(signedMark, llvm::MDNode::get(instruction.getContext(), {}));
  if (llvm::isa<llvm::FPMathOperator>(instruction))
    instruction.copyFastMathFlags(llvm::FastMathFlags());

  const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if ((instruction.isShift() || instruction.isIntDivRem()) && !isSafeRightOperand(instruction)) {
    hideOperand(instruction, 1);
    hideResult(instruction);
  } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    hideOperand(instruction, 0);
  } else if (intrinsic && llvm::is_contained(
                              {llvm::Intrinsic::abs, llvm::Intrinsic::ctlz, llvm::Intrinsic::cttz},
                              intrinsic->getIntrinsicID())) {
    hideOperand(instruction, 0);
    hideResult(instruction);
  } else if (auto *local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    fillWithGarbage(*local);
  } else if (llvm::isa<llvm::AssumeInst>(instruction)) {
    instruction.eraseFromParent();
  } else if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    call->setAttributes(withoutPromises(call->getContext(), call->getAttributes()));
    call->addFnAttr(llvm::Attribute::NoBuiltin);
    if (call->getIntrinsicID() == llvm::Intrinsic::fmuladd)
      splitMultiplyAdd(llvm::cast<llvm::IntrinsicInst>(*call));
  }
}

/// An invoke becomes a call, after which control may go either way.
void lowerInvoke(llvm::InvokeInst &invoke) {
  llvm::CallInst *call = llvm::createCallMatchingInvoke(&invoke);
  call->insertBefore(&invoke);
  invoke.replaceAllUsesWith(call);
  llvm::IRBuilder<> builder(&invoke);
  builder.CreateCondBr(callMarker(builder, anyPrefix, builder.getInt1Ty()), invoke.getUnwindDest(),
                       invoke.getNormalDest());
  invoke.eraseFromParent();
}

bool isIrreducible(llvm::Function &function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function *> order(&function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock *>(order, loops);
}

} // namespace

void defuse(llvm::Function &function, bool roundsToNearest) {
  const bool isLoose = !roundsToNearest || hasLooseFloats(function);
  const bool fuses = mayFuse(function);
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (isCompilersChoice(instruction, fuses) || (isLoose && computesWithFloats(instruction)))
      forgetResult(instruction);
  function.setAttributes(withoutPromises(function.getContext(), function.getAttributes()));
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    defuseInstruction(instruction);
}

void promoteLocals(llvm::Function &function) {
  llvm::EliminateUnreachableBlocks(function);
  runPass(function, llvm::SROAPass(llvm::SROAOptions::PreserveCFG));
  for (llvm::BasicBlock &block : llvm::reverse(function))
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::reverse(block)))
      if (llvm::isInstructionTriviallyDead(&instruction) &&
          (!llvm::isa<llvm::CallBase>(instruction) || !instruction.mayReadOrWriteMemory()))
        instruction.eraseFromParent();
}

bool structureControl(llvm::Function &function) {
  if (function.isPresplitCoroutine() || function.callsFunctionThatReturnsTwice() ||
      llvm::any_of(llvm::instructions(function), mayReturnTwice))
    return false;
  for (llvm::BasicBlock &block : function) {
    llvm::Instruction *last = block.getTerminator();
    if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(last))
      lowerInvoke(*invoke);
    else if (last->getNumSuccessors() > 0 && !llvm::isa<llvm::BranchInst, llvm::SwitchInst>(last))
      return false;
  }
  if (isIrreducible(function)) {
    runPass(function, llvm::LowerSwitchPass());
    runPass(function, llvm::FixIrreduciblePass());
    if (isIrreducible(function))
      return false;
  }
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop *loop : loops)
    llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
  return true;
}

bool isGarbage(const llvm::Value *pointer) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(llvm::getUnderlyingObject(pointer));
  return call && call->getCalledOperand()->getName().starts_with(anyPrefix);
}

model::ProbeId reachedProbe(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call || call->getCalledOperand()->getName() != reachProbe)
    return model::noId;
  const auto *id = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
  return id ? id->getZExtValue() : model::noId;
}

model::ProbeId markedProbe(const llvm::CallBase &call) {
  if (call.getCalledOperand()->getName() != decideProbe)
    return reachedProbe(call);
  const auto *id = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
  return id ? id->getZExtValue() : model::noId;
}

bool isOfOperationKind(const model::Probe &probe) {
  return probe.kind == model::ProbeKind::Fault || probe.kind == model::ProbeKind::Safe;
}

const llvm::Function *functionNamedBy(const llvm::Value &value) {
  if (const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(&value))
    return alias->isInterposable() ? nullptr : functionNamedBy(*alias->getAliasee());
  return llvm::dyn_cast<llvm::Function>(&value);
}

llvm::Function *calleeOf(const llvm::CallBase &call) {
  return const_cast<llvm::Function *>(functionNamedBy(*call.getCalledOperand()));
}

} // namespace rbt::solve::path
