#include "Preconditions.h"

#include <fmt/format.h>

#include <cmath>

namespace rbt::search {
namespace {

using model::ShapeKind;
using model::Value;

constexpr std::size_t maxQuantities = 12;
constexpr std::size_t mutantCount = 96;

/// A number that a precondition can name: a scalar, a length, or whether a pointer is not nil.
struct Quantity {
  enum class Kind { Scalar, Length, Presence };

  std::string name;
  Kind kind = Kind::Scalar;
  const model::Shape *shape = nullptr;
  std::vector<std::size_t> path;

  template <class Root> Root *in(Root &input) const {
    Root *part = &input;
    for (const std::size_t item : path) {
      if (item >= part->items.size())
        return nullptr;
      part = &part->items[item];
    }
    return part;
  }

  /// NaN where it lies behind a nil.
  long double of(const Value &input) const {
    const Value *part = in(input);
    if (!part)
      return NAN;
    if (kind == Kind::Length)
      return part->items.size();
    if (kind == Kind::Scalar && shape->kind == ShapeKind::Real)
      return generate::asReal(part->word);
    return static_cast<long double>(generate::position(*shape, part->word));
  }
};

struct Condition {
  std::string text;
  std::function<bool(const Value &)> holds;
  std::vector<const Quantity *> speaksOf;
};

void collectQuantities(const model::ShapeTable &shapes, model::ShapeId id, const Value &value,
                       Quantity at, std::vector<Quantity> &found) {
  const model::Shape &shape = shapes[id];
  at.shape = &shape;
  const auto enter = [&](std::size_t item, model::ShapeId inner, std::string name) {
    Quantity deeper{.name = std::move(name), .path = at.path};
    deeper.path.push_back(item);
    collectQuantities(shapes, inner, value.items[item], std::move(deeper), found);
  };
  if (found.size() >= maxQuantities)
    return;
  if (shape.isScalar()) {
    found.push_back(at);
  } else if (shape.kind == ShapeKind::Sequence && shape.minLength < shape.maxLength &&
             generate::LeastSizes(shapes).of(shape.element) <= RBT_MAX_TEST_WORDS) {
    found.push_back({"len(" + at.name + ")", Quantity::Kind::Length, &shape, at.path});
  } else if (shape.isOptional) {
    found.push_back({at.name, Quantity::Kind::Presence, &shape, at.path});
    if (value.word)
      enter(0, shape.fields[1].shape, at.name);
  } else if (shape.kind == ShapeKind::Record) {
    for (std::size_t i = 0; i < shape.fields.size(); ++i)
      if (const model::Field &field = shape.fields[i]; field.role <= model::Role::Member)
        enter(i, field.shape, at.name.empty() ? field.name : at.name + "." + field.name);
  }
}

std::string literal(const Quantity &quantity, long double number) {
  if (quantity.kind == Quantity::Kind::Presence)
    return "nil";
  const bool isReal = quantity.shape->kind == ShapeKind::Real;
  return isReal ? fmt::format("{}", static_cast<double>(number)) : fmt::format("{:.0f}", number);
}

/// Conditions that are false of the failing input, the plainest first.
std::vector<Condition> conditionsAgainst(const std::vector<Quantity> &quantities,
                                         const Value &failing) {
  std::vector<Condition> conditions;
  const auto relate = [&](const Quantity &left, const std::string &right, auto rightOf,
                          const Quantity *other = nullptr) {
    const auto add = [&](const char *op, auto compare) {
      Condition condition{
          fmt::format("{} {} {}", left.name, op, right),
          [=](const Value &input) { return compare(left.of(input), rightOf(input)); },
          {&left, other}};
      if (!condition.holds(failing))
        conditions.push_back(std::move(condition));
    };
    add("<>", std::not_equal_to{});
    if (left.kind == Quantity::Kind::Presence)
      return;
    add("<", std::less{});
    add(">", std::greater{});
    add("<=", std::less_equal{});
    add(">=", std::greater_equal{});
  };
  for (const Quantity &quantity : quantities) {
    const long double number = quantity.of(failing);
    if (std::isfinite(number) && !(quantity.kind == Quantity::Kind::Presence && number != 0))
      relate(quantity, literal(quantity, number), [=](const Value &) { return number; });
  }
  for (auto left = quantities.begin(); left != quantities.end(); ++left)
    for (auto right = left + 1; right != quantities.end(); ++right)
      if (left->kind != Quantity::Kind::Presence && right->kind != Quantity::Kind::Presence)
        relate(
            *left, right->name, [other = *right](const Value &input) { return other.of(input); },
            &*right);
  return conditions;
}

void addOtherLengths(const UnitContext &context, const Words &failing, const Quantity &length,
                     std::vector<Words> &neighbours) {
  for (const std::int64_t step : {1, -1, 7, -7}) {
    Value moved = context.decode(failing);
    std::vector<Value> &items = length.in(moved)->items;
    const Value filler =
        items.empty() ? model::simplestValue(context.shapes, length.shape->element) : items.back();
    items.resize(std::clamp<std::int64_t>(std::ssize(items) + step, length.shape->minLength,
                                          length.shape->maxLength),
                 filler);
    neighbours.push_back(context.encode(moved));
  }
}

/// A shrunk input is as short as its content allows, so its length only seems to matter. Such a
/// length is told by other content of that length passing.
bool failsForContent(const UnitContext &context, const Value &failing, const Quantity &length,
                     const Sampler &sample) {
  const model::Shape &element = context.shapes[length.shape->element];
  std::vector<Words> refilled;
  for (const generate::Wide filler : {0, 1, 97}) {
    Value other = failing;
    for (Value &item : length.in(other)->items) {
      item = model::simplestValue(context.shapes, length.shape->element);
      if (element.isScalar() && element.kind != ShapeKind::Real)
        item.word = generate::atPosition(element, filler);
    }
    refilled.push_back(context.encode(other));
  }
  const std::vector<Sample> samples = sample(refilled);
  return std::ranges::count(samples, Sample::Fails) < 2;
}

/// The failing input with only that quantity moved, a little and far.
std::vector<Words> movesOf(const UnitContext &context, const Words &failing,
                           const Quantity &quantity) {
  std::vector<Words> moves;
  Value moved = context.decode(failing);
  Value &part = *quantity.in(moved);
  if (quantity.kind == Quantity::Kind::Length) {
    addOtherLengths(context, failing, quantity, moves);
  } else if (quantity.kind == Quantity::Kind::Presence && !part.word) {
    part = {1, {model::simplestValue(context.shapes, quantity.shape->fields[1].shape)}};
    moves.push_back(context.encode(moved));
  } else if (quantity.kind == Quantity::Kind::Scalar) {
    const generate::Wide start = generate::position(*quantity.shape, part.word);
    for (const generate::Wide step : {1, -1, 7, -7, 1 << 20, -(1 << 20)}) {
      part.word = generate::atPosition(*quantity.shape, start + step);
      moves.push_back(context.encode(moved));
    }
  }
  return moves;
}

/// Random mutants of the failing input, and random inputs.
std::vector<Words> neighboursOf(UnitContext &context, const Words &failing) {
  std::vector<Words> neighbours;
  generate::Random random(context.options.seed);
  generate::Generator generator(context.shapes, context.unit.input, context.dictionary, random,
                                RBT_MAX_TEST_WORDS);
  const generate::Input parent(context.shapes, context.unit.input, failing);
  for (std::size_t i = 0; i < mutantCount; ++i)
    neighbours.push_back(i % 4 == 3 ? generator.draw() : generator.mutate(parent, parent));
  return neighbours;
}

} // namespace

std::string suggestPrecondition(UnitContext &context, const Words &failing, const Sampler &sample) {
  const Value witness = context.decode(failing);
  std::vector<Quantity> quantities;
  collectQuantities(context.shapes, context.unit.input, witness, {}, quantities);
  std::erase_if(quantities, [&](const Quantity &quantity) {
    return quantity.kind == Quantity::Kind::Length &&
           failsForContent(context, witness, quantity, sample);
  });
  if (quantities.empty())
    return {};
  std::vector<Words> neighbours;
  std::vector<const Quantity *> moved;
  for (const Quantity &quantity : quantities) {
    std::ranges::move(movesOf(context, failing, quantity), std::back_inserter(neighbours));
    moved.resize(neighbours.size(), &quantity);
  }
  std::ranges::move(neighboursOf(context, failing), std::back_inserter(neighbours));
  const std::vector<Sample> samples = sample(neighbours);
  std::vector<Value> fails;
  std::vector<Value> passes;
  for (std::size_t i = 0; i < samples.size(); ++i)
    if (samples[i] != Sample::Other)
      (samples[i] == Sample::Fails ? fails : passes).push_back(context.decode(neighbours[i]));

  // A condition that excludes every failure can be joined to another by `or`, to admit more.
  std::vector<Condition> sound = conditionsAgainst(quantities, witness);
  std::erase_if(sound, [&](const Condition &c) { return std::ranges::any_of(fails, c.holds); });
  // It is offered only if the failure went away when nothing changed but what it speaks of.
  std::erase_if(sound, [&](const Condition &condition) {
    for (std::size_t i = 0; i < std::min(moved.size(), samples.size()); ++i)
      if (samples[i] == Sample::Passes && std::ranges::count(condition.speaksOf, moved[i]) &&
          condition.holds(context.decode(neighbours[i])))
        return false;
    return true;
  });
  std::vector<std::string> chosen;
  while (chosen.size() < 2 && !sound.empty()) {
    const auto admitted = [&](const Condition &c) {
      return std::ranges::count_if(passes, c.holds);
    };
    const Condition &best = *std::ranges::max_element(sound, {}, admitted);
    if (admitted(best) < (chosen.empty() ? 1 : 4))
      break;
    chosen.push_back(best.text);
    std::erase_if(passes, best.holds);
  }
  return fmt::format("{}", fmt::join(chosen, " or "));
}

} // namespace rbt::search
