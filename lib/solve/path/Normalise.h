// Brings functions into the form that the encoder reads. LLVM's utilities may assume that
// undefined behaviour never happens, so it is taken out of their sight before any of them runs.
#pragma once

#include "rbt/model/Probes.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>

namespace rbt::solve::path {

/// The functions that probes call under RBT_PROOF.
inline constexpr llvm::StringLiteral reachProbe = "rbt_reach";
inline constexpr llvm::StringLiteral decideProbe = "rbt_decide";

/// A call of this gives its operand, which LLVM cannot know.
inline constexpr llvm::StringLiteral hidePrefix = "rbt.hide.";
/// A call of this gives any value. A pointer is to memory of any content.
inline constexpr llvm::StringLiteral anyPrefix = "rbt.any.";
/// The metadata of arithmetic whose signed overflow is undefined.
inline constexpr llvm::StringLiteral signedMark = "rbt.signed";

/// Drops every promise that the compiler made on the program's behalf, hides the operands and
/// results of operations that can be undefined, and gives each local variable an arbitrary first
/// value. Floats give any value unless they round to nearest and the compiler keeps to IEEE 754.
void defuse(llvm::Function &function, bool roundsToNearest);

/// Turns local variables into SSA values and drops what is unused.
void promoteLocals(llvm::Function &function);

/// Leaves only branches, switches and natural loops, in LCSSA form. False if control can also
/// move in another way, as with setjmp or a computed goto.
bool structureControl(llvm::Function &function);

/// Whether the pointer is to the first content of a local variable.
bool isGarbage(const llvm::Value *pointer);

/// The probe of a statement or label that the instruction fires, or `noId`.
model::ProbeId reachedProbe(const llvm::Instruction &instruction);

/// The same, or the first of the two outcomes that it decides between.
model::ProbeId markedProbe(const llvm::CallBase &call);

/// Whether the probe is an outcome of an operation that can go wrong.
bool isOfOperationKind(const model::Probe &probe);

/// The function that a value or a call names, through any alias that the linker cannot override.
const llvm::Function *functionNamedBy(const llvm::Value &value);
llvm::Function *calleeOf(const llvm::CallBase &call);

} // namespace rbt::solve::path
