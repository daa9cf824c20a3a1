// What each instruction computes. Where C leaves the result undefined it is any value, except that
// signed arithmetic wraps around, which a proof then says.
#include "Encoder.h"
#include "Normalise.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/ValueTracking.h>

namespace rbt::solve::path {
namespace {

using llvm::Instruction;

/// A larger load or store is of any value.
constexpr unsigned largestAccess = 64;

Term applied(unsigned opcode, const Term &left, const Term &right) {
  switch (opcode) {
  case Instruction::Add: return plus(left, right);
  case Instruction::Sub:
    return right.is_numeral() ? plus(left, folded(-right)) : folded(left - right);
  case Instruction::Mul: return folded(left * right);
  case Instruction::And: return folded(left & right);
  case Instruction::Or: return folded(left | right);
  case Instruction::Xor: return folded(left ^ right);
  case Instruction::Shl: return folded(z3::shl(left, right));
  case Instruction::LShr: return folded(z3::lshr(left, right));
  case Instruction::AShr: return folded(z3::ashr(left, right));
  case Instruction::UDiv: return folded(z3::udiv(left, right));
  case Instruction::URem: return folded(z3::urem(left, right));
  case Instruction::SDiv: return folded(left / right);
  default: return folded(z3::srem(left, right));
  }
}

Term related(llvm::CmpInst::Predicate predicate, const Term &left, const Term &right) {
  switch (predicate) {
  case llvm::CmpInst::ICMP_EQ: return equal(left, right);
  case llvm::CmpInst::ICMP_SLT: return folded(z3::slt(left, right));
  case llvm::CmpInst::ICMP_ULT: return folded(z3::ult(left, right));
  case llvm::CmpInst::ICMP_SGT:
  case llvm::CmpInst::ICMP_UGT:
    return related(llvm::CmpInst::getSwappedPredicate(predicate), right, left);
  default: return negate(related(llvm::CmpInst::getInversePredicate(predicate), left, right));
  }
}

/// Probes widen their operands to 64 bits. The narrow ones, if they compare alike, cost half.
std::pair<Term, Term> narrowed(llvm::CmpInst::Predicate predicate, const Term &left,
                               const Term &right) {
  const bool isSigned = left.is(Z3_OP_SIGN_EXT);
  if (!isSigned && (!left.is(Z3_OP_ZERO_EXT) || llvm::CmpInst::isSigned(predicate)))
    return {left, right};
  const Term narrow = slice(right, 0, Term(left.arg(0)).width());
  if (!resize(narrow, right.width(), isSigned).same(right))
    return {left, right};
  return {left.arg(0), narrow};
}

/// Long division, whose steps need be no wider than the divisor, which is positive.
Term dividedByConstant(unsigned opcode, const Term &dividend, const llvm::APInt &divisor) {
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const Term negative = both(dividend.ctx().bool_val(isSigned), isNegative(dividend));
  const Term size = choose(negative, -dividend, dividend);
  const unsigned width = divisor.getActiveBits();
  const Term step = number(dividend.ctx(), divisor.trunc(width + 1));
  Term remainder = dividend.ctx().bv_val(0, width);
  z3::expr_vector quotient(dividend.ctx());
  for (unsigned bit = dividend.width(); bit-- > 0;) {
    const Term carried = z3::concat(remainder, slice(size, bit, 1));
    const Term fits = z3::uge(carried, step);
    quotient.push_back(asBits(fits));
    remainder = slice(choose(fits, carried - step, carried), 0, width);
  }
  const bool wantsQuotient = opcode == Instruction::SDiv || opcode == Instruction::UDiv;
  const Term result =
      wantsQuotient ? Term(z3::concat(quotient)) : resize(remainder, dividend.width());
  return choose(negative, -result, result);
}

Term asType(const Term &bits, const llvm::Type *type) {
  return type->isIntegerTy(1) ? isNonzero(bits) : bits;
}

} // namespace

Term overflows(unsigned opcode, bool isSigned, const Term &left, const Term &right) {
  const unsigned wide = opcode == Instruction::Mul ? 2 * left.width() : left.width() + 1;
  const Term exact = applied(opcode, resize(left, wide, isSigned), resize(right, wide, isSigned));
  return negate(equal(exact, resize(slice(exact, 0, left.width()), wide, isSigned)));
}

std::optional<Term> Encoder::encodeInstruction(const Instruction &instruction) {
  using Kind = FloatOperation::Kind;
  const auto operand = [&](unsigned index) { return valueOf(instruction.getOperand(index)); };
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return encodeCall(*call);
  if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    encodeStore(*store);
  state = memory.clobber(state, {code.effectOf(instruction).extent});
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return encodeLoad(*load);
  if (instruction.use_empty() || instruction.getType()->isVectorTy())
    return std::nullopt;
  if (const auto *cast = llvm::dyn_cast<llvm::CastInst>(&instruction))
    return encodeCast(*cast);

  switch (instruction.getOpcode()) {
  case Instruction::Alloca:
    return memory.addObject(llvm::PointerMayBeCaptured(&instruction, true, true)
                                ? ObjectKind::Shared
                                : ObjectKind::Local);
  case Instruction::GetElementPtr:
    return encodeElement(llvm::cast<llvm::GetElementPtrInst>(instruction));
  case Instruction::ICmp: return encodeComparison(llvm::cast<llvm::ICmpInst>(instruction));
  case Instruction::FCmp:
    if (!isEncodedFloat(instruction.getOperand(0)->getType()))
      return std::nullopt;
    return compareFloats(llvm::cast<llvm::FCmpInst>(instruction).getPredicate(), operand(0),
                         operand(1));
  case Instruction::Select: {
    const Term condition = formula.decisionFor(operand(0));
    return choose(condition, operand(1), operand(2));
  }
  case Instruction::Freeze: return operand(0);
  case Instruction::ExtractValue:
  case Instruction::InsertValue: return encodeAggregate(instruction);
  case Instruction::FNeg:
    if (!isEncodedFloat(instruction.getType()))
      return std::nullopt;
    return folded(operand(0) ^
                  number(formula.context, llvm::APInt::getSignMask(operand(0).width())));
  case Instruction::FAdd: return floatResult(Kind::Add, instruction, 2);
  case Instruction::FSub: return floatResult(Kind::Subtract, instruction, 2);
  case Instruction::FMul: return floatResult(Kind::Multiply, instruction, 2);
  case Instruction::FDiv: return floatResult(Kind::Divide, instruction, 2);
  default:
    if (!instruction.isBinaryOp() || !instruction.getType()->isIntegerTy())
      return std::nullopt;
    return asType(instruction.isIntDivRem()
                      ? divide(instruction.getOpcode(), asBits(operand(0)), asBits(operand(1)))
                      : encodeArithmetic(instruction),
                  instruction.getType());
  }
}

Term Encoder::deferred(const Term &value, std::vector<Term> operands, unsigned level,
                       std::function<Term()> circuit) {
  if (value.isLiteral())
    return value;
  const auto [known, isNew] = deferredValues.try_emplace(value.id(), value);
  if (isNew)
    known->second =
        formula.bits(value.width(), Deferred{reached, std::move(operands), [=] { return value; },
                                             level, std::move(circuit)});
  else
    formula.alsoReached(known->second, reached);
  return known->second;
}

Term Encoder::encodeArithmetic(const Instruction &instruction) {
  const unsigned opcode = instruction.getOpcode();
  const Term first = valueOf(instruction.getOperand(0));
  if (first.is_bool() && opcode == Instruction::Xor && valueOf(instruction.getOperand(1)).is_true())
    return negate(first);
  const Term left = asBits(first);
  const Term right = asBits(valueOf(instruction.getOperand(1)));
  if (instruction.isShift()) {
    const Term isDefined = folded(z3::ult(right, numberLike(right, right.width())));
    const Term shifted = applied(opcode, left, right);
    return isDefined.is_true() ? shifted : choose(isDefined, shifted, formula.bits(left.width()));
  }
  Term result = applied(opcode, left, right);
  if (const Address end(left), start(right);
      opcode == Instruction::Sub && end.base.same(start.base))
    result = applied(opcode, end.offset, start.offset);
  // As an integer, an address may move into another object, so the sum must not look like an
  // offset.
  if (opcode == Instruction::Add && !right.is_numeral() && memory.isObject(Address(result).base))
    result = left - -right;
  if (opcode == Instruction::Mul && !left.is_numeral() && !right.is_numeral())
    result = deferred(result, {left, right}, 0);
  if (!instruction.hasMetadata(signedMark))
    return result;
  // A proof that relies on the result must be seen to, so it is not merged with its operand.
  if (left.is(Z3_OP_BADD) && right.is_numeral() && opcode != Instruction::Mul)
    result = opcode == Instruction::Add ? left + right : left - right;
  return mayOverflow(instruction, result, overflows(opcode, true, left, right));
}

Term Encoder::mayOverflow(const Instruction &instruction, const Term &result,
                          const Term &condition) {
  const bool isFoldedAway = result.isLiteral() || isChoiceOfLiterals(result);
  if (!condition.is_false())
    encoding.hazards.push_back({Hazard::Kind::SignedOverflow, both(reached, condition),
                                isFoldedAway ? std::nullopt : std::optional(result), &instruction,
                                instructions});
  return result;
}

Term Encoder::divide(unsigned opcode, const Term &left, const Term &right) {
  const auto divisor = constantOf(right);
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Term result = applied(opcode, left, right);
  if (!isSigned && divisor && divisor->isPowerOf2())
    return opcode == Instruction::URem
               ? applied(Instruction::And, left, plus(right, numberLike(right, -1)))
               : applied(Instruction::LShr, left, numberLike(right, divisor->logBase2()));
  if (divisor && divisor->isStrictlyPositive())
    result = deferred(result, {left}, left.width() * divisor->getActiveBits() > 1024,
                      [=] { return dividedByConstant(opcode, left, *divisor); });
  else
    result = deferred(result, {left, right}, left.width() > 32);

  // Most proofs need no more than these ranges.
  const Term zero = numberLike(left, 0);
  if (!result.isLiteral() && opcode == Instruction::URem)
    formula.state(result, z3::ule(result, left) && (right == zero || z3::ult(result, right)));
  else if (!result.isLiteral() && opcode == Instruction::SRem)
    formula.state(result,
                  z3::implies(right > zero, z3::ite(left < zero, result <= zero && -right < result,
                                                    result >= zero && result < right)));
  Term isDefined = isNonzero(right);
  if (isSigned)
    isDefined = both(
        isDefined, negate(both(equal(right, numberLike(right, -1)),
                               equal(left, number(formula.context,
                                                  llvm::APInt::getSignedMinValue(left.width()))))));
  return isDefined.is_true() ? result : choose(isDefined, result, formula.bits(left.width()));
}

std::optional<Term> Encoder::encodeCast(const llvm::CastInst &cast) {
  using Kind = FloatOperation::Kind;
  const Term operand = valueOf(cast.getOperand(0));
  const unsigned width = encoding.widthOf(cast.getType());
  switch (cast.getOpcode()) {
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::BitCast:
    return asType(resize(operand, width, cast.getOpcode() == Instruction::SExt), cast.getType());
  case Instruction::FPExt:
  case Instruction::FPTrunc: return floatResult(Kind::Resize, cast, 1);
  case Instruction::SIToFP: return floatResult(Kind::FromSigned, cast, 1);
  case Instruction::UIToFP: return floatResult(Kind::FromUnsigned, cast, 1);
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    if (!isEncodedFloat(cast.getSrcTy()) || width < 8 || width > 64)
      return std::nullopt;
    return floatToInteger(operand, cast.getOpcode() == Instruction::FPToSI, formula.bits(width));
  default: return std::nullopt;
  }
}

std::optional<Term> Encoder::floatResult(FloatOperation::Kind kind, const Instruction &instruction,
                                         unsigned operands) {
  if (!isEncodedFloat(instruction.getType()))
    return std::nullopt;
  FloatOperation operation{
      kind, {}, formula.context.bv_val(0, encoding.widthOf(instruction.getType()))};
  for (unsigned i = 0; i < operands; ++i) {
    const llvm::Value *operand = instruction.getOperand(i);
    if (!isEncodedFloat(operand->getType()) && kind < FloatOperation::Kind::FromSigned)
      return std::nullopt;
    operation.operands.push_back(asBits(valueOf(operand)));
  }
  return formula.floatResult(reached, std::move(operation));
}

Term Encoder::encodeComparison(const llvm::ICmpInst &comparison) {
  const llvm::CmpInst::Predicate predicate = comparison.getPredicate();
  const Term first = asBits(valueOf(comparison.getOperand(0)));
  const Term second = asBits(valueOf(comparison.getOperand(1)));
  if (const Address end(first), start(second); comparison.isEquality() && end.base.same(start.base))
    return related(predicate, end.offset, start.offset);
  const auto [left, right] = narrowed(predicate, first, second);
  return related(predicate, left, right);
}

std::optional<Term> Encoder::encodeElement(const llvm::GetElementPtrInst &element) {
  llvm::MapVector<llvm::Value *, llvm::APInt> indices;
  llvm::APInt constant(formula.pointerBits, 0);
  if (!element.collectOffset(element.getDataLayout(), formula.pointerBits, indices, constant))
    return std::nullopt;
  Address address(valueOf(element.getPointerOperand()));
  for (const auto &[index, stride] : indices) {
    const Term steps = resize(valueOf(index), formula.pointerBits, true);
    address = address + (stride.isOne()
                             ? steps
                             : applied(Instruction::Mul, steps, number(formula.context, stride)));
  }
  return (address + constant.getZExtValue()).pointer();
}

std::optional<Term> Encoder::encodeAggregate(const Instruction &instruction) {
  const auto *extraction = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
  const llvm::ArrayRef<unsigned> path =
      extraction ? extraction->getIndices()
                 : llvm::cast<llvm::InsertValueInst>(instruction).getIndices();
  auto *record = llvm::dyn_cast<llvm::StructType>(instruction.getOperand(0)->getType());
  if (!record || path.size() != 1 || record->getElementType(path[0])->isAggregateType())
    return std::nullopt;
  const unsigned low =
      instruction.getDataLayout().getStructLayout(record)->getElementOffsetInBits(path[0]);
  const Term whole = valueOf(instruction.getOperand(0));
  if (!extraction)
    return spliced(whole, low, asBits(valueOf(instruction.getOperand(1))));
  return asType(slice(whole, low, encoding.widthOf(instruction.getType())), instruction.getType());
}

std::optional<Term> Encoder::encodeLoad(const llvm::LoadInst &load) {
  const unsigned bytes = load.getDataLayout().getTypeStoreSize(load.getType());
  if (!load.isSimple() || load.use_empty() || bytes == 0 || bytes > largestAccess ||
      isGarbage(load.getPointerOperand()))
    return std::nullopt;
  const Address address(valueOf(load.getPointerOperand()));
  encoding.accesses.push_back({reached, address, bytes, instructions});
  return asType(resize(memory.read(state, address, bytes), encoding.widthOf(load.getType())),
                load.getType());
}

void Encoder::checkWrite(const Instruction &write, const llvm::Value *pointer, const Term &count) {
  const llvm::Value *object = llvm::getUnderlyingObject(pointer);
  std::uint64_t bytes = 0;
  if (!llvm::getObjectSize(object, bytes, write.getDataLayout(), nullptr))
    return;
  const Term offset =
      applied(Instruction::Sub, Address(valueOf(pointer)).offset, Address(valueOf(object)).offset);
  const Term size = numberLike(count, bytes);
  const Term strays = either(folded(z3::ugt(count, size)),
                             folded(z3::ugt(offset, applied(Instruction::Sub, size, count))));
  if (!strays.is_false())
    encoding.hazards.push_back(
        {Hazard::Kind::StrayWrite, both(reached, strays), {}, &write, instructions});
}

void Encoder::encodeStore(const llvm::StoreInst &store) {
  const unsigned bytes = store.getDataLayout().getTypeStoreSize(store.getValueOperand()->getType());
  const Address address(valueOf(store.getPointerOperand()));
  checkWrite(store, store.getPointerOperand(), numberLike(address.offset, bytes));
  if (bytes > largestAccess)
    state = memory.clobber(state, {.bases = {address.base}});
  else if (bytes > 0)
    state = memory.write(state, address, resize(valueOf(store.getValueOperand()), 8 * bytes));
}

} // namespace rbt::solve::path
