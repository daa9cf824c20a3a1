
#include "Structures.h"
#include "rbt/infer/Names.h"

namespace rbt::plan {
namespace {

/// The unused elements that a test can choose to leave under a capacity.
constexpr model::Word mostSpare = 7;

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

/// Refuses a path that leads to no integer. A pointer to one will do.
Path integerAt(const Binder &binder, const Path &path, const model::Place &place) {
  Path integer = pointeeOf(binder.program, path.type) ? pointee(binder.program, path) : path;
  if (binder.type(integer.type).kind != model::TypeKind::Integer)
    binder.refuse(place, "cannot-bind",
                  fmt::format("'{}' must be an integer, but is of type '{}'", path.text(),
                              shown(binder.type(path.type))));
  return integer;
}

/// The target may also point to that pointer, or be a struct that has it as its first such
/// member.
Path firstLink(const Binder &binder, const Path &target, const spec::CodeName &onward) {
  const model::Program &program = binder.program;
  const auto leadsToNode = [&](const Path &path) {
    const auto to = pointeeOf(program, path.type);
    return to && !pointeeOf(program, *to) && Scope(program, path).find(onward.text);
  };
  if (leadsToNode(target))
    return target;
  const auto to = pointeeOf(program, target.type);
  if (to && pointeeOf(program, *to))
    return firstLink(binder, pointee(program, target), onward);
  for (const Path &member : membersOf(program, target))
    if (leadsToNode(member))
      return member;
  if (to && binder.type(*to).kind == model::TypeKind::Record)
    return Scope(program, pointee(program, target)).resolve(binder, onward);
  binder.refuse(onward.place, "cannot-bind",
                fmt::format("'{}' is of type '{}', which is no pointer to a node", target.text(),
                            shown(binder.type(target.type))));
}

class StructurePlanner : PlannedStructure {
public:
  StructurePlanner(Binder &binder, Scope &scope, const Item &item, const Path &target,
                   const spec::Layout &layout)
      : PlannedStructure{{.item = item,
                          .paths = {target},
                          .isOutput = item.isOutput,
                          .storage = item.storage}},
        binder(binder), scope(scope), item(item), target(target), holder(binder.type(target.type)),
        layout(layout) {}

  PlannedStructure array(const Path &used) {
    startSlots(Structure::Kind::Array);
    countBy(used, item.place);
    scope.claimed.insert(used.name);
    if (layout.kind == spec::LayoutKind::Array || target.kind != Path::Kind::Parameter)
      findCapacity();
    const bool isConstant =
        structure.count->kind == Path::Kind::Parameter && target.kind == Path::Kind::Parameter;
    isExact = holder.kind == model::TypeKind::Pointer && !structure.capacity && !item.isOutput &&
              (!item.isWritable || isConstant || target.use.freed);
    return *this;
  }

  PlannedStructure ring() {
    startSlots(Structure::Kind::Ring);
    const auto integer = [&](const spec::CodeName &name) {
      scope.claimed.insert(lastPartOf(name.text));
      return integerAt(binder, scope.resolveBeside(binder, target, name), name.place);
    };
    structure.head = structure.paths.emplace_back(integer(layout.head));
    if (!layout.tail.empty())
      structure.tail = structure.paths.emplace_back(integer(layout.tail));
    if (!layout.count.empty())
      countBy(integer(layout.count), layout.count.place);
    else if (holder.length)
      limits.maxLength = std::min<std::uint64_t>(limits.maxLength, *holder.length - 1);
    findCapacity();
    if (!structure.capacity && !holder.length && !isVector())
      binder.refuse(layout.place, "cannot-bind",
                    fmt::format("nothing says how many slots '{}' has; add 'capacity = NAME' to "
                                "the ring",
                                target.text()));
    addChoice("start", holder.length.value_or(2 * (mostSpare + 1)) - 1);
    return *this;
  }

  PlannedStructure list() {
    startNodes(Structure::Kind::List, layout.next, layout.previous);
    if (layout.tail.empty())
      return *this;
    const Path &tail = *(structure.tail = structure.paths.emplace_back(
                             scope.resolveBeside(binder, target, layout.tail)));
    scope.claimed.insert(tail.name);
    if (!pointsTo(binder.program, tail.type, binder.type(structure.element)))
      binder.refuse(layout.tail.place, "cannot-bind",
                    fmt::format("'{}' must be a raw pointer to '{}'", tail.text(),
                                shown(binder.type(structure.element))));
    return *this;
  }

  PlannedStructure tree() {
    startNodes(Structure::Kind::Tree, layout.left, layout.parent);
    structure.right = linkNamed(layout.right);
    structure.inserter = binder.freshName("insert into " + item.name);
    structure.walker = binder.freshName("walk " + item.name);
    structure.isOrdered = !item.type->is(spec::TypeKind::Sequence);
    return *this;
  }

private:
  bool isVector() const { return isStandard(holder, "vector"); }
  bool isFixed() const { return holder.length || holder.kind == model::TypeKind::Array; }

  void startSlots(Structure::Kind kind) {
    structure.kind = kind;
    const model::TypeId held =
        holder.kind == model::TypeKind::Standard ? holder.arguments[0] : holder.target;
    structure.element =
        binder.type(isSmartPointer(holder) ? binder.type(held).target : held).unqualified;

    if (holder.length)
      limits.maxLength = std::min<std::uint64_t>(*holder.length, limits.maxLength);
  }

  void startNodes(Structure::Kind kind, const spec::CodeName &onward, const spec::CodeName &back) {
    structure.kind = kind;
    structure.element = pointee(binder.program, target).type;
    if (!layout.count.empty()) {
      countBy(scope.resolveBeside(binder, target, layout.count), layout.count.place);
      scope.claimed.insert(structure.count->name);
    }
    structure.onward = linkNamed(onward);
    if (!back.empty())
      structure.back = linkNamed(back, true);
  }

  /// The member of a node that `name` stands for. A link that leads back cannot own its node.
  Path linkNamed(const spec::CodeName &name, bool leadsBack = false) {
    Path link = Scope(binder.program, Path{.type = structure.element}).resolve(binder, name);
    const auto to = pointeeOf(binder.program, link.type);
    if (!to || binder.type(*to).name != binder.type(structure.element).name ||
        (leadsBack && isSmartPointer(binder.type(link.type))))
      binder.refuse(name.place, "cannot-bind",
                    fmt::format("'{}' must be a {}pointer to '{}', but is of type '{}'", name.text,
                                leadsBack ? "raw " : "", shown(binder.type(structure.element)),
                                shown(binder.type(link.type))));
    links.push_back(link.name);
    return link;
  }

  /// The count limits the length.
  void countBy(const Path &path, const model::Place &place) {
    const Path &count =
        *(structure.count = structure.paths.emplace_back(integerAt(binder, path, place)));
    limits.maxLength = std::min<model::Word>(
        limits.maxLength, scalarShape(binder.type(count.type), count.bitWidth).greatest);
  }

  void findCapacity() {
    std::optional<Path> &capacity = structure.capacity;
    if (!layout.capacity.empty())
      capacity = integerAt(binder, scope.resolveBeside(binder, target, layout.capacity),
                           layout.capacity.place);
    else if (!isFixed() && !isVector())
      for (const Path &integer : scope.integersBeside(target))
        if ((llvm::is_contained(target.use.capacities, integer.name) ||
             suggests(integer.name, infer::Meaning::Capacity)) &&
            (!structure.count || structure.count->name != integer.name))
          capacity = integer;
    structure.isCapacityGiven = capacity && scope.claimed.contains(capacity->name);
    if (structure.isCapacityGiven)
      prerequisites.push_back(*capacity);
    else if (capacity)
      structure.paths.push_back(*capacity);
    structure.hasSpare = !isFixed() && !structure.isCapacityGiven && (capacity || isVector());
    if (structure.hasSpare)
      addChoice("spare", mostSpare);
    if (capacity)
      scope.claimed.insert(capacity->name);
  }

  void addChoice(std::string_view name, model::Word greatest) {
    model::Shape shape = model::integerShape(32, false);
    shape.greatest = greatest;
    choices.push_back({.name = fmt::format("{} {}", item.name, name),
                       .shape = binder.planner.addShape(std::move(shape))});
  }

  Binder &binder;
  Scope &scope;
  const Item &item;
  const Path target;
  const model::Type &holder;
  const spec::Layout &layout;
};

} // namespace

PlannedStructure countedStructure(Binder &binder, Scope &scope, const Item &item,
                                  const Path &target, const Path &count) {
  return StructurePlanner(binder, scope, item, target, {}).array(count);
}

std::optional<PlannedStructure> structureOf(Binder &binder, Scope &scope, const Item &item,
                                            const Path &target, const spec::Layout &layout) {
  const auto at = [&](const Path &start) {
    return StructurePlanner(binder, scope, item, start, layout);
  };
  switch (layout.kind) {
  case spec::LayoutKind::Array: {
    const Path slots = slotsAt(binder, target, layout);
    return at(slots).array(
        integerAt(binder, scope.resolveBeside(binder, slots, layout.count), layout.count.place));
  }
  case spec::LayoutKind::Ring: return at(slotsAt(binder, target, layout)).ring();
  case spec::LayoutKind::List: return at(firstLink(binder, target, layout.next)).list();
  case spec::LayoutKind::Tree: return at(firstLink(binder, target, layout.left)).tree();
  default: return std::nullopt;
  }
}

} // namespace rbt::plan
