// Elements that point to each other: linked lists and binary search trees.
#include "Structure.h"

#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::binding {
namespace {

/// The raw pointer that a link, which may be a smart pointer, holds.
std::string addressIn(const Code &code, model::TypeId link, const std::string &object) {
  return isSmartPointer(code.type(link)) ? object + ".get()" : object;
}

void setLink(Code &code, model::TypeId link, const std::string &object, const std::string &node) {
  code.line("{}{};", object,
            isSmartPointer(code.type(link)) ? ".reset(" + node + ")" : " = " + node);
}

class Nodes : public Structure {
public:
  Nodes(Binder &binder, Scope &scope, const Item &item, const Path &target,
        const spec::Layout &layout, const spec::CodeName &onward)
      : item(item), first(firstLink(binder, target, onward)) {
    element = pointee(binder.program, first).type;
    paths = {first};
    if (!layout.count.empty()) {
      countBy(binder, scope.resolveBeside(binder, first, layout.count), layout.count.place);
      scope.claimed.insert(count->name);
    }
  }

protected:
  /// The member of a node that `name` stands for. A link that leads back cannot own its node.
  Path linkNamed(const Binder &binder, const spec::CodeName &name, bool leadsBack = false) {
    Path link = Scope(binder.program, Path{.type = element}).resolve(binder, name);
    const auto to = pointeeOf(binder.program, link.type);
    if (!to || binder.type(*to).name != binder.type(element).name ||
        (leadsBack && isSmartPointer(binder.type(link.type))))
      binder.refuse(name.place, "cannot-bind",
                    fmt::format("'{}' must be a {}pointer to '{}', but is of type '{}'", name.text,
                                leadsBack ? "raw " : "", shown(binder.type(element)),
                                shown(binder.type(link.type))));
    links.push_back(link.name);
    return link;
  }

  static std::string linkOf(const Path &link, const std::string &node) {
    return link.in({.object = dereferenced(node)});
  }

  std::string makeNode(Code &code, const Entries &entries, Datum datum) const {
    const bool isSmart = isSmartPointer(code.type(first.type));
    const std::string &name = code.type(element).name;
    return entries.layout.recipe->create(code, name.substr(name.rfind(':') + 1) + " node", datum,
                                         isSmart ? Storage::New : Storage::Heap);
  }

  /// A variable that points to a node, from one that may point to a constant one.
  std::string defineCursor(Code &code, std::string_view hint, const std::string &node) const {
    std::string name = code.fresh(hint);
    code.line("{} = ({}){};", code.declarePointer(element, name), code.declarePointer(element),
              node);
    return name;
  }

  void checkCount(Code &code, const CallSite &site, const std::string &nodes) const {
    if (count)
      code.line("if ((long){} != (long){})\n{};", count->in(site), nodes,
                misread(fmt::format("{} is the number of nodes of {}", count->text(), first.text()),
                        item.place));
  }

  const Item item;
  /// The pointer to the first node, or to the root.
  const Path first;

private:
  /// The target may also point to that pointer, or be a struct that has it as its first such
  /// member.
  static Path firstLink(const Binder &binder, const Path &target, const spec::CodeName &onward) {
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
};

class List : public Nodes {
public:
  List(Binder &binder, Scope &scope, const Item &item, const Path &target,
       const spec::Layout &layout)
      : Nodes(binder, scope, item, target, layout, layout.next),
        next(linkNamed(binder, layout.next)) {
    if (!layout.previous.empty())
      previous = linkNamed(binder, layout.previous, true);
    if (layout.tail.empty())
      return;
    tail = paths.emplace_back(scope.resolveBeside(binder, first, layout.tail));
    scope.claimed.insert(tail->name);
    if (!pointsTo(binder.program, tail->type, binder.type(element)))
      binder.refuse(layout.tail.place, "cannot-bind",
                    fmt::format("'{}' must be a raw pointer to '{}'", tail->text(),
                                shown(binder.type(element))));
  }

  void build(Code &code, CallSite &site, Datum &record, const Entries &entries) const override {
    const Datum elements = record.next();
    const std::string length = elements.length(code);
    const std::string head = first.open(code, site);
    const std::string null(code.null());
    std::string last = elements.value() ? null : defineCursor(code, "last", null);
    if (!elements.value() || elements.value()->items.empty())
      code.line("{} = {};", head, null);
    elements.forEach(code, length, [&](const std::string &, Datum one) {
      const std::string node = makeNode(code, entries, one);
      if (previous)
        code.line("{} = {};", linkOf(*previous, node), last);
      if (one.value()) {
        last == null ? setLink(code, first.type, head, node)
                     : setLink(code, next.type, linkOf(next, last), node);
        last = node;
        return;
      }
      code.block(fmt::format("if ({})", last),
                 [&] { setLink(code, next.type, linkOf(next, last), node); });
      code.block("else", [&] { setLink(code, first.type, head, node); });
      code.line("{} = {};", last, node);
    });
    if (tail)
      code.line("{} = {};", tail->open(code, site), last);
    if (count)
      code.line("{} = {};", count->open(code, site), length);
  }

  void forEach(Code &code, const CallSite &site, const Visit &visit) const override {
    const std::string node =
        defineCursor(code, "node", addressIn(code, first.type, first.in(site)));
    const std::string last = previous || tail ? defineCursor(code, "last", "0") : "";
    const std::string walk = code.fresh("walk");
    code.line("struct rbt_walk {} = {{0, 0}};", walk);
    code.block(fmt::format("while ({})", node), [&] {
      code.block(fmt::format("if (rbt_revisits(&{}, {}))", walk, node), [&] {
        code.line("{};",
                  misread(fmt::format("the list {} has no cycle", first.text()), item.place));
        code.line("break;");
      });
      if (previous)
        code.line("if ({} != {})\n{};", linkOf(*previous, node), last,
                  misread(fmt::format("in the list {}, each {} points to the node before",
                                      first.text(), previous->text()),
                          item.place));
      visit(dereferenced(node));
      if (!last.empty())
        code.line("{} = {};", last, node);
      code.line("{} = ({}){};", node, code.declarePointer(element),
                addressIn(code, next.type, linkOf(next, node)));
    });
    if (tail)
      code.line("if ({} != {})\n{};", tail->in(site), last,
                misread(fmt::format("{} points to the last node of {}", tail->text(), first.text()),
                        item.place));
    checkCount(code, site, walk + ".steps");
  }

private:
  Path next;
  std::optional<Path> previous;
  std::optional<Path> tail;
};

/// The order of a test's elements is that of their insertion, and so decides the tree's form.
class Tree : public Nodes {
public:
  Tree(Binder &binder, Scope &scope, const Item &item, const Path &target,
       const spec::Layout &layout)
      : Nodes(binder, scope, item, target, layout, layout.left),
        left(linkNamed(binder, layout.left)), right(linkNamed(binder, layout.right)),
        inserter(binder.freshName("insert into " + item.name)),
        walker(binder.freshName("walk " + item.name)) {
    isOrdered = !item.type->is(spec::TypeKind::Sequence);
    if (!layout.parent.empty())
      parent = linkNamed(binder, layout.parent, true);
  }

  void build(Code &code, CallSite &site, Datum &record, const Entries &entries) const override {
    const Datum elements = record.next();
    const std::string length = elements.length(code);
    const std::string root = first.open(code, site);
    code.line("{} = {};", root, code.null());
    elements.forEach(code, length, [&](const std::string &, Datum one) {
      defineInserter(code, entries);
      code.line("{}(({}){}, {});", inserter, code.declarePointer(left.type), code.addressOf(root),
                makeNode(code, entries, one));
    });
    if (count)
      code.line("{} = {};", count->open(code, site), length);
  }

  void forEach(Code &code, const CallSite &site, const Visit &visit) const override {
    defineWalker(code);
    const std::string nodes = code.fresh("nodes");
    code.line("rbt_value {} = rbt_new_sequence(0);", nodes);
    code.line("{}(({}){}, 0, 0, &{});", walker, code.declarePointer(element),
              addressIn(code, first.type, first.in(site)), nodes);
    forEachIndex(code, nodes + ".size", [&](const std::string &index) {
      visit(dereferenced(defineCursor(
          code, "node", fmt::format("rbt_to_address({}.as.items[{}])", nodes, index))));
    });
    checkCount(code, site, nodes + ".size");
  }

private:
  void defineInserter(Code &outer, const Entries &entries) const {
    defineOnce(outer.files, outer.source, inserter, [&](Code &code) {
      const std::string link = code.fresh("link");
      const std::string node = code.fresh("node");
      if (isOrdered)
        descend(code, entries, link, node);
      else
        makeWayOnTheRight(code, link, node);
      setLink(code, left.type, dereferenced(link), node);
      return fmt::format("static void {}({}, {})", inserter, code.declarePointer(left.type, link),
                         code.declarePointer(element, node));
    });
  }

  void descend(Code &code, const Entries &entries, const std::string &link,
               const std::string &node) const {
    const auto valueAt = [&](const std::string &pointer) {
      return box(*entries.entry.type, entries.layout.read(code, dereferenced(pointer)));
    };
    const std::string key = defineValue(code, *item.type, "key", valueAt(node));
    code.block(fmt::format("while (*{})", link), [&] {
      const std::string at =
          defineCursor(code, "at", addressIn(code, left.type, dereferenced(link)));
      if (parent)
        code.line("{} = {};", linkOf(*parent, node), at);
      code.line("{} = rbt_compare({}, {}) < 0 ? &{} : &{};", link, key, valueAt(at),
                linkOf(left, at), linkOf(right, at));
    });
  }

  /// The new last node becomes the root's right child or, where there is one, the root.
  void makeWayOnTheRight(Code &code, const std::string &link, const std::string &node) const {
    const std::string root =
        defineCursor(code, "root", addressIn(code, left.type, dereferenced(link)));
    code.block(fmt::format("if ({} && {})", root, linkOf(right, root)), [&] {
      if (parent)
        code.line("{} = {};", linkOf(*parent, root), node);
      code.line("{} = {};", linkOf(left, node), code.moved(left.type, dereferenced(link)));
    });
    code.block(fmt::format("else if ({})", root), [&] {
      if (parent)
        code.line("{} = {};", linkOf(*parent, node), root);
      code.line("{} = &{};", link, linkOf(right, root));
    });
  }

  void defineWalker(Code &outer) const {
    defineOnce(outer.files, outer.source, walker, [&](Code &code) {
      const std::string node = code.fresh("node");
      const std::string above = code.fresh("above");
      const std::string depth = code.fresh("depth");
      const std::string nodes = code.fresh("nodes");
      const auto walk = [&](const Path &child) {
        code.line("{}({}, {}, {} + 1, {});", walker,
                  addressIn(code, child.type, linkOf(child, node)), node, depth, nodes);
      };
      code.line("if ({} == RBT_MAX_NESTING)\n{};", depth,
                misread(fmt::format("the tree {} has no cycle", first.text()), item.place));
      code.line("if (!{} || !rbt_was_read())\nreturn;", node);
      if (parent)
        code.line("if ({} != {})\n{};", linkOf(*parent, node), above,
                  misread(fmt::format("in the tree {}, each {} points to the node above",
                                      first.text(), parent->text()),
                          item.place));
      else
        code.line("(void){};", above);
      walk(left);
      code.line("rbt_append({}, rbt_of_address({}));", nodes, node);
      walk(right);
      return fmt::format("static void {}({}, {}, int {}, rbt_value *{})", walker,
                         code.declarePointer(element, node), code.declarePointer(element, above),
                         depth, nodes);
    });
  }

  Path left;
  Path right;
  std::optional<Path> parent;
  std::string inserter;
  std::string walker;
};

} // namespace

StructurePtr nodeStructure(Binder &binder, Scope &scope, const Item &item, const Path &target,
                           const spec::Layout &layout) {
  if (layout.kind == spec::LayoutKind::List)
    return std::make_shared<List>(binder, scope, item, target, layout);
  return std::make_shared<Tree>(binder, scope, item, target, layout);
}

} // namespace rbt::emit::binding
