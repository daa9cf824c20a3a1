#include "State.h"

#include "../harness/Literals.h"
#include "Words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::sequences {

void includeRuntime(Code &code) {
  code.files.include(code.source, "\"rbt_calls.h\"");
  if (!code.exporting())
    code.files.include(code.source, "\"rbt_sequences.h\"");
}

void inSourceOf(Code &code, const Operation &operation, std::string_view hint,
                const std::function<void(Code &)> &body) {
  code.inSource(operation.function.source, hint, [&](Code &there) {
    includeRuntime(there);
    body(there);
  });
}

CallSite siteOf(Code &code, const Subjects &subjects, const Operation &operation,
                const std::function<bool(std::size_t)> &isThere) {
  CallSite site{.arguments = std::vector<std::string>(operation.function.parameters.size())};
  if (operation.object && isThere(operation.object->subject))
    site.object = subjects.argument(code, *operation.object);
  for (const auto &[position, share] : operation.shares)
    if (isThere(share.subject))
      site.arguments[position] = subjects.argument(code, share);
  return site;
}

State::State(const Operations &operations)
    : operations(operations), subjects(operations.subjects),
      offerName(operations.binder.freshName("offer state")),
      describeName(operations.binder.freshName("describe state")) {
  std::set<std::string> names;
  for (const Operation &operation : operations.all)
    for (binding::BoundVariable each : operation.bound.variables) {
      if (!each.is(spec::VariableKind::State) || !each.hasInitial ||
          !names.insert(each.variable->name).second)
        continue;
      // What defines it for one call may be an argument of that call.
      if (each.definition &&
          llvm::any_of(operation.bound.process.inputs, [&](const spec::Variable *input) {
            return spec::mentions(each.definition, *input);
          }))
        std::tie(each.definition, each.fields) = std::pair(nullptr, each.placement->fields);
      held.push_back({&operation, std::move(each)});
    }
}

const State::Held &State::find(const spec::Variable &variable) const {
  const auto found =
      llvm::find_if(held, [&](const Held &each) { return each.variable().name == variable.name; });
  if (found == held.end())
    throw Unsupported(fmt::format(
        "it speaks of '{}', which none of the functions that it calls has", variable.name));
  return *found;
}

std::vector<std::size_t> State::subjectsOf(const Held &each) const {
  const Operation &operation = *each.operation;
  const binding::BoundVariable &placed =
      each.bound.lengthOf ? *operation.bound.find(*each.bound.lengthOf) : each.bound;
  std::vector<std::size_t> found;
  for (const binding::Path &path :
       llvm::concat<const binding::Path>(placed.placement->paths, placed.placement->prerequisites))
    if (path.root().kind == binding::Path::Kind::Parameter)
      found.push_back(operation.shares.at(path.root().index).subject);
    else if (path.root().kind == binding::Path::Kind::Object)
      found.push_back(operation.object->subject);
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  return found;
}

void State::buildEach(Code &code, const Builder &buildOne) const {
  std::set<std::size_t> adopted;
  const auto isThere = [&](std::size_t subject) {
    return subjects.all[subject].origin != Subject::Origin::Built || adopted.contains(subject);
  };
  for (const Operation &operation : operations.all) {
    if (!std::ranges::count(held, &operation, &Held::operation))
      continue;
    inSourceOf(code, operation, "set state", [&](Code &there) {
      CallSite site = siteOf(there, subjects, operation, isThere);
      for (const Held &each : held)
        if (each.operation == &operation)
          buildOne(there, site, each);
      for (const auto &[position, share] : operation.shares)
        if (!isThere(share.subject) && !site.arguments[position].empty()) {
          subjects.adopt(there, share, site.arguments[position]);
          adopted.insert(share.subject);
        }
    });
  }
}

void State::build(Code &code, Datum &record) const {
  const Operation *latest = nullptr;
  buildEach(code, [&](Code &there, CallSite &site, const Held &each) {
    if (std::exchange(latest, each.operation) != each.operation)
      latest->bound.buildConstants(there, site);
    if (startsWithTheTest(each))
      latest->bound.build(there, site, each.bound, record);
  });
}

bool State::startsWithTheTest(const Held &each) const {
  return llvm::none_of(subjectsOf(each), [&](std::size_t subject) {
    return subjects.all[subject].origin == Subject::Origin::Called;
  });
}

void State::buildSubjects(Code &code) const {
  const auto isBuilt = [](const Subject &subject) {
    return subject.origin == Subject::Origin::Built;
  };
  if (llvm::none_of(subjects.all, isBuilt))
    return;
  buildEach(code, [&](Code &there, CallSite &site, const Held &each) {
    if (llvm::none_of(subjectsOf(each),
                      [&](std::size_t subject) { return isBuilt(subjects.all[subject]); }))
      return;
    model::Value simplest;
    for (const model::Field &field : each.bound.fields)
      simplest.items.push_back(model::simplestValue(operations.binder.context.shapes, field.shape));
    Datum record(simplest);
    each.operation->bound.build(there, site, each.bound, record);
  });
}

std::string State::read(Code &code, const spec::Variable &variable, std::string_view hint) const {
  const Held &each = find(variable);
  const Operation &operation = *each.operation;
  const spec::Type &type = *each.variable().type;
  const std::vector<std::size_t> needed = subjectsOf(each);
  for (const std::size_t subject : needed)
    if (subjects.mayBeAbsent(subject))
      rejectIf(code, "!" + subjects.exists(code, subject));
  const auto readIn = [&](Code &there) {
    const CallSite site = siteOf(there, subjects, operation, [&](std::size_t subject) {
      return llvm::is_contained(needed, subject);
    });
    return operation.bound.read(there, site, each.bound);
  };
  if (operation.function.source == code.source)
    return binding::defineValue(code, type, hint, readIn(code));
  inSourceOf(code, operation, "read " + variable.name,
             [&](Code &there) { there.line("rbt_carried[0] = {};", box(type, readIn(there))); });
  return binding::defineValue(code, type, hint, unbox(type, "rbt_carried[0]"));
}

void State::visit(Code &code, const std::string &name,
                  const std::function<void(Code &, const Held &, const std::string &)> &use) const {
  const auto headIn = [&](model::SourceId source) {
    return fmt::format("{}void {}(void)", code.files.cLinkage(source), name);
  };
  const model::SourceId home = operations.all.front().function.source;
  binding::defineOnce(code.files, home, name, [&](Code &body) {
    for (const Held &each : held) {
      body.line("rbt_begin_reading();");
      std::vector<std::string> conditions;
      for (const std::size_t subject : subjectsOf(each))
        conditions.push_back(subjects.exists(body, subject));
      body.block(conditions.empty() ? "" : "if (" + llvm::join(conditions, " && ") + ")", [&] {
        const std::string value = box(*each.variable().type, read(body, each.variable(), "value"));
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
  visit(code, offerName, [](Code &body, const Held &, const std::string &value) {
    body.line("rbt_offer({});", value);
  });
}

void State::describe(Code &code) const {
  visit(code, describeName, [](Code &body, const Held &each, const std::string &value) {
    body.line("rbt_write_value({}, {});", stringLiteral(each.variable().name), value);
  });
}

} // namespace rbt::emit::sequences
