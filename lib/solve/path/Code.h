// The IR of one unit and of all that it calls, and what can be told of it without a solver.
#pragma once

#include "Budget.h"
#include "Memory.h"

#include "rbt/model/Program.h"
#include "rbt/model/Unit.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>

namespace rbt::solve::path {

/// The instrumented text that a call may run if it is not followed. It stops at the unit, whose
/// own encoding covers every way of entering it.
struct CallReach {
  std::set<model::BodyId> bodies;
  bool reentersUnit = false;
  /// It may run code that was not loaded, with its own copies of the functions in headers.
  bool leavesModule = false;
};

class Code {
public:
  /// Links the bitcode files, of which the first defines the unit. Null if that fails.
  static std::unique_ptr<Code> load(const std::vector<std::string> &paths,
                                    const model::Program &program, const model::ProbeTable &probes,
                                    const model::Unit &unit);

  llvm::Function &entry() const { return *unitFunction; }
  /// The functions that have probes of the body.
  std::vector<llvm::Function *> holdersOf(model::BodyId body) const;

  /// A copy of the function with its calls inlined as far as a limit on size allows, ready to be
  /// encoded. Null if its control flow cannot be.
  llvm::Function *flatten(llvm::Function &function, const Budget &budget);

  /// Whether the C or C++ library defines it, so that its name says what it does.
  bool isLibrary(const llvm::Function &function) const;
  const CallReach &reachOf(const llvm::CallBase &call);
  /// What the calls may run that a test makes to build the unit's object and state.
  const CallReach &reachOfSetUp();
  bool mayRun(const CallReach &reach, model::BodyId body) const;
  Clobber::Extent effectOf(const llvm::CallBase &call);

private:
  enum class Callee {
    Inert,
    Followed,
    /// The library or a stub: it calls only what the unit hands to it.
    Closed,
    /// Through a pointer, or the user's code that is not loaded.
    Open,
  };

  Code(const model::Program &program, const model::ProbeTable &probes)
      : program(program), probes(probes) {}
  void survey(const model::Unit &unit);
  void findCallbacks();
  Callee classify(const llvm::Function *function) const;
  void addReach(const llvm::CallBase &call, CallReach &reach,
                std::set<const llvm::Function *> &visited);
  void addReach(const llvm::Function &function, CallReach &reach,
                std::set<const llvm::Function *> &visited);
  void normalise(llvm::Function &function);
  bool isWorthInlining(const llvm::CallBase &call, std::size_t depth);
  bool inlineCalls(llvm::Function &flat, const llvm::Function &original, const Budget &budget);

  const model::Program &program;
  const model::ProbeTable &probes;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  llvm::Function *unitFunction = nullptr;
  llvm::StringSet<> usersSymbols;
  std::set<const llvm::Function *> stubs;
  std::map<const llvm::Function *, std::set<model::BodyId>> bodiesOf;
  /// Functions whose addresses the unit's code takes, and those that any code could call.
  std::vector<const llvm::Function *> callbacks;
  std::vector<const llvm::Function *> exposed;
  std::map<std::pair<const llvm::Function *, bool>, CallReach> reaches;
  std::optional<CallReach> setUp;
  std::map<const llvm::Function *, Clobber::Extent> effects;
  std::set<const llvm::Function *> normalised;
};

} // namespace rbt::solve::path
