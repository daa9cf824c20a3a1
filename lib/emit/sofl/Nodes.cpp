// Elements that point to each other: linked lists and binary search trees.

#include "../values/Values.h"
#include "Paths.h"
#include "Readers.h"
#include "Structures.h"

namespace rbt::emit {
namespace {

/// The raw pointer that a link, which may be a smart pointer, holds.
std::string addressIn(const Code &code, model::TypeId link, const std::string &object) {
  return isSmartPointer(code.type(link)) ? object + ".get()" : object;
}

void setLink(Code &code, model::TypeId link, const std::string &object, const std::string &node) {
  code.line("{}{};", object,
            isSmartPointer(code.type(link)) ? ".reset(" + node + ")" : " = " + node);
}

class Nodes : protected Structure {
public:
  explicit Nodes(const Structure &structure) : Structure(structure), first(paths[0]) {}

protected:
  static std::string linkOf(const Path &link, const std::string &node) {
    return objectAt(link, {.object = dereferenced(node)});
  }

  std::string makeNode(Code &code, const placed::InStructure &held, Datum datum) const {
    const bool isSmart = isSmartPointer(code.type(first.type));
    const std::string &name = code.type(element).name;
    return create(code, *held.element, name.substr(name.rfind(':') + 1) + " node", datum,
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
      code.line("if ((long){} != (long){})\n{};", objectAt(*count, site), nodes,
                misread(code,
                        fmt::format("{} is the number of nodes of {}", count->text(), first.text()),
                        item.place));
  }

  /// The pointer to the first node, or to the root.
  const Path &first;
};

class List : public Nodes {
public:
  using Nodes::Nodes;

  void build(Code &code, CallSite &site, Datum &record, const placed::InStructure &held) const {
    const Datum elements = record.next();
    const std::string length = elements.length(code);
    const std::string head = open(code, first, site);
    const std::string null(code.null());
    std::string last = elements.value() ? null : defineCursor(code, "last", null);
    if (!elements.value() || elements.value()->items.empty())
      code.line("{} = {};", head, null);
    elements.forEach(code, length, [&](const std::string &, Datum one) {
      const std::string node = makeNode(code, held, one);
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
      code.line("{} = {};", open(code, *tail, site), last);
    if (count)
      code.line("{} = {};", open(code, *count, site), length);
  }

  void forEach(Code &code, const CallSite &site, const Visit &visit) const {
    const std::string node =
        defineCursor(code, "node", addressIn(code, first.type, objectAt(first, site)));
    const std::string last = previous || tail ? defineCursor(code, "last", "0") : "";
    const std::string walk = code.fresh("walk");
    code.line("struct rbt_walk {} = {{0, 0}};", walk);
    code.block(fmt::format("while ({})", node), [&] {
      code.block(fmt::format("if (rbt_revisits(&{}, {}))", walk, node), [&] {
        code.line("{};",
                  misread(code, fmt::format("the list {} has no cycle", first.text()), item.place));
        code.line("break;");
      });
      if (previous)
        code.line("if ({} != {})\n{};", linkOf(*previous, node), last,
                  misread(code,
                          fmt::format("in the list {}, each {} points to the node before",
                                      first.text(), previous->text()),
                          item.place));
      visit(dereferenced(node));
      if (!last.empty())
        code.line("{} = {};", last, node);
      code.line("{} = ({}){};", node, code.declarePointer(element),
                addressIn(code, next.type, linkOf(next, node)));
    });
    if (tail)
      code.line("if ({} != {})\n{};", objectAt(*tail, site), last,
                misread(code,
                        fmt::format("{} points to the last node of {}", tail->text(), first.text()),
                        item.place));
    checkCount(code, site, walk + ".steps");
  }

private:
  const Path &next = *onward;
  const std::optional<Path> &previous = back;
};

/// The order of a test's elements is that of their insertion, and so decides the tree's form.
class Tree : public Nodes {
public:
  using Nodes::Nodes;

  void build(Code &code, CallSite &site, Datum &record, const placed::InStructure &held) const {
    const Datum elements = record.next();
    const std::string length = elements.length(code);
    const std::string root = open(code, first, site);
    code.line("{} = {};", root, code.null());
    elements.forEach(code, length, [&](const std::string &, Datum one) {
      defineInserter(code, held);
      code.line("{}(({}){}, {});", inserter, code.declarePointer(left.type), code.addressOf(root),
                makeNode(code, held, one));
    });
    if (count)
      code.line("{} = {};", open(code, *count, site), length);
  }

  void forEach(Code &code, const CallSite &site, const Visit &visit) const {
    defineWalker(code);
    const std::string nodes = code.fresh("nodes");
    code.line("rbt_value {} = rbt_new_sequence(0);", nodes);
    code.line("{}(({}){}, 0, 0, &{});", walker, code.declarePointer(element),
              addressIn(code, first.type, objectAt(first, site)), nodes);
    forEachIndex(code, nodes + ".size", [&](const std::string &index) {
      visit(dereferenced(defineCursor(
          code, "node", fmt::format("rbt_to_address({}.as.items[{}])", nodes, index))));
    });
    checkCount(code, site, nodes + ".size");
  }

private:
  void defineInserter(Code &outer, const placed::InStructure &held) const {
    defineOnce(outer.files, outer.source, inserter, [&](Code &code) {
      const std::string link = code.fresh("link");
      const std::string node = code.fresh("node");
      if (isOrdered)
        descend(code, held, link, node);
      else
        makeWayOnTheRight(code, link, node);
      setLink(code, left.type, dereferenced(link), node);
      return fmt::format("static void {}({}, {})", inserter, code.declarePointer(left.type, link),
                         code.declarePointer(element, node));
    });
  }

  void descend(Code &code, const placed::InStructure &held, const std::string &link,
               const std::string &node) const {
    const auto valueAt = [&](const std::string &pointer) {
      return box(*held.reader.item.type, read(code, held.reader, dereferenced(pointer)));
    };
    const std::string key = defineValue(code, *item.type, "key", valueAt(node));
    code.block(fmt::format("while (*{})", link), [&] {
      const std::string at =
          defineCursor(code, "at", addressIn(code, left.type, dereferenced(link)));
      if (parent)
        code.line("{} = {};", linkOf(*parent, node), at);
      code.line("{} = rbt_compare({}, {}) < 0 ? &{} : &{};", link, key, valueAt(at),
                linkOf(left, at), linkOf(*right, at));
    });
  }

  /// The new last node becomes the root's right child or, where there is one, the root.
  void makeWayOnTheRight(Code &code, const std::string &link, const std::string &node) const {
    const std::string root =
        defineCursor(code, "root", addressIn(code, left.type, dereferenced(link)));
    code.block(fmt::format("if ({} && {})", root, linkOf(*right, root)), [&] {
      if (parent)
        code.line("{} = {};", linkOf(*parent, root), node);
      code.line("{} = {};", linkOf(left, node), code.moved(left.type, dereferenced(link)));
    });
    code.block(fmt::format("else if ({})", root), [&] {
      if (parent)
        code.line("{} = {};", linkOf(*parent, node), root);
      code.line("{} = &{};", link, linkOf(*right, root));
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
                misread(code, fmt::format("the tree {} has no cycle", first.text()), item.place));
      code.line("if (!{} || !rbt_was_read())\nreturn;", node);
      if (parent)
        code.line("if ({} != {})\n{};", linkOf(*parent, node), above,
                  misread(code,
                          fmt::format("in the tree {}, each {} points to the node above",
                                      first.text(), parent->text()),
                          item.place));
      else
        code.line("(void){};", above);
      walk(left);
      code.line("rbt_append({}, rbt_of_address({}));", nodes, node);
      walk(*right);
      return fmt::format("static void {}({}, {}, int {}, rbt_value *{})", walker,
                         code.declarePointer(element, node), code.declarePointer(element, above),
                         depth, nodes);
    });
  }

  const Path &left = *onward;
  const std::optional<Path> &parent = back;
};

} // namespace

void buildNodes(Code &code, const placed::InStructure &held, CallSite &site, Datum &record) {
  const Structure &structure = held.structure;
  structure.kind == Structure::Kind::List ? List(structure).build(code, site, record, held)
                                          : Tree(structure).build(code, site, record, held);
}

void walkNodes(Code &code, const Structure &structure, const CallSite &site, const Visit &visit) {
  structure.kind == Structure::Kind::List ? List(structure).forEach(code, site, visit)
                                          : Tree(structure).forEach(code, site, visit);
}

} // namespace rbt::emit
