
#include "Terms.h"
#include "../sofl/AbstractValues.h"
#include "../sofl/Words.h"

namespace rbt::emit {

void require(Code &code, const std::string &check) {
  if (check != "1")
    code.line("if (!rbt_upheld({}))\nreturn;", check);
}

void Values::choose(Code &code, const spec::Variable &parameter, model::ShapeId shape,
                    Datum datum) {
  const spec::Type &type = *parameter.type;
  Term &term = terms[&parameter] = {.known = datum.value(), .shape = shape};
  if (!term.known)
    term.code =
        defineValue(code, type, parameter.name, unbox(type, abstractOf(code, type, shape, datum)));
}

void Values::assumeInType(Code &code, const spec::Variable &parameter) const {
  if (code.exporting())
    return;
  const std::string isInType =
      check(code, [&](Oracle &oracle) { return oracle.conformance(parameter); });
  if (isInType != "1")
    rejectIf(code, "!" + isInType);
}

void Values::capture(Code &code, const spec::ExprPtr &expression, bool initial) {
  std::set<std::string> seen;
  spec::forEachNode(expression, [&](const spec::ExprPtr &node) {
    const spec::Variable *variable = node->variable;
    if (!variable || variable->kind != spec::VariableKind::State || node->initial != initial ||
        !seen.insert(variable->name).second)
      return;
    code.line("rbt_begin_reading();");
    captured[{variable->name, initial}] =
        state->read(code, *variable, (initial ? "old " : "new ") + variable->name);
    require(code, "rbt_end_reading()");
  });
}

std::string Values::captureStart(Code &code, const spec::Variable &variable) {
  return captured[{variable.name, false}] = captured[{variable.name, true}] =
             state->read(code, variable, "old " + variable.name);
}

std::string Values::codeOf(Code &code, const Term &term, const spec::Type &type) const {
  if (!term.known)
    return term.code;
  if (type.is(spec::TypeKind::Integer))
    return model::integerLiteral(term.known->word, code.shapes()[term.shape].isSigned);
  return unbox(type, abstractOf(code, type, term.shape, Datum(*term.known)));
}

std::string Values::check(Code &code,
                          const std::function<OracleFunction(Oracle &)> &compile) const {
  return callOracle(code, compile, [&](const Reading &reading) {
    const spec::Variable &variable = *reading.variable;
    const auto read = captured.find({variable.name, reading.initial});
    if (variable.kind == spec::VariableKind::State && read != captured.end())
      return read->second;
    if (!terms.contains(&variable))
      throw Unsupported(fmt::format("'{}' has no value where it is used", variable.name));
    return codeOf(code, terms.at(&variable), *variable.type);
  });
}

Term Values::evaluate(Code &code, const spec::ExprPtr &expression) const {
  if (expression->op == spec::Op::Variable && terms.contains(expression->variable))
    return terms.at(expression->variable);
  Values now = *this;
  for (const bool initial : {false, true})
    now.capture(code, expression, initial);
  const std::string value =
      now.check(code, [&](Oracle &oracle) { return oracle.value(expression); });
  Term term{defineValue(code, *expression->type, "argument", value)};
  require(code, "!rbt_fault");
  return term;
}

} // namespace rbt::emit
