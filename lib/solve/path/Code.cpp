#include "Code.h"

#include "Normalise.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

namespace rbt::solve::path {
namespace {

bool isGenerated(const llvm::Function &function) { return function.getName().contains("rbt_"); }

/// The helpers of rbt_probes.h have a parameter of this name.
std::optional<model::ProbeId> probeOf(const llvm::CallBase &call) {
  const llvm::Function *callee = calleeOf(call);
  if (!callee || !isGenerated(*callee))
    return std::nullopt;
  for (const llvm::Argument &parameter : callee->args())
    if (parameter.getName() == "probe" && parameter.getArgNo() < call.arg_size())
      if (const auto *id =
              llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(parameter.getArgNo())))
        return id->getZExtValue();
  return std::nullopt;
}

/// Whether the call is handed memory through which it could write, or find code to call.
bool takesMutableMemory(const llvm::CallBase &call) {
  return llvm::any_of(call.args(), [](const llvm::Value *argument) {
    if (!argument->getType()->isPointerTy())
      return argument->getType()->isAggregateType();
    const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(argument);
    return !global || !global->isConstant() || !global->hasInitializer() ||
           !llvm::isa<llvm::ConstantDataArray>(global->getInitializer());
  });
}

bool isUsersCxxName(llvm::StringRef symbol) {
  if (!symbol.starts_with("_Z") || symbol.contains("rbt_"))
    return false;
  const std::string name = llvm::demangle(symbol);
  return llvm::none_of(std::array{"std::", "__gnu_cxx::", "operator new", "operator delete"},
                       [&](const char *prefix) { return name.starts_with(prefix); }) &&
         !symbol.starts_with("_ZSt") && !symbol.starts_with("_ZNS");
}

} // namespace

std::unique_ptr<Code> Code::load(const std::vector<std::string> &paths,
                                 const model::Program &program, const model::ProbeTable &probes,
                                 const model::Unit &unit) {
  std::unique_ptr<Code> code(new Code(program, probes));
  // The default handler prints and exits.
  code->context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo *, void *) {});
  for (const std::string &path : paths) {
    llvm::SMDiagnostic error;
    std::unique_ptr<llvm::Module> next = llvm::parseIRFile(path, error, code->context);
    if (!next)
      return nullptr;
    if (!code->module)
      code->module = std::move(next);
    else if (llvm::Linker::linkModules(*code->module, std::move(next)))
      return nullptr;
  }
  const llvm::DataLayout &layout = code->module->getDataLayout();
  llvm::GlobalValue *named = code->module->getNamedValue(program.functions[unit.function].symbol);
  if (!named || layout.isBigEndian() || layout.getPointerSizeInBits() != pointerBits)
    return nullptr;
  code->unitFunction = llvm::dyn_cast_or_null<llvm::Function>(named->getAliaseeObject());
  if (!code->unitFunction || code->unitFunction->isDeclaration())
    return nullptr;
  code->survey(unit);
  code->findCallbacks();
  return code;
}

void Code::survey(const model::Unit &unit) {
  for (const model::Function &function : program.functions) {
    const bool isMissing = function.definition == model::Definition::Missing;
    const llvm::Function *found = module->getFunction(function.symbol);
    if (found && (llvm::is_contained(unit.stubs, function.name) ||
                  llvm::is_contained(program.settings.stubs, function.name) ||
                  (isMissing && !function.inSystemHeader)))
      stubs.insert(found);
    else if (!function.inSystemHeader)
      usersSymbols.insert(function.symbol);
  }
  // The harness is in the module too, so a variable that tests set has a store.
  for (llvm::GlobalVariable &global : module->globals())
    if (llvm::GlobalStatus status; global.hasLocalLinkage() && !global.hasSection() &&
                                   !llvm::GlobalStatus::analyzeGlobal(&global, status) &&
                                   status.StoredType == llvm::GlobalStatus::NotStored)
      global.setConstant(true);
  for (const llvm::Function &function : *module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (const auto probe = probeOf(*call); probe && *probe < probes.probes.size())
          bodiesOf[&function].insert(probes.probes[*probe].body);
    if (!function.isDeclaration() && !isGenerated(function) &&
        (!function.hasLocalLinkage() || function.hasAddressTaken()))
      exposed.push_back(&function);
  }
}

void Code::findCallbacks() {
  llvm::SetVector<const llvm::Value *> live;
  llvm::SetVector<const llvm::Function *> taken;
  const auto follow = [&](const llvm::Use &use) {
    if (!llvm::isa<llvm::Constant>(use) || llvm::isa<llvm::ConstantData>(use))
      return;
    live.insert(use);
    const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (const auto *function = llvm::dyn_cast<llvm::Function>(use->stripPointerCastsAndAliases());
        function && !(call && call->isCallee(&use)) && !llvm::isa<llvm::GlobalAlias>(use.getUser()))
      taken.insert(function);
  };
  live.insert(unitFunction);
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (const auto *function = llvm::dyn_cast<llvm::Function>(live[i]))
      for (const llvm::Instruction &instruction : llvm::instructions(function))
        llvm::for_each(instruction.operands(), follow);
    else
      llvm::for_each(llvm::cast<llvm::User>(live[i])->operands(), follow);
  }
  // An object that a test passes in brings its virtual functions with it.
  for (const model::Function &function : program.functions)
    if (const llvm::Function *found =
            function.isVirtual ? module->getFunction(function.symbol) : nullptr)
      taken.insert(found);
  callbacks.assign(taken.begin(), taken.end());
}

std::vector<llvm::Function *> Code::holdersOf(model::BodyId body) const {
  std::vector<llvm::Function *> holders;
  for (llvm::Function &function : *module)
    if (const auto found = bodiesOf.find(&function);
        found != bodiesOf.end() && found->second.contains(body))
      holders.push_back(&function);
  return holders;
}

Code::Callee Code::classify(const llvm::Function *function) const {
  if (!function)
    return Callee::Open;
  const llvm::StringRef name = function->getName();
  if (function->isIntrinsic() || name.starts_with("rbt.") || name == reachProbe ||
      name == decideProbe)
    return Callee::Inert;
  if (stubs.contains(function))
    return Callee::Closed;
  if (!function->isDeclaration())
    return function->isInterposable() ? Callee::Open : Callee::Followed;
  return usersSymbols.contains(name) || isUsersCxxName(name) ? Callee::Open : Callee::Closed;
}

bool Code::isLibrary(const llvm::Function &function) const {
  return classify(&function) == Callee::Closed && !stubs.contains(&function);
}

const CallReach &Code::reachOfSetUp() {
  if (!setUp) {
    setUp = {.leavesModule = true};
    std::set<const llvm::Function *> visited;
    for (const llvm::Function *function : exposed)
      addReach(*function, *setUp, visited);
  }
  return *setUp;
}

const CallReach &Code::reachOf(const llvm::CallBase &call) {
  const auto [entry, isNew] = reaches.try_emplace({calleeOf(call), takesMutableMemory(call)});
  if (isNew) {
    std::set<const llvm::Function *> visited;
    addReach(call, entry->second, visited);
  }
  return entry->second;
}

void Code::addReach(const llvm::CallBase &call, CallReach &reach,
                    std::set<const llvm::Function *> &visited) {
  const llvm::Function *callee = calleeOf(call);
  const Callee kind = classify(callee);
  if (callee && !callee->isDeclaration())
    addReach(*callee, reach, visited);
  if (kind == Callee::Closed && takesMutableMemory(call))
    for (const llvm::Function *function : callbacks)
      addReach(*function, reach, visited);
  if (kind == Callee::Open && !std::exchange(reach.leavesModule, true))
    for (const llvm::Function *function : exposed)
      addReach(*function, reach, visited);
}

void Code::addReach(const llvm::Function &function, CallReach &reach,
                    std::set<const llvm::Function *> &visited) {
  reach.reentersUnit |= &function == unitFunction;
  if (&function == unitFunction || !visited.insert(&function).second)
    return;
  if (const auto held = bodiesOf.find(&function); held != bodiesOf.end())
    reach.bodies.insert(held->second.begin(), held->second.end());
  for (const llvm::Instruction &instruction : llvm::instructions(function))
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      addReach(*call, reach, visited);
}

bool Code::mayRun(const CallReach &reach, model::BodyId body) const {
  const auto isItsFile = [&](const model::SourceFile &source) {
    return source.path == probes.bodies[body].place.file;
  };
  return reach.bodies.contains(body) ||
         (reach.leavesModule && llvm::none_of(program.sources, isItsFile));
}

Clobber::Extent Code::effectOf(const llvm::CallBase &call) {
  using enum Clobber::Extent;
  llvm::Function *callee = calleeOf(call);
  const Callee kind = classify(callee);
  if (kind == Callee::Inert && callee->isIntrinsic())
    return call.onlyReadsMemory() || call.onlyAccessesInaccessibleMemory() ? Nothing : All;
  if (kind == Callee::Inert)
    return Nothing;
  if (callee && isLibrary(*callee))
    return call.onlyReadsMemory() ? Nothing : takesMutableMemory(call) ? AllButLocals : Library;
  if (kind != Callee::Followed)
    return AllButLocals;
  if (const auto [known, isNew] = effects.try_emplace(callee, AllButLocals); !isNew)
    return known->second;
  normalise(*callee);
  Clobber::Extent effect = Nothing;
  for (const llvm::Instruction &instruction : llvm::instructions(callee)) {
    const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (const auto *inner = llvm::dyn_cast<llvm::CallBase>(&instruction))
      effect = std::max(effect, std::min(effectOf(*inner), AllButLocals));
    else if (instruction.mayWriteToMemory() &&
             !(store &&
               llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand()))))
      effect = AllButLocals;
  }
  return effects[callee] = effect;
}

} // namespace rbt::solve::path
