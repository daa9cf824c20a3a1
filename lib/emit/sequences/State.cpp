
#include "State.h"
#include "../sofl/AbstractValues.h"
#include "../sofl/UserCode.h"
#include "../sofl/Variables.h"
#include "../sofl/Words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace rbt::emit {

void State::buildEach(
    Code &code, const std::function<void(Code &, CallSite &, const HeldState &)> &buildOne) const {
  std::set<std::size_t> adopted;
  const auto isThere = [&](std::size_t object) {
    return objects.all[object].origin != SharedObject::Origin::Built || adopted.contains(object);
  };
  llvm::SetVector<const Call *> calls;
  for (const HeldState &each : program.state)
    calls.insert(each.call);
  for (const Call *call : calls)
    inSourceOf(code, *call, "set state", [&](Code &there) {
      CallSite site = objects.siteOf(there, *call, isThere);
      for (const HeldState &each : program.state)
        if (each.call == call)
          buildOne(there, site, each);
      for (const ObjectArgument &passed : call->objects)
        if (passed.parameter && !isThere(passed.object) &&
            !site.arguments[*passed.parameter].empty()) {
          objects.adopt(there, passed, site.arguments[*passed.parameter]);
          adopted.insert(passed.object);
        }
    });
}

void State::build(Code &code, Datum &record) const {
  const Call *latest = nullptr;
  // The second side of a law starts as the first did.
  if (llvm::any_of(program.state, [](const HeldState &each) { return each.bound.isGhost(); }))
    code.line("rbt_ghosts_set = 0;");
  buildEach(code, [&](Code &there, CallSite &site, const HeldState &each) {
    const Variables variables(*each.call->contract);
    if (std::exchange(latest, each.call) != each.call)
      variables.buildConstants(there, site);
    if (each.startsWithTheTest)
      variables.build(there, site, each.bound, record);
  });
}

void State::buildObjects(Code &code) const {
  const auto isBuilt = [](const SharedObject &object) {
    return object.origin == SharedObject::Origin::Built;
  };
  if (llvm::none_of(objects.all, isBuilt))
    return;
  buildEach(code, [&](Code &there, CallSite &site, const HeldState &each) {
    if (llvm::none_of(each.objects,
                      [&](std::size_t object) { return isBuilt(objects.all[object]); }))
      return;
    const model::Value simplest = simplestOf(code.shapes(), each.bound.fields);
    Datum record(simplest);
    Variables(*each.call->contract).build(there, site, each.bound, record);
  });
}

std::string State::read(Code &code, const spec::Variable &variable, std::string_view hint) const {
  const auto each = llvm::find_if(program.state, [&](const HeldState &held) {
    return held.bound.variable->name == variable.name;
  });
  if (each == program.state.end())
    throw Unsupported(fmt::format(
        "it speaks of '{}', which none of the functions that it calls has", variable.name));
  const spec::Type &type = *each->bound.variable->type;
  for (const std::size_t object : each->objects)
    if (objects.all[object].mayBeAbsent())
      rejectIf(code, "!" + objects.exists(code, object));
  const auto readIn = [&](Code &there) {
    const CallSite site = objects.siteOf(there, *each->call, [&](std::size_t object) {
      return llvm::is_contained(each->objects, object);
    });
    return Variables(*each->call->contract).read(there, site, each->bound);
  };
  if (code.function(each->call->function).source == code.source)
    return defineValue(code, type, hint, readIn(code));
  inSourceOf(code, *each->call, "read " + variable.name,
             [&](Code &there) { there.line("rbt_carried[0] = {};", box(type, readIn(there))); });
  return defineValue(code, type, hint, unbox(type, "rbt_carried[0]"));
}

void State::visit(
    Code &code, const std::string &purpose,
    const std::function<void(Code &, const HeldState &, const std::string &)> &use) const {
  const std::string &name = code.files.nameFor(purpose + " " + unit.name, purpose);
  const auto headIn = [&](model::SourceId source) {
    return fmt::format("{}void {}(void)", code.files.cLinkage(source), name);
  };
  const model::SourceId home = program.source;
  defineOnce(code.files, home, name, [&](Code &body) {
    for (const HeldState &each : program.state) {
      body.line("rbt_begin_reading();");
      std::vector<std::string> conditions;
      for (const std::size_t object : each.objects)
        conditions.push_back(objects.exists(body, object));
      body.block(conditions.empty() ? "" : "if (" + llvm::join(conditions, " && ") + ")", [&] {
        const std::string value =
            box(*each.bound.variable->type, read(body, *each.bound.variable, "value"));
        body.block("if (rbt_was_read())", [&] { use(body, each, value); });
      });
    }
    return headIn(home);
  });
  if (code.files.isFirst(code.source, name))
    code.files.add(code.source, "\n" + headIn(code.source) + ";\n");
  code.line("{}();", name);
}

void State::offer(Code &code) const {
  visit(code, "offer state", [](Code &body, const HeldState &, const std::string &value) {
    body.line("rbt_offer({});", value);
  });
}

void State::describe(Code &code) const {
  visit(code, "describe state", [](Code &body, const HeldState &each, const std::string &value) {
    body.line("rbt_write_value({}, {});", model::stringLiteral(each.bound.variable->name), value);
  });
}

CallSite State::siteOfBlocks(Code &code, const Call &call) const {
  return objects.siteOf(code, call,
                        [&](std::size_t object) { return !objects.all[object].mayBeAbsent(); });
}

void State::setUp(Code &code, const Call &call) const {
  inSourceOf(code, call, "run blocks", [&](Code &there) {
    const CallSite before = siteOfBlocks(there, call);
    CallSite site = before;
    runSetUp(there, *call.contract->binding, site);
    for (const ObjectArgument &passed : call.objects) {
      if (!passed.parameter ||
          site.arguments[*passed.parameter] == before.arguments[*passed.parameter])
        continue;
      if (passed.passing == ObjectArgument::Passing::Pointer)
        objects.adopt(there, passed, site.arguments[*passed.parameter]);
      else if (passed.passing == ObjectArgument::Passing::Object)
        there.line("{} = {};", before.arguments[*passed.parameter],
                   site.arguments[*passed.parameter]);
    }
  });
}

void State::tearDown(Code &code, const Call &call) const {
  inSourceOf(code, call, "run blocks", [&](Code &there) {
    there.line("{}", tearDownOf(there, *call.contract->binding, siteOfBlocks(there, call)));
  });
}

} // namespace rbt::emit
