// What is asked of collections, and the ways of making them.
#include "Encoding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::solve::guard {

Term Encoding::contains(const Value &collection, const Value &element) {
  Term found = truth(false);
  for (const Run &run : collection.runs)
    found = either(found, run.first ? both(isAtMost(*run.first, element.term()),
                                           isBelow(element.term(), add(*run.first, run.count)))
                                    : some({.runs = {run}}, [&](const Slot &slot) {
                                        return areEqual(slot.item, element);
                                      }));
  return found;
}

Term Encoding::isSubset(const Value &part, const Value &whole) {
  return every(part, [&](const Slot &slot) { return contains(whole, slot.item); });
}

Term Encoding::isEmpty(const Value &collection) {
  Term all = truth(true);
  for (const Run &run : collection.runs)
    all =
        both(all, run.isFull ? isAtMost(run.count, number(0))
                             : every({.runs = {run}}, [&](const Slot &) { return truth(false); }));
  return all;
}

std::optional<std::vector<Slot>> Encoding::distinctSlots(const Value &collection) {
  std::optional<std::vector<Slot>> slots = slotsOf(collection);
  if (!slots || collection.isDistinct)
    return slots;
  for (std::size_t later = slots->size(); later-- > 0;) {
    Slot &slot = (*slots)[later];
    for (const Slot &earlier : llvm::ArrayRef(*slots).take_front(later))
      slot.isPresent =
          both(slot.isPresent, negate(both(earlier.isPresent, areEqual(earlier.item, slot.item))));
  }
  return slots;
}

std::optional<Term> Encoding::sizeOf(const Value &collection) {
  Term size = number(0);
  if (collection.isDistinct && llvm::all_of(collection.runs, std::mem_fn(&Run::isFull))) {
    for (const Run &run : collection.runs)
      size = add(size, run.count);
    return size;
  }
  const auto slots = distinctSlots(collection);
  if (!slots)
    return std::nullopt;
  for (const Slot &slot : *slots)
    size = add(size, counted(slot.isPresent));
  return size;
}

/// `at` is never called on a run with no slots.
Run Encoding::listed(std::vector<Slot> slots) {
  const std::size_t count = slots.size();
  const bool isFull =
      llvm::all_of(slots, [](const Slot &slot) { return slot.isPresent.is_true(); });
  const auto shared = std::make_shared<const std::vector<Slot>>(std::move(slots));
  const auto at = [this, shared](const Term &index) {
    if (const auto known = integerOf(index))
      return shared->at(std::clamp<spec::Integer>(*known, 0, shared->size() - 1));
    Slot found = shared->at(0);
    for (std::size_t position = 1; position < shared->size(); ++position) {
      const Term isThere = isSame(index, number(position));
      found = {select(isThere, (*shared)[position].isPresent, found.isPresent),
               choose(isThere, (*shared)[position].item, found.item)};
    }
    return found;
  };
  return {number(count), count, at, isFull};
}

Value Encoding::sequenceOf(const std::vector<Slot> &slots) {
  Run run = listed(slots);
  if (!run.isFull) {
    std::vector<Term> positions{number(0)};
    for (const Slot &slot : slots)
      positions.push_back(add(positions.back(), counted(slot.isPresent)));
    const auto at = [this, slots, positions](const Term &index) {
      Value found = slots.front().item;
      // The last slot with so many elements before it is the one that is present.
      for (std::size_t next = 1; next < slots.size(); ++next)
        found = choose(isSame(positions[next], index), slots[next].item, found);
      return Slot{truth(true), found};
    };
    run = {positions.back(), slots.size(), at};
  }
  return {.form = Value::Form::Sequence, .runs = {run}};
}

Value Encoding::setOf(std::vector<Slot> slots) {
  const bool isSingle = slots.size() <= 1;
  return {.form = Value::Form::Set,
          .runs = {listed(std::move(slots))},
          .isDistinct = isSingle,
          .isOrdered = isSingle};
}

Value Encoding::transformed(Value collection, const std::function<Slot(Slot)> &change,
                            bool keepsAll) {
  collection.handle.reset();
  for (Run &run : collection.runs) {
    run.at = [at = run.at, change](const Term &index) { return change(at(index)); };
    run.isFull &= keepsAll;
    run.first.reset();
    // So that what `change` costs is paid once.
    if (!keepsAll && run.capacity)
      run = listed(*slotsOf({.runs = {run}}));
  }
  return collection;
}

} // namespace rbt::solve::guard
