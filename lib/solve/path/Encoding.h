// Every execution of one flat function, and perhaps more, as terms over its arguments and memory.
// A loop is unrolled some way, and what remains of it is one arbitrary iteration.
#pragma once

#include "Code.h"
#include "Trail.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace rbt::solve::path {

/// One place, in one iteration, at which a probe may fire.
struct Occurrence {
  Term reached;
  const llvm::Instruction *probe;
  /// Occurrences are numbered in an order that every execution keeps.
  std::size_t order;
};

struct UnfollowedCall {
  Term reached;
  const CallReach *reach;
};

struct Access {
  Term reached;
  Address address;
  unsigned bytes;
  std::size_t order;
};

/// Undefined behaviour that is encoded as doing one thing, though it could do anything.
struct Hazard {
  enum class Kind { SignedOverflow, StrayWrite, Unreachable };
  Kind kind;
  Term happens;
  /// What it affects, if that is a single value.
  std::optional<Term> result;
  const llvm::Instruction *instruction;
  std::size_t order;
};

/// A claim about the values at the head of a loop, which may or may not be an invariant.
struct Conjecture {
  /// The loop's Approximation, a conjunct of every path through its arbitrary iteration.
  Term inLoop;
  Term claim;
  /// Some way into the head contradicts the claim.
  Term broken;
};

/// The conjectures of a loop and the loops in it, which may depend on each other.
struct LoopNest {
  std::vector<Conjecture> conjectures;
  /// The highest level of effort that has been spent on them.
  std::optional<unsigned> examinedAt;
};

struct Encoding {
  Encoding(z3::context &context, llvm::Function &function)
      : function(function), dominators(function), loops(dominators),
        formula(context, function.getDataLayout().getPointerSizeInBits()), memory(formula) {}

  /// The address of a global, or the value of another constant.
  Term constant(const llvm::Constant &value);
  unsigned widthOf(llvm::Type *type) const;
  Term anyValue(llvm::Type *type);

  llvm::Function &function;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  Formula formula;
  Memory memory;

  std::vector<Term> arguments;
  std::map<model::ProbeId, std::vector<Occurrence>> occurrences;
  std::vector<UnfollowedCall> calls;
  std::vector<Access> accesses;
  std::vector<Hazard> hazards;
  std::vector<LoopNest> nests;
  /// The hazard that may happen among those of a disjunction, if any, by the disjunction's id.
  std::unordered_map<unsigned, std::pair<Term, const Hazard *>> checkedHazards;

private:
  Term addressOf(const llvm::GlobalObject &global);
  Term readConstant(const llvm::GlobalVariable &global, const Term &offset, unsigned bytes);
  Term tableEntry(const llvm::GlobalVariable &table, const Term &offset, unsigned bytes,
                  std::uint64_t first, unsigned bits, const Term &outside);

  std::map<const llvm::GlobalObject *, Term> globals;
};

/// How far loops are unrolled.
struct Unrolling {
  /// The iterations of any loop, and of one whose test constants decide.
  unsigned iterations;
  unsigned countedIterations;
  /// No further iteration is begun after this many instructions.
  std::size_t instructions;
};

/// With a trail it holds just that path and the first step off it, and so can prove nothing.
std::unique_ptr<Encoding> encode(z3::context &context, Code &code, llvm::Function &flat,
                                 const Unrolling &unrolling, const Budget &budget,
                                 Trail *trail = nullptr);

} // namespace rbt::solve::path
