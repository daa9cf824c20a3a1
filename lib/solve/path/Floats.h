// IEEE single and double precision on their bits. Comparisons and truncation are cheap and exact.
// Arithmetic costs a solver dearly, so it has two descriptions: bounds, and the exact circuit.
#pragma once

#include "Terms.h"

#include <llvm/IR/InstrTypes.h>

#include <vector>

namespace rbt::solve::path {

Term isNaN(const Term &bits);
Term isNegative(const Term &bits);
/// All but the sign. It orders floats by their absolute values.
Term magnitude(const Term &bits);
llvm::APInt infiniteMagnitude(unsigned width);

Term compareFloats(llvm::CmpInst::Predicate predicate, const Term &left, const Term &right);
/// Drops the fraction. The result is `outOfRange` where the integer cannot hold it.
Term floatToInteger(const Term &bits, bool isSigned, const Term &outOfRange);

/// The finite floats of one sign whose magnitudes lie in an inclusive range.
struct FloatRange {
  bool negative = false;
  llvm::APInt least;
  llvm::APInt greatest;
};

struct FloatOperation {
  enum class Kind {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    Floor,
    Ceiling,
    Truncate,
    // The conversions, whose exact circuits are small.
    Resize,
    FromSigned,
    FromUnsigned,
  };

  Kind kind;
  std::vector<Term> operands;
  Term result;

  bool isConversion() const { return kind >= Kind::Resize; }
  /// The result's bits if the operands are constants and it is a number.
  std::optional<Term> constantResult() const;
  /// Whether the values that the model gives to operands and result agree.
  bool holdsIn(const z3::model &model) const;
  /// Says all about the result but a NaN's payload, in bit-vectors alone.
  Term circuit() const;
  /// A true statement that bounds the result while the operands lie in these ranges.
  Term boundedBy(const std::vector<FloatRange> &ranges) const;
};

} // namespace rbt::solve::path
