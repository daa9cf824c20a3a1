#include "Code.h"

#include "rbt/model/UnitKey.h"

#include "Normalise.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BuildLibCalls.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

namespace rbt::solve::path {
namespace {

/// The harness's entries, and its functions that lie in another source than their callers.
constexpr llvm::StringLiteral entryPrefix = "rbt_unit_";
constexpr llvm::StringLiteral sharedPrefix = "rbt_shared_";

bool isGenerated(const llvm::Function &function) { return function.getName().contains("rbt_"); }

/// The helpers of rbt_probes.h have a parameter of this name.
std::optional<model::ProbeId> probeOf(const llvm::CallBase &call) {
  if (const model::ProbeId reached = reachedProbe(call); reached != model::noId)
    return reached;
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

bool derivesFromLibrary(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  return type.inSystemHeader || type.kind != model::TypeKind::Record ||
         llvm::any_of(type.bases,
                      [&](model::TypeId base) { return derivesFromLibrary(program, base); });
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
  const llvm::Function *entry =
      code->module->getFunction(entryPrefix.str() + std::to_string(model::keyOf(unit)));
  if (!entry || !code->unitFunction || code->unitFunction->isDeclaration())
    return nullptr;
  code->survey(unit);
  code->describeLibrary();
  code->findCallbacks();
  std::set<const llvm::Function *> visited;
  code->addReach(*entry, code->harness, visited);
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
  for (llvm::Function &function : *module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (const auto probe = probeOf(*call); probe && *probe < probes.probes.size())
          if (const model::BodyId body = probes.probes[*probe].body;
              bodiesOf[&function].insert(body).second)
            holders[body].push_back(&function);
    if (!function.isDeclaration() && (!isGenerated(function) || bodiesOf.contains(&function)) &&
        (!function.hasLocalLinkage() || function.hasAddressTaken()))
      exposed.push_back(&function);
  }
}

void Code::describeLibrary() {
  const llvm::TargetLibraryInfoImpl known((llvm::Triple(module->getTargetTriple())));
  const llvm::TargetLibraryInfo library(known);
  for (llvm::Function &function : *module) {
    if (!isLibrary(function))
      continue;
    const llvm::StringRef name = function.getName();
    const bool isStringQuery =
        name.starts_with("_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE");
    if (llvm::LibFunc kind{}; library.getLibFunc(function, kind) && kind != llvm::LibFunc_qsort) {
      llvm::inferNonMandatoryLibFuncAttrs(function, library);
      leaves.insert(&function);
    } else if (isGenerated(function) || isStringQuery ||
               name.starts_with("_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE")) {
      leaves.insert(&function);
    }
    // Of std::string's const members only `copy` gives a number and also writes.
    if (isStringQuery && function.getReturnType()->isIntegerTy() && !name.contains("4copy"))
      function.setOnlyReadsMemory();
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
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (const auto *function = llvm::dyn_cast<llvm::Function>(live[i]))
      for (const llvm::Instruction &instruction : llvm::instructions(function))
        llvm::for_each(instruction.operands(), follow);
    else
      llvm::for_each(llvm::cast<llvm::User>(live[i])->operands(), follow);
  }
  // An object that a test passes in brings its virtual functions with it.
  // The library can call those only of a class that derives from one of its own.
  for (const model::Function &function : program.functions)
    if (const llvm::Function *found =
            function.isVirtual ? module->getFunction(function.symbol) : nullptr;
        found && derivesFromLibrary(program, *function.owner))
      taken.insert(found);
  callbacks.assign(taken.begin(), taken.end());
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
  return usersSymbols.contains(name) || isUsersCxxName(name) || name.starts_with(sharedPrefix)
             ? Callee::Open
             : Callee::Closed;
}

bool Code::isLibrary(const llvm::Function &function) const {
  return classify(&function) == Callee::Closed && !stubs.contains(&function);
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
  if (kind == Callee::Closed && !leaves.contains(callee) && takesMutableMemory(call))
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
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      addReach(*call, reach, visited);
    // The runtime calls the functions that the harness hands to it, such as a destructor.
    for (const llvm::Value *operand : instruction.operands())
      if (const auto *handed =
              llvm::dyn_cast<llvm::Function>(operand->stripPointerCastsAndAliases());
          handed && isGenerated(function))
        addReach(*handed, reach, visited);
  }
}

bool Code::mayRun(const CallReach &reach, model::BodyId body) const {
  const auto isItsFile = [&](const model::SourceFile &source) {
    return source.path == probes.bodies[body].place.file;
  };
  return reach.bodies.contains(body) ||
         (reach.leavesModule && llvm::none_of(program.sources, isItsFile));
}

Effect Code::effectOf(const llvm::CallBase &call) {
  using enum Clobber::Extent;
  llvm::Function *callee = calleeOf(call);
  const Callee kind = classify(callee);
  if (kind == Callee::Inert && !callee->isIntrinsic())
    return {};
  const bool isKnown = callee && (callee->isIntrinsic() || isLibrary(*callee));
  if (isKnown && call.onlyReadsMemory())
    return {};
  const bool keepsToArguments = isKnown && call.onlyAccessesInaccessibleMemOrArgMem();
  Effect effect;
  if (kind == Callee::Followed)
    effect.extent = extentOf(*callee);
  else if (kind == Callee::Inert)
    effect.extent = keepsToArguments ? Nothing : All;
  else
    effect.extent =
        keepsToArguments || (isKnown && !takesMutableMemory(call)) ? Library : AllButLocals;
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
    Effect effect;
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      effect = effectOf(*call);
    else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      effect.pointers = {store->getPointerOperand()};
    else if (instruction.mayWriteToMemory())
      effect.extent = AllButLocals;
    const bool isOwn = llvm::all_of(effect.pointers, [](const llvm::Value *pointer) {
      return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer));
    });
    extent = std::max(extent, isOwn ? std::min(effect.extent, AllButLocals) : AllButLocals);
  }
  return effects[&followed] = extent;
}

} // namespace rbt::solve::path
