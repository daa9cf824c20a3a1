// Walks a flat function once, in an order that puts each block after those that lead to it.
#pragma once

#include "Encoding.h"

#include <llvm/IR/Instructions.h>

namespace rbt::solve::path {

class Encoder {
public:
  Encoder(Encoding &encoding, Code &code, const Unrolling &unrolling, const Budget &budget,
          Trail *trail);
  void run();

private:
  /// A way into a block.
  struct Edge {
    Term taken;
    Memory::State memory;
    std::vector<Term> phis;
  };

  // Control flow: Encoder.cpp.
  void encodeRegion(const llvm::Loop *loop);
  void encodeBlock(const llvm::BasicBlock &block);
  void encodeTerminator(const llvm::Instruction &terminator);
  void encodeSwitch(const llvm::SwitchInst &choice);
  void leave(const llvm::BasicBlock &from, const llvm::BasicBlock &to, const Term &condition);
  std::optional<Edge> takeArrivals(const llvm::BasicBlock &block);
  const llvm::BasicBlock *forkThatJoinsAt(const llvm::BasicBlock &block);
  Term valueOf(const llvm::Value *value);

  // Loops.cpp.
  void encodeLoop(const llvm::Loop &loop);
  void summarise(const llvm::Loop &loop);
  Term anyIteration(const llvm::Loop &loop, const llvm::PHINode &phi, const Term &first);
  Clobber clobberOf(const llvm::Loop &loop);
  std::vector<Term> boundsOf(const llvm::Loop &loop, const llvm::PHINode &phi);
  void conjecture(const llvm::Loop &loop, const Edge &entry, const Edge &head, const Term &inLoop);

  // Operations.cpp. An empty result is any value.
  std::optional<Term> encodeInstruction(const llvm::Instruction &instruction);
  Term encodeArithmetic(const llvm::Instruction &instruction);
  /// Notes the hazard, and gives the result.
  Term mayOverflow(const llvm::Instruction &instruction, const Term &result, const Term &condition);
  Term divide(unsigned opcode, const Term &left, const Term &right);
  std::optional<Term> encodeCast(const llvm::CastInst &cast);
  Term encodeComparison(const llvm::ICmpInst &comparison);
  std::optional<Term> encodeElement(const llvm::GetElementPtrInst &element);
  std::optional<Term> encodeAggregate(const llvm::Instruction &instruction);
  std::optional<Term> encodeLoad(const llvm::LoadInst &load);
  void checkWrite(const llvm::Instruction &write, const llvm::Value *pointer, const Term &count);
  void encodeStore(const llvm::StoreInst &store);
  std::optional<Term> floatResult(FloatOperation::Kind kind, const llvm::Instruction &instruction,
                                  unsigned operands);
  /// `circuit`, if given, is a smaller term for the same value.
  Term deferred(const Term &value, std::vector<Term> operands, unsigned level,
                std::function<Term()> circuit = {});

  // Calls.cpp.
  std::optional<Term> encodeCall(const llvm::CallBase &call);
  void fire(model::ProbeId probe, const Term &condition, const llvm::Instruction &at);
  void encodeProbe(const llvm::CallBase &call);
  std::optional<Term> encodeIntrinsic(const llvm::CallBase &call);

  // Library.cpp.
  std::optional<Term> encodeLibraryCall(const llvm::CallBase &call, llvm::StringRef name);
  void describeLength(const Term &length, const Address &text);
  void describeOrder(const Term &order, const llvm::CallBase &call, bool endsAtZero);
  Term characterClasses();
  Term pureResult(const llvm::CallBase &call);

  Encoding &encoding;
  Formula &formula;
  Memory &memory;
  Code &code;
  const Unrolling &unrolling;
  const Budget &budget;
  Trail *trail;

  /// The blocks directly in each loop, or in none, with the heads of the loops inside it.
  std::map<const llvm::Loop *, std::vector<const llvm::BasicBlock *>> regions;
  std::map<const llvm::BasicBlock *, std::vector<Edge>> arrivals;
  /// As of the latest iteration.
  std::unordered_map<const llvm::Value *, Term> values;
  std::unordered_map<const llvm::BasicBlock *, Term> reachedBlocks;
  std::unordered_map<const llvm::BasicBlock *, const llvm::BasicBlock *> forks;
  /// The loops of which the latest iteration met an exit that constants kept shut.
  std::set<const llvm::Loop *> counted;
  std::map<std::tuple<const llvm::Value *, Memory::State, std::vector<unsigned>>, std::vector<Term>>
      pureCalls;
  /// By the id of the definition, which the formula holds.
  std::unordered_map<unsigned, Term> deferredValues;
  std::optional<Term> errnoAddress;
  std::optional<Term> classesAddress;
  unsigned summaryDepth = 0;
  std::size_t instructions = 0;

  Term reached;
  Memory::State state = nullptr;
};

/// Whether the type is one of the two kinds of float that are encoded.
inline bool isEncodedFloat(const llvm::Type *type) {
  return type->isFloatTy() || type->isDoubleTy();
}

/// For add, sub and mul: whether the true result does not fit the operands' width.
Term overflows(unsigned opcode, bool isSigned, const Term &left, const Term &right);

} // namespace rbt::solve::path
