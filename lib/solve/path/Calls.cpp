// The calls that are left after inlining: probes, intrinsics, the library, and the rest.
#include "Encoder.h"
#include "Normalise.h"

#include <llvm/IR/IntrinsicInst.h>

namespace rbt::solve::path {
namespace {

Term countBits(llvm::Intrinsic::ID kind, const Term &value, const Term &ifZero) {
  const unsigned width = value.width();
  Term count = kind == llvm::Intrinsic::ctpop ? numberLike(value, 0) : ifZero;
  for (unsigned i = 0; i < width; ++i) {
    const Term bit = slice(value, kind == llvm::Intrinsic::cttz ? width - 1 - i : i, 1);
    count = kind == llvm::Intrinsic::ctpop
                ? plus(count, resize(bit, width))
                : choose(isNonzero(bit), numberLike(value, width - 1 - i), count);
  }
  return count;
}

Term swapBytes(const Term &value) {
  Term swapped = slice(value, 0, 8);
  for (unsigned low = 8; low < value.width(); low += 8)
    swapped = folded(z3::concat(swapped, slice(value, low, 8)));
  return swapped;
}

Term isOfClass(const Term &real, unsigned classes) {
  const unsigned width = real.width();
  const Term size = magnitude(real);
  const Term infinite = number(real.ctx(), infiniteMagnitude(width));
  const Term leastNormal = number(
      real.ctx(), llvm::APInt::getOneBitSet(width - 1, infiniteMagnitude(width).countr_zero()));
  const auto accepted = [&](unsigned negative, unsigned positive) {
    return choose(isNegative(real), real.ctx().bool_val(classes & negative),
                  real.ctx().bool_val(classes & positive));
  };
  Term result = accepted(llvm::fcNegNormal, llvm::fcPosNormal);
  result = choose(folded(z3::ult(size, leastNormal)),
                  accepted(llvm::fcNegSubnormal, llvm::fcPosSubnormal), result);
  result = choose(isNonzero(size), result, accepted(llvm::fcNegZero, llvm::fcPosZero));
  result = choose(equal(size, infinite), accepted(llvm::fcNegInf, llvm::fcPosInf), result);
  const Term isQuiet = isNonzero(slice(real, infiniteMagnitude(width).countr_zero() - 1, 1));
  return choose(isNaN(real),
                choose(isQuiet, real.ctx().bool_val(classes & llvm::fcQNan),
                       real.ctx().bool_val(classes & llvm::fcSNan)),
                result);
}

} // namespace

std::optional<Term> Encoder::encodeCall(const llvm::CallBase &call) {
  const llvm::Function *callee = calleeOf(call);
  const llvm::StringRef name = callee ? callee->getName() : "";
  if (name == reachProbe || name == decideProbe) {
    encodeProbe(call);
    return std::nullopt;
  }
  if (name.starts_with(hidePrefix))
    return valueOf(call.getArgOperand(0));
  if (name.starts_with(anyPrefix))
    return call.getType()->isIntegerTy(1) ? std::optional(formula.truth(Approximation{}))
                                          : std::nullopt;
  if (const auto *transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const Address target(valueOf(transfer->getRawDest()));
    const Term source = valueOf(call.getArgOperand(1));
    const Term count = resize(valueOf(transfer->getLength()), formula.pointerBits);
    checkWrite(call, transfer->getRawDest(), count);
    if (transfer->isVolatile() || isGarbage(call.getArgOperand(1)))
      state = memory.clobber(state, {.bases = {target.base}});
    else if (llvm::isa<llvm::MemSetInst>(transfer))
      state = memory.fill(state, target, source, count);
    else
      state = memory.copy(state, target, Address(source), count);
    state = memory.clobber(state, {code.effectOf(call).extent});
    return std::nullopt;
  }

  if (const CallReach &reach = code.reachOf(call);
      !reach.bodies.empty() || reach.reentersUnit || reach.leavesModule)
    encoding.calls.push_back({reached, &reach});
  std::optional<Term> result;
  if (callee && callee->isIntrinsic())
    result = encodeIntrinsic(call);
  else if (callee && code.isLibrary(*callee))
    result = encodeLibraryCall(call, name);
  const Effect effect = code.effectOf(call);
  Clobber clobber{effect.extent};
  for (const llvm::Value *pointer : effect.pointers)
    clobber.bases.push_back(Address(valueOf(pointer)).base);
  state = memory.clobber(state, std::move(clobber));
  return result;
}

void Encoder::fire(model::ProbeId probe, const Term &condition, const llvm::Instruction &at) {
  if (!condition.is_false())
    encoding.occurrences[probe].push_back({both(reached, condition), &at, instructions});
}

void Encoder::encodeProbe(const llvm::CallBase &call) {
  const model::ProbeId probe = constantOf(valueOf(call.getArgOperand(0)))
                                   .value_or(llvm::APInt(32, model::noId))
                                   .getZExtValue();
  if (call.arg_size() == 1 || probe == model::noId)
    return fire(probe, formula.context.bool_val(true), call);
  const Term condition = isNonzero(valueOf(call.getArgOperand(1)));
  // No path depends on an operation's outcome, so no other goal's proof can mention it.
  const bool isOfOperation = code.isOfOperation(probe);
  const Term outcome = isOfOperation && !condition.isLiteral()
                           ? formula.truth(Decision{condition, probe, &call})
                           : formula.decide(condition, probe, &call);
  fire(probe, outcome, call);
  fire(probe + 1, negate(outcome), call);
  if (!trail || isOfOperation)
    return;
  const model::ProbeId followed = trail->take({probe, probe + 1});
  reached = followed == model::noId ? Term(formula.context.bool_val(false))
                                    : both(reached, followed == probe ? outcome : negate(outcome));
  formula.settle(condition, followed == probe);
}

std::optional<Term> Encoder::encodeIntrinsic(const llvm::CallBase &call) {
  const llvm::Intrinsic::ID kind = call.getIntrinsicID();
  if (call.use_empty() || call.arg_empty() ||
      !call.getArgOperand(0)->getType()->isSingleValueType() ||
      call.getArgOperand(0)->getType()->isVectorTy())
    return std::nullopt;
  const Term first = valueOf(call.getArgOperand(0));
  if (kind == llvm::Intrinsic::expect || kind == llvm::Intrinsic::threadlocal_address)
    return first;
  if (first.is_bool())
    return std::nullopt;
  if (const auto *checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    const Term second = valueOf(call.getArgOperand(1));
    const unsigned opcode = checked->getBinaryOp();
    const Term wrapped = folded(opcode == llvm::Instruction::Add   ? first + second
                                : opcode == llvm::Instruction::Sub ? first - second
                                                                   : first * second);
    const auto &layout =
        *call.getDataLayout().getStructLayout(llvm::cast<llvm::StructType>(call.getType()));
    return spliced(resize(wrapped, layout.getSizeInBits()), layout.getElementOffsetInBits(1),
                   asBits(overflows(opcode, checked->isSigned(), first, second)));
  }
  switch (kind) {
  case llvm::Intrinsic::bswap: return swapBytes(first);
  case llvm::Intrinsic::ctpop:
  case llvm::Intrinsic::ctlz:
  case llvm::Intrinsic::cttz: return countBits(kind, first, formula.bits(first.width()));
  case llvm::Intrinsic::is_fpclass:
    if (!isEncodedFloat(call.getArgOperand(0)->getType()))
      return std::nullopt;
    return isOfClass(first, constantOf(valueOf(call.getArgOperand(1)))->getZExtValue());
  default: return encodeLibraryCall(call, llvm::Intrinsic::getBaseName(kind).split('.').second);
  }
}

} // namespace rbt::solve::path
