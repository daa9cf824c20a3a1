// Recipes for arrays and for the standard library's strings, containers and vocabulary types.
#include "Catalogue.h"
#include "Literals.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

constexpr std::uint64_t longestBracedArray = 64;

bool isOneOf(const model::Type &type, llvm::StringRef names) {
  return llvm::is_contained(llvm::split(names, ' '), type.name);
}

std::string movedValue(Code &code, const Recipe &recipe, std::string_view hint, Datum datum) {
  return code.moved(recipe.type, recipe.define(code, hint, datum));
}

/// A T[N] or std::array. Elements past the sequence's end stay as they are.
class ArrayRecipe : public Recipe {
public:
  ArrayRecipe(model::TypeId type, model::ShapeId shape, RecipePtr element)
      : Recipe(type, shape), element(std::move(element)) {}

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    const model::Type &array = code.type(type);
    const bool isBuiltIn = array.kind == model::TypeKind::Array;
    if (isBuiltIn && isText(code.type(element->type)) && value.items.size() < array.length)
      return Literal{stringLiteral(bytesOf(value)), false};
    if (value.items.empty())
      return Literal{code.isCxx() ? "{}" : "{0}", false};
    const auto list = listLiteral(code, *element, value);
    return list ? std::optional(Literal{isBuiltIn ? *list : "{" + *list + "}", false})
                : std::nullopt;
  }

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const std::string length = datum.length(code);
    // A global or a member with an initialiser may hold a longer string.
    if (code.type(element->type).kind == model::TypeKind::Character && code.type(type).length > 0U)
      code.line("rbt_zero(&{0}, sizeof {0});", place);
    fillElements(code, *element, place, length, datum);
  }

private:
  RecipePtr element;
};

/// Whatever grows one element at a time, and the views of elements that lie elsewhere.
class ContainerRecipe : public Recipe {
public:
  ContainerRecipe(model::TypeId type, model::ShapeId shape, RecipePtr element)
      : Recipe(type, shape), element(std::move(element)) {}

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    const model::Type &container = code.type(type);
    if (container.name.starts_with("basic_string") && isText(code.type(element->type))) {
      const std::string bytes = bytesOf(value);
      if (bytes.find('\0') == std::string::npos)
        return Literal{stringLiteral(bytes)};
      return Literal{
          fmt::format("{}({}, {})", code.declare(type), stringLiteral(bytes), bytes.size())};
    }
    if (isView(container) || isAdaptor(container))
      return std::nullopt;
    const auto list = listLiteral(code, *element, value);
    return list ? std::optional(Literal{*list, false}) : std::nullopt;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    const model::Type &container = code.type(type);
    const std::string length = datum.length(code);
    if (isView(container)) {
      const std::string elements = allocate(code, element->type, "elements", length, Storage::Test);
      fillElements(code, *element, elements, length, datum);
      std::string name = code.fresh(hint);
      code.line("{}({}, (__SIZE_TYPE__){});", code.declare(type, name), elements, length);
      return name;
    }
    std::string name = defineEmpty(code, type, hint);
    if (isOneOf(container, "basic_string vector") && isScalar(code.type(element->type))) {
      code.line("{}.resize({});", name, length);
      fillElements(code, *element, name, length, datum);
      return name;
    }
    datum.forEach(code, length, [&](const std::string &, Datum item) {
      code.line("{}.{}({});", name, adder(container), movedValue(code, *element, "element", item));
    });
    if (container.name == "forward_list")
      code.line("{}.reverse();", name);
    return name;
  }

private:
  static bool isView(const model::Type &type) {
    return isOneOf(type, "span basic_string_view initializer_list");
  }
  static bool isAdaptor(const model::Type &type) {
    return isOneOf(type, "stack queue priority_queue");
  }

  static std::string_view adder(const model::Type &container) {
    if (isAdaptor(container))
      return "push";
    if (container.name.ends_with("set"))
      return "insert";
    return container.name == "forward_list" ? "push_front" : "push_back";
  }

  RecipePtr element;
};

class MapRecipe : public Recipe {
public:
  MapRecipe(model::TypeId type, model::ShapeId shape, RecipePtr key, RecipePtr mapped)
      : Recipe(type, shape), key(std::move(key)), mapped(std::move(mapped)) {}

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    std::vector<std::string> pairs;
    for (const model::Value &pair : value.items) {
      const auto first = key->literal(code, pair.items[0]);
      const auto second = mapped->literal(code, pair.items[1]);
      if (!first || !second)
        return std::nullopt;
      pairs.push_back(bracedList({first->text, second->text}));
    }
    return Literal{bracedList(pairs), false};
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::string name = defineEmpty(code, type, hint);
    datum.forEach(code, datum.length(code), [&](const std::string &, Datum pair) {
      const std::string first = movedValue(code, *key, "key", pair.next());
      const std::string second = movedValue(code, *mapped, "value", pair.next());
      code.line("{}.emplace({}, {});", name, first, second);
    });
    return name;
  }

private:
  RecipePtr key;
  RecipePtr mapped;
};

/// What is constructed from its parts in order: a pair, a tuple, a complex number, a duration.
class TupleRecipe : public Recipe {
public:
  TupleRecipe(model::TypeId type, model::ShapeId shape, std::vector<RecipePtr> parts)
      : Recipe(type, shape), parts(std::move(parts)) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::vector<std::string> values;
    values.reserve(parts.size());
    for (const RecipePtr &part : parts)
      values.push_back(movedValue(code, *part, std::string(hint) + "_part", datum.next()));
    std::string name = code.fresh(hint);
    code.line("{}{};", code.declare(type, name), bracedList(values));
    return name;
  }

private:
  std::vector<RecipePtr> parts;
};

class VariantRecipe : public Recipe {
public:
  VariantRecipe(model::TypeId type, model::ShapeId shape, std::vector<RecipePtr> alternatives)
      : Recipe(type, shape), alternatives(std::move(alternatives)) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if (!needsArguments(code.files.program, type))
      return Recipe::defineFrom(code, hint, datum);
    const std::string pointer = code.fresh(hint);
    code.line("{} = nullptr;", code.declarePointer(type, pointer));
    datum.choose(code, alternatives.size(), [&](std::size_t index, Datum value) {
      code.line("{} = new {}(std::in_place_index<{}>, {});", pointer, code.declare(type), index,
                movedValue(code, *alternatives[index], "alternative", value));
    });
    deleteLater(code, pointer, Storage::Test);
    return dereferenced(pointer);
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    datum.choose(code, alternatives.size(), [&](std::size_t index, Datum value) {
      code.line("{}.emplace<{}>({});", place, index,
                movedValue(code, *alternatives[index], "alternative", value));
    });
  }

private:
  std::vector<RecipePtr> alternatives;
};

/// A std::bitset of up to 64 bits.
class BitsetRecipe : public Recipe {
public:
  using Recipe::Recipe;

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    code.line("{} = {};", place,
              datum.value() ? integerLiteral(datum.value()->word, false) : "*rbt_input++");
  }
};

/// A std::atomic, which takes a value but cannot be moved.
class AtomicRecipe : public Recipe {
public:
  AtomicRecipe(model::TypeId type, RecipePtr value)
      : Recipe(type, value->shape), value(std::move(value)) {}

  std::string create(Code &code, std::string_view hint, Datum datum,
                     Storage storage) const override {
    std::string pointer = allocate(code, type, hint, "", storage);
    fill(code, dereferenced(pointer), datum);
    return pointer;
  }

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    code.line("{} = {};", place, value->define(code, "value", datum));
  }

private:
  RecipePtr value;
};

/// A std::reference_wrapper or a std::weak_ptr, of an object that lasts until the test ends.
class ReferringRecipe : public Recipe {
public:
  ReferringRecipe(model::TypeId type, model::ShapeId shape, RecipePtr object)
      : Recipe(type, shape), object(std::move(object)) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if (code.type(type).name == "reference_wrapper") {
      const std::string referred = object->defineLasting(code, "object", datum);
      std::string name = code.fresh(hint);
      code.line("{} = {};", code.declare(type, name), referred);
      return name;
    }
    std::string name = defineEmpty(code, type, hint);
    datum.choose(code, 2, [&](std::size_t isAlive, Datum value) {
      if (isAlive)
        code.line("{} = *rbt_delete_later(new std::shared_ptr<{}>({}));", name,
                  code.declare(object->type), object->create(code, "object", value, Storage::New));
    });
    return name;
  }

private:
  RecipePtr object;
};

template <class Composite>
RecipePtr compose(Context &context, model::TypeId type,
                  const std::vector<model::TypeId> &partTypes) {
  constexpr bool isChoice = std::is_same_v<Composite, VariantRecipe>;
  const bool isPair = isStandard(context.type(type), "pair");
  std::vector<RecipePtr> parts;
  std::vector<model::Field> fields;
  for (const model::TypeId part : partTypes) {
    parts.push_back(recipeFor(context, part));
    std::string name = std::to_string(fields.size());
    if (isChoice || isPair)
      name = isChoice ? context.type(part).spelling : fields.empty() ? "first" : "second";
    fields.push_back({name, parts.back()->shape});
  }
  const model::ShapeId shape = isChoice ? context.addChoice(fields) : context.addRecord(fields);
  return std::make_shared<Composite>(type, shape, std::move(parts));
}

} // namespace

RecipePtr sequenceRecipe(Context &context, model::TypeId type, RecipePtr element,
                         SequenceLimits limits) {
  const model::Type &holder = context.type(type);
  const bool isArray = holder.kind == model::TypeKind::Array || isStandard(holder, "array");
  if (holder.length && (!isArray || limits.maxLength == model::unboundedLength))
    limits.minLength = limits.maxLength = *holder.length;
  if (isOneOf(holder, "set unordered_set"))
    limits.uniqueness = model::Uniqueness::Elements;
  const model::ShapeId shape = context.addSequence(element->shape, std::move(limits));
  if (isArray)
    return std::make_shared<ArrayRecipe>(holder.unqualified, shape, std::move(element));
  return std::make_shared<ContainerRecipe>(holder.unqualified, shape, std::move(element));
}

RecipePtr mapRecipe(Context &context, model::TypeId type, RecipePtr key, RecipePtr value,
                    SequenceLimits limits) {
  if (!context.type(type).name.ends_with("multimap"))
    limits.uniqueness = model::Uniqueness::Keys;
  const model::ShapeId pair = context.addRecord({{"key", key->shape}, {"value", value->shape}});
  return std::make_shared<MapRecipe>(context.type(type).unqualified,
                                     context.addSequence(pair, std::move(limits)), std::move(key),
                                     std::move(value));
}

RecipePtr arrayRecipe(Context &context, model::TypeId type, model::TypeId element) {
  constexpr std::uint32_t longestFilledWhole = 64;
  const std::uint64_t length = context.type(type).length.value_or(0);
  const model::Type &held = context.type(element);
  SequenceLimits limits;
  if (length == 0 || length > longestFilledWhole ||
      (!isScalar(held) && !holdsPointer(context.program, element)))
    limits.maxLength = std::min<std::uint64_t>(length, model::unboundedLength - 1);
  return sequenceRecipe(context, type, recipeFor(context, element), limits);
}

RecipePtr wrapperRecipe(Context &context, model::TypeId id) {
  const model::Type &type = context.type(id);
  const std::string name = type.name.substr(0, type.name.find('<'));
  const bool wraps = name == "std::chrono::duration" || name == "std::chrono::time_point" ||
                     name == "std::filesystem::path";
  return wraps ? compose<TupleRecipe>(context, id, {type.members.front().type}) : nullptr;
}

RecipePtr standardRecipe(Context &context, model::TypeId id, const Hints &hints) {
  const model::Type &type = context.type(id);
  const std::vector<model::TypeId> &arguments = type.arguments;
  if (isOneOf(type,
              "basic_string basic_string_view vector deque list forward_list span set multiset "
              "unordered_set unordered_multiset stack queue priority_queue initializer_list"))
    return sequenceRecipe(context, id,
                          recipeFor(context, arguments[0], {.isElement = !type.length}));
  if (type.name == "array" && needsArguments(context.program, id) &&
      type.length <= longestBracedArray)
    return compose<TupleRecipe>(context, id, std::vector(*type.length, arguments[0]));
  if (type.name == "array")
    return arrayRecipe(context, id, arguments[0]);
  if (isOneOf(type, "map multimap unordered_map unordered_multimap")) {
    RecipePtr key = recipeFor(context, arguments[0]);
    return mapRecipe(context, id, std::move(key),
                     recipeFor(context, arguments[1], {.isElement = true}));
  }
  if (type.name == "optional")
    return optionalRecipe(context, id, recipeFor(context, arguments[0]));
  if (type.name == "variant")
    return compose<VariantRecipe>(context, id, arguments);
  if (isOneOf(type, "pair tuple"))
    return compose<TupleRecipe>(context, id, arguments);
  if (type.name == "complex")
    return compose<TupleRecipe>(context, id, {arguments[0], arguments[0]});
  if (type.name == "bitset" && type.length > 0U)
    return std::make_shared<BitsetRecipe>(
        id,
        context.addShape(model::integerShape(std::min<std::uint64_t>(*type.length, 64), false)));
  if (type.name == "atomic" && isScalar(context.type(arguments[0])))
    return std::make_shared<AtomicRecipe>(id, recipeFor(context, arguments[0]));
  // A member that is a weak_ptr points back into the structure, which a new object would not.
  if (type.name == "reference_wrapper" || (type.name == "weak_ptr" && hints.isParameter)) {
    RecipePtr object = recipeFor(context, arguments[0]);
    const model::ShapeId shape =
        type.name == "weak_ptr" ? context.addOptional(object->shape) : object->shape;
    return std::make_shared<ReferringRecipe>(id, shape, std::move(object));
  }
  if (isOneOf(type, "monostate mutex recursive_mutex shared_mutex atomic allocator error_code "
                    "locale exception integral_constant"))
    return blankRecipe(context, id);
  if (isSmartPointer(type) || type.name == "function")
    return indirectRecipe(context, id, hints);
  if (type.name.ends_with("stream"))
    return streamRecipe(context, id);
  throw unbuildable(type);
}

} // namespace rbt::emit
