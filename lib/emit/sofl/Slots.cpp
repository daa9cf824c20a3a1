// Elements that lie side by side: the used part of an array, and a circular buffer.

#include "../values/Values.h"
#include "AbstractValues.h"
#include "Paths.h"
#include "Structures.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

/// Those that follow a buffer that may grow and whose capacity nothing says.
constexpr std::uint32_t roomToGrow = 256;

std::string takeChoice(Code &code, Datum &record, std::string_view hint) {
  if (const model::Value *known = record.next().value())
    return std::to_string(known->word);
  std::string name = code.fresh(hint);
  code.line("const unsigned long {} = *rbt_input++;", name);
  return name;
}

/// Room for elements: an array, a std::vector, or a pointer with or without a capacity.
class Slots : Structure {
public:
  Slots(const Code &code, const Structure &structure)
      : Structure(structure), target(paths[0]), holder(code.type(target.type)) {}

  void buildArray(Code &code, CallSite &site, Datum &record,
                  const placed::InStructure &held) const {
    const std::string spare = hasSpare ? takeChoice(code, record, "spare") : "";
    const Datum elements = record.next();
    if (!held.exactBuffer) {
      const std::string length = elements.length(code);
      fillElements(code, *held.element, makeRoom(code, site, length, spare), length, elements);
      return setCount(code, site, length);
    }
    const BuiltBuffer made = defineBuffer(code, *held.exactBuffer, target.name, elements);
    if (target.kind == Path::Kind::Parameter)
      site.arguments[target.index] = made.pointer;
    else
      code.line("{} = {};", open(code, target, site), made.pointer);
    setCount(code, site, made.length);
  }

  void walkArray(Code &code, const CallSite &site, const Visit &visit) const {
    const std::string room = roomIn(site);
    const std::string length = code.fresh("length");
    code.line("const long {} = {};", length, objectAt(*count, site));
    visitSlots(
        code, site, length,
        fmt::format("{0} >= 0 && {0} <= {1}", length, room.empty() ? "RBT_MAX_ELEMENTS" : room),
        fmt::format("{} lies within the array {}", count->text(), target.text()),
        [](const std::string &index) { return index; }, visit);
  }

  void buildRing(Code &code, CallSite &site, Datum &record, const placed::InStructure &held) const {
    const std::string spare = hasSpare ? takeChoice(code, record, "spare") : "";
    const std::string start = takeChoice(code, record, "start");
    const Datum elements = record.next();
    const std::string length = elements.length(code);
    const std::string slots = makeRoom(code, site, count ? length : length + " + 1", spare);
    const std::string room = roomIn(site);
    if (isCapacityGiven)
      code.line("if ({} == 0)\nrbt_abandon();", room);
    const auto slot = [&](const std::string &index) -> std::string {
      if (elements.value() && holder.length && !capacity)
        return std::to_string((std::stoul(start) + std::stoul(index)) % *holder.length);
      return fmt::format("({} + {}) % {}", start, index, room);
    };
    elements.forEach(code, length, [&](const std::string &index, Datum one) {
      fill(code, *held.element, fmt::format("{}[{}]", slots, slot(index)), one);
    });
    code.line("{} = {};", open(code, *head, site), slot("0"));
    if (tail)
      code.line("{} = {};", open(code, *tail, site), slot(length));
    if (count)
      code.line("{} = {};", open(code, *count, site), length);
  }

  void walkRing(Code &code, const CallSite &site, const Visit &visit) const {
    const std::string room = code.fresh("room");
    const std::string first = code.fresh("first");
    const std::string length = code.fresh("length");
    code.line("const long {} = {}, {} = {};", room, roomIn(site), first, objectAt(*head, site));
    code.line("const long {} = {};", length,
              count ? objectAt(*count, site)
                    : fmt::format("{1} > 0 ? ((long){0} + {1} - {2}) % {1} : 0",
                                  objectAt(*tail, site), room, first));
    std::string sound =
        fmt::format("{0} >= 0 && {0} < {1} && {2} >= 0 && {2} <= {1}", first, room, length);
    if (tail)
      sound +=
          fmt::format(" && (long){} == ({} + {}) % {}", objectAt(*tail, site), first, length, room);
    std::vector<std::string> names;
    for (const Path &path : llvm::drop_begin(paths))
      names.push_back(path.text());
    visitSlots(
        code, site, length, fmt::format("({} == 0 && {} == 0) || ({})", room, length, sound),
        fmt::format("{} agree, and lie within the ring {}", llvm::join(names, ", "), target.text()),
        [&](const std::string &index) { return fmt::format("({} + {}) % {}", first, index, room); },
        visit);
  }

private:
  bool isVector() const { return isStandard(holder, "vector"); }

  bool isFixed() const { return holder.length || holder.kind == model::TypeKind::Array; }

  /// The number of slots; empty when the program does not have it.
  std::string roomIn(const CallSite &site) const {
    if (capacity)
      return "(long)" + objectAt(*capacity, site);
    if (holder.length)
      return std::to_string(*holder.length);
    return isVector() ? fmt::format("(long){}.size()", objectAt(target, site)) : "";
  }

  /// Makes at least `least` slots, and never none. Gives the object to subscript.
  std::string makeRoom(Code &code, CallSite &site, const std::string &least,
                       const std::string &spare) const {
    std::string room = fmt::format("({} + {})", least, spare.empty() ? "0" : spare);
    if (isCapacityGiven) {
      room = roomIn(site);
      code.line("if ({0} < (long)({1}) || {0} > {2})\nrbt_abandon();", room, least,
                holder.length ? std::to_string(*holder.length) : "RBT_MAX_ROOM");
    } else if (isFixed()) {
      room = std::to_string(holder.length.value_or(0));
    } else if (spare.empty()) {
      room = isOutput ? "RBT_OUTPUT_ROOM" : fmt::format("({} + {})", least, roomToGrow);
    } else if (llvm::all_of(least + spare, llvm::isDigit)) {
      room = std::to_string(std::max(std::stoul(least) + std::stoul(spare), 1UL));
    } else {
      room = fmt::format("rbt_greater({}, 1)", room);
    }
    if (capacity && !isCapacityGiven)
      code.line("{} = {};", open(code, *capacity, site), room);
    if (isVector())
      code.line("{}.resize({});", open(code, target, site), room);
    if (isVector() || isFixed())
      return open(code, target, site);
    const bool isSmart = isSmartPointer(holder);
    std::string slots =
        allocate(code, element, target.name, room, isSmart ? Storage::New : storage);
    if (target.kind == Path::Kind::Parameter && !isSmart)
      site.arguments[target.index] = slots;
    else
      code.line("{}{};", open(code, target, site),
                isSmart ? ".reset(" + slots + ")" : " = " + slots);
    return slots;
  }

  /// Visits `length` slots where `sound` holds. `slot` gives the subscript of each.
  void visitSlots(Code &code, const CallSite &site, const std::string &length,
                  const std::string &sound, const std::string &clause,
                  const std::function<std::string(const std::string &)> &slot,
                  const Visit &visit) const {
    const std::string array = objectAt(target, site);
    code.line("if (!({}))\n{};", sound, misread(code, clause, item.place));
    if (holder.kind == model::TypeKind::Pointer)
      code.line("else if (!{} && {} > 0)\n{};", array, length,
                misread(code, target.text() + " is not null while it has elements", item.place));
    code.block("else", [&] {
      forEachIndex(code, length, [&](const std::string &index) {
        visit(elementAt(code, target.type, array, slot(index)));
      });
    });
  }

  /// Several arrays can share one parameter for their length.
  void setCount(Code &code, CallSite &site, const std::string &length) const {
    if (count->root().kind == Path::Kind::Result)
      return;
    if (count->kind != Path::Kind::Parameter) {
      code.line("{} = {};", open(code, *count, site), length);
    } else if (std::string &name = site.arguments[count->index]; name.empty()) {
      name = code.fresh(count->name);
      code.line("{} = {};", code.declare(count->type, name), length);
    } else if (!code.exporting()) {
      code.line("if ({} != {})\nrbt_abandon();", name, length);
    }
  }

  const Path &target;
  const model::Type &holder;
};

} // namespace

void buildSlots(Code &code, const placed::InStructure &held, CallSite &site, Datum &record) {
  const Slots slots(code, held.structure);
  held.structure.kind == Structure::Kind::Ring ? slots.buildRing(code, site, record, held)
                                               : slots.buildArray(code, site, record, held);
}

void walkSlots(Code &code, const Structure &structure, const CallSite &site, const Visit &visit) {
  const Slots slots(code, structure);
  structure.kind == Structure::Kind::Ring ? slots.walkRing(code, site, visit)
                                          : slots.walkArray(code, site, visit);
}

} // namespace rbt::emit
