
#include "Placements.h"
#include "../values/Values.h"
#include "Paths.h"
#include "Readers.h"
#include "Structures.h"
#include "Texts.h"
#include "UserCode.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

void walk(Code &code, const Structure &structure, const CallSite &site, const Visit &visit) {
  (hasNodes(structure) ? walkNodes : walkSlots)(code, structure, site, visit);
}

void defineTable(Code &code, const std::string &table) {
  if (code.files.isFirst(code.source, table))
    code.files.add(code.source, fmt::format("\nstatic rbt_value {};\n", table));
}

void listElements(Code &code, const ReferenceTable &table, const CallSite &site) {
  defineTable(code, table.name);
  code.line("{} = rbt_new_sequence(0);", table.name);
  const auto add = [&](const std::string &element) {
    const CallSite inner{.object = element};
    const std::string object = objectAt(table.addressed, inner);
    code.line("rbt_append(&{}, {});", table.name,
              box(*table.value.item.type, read(code, table.value, objectAt(table.member, inner))));
    code.line("rbt_append(&{}, rbt_of_address({}));", table.name,
              table.isShared ? object : code.addressOf(object));
  };
  if (table.structure)
    walk(code, *table.structure, site, add);
  else
    forEachElement(code, table.container.type, objectAt(table.container, site), add);
}

void updateTable(Code &code, const ReferenceTable &table, const CallSite &site) {
  const auto isGlobal = [](const Path &path) { return path.root().kind == Path::Kind::Global; };
  if (isGlobal(table.container) &&
      (!table.structure || llvm::all_of(table.structure->paths, isGlobal)))
    code.callHelper(table.name + "_update", 0, "",
                    [&](Code &inner, const std::string &) { listElements(inner, table, {}); });
  else
    listElements(code, table, site);
}

struct Builder {
  void operator()(const placed::Directly &) const {
    assign(code, placement.paths[0], site, *placement.plainRecipe, record.next());
  }
  void operator()(const placed::InStructure &held) const {
    (hasNodes(held.structure) ? buildNodes : buildSlots)(code, held, site, record);
  }
  void operator()(const placed::Constant &constant) const {
    assign(code, placement.paths[0], site, *constant.recipe, Datum(constant.value));
  }
  void operator()(const placed::InText &text) const {
    buildPiece(code, placement, text, site, record);
  }
  void operator()(const placed::InFile &file) const {
    buildFile(code, placement, file, record.next());
  }

  void operator()(const placed::ByFields &fields) const {
    Datum own = record.next();
    for (const PlacementPtr member : fields.built)
      build(code, *member, site, own);
  }

  void operator()(const placed::Reference &reference) const {
    defineTable(code, reference.table);
    const std::string pointer = open(code, placement.paths[0], site);
    const auto point = [&](std::size_t isPresent, Datum position) {
      const std::string index =
          position.value() ? std::to_string(position.value()->word) : "*rbt_input++";
      code.line("{} = {};", pointer,
                isPresent ? code.cast(placement.paths[0].type,
                                      fmt::format("rbt_referent({}, {})", reference.table, index))
                          : std::string(code.null()));
    };
    if (placement.item.type->is(spec::TypeKind::Optional))
      record.next().choose(code, 2, point);
    else
      point(1, record.next());
  }

  void operator()(const placed::WithTables &indexed) const {
    for (const ReferenceTable &table : indexed.tables)
      updateTable(code, table, site);
    build(code, *indexed.inner, site, record);
  }

  void operator()(const placed::ByUserCode &user) const {
    if (user.built)
      return build(code, *user.built, site, record);
    for (const UserCode *setup : user.setups)
      defineUserCode(code.files, *setup, code.source);
    if (!placement.fields.empty())
      code.line("{} = {};", user.holder,
                abstractOf(code, *placement.item.type, placement.fields[0].shape, record.next()));
  }

  void operator()(const placed::Ghost &ghost) const {
    code.line("rbt_set_ghost({}, {});", ghost.slot,
              abstractOf(code, *placement.item.type, placement.fields[0].shape, record.next()));
  }

  Code &code;
  const Placement &placement;
  CallSite &site;
  Datum &record;
};

/// No pointer on the way to the placement's paths is null.
struct ValueReader {
  std::string operator()(const placed::Directly &direct) const {
    return read(code, direct.reader, objectAt(placement.paths[0], site));
  }
  std::string operator()(const placed::Constant &) const { return "rbt_nil()"; }
  std::string operator()(const placed::InText &text) const {
    return readPiece(code, item, text, site);
  }
  std::string operator()(const placed::InFile &file) const { return readFile(code, item, file); }
  std::string operator()(const placed::ByUserCode &user) const {
    return unbox(*item.type, callOf(code, *user.observe, site));
  }

  std::string operator()(const placed::Ghost &ghost) const {
    const std::string start =
        callOracle(code, [&](Oracle &oracle) { return oracle.value(ghost.variable->start); }, {});
    return unbox(*item.type, fmt::format("rbt_ghost({}, {})", ghost.slot, box(*item.type, start)));
  }

  std::string operator()(const placed::InStructure &held) const {
    const auto elements = [&](const Visit &add) {
      walk(code, held.structure, site,
           [&](const std::string &one) { add(read(code, held.reader, one)); });
    };
    return readCollection(code, item, elements, held.structure.isOrdered);
  }

  std::string operator()(const placed::ByFields &fields) const {
    std::string values;
    for (const PlacementPtr member : fields.members)
      values += ",\n" + box(*member->item.type, read(code, *member, site));
    return fmt::format("rbt_record({}, {}{})", fieldNames(*item.type), fields.members.size(),
                       values);
  }

  std::string operator()(const placed::Reference &reference) const {
    defineTable(code, reference.table);
    const std::string pointer = objectAt(placement.paths[0], site);
    const std::string found = code.fresh("referred");
    code.line("const rbt_value {} = rbt_referred({}, {});", found, reference.table, pointer);
    code.line(
        "if (rbt_is_nil({}){})\n{};", found,
        item.type->is(spec::TypeKind::Optional) ? " && " + pointer : "",
        misread(code,
                fmt::format("{} points into {}", placement.paths[0].text(), reference.container),
                item.place));
    return unbox(*item.type, found);
  }

  std::string operator()(const placed::WithTables &indexed) const {
    for (const ReferenceTable &table : indexed.tables)
      updateTable(code, table, site);
    return read(code, *indexed.inner, site);
  }

  Code &code;
  const Placement &placement;
  const CallSite &site;
  const AbstractValue &item = placement.item;
};

} // namespace

void build(Code &code, const Placement &placement, CallSite &site, Datum &record) {
  std::visit(Builder{code, placement, site, record}, placement.how);
}

void buildAlone(Code &code, CallSite &site, const Placement &placement, Datum datum) {
  const model::Value wrapped{0, datum.value() ? std::vector{*datum.value()}
                                              : std::vector<model::Value>{}};
  Datum record = datum.value() && placement.fields.size() == 1 ? Datum(wrapped) : datum;
  build(code, placement, site, record);
}

std::string read(Code &code, const Placement &placement, const CallSite &site) {
  const AbstractValue &item = placement.item;
  const auto readValue = [&] {
    return std::visit(ValueReader{code, placement, site}, placement.how);
  };
  std::vector<std::string> pointers;
  for (const Path &path : placement.paths)
    for (std::string &pointer : pointersTo(path, site))
      if (!llvm::is_contained(pointers, pointer))
        pointers.push_back(std::move(pointer));
  if (pointers.empty())
    return readValue();
  return readIf(
      code, *item.type, llvm::join(pointers, " && "),
      misread(code, fmt::format("no pointer on the way to {} is null", item.name), item.place),
      readValue);
}

} // namespace rbt::emit
