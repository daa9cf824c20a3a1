// Gives a process's variables their values, and reads them back.
#include "BoundProcess.h"

#include "../harness/Literals.h"
#include "../harness/Recipes.h"
#include "layouts/Structure.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {

const BoundVariable *BoundProcess::find(const spec::Variable &variable) const {
  const auto found = std::ranges::find(variables, &variable, &BoundVariable::variable);
  return found == variables.end() ? nullptr : &*found;
}

std::vector<Path> BoundProcess::builtPaths() const {
  std::vector<Path> paths = roomSizes;
  for (const BoundVariable &bound : variables)
    if (bound.placement && (!bound.fields.empty() || bound.is(spec::VariableKind::Output)))
      llvm::append_range(paths, bound.placement->paths);
  for (const PlacementPtr &constant : constants)
    llvm::append_range(paths, constant->paths);
  return paths;
}

void BoundProcess::build(Code &code, CallSite &site, const BoundVariable &bound,
                         Datum &record) const {
  code.files.include(code.source, "\"rbt_binding.h\"");
  if (bound.is(spec::VariableKind::Output))
    return makeRoom(code, site, bound);
  if (bound.fields.empty())
    return;
  if (bound.definition) {
    const model::Value *known = record.next().value();
    std::string value = evaluate(code, site, bound.definition);
    if (!known || known->word)
      value += " + " + (known ? integerLiteral(known->word, true) : "rbt_next_signed()");
    const Path &path = *bound.chiefPath();
    code.line("{} = {};", path.open(code, site), code.cast(path.type, "(" + value + ")"));
    return;
  }
  code.inSource(bound.home.value_or(code.source), "set " + bound.variable->name, [&](Code &there) {
    there.files.include(there.source, "\"rbt_binding.h\"");
    bound.placement->build(there, site, record);
  });
}

void BoundProcess::buildConstants(Code &code, CallSite &site) const {
  for (const PlacementPtr &constant : constants) {
    const Path &root = constant->paths[0].root();
    const bool isGlobal = root.kind == Path::Kind::Global;
    code.inSource(isGlobal ? binder.program.globals[root.index].source : code.source,
                  "set " + root.name, [&](Code &there) { buildAlone(there, site, *constant, {}); });
  }
}

std::string BoundProcess::callBlocks(Code &code, const CallSite &site,
                                     spec::CodeBlock::Kind kind) const {
  std::vector<std::string> calls;
  for (const UserCodePtr &each : blocks)
    if (each->block.kind == kind)
      calls.push_back(each->call(code, site) + ";");
  return llvm::join(calls, " ");
}

std::string BoundProcess::evaluate(Code &code, const CallSite &site,
                                   const spec::ExprPtr &expression) const {
  code.line("rbt_begin_reading();");
  return binder.callOracle(
      code, [&](Oracle &oracle) { return oracle.value(expression); },
      [&](const Reading &reading) { return read(code, site, *find(*reading.variable)); });
}

void BoundProcess::makeRoom(Code &code, CallSite &site, const BoundVariable &bound) const {
  const Path *path = bound.chiefPath();
  if (!path || path->root().kind != Path::Kind::Parameter ||
      (path->kind == Path::Kind::Parameter && !site.arguments[path->index].empty()))
    return;
  for (const Path &size : roomSizes)
    if (site.arguments[size.index].empty())
      code.line("{} = {};", size.open(code, site),
                std::min<model::Word>(model::unboundedLength,
                                      scalarShape(code.type(size.type)).greatest));
  if (!bound.placement->plainRecipe) {
    Context &context = binder.context;
    const model::Value empty =
        model::simplestValue(context.shapes, context.addRecord(bound.placement->fields));
    Datum record(empty);
    return bound.placement->build(code, site, record);
  }
  const model::Type &holder = code.type(path->type);
  const bool isBuffer = path->kind == Path::Kind::Parameter &&
                        (holder.kind == model::TypeKind::Pointer || isStandard(holder, "span"));
  const bool isSized = bound.room && !spec::mentionsResult(bound.room);
  std::string room = "RBT_OUTPUT_ROOM";
  if (isSized && (isBuffer || isStandard(holder, "vector"))) {
    room = defineValue(code, *spec::intType(), "room", evaluate(code, site, bound.room));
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
  } else if (const std::string object = path->open(code, site);
             isSized && isStandard(holder, "vector")) {
    code.line("{}.resize({});", object, room);
  }
}

std::string BoundProcess::read(Code &code, const CallSite &site, const BoundVariable &bound) const {
  if (!bound.placement)
    return "rbt_size(" + read(code, site, *find(*bound.lengthOf)) + ")";
  if (bound.home.value_or(code.source) == code.source)
    return bound.placement->read(code, site);
  const std::string &name = binder.nameFor(
      fmt::format("read {} {}", process.name, bound.variable->id), "read " + bound.variable->name);
  const auto headIn = [&](model::SourceId source) {
    return fmt::format("{}{} {}(void)", code.files.cLinkage(source),
                       representation(*bound.variable->type), name);
  };
  defineOnce(code.files, *bound.home, name, [&](Code &there) {
    there.line("return {};", bound.placement->read(there, {}));
    return headIn(there.source);
  });
  if (code.files.isFirst(code.source, name))
    code.files.add(code.source, "\n" + headIn(code.source) + ";\n");
  return name + "()";
}

std::string BoundProcess::readFilled(Code &code, const CallSite &site, const BoundVariable &bound,
                                     const std::string &room) const {
  const Path *path = bound.chiefPath();
  if (!path || code.type(path->type).kind != model::TypeKind::Pointer)
    return read(code, site, bound);
  const spec::Type &type = *bound.variable->type;
  const std::string pointer = path->in(site);
  const std::string length = defineValue(code, *spec::intType(), "length", room);
  const std::string isSound =
      fmt::format("{0} == 0 || ({0} > 0 && {0} <= RBT_MAX_ELEMENTS && {1})", length, pointer);
  const bool isNullable = type.is(spec::TypeKind::Optional);
  const std::string clause =
      fmt::format("{} has {} elements", bound.variable->name, bound.room->text);
  return readIf(code, type, isNullable ? fmt::format("!{} || {}", pointer, isSound) : isSound,
                misread(clause, bound.variable->place), [&] {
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

} // namespace rbt::emit::binding
