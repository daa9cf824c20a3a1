#include "Memory.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::solve::path {
namespace {

/// Beyond these a read gives any value.
constexpr unsigned deepestRead = 400;
constexpr std::size_t mostReads = 60'000;

/// The term as a sum of something unknown and a constant.
std::pair<Term, llvm::APInt> splitConstant(const Term &term) {
  if (const auto constant = constantOf(term))
    return {numberLike(term, 0), *constant};
  if (term.is(Z3_OP_BADD) && term.arg(1).is_numeral())
    return {term.arg(0), *constantOf(term.arg(1))};
  return {term, llvm::APInt(term.width(), 0)};
}

Term distance(const Address &from, const Address &to) {
  const bool isSameObject = from.base.same(to.base);
  const auto [start, startConstant] = splitConstant(isSameObject ? from.offset : from.pointer());
  const auto [end, endConstant] = splitConstant(isSameObject ? to.offset : to.pointer());
  const Term constant = number(start.ctx(), endConstant - startConstant);
  if (start.same(end))
    return constant;
  return plus(start.is_numeral() ? end : Term(end - start), constant);
}

} // namespace

struct Memory::Change {
  enum class Kind { Write, Fill, Copy, Clobber, Choice };
  Kind kind;
  State before;
  /// Of the first three.
  std::optional<Address> target;
  std::optional<Term> count;
  /// What is written, the pointer copied from, or the condition under which `other` holds.
  std::optional<Term> operand;
  State other = nullptr;
  Clobber clobber;
};

Memory::Memory(Formula &formula) : formula(formula) {}
Memory::~Memory() = default;

Term Memory::addObject(ObjectKind kind, Contents constant) {
  const Term base = formula.bits(formula.pointerBits);
  // A linker script may give a name any address, and a small machine uses all that it has.
  if (kind != ObjectKind::Parameter && kind != ObjectKind::Allocated)
    formula.state(base,
                  kind == ObjectKind::Declared || formula.pointerBits < 64
                      ? isNonzero(base)
                      : Term(isNonzero(slice(base, 12, 48)) && !isNonzero(slice(base, 60, 4))));
  objects[base.id()] = {kind, std::move(constant)};
  return base;
}

Memory::State Memory::write(State state, const Address &address, const Term &value) {
  const Term count = numberLike(address.offset, value.width() / 8);
  return changes.emplace_back(new Change{Change::Kind::Write, state, address, count, value}).get();
}

Memory::State Memory::fill(State state, const Address &address, const Term &byte,
                           const Term &count) {
  return changes.emplace_back(new Change{Change::Kind::Fill, state, address, count, byte}).get();
}

Memory::State Memory::copy(State state, const Address &to, const Address &from, const Term &count) {
  return changes.emplace_back(new Change{Change::Kind::Copy, state, to, count, from.pointer()})
      .get();
}

Memory::State Memory::clobber(State state, Clobber clobber) {
  if (clobber.extent == Clobber::Extent::Nothing && clobber.bases.empty())
    return state;
  return changes
      .emplace_back(
          new Change{.kind = Change::Kind::Clobber, .before = state, .clobber = std::move(clobber)})
      .get();
}

Memory::State Memory::choose(const Term &condition, State ifTrue, State ifFalse) {
  if (ifTrue == ifFalse)
    return ifTrue;
  return changes
      .emplace_back(new Change{
          .kind = Change::Kind::Choice, .before = ifFalse, .operand = condition, .other = ifTrue})
      .get();
}

ObjectKind Memory::kindOf(const Term &base) const {
  const auto found = objects.find(base.id());
  return found == objects.end() ? ObjectKind::Unknown : found->second.kind;
}

bool Memory::mayAlias(const Term &left, const Term &right) const {
  const ObjectKind first = std::min(kindOf(left), kindOf(right));
  const ObjectKind second = std::max(kindOf(left), kindOf(right));
  return left.same(right) || first == ObjectKind::Unknown ||
         (first == ObjectKind::Parameter && second <= ObjectKind::Library) ||
         (first == ObjectKind::Declared && second == ObjectKind::Declared);
}

bool Memory::isHit(const Clobber &clobber, const Term &base) const {
  const ObjectKind kind = kindOf(base);
  const bool mayBeLibrarys =
      kind == ObjectKind::Library || kind == ObjectKind::Declared || kind == ObjectKind::Unknown;
  const Clobber::Extent needed = kind == ObjectKind::Local ? Clobber::Extent::All
                                 : mayBeLibrarys           ? Clobber::Extent::Library
                                                           : Clobber::Extent::AllButLocals;
  return clobber.extent >= needed ||
         llvm::any_of(clobber.bases, [&](const Term &other) { return mayAlias(base, other); });
}

bool Memory::passes(const Change &change, const Address &address, unsigned bytes) const {
  if (change.kind == Change::Kind::Choice)
    return false;
  if (change.kind == Change::Kind::Clobber)
    return !isHit(change.clobber, address.base);
  if (!mayAlias(change.target->base, address.base))
    return true;
  const auto start = constantOf(distance(*change.target, address));
  const auto count = constantOf(*change.count);
  return start && count && start->uge(*count) && (-*start).uge(bytes);
}

Term Memory::read(State state, const Address &address, unsigned bytes) {
  if (const auto object = objects.find(address.base.id());
      object != objects.end() && object->second.constant)
    state = nullptr;
  while (state && passes(*state, address, bytes))
    state = state->before;
  const Key key{state, address.base.id(), address.offset.id(), bytes};
  if (const auto known = reads.find(key); known != reads.end())
    return known->second.second;
  if (depth > deepestRead || reads.size() > mostReads)
    return formula.bits(8 * bytes);
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const Term value = readAt(state, address, bytes);
  reads.try_emplace(key, address, value);
  return value;
}

Term Memory::readAt(State state, const Address &address, unsigned bytes) {
  if (const auto object = objects.find(address.base.id());
      object != objects.end() && object->second.constant)
    return object->second.constant(address.offset, bytes);
  if (state && state->kind == Change::Kind::Choice)
    return path::choose(*state->operand, read(state->other, address, bytes),
                        read(state->before, address, bytes));
  if (state && state->kind != Change::Kind::Clobber)
    return readWritten(*state, address, bytes);
  if (bytes > 1)
    return readByBytes(state, address, bytes);
  const unsigned region =
      regions.try_emplace({state, address.base.id()}, regions.size()).first->second;
  return formula.bits(8, Cell{region, address.offset});
}

Term Memory::readWritten(const Change &change, const Address &address, unsigned bytes) {
  const Term start = distance(*change.target, address);
  const Term isInside = folded(z3::ult(start, *change.count));
  const Term endsInside = folded(z3::ule(plus(start, numberLike(start, bytes)), *change.count));
  if (bytes > 1 && (change.kind == Change::Kind::Fill || !start.is_numeral() ||
                    !both(isInside, endsInside).is_true()))
    return readByBytes(&change, address, bytes);

  Term written = *change.operand;
  if (change.kind == Change::Kind::Copy)
    written = read(change.before, Address(written) + start, bytes);
  else if (change.kind == Change::Kind::Write && start.is_numeral())
    written = slice(written, 8 * start.get_numeral_uint64(), 8 * bytes);
  else if (written.width() > 8)
    written = slice(z3::lshr(written, resize(z3::shl(start, 3), written.width())), 0, 8);
  return isInside.is_true() ? written
                            : path::choose(isInside, written, read(change.before, address, bytes));
}

Term Memory::readByBytes(State state, const Address &address, unsigned bytes) {
  Term value = read(state, address, 1);
  for (unsigned i = 1; i < bytes; ++i)
    value = folded(z3::concat(read(state, address + i, 1), value));
  return value;
}

} // namespace rbt::solve::path
