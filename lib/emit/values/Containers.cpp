// Arrays, and the standard library's strings, containers and vocabulary types.

#include "rbt/model/Containers.h"
#include "Holder.h"

namespace rbt::emit {
namespace {

using Filling = model::Container::Filling;

std::string movedValue(Code &code, const Recipe &recipe, std::string_view hint, Datum datum) {
  return code.moved(recipe.type, define(code, recipe, hint, datum));
}

struct ArrayHolder : Holds<hold::Array> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    const model::Type &array = code.type(type);
    const bool isBuiltIn = array.kind == model::TypeKind::Array;
    if (isBuiltIn && isText(code.type(element->type)) && value.items.size() < array.length)
      return Literal{model::stringLiteral(bytesOf(value)), false};
    if (value.items.empty())
      return Literal{code.isCxx() ? "{}" : "{0}", false};
    const auto list = listLiteral(code, *element, value);
    return list ? std::optional(Literal{isBuiltIn ? *list : "{" + *list + "}", false})
                : std::nullopt;
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const std::string length = datum.length(code);
    // A global or a member with an initialiser may hold a longer string.
    if (code.type(element->type).kind == model::TypeKind::Character && code.type(type).length > 0U)
      code.line("rbt_zero(&{0}, sizeof {0});", place);
    fillElements(code, *element, place, length, datum);
  }
};

struct ContainerHolder : Holds<hold::Container> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    const model::Container &container = *containerOf(code.type(type));
    if (container.holds == model::Container::Holds::Text && isText(code.type(element->type))) {
      const std::string bytes = bytesOf(value);
      if (bytes.find('\0') == std::string::npos)
        return Literal{model::stringLiteral(bytes)};
      return Literal{
          fmt::format("{}({}, {})", code.declare(type), model::stringLiteral(bytes), bytes.size())};
    }
    if (container.filling == Filling::View || container.filling == Filling::Adapted)
      return std::nullopt;
    const auto list = listLiteral(code, *element, value);
    return list ? std::optional(Literal{*list, false}) : std::nullopt;
  }

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    const model::Container &container = *containerOf(code.type(type));
    const std::string length = datum.length(code);
    if (container.filling == Filling::View) {
      const std::string elements = allocate(code, element->type, "elements", length, Storage::Test);
      fillElements(code, *element, elements, length, datum);
      std::string name = code.fresh(hint);
      code.line("{}({}, (__SIZE_TYPE__){});", code.declare(type, name), elements, length);
      return name;
    }
    std::string name = defineEmpty(code, type, hint);
    if (container.filling == Filling::Resized && isScalar(code.type(element->type))) {
      code.line("{}.resize({});", name, length);
      fillElements(code, *element, name, length, datum);
      return name;
    }
    datum.forEach(code, length, [&](const std::string &, Datum item) {
      code.line("{}.{}({});", name, container.adder, movedValue(code, *element, "element", item));
    });
    if (container.filling == Filling::Prepended)
      code.line("{}.reverse();", name);
    return name;
  }
};

struct MapHolder : Holds<hold::Map> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    std::vector<std::string> pairs;
    for (const model::Value &pair : value.items) {
      const auto first = literalOf(code, *key, pair.items[0]);
      const auto second = literalOf(code, *mapped, pair.items[1]);
      if (!first || !second)
        return std::nullopt;
      pairs.push_back(model::bracedList({first->text, second->text}));
    }
    return Literal{model::bracedList(pairs), false};
  }

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::string name = defineEmpty(code, type, hint);
    datum.forEach(code, datum.length(code), [&](const std::string &, Datum pair) {
      const std::string first = movedValue(code, *key, "key", pair.next());
      const std::string second = movedValue(code, *mapped, "value", pair.next());
      code.line("{}.{}({}, {});", name, containerOf(code.type(type))->adder, first, second);
    });
    return name;
  }
};

struct TupleHolder : Holds<hold::Tuple> {
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::vector<std::string> values;
    values.reserve(parts.size());
    for (const RecipePtr part : parts)
      values.push_back(movedValue(code, *part, std::string(hint) + "_part", datum.next()));
    std::string name = code.fresh(hint);
    code.line("{}{};", code.declare(type, name), model::bracedList(values));
    return name;
  }
};

struct VariantHolder : Holds<hold::Variant> {
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if (!needsArguments(code.program(), type))
      return Holder::defineFrom(code, hint, datum);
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
};

struct AtomicHolder : Holds<hold::Atomic> {
  using Holds::Holds;

  std::string createFrom(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    std::string pointer = allocate(code, type, hint, "", storage);
    fill(code, recipe, dereferenced(pointer), datum);
    return pointer;
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    code.line("{} = {};", place, define(code, *value, "value", datum));
  }
};

struct ReferringHolder : Holds<hold::Referring> {
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if (code.type(type).name == "reference_wrapper") {
      const std::string referred = defineLasting(code, *object, "object", datum);
      std::string name = code.fresh(hint);
      code.line("{} = {};", code.declare(type, name), referred);
      return name;
    }
    std::string name = defineEmpty(code, type, hint);
    datum.choose(code, 2, [&](std::size_t isAlive, Datum value) {
      if (isAlive)
        code.line("{} = *rbt_delete_later(new std::shared_ptr<{}>({}));", name,
                  code.declare(object->type), create(code, *object, "object", value, Storage::New));
    });
    return name;
  }
};

} // namespace

HolderPtr containerHolder(const Recipe &recipe) {
  return holderAmong<ArrayHolder, ContainerHolder, MapHolder, TupleHolder, VariantHolder,
                     AtomicHolder, ReferringHolder>(recipe);
}

} // namespace rbt::emit
