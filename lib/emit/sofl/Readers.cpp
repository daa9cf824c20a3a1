
#include "Readers.h"
#include "Placements.h"
#include "Queries.h"
#include "rbt/model/Containers.h"

#include <llvm/ADT/STLExtras.h>

#include <climits>

namespace rbt::emit {
namespace {

using Reads = Reader::Kind;

/// A smart pointer or an optional cannot stand for the address of what it holds.
std::string contentOf(const model::Type &holder, const std::string &object) {
  return dereferenced(holder.kind == model::TypeKind::Pointer ? object : "&*" + object);
}

std::string readWideString(Code &code, const AbstractValue &item, const std::string &text,
                           const std::string &limit) {

  return readCollection(code, item, [&](const Visit &add) {
    const std::string index = code.fresh("i");
    code.line("long {};", index);
    code.block(fmt::format("for ({0} = 0; {0} < {1} && {2}[{0}]; ++{0})", index, limit, text),
               [&] { add(fmt::format("{}[{}]", text, index)); });
  });
}

std::string readEnumerator(const Code &code, const AbstractValue &item, const model::Shape &shape,
                           const std::string &object) {
  std::string choice;
  for (const auto &[position, enumerator] : llvm::enumerate(shape.enumerators))
    choice += fmt::format("(long long){} == {} ? {} : ", object,
                          model::integerLiteral(enumerator.value, true), position);
  const std::string clause = fmt::format("{}: {}", item.name, spec::toString(*item.type));
  return fmt::format("({}{})", choice, unbox(*item.type, mistyped(code, clause, item.place)));
}

std::string readScalar(const Code &code, const Reader &reader, const std::string &object) {
  const model::Type &held = code.type(reader.holder);
  switch (reader.item.type->kind) {
  case spec::TypeKind::Bool: return "!!(rbt_int)" + object;
  case spec::TypeKind::Real: return "(double)" + object;
  case spec::TypeKind::Enumeration:
    return readEnumerator(code, reader.item, code.shapes()[reader.shape], object);
  case spec::TypeKind::Char: return (held.bytes <= 1 ? "(unsigned char)" : "(rbt_int)") + object;
  default: return held.kind == model::TypeKind::Enum ? "(rbt_int)" + object : object;
  }
}

std::string readMask(Code &code, const Reader &reader, const std::string &object) {
  const model::Shape &element = code.shapes()[reader.shape];
  const std::string bits = code.fresh("bits");
  code.line("rbt_word {} = (rbt_word){} & {:#x};", bits, object,
            model::integerShape(CHAR_BIT * code.type(reader.holder).bytes, false).greatest);
  return readCollection(code, reader.item, [&](const Visit &add) {
    if (element.enumerators.empty())
      return forEachIndex(
          code, std::to_string(element.greatest + 1), [&](const std::string &index) {
            code.block(fmt::format("if ({} >> {} & 1)", bits, index), [&] { add(index); });
          });
    for (const auto &[position, enumerator] : llvm::enumerate(element.enumerators)) {
      const model::Word mask =
          (reader.kind == Reads::Masks ? enumerator.value : model::Word{1} << enumerator.value) &
          model::integerShape(CHAR_BIT * code.type(reader.holder).bytes, false).greatest;
      code.block(fmt::format("if (({0} & {1:#x}) == {1:#x})", bits, mask), [&] {
        add(std::to_string(position));
        code.line("{} ^= {:#x};", bits, mask);
      });
    }
    code.line("if ({})\n{};", bits,
              mistyped(code,
                       fmt::format("{} has no bit but those of {}", reader.item.name,
                                   spec::toString(*reader.item.type->element)),
                       reader.item.place));
  });
}

std::string readCString(Code &code, const AbstractValue &item, const model::Type &type,
                        const std::string &text) {
  if (code.type(type.target).bytes > 1)
    return readWideString(code, item, text,
                          type.length ? std::to_string(*type.length) : "RBT_MAX_ELEMENTS");
  if (!type.length)
    return fmt::format("rbt_of_string((const char *){})", text);
  std::string value = defineValue(code, *item.type, "text",
                                  fmt::format("rbt_string_within({}, {})", text, *type.length));
  code.line("if ({}.size == {})\n{};", value, *type.length,
            misread(code, item.name + " ends with a NUL", item.place));
  return value;
}

std::string readMap(Code &code, const Reader &reader, const std::string &object) {
  const spec::Type &type = *reader.item.type;
  return readCollection(code, reader.item, [&](const Visit &add) {
    forEachElement(code, reader.holder, object, [&](const std::string &pair) {
      const auto boxed = [&](const Reader &side, const char *member) {
        return box(*side.item.type, read(code, side, pair + member));
      };
      const std::string key = boxed(reader.parts[0], ".first");
      add(fmt::format("rbt_record({}, 2, {}, {})",
                      fieldNames(type.entry ? *type.entry : *type.element), key,
                      boxed(reader.parts[1], ".second")));
    });
  });
}

std::string readContainer(Code &code, const Reader &reader, const std::string &object) {
  const model::Container *container = containerOf(code.type(reader.holder));
  if (container && container->isMap())
    return readMap(code, reader, object);
  if (container && container->holds == model::Container::Holds::Text &&
      reader.item.type->isString() && code.type(reader.parts[0].holder).bytes == 1)
    return fmt::format("rbt_of_bytes((const char *){0}.data(), {0}.size())", object);
  return readCollection(code, reader.item, [&](const Visit &add) {
    forEachElement(code, reader.holder, object,
                   [&](const std::string &one) { add(read(code, reader.parts[0], one)); });
  });
}

std::string readNoted(Code &code, const Reader &reader, const std::string &pointer) {
  const std::string clause =
      fmt::format("the length of {}, which needs a refinement 'as array(...)',", reader.item.name);
  const std::string length = code.fresh("length");
  code.line("const long {} = rbt_noted_length({}, {});", length, pointer,
            clauseAt(code, clause, reader.item.place));
  return readCollection(code, reader.item, [&](const Visit &add) {
    forEachIndex(code, length, [&](const std::string &index) {
      add(read(code, reader.parts[0], elementAt(code, reader.holder, pointer, index)));
    });
  });
}

void writeReader(Code &code, const RecordLayout &layout) {
  const std::string self = code.fresh("self");
  code.line("{} = ({})rbt_object;", code.declarePointer(layout.holder, self),
            code.declarePointer(layout.holder));
  const auto readValue = [&] { return read(code, *layout.value, {.object = dereferenced(self)}); };
  if (!layout.isRecursive) {
    code.line("return {};", readValue());
    return;
  }
  const std::string result =
      readIf(code, *layout.item.type, "++rbt_nesting < RBT_MAX_NESTING && rbt_was_read()",
             misread(code, spec::toString(*layout.item.type) + " does not contain itself",
                     layout.item.place),
             readValue);
  code.line("--rbt_nesting;");
  code.line("return {};", result);
}

std::string readRecord(Code &outer, const RecordLayout &layout, const std::string &object) {
  if (outer.type(layout.holder).spelling.empty())
    return read(outer, *layout.value, {.object = object});
  const std::string head = fmt::format("static {} {}(const volatile void *rbt_object)",
                                       representation(*layout.item.type), layout.reader);
  if (layout.isRecursive && outer.files.isFirst(outer.source, head))
    outer.files.add(outer.source, "\n" + head + ";\n");
  defineOnce(outer.files, outer.source, layout.reader, [&](Code &code) {
    writeReader(code, layout);
    return head;
  });
  return fmt::format("{}({})", layout.reader, outer.addressOf(object));
}

} // namespace

std::string read(Code &code, const Reader &reader, const std::string &object) {
  const AbstractValue &item = reader.item;
  const model::Type &holder = code.type(reader.holder);
  const auto boxedPart = [&](const std::string &part) {
    return box(*reader.parts[0].item.type, read(code, reader.parts[0], part));
  };
  switch (reader.kind) {
  case Reads::Scalar: return readScalar(code, reader, object);
  case Reads::CString: return readCString(code, item, holder, object);
  case Reads::Record: return readRecord(code, *reader.record, object);
  case Reads::Handle: return handleOf(code, reader.holder, object);
  case Reads::Masks:
  case Reads::BitPositions: return readMask(code, reader, object);
  case Reads::Given: return boxedPart(object);
  case Reads::Container: return readContainer(code, reader, object);
  case Reads::NotedBuffer: return readNoted(code, reader, object);
  case Reads::Pointee: return read(code, reader.parts[0], contentOf(holder, object));
  case Reads::NotNull:
    return readIf(
        code, *item.type, object,
        mistyped(code,
                 fmt::format("{}: {}, which cannot be null", item.name, spec::toString(*item.type)),
                 item.place),
        [&] { return read(code, reader.parts[0], object); });
  case Reads::Optional: break;
  }
  return readIf(code, *item.type, object, "rbt_nil()", [&] {
    return boxedPart(isStandard(holder, "optional") ? contentOf(holder, object) : object);
  });
}

std::string readCollection(Code &code, const AbstractValue &collection,
                           const std::function<void(const Visit &)> &walk, bool mustAscend) {
  const spec::Type &type = *collection.type;
  const bool isMap = type.is(spec::TypeKind::Map);
  std::string items = defineValue(code, type, "items", "rbt_new_sequence(0)");
  walk([&](const std::string &value) {
    code.line("rbt_append{}(&{}, {});", isMap ? "_pair" : "", items,
              box(isMap ? *type.entry : *type.element, value));
  });
  if (type.is(spec::TypeKind::Sequence))
    return type.isString() ? "rbt_into_string(" + items + ")" : items;
  const std::string_view what = isMap ? "keys" : "elements";
  if (mustAscend)
    code.line("if (!rbt_ascends({}, {}))\n{};", items, isMap ? 2 : 1,
              misread(code,
                      fmt::format("the {} of {} ascend from left to right", what, collection.name),
                      collection.place));
  std::string made = defineValue(code, type, isMap ? "map" : "set",
                                 fmt::format("rbt_into_{}({})", isMap ? "map" : "set", items));
  code.line("if (!rbt_has_all({}, {}))\n{};", made, items,
            misread(code, fmt::format("the {} of {} all differ", what, collection.name),
                    collection.place));
  return made;
}

} // namespace rbt::emit
