// The default bindings: strings, containers, pointers and optional values.
#include "Layout.h"

#include "../../harness/Recipes.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {
namespace {

using Mappings = std::vector<spec::Mapping>;

bool isStandardAmong(const model::Type &type, llvm::StringRef names) {
  return type.kind == model::TypeKind::Standard &&
         llvm::is_contained(llvm::split(names, ' '), type.name);
}

bool isStandardMap(const model::Type &type) { return isStandardAmong(type, "map unordered_map"); }

unsigned rankOf(const spec::Type &type) {
  if (type.is(spec::TypeKind::Optional))
    return rankOf(*type.element);
  return type.isCollection() ? 1 + rankOf(*type.element) : 0;
}

unsigned rankOf(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  if (type.kind == model::TypeKind::Pointer)
    return 1 + rankOf(program, type.target);
  if (isStandardMap(type))
    return 1 + rankOf(program, type.arguments[1]);
  const auto element = elementOf(program, id);
  return element ? 1 + rankOf(program, *element) : 0;
}

/// A smart pointer or an optional cannot stand for the address of what it holds.
std::string contentOf(const model::Type &holder, const std::string &object) {
  return dereferenced(holder.kind == model::TypeKind::Pointer ? object : "&*" + object);
}

/// A row of a table, such as a board, that is declared `seq of char` and not `string`.
bool isRowOfCharacters(const Item &item, const model::Type &holder) {
  const spec::Type *type = item.type;
  while (type->renames && type->name != "string")
    type = type->renames;
  return item.isRow && holder.kind == model::TypeKind::Array && type->name != "string";
}

std::string notNullClause(const Item &item) {
  return fmt::format("{}: {}, which cannot be null", item.name, spec::toString(*item.type));
}

/// Reads through a pointer that must not be null.
Layout notNull(const Item &item, Layout layout) {
  layout.read = [item, read = layout.read](Code &code, const std::string &pointer) {
    return readIf(code, *item.type, pointer, mistyped(notNullClause(item), item.place),
                  [&] { return read(code, pointer); });
  };
  return layout;
}

std::string readWideString(Code &code, const Item &item, const std::string &text,
                           const std::string &limit) {
  const Item character = item.part("character", spec::charType());
  return readCollection(code, item, character, [&](const Visit &add) {
    const std::string index = code.fresh("i");
    code.line("long {};", index);
    code.block(fmt::format("for ({0} = 0; {0} < {1} && {2}[{0}]; ++{0})", index, limit, text),
               [&] { add(fmt::format("{}[{}]", text, index)); });
  });
}

Layout cStringLayout(Binder &binder, const Item &item, model::TypeId holder) {
  const model::Type &type = binder.type(holder);
  const bool isWide = binder.type(type.target).bytes > 1;
  const auto read = [item, &type, isWide](Code &code, const std::string &text) {
    if (isWide)
      return readWideString(code, item, text,
                            type.length ? std::to_string(*type.length) : "RBT_MAX_ELEMENTS");
    if (!type.length)
      return fmt::format("rbt_of_string((const char *){})", text);
    std::string value = defineValue(code, *item.type, "text",
                                    fmt::format("rbt_string_within({}, {})", text, *type.length));
    code.line("if ({}.size == {})\n{};", value, *type.length,
              misread(item.name + " ends with a NUL", item.place));
    return value;
  };
  return {cStringRecipe(binder.context, holder, {}, item.storage), read};
}

Layout givenLayout(Binder &binder, const Item &item, model::TypeId holder) {
  const model::Type &type = binder.type(holder);
  const bool isString = isCString(binder.program, *spec::stringType(), holder) ||
                        isStandardAmong(type, "basic_string basic_string_view");
  if (!isString && !isScalar(type))
    refuseBinding(binder, item, holder);
  binder.noteGiven(*item.type, isString, item.place);
  Item natural = item;
  natural.type = isString                             ? spec::stringType()
                 : type.kind == model::TypeKind::Real ? spec::doubleType()
                                                      : spec::intType();
  Layout layout = layoutOf(binder, natural, holder);
  layout.read = [natural, read = layout.read](Code &code, const std::string &object) {
    return box(*natural.type, read(code, object));
  };
  return layout;
}

Layout containerLayout(Binder &binder, const Item &item, model::TypeId holder,
                       const Mappings &mappings) {
  const model::Type &type = binder.type(holder);
  const bool isSet = isStandardAmong(type, "set unordered_set");
  if ((isSet && !item.type->is(spec::TypeKind::Set)) ||
      (type.kind == model::TypeKind::Array && !type.length))
    refuseBinding(binder, item, holder);
  const model::TypeId held = *elementOf(binder.program, holder);
  Item entry = entryOf(binder, item);
  entry.isRow = true;
  const Layout element = layoutOf(binder, entry, held, mappings);
  const bool isBytes = item.type->isString() && type.name.starts_with("basic_string") &&
                       binder.type(held).bytes == 1;
  const auto read = [=](Code &code, const std::string &object) {
    if (isBytes)
      return fmt::format("rbt_of_bytes((const char *){0}.data(), {0}.size())", object);
    return readCollection(code, item, entry, [&](const Visit &add) {
      forEachElement(code, holder, object,
                     [&](const std::string &one) { add(element.read(code, one)); });
    });
  };
  return {sequenceRecipe(binder.context, holder, element.recipe,
                         {.uniqueness = uniquenessOf(*item.type)}),
          read, element.references};
}

/// The mappings of a standard map's entry, as its key or its value sees them.
Mappings mappingsOfSide(const Mappings &mappings, spec::Source::Kind side) {
  Mappings own;
  for (const spec::Mapping &mapping : mappings) {
    const bool isOnKey = mapping.source.kind == spec::Source::Kind::Key;
    if (isOnKey != (side == spec::Source::Kind::Key))
      continue;
    if (mapping.source.kind == side && mapping.source.fields.empty() &&
        (mapping.target.text == "first" || mapping.target.text == "second"))
      return mapping.parts;
    own.push_back(mapping);
  }
  return own;
}

Layout mapLayout(Binder &binder, const Item &item, model::TypeId holder, const Mappings &mappings) {
  const model::Type &type = binder.type(holder);
  const auto side = [&](spec::Source::Kind kind, const spec::Type *held, model::TypeId in) {
    Item part = item.part(item.name, held);
    part.isAnonymous = true;
    return layoutOf(binder, part, in, binder.keep(mappingsOfSide(mappings, kind)));
  };
  const Layout key = side(spec::Source::Kind::Key, item.type->key, type.arguments[0]);
  const Layout value = side(spec::Source::Kind::Value, item.type->element, type.arguments[1]);
  const auto read = [=](Code &code, const std::string &object) {
    const std::string items = defineValue(code, *item.type, "items", "rbt_new_sequence(0)");
    forEachElement(code, holder, object, [&](const std::string &pair) {
      code.line("rbt_append(&{}, {});", items,
                box(*item.type->key, key.read(code, pair + ".first")));
      code.line("rbt_append(&{}, {});", items,
                box(*item.type->element, value.read(code, pair + ".second")));
    });
    return fmt::format("rbt_into_map({})", items);
  };
  Layout layout{mapRecipe(binder.context, holder, key.recipe, value.recipe), read, key.references};
  llvm::append_range(layout.references, value.references);
  return layout;
}

/// Elements whose number nothing in the program holds.
class NotedBufferRecipe : public Recipe {
public:
  explicit NotedBufferRecipe(std::shared_ptr<const BufferRecipe> buffer)
      : Recipe(buffer->type, buffer->shape), buffer(std::move(buffer)) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    const BufferRecipe::Buffer made = buffer->defineBuffer(code, hint, datum);
    code.line("rbt_note_length({}, {});", made.pointer, made.length);
    return made.pointer;
  }

private:
  std::shared_ptr<const BufferRecipe> buffer;
};

Layout bufferLayout(Binder &binder, const Item &item, model::TypeId holder,
                    const Mappings &mappings) {
  const model::TypeId held = binder.type(holder).target;
  const Item entry = entryOf(binder, item);
  const Layout element = layoutOf(binder, entry, held, mappings);
  const std::string clause =
      fmt::format("the length of {}, which needs a refinement 'as array(...)',", item.name);
  const auto read = [=](Code &code, const std::string &pointer) {
    const std::string length = code.fresh("length");
    code.line("const long {} = rbt_noted_length({}, {});", length, pointer,
              clauseAt(clause, item.place));
    return readCollection(code, item, entry, [&](const Visit &add) {
      forEachIndex(code, length, [&](const std::string &index) {
        add(element.read(code, elementAt(code, holder, pointer, index)));
      });
    });
  };
  SequenceLimits limits{.uniqueness = uniquenessOf(*item.type)};
  // A parameter that is declared `a[3]`, or used so, has that length.
  if (const std::uint64_t fixed = item.use.leastLength;
      fixed > 1 && fixed < model::unboundedLength && item.use.bounds.empty())
    limits.minLength = limits.maxLength = fixed;
  return {std::make_shared<NotedBufferRecipe>(
              bufferRecipe(binder.context, holder, element.recipe, limits, item.storage)),
          read, element.references};
}

/// What a pointer holds when it is not null.
Layout pointerLayout(Binder &binder, const Item &item, model::TypeId holder,
                     const Mappings &mappings) {
  if (isCString(binder.program, *item.type, holder))
    return cStringLayout(binder, item, holder);
  if (pointsToElements(binder.program, *item.type, holder, item.use))
    return bufferLayout(binder, item, holder, mappings);
  Item target = item.part(item.name, item.type);
  target.isAnonymous = item.isAnonymous;
  Layout layout = layoutOf(binder, target, *pointeeOf(binder.program, holder), mappings);
  layout.recipe = pointerRecipe(binder.context, holder, layout.recipe, item.storage);
  layout.read = [holder, read = layout.read](Code &code, const std::string &pointer) {
    return read(code, contentOf(code.type(holder), pointer));
  };
  return layout;
}

Layout optionalLayout(Binder &binder, const Item &item, model::TypeId holder,
                      const Mappings &mappings) {
  const model::Type &type = binder.type(holder);
  const bool isOptional = isStandard(type, "optional");
  if (!isOptional && !pointeeOf(binder.program, holder))
    refuseBinding(binder, item, holder);
  Item present = item;
  present.type = item.type->element;
  const bool isWhole =
      present.type->is(spec::TypeKind::Given) || binder.specification.mappingOf(*present.type);
  Layout layout = isOptional ? layoutOf(binder, present, type.arguments[0], mappings)
                  : isWhole  ? layoutOf(binder, present, holder, mappings)
                             : pointerLayout(binder, present, holder, mappings);
  layout.recipe = optionalRecipe(binder.context, holder, layout.recipe);
  layout.read = [=, read = layout.read](Code &code, const std::string &object) {
    return readIf(code, *item.type, object, "rbt_nil()", [&] {
      return box(*present.type,
                 read(code, isOptional ? contentOf(code.type(holder), object) : object));
    });
  };
  return layout;
}

} // namespace

Item Item::part(std::string partName, const spec::Type *partType) const {
  return {.name = std::move(partName),
          .type = partType,
          .place = place,
          .storage = isWritable ? Storage::Heap : storage,
          .isWritable = isWritable};
}

Layout layoutOf(Binder &binder, const Item &item, model::TypeId qualified,
                const Mappings &mappings) {
  using spec::TypeKind;
  const model::TypeId holder = valueType(binder.program, qualified);
  const model::Type &type = binder.type(holder);
  const bool isPointer = pointeeOf(binder.program, holder).has_value();
  if (mappings.empty() && !item.isRefined && binder.specification.mappingOf(*item.type))
    return refinedLayout(binder, item, holder);
  if (type.kind == model::TypeKind::Record || isStandard(type, "pair")) {
    if (item.type->is(TypeKind::Record) || !mappings.empty())
      return membersLayout(binder, item, holder, mappings);
    refuseBinding(binder, item, holder);
  }
  if (item.type->is(TypeKind::Optional))
    return optionalLayout(binder, item, holder, mappings);
  if (item.type->is(TypeKind::Given) &&
      (!isPointer || isCString(binder.program, *spec::stringType(), holder)))
    return givenLayout(binder, item, holder);
  if (isPointer) {
    const bool mayBeNull = !isCString(binder.program, *item.type, holder) &&
                           pointsToElements(binder.program, *item.type, holder, item.use);
    Layout layout = pointerLayout(binder, item, holder, mappings);
    return mayBeNull ? layout : notNull(item, std::move(layout));
  }
  if (isCString(binder.program, *item.type, holder) && !isRowOfCharacters(item, type))
    return cStringLayout(binder, item, holder);
  if (item.type->is(TypeKind::Map) && isStandardMap(type))
    return mapLayout(binder, item, holder, mappings);
  if (item.type->isCollection() && elementOf(binder.program, holder))
    return containerLayout(binder, item, holder, mappings);
  if (auto layout = scalarLayout(binder, item, holder))
    return *layout;
  refuseBinding(binder, item, holder);
}

bool pointsToElements(const model::Program &program, const spec::Type &type, model::TypeId pointer,
                      const model::PointerUse &use) {
  const model::Type &holder = program.types[pointer];
  return type.isCollection() && holder.kind == model::TypeKind::Pointer &&
         (use.indexed || rankOf(program, holder.target) < rankOf(type));
}

bool isCString(const model::Program &program, const spec::Type &type, model::TypeId holder) {
  const model::Type &text = program.types[holder];
  if (!type.isString() ||
      (text.kind != model::TypeKind::Pointer && text.kind != model::TypeKind::Array))
    return false;
  const model::Type &character = program.types[text.target];
  return character.kind == model::TypeKind::Character ||
         (character.kind == model::TypeKind::Integer && character.bytes == 1);
}

std::optional<model::TypeId> elementOf(const model::Program &program, model::TypeId container) {
  const model::Type &type = program.types[container];
  if (type.kind == model::TypeKind::Array)
    return type.target;
  if (isStandardAmong(type, "vector array span deque list forward_list set unordered_set "
                            "basic_string basic_string_view queue stack multiset"))
    return type.arguments[0];
  return std::nullopt;
}

void forEachIndex(Code &code, const std::string &count, const Visit &visit) {
  const std::string index = code.fresh("i");
  code.line("long {};", index);
  code.block(fmt::format("for ({0} = 0; {0} < {1}; ++{0})", index, count), [&] { visit(index); });
}

std::string elementAt(const Code &code, model::TypeId array, const std::string &object,
                      const std::string &index) {
  const bool isVoid = pointsToVoid(code.files.program, array);
  return fmt::format("{}[{}]", isVoid ? "((unsigned char *)" + object + ")" : object, index);
}

void forEachElement(Code &code, model::TypeId container, const std::string &object,
                    const Visit &visit) {
  const model::Type &type = code.type(container);
  if (type.kind == model::TypeKind::Array) {
    forEachIndex(code, std::to_string(*type.length), [&](const std::string &index) {
      visit(elementAt(code, container, object, index));
    });
    return;
  }
  const std::string element = code.fresh("element");
  // The standard gives an adaptor its container as the protected member `c`.
  code.block(fmt::format("for (const auto &{} : {}{})", element, object,
                         isStandardAmong(type, "queue stack") ? ".c" : ""),
             [&] { visit(element); });
}

Item entryOf(Binder &binder, const Item &collection) {
  const spec::Type &type = *collection.type;
  Item entry = collection.part("an element of " + collection.name,
                               type.is(spec::TypeKind::Map) ? binder.entryOf(type) : type.element);
  entry.isAnonymous = true;
  return entry;
}

model::Uniqueness uniquenessOf(const spec::Type &collection) {
  return collection.is(spec::TypeKind::Map)   ? model::Uniqueness::Keys
         : collection.is(spec::TypeKind::Set) ? model::Uniqueness::Elements
                                              : model::Uniqueness::None;
}

std::string readCollection(Code &code, const Item &collection, const Item &entry,
                           const std::function<void(const Visit &)> &walk, bool mustAscend) {
  const spec::Type &type = *collection.type;
  const bool isMap = type.is(spec::TypeKind::Map);
  std::string items = defineValue(code, type, "items", "rbt_new_sequence(0)");
  walk([&](const std::string &value) {
    code.line("rbt_append{}(&{}, {});", isMap ? "_pair" : "", items, box(*entry.type, value));
  });
  if (type.is(spec::TypeKind::Sequence))
    return type.isString() ? "rbt_into_string(" + items + ")" : items;
  const std::string_view what = isMap ? "keys" : "elements";
  if (mustAscend)
    code.line("if (!rbt_ascends({}, {}))\n{};", items, isMap ? 2 : 1,
              misread(fmt::format("the {} of {} ascend from left to right", what, collection.name),
                      collection.place));
  std::string made = defineValue(code, type, isMap ? "map" : "set",
                                 fmt::format("rbt_into_{}({})", isMap ? "map" : "set", items));
  code.line(
      "if (!rbt_has_all({}, {}))\n{};", made, items,
      misread(fmt::format("the {} of {} all differ", what, collection.name), collection.place));
  return made;
}

void refuseBinding(const Binder &binder, const Item &item, model::TypeId holder) {
  const model::Type &type = binder.type(holder);
  const bool needsLayout = item.type->isCollection() && type.kind == model::TypeKind::Record;
  binder.refuse(item.place, "cannot-bind",
                fmt::format("cannot bind {}, of type {}, to the program's type '{}'{}",
                            item.isAnonymous ? item.name : "'" + item.name + "'",
                            spec::toString(*item.type), shown(type),
                            needsLayout ? "; say how it is laid out in a 'refine' block" : ""));
}

} // namespace rbt::emit::binding
