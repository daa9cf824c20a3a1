// Unknown values, quantifiers, equality and choice.
#include "Encoding.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::solve::guard {
namespace {

using spec::TypeKind;

/// A step of encoding costs about as much as this many of Z3's.
constexpr std::int64_t workOfStep = 6;
/// Without a bound, a collection that the program keeps this small is written out.
constexpr std::size_t longestWrittenOut = 16;
/// Above the lowest effort, a collection inside another may have this many elements.
constexpr std::size_t leastInnerBound = 4;
/// How far a recursive type is followed.
constexpr unsigned deepestLayout = 4;

bool isHeldAsInteger(const spec::Type &type) {
  return type.is(TypeKind::Char) || type.is(TypeKind::Integer) || type.is(TypeKind::Enumeration) ||
         type.is(TypeKind::Given);
}

const spec::Type &keyTypeOf(const spec::Type &set) { return set.key ? *set.key : *set.element; }

} // namespace

Value scalarValue(const Term &term) { return {.scalar = term}; }

Value recordValue(std::vector<Value> fields) {
  return {.form = Value::Form::Record, .fields = std::move(fields)};
}

Encoding::Encoding(z3::context &context, const Budget &budget, std::optional<std::size_t> bound,
                   std::size_t textBound)
    : context(context), bound(bound), budget(budget), textBound(textBound),
      stepsLeft(std::min<std::int64_t>(budget.work / workOfStep, 1'000'000)) {}

void Encoding::charge() {
  --stepsLeft;
  if (stepsLeft < 0 || (stepsLeft % 256 == 0 && budget.isLate()))
    throw TooLarge();
}

Term Encoding::apply(const std::string &name, const std::vector<Term> &arguments,
                     const z3::sort &sort) {
  z3::sort_vector sorts(context);
  z3::expr_vector terms(context);
  for (const Term &argument : arguments) {
    sorts.push_back(argument.get_sort());
    terms.push_back(argument);
  }
  return context.function(name.c_str(), sorts, sort)(terms);
}

Term Encoding::fresh(const z3::sort &sort) {
  return apply("fresh" + std::to_string(freshNames++), quantified, sort);
}

Term Encoding::identityOf(const Value &value) {
  if (value.handle)
    return *value.handle;
  if (!value.scalar || value.isNaN)
    return fresh(context.int_sort());
  if (value.term().is_real())
    return apply("handle", {value.term()}, context.int_sort());
  return value.term().is_bool() ? counted(value.term()) : value.term();
}

std::optional<std::size_t> Encoding::capacityOf(const Layout &layout) {
  const std::optional<std::size_t> most = layout.mostElements();
  if (!bound)
    return most <= longestWrittenOut ? most : std::nullopt;
  std::size_t wanted =
      layout.depth < deepestLayout ? std::max<std::size_t>(*bound >> layout.depth, 1) : 0;
  if (layout.type->isString())
    wanted = std::max(wanted, textBound);
  else if (layout.depth == 1 && budget.level > 0)
    wanted = std::max(wanted, std::min(*bound, leastInnerBound));
  const std::size_t capacity =
      std::min(std::max(wanted, layout.leastElements()), most.value_or(model::unboundedLength));
  isCut |= capacity != most;
  widest = std::max(widest, capacity);
  return capacity;
}

Value Encoding::unknown(const Layout &layout, const Term &handle) {
  charge();
  const auto part = [this, handle](const Term &index) {
    return apply("part", {handle, index}, context.int_sort());
  };
  Value value{.handle = handle};
  const spec::Type &type = *layout.type;
  if (layout.isRecord()) {
    value.form = Value::Form::Record;
    for (std::size_t index = 0; index < layout.fieldCount(); ++index)
      value.fields.push_back(unknown(layout.field(index), part(number(index))));
  } else if (layout.isCollection()) {
    const bool isSet = type.is(TypeKind::Set) || type.is(TypeKind::Map);
    value.form = isSet ? Value::Form::Set : Value::Form::Sequence;
    value.isOrdered =
        !isSet || (isHeldAsInteger(keyTypeOf(type)) && !keyTypeOf(type).is(TypeKind::Given));
    value.runs.push_back({apply("size", {handle}, context.int_sort()), capacityOf(layout),
                          [this, part, element = layout.element()](const Term &index) {
                            return Slot{truth(true), unknown(element, part(index))};
                          }});
  } else if (type.is(TypeKind::Real)) {
    value.scalar = apply("real", {handle}, context.real_sort());
    value.isFinite = type.finite && !layout.isComputed;
    if (!value.isFinite)
      value.isNaN = apply("nan", {handle}, context.bool_sort());
  } else {
    value.scalar = type.is(TypeKind::Bool) ? negate(isSame(handle, number(0))) : handle;
  }
  return value;
}

Term Encoding::isWellFormed(const Value &value, const Layout &layout) {
  if (layout.isCollection())
    return isWellFormedCollection(value, layout);
  if (!layout.isRecord())
    return isWellFormedScalar(value, layout);
  Term all = truth(true);
  for (std::size_t index = 0; index < layout.fieldCount(); ++index) {
    const Layout field = layout.field(index);
    all = both(all, isWellFormed(value.fields[index], field));
    if (!bound || !field.isCollection() || !field.shape)
      continue;
    const std::string &length = findField(layout.shape, layout.fieldName(index))->lengthName;
    if (const auto other = layout.type->fieldIndex(length))
      all = both(all, isSame(value.fields[*other].term(), sizeOf(value.fields[index]).value()));
  }
  return all;
}

Term Encoding::isWellFormedScalar(const Value &value, const Layout &layout) {
  const spec::Type &type = *layout.type;
  const model::Shape *shape = layout.shape;
  const Term &term = value.term();
  if (!isHeldAsInteger(type))
    return truth(true);
  if (type.is(TypeKind::Enumeration))
    return isBetween(term, 0, type.enumerators.size() - 1);
  // A character that was made from a number can have any code.
  if (!shape)
    return type.is(TypeKind::Char) && bound ? isBetween(term, 0, 255) : truth(true);
  if (shape->kind >= model::ShapeKind::Real)
    return bound ? isAtMost(number(0), term) : truth(true);
  // A shape's characters are unsigned, whatever the program's are.
  if (shape->kind == model::ShapeKind::Character && type.least.value_or(0) < 0)
    return truth(true);
  if (shape->kind == model::ShapeKind::Boolean)
    return isBetween(term, 0, 1);
  // Tests give an enum its names. Other callers may combine them, so no proof rests on that.
  if (shape->kind != model::ShapeKind::Enumeration || shape->enumerators.empty() || !bound)
    return isBetween(term, numberOf(*shape, shape->least), numberOf(*shape, shape->greatest));
  Term isNamed = truth(false);
  for (const model::NamedInteger &enumerator : shape->enumerators)
    isNamed = either(isNamed, isSame(term, number(numberOf(*shape, enumerator.value))));
  return isNamed;
}

Term Encoding::isWellFormedCollection(const Value &value, const Layout &layout) {
  const Term size = sizeOf(value).value();
  Term all = isAtMost(number(layout.leastElements()), size);
  if (const auto most = value.handle && bound ? value.run().capacity : layout.mostElements())
    all = both(all, isAtMost(size, number(*most)));
  if (!bound && layout.depth == deepestLayout)
    return all;
  const Layout element = layout.element();
  all = both(all, every(value, [&](const Slot &slot) { return isWellFormed(slot.item, element); }));
  const bool isUnknownSet = value.handle && value.form == Value::Form::Set;
  return isUnknownSet ? both(all, haveDistinctKeys(value, layout)) : all;
}

/// Integers ascend, which says the same in fewer words.
Term Encoding::haveDistinctKeys(const Value &set, const Layout &layout) {
  const Run &run = set.run();
  const bool ascends = isHeldAsInteger(keyTypeOf(*layout.type));
  const auto areInOrder = [&](const Term &first, const Term &second) {
    const auto keyAt = [&](const Term &index) {
      const Value item = run.at(index).item;
      return layout.type->key ? item.fields[0] : item;
    };
    return ascends ? isBelow(keyAt(first).term(), keyAt(second).term())
                   : negate(areEqual(keyAt(first), keyAt(second)));
  };
  if (!run.capacity) {
    const Term first = context.int_const(("index" + std::to_string(freshNames++)).c_str());
    const Term second = context.int_const(("index" + std::to_string(freshNames++)).c_str());
    return negate(forSome({first, second}, 0 <= first && first < second && second < run.count,
                          [&] { return negate(areInOrder(first, second)); }));
  }
  Term all = truth(true);
  for (std::size_t second = 1; second < *run.capacity; ++second)
    for (std::size_t first = ascends ? second - 1 : 0; first < second; ++first)
      all = both(all, implies(isBelow(number(second), run.count),
                              areInOrder(number(first), number(second))));
  return all;
}

Term Encoding::forSome(const std::vector<Term> &constants, const Term &within,
                       const std::function<Term()> &test) {
  const std::size_t factsBefore = facts.size();
  const std::size_t faultsBefore = faults.size();
  llvm::append_range(quantified, constants);
  const Term passes = both(within, test());
  quantified.erase(quantified.end() - std::ssize(constants), quantified.end());
  z3::expr_vector variables(context);
  for (const Term &constant : constants)
    variables.push_back(constant);
  const auto exists = [&](const Term &body) {
    return body.isLiteral() || constants.empty() ? body : Term(z3::exists(variables, body));
  };
  for (Term &fact : llvm::drop_begin(facts, factsBefore))
    fact = negate(exists(both(within, negate(fact))));
  for (Fault &fault : llvm::drop_begin(faults, faultsBefore))
    fault.when = exists(both(within, fault.when));
  return exists(passes);
}

Slot Encoding::slotAt(const Run &run, const Term &index) {
  charge();
  Slot slot = run.at(index);
  slot.isPresent = both(isBelow(index, run.count), slot.isPresent);
  return slot;
}

std::optional<std::vector<Slot>> Encoding::slotsOf(const Value &collection) {
  if (llvm::any_of(collection.runs, [](const Run &run) { return !run.capacity; }))
    return std::nullopt;
  std::vector<Slot> slots;
  for (const Run &run : collection.runs) {
    if (run.fits) {
      facts.push_back(*run.fits);
      isCut = true;
    }
    for (std::size_t index = 0; index < run.capacity; ++index)
      if (Slot slot = slotAt(run, number(index)); !slot.isPresent.is_false())
        slots.push_back(std::move(slot));
  }
  return slots;
}

Term Encoding::some(const Value &collection, const Test &test) {
  Term found = truth(false);
  for (const Run &run : collection.runs) {
    if (const auto slots = slotsOf({.runs = {run}})) {
      for (const Slot &slot : *slots)
        found = either(found, both(slot.isPresent, test(slot)));
      continue;
    }
    const Term index = context.int_const(("index" + std::to_string(freshNames++)).c_str());
    // A range is walked by its members, which Z3 finds instances for more easily than offsets.
    const Term position = run.first ? subtract(index, *run.first) : index;
    const Term within = both(isAtMost(number(0), position), isBelow(position, run.count));
    found = either(found, forSome({index}, within, [&] {
                     const Slot slot =
                         run.first ? Slot{truth(true), scalarValue(index)} : run.at(index);
                     return both(slot.isPresent, test(slot));
                   }));
  }
  return found;
}

Term Encoding::every(const Value &collection, const Test &test) {
  return negate(some(collection, [&](const Slot &slot) { return negate(test(slot)); }));
}

Term Encoding::areEqual(const Value &left, const Value &right) {
  charge();
  if (left.form != right.form)
    throw TooLarge();
  if (left.form == Value::Form::Scalar) {
    const Term leftIsNaN = left.isNaN.value_or(truth(false));
    return both(isSame(leftIsNaN, right.isNaN.value_or(truth(false))),
                either(leftIsNaN, isSame(left.term(), right.term())));
  }
  if (left.handle && right.handle &&
      (left.handle->same(*right.handle) || (!bound && left.form == Value::Form::Sequence)))
    return isSame(*left.handle, *right.handle);
  if (left.form == Value::Form::Set)
    return both(isSubset(left, right), isSubset(right, left));
  Term all = truth(true);
  for (const auto &[first, second] : llvm::zip(left.fields, right.fields))
    all = both(all, areEqual(first, second));
  if (left.form == Value::Form::Record)
    return all;

  const Run &first = left.run();
  const Run &second = right.run();
  const bool isFirstShorter =
      first.capacity && (!second.capacity || first.capacity < second.capacity);
  Run positions = isFirstShorter ? first : second;
  positions.at = [&](const Term &index) { return Slot{truth(true), scalarValue(index)}; };
  return both(isSame(first.count, second.count), every({.runs = {positions}}, [&](const Slot &at) {
                return areEqual(first.at(at.item.term()).item, second.at(at.item.term()).item);
              }));
}

Value Encoding::choose(const Term &condition, const Value &ifTrue, const Value &ifFalse) {
  if (condition.isLiteral())
    return condition.is_true() ? ifTrue : ifFalse;
  charge();
  if (ifTrue.form != ifFalse.form)
    throw TooLarge();
  Value value{.form = ifTrue.form,
              .isFinite = ifTrue.isFinite && ifFalse.isFinite,
              .isDistinct = ifTrue.isDistinct && ifFalse.isDistinct,
              .isOrdered = ifTrue.isOrdered && ifFalse.isOrdered};
  if (ifTrue.handle && ifFalse.handle)
    value.handle = select(condition, *ifTrue.handle, *ifFalse.handle);
  if (ifTrue.scalar)
    value.scalar = select(condition, ifTrue.term(), ifFalse.term());
  if (ifTrue.isNaN || ifFalse.isNaN)
    value.isNaN = select(condition, ifTrue.isNaN.value_or(truth(false)),
                         ifFalse.isNaN.value_or(truth(false)));
  for (const auto &[first, second] : llvm::zip(ifTrue.fields, ifFalse.fields))
    value.fields.push_back(choose(condition, first, second));
  if (value.form == Value::Form::Set) {
    for (const Value *arm : {&ifTrue, &ifFalse})
      for (Run run : arm->runs) {
        run.count = select(arm == &ifTrue ? condition : negate(condition), run.count, number(0));
        value.runs.push_back(std::move(run));
      }
  } else if (value.form == Value::Form::Sequence) {
    const Run &first = ifTrue.run();
    const Run &second = ifFalse.run();
    value.runs.push_back(
        {select(condition, first.count, second.count),
         first.capacity && second.capacity ? std::max(first.capacity, second.capacity)
                                           : std::nullopt,
         [this, condition, first, second](const Term &index) {
           if (first.capacity == 0 || second.capacity == 0)
             return (first.capacity == 0 ? second : first).at(index);
           return Slot{truth(true), choose(condition, first.at(index).item, second.at(index).item)};
         }});
  }
  return value;
}

} // namespace rbt::solve::guard
