// Unrolling, the arbitrary iteration that stands for the rest, and guesses at its invariants.
#include "Encoder.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace rbt::solve::path {
namespace {

constexpr std::size_t mostBounds = 5;
constexpr std::size_t mostPairedPhis = 4;

/// What a value is made from by choices, and by adding constants.
struct Lineage {
  llvm::SetVector<const llvm::Value *> members;
  std::vector<const llvm::ConstantInt *> starts;
  std::vector<const llvm::ConstantInt *> steps;
  bool hasOtherSources = false;

  explicit Lineage(const llvm::Value &value) {
    namespace match = llvm::PatternMatch;
    members.insert(&value);
    for (std::size_t i = 0; i < members.size(); ++i) {
      auto *member = const_cast<llvm::Value *>(members[i]);
      llvm::Value *previous = nullptr;
      llvm::ConstantInt *constant = nullptr;
      if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(member)) {
        members.insert(phi->value_op_begin(), phi->value_op_end());
      } else if (const auto *select = llvm::dyn_cast<llvm::SelectInst>(member)) {
        members.insert(select->getTrueValue());
        members.insert(select->getFalseValue());
      } else if (match::match(member, match::m_ConstantInt(constant))) {
        starts.push_back(constant);
      } else if (match::match(member, match::m_Add(match::m_Value(previous),
                                                   match::m_ConstantInt(constant)))) {
        steps.push_back(constant);
        members.insert(previous);
      } else {
        hasOtherSources = true;
      }
    }
  }

  /// To pass 2^62 in such steps would take years.
  bool countsSlowlyUpwards() const {
    const auto isSmall = [](const llvm::ConstantInt *constant) {
      return constant->getValue().ule(16);
    };
    return !hasOtherSources && llvm::all_of(starts, isSmall) && llvm::all_of(steps, isSmall);
  }
};

const llvm::Value *withoutExtension(const llvm::Value *value) {
  while (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(value))
    value = llvm::cast<llvm::CastInst>(value)->getOperand(0);
  return value;
}

/// The object that a pointer stays in throughout the loop, if it is known before the loop.
const llvm::Value *objectOf(const llvm::Value *pointer, const llvm::Loop &loop) {
  llvm::SetVector<const llvm::Value *> sources;
  const llvm::Value *object = nullptr;
  sources.insert(pointer);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const llvm::Value *source = sources[i];
    if (loop.isLoopInvariant(source)) {
      if (std::exchange(object, source))
        return nullptr;
    } else if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(source)) {
      sources.insert(phi->value_op_begin(), phi->value_op_end());
    } else if (const auto *element = llvm::dyn_cast<llvm::GetElementPtrInst>(source)) {
      sources.insert(element->getPointerOperand());
    } else {
      return nullptr;
    }
  }
  return object;
}

/// Claims about the values that the phis of a loop's head have, each list in the same order.
std::vector<Term> claimsAbout(const std::vector<Term> &now, const std::vector<Term> &first,
                              const std::vector<std::vector<Term>> &bounds) {
  std::vector<Term> claims;
  std::vector<std::size_t> paired;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (bounds[i].empty())
      continue;
    const Term &value = now[i];
    claims.push_back(equal(slice(value, 0, 1), slice(first[i], 0, 1)));
    for (const Term &bound : bounds[i])
      claims.insert(claims.end(), {value <= bound, value >= bound, value != bound,
                                   z3::ule(value, bound), z3::uge(value, bound)});
    if (paired.size() == mostPairedPhis)
      continue;
    for (const std::size_t other : paired)
      if (now[other].width() == value.width())
        claims.insert(claims.end(), {value <= now[other], value >= now[other]});
    paired.push_back(i);
  }
  return claims;
}

} // namespace

void Encoder::encodeLoop(const llvm::Loop &loop) {
  counted.insert(&loop);
  for (unsigned done = 0; !arrivals[loop.getHeader()].empty(); ++done) {
    // The first iteration shows whether constants decide the loop's test.
    const bool isCounted = counted.erase(&loop) && done < unrolling.countedIterations &&
                           (done > 0 || llvm::any_of(
                                            arrivals[loop.getHeader()].front().phis,
                                            [](const Term &phi) { return phi.isLiteral(); }));
    if (instructions > unrolling.instructions || (done >= unrolling.iterations && !isCounted))
      return summarise(loop);
    encodeRegion(&loop);
  }
}

void Encoder::summarise(const llvm::Loop &loop) {
  const llvm::BasicBlock &header = *loop.getHeader();
  const Edge entry = *takeArrivals(header);
  const Term inLoop = formula.truth(Approximation{});
  Edge head{both(entry.taken, inLoop), memory.clobber(entry.memory, clobberOf(loop)), {}};
  for (const llvm::PHINode &phi : header.phis())
    head.phis.push_back(anyIteration(loop, phi, entry.phis[head.phis.size()]));
  arrivals[&header].push_back(head);
  if (summaryDepth++ == 0)
    encoding.nests.emplace_back();
  encodeRegion(&loop);
  --summaryDepth;
  conjecture(loop, entry, head, inLoop);
}

Term Encoder::anyIteration(const llvm::Loop &loop, const llvm::PHINode &phi, const Term &first) {
  const Term value = encoding.anyValue(phi.getType());
  if (phi.getType()->isPointerTy() && objectOf(&phi, loop))
    return Address(Address(first).base, value).pointer();
  if (!phi.getType()->isIntegerTy())
    return value;
  if (const Lineage lineage(phi); !lineage.hasOtherSources && lineage.steps.empty()) {
    // The state of a machine, which is only ever set to constants.
    Term isListed = formula.context.bool_val(false);
    for (const llvm::ConstantInt *constant : lineage.starts)
      isListed = either(isListed, equal(value, valueOf(constant)));
    formula.state(value, isListed);
  } else if (value.width() == 64 && lineage.countsSlowlyUpwards()) {
    formula.state(value, !isNonzero(slice(value, 62, 2)));
  }
  return value;
}

Clobber Encoder::clobberOf(const llvm::Loop &loop) {
  Clobber clobber;
  for (const llvm::BasicBlock *block : loop.blocks()) {
    for (const llvm::Instruction &instruction : *block) {
      const Effect effect = code.effectOf(instruction);
      clobber.extent = std::max(clobber.extent, effect.extent);
      for (const llvm::Value *pointer : effect.pointers) {
        if (const llvm::Value *object = objectOf(pointer, loop))
          clobber.bases.push_back(Address(valueOf(object)).base);
        else
          clobber.extent = Clobber::Extent::All;
      }
    }
  }
  return clobber;
}

/// What the loop compares the phi with, and the constants that it sets it to.
std::vector<Term> Encoder::boundsOf(const llvm::Loop &loop, const llvm::PHINode &phi) {
  const Lineage lineage(phi);
  llvm::SetVector<const llvm::Value *> found;
  for (const llvm::BasicBlock *block : loop.blocks())
    for (const llvm::Instruction &instruction : *block)
      for (unsigned side = 0; side < 2 && llvm::isa<llvm::ICmpInst>(instruction); ++side)
        if (const llvm::Value *other = withoutExtension(instruction.getOperand(1 - side));
            loop.isLoopInvariant(other) &&
            lineage.members.contains(withoutExtension(instruction.getOperand(side))))
          found.insert(other);
  found.insert(lineage.starts.begin(), lineage.starts.end());
  std::vector<Term> bounds;
  for (const llvm::Value *bound : found.getArrayRef().take_front(mostBounds))
    bounds.push_back(resize(valueOf(bound), encoding.widthOf(phi.getType()), true));
  return bounds;
}

void Encoder::conjecture(const llvm::Loop &loop, const Edge &entry, const Edge &head,
                         const Term &inLoop) {
  const Edge back = takeArrivals(*loop.getHeader())
                        .value_or(Edge{formula.context.bool_val(false), nullptr, head.phis});
  std::vector<std::vector<Term>> bounds;
  for (const llvm::PHINode &phi : loop.getHeader()->phis()) {
    const Term &first = entry.phis[bounds.size()];
    std::vector<Term> &own = bounds.emplace_back();
    if (!phi.getType()->isIntOrPtrTy() || first.is_bool())
      continue;
    own = boundsOf(loop, phi);
    for (const Term &bound : {first, numberLike(first, 0)})
      if (llvm::none_of(own, [&](const Term &other) { return other.same(bound); }))
        own.push_back(bound);
  }
  const std::vector<Term> atEntry = claimsAbout(entry.phis, entry.phis, bounds);
  const std::vector<Term> atHead = claimsAbout(head.phis, entry.phis, bounds);
  const std::vector<Term> atBack = claimsAbout(back.phis, entry.phis, bounds);
  for (std::size_t i = 0; i < atHead.size(); ++i)
    if (const Term holdsAtEntry = folded(atEntry[i]); !holdsAtEntry.is_false())
      encoding.nests.back().conjectures.push_back(
          {inLoop, atHead[i],
           either(both(entry.taken, negate(holdsAtEntry)), both(back.taken, negate(atBack[i])))});
}

} // namespace rbt::solve::path
