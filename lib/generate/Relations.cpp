#include "rbt/generate/Relations.h"

#include <algorithm>
#include <array>

namespace rbt::generate {
namespace {

using model::ShapeKind;
using model::Value;
using Items = std::vector<Value>;

/// The length that stands for "the longest" where a shape allows far more.
constexpr std::size_t longSequence = 64;
constexpr std::size_t maxSlots = 64;
constexpr std::size_t mostCombined = 512;

/// One input: a scalar or a sequence, reached through records and present optionals.
struct Slot {
  std::string name;
  ShapeId shape = 0;
  /// Item indices from the root; none for a phantom.
  std::optional<std::vector<std::size_t>> path;
};

class Catalogue {
public:
  Catalogue(const ShapeTable &shapes, ShapeId root, Generator &generator, Random &random,
            const CatalogueOptions &options)
      : shapes(shapes), root(root), generator(generator), random(random), options(options) {}

  void run() {
    for (std::size_t i = 0; i < shapes[root].fields.size(); ++i)
      collectSlots(shapes[root].fields[i].name, shapes[root].fields[i].shape, {i});
    if (slots.size() == 1)
      slots.push_back({slots[0].name, slots[0].shape, std::nullopt});
    std::vector<std::tuple<int, std::size_t, std::size_t>> pairs;
    for (std::size_t i = 0; i < slots.size(); ++i)
      for (std::size_t j = i + 1; j < slots.size(); ++j)
        pairs.emplace_back(-options.relevance(slots[i].name, slots[j].name), i, j);
    std::ranges::sort(pairs);
    for (const auto &[rank, i, j] : pairs)
      relate(slots[i], slots[j]);
  }

private:
  void collectSlots(const std::string &name, ShapeId id, const std::vector<std::size_t> &path) {
    const Shape &shape = shapes[id];
    if (slots.size() >= maxSlots || path.size() > 5 ||
        !generator.fits(shape.kind == ShapeKind::Sequence ? shape.element : id))
      return;
    const auto enter = [&](std::size_t item, ShapeId inner) {
      std::vector<std::size_t> longer = path;
      longer.push_back(item);
      collectSlots(name, inner, longer);
    };
    if (shape.isOptional)
      enter(0, shape.fields[1].shape);
    else if (shape.kind == ShapeKind::Record)
      for (std::size_t i = 0; i < shape.fields.size(); ++i)
        enter(i, shape.fields[i].shape);
    else if (shape.kind != ShapeKind::Choice)
      slots.push_back({name, id, path});
  }

  void place(Value &input, const Slot &slot, Value value) {
    if (!slot.path)
      return;
    Value *part = &input;
    ShapeId id = root;
    for (const std::size_t item : *slot.path) {
      const Shape &shape = shapes[id];
      id = shape.fields[shape.isOptional ? 1 : item].shape;
      if (shape.isOptional && part->word == 0)
        *part = {1, {generator.drawValue(id)}};
      part = &part->items[item];
    }
    *part = std::move(value);
  }

  void offer(std::string_view relation, Value x, Value y) {
    if (ended)
      return;
    // On an input of an earlier pair, two relations hold at once.
    Value input = ofEarlierPairs > 0 && random.oneIn(2) ? offered[random.below(ofEarlierPairs)]
                                                        : generator.drawValue(root);
    place(input, *first, std::move(x));
    place(input, *second, std::move(y));
    normalize(shapes, root, input);
    ended = !options.take(input, relation);
    if (offered.size() < mostCombined)
      offered.push_back(std::move(input));
  }

  const Shape &shapeOf(const Slot *slot) const { return shapes[slot->shape]; }
  const Shape &elementOf(const Slot *slot) const { return shapes[shapeOf(slot).element]; }

  static Value number(const Shape &shape, Wide n) {
    return {shape.kind == ShapeKind::Real ? fit(shape, asWord(static_cast<double>(n)))
                                          : atPosition(shape, n)};
  }

  /// The slot's sequence with these items, padded or cut to a length that it allows.
  Value sequence(const Slot *slot, Items items) {
    const Shape &shape = shapeOf(slot);
    while (items.size() < shape.minLength)
      items.push_back(items.empty() ? generator.drawValue(shape.element) : items.back());
    items.resize(std::min<std::size_t>(items.size(), shape.maxLength));
    return {0, std::move(items)};
  }

  Value numbers(const Slot *slot, const std::vector<int> &values) {
    Items items;
    for (const int value : values)
      items.push_back(number(elementOf(slot), value));
    return sequence(slot, std::move(items));
  }

  Value text(const Slot *slot, std::string_view characters) {
    return numbers(slot, {characters.begin(), characters.end()});
  }

  Value drawn(const Slot *slot, std::size_t length) {
    Items items(length);
    std::ranges::generate(items, [&] { return generator.drawValue(shapeOf(slot).element); });
    return sequence(slot, std::move(items));
  }

  void relate(const Slot &a, const Slot &b) {
    ofEarlierPairs = offered.size();
    first = &a;
    second = &b;
    // A scalar comes second, and an array of objects first.
    if (shapeOf(first).isScalar() || (!shapeOf(second).isScalar() && !elementOf(second).isScalar()))
      std::swap(first, second);
    if (shapeOf(first).isScalar()) {
      twoNumbers();
      if (shapeOf(first).kind == ShapeKind::Character &&
          shapeOf(second).kind == ShapeKind::Character)
        twoCharacters();
      return;
    }
    if (shapeOf(second).isScalar())
      numberAndLength();
    else
      twoLengths();
    if (!elementOf(first).isScalar())
      objectsAndValue();
    else if (shapeOf(second).isScalar())
      arrayAndNumber();
    else if (elementOf(first).kind == ShapeKind::Character &&
             elementOf(second).kind == ShapeKind::Character)
      twoStrings();
    else
      twoArrays();
  }

  void twoNumbers() {
    const Shape &x = shapeOf(first);
    const Shape &y = shapeOf(second);
    const int n = 2 + static_cast<int>(random.below(20));
    for (const int base : {n, 0, -n})
      for (const int d : {0, 1, -1, n, -n, 2 * n + 1, -2 * n - 1})
        offer(d == 0  ? "x = y"
              : d > 0 ? "x = y + d"
                      : "x = y - d",
              number(x, base + d), number(y, base));
    const auto extremes = [&](const Shape &shape) {
      return std::array{leastOf(shape), greatestOf(shape), number(shape, 0).word,
                        number(shape, 1).word, number(shape, -1).word};
    };
    for (const Word left : extremes(x))
      for (const Word right : extremes(y))
        offer("numbers at their limits", {left}, {right});
  }

  void twoCharacters() {
    for (const char *pair : {"mm", "am", "ma", "mM", "##", "#m", "m#", "#!", "37", "77"})
      offer("two characters", number(shapeOf(first), pair[0]), number(shapeOf(second), pair[1]));
  }

  void numberAndLength() {
    for (const int length : {0, 1, 2, 5})
      for (const int d : {0, 1, -1})
        offer("number against length", drawn(first, length), number(shapeOf(second), length + d));
  }

  void twoLengths() {
    for (const std::size_t left : {0, 1, 3, 4})
      for (const std::size_t right : {0, 1, 3})
        offer("length against length", drawn(first, left), drawn(second, right));
  }

  void arrayAndNumber() {
    const Shape &shape = shapeOf(second);
    const int base = elementOf(first).kind == ShapeKind::Character ? 'a' : 1;
    for (const auto &steps : {std::vector{1}, {1, 3}, {1, 3, 5}, {5, 1, 7, 3}, {3, 3, 3}}) {
      std::vector<int> values = steps;
      std::ranges::for_each(values, [&](int &value) { value += base; });
      for (int value = base; value <= base + 8; ++value)
        offer(std::ranges::count(values, value) ? "member" : "not a member", numbers(first, values),
              number(shape, value));
    }
    for (const int value : {0, 1, -1})
      offer("all zeros", numbers(first, {0, 0, 0}), number(shape, value));
    const Items extremes = {{leastOf(elementOf(first))}, {greatestOf(elementOf(first))}};
    for (const Word limit : {leastOf(shape), greatestOf(shape)})
      offer("elements at their limits", sequence(first, extremes), {limit});
  }

  void twoArrays() {
    const auto both = [&](std::string_view relation, const std::vector<int> &a,
                          const std::vector<int> &b) {
      offer(relation, numbers(first, a), numbers(second, b));
      offer(relation, numbers(first, b), numbers(second, a));
    };
    both("subset", {2, 4}, {1, 2, 3, 4});
    both("disjoint", {1, 3, 5}, {2, 8});
    both("overlapping", {1, 2, 3}, {3, 4, 5});
    both("element by element less", {1, 2, 3}, {2, 3, 4});
    both("element by element equal", {3, -1, 2}, {3, -1, 2});
    for (const int d : {-1, 0, 1})
      both("length against elements", {7, 8, 9}, {3 + d, 3 + d});
  }

  void twoStrings() {
    const auto both = [&](std::string_view relation, std::string_view a, std::string_view b) {
      offer(relation, text(first, a), text(second, b));
      offer(relation, text(first, b), text(second, a));
    };
    const std::string longest(longSequence, 'a');
    both("equal strings", "abc", "abc");
    both("strings in order", "abc", "abd");
    both("prefix", "ab", "abc");
    both("equal but for case", "abc", "ABC");
    both("one string at its longest", longest, "a");
    both("equal strings at their longest", longest, longest);
    both("unequal strings at their longest", longest, longest.substr(1) + "b");
  }

  /// The parts of an element that `second` could stand for.
  void collectMatches(ShapeId id, Value &part, std::vector<std::pair<ShapeId, Value *>> &matches) {
    const Shape &shape = shapes[id];
    const Shape &wanted = shapeOf(second);
    if (shape.kind == ShapeKind::Record)
      for (std::size_t i = 0; i < shape.fields.size(); ++i)
        collectMatches(shape.fields[i].shape, part.items[i], matches);
    else if (shape.kind == wanted.kind && (shape.isScalar() || shape.element == wanted.element ||
                                           (elementOf(second).isScalar() &&
                                            shapes[shape.element].kind == elementOf(second).kind)))
      matches.emplace_back(id, &part);
  }

  Value converted(const Value &value) {
    if (shapeOf(second).isScalar())
      return {fit(shapeOf(second), value.word)};
    Items items = value.items;
    if (elementOf(second).isScalar())
      for (Value &item : items)
        item.word = fit(elementOf(second), item.word);
    return sequence(second, std::move(items));
  }

  void objectsAndValue() {
    for (const std::size_t length : {1, 3}) {
      Value objects = drawn(first, length);
      std::vector<std::pair<ShapeId, Value *>> matches;
      for (std::size_t i = 0; i < std::min(length, objects.items.size()); ++i)
        collectMatches(shapeOf(first).element, objects.items[i], matches);
      for (const auto &[id, match] : matches)
        offer("some element has it", objects, converted(*match));
      offer("no element has it", objects, generator.drawValue(second->shape));
      if (!shapeOf(second).isScalar() && shapeOf(first).element == shapeOf(second).element)
        offer("the same objects", objects, sequence(second, objects.items));
    }
  }

  const ShapeTable &shapes;
  ShapeId root;
  Generator &generator;
  Random &random;
  const CatalogueOptions &options;
  std::vector<Slot> slots;
  const Slot *first = nullptr;
  const Slot *second = nullptr;
  bool ended = false;
  std::vector<Value> offered;
  std::size_t ofEarlierPairs = 0;
};

} // namespace

void runCatalogue(const ShapeTable &shapes, ShapeId root, Generator &generator, Random &random,
                  const CatalogueOptions &options) {
  Catalogue(shapes, root, generator, random, options).run();
}

} // namespace rbt::generate
