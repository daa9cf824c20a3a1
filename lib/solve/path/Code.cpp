#include "Code.h"

#include "rbt/model/UnitKey.h"

#include "Normalise.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

namespace rbt::solve::path {
namespace {

/// The harness's entries, and its functions that lie in another source than their callers.
constexpr llvm::StringLiteral entryPrefix = "rbt_unit_";
constexpr llvm::StringLiteral sharedPrefix = "rbt_shared_";
constexpr llvm::StringLiteral foreignAssembly = "rbt_assembly";
constexpr llvm::StringLiteral usersMain = "rbt_user_main";

/// The helpers of rbt_probes.h have a parameter of this name.
model::ProbeId probeHandedTo(const llvm::CallBase &call, const llvm::Function &helper) {
  for (const llvm::Argument &parameter : helper.args())
    if (parameter.getName() == "probe" && parameter.getArgNo() < call.arg_size())
      if (const auto *id =
              llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(parameter.getArgNo())))
        return id->getZExtValue();
  return model::noId;
}

bool runsNoCode(const llvm::Function &intrinsic) {
  return intrinsic.hasFnAttribute(llvm::Attribute::NoCallback) || intrinsic.onlyReadsMemory() ||
         intrinsic.onlyAccessesInaccessibleMemOrArgMem();
}

bool bringsNoCode(llvm::StringRef linkFlag) {
  return llvm::is_contained({"-lm", "-lpthread", "-pthread"}, linkFlag);
}

std::string assemblyOf(const llvm::Module &module) {
  std::string text = module.getModuleInlineAsm();
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->isInlineAsm())
        text += llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
  return text;
}

} // namespace

std::unique_ptr<Code> Code::load(const std::vector<CodeFile> &files, const model::Program &program,
                                 const model::ProbeTable &probes, const model::Unit &unit) {
  std::unique_ptr<Code> code(new Code(program, probes));
  // The default handler prints and exits.
  code->context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo *, void *) {});
  for (const CodeFile &file : files) {
    llvm::SMDiagnostic error;
    std::unique_ptr<llvm::Module> next = llvm::parseIRFile(file.path, error, code->context);
    if (!next)
      return nullptr;
    if (!code->module)
      code->module = std::move(next);
    else if (llvm::Linker::linkModules(*code->module, std::move(next)))
      return nullptr;
    code->sources.insert(file.source);
  }
  const llvm::DataLayout &layout = code->module->getDataLayout();
  llvm::GlobalValue *named = code->module->getNamedValue(program.functions[unit.function].symbol);
  if (!named || layout.isBigEndian())
    return nullptr;
  code->unitFunction = llvm::dyn_cast_or_null<llvm::Function>(named->getAliaseeObject());
  const llvm::Function *entry =
      code->module->getFunction(entryPrefix.str() + std::to_string(model::keyOf(unit)));
  if (!entry || !code->unitFunction || code->unitFunction->isDeclaration())
    return nullptr;
  code->classifyFunctions(unit);
  code->findConstants();
  code->findProbes();
  code->findReaches(*entry);
  return code;
}

void Code::classifyFunctions(const model::Unit &unit) {
  isWhole =
      sources.size() == program.sources.size() && llvm::all_of(program.linkFlags, bringsNoCode);
  for (const model::Function &function : program.functions) {
    declared.try_emplace(function.symbol, &function);
    const bool isMissing =
        function.definition == model::Definition::Missing && !function.inSystemHeader;
    const llvm::Function *found = module->getFunction(function.symbol);
    isWhole &= !(found && isMissing);
    if (found && (isMissing || llvm::is_contained(unit.stubs, function.name) ||
                  llvm::is_contained(program.settings.stubs, function.name)))
      callees[found] = Callee::Stub;
  }
  const StandardLibrary library(program, llvm::Triple(module->getTargetTriple()));
  keepsRounding = library.keepsRounding();
  for (llvm::Function &function : *module) {
    if (!function.isDeclaration() || function.isIntrinsic() || callees.contains(&function))
      continue;
    Callee &kind = callees[&function] = Callee::Open;
    const model::Function *described = declared.lookup(function.getName());
    if (isGenerated(function)) {
      kind = function.getName().starts_with(sharedPrefix) || function.getName() == foreignAssembly
                 ? Callee::Open
                 : Callee::SelfContained;
    } else if (!described || described->inSystemHeader) {
      switch (library.recognise(function)) {
      case StandardLibrary::Conduct::SelfContained: kind = Callee::SelfContained; break;
      case StandardLibrary::Conduct::Closed: kind = Callee::Closed; break;
      case StandardLibrary::Conduct::CallsBack: kind = Callee::CallsBack; break;
      case StandardLibrary::Conduct::Unknown: break;
      }
    }
  }
}

/// The harness is in the module too, so a variable that tests set has a store.
void Code::findConstants() {
  // Another machine's assembly and sections are not in the module.
  if (llvm::any_of(program.sources, std::mem_fn(&model::SourceFile::isForeign)))
    return;
  const std::string assembly = assemblyOf(*module);
  for (llvm::GlobalVariable &global : module->globals())
    if (llvm::GlobalStatus status; global.hasLocalLinkage() && !global.hasSection() &&
                                   !llvm::StringRef(assembly).contains(global.getName()) &&
                                   !llvm::GlobalStatus::analyzeGlobal(&global, status) &&
                                   status.StoredType == llvm::GlobalStatus::NotStored)
      global.setConstant(true);
}

void Code::findProbes() {
  for (llvm::Function &function : *module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function *callee = call ? calleeOf(*call) : nullptr;
      if (!callee || !isGenerated(*callee))
        continue;
      const model::ProbeId probe =
          callee->isDeclaration() ? markedProbe(*call) : probeHandedTo(*call, *callee);
      if (probe >= probes.probes.size())
        continue;
      sites.insert(siteOf(probe));
      if (const model::BodyId body = probes.probes[probe].body;
          bodiesOf[&function].insert(body).second)
        holders[body].push_back(&function);
    }
  }
}

model::ProbeId Code::siteOf(model::ProbeId probe) const {
  const model::AtomId atom = probes.probes[probe].atom;
  return atom == model::noId ? probe : probes.atoms[atom].whenFalse;
}

bool Code::isGenerated(const llvm::Function &function) const {
  const llvm::StringRef name = function.getName();
  return name.contains("rbt_") && name != usersMain && !declared.contains(name);
}

Code::Callee Code::classify(const llvm::Function *function) const {
  if (!function)
    return Callee::Open;
  const llvm::StringRef name = function->getName();
  if (function->isIntrinsic())
    return runsNoCode(*function) ? Callee::Inert : Callee::Open;
  if (name.starts_with("rbt.") || name == reachProbe || name == decideProbe)
    return Callee::Inert;
  if (const auto found = callees.find(function); found != callees.end())
    return found->second;
  // The linker may choose another definition, and a coroutine goes on after it has returned.
  return function->isDeclaration() || function->isInterposable() || function->isPresplitCoroutine()
             ? Callee::Open
             : Callee::Followed;
}

bool Code::isLibrary(const llvm::Function &function) const {
  const Callee kind = classify(&function);
  return kind >= Callee::SelfContained && kind <= Callee::CallsBack;
}

bool Code::isOfOperation(model::ProbeId probe) const {
  return probe < probes.probes.size() && isOfOperationKind(probes.probes[probe]);
}

bool Code::hasOtherCopies(model::ProbeId probe) {
  const auto [known, isNew] = otherCopies.try_emplace(probe, false);
  if (!isNew || isWhole)
    return known->second;
  const model::BodyId id = probes.probes[probe].body;
  const model::Body &body = probes.bodies[id];
  std::vector<const model::Function *> copies;
  for (const model::Function &function : program.functions)
    if (function.bodyKey == body.key)
      copies.push_back(&function);
  // Every file has the same definition of an inline function, but compiles only the lambdas in it
  // that it calls.
  if (copies.size() == 1 && copies[0]->isExternal && !copies[0]->isInstantiation &&
      sites.contains(siteOf(probe)) &&
      llvm::none_of(holders[id], [&](const llvm::Function *holder) {
        return holder->isInterposable() ||
               (holders[id].size() > 1 && holder->getName() != copies[0]->symbol);
      }))
    return false;
  const bool isInLoadedSource = llvm::any_of(sources, [&](model::SourceId source) {
    return program.sources[source].path == body.place.file;
  });
  return known->second =
             !isInLoadedSource || llvm::any_of(copies, [&](const model::Function *copy) {
               return !sources.contains(copy->source);
             });
}

} // namespace rbt::solve::path
