// The IR of one unit and of all that it calls, and what can be told of it without a solver.
// Code that is neither here nor listed in StandardLibrary may do anything.
#pragma once

#include "Budget.h"
#include "Memory.h"
#include "StandardLibrary.h"

#include "rbt/model/Program.h"
#include "rbt/model/Unit.h"

#include <llvm/IR/Module.h>

#include <map>
#include <set>

namespace rbt::solve::path {

/// The instrumented text that a call may run if it is not followed. It stops at the unit, whose
/// own encoding covers every way of entering it.
struct CallReach {
  std::set<model::BodyId> bodies;
  bool reentersUnit = false;
  /// It may call any function whose address is taken.
  bool callsBack = false;
  /// It may run code that was not loaded, with its own copies of the functions in headers.
  bool leavesModule = false;
};

/// The memory that an instruction may change, or let another thread or a device change.
struct Effect {
  Clobber::Extent extent = Clobber::Extent::Nothing;
  /// The objects of these pointers too.
  std::vector<const llvm::Value *> pointers;
};

/// One source as bitcode.
struct CodeFile {
  model::SourceId source;
  std::string path;
};

class Code {
public:
  /// Links the files, of which the first defines the unit. Null if that fails.
  static std::unique_ptr<Code> load(const std::vector<CodeFile> &files,
                                    const model::Program &program, const model::ProbeTable &probes,
                                    const model::Unit &unit);

  llvm::Function &entry() const { return *unitFunction; }
  /// The functions that have probes of the body.
  const std::vector<llvm::Function *> &holdersOf(model::BodyId body) { return holders[body]; }
  /// Whether code that is not loaded may hold a copy of the probe that differs from those here.
  bool hasOtherCopies(model::ProbeId probe);
  /// Whether the probe marks an operation that can go wrong, and no condition of the source.
  bool isOfOperation(model::ProbeId probe) const;

  /// A copy of the function with its calls inlined as far as a limit on size allows, ready to be
  /// encoded. Null if its control flow cannot be.
  llvm::Function *flatten(llvm::Function &function, const Budget &budget);

  /// Whether the C or C++ library defines it, so that its name says what it does.
  bool isLibrary(const llvm::Function &function) const;

  // Unfollowed.cpp.
  const CallReach &reachOf(const llvm::CallBase &call);
  /// What a test may run besides the unit, to build its input and to observe its output.
  const CallReach &reachOfHarness() const { return harness; }
  /// Whether the unit or a test of it may run code that is not loaded.
  bool mayLeaveModule();
  Effect effectOf(const llvm::Instruction &instruction);

private:
  enum class Callee {
    /// A probe, a marker or an intrinsic.
    Inert,
    Followed,
    /// These three are as in StandardLibrary::Conduct.
    SelfContained,
    Closed,
    CallsBack,
    /// It stands for code that may do anything but call the unit outside its precondition.
    Stub,
    /// It may do anything.
    Open,
  };
  using Visited = std::set<const llvm::Function *>;

  Code(const model::Program &program, const model::ProbeTable &probes)
      : program(program), probes(probes) {}
  void classifyFunctions(const model::Unit &unit);
  void findConstants();
  void findProbes();
  Callee classify(const llvm::Function *function) const;
  bool isGenerated(const llvm::Function &function) const;
  /// The same for all the outcomes of one condition.
  model::ProbeId siteOf(model::ProbeId probe) const;

  // Unfollowed.cpp.
  void findReaches(const llvm::Function &test);
  void addReach(const llvm::CallBase &call, CallReach &reach, Visited &visited);
  void addReach(const llvm::Function &function, CallReach &reach, Visited &visited);
  void addReachInside(const llvm::Function &function, CallReach &reach, Visited &visited);
  Effect effectOfCall(const llvm::CallBase &call);
  Clobber::Extent extentOf(llvm::Function &followed);

  // Flatten.cpp.
  void normalise(llvm::Function &function);
  bool isWorthInlining(const llvm::CallBase &call, std::size_t depth);
  bool inlineCalls(llvm::Function &flat, const llvm::Function &original, const Budget &budget);

  const model::Program &program;
  const model::ProbeTable &probes;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  llvm::Function *unitFunction = nullptr;
  std::set<model::SourceId> sources;
  /// The program has no code but this and the standard libraries.
  bool isWhole = false;
  bool keepsRounding = true;
  /// The functions that the sources declare, by symbol.
  llvm::StringMap<const model::Function *> declared;
  /// Of the functions that a call cannot be followed into.
  std::map<const llvm::Function *, Callee> callees;
  std::map<const llvm::Function *, std::set<model::BodyId>> bodiesOf;
  std::map<model::BodyId, std::vector<llvm::Function *>> holders;
  std::set<model::ProbeId> sites;
  std::map<model::ProbeId, bool> otherCopies;
  /// The functions whose addresses are taken.
  std::vector<const llvm::Function *> callbacks;
  /// What code that may do anything can run.
  CallReach anywhere;
  std::map<std::pair<const llvm::Function *, const llvm::Value *>, CallReach> reaches;
  CallReach harness;
  std::optional<bool> unitLeavesModule;
  std::map<const llvm::Function *, Clobber::Extent> effects;
  std::set<const llvm::Function *> normalised;
};

} // namespace rbt::solve::path
