
#include "Variables.h"
#include "../values/Values.h"
#include "AbstractValues.h"
#include "Paths.h"
#include "Placements.h"

#include <algorithm>

namespace rbt::emit {

void Variables::build(Code &code, CallSite &site, const BoundVariable &bound, Datum &record) const {
  code.files.include(code.source, "\"rbt_binding.h\"");
  if (bound.is(spec::VariableKind::Output))
    return makeRoom(code, site, bound);
  if (bound.fields.empty())
    return;
  if (bound.definition) {
    const model::Value *known = record.next().value();
    std::string value = evaluate(code, site, bound.definition);
    if (!known || known->word)
      value += " + " + (known ? model::integerLiteral(known->word, true) : "rbt_next_signed()");
    const Path &path = *bound.chiefPath();
    code.line("{} = {};", open(code, path, site), code.cast(path.type, "(" + value + ")"));
    return;
  }
  code.inSource(bound.home.value_or(code.source), "set " + bound.variable->name, [&](Code &there) {
    there.files.include(there.source, "\"rbt_binding.h\"");
    emit::build(there, *bound.placement, site, record);
  });
}

void Variables::buildConstants(Code &code, CallSite &site) const {
  for (const PlacementPtr constant : binding.constants) {
    const Path &root = constant->paths[0].root();
    const bool isGlobal = root.kind == Path::Kind::Global;
    code.inSource(isGlobal ? code.program().globals[root.index].source : code.source,
                  "set " + root.name, [&](Code &there) { buildAlone(there, site, *constant, {}); });
  }
}

std::string Variables::evaluate(Code &code, const CallSite &site,
                                const spec::ExprPtr &expression) const {
  code.line("rbt_begin_reading();");
  return callOracle(
      code, [&](Oracle &oracle) { return oracle.value(expression); },
      [&](const Reading &reading) { return read(code, site, *binding.find(*reading.variable)); });
}

void Variables::makeRoom(Code &code, CallSite &site, const BoundVariable &bound) const {
  const Path *path = bound.chiefPath();
  if (!path || path->root().kind != Path::Kind::Parameter ||
      (path->kind == Path::Kind::Parameter && !site.arguments[path->index].empty()))
    return;
  for (const Path &size : binding.roomSizes)
    if (site.arguments[size.index].empty())
      code.line("{} = {};", open(code, size, site),
                std::min<model::Word>(
                    model::unboundedLength,
                    model::integerShape(std::min<std::uint64_t>(8 * code.type(size.type).bytes, 64),
                                        code.type(size.type).isSigned)
                        .greatest));
  if (!bound.placement->plainRecipe) {
    const model::Value empty = simplestOf(code.shapes(), bound.placement->fields);
    Datum record(empty);
    return emit::build(code, *bound.placement, site, record);
  }
  const model::Type &holder = code.type(path->type);
  const bool isBuffer = path->kind == Path::Kind::Parameter &&
                        (holder.kind == model::TypeKind::Pointer || isStandard(holder, "span"));
  const spec::ExprPtr &size = bound.variable->room ? bound.variable->room : bound.room;
  const bool isSized = size && !spec::mentionsResult(size);
  std::string room = "RBT_OUTPUT_ROOM";
  if (isSized && (isBuffer || isStandard(holder, "vector"))) {
    room = defineValue(code, *spec::intType(), "room", evaluate(code, site, size));
    if (!code.exporting())
      code.line("if ({0} < 0 || {0} > RBT_MAX_ROOM)\nrbt_abandon();", room);
    room = "(unsigned long)" + room;
  }
  if (isBuffer && holder.kind == model::TypeKind::Pointer) {
    site.arguments[path->index] = defineRoom(code, path->type, path->name, room);
  } else if (isBuffer) {
    const std::string elements =
        allocate(code, holder.arguments[0], "elements", room, Storage::Test);
    site.arguments[path->index] = code.fresh(path->name);
    code.line("{}({}, {});", code.declare(path->type, site.arguments[path->index]), elements, room);
  } else if (const std::string object = open(code, *path, site);
             isSized && isStandard(holder, "vector")) {
    code.line("{}.resize({});", object, room);
  }
}

std::string Variables::read(Code &code, const CallSite &site, const BoundVariable &bound) const {
  if (!bound.placement)
    return "rbt_size(" + read(code, site, *binding.find(*bound.lengthOf)) + ")";
  if (bound.home.value_or(code.source) == code.source)
    return emit::read(code, *bound.placement, site);
  const std::string &name =
      code.files.nameFor(fmt::format("read {} {}", contract.process->name, bound.variable->id),
                         "read " + bound.variable->name);
  const auto headIn = [&](model::SourceId source) {
    return fmt::format("{}{} {}(void)", code.files.cLinkage(source),
                       representation(*bound.variable->type), name);
  };
  defineOnce(code.files, *bound.home, name, [&](Code &there) {
    there.line("return {};", emit::read(there, *bound.placement, {}));
    return headIn(there.source);
  });
  if (code.files.isFirst(code.source, name))
    code.files.add(code.source, "\n" + headIn(code.source) + ";\n");
  return name + "()";
}

std::string Variables::readFilled(Code &code, const CallSite &site, const BoundVariable &bound,
                                  const std::string &room, const std::string &most) const {
  const Path *path = bound.chiefPath();
  if (!path || code.type(path->type).kind != model::TypeKind::Pointer)
    return read(code, site, bound);
  const spec::Type &type = *bound.variable->type;
  const std::string pointer = objectAt(*path, site);
  const std::string length = defineValue(code, *spec::intType(), "length", room);
  const std::string isSound =
      fmt::format("{0} == 0 || ({0} > 0 && {0} <= {2} && {1})", length, pointer, most);
  const bool isNullable = type.is(spec::TypeKind::Optional);
  const std::string clause =
      fmt::format("{} has {} elements{}", bound.variable->name, bound.room->text,
                  bound.variable->room ? ", and no more than " + bound.variable->room->text : "");
  return readIf(code, type, isNullable ? fmt::format("!{} || {}", pointer, isSound) : isSound,
                misread(code, clause, bound.variable->place), [&] {
                  if (type.isString() && isByte(code.type(code.type(path->type).target)))
                    return fmt::format(
                        type.name == "string"
                            ? fmt::runtime("rbt_string_within({}, (long){})")
                            : fmt::runtime("rbt_of_bytes((const char *){}, (long){})"),
                        pointer, length);
                  code.line("rbt_note_length({}, (long){});", pointer, length);
                  return read(code, site, bound);
                });
}

} // namespace rbt::emit
