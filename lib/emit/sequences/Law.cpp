
#include "Law.h"
#include "../sofl/AbstractValues.h"
#include "Steps.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

std::string textOf(const std::vector<spec::Call> &side) {
  const auto texts = llvm::map_range(side, [](const spec::Call &call) { return call.text; });
  return side.empty() ? "skip" : llvm::join(texts, "; ");
}

/// As rbt_without takes it.
std::string routeTo(const spec::Exception &exception) {
  const spec::Type *type = exception.variable->type;
  std::string route;
  for (const std::string &field : exception.fields) {
    while (type->element)
      type = type->element;
    route += fmt::format("{}, ", *type->fieldIndex(field));
    type = type->fields[*type->fieldIndex(field)].type;
  }
  return "{" + route + "-1}";
}

} // namespace

void LawWriter::saveStart() {
  includeRuntime(code);
  code.line("rbt_begin_saving();");
  for (const model::GlobalId id : *program.restored) {
    const model::Global &global = code.program().globals[id];
    code.inSource(global.source, "save " + global.name, [&](Code &there) {
      includeRuntime(there);
      if (isPlainData(code.program(), global.type))
        there.line("rbt_save_bytes(&{0}, sizeof {0});", global.name);
      else
        there.line("rbt_save_object({});", global.name);
    });
  }
  if (!code.exporting())
    code.line("const rbt_word *{} = rbt_input;", first = code.fresh("first"));
}

void LawWriter::assume(const step::Assume &step, Datum &input) {
  const spec::Law &law = *step.law;
  for (const auto &[parameter, shape] : llvm::zip(law.parameters, step.parameters))
    values.choose(code, *parameter, shape, input.next());
  code.line("rbt_begin_reading();");
  std::vector<std::string> checks{"rbt_end_reading()"};
  for (const HeldState &each : program.state) {
    if (!each.startsWithTheTest)
      continue;
    const spec::Variable &variable = *each.bound.variable;
    initial[&variable] = values.captureStart(code, variable);
    checks.push_back(
        values.check(code, [&](Oracle &oracle) { return oracle.conformance(variable); }));
  }
  const auto holds = [&](const spec::ExprPtr &predicate) {
    return values.check(code, [&](Oracle &oracle) {
      return oracle.predicate(predicate, model::FailureKind::Precondition);
    });
  };
  const auto refuseUnless = [&](const std::string &condition, std::string_view what) {
    code.block(fmt::format("if (!({}))", condition), [&] {
      code.line("rbt_refuse_{}();", what);
      code.line("return;");
    });
  };
  llvm::append_range(checks, llvm::map_range(step.invariants, holds));
  std::erase(checks, "1");
  refuseUnless(llvm::join(checks, " &&\n"), "state");
  for (const spec::Variable *parameter : law.parameters)
    values.assumeInType(code, *parameter);
  if (!spec::isTrue(*law.pre))
    refuseUnless(holds(law.pre), "inputs");
}

void LawWriter::compare(const step::Compare &step, Datum &input,
                        const std::function<void()> &start) {
  const spec::Law &law = *step.law;
  Values rightValues = values;
  for (const step::Invoke &call : step.left)
    writeStep(code, state, call, values, input);
  const std::vector<std::string> left = readCompared(step, "left");
  if (law.expect)
    values.capture(code, law.expect, false);
  std::vector<std::string> right;
  if (step.right.empty()) {
    for (const spec::Variable *variable : step.compared)
      right.push_back(initial[variable]);
  } else {
    startAgain(step, start);
    for (const step::Invoke &call : step.right)
      writeStep(code, state, call, rightValues, input);
    right = readCompared(step, "right");
  }
  requireAgreement(step, left, right);
  values.terms.merge(rightValues.terms);
  if (law.expect) {
    code.comment("expect " + law.expect->text);
    require(code, values.check(code, [&](Oracle &oracle) {
      return oracle.predicate(law.expect, model::FailureKind::Expect);
    }));
  }
  if (!code.exporting())
    code.line("rbt_judged();");
}

void LawWriter::startAgain(const step::Compare &step, const std::function<void()> &start) {
  const std::string rest = code.fresh("rest");
  code.line("");
  code.comment("The right side starts from the same state.");
  if (step.tearDown)
    state.tearDown(code, *step.tearDown);
  code.line("rbt_restore_saved();");
  if (!code.exporting()) {
    code.line("rbt_step(\"== (from the same state)\", \"\");");
    code.line("const rbt_word *{} = rbt_input;", rest);
    code.line("rbt_input = {};", first);
  }
  start();
  if (!code.exporting())
    code.line("rbt_input = {};", rest);
}

std::vector<std::string> LawWriter::readCompared(const step::Compare &step,
                                                 const std::string &side) {
  std::vector<std::string> read;
  if (step.compared.empty())
    return read;
  code.line("rbt_begin_reading();");
  for (const spec::Variable *variable : step.compared)
    read.push_back(state.read(code, *variable, side + " " + variable->name));
  require(code, "rbt_end_reading()");
  return read;
}

void LawWriter::requireAgreement(const step::Compare &step, const std::vector<std::string> &left,
                                 const std::vector<std::string> &right) {
  const spec::Law &law = *step.law;
  for (const auto &[index, variable] : llvm::enumerate(step.compared)) {
    std::array sides{box(*variable->type, left[index]), box(*variable->type, right[index])};
    for (const spec::Exception &exception : law.except) {
      if (exception.variable->name != variable->name)
        continue;
      const std::string route = code.fresh("except " + exception.fields.back());
      code.line("static const int {}[] = {};", route, routeTo(exception));
      for (std::string &side : sides)
        side = fmt::format("rbt_without({}, {})", side, route);
    }
    require(code,
            fmt::format("rbt_sides_agree({}, {}, {},\n{})", model::stringLiteral(variable->name),
                        sides[0], sides[1],
                        clauseAt(code, textOf(law.left) + " == " + textOf(*law.right), law.place)));
  }
}

} // namespace rbt::emit
