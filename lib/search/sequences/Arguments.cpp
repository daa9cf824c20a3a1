#include "Arguments.h"

#include "rbt/generate/Relations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::search {
namespace {

using model::Shape;
using model::ShapeKind;
using model::Value;

constexpr std::size_t recentValuesKept = 48;
constexpr std::size_t recalledLogs = 24;
constexpr std::size_t catalogueSize = 512;

template <class T> void memorise(std::deque<T> &items, T item) {
  std::erase(items, item);
  items.push_front(std::move(item));
  if (items.size() > recentValuesKept)
    items.pop_back();
}

/// The latest are the likeliest: after a refusal they are what `pre` compared the argument with.
template <class T> const T &recalled(const std::deque<T> &items, generate::Random &random) {
  return random.oneIn(2) ? random.pick(items)
                         : items[random.below(std::min<std::size_t>(items.size(), 4))];
}

} // namespace

model::ShapeId callShapeOf(const UnitContext &context) {
  return context.shapes[context.shapes[context.unit.input].fields.back().shape].element;
}

void RecentValues::addArguments(const model::ShapeTable &shapes, model::ShapeId id,
                                const Value &value) {
  const Shape &shape = shapes[id];
  if (shape.kind == ShapeKind::Integer) {
    memorise(integers, value.word);
  } else if (model::isString(shapes, shape)) {
    Words characters;
    for (const Value &character : value.items)
      characters.push_back(character.word);
    memorise(strings, std::move(characters));
  } else {
    for (std::size_t item = 0; item < value.items.size(); ++item)
      addArguments(shapes, model::shapeOfItem(shape, value, item), value.items[item]);
  }
}

void RecentValues::addResult(const execute::Executor &executor, const Result &result,
                             std::span<const Word> tried) {
  const bool wasRefused = result.status == Status::Rejected;
  for (std::span<const Word> offered = result.outputs; !offered.empty();) {
    const Word size = offered[0] ? offered[0] - 1 : 1;
    if (size >= offered.size())
      break;
    if (offered[0])
      memorise(strings, Words(offered.begin() + 1, offered.begin() + 1 + size));
    else
      memorise(integers, offered[1]);
    offered = offered.subspan(1 + size);
  }
  for (const Log &log : result.logs.last(std::min(result.logs.size(), recalledLogs)))
    for (const Word operand : {log.left, log.right})
      if (log.kind == RBT_SIGNED || log.kind == RBT_UNSIGNED) {
        if (!wasRefused || !llvm::is_contained(tried, operand))
          memorise(integers, operand);
      } else if (log.kind == RBT_STRING) {
        const llvm::StringRef bytes = executor.operand(operand);
        memorise(strings, Words(bytes.bytes_begin(), bytes.bytes_end()));
      }
}

ArgumentChooser::ArgumentChooser(UnitContext &context)
    : callShape(callShapeOf(context)), context(context),
      generator(context.generatorOf(context.unit.input)) {
  generator.usualLength = 8;
}

const std::vector<Value> &ArgumentChooser::catalogueOf(model::ShapeId arguments) {
  const auto [entry, isNew] = catalogues.try_emplace(arguments);
  std::vector<Value> &values = entry->second;
  const auto take = [&](const Value &value, std::string_view) {
    values.push_back(value);
    return values.size() < catalogueSize;
  };
  if (isNew)
    generate::runCatalogue(context.shapes, arguments, generator, context.random,
                           {[](const std::string &, const std::string &) { return 0; }, take});
  return values;
}

void ArgumentChooser::recall(model::ShapeId id, Value &value, const RecentValues &recent) {
  generate::Random &random = context.random;
  const Shape &shape = context.shapes[id];
  if (shape.kind == ShapeKind::Integer && !recent.integers.empty() && !random.oneIn(4)) {
    const Word step = random.oneIn(4) ? 2 * random.below(2) - 1 : 0;
    value.word = generate::fit(shape, recalled(recent.integers, random) + step);
  } else if (!model::isString(context.shapes, shape)) {
    for (std::size_t item = 0; item < value.items.size(); ++item)
      recall(model::shapeOfItem(shape, value, item), value.items[item], recent);
  } else if (!recent.strings.empty() && !random.oneIn(4)) {
    const Words &characters = recalled(recent.strings, random);
    if (characters.size() < shape.minLength || characters.size() > shape.maxLength)
      return;
    value.items.clear();
    for (const Word character : characters)
      value.items.push_back({generate::fit(context.shapes[shape.element], character)});
  }
}

Value ArgumentChooser::complete(const model::CallPattern &pattern, const RecentValues &recent) {
  Value call = *model::decode(context.shapes, callShape, pattern.words);
  if (pattern.freeFields.empty())
    return call;
  const model::ShapeId arguments = context.shapes[callShape].fields[call.word].shape;
  const StrategySet strategy = context.options.strategy;
  const bool byRelation = strategy == StrategySet::Relations ||
                          (strategy == StrategySet::Guided && context.random.oneIn(4));
  Value chosen = byRelation && !catalogueOf(arguments).empty()
                     ? context.random.pick(catalogueOf(arguments))
                     : generator.drawValue(arguments);
  if (strategy == StrategySet::Guided && !byRelation && !context.random.oneIn(3))
    recall(arguments, chosen, recent);
  generate::normalize(context.shapes, arguments, chosen);
  for (const std::uint32_t field : pattern.freeFields)
    call.items[0].items[field] = std::move(chosen.items[field]);
  return call;
}

Words ArgumentChooser::drawSetting() {
  Words words;
  for (const model::Field &field : llvm::drop_end(context.shapes[context.unit.input].fields)) {
    Value value = generator.drawValue(field.shape);
    generate::normalize(context.shapes, field.shape, value);
    llvm::append_range(words, model::encode(context.shapes, field.shape, value));
  }
  return words;
}

} // namespace rbt::search
