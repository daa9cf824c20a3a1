// C strings, buffers, and pointers to one object or none.

#include "Holder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::emit {
namespace {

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

/// Shows the memory to the ACSL contract that knows it by that name, if there is one.
void view(Code &code, const std::string &name, model::TypeId element, const std::string &pointer,
          const std::string &count) {
  if (!name.empty())
    code.line("rbt_view_object({}, {}, {}, {});", model::stringLiteral(name), pointer, count,
              std::max<std::uint64_t>(code.type(element).bytes, 1));
}

class BufferHolder : public Holds<hold::Buffer> {
public:
  using Holds::Holds;

  BuiltBuffer defineWithRoom(Code &code, std::string_view hint, Datum datum,
                             const Room &wanted) const {
    BuiltBuffer buffer{.length = datum.length(code)};
    std::string room = roomFor(buffer.length, zeroesAfter, wanted.least);
    if (!wanted.spare.empty())
      room = fmt::format("rbt_greater({}, {} + {})", room, buffer.length, wanted.spare);
    if (wanted.timesLength > 1)
      room += fmt::format(" * {}", wanted.timesLength);
    if (const auto initialiser = arrayInitialiser(code, datum, room)) {
      buffer.pointer = code.fresh(hint);
      code.line("{} = {};",
                code.declare(element->type, fmt::format("{}[{}]", buffer.pointer, room)),
                *initialiser);
    } else {
      buffer.pointer = allocate(code, element->type, hint, room, storage);
      if (elementLength)
        buffer.elementLengths = fillRows(code, buffer, room, datum);
      else
        fillElements(code, *element, buffer.pointer, buffer.length, datum);
      if (!wanted.least.empty() && holdsPointer(code.program(), element->type))
        pad(code, buffer.pointer, buffer.length, wanted.least);
    }
    if (notesLength)
      code.line("rbt_note_length({}, {});", buffer.pointer, buffer.length);
    view(code, viewedAs, element->type, buffer.pointer, roomFor(buffer.length, zeroesAfter, ""));
    return buffer;
  }

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    if (notesLength || !viewedAs.empty())
      return std::nullopt;
    const model::Type &character = code.type(code.type(type).target);
    if (isText(character) && character.isConst && zeroesAfter == 1 && storage == Storage::Test)
      return Literal{model::stringLiteral(bytesOf(value))};
    const bool isFreed =
        storage == Storage::Heap && (!code.isCxx() || code.files.plan.releasesWithFree);
    if (isText(character) && zeroesAfter == 1 && isFreed && !llvm::is_contained(bytesOf(value), 0))
      return Literal{fmt::format("rbt_heap_string({})", model::stringLiteral(bytesOf(value)))};
    return std::nullopt;
  }

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return defineWithRoom(code, hint, datum, {}).pointer;
  }

private:
  /// Gives a pointer to their lengths.
  std::string fillRows(Code &code, const BuiltBuffer &rows, const std::string &room,
                       Datum datum) const {
    std::string lengths = allocate(code, *elementLength, "lengths", room, storage);
    datum.forEach(code, rows.length, [&](const std::string &index, Datum item) {
      const BuiltBuffer row = defineBuffer(code, *element, "row", item);
      code.line("{}[{}] = {};", rows.pointer, index, row.pointer);
      code.line("{}[{}] = {};", lengths, index, row.length);
    });
    return lengths;
  }

  /// A zeroed element would hold null pointers, which the code need not expect.
  void pad(Code &code, const std::string &array, const std::string &from,
           const std::string &to) const {
    // Where an element has such an array itself, that one's padding stays zero.
    if (!code.beingPadded.insert(element->type).second)
      return;
    const auto end = llvm::make_scope_exit([&] { code.beingPadded.erase(element->type); });
    const model::Value simplest = model::simplestValue(code.shapes(), element->shape);
    const std::string index = code.fresh("index");
    code.line("__SIZE_TYPE__ {};", index);
    code.block(fmt::format("for ({0} = {1}; {0} < {2}; ++{0})", index, from, to),
               [&] { fill(code, *element, fmt::format("{}[{}]", array, index), Datum(simplest)); });
  }

  /// A test can often hold the elements in an array of its own, which reads best.
  std::optional<std::string> arrayInitialiser(Code &code, Datum datum,
                                              const std::string &room) const {
    if (!datum.value() || elementLength || !code.localsLast() || storage != Storage::Test ||
        room == "0" || !llvm::all_of(room, isdigit))
      return std::nullopt;
    if (isText(code.type(element->type)) && zeroesAfter)
      return model::stringLiteral(bytesOf(*datum.value()));
    if (datum.value()->items.empty())
      return code.isCxx() ? "{}" : "{0}";
    return listLiteral(code, *element, *datum.value());
  }
};

struct PointerHolder : Holds<hold::Pointer> {
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::string pointer = point(code, hint, datum);
    view(code, viewedAs, pointee->type, pointer, "1");
    return pointer;
  }

  std::string point(Code &code, std::string_view hint, Datum datum) const {
    const bool isSmart = isSmartPointer(code.type(type));
    // The arena is the safer home for what the code may overrun.
    const bool isLocal = !isSmart && storage == Storage::Test && code.localsLast() &&
                         !flexibleMemberOf(code.program(), code.type(pointee->type)) &&
                         (code.exporting() || !isPlainData(code.type(pointee->type)));
    if (!isLocal && !isSmart)
      return create(code, *pointee, hint, datum, storage);
    const std::string valueHint = std::string(hint) + "_value";
    const std::string address = isLocal ? code.addressOf(define(code, *pointee, valueHint, datum))
                                        : create(code, *pointee, valueHint, datum, Storage::New);
    std::string name = code.fresh(hint);
    code.line("{}{};", code.declare(type, name), isSmart ? "(" + address + ")" : " = " + address);
    return name;
  }
};

struct OptionalHolder : Holds<hold::Optional> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    const bool isOptional = isStandard(code.type(type), "optional");
    if (isSmartPointer(code.type(type)))
      return std::nullopt;
    if (!value.word)
      return Literal{isOptional ? "std::nullopt" : std::string(code.null())};
    const auto inner = literalOf(code, *present, value.items[0]);
    return inner && inner->isExpression ? inner : std::nullopt;
  }

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if (datum.value() && datum.value()->word && !isStandard(code.type(type), "optional"))
      return define(code, *present, hint, Datum(datum.value()->items[0]));
    return Holder::defineFrom(code, hint, datum);
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const bool isOptional = isStandard(code.type(type), "optional");
    datum.choose(code, 2, [&](std::size_t isPresent, Datum value) {
      if (!isPresent)
        code.line("{} = {};", place, isOptional ? "std::nullopt" : code.null());
      else if (isOptional)
        code.line("{}.emplace({});", place,
                  code.moved(present->type, define(code, *present, "value", value)));
      else
        fill(code, *present, place, value);
    });
  }
};

struct EitherHolder : Holds<hold::Either> {
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return datum.value()
               ? define(code, *parts[datum.value()->word], hint, Datum(datum.value()->items[0]))
               : Holder::defineFrom(code, hint, datum);
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    datum.choose(code, parts.size(), [&](std::size_t chosen, Datum value) {
      fill(code, *parts[chosen], place, value);
    });
  }
};

struct InstanceHolder : Holds<hold::Instance> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    return Literal{addressIn(code, value.word)};
  }

  void fillFrom(Code &code, const std::string &place, Datum) const override {
    code.block("switch (*rbt_input++)", [&] {
      for (std::size_t i = 0; i < globals.size() + addresses.size(); ++i)
        code.line("{}: {} = {}; break;", i ? fmt::format("case {}", i) : "default", place,
                  addressIn(code, i));
    });
  }

  std::string addressIn(Code &code, std::size_t position) const {
    if (globals.empty())
      return code.cast(type, fmt::format("{:#x}", addresses[position]));
    const model::Global &global = code.program().globals[globals[position]];
    if (llvm::any_of(code.program().globals, [&](const model::Global &seen) {
          return seen.source == code.source && seen.symbol == global.symbol;
        }))
      return "&" + global.name;
    const std::string name = "rbt_" + model::identifierFrom(global.symbol);
    if (code.files.isFirst(code.source, name))
      code.files.add(code.source, fmt::format("\nextern const char {}[] __asm__({});\n", name,
                                              model::stringLiteral(global.symbol)));
    return code.cast(type, name);
  }
};

struct OpaqueHolder : Holds<hold::Opaque> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &) const override {
    return Literal{memory(code)};
  }

  void fillFrom(Code &code, const std::string &place, Datum) const override {
    code.line("{} = {};", place, memory(code));
  }

  std::string memory(const Code &code) const {
    return code.cast(
        type, fmt::format("{}({})", storage == Storage::Heap ? "rbt_heap" : "rbt_allocate", bytes));
  }
};

} // namespace

HolderPtr pointerHolder(const Recipe &recipe) {
  return holderAmong<BufferHolder, PointerHolder, OptionalHolder, OpaqueHolder, EitherHolder,
                     InstanceHolder>(recipe);
}

BuiltBuffer defineBuffer(Code &code, const Recipe &recipe, std::string_view hint, Datum datum,
                         const Room &room) {
  return BufferHolder(recipe).defineWithRoom(code, hint, datum, room);
}

} // namespace rbt::emit
