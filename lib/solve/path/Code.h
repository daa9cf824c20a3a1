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

/// The memory that a call may change if it is not followed.
struct Effect {
  Clobber::Extent extent = Clobber::Extent::Nothing;
  /// The objects of these arguments too.
  std::vector<const llvm::Value *> pointers;
};

class Code {
public:
  /// Links the bitcode files, of which the first defines the unit. Null if that fails.
  static std::unique_ptr<Code> load(const std::vector<std::string> &paths,
                                    const model::Program &program, const model::ProbeTable &probes,
                                    const model::Unit &unit);

  llvm::Function &entry() const { return *unitFunction; }
  /// The functions that have probes of the body.
  const std::vector<llvm::Function *> &holdersOf(model::BodyId body) { return holders[body]; }

  /// A copy of the function with its calls inlined as far as a limit on size allows, ready to be
  /// encoded. Null if its control flow cannot be.
  llvm::Function *flatten(llvm::Function &function, const Budget &budget);

  /// Whether the C or C++ library defines it, so that its name says what it does.
  bool isLibrary(const llvm::Function &function) const;
  const CallReach &reachOf(const llvm::CallBase &call);
  /// What a test may run besides the unit, to build its input and to observe its output.
  const CallReach &reachOfHarness() const { return harness; }
  bool mayRun(const CallReach &reach, model::BodyId body) const;
  Effect effectOf(const llvm::CallBase &call);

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
  void describeLibrary();
  Clobber::Extent extentOf(llvm::Function &followed);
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
  std::map<model::BodyId, std::vector<llvm::Function *>> holders;
  /// The functions of the library and of rbt's runtime that run none of the program's code.
  std::set<const llvm::Function *> leaves;
  /// Functions whose addresses the unit's code takes, and those that any code could call.
  std::vector<const llvm::Function *> callbacks;
  std::vector<const llvm::Function *> exposed;
  std::map<std::pair<const llvm::Function *, bool>, CallReach> reaches;
  CallReach harness;
  std::map<const llvm::Function *, Clobber::Extent> effects;
  std::set<const llvm::Function *> normalised;
};

} // namespace rbt::solve::path
