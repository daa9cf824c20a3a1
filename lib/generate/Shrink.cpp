#include "rbt/generate/Shrink.h"

#include "SharedKeys.h"
#include "rbt/generate/Generator.h"

#include <algorithm>
#include <cmath>

namespace rbt::generate {
namespace {

using model::ShapeKind;
using model::Value;

constexpr std::size_t longestHeader = 12;
constexpr std::size_t maxCountedMisses = 24;

Wide magnitude(Wide number) { return number < 0 ? -number : number; }

/// Small passes that each edit the value in place, and undo an edit that does not hold.
class Shrinker {
public:
  Shrinker(const ShapeTable &shapes, ShapeId root, const Dictionary &dictionary,
           std::size_t attempts, const std::function<bool(const Value &)> &holds)
      : shapes(shapes), root(root), dictionary(dictionary), attempts(attempts), holds(holds) {}

  Value run(Value start) {
    value = std::move(start);
    for (gained = true; gained && attempts > 0;) {
      gained = false;
      shorten(root, value);
      promoteEarlierCalls(root, value);
      removeKeysEverywhere();
      shortenEqualTextsTogether();
      scalars.clear();
      collectScalars(root, value);
      lowerEqualScalarsTogether();
      for (const auto &[shape, scalar] : scalars)
        lower(*shape, {scalar});
    }
    normalize(shapes, root, value);
    return value;
  }

private:
  using Group = std::vector<Value *>;

  bool stillHolds() {
    if (attempts == 0)
      return false;
    --attempts;
    Value valid = value;
    normalize(shapes, root, valid);
    const bool result = holds(valid);
    gained |= result;
    return result;
  }

  bool tryValue(Value &part, Value simpler) {
    std::swap(part, simpler);
    if (stillHolds())
      return true;
    part = std::move(simpler);
    return false;
  }

  bool tryWord(const Group &group, Word word) {
    const Word before = group.front()->word;
    const auto set = [&](Word to) {
      std::ranges::for_each(group, [&](Value *v) { v->word = to; });
    };
    set(word);
    if (word != before && stillHolds())
      return true;
    set(before);
    return false;
  }

  /// Removes a run of elements. A number before it that is about the length of the whole, as in a
  /// frame's header, is lowered with it if that holds.
  bool tryWithout(const Shape &shape, Value &part, Value shorter, std::size_t start,
                  std::size_t run) {
    const std::size_t size = part.items.size();
    shorter.items.erase(shorter.items.begin() + start, shorter.items.begin() + start + run);
    for (std::size_t i = 0; isBinary(shape) && i < std::min(start, longestHeader); ++i)
      if (const Word length = shorter.items[i].word;
          length >= run && length <= size && length + longestHeader >= size) {
        Value restated = shorter;
        restated.items[i].word -= run;
        if (tryValue(part, std::move(restated)))
          return true;
        break;
      }
    return tryValue(part, std::move(shorter));
  }

  bool isBinary(const Shape &sequence) const {
    const Shape &element = shapes[sequence.element];
    return element.kind == ShapeKind::Integer && element.bits == 8 && element.least == 0;
  }

  /// A byte that says how many follow can only go to zero together with them.
  void emptyCountedRuns(const Shape &shape, Value &part) {
    for (std::size_t i = 0, misses = 0; i < part.items.size() && misses < maxCountedMisses; ++i) {
      const Word count = part.items[i].word;
      if (count < 2 || i + count >= part.items.size() ||
          part.items.size() - count < shape.minLength)
        continue;
      Value emptied = part;
      emptied.items[i].word = 0;
      misses += !tryWithout(shape, part, std::move(emptied), i + 1, count);
    }
  }

  void removeElements(const Shape &shape, Value &part) {
    if (isBinary(shape))
      emptyCountedRuns(shape, part);
    for (std::size_t run = part.items.size() - shape.minLength; run > 0; run /= 2)
      for (std::size_t end = part.items.size();
           end >= run && part.items.size() >= shape.minLength + run && attempts > 0; end -= run)
        tryWithout(shape, part, part, end - run, run);
  }

  void shorten(ShapeId id, Value &part) {
    const Shape &shape = shapes[id];
    if (shape.isScalar() || attempts == 0)
      return;
    const bool isLarge = shape.kind != ShapeKind::Sequence || shape.minLength > 8;
    if (Value simplest = model::simplestValue(shapes, id);
        isLarge && simplest != part && tryValue(part, std::move(simplest)))
      return;
    if (shape.kind == ShapeKind::Sequence && part.items.size() > shape.minLength)
      removeElements(shape, part);
    for (std::size_t i = 0; i < part.items.size(); ++i)
      shorten(model::shapeOfItem(shape, part, i), part.items[i]);
  }

  /// Each parameter has a shape of its own, even where the values are the same.
  bool areAlike(ShapeId a, ShapeId b) const {
    const Shape &first = shapes[a], &second = shapes[b];
    if (a == b || first.kind != second.kind)
      return a == b;
    if (first.kind == ShapeKind::Sequence)
      return shapes[first.element].isScalar() && areAlike(first.element, second.element) &&
             first.minLength == second.minLength && first.maxLength == second.maxLength;
    return first.isScalar() && first.bits == second.bits && first.least == second.least &&
           first.greatest == second.greatest;
  }

  /// Gives the input's own fields the values of those with their names. False unless all have one.
  bool takeArguments(const Shape &call, const Value &arguments) {
    const std::vector<model::Field> &own = shapes[root].fields;
    for (std::size_t i = 0; i < call.fields.size(); ++i) {
      const auto field = std::ranges::find(own, call.fields[i].name, &model::Field::name);
      if (field == own.end() || !areAlike(field->shape, call.fields[i].shape))
        return false;
      value.items[field - own.begin()] = arguments.items[i];
    }
    return true;
  }

  /// What an earlier call of the unit shows, the unit's own call can show with those arguments.
  /// True if the value has been assigned to, so that references into it are void.
  bool promoteEarlierCalls(ShapeId id, Value &part) {
    const Shape &shape = shapes[id];
    if (shape.kind != ShapeKind::Sequence) {
      for (std::size_t i = 0; i < part.items.size(); ++i)
        if (promoteEarlierCalls(model::shapeOfItem(shape, part, i), part.items[i]))
          return true;
      return false;
    }
    const Shape &calls = shapes[shape.element];
    if (calls.kind != ShapeKind::Choice || part.items.size() <= shape.minLength)
      return false;
    const Value last = part.items.back();
    const Shape &call = shapes[calls.fields[last.word].shape];
    if (call.kind != ShapeKind::Record || call.fields.empty() ||
        shapes[root].kind != ShapeKind::Record)
      return false;
    Value before = value;
    part.items.pop_back();
    if (!takeArguments(call, last.items[0]) || !stillHolds())
      value = std::move(before);
    return true;
  }

  void removeKeysEverywhere() {
    for (const Key &key : keysIn(shapes, root, value)) {
      if (attempts == 0)
        return;
      Value shorter = value;
      removeKey(shapes, root, shorter, key);
      if (shorter != value)
        tryValue(value, std::move(shorter));
    }
  }

  void collectTexts(ShapeId id, Value &part, std::vector<std::pair<ShapeId, Value *>> &texts) {
    if (model::isString(shapes, shapes[id]))
      texts.emplace_back(id, &part);
    else
      for (std::size_t i = 0; i < part.items.size(); ++i)
        collectTexts(model::shapeOfItem(shapes[id], part, i), part.items[i], texts);
  }

  /// A name that matters only for being equal to some and unlike the rest needs one letter at most.
  void shortenEqualTextsTogether() {
    std::vector<std::pair<ShapeId, Value *>> texts;
    collectTexts(root, value, texts);
    for (std::size_t i = 0; i < texts.size() && texts.size() <= 256; ++i) {
      const Value before = *texts[i].second;
      auto group = texts;
      std::erase_if(group, [&](const auto &text) { return *text.second != before; });
      if (texts.size() == 1 || group.front() != texts[i])
        continue;
      for (const std::string_view letters : {"", "a", "b", "c", "d", "e", "f"}) {
        Value text;
        for (const char letter : letters)
          text.items.push_back({static_cast<Word>(letter)});
        if (text.items.size() >= before.items.size() ||
            !std::ranges::all_of(group, [&](const auto &member) {
              return canHold(shapes, shapes[member.first], text);
            }))
          continue;
        for (const auto &member : group)
          *member.second = text;
        if (stillHolds())
          break;
        for (const auto &member : group)
          *member.second = before;
      }
    }
  }

  void collectScalars(ShapeId id, Value &part) {
    if (shapes[id].isScalar())
      scalars.emplace_back(&shapes[id], &part);
    for (std::size_t i = 0; i < part.items.size(); ++i)
      collectScalars(model::shapeOfItem(shapes[id], part, i), part.items[i]);
  }

  /// A key and its match in a table can only move together.
  void lowerEqualScalarsTogether() {
    for (std::size_t i = 0; i < scalars.size() && scalars.size() <= 256; ++i) {
      const auto &[shape, first] = scalars[i];
      Group group;
      for (const auto &[otherShape, other] : scalars)
        if (other->word == first->word && otherShape->kind == shape->kind &&
            otherShape->bits == shape->bits && otherShape->least == shape->least &&
            otherShape->greatest == shape->greatest)
          group.push_back(other);
      if (group.size() > 1 && group.front() == first)
        lower(*shape, group);
    }
  }

  void lower(const Shape &shape, const Group &group) {
    if (shape.kind == ShapeKind::Real)
      lowerReal(shape, group);
    else if (shape.kind == ShapeKind::Character)
      lowerCharacter(shape, group);
    else if (shape.enumerators.empty())
      lowerInteger(shape, group);
    else
      for (const model::NamedInteger &enumerator : shape.enumerators)
        if (enumerator.value == group.front()->word || tryWord(group, enumerator.value))
          return;
  }

  void lowerCharacter(const Shape &shape, const Group &group) {
    for (const Word plain : {Word{0}, Word{'a'}, Word{'b'}, Word{'0'}, Word{'1'}, Word{'A'}})
      if (fit(shape, plain) == plain && (plain == group.front()->word || tryWord(group, plain)))
        return;
  }

  void lowerInteger(const Shape &shape, const Group &group) {
    const auto current = [&] { return position(shape, group.front()->word); };
    const auto tryNearer = [&](Wide number) {
      const Word word = atPosition(shape, number);
      const Wide near = position(shape, word);
      const bool simpler =
          magnitude(near) < magnitude(current()) || (near > 0 && near == -current());
      return simpler && tryWord(group, word);
    };
    if (tryNearer(0) || tryNearer(1) || tryNearer(-1) || magnitude(current()) <= 1)
      return;
    tryNearer(-current());
    // What holds only of scattered values is out of a bisection's reach.
    for (unsigned bit = shape.bits; bit-- > 8;)
      tryNearer(current() % (Wide{1} << bit));
    if (shape.bits > 8 && dictionary.integers.size() <= 64)
      for (const Word constant : dictionary.integers)
        tryNearer(static_cast<std::int64_t>(constant));
    for (Wide fails = 0; magnitude(current() - fails) > 1 && attempts > 0;)
      if (const Wide middle = (current() + fails) / 2; !tryNearer(middle))
        fails = middle;
  }

  /// Small whole numbers first, then fewer significant digits.
  void lowerReal(const Shape &shape, const Group &group) {
    const auto current = [&] { return asReal(group.front()->word); };
    const auto settlesOn = [&](double real) {
      const Word word = fit(shape, asWord(real));
      return word == group.front()->word || tryWord(group, word);
    };
    for (const double plain : {0.0, 1.0, -1.0, 2.0, -2.0, 0.5, 3.0, 10.0, 100.0, 1e6})
      if (settlesOn(plain))
        return;
    if (std::isnan(current()))
      settlesOn(std::nan(""));
    if (!std::isfinite(current()))
      return;
    for (const int digits : {1, 2, 3, 5, 8, 12}) {
      char text[32];
      std::snprintf(text, sizeof text, "%.*g", digits, current());
      if (settlesOn(std::strtod(text, nullptr)))
        return;
    }
  }

  const ShapeTable &shapes;
  ShapeId root;
  const Dictionary &dictionary;
  std::size_t attempts;
  const std::function<bool(const Value &)> &holds;
  Value value;
  std::vector<std::pair<const Shape *, Value *>> scalars;
  bool gained = false;
};

} // namespace

Value shrink(const ShapeTable &shapes, ShapeId shape, Value value, const Dictionary &dictionary,
             std::size_t attempts, const std::function<bool(const Value &)> &holds) {
  return Shrinker(shapes, shape, dictionary, attempts, holds).run(std::move(value));
}

} // namespace rbt::generate
