// The pass that Clang runs on a sanitized target: each variable that -ftrivial-auto-var-init has
// filled is shown to the driver, which can then give it other content.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

namespace rbt::unset {
namespace {

bool isAutomaticFill(const llvm::Instruction &instruction) {
  const llvm::MDNode *notes = instruction.getMetadata(llvm::LLVMContext::MD_annotation);
  return notes && llvm::any_of(notes->operands(), [](const llvm::MDOperand &note) {
           return note.equalsStr("auto-init");
         });
}

/// A scalar that is assigned before the block ends, as one with an initialiser is.
bool isOverwritten(const llvm::StoreInst &fill) {
  for (const auto *later = fill.getNextNode(); later; later = later->getNextNode())
    if (llvm::is_contained(later->operand_values(), fill.getPointerOperand())) {
      const auto *store = llvm::dyn_cast<llvm::StoreInst>(later);
      return store && store->getPointerOperand() == fill.getPointerOperand() &&
             store->getValueOperand()->getType() == fill.getValueOperand()->getType();
    }
  return false;
}

void showFill(llvm::Instruction &fill) {
  llvm::IRBuilder<> builder(fill.getNextNode());
  builder.SetCurrentDebugLocation(fill.getDebugLoc());
  llvm::Module &module = *fill.getModule();
  const auto show = [&](llvm::Value *memory, llvm::Value *size) {
    builder
        .CreateCall(module.getOrInsertFunction("rbt_note_unset", builder.getVoidTy(),
                                               builder.getPtrTy(), builder.getInt64Ty()),
                    {memory, builder.CreateZExt(size, builder.getInt64Ty())})
        ->setDoesNotThrow();
  };
  if (auto *block = llvm::dyn_cast<llvm::MemIntrinsic>(&fill))
    show(block->getDest(), block->getLength());
  else if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&fill); store && !isOverwritten(*store))
    show(store->getPointerOperand(), builder.getInt64(module.getDataLayout().getTypeStoreSize(
                                         store->getValueOperand()->getType())));
}

struct ShowFills : llvm::PassInfoMixin<ShowFills> {
  static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    for (llvm::Function &function : module)
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (isAutomaticFill(instruction))
          showFill(instruction);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

void registerPass(llvm::PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(ShowFills());
      });
}

} // namespace
} // namespace rbt::unset

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rbt-unset", "1", rbt::unset::registerPass};
}
