// Elements that lie side by side: the used part of an array, and a circular buffer.
#include "Structure.h"

#include "../../harness/Literals.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {
namespace {

/// The unused elements that a test can choose to leave under a capacity.
constexpr model::Word mostSpare = 7;
/// Those that follow a buffer that may grow and whose capacity nothing says.
constexpr std::uint32_t roomToGrow = 256;

std::string takeChoice(Code &code, Datum &record, std::string_view hint) {
  if (const model::Value *known = record.next().value())
    return std::to_string(known->word);
  std::string name = code.fresh(hint);
  code.line("const unsigned long {} = *rbt_input++;", name);
  return name;
}

bool hasSlots(const model::Type &type) {
  return type.kind == model::TypeKind::Array || type.kind == model::TypeKind::Pointer ||
         isStandard(type, "array") || isStandard(type, "vector") ||
         (isSmartPointer(type) && type.spelling.find("[]") != std::string::npos);
}

/// The array itself, where the target is a pointer to it or a struct with just one.
Path slotsAt(const Binder &binder, const Path &target, const spec::Layout &layout) {
  const model::Program &program = binder.program;
  const std::string &counter = layout.count.empty() ? layout.head.text : layout.count.text;
  std::vector<Path> members = membersOf(program, target);
  const bool isHeader = memberOf(program, target, lastPartOf(counter)) && !target.use.indexed;
  std::erase_if(members, [&](const Path &member) { return !hasSlots(binder.type(member.type)); });
  if (isHeader && members.size() == 1)
    return members.front();
  const auto inner = pointeeOf(program, target.type);
  if (target.kind == Path::Kind::Parameter && inner && !target.use.indexed &&
      binder.type(*inner).kind == model::TypeKind::Pointer)
    return pointee(program, target);
  if (!hasSlots(binder.type(target.type)))
    binder.refuse(layout.place, "cannot-bind",
                  fmt::format("'{}' is of type '{}', which is no array and no pointer",
                              target.text(), shown(binder.type(target.type))));
  return target;
}

/// Room for elements: an array, a std::vector, or a pointer with or without a capacity.
class Slots : public Structure {
public:
  Slots(Binder &binder, const Item &item, const Path &target)
      : item(item), target(target), holder(binder.type(target.type)) {
    const model::TypeId held =
        holder.kind == model::TypeKind::Standard ? holder.arguments[0] : holder.target;
    element = binder.type(isSmartPointer(holder) ? binder.type(held).target : held).unqualified;
    paths = {target};
    if (holder.length)
      limits.maxLength = std::min<std::uint64_t>(*holder.length, limits.maxLength);
  }

protected:
  bool isVector() const { return isStandard(holder, "vector"); }
  bool isFixed() const { return holder.length || holder.kind == model::TypeKind::Array; }

  void findCapacity(Binder &binder, Scope &scope, const spec::Layout &layout) {
    if (!layout.capacity.empty())
      capacity = integerAt(binder, scope.resolveBeside(binder, target, layout.capacity),
                           layout.capacity.place);
    else if (!isFixed() && !isVector())
      for (const Path &integer : scope.integersBeside(target))
        if (suggests(integer.name, infer::Meaning::Capacity) &&
            (!count || count->name != integer.name))
          capacity = integer;
    isCapacityGiven = capacity && scope.claimed.contains(capacity->name);
    if (isCapacityGiven)
      prerequisites.push_back(*capacity);
    else if (capacity)
      paths.push_back(*capacity);
    if (!isFixed() && !isCapacityGiven && (capacity || isVector()))
      addChoice(binder, "spare", mostSpare);
    if (capacity)
      scope.claimed.insert(capacity->name);
  }

  void addChoice(Binder &binder, std::string_view name, model::Word greatest) {
    model::Shape shape = model::integerShape(32, false);
    shape.greatest = greatest;
    choices.push_back({.name = fmt::format("{} {}", item.name, name),
                       .shape = binder.context.addShape(std::move(shape))});
  }

  /// The number of slots; empty when the program does not have it.
  std::string roomIn(const CallSite &site) const {
    if (capacity)
      return "(long)" + capacity->in(site);
    if (holder.length)
      return std::to_string(*holder.length);
    return isVector() ? fmt::format("(long){}.size()", target.in(site)) : "";
  }

  std::string takeSpare(Code &code, Datum &record) const {
    const bool isChosen = !isFixed() && !isCapacityGiven && (capacity || isVector());
    return isChosen ? takeChoice(code, record, "spare") : "";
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
      room = item.isOutput ? "RBT_OUTPUT_ROOM" : fmt::format("({} + {})", least, roomToGrow);
    } else if (llvm::all_of(least + spare, llvm::isDigit)) {
      room = std::to_string(std::max(std::stoul(least) + std::stoul(spare), 1UL));
    } else {
      room = fmt::format("rbt_greater({}, 1)", room);
    }
    if (capacity && !isCapacityGiven)
      code.line("{} = {};", capacity->open(code, site), room);
    if (isVector())
      code.line("{}.resize({});", target.open(code, site), room);
    if (isVector() || isFixed())
      return target.open(code, site);
    const bool isSmart = isSmartPointer(holder);
    std::string slots =
        allocate(code, element, target.name, room, isSmart ? Storage::New : item.storage);
    if (target.kind == Path::Kind::Parameter && !isSmart)
      site.arguments[target.index] = slots;
    else
      code.line("{}{};", target.open(code, site),
                isSmart ? ".reset(" + slots + ")" : " = " + slots);
    return slots;
  }

  /// Visits `length` slots where `sound` holds. `slot` gives the subscript of each.
  void visitSlots(Code &code, const CallSite &site, const std::string &length,
                  const std::string &sound, const std::string &clause,
                  const std::function<std::string(const std::string &)> &slot,
                  const Visit &visit) const {
    const std::string array = target.in(site);
    code.line("if (!({}))\n{};", sound, misread(clause, item.place));
    if (holder.kind == model::TypeKind::Pointer)
      code.line("else if (!{} && {} > 0)\n{};", array, length,
                misread(target.text() + " is not null while it has elements", item.place));
    code.block("else", [&] {
      forEachIndex(code, length, [&](const std::string &index) {
        visit(elementAt(code, target.type, array, slot(index)));
      });
    });
  }

  const Item item;
  const Path target;
  const model::Type &holder;
  std::optional<Path> capacity;
  /// Whether the specification sets the capacity.
  bool isCapacityGiven = false;
};

class UsedSlots : public Slots {
public:
  UsedSlots(Binder &binder, Scope &scope, const Item &item, const Path &target, const Path &used,
            const spec::Layout &layout)
      : Slots(binder, item, target), context(binder.context) {
    countBy(binder, used, item.place);
    scope.claimed.insert(used.name);
    if (layout.kind == spec::LayoutKind::Array || target.kind != Path::Kind::Parameter)
      findCapacity(binder, scope, layout);
    const bool isConstant = count->kind == Path::Kind::Parameter && target.kind == count->kind;
    isExact = holder.kind == model::TypeKind::Pointer && !capacity && !item.isOutput &&
              (!item.isWritable || isConstant || target.use.freed);
  }

  void build(Code &code, CallSite &site, Datum &record, const Entries &entries) const override {
    const std::string spare = takeSpare(code, record);
    const Datum elements = record.next();
    if (isExact) {
      buildExactly(code, site, elements, entries);
      return;
    }
    const std::string length = elements.length(code);
    fillElements(code, *entries.layout.recipe, makeRoom(code, site, length, spare), length,
                 elements);
    setCount(code, site, length);
  }

  void forEach(Code &code, const CallSite &site, const Visit &visit) const override {
    const std::string room = roomIn(site);
    const std::string length = code.fresh("length");
    code.line("const long {} = {};", length, count->in(site));
    visitSlots(
        code, site, length,
        fmt::format("{0} >= 0 && {0} <= {1}", length, room.empty() ? "RBT_MAX_ELEMENTS" : room),
        fmt::format("{} lies within the array {}", count->text(), target.text()),
        [](const std::string &index) { return index; }, visit);
  }

private:
  void buildExactly(Code &code, CallSite &site, Datum elements, const Entries &entries) const {
    const bool isTerminated = item.type == spec::stringType() && target.use.asString;
    const auto made =
        bufferRecipe(context, target.type, entries.layout.recipe, {}, item.storage, isTerminated)
            ->defineBuffer(code, target.name, elements);
    if (target.kind == Path::Kind::Parameter)
      site.arguments[target.index] = made.pointer;
    else
      code.line("{} = {};", target.open(code, site), made.pointer);
    setCount(code, site, made.length);
  }

  /// Several arrays can share one parameter for their length.
  void setCount(Code &code, CallSite &site, const std::string &length) const {
    if (count->root().kind == Path::Kind::Result)
      return;
    if (count->kind != Path::Kind::Parameter) {
      code.line("{} = {};", count->open(code, site), length);
    } else if (std::string &name = site.arguments[count->index]; name.empty()) {
      name = code.fresh(count->name);
      code.line("{} = {};", code.declare(count->type, name), length);
    } else if (!code.exporting()) {
      code.line("if ({} != {})\nrbt_abandon();", name, length);
    }
  }

  Context &context;
  /// Whether a pointer gets no more room than its elements take.
  bool isExact = false;
};

class Ring : public Slots {
public:
  Ring(Binder &binder, Scope &scope, const Item &item, const Path &target,
       const spec::Layout &layout)
      : Slots(binder, item, target) {
    const auto integer = [&](const spec::CodeName &name) {
      scope.claimed.insert(lastPartOf(name.text));
      return integerAt(binder, scope.resolveBeside(binder, target, name), name.place);
    };
    head = paths.emplace_back(integer(layout.head));
    if (!layout.tail.empty())
      tail = paths.emplace_back(integer(layout.tail));
    if (!layout.count.empty())
      countBy(binder, integer(layout.count), layout.count.place);
    else if (holder.length)
      limits.maxLength = std::min<std::uint64_t>(limits.maxLength, *holder.length - 1);
    findCapacity(binder, scope, layout);
    if (!capacity && !holder.length && !isVector())
      binder.refuse(layout.place, "cannot-bind",
                    fmt::format("nothing says how many slots '{}' has; add 'capacity = NAME' to "
                                "the ring",
                                target.text()));
    addChoice(binder, "start", holder.length.value_or(2 * (mostSpare + 1)) - 1);
  }

  void build(Code &code, CallSite &site, Datum &record, const Entries &entries) const override {
    const std::string spare = takeSpare(code, record);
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
      entries.layout.recipe->fill(code, fmt::format("{}[{}]", slots, slot(index)), one);
    });
    code.line("{} = {};", head.open(code, site), slot("0"));
    if (tail)
      code.line("{} = {};", tail->open(code, site), slot(length));
    if (count)
      code.line("{} = {};", count->open(code, site), length);
  }

  void forEach(Code &code, const CallSite &site, const Visit &visit) const override {
    const std::string room = code.fresh("room");
    const std::string first = code.fresh("first");
    const std::string length = code.fresh("length");
    code.line("const long {} = {}, {} = {};", room, roomIn(site), first, head.in(site));
    code.line("const long {} = {};", length,
              count ? count->in(site)
                    : fmt::format("{1} > 0 ? ((long){0} + {1} - {2}) % {1} : 0", tail->in(site),
                                  room, first));
    std::string sound =
        fmt::format("{0} >= 0 && {0} < {1} && {2} >= 0 && {2} <= {1}", first, room, length);
    if (tail)
      sound += fmt::format(" && (long){} == ({} + {}) % {}", tail->in(site), first, length, room);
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
  Path head;
  std::optional<Path> tail;
};

} // namespace

void Structure::countBy(const Binder &binder, const Path &path, const model::Place &place) {
  count = paths.emplace_back(integerAt(binder, path, place));
  limits.maxLength = std::min<model::Word>(
      limits.maxLength, scalarShape(binder.type(count->type), count->bitWidth).greatest);
}

Path integerAt(const Binder &binder, const Path &path, const model::Place &place) {
  Path integer = pointeeOf(binder.program, path.type) ? pointee(binder.program, path) : path;
  if (binder.type(integer.type).kind != model::TypeKind::Integer)
    binder.refuse(place, "cannot-bind",
                  fmt::format("'{}' must be an integer, but is of type '{}'", path.text(),
                              shown(binder.type(path.type))));
  return integer;
}

StructurePtr arrayStructure(Binder &binder, Scope &scope, const Item &item, const Path &target,
                            const spec::Layout &layout) {
  const Path slots = slotsAt(binder, target, layout);
  if (layout.kind == spec::LayoutKind::Ring)
    return std::make_shared<Ring>(binder, scope, item, slots, layout);
  const Path used =
      integerAt(binder, scope.resolveBeside(binder, slots, layout.count), layout.count.place);
  return std::make_shared<UsedSlots>(binder, scope, item, slots, used, layout);
}

StructurePtr countedStructure(Binder &binder, Scope &scope, const Item &item, const Path &target,
                              const Path &count) {
  return std::make_shared<UsedSlots>(binder, scope, item, target, count, spec::Layout{});
}

} // namespace rbt::emit::binding
