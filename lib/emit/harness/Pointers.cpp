// Recipes for C strings, buffers, and pointers to one object or none.
#include "Literals.h"
#include "Recipes.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::emit {
namespace {

using model::TypeKind;

/// The greater of `length + extra` and `least`, as a number when both are numbers.
std::string roomFor(const std::string &length, std::uint32_t extra, const std::string &least) {
  std::uint64_t known = 0;
  std::uint64_t leastKnown = 0;
  const bool isKnown = !llvm::StringRef(length).getAsInteger(10, known);
  if (isKnown && (least.empty() || !llvm::StringRef(least).getAsInteger(10, leastKnown)))
    return std::to_string(std::max(known + extra, leastKnown));
  std::string own = isKnown ? std::to_string(known + extra)
                    : extra ? fmt::format("({} + {})", length, extra)
                            : length;
  return least.empty() ? own : fmt::format("rbt_greater({}, {})", own, least);
}

class ElementsRecipe : public BufferRecipe {
public:
  ElementsRecipe(const model::ShapeTable &shapes, model::TypeId type, model::ShapeId shape,
                 RecipePtr element, Storage storage, std::uint32_t zeroesAfter)
      : BufferRecipe(type, shape), shapes(shapes), element(std::move(element)), storage(storage),
        zeroesAfter(zeroesAfter) {}

  Buffer defineBuffer(Code &code, std::string_view hint, Datum datum,
                      const Room &wanted) const override {
    const std::string length = datum.length(code);
    const std::string &leastRoom = wanted.least;
    std::string room = roomFor(length, zeroesAfter, leastRoom);
    if (!wanted.spare.empty())
      room = fmt::format("rbt_greater({}, {} + {})", room, length, wanted.spare);
    if (wanted.timesLength > 1)
      room += fmt::format(" * {}", wanted.timesLength);
    if (const auto initialiser = arrayInitialiser(code, datum, room)) {
      const std::string name = code.fresh(hint);
      code.line("{} = {};", code.declare(element->type, fmt::format("{}[{}]", name, room)),
                *initialiser);
      return {name, length};
    }
    const std::string name = allocate(code, element->type, hint, room, storage);
    fillElements(code, *element, name, length, datum);
    if (!leastRoom.empty() && holdsPointer(code.files.program, element->type))
      pad(code, name, length, leastRoom);
    return {name, length};
  }

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    const model::Type &character = code.type(code.type(type).target);
    if (isText(character) && character.isConst && zeroesAfter == 1 && storage == Storage::Test)
      return Literal{stringLiteral(bytesOf(value))};
    const bool isFreed = storage == Storage::Heap && (!code.isCxx() || code.files.callsFree());
    if (isText(character) && zeroesAfter == 1 && isFreed && !llvm::is_contained(bytesOf(value), 0))
      return Literal{fmt::format("rbt_heap_string({})", stringLiteral(bytesOf(value)))};
    return std::nullopt;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return defineBuffer(code, hint, datum, {}).pointer;
  }

private:
  /// A zeroed element would hold null pointers, which the code need not expect.
  void pad(Code &code, const std::string &array, const std::string &from,
           const std::string &to) const {
    const model::Value simplest = model::simplestValue(shapes, element->shape);
    const std::string index = code.fresh("index");
    code.line("__SIZE_TYPE__ {};", index);
    code.block(fmt::format("for ({0} = {1}; {0} < {2}; ++{0})", index, from, to),
               [&] { element->fill(code, fmt::format("{}[{}]", array, index), Datum(simplest)); });
  }

  /// A test can often hold the elements in an array of its own, which reads best.
  std::optional<std::string> arrayInitialiser(Code &code, Datum datum,
                                              const std::string &room) const {
    if (!datum.value() || !code.localsLast() || storage != Storage::Test || room == "0" ||
        !llvm::all_of(room, isdigit))
      return std::nullopt;
    if (isText(code.type(element->type)) && zeroesAfter)
      return stringLiteral(bytesOf(*datum.value()));
    if (datum.value()->items.empty())
      return code.isCxx() ? "{}" : "{0}";
    return listLiteral(code, *element, *datum.value());
  }

  const model::ShapeTable &shapes;
  RecipePtr element;
  Storage storage;
  std::uint32_t zeroesAfter;
};

class PointerRecipe : public Recipe {
public:
  PointerRecipe(model::TypeId type, RecipePtr pointee, Storage storage)
      : Recipe(type, pointee->shape), pointee(std::move(pointee)), storage(storage) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    const bool isSmart = isSmartPointer(code.type(type));
    // The arena is the safer home for what the code may overrun.
    const bool isLocal = !isSmart && storage == Storage::Test && code.localsLast() &&
                         !flexibleMemberOf(code.files.program, code.type(pointee->type)) &&
                         (code.exporting() || !isPlainData(code.type(pointee->type)));
    if (!isLocal && !isSmart)
      return pointee->create(code, hint, datum, storage);
    const std::string valueHint = std::string(hint) + "_value";
    const std::string address = isLocal ? code.addressOf(pointee->define(code, valueHint, datum))
                                        : pointee->create(code, valueHint, datum, Storage::New);
    std::string name = code.fresh(hint);
    code.line("{}{};", code.declare(type, name), isSmart ? "(" + address + ")" : " = " + address);
    return name;
  }

private:
  RecipePtr pointee;
  Storage storage;
};

class OptionalRecipe : public Recipe {
public:
  OptionalRecipe(model::TypeId type, model::ShapeId shape, RecipePtr present)
      : Recipe(type, shape), present(std::move(present)) {}

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    const bool isOptional = isStandard(code.type(type), "optional");
    if (isSmartPointer(code.type(type)))
      return std::nullopt;
    if (!value.word)
      return Literal{isOptional ? "std::nullopt" : std::string(code.null())};
    const auto inner = present->literal(code, value.items[0]);
    return inner && inner->isExpression ? inner : std::nullopt;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if (datum.value() && datum.value()->word && !isStandard(code.type(type), "optional"))
      return present->define(code, hint, Datum(datum.value()->items[0]));
    return Recipe::defineFrom(code, hint, datum);
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const bool isOptional = isStandard(code.type(type), "optional");
    datum.choose(code, 2, [&](std::size_t isPresent, Datum value) {
      if (!isPresent)
        code.line("{} = {};", place, isOptional ? "std::nullopt" : code.null());
      else if (isOptional)
        code.line("{}.emplace({});", place,
                  code.moved(present->type, present->define(code, "value", value)));
      else
        present->fill(code, place, value);
    });
  }

private:
  RecipePtr present;
};

} // namespace

std::string bytesOf(const model::Value &sequence) {
  std::string bytes;
  for (const model::Value &item : sequence.items)
    bytes += static_cast<char>(item.word);
  return bytes;
}

std::optional<std::string> listLiteral(Code &code, const Recipe &element,
                                       const model::Value &sequence) {
  std::vector<std::string> items;
  for (const model::Value &item : sequence.items) {
    const auto literal = element.literal(code, item);
    if (!literal)
      return std::nullopt;
    items.push_back(literal->text);
  }
  return bracedList(items);
}

void fillElements(Code &code, const Recipe &element, const std::string &array,
                  const std::string &length, Datum datum) {
  if (datum.value() && isByte(code.type(element.type))) {
    if (!datum.value()->items.empty())
      code.line("rbt_copy(&{}[0], {}, {});", array, stringLiteral(bytesOf(*datum.value())), length);
    return;
  }
  datum.forEach(code, length, [&](const std::string &index, Datum item) {
    element.fill(code, fmt::format("{}[{}]", array, index), item);
  });
}

RecipePtr stringCharacterRecipe(Context &context, model::TypeId type) {
  constexpr model::Word lastCodePoint = 0x10FFFF;
  const auto bits = static_cast<std::uint32_t>(8 * context.type(type).bytes);
  model::Shape shape = model::integerShape(bits, false);
  shape.kind = model::ShapeKind::Character;
  shape.least = 1;
  shape.greatest = std::min(shape.greatest, lastCodePoint);
  return scalarRecipe(context, type, shape);
}

RecipePtr cStringRecipe(Context &context, model::TypeId type, SequenceLimits limits,
                        Storage storage) {
  const model::Type &holder = context.type(type);
  RecipePtr character = stringCharacterRecipe(context, holder.target);
  if (holder.kind != TypeKind::Array)
    return bufferRecipe(context, type, std::move(character), std::move(limits), storage, 1);
  const std::uint64_t room =
      std::clamp<std::uint64_t>(holder.length.value_or(1), 1, model::unboundedLength);
  limits.maxLength = std::min<std::uint64_t>(limits.maxLength, room - 1);
  return sequenceRecipe(context, type, std::move(character), std::move(limits));
}

std::shared_ptr<const BufferRecipe> bufferRecipe(Context &context, model::TypeId pointer,
                                                 RecipePtr element, SequenceLimits limits,
                                                 Storage storage, std::uint32_t zeroesAfter) {
  const model::Type &held = context.type(element->type);
  if (!held.isDefaultConstructible || held.isAbstract)
    throw Unsupported(fmt::format("an array of {} needs a default constructor; add one, or test a "
                                  "function that takes a container",
                                  held.spelling));
  const model::ShapeId shape = context.addSequence(element->shape, std::move(limits));
  return std::make_shared<ElementsRecipe>(context.shapes, context.type(pointer).unqualified, shape,
                                          std::move(element), storage, zeroesAfter);
}

std::string defineRoom(Code &code, model::TypeId pointer, std::string_view hint,
                       const std::string &count, Storage storage) {
  return allocate(code, code.type(code.type(pointer).target).unqualified, hint, count, storage);
}

RecipePtr pointerRecipe(Context &context, model::TypeId pointer, RecipePtr pointee,
                        Storage storage) {
  return std::make_shared<PointerRecipe>(context.type(pointer).unqualified, std::move(pointee),
                                         storage);
}

RecipePtr optionalRecipe(Context &context, model::TypeId type, RecipePtr present) {
  const model::ShapeId shape = context.addOptional(present->shape);
  return std::make_shared<OptionalRecipe>(context.type(type).unqualified, shape,
                                          std::move(present));
}

} // namespace rbt::emit
