// The passes that Clang runs on a --keep-main target. Probes are marks that hinder no inlining, and
// only when inlining is done do they give way to as few counters as will tell their counts.
#include "Increments.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Local.h>

namespace rbt::counters {
namespace {

using llvm::Attribute;

/// Tells the optimiser that a mark touches nothing of the program's, and must keep its own place.
struct DescribeMarks : llvm::PassInfoMixin<DescribeMarks> {
  static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    if (llvm::Function *mark = module.getFunction(markName)) {
      mark->setMemoryEffects(llvm::MemoryEffects::inaccessibleMemOnly());
      for (const auto kind : {Attribute::WillReturn, Attribute::NoMerge, Attribute::NoCallback,
                              Attribute::NoFree, Attribute::NoSync})
        mark->addFnAttr(kind);
      mark->addFnAttr("call-inline-cost", "0");
    }
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

/// These can end or replace the process without running its exit handlers.
void storeCountsBeforeAbruptEnds(llvm::Module &module) {
  for (const char *name : {"_exit", "_Exit", "abort", "__assert_fail", "raise", "daemon", "execl",
                           "execle", "execlp", "execv", "execve", "execvp", "execvpe", "fexecve"}) {
    llvm::Function *ending = module.getFunction(name);
    if (!ending || !ending->isDeclaration())
      continue;
    for (llvm::User *user : ending->users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
          call && call->getCalledOperand() == ending) {
        llvm::IRBuilder<> builder(call);
        builder.CreateCall(module.getOrInsertFunction("rbt_store_counts", builder.getVoidTy()));
      }
  }
}

llvm::Constant *tableIn(llvm::Module &module, const Table &table) {
  std::vector<int> words = {table.counters, table.sums, static_cast<int>(table.terms.size())};
  for (const rbt_term &term : table.terms)
    llvm::append_values(words, term.kind, term.target, term.source);
  llvm::Constant *content = llvm::ConstantDataArray::get(module.getContext(), words);
  return new llvm::GlobalVariable(module, content->getType(), true,
                                  llvm::GlobalValue::PrivateLinkage, content, "rbt.table");
}

void defineAttach(llvm::Function &attach, llvm::GlobalVariable &own, const Table &table) {
  llvm::Module &module = *attach.getParent();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", &attach));
  builder.CreateCall(module.getOrInsertFunction("rbt_attach_counters", builder.getVoidTy(),
                                                builder.getPtrTy(), builder.getPtrTy()),
                     {tableIn(module, table), builder.CreateThreadLocalAddress(&own)});
  builder.CreateRetVoid();
}

/// In the module's order, so that the object file is the same every time.
std::vector<llvm::Function *> markedFunctions(llvm::Module &module) {
  llvm::DenseSet<const llvm::Function *> marked;
  if (const llvm::Function *mark = module.getFunction(markName))
    for (const llvm::User *call : mark->users())
      marked.insert(llvm::cast<llvm::Instruction>(call)->getFunction());
  std::vector<llvm::Function *> functions;
  for (llvm::Function &function : module)
    if (marked.contains(&function))
      functions.push_back(&function);
  return functions;
}

struct CountMarks : llvm::PassInfoMixin<CountMarks> {
  static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    storeCountsBeforeAbruptEnds(module);
    const std::vector<llvm::Function *> functions = markedFunctions(module);
    if (functions.empty())
      return llvm::PreservedAnalyses::none();
    llvm::IRBuilder<> types(module.getContext());
    auto *own = new llvm::GlobalVariable(
        module, types.getPtrTy(), false, llvm::GlobalValue::InternalLinkage,
        llvm::Constant::getNullValue(types.getPtrTy()), "rbt.counters", nullptr,
        llvm::GlobalValue::LocalExecTLSModel);
    llvm::Function *attach =
        llvm::Function::Create(llvm::FunctionType::get(types.getVoidTy(), false),
                               llvm::GlobalValue::InternalLinkage, "rbt.attach", module);
    attach->setCallingConv(llvm::CallingConv::PreserveMost);
    attach->setDoesNotThrow();

    const Departures departures(module);
    Table table;
    for (llvm::Function *function : functions) {
      llvm::removeUnreachableBlocks(*function);
      addIncrements(*function, planCounters(*function, departures, table), *own, *attach);
    }
    defineAttach(*attach, *own, table);
    forgetMemoryEffects(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  /// What the optimiser worked out no longer holds of functions that count.
  static void forgetMemoryEffects(llvm::Module &module) {
    for (llvm::Function &function : module)
      if (!function.isDeclaration())
        function.removeFnAttr(Attribute::Memory);
  }
};

void registerPasses(llvm::PassBuilder &builder) {
  using Level = llvm::OptimizationLevel;
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager &passes, Level) { passes.addPass(DescribeMarks()); });
  // Either way coroutines have been split, so a function stays on one thread.
  builder.registerOptimizerEarlyEPCallback([](llvm::ModulePassManager &passes, Level level) {
    if (level == Level::O0)
      return;
    passes.addPass(CountMarks());
    llvm::FunctionPassManager tidying;
    tidying.addPass(llvm::SimplifyCFGPass());
    tidying.addPass(llvm::InstCombinePass());
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(tidying)));
  });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager &passes, Level level) {
    if (level == Level::O0)
      passes.addPass(CountMarks());
  });
}

} // namespace
} // namespace rbt::counters

llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rbt-counters", "1", rbt::counters::registerPasses};
}
