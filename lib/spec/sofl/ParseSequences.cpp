#include "Parser.h"

namespace rbt::spec::sofl {

using syntax::Pattern;

syntax::Sequences Parser::parseNamedPattern(bool isSchema) {
  auto named = declare<syntax::Sequences>(parseName("a name"));
  expect("=");
  named.pattern = isSchema ? parseSeries() : parseChoice(false);
  if (isSchema)
    expectEnd("end_schema");
  else
    expect(";");
  return named;
}

Pattern Parser::parseSeries() {
  Pattern series{Pattern::Kind::Series};
  do
    series.parts.push_back(parseChoice(true));
  while (accept(";") && !at("end_schema"));
  return series;
}

Pattern Parser::parseChoice(bool isSchema) {
  const Nested nested(*this);
  Pattern choice{Pattern::Kind::Choice};
  do
    choice.parts.push_back(parseRepetition(isSchema));
  while (accept("|"));
  return choice;
}

Pattern Parser::parseRepetition(bool isSchema) {
  Pattern pattern;
  if (accept("(")) {
    pattern = isSchema ? parseSeries() : parseChoice(false);
    expect(")");
  } else {
    const std::size_t start = position;
    pattern.call.callee = parseQualifiedName("a call or the name of a group");
    pattern.kind = at("(") ? Pattern::Kind::Call : Pattern::Kind::Group;
    if (pattern.kind == Pattern::Kind::Call) {
      position = start;
      pattern.call = parseCall();
    }
  }
  if (!isSchema || !accept("^"))
    return pattern;
  Pattern repetition{Pattern::Kind::Repetition};
  repetition.parts.push_back(std::move(pattern));
  repetition.bounds.push_back(parsePrimary());
  repetition.bounds.push_back(accept("..") ? parsePrimary() : repetition.bounds.front());
  return repetition;
}

syntax::Call Parser::parseCall() {
  syntax::Call call;
  if (at(":=", 1)) {
    call.result = parseName("a name for the result");
    next();
  }
  call.callee = parseQualifiedName("a call");
  expect("(");
  if (accept(")"))
    return call;
  do {
    auto &alternatives = call.arguments.emplace_back();
    do
      alternatives.push_back(accept("_") ? std::nullopt : std::optional(parseExpression()));
    while (accept("|"));
  } while (accept(","));
  expect(")");
  return call;
}

std::vector<syntax::Call> Parser::parseSteps() {
  std::vector<syntax::Call> steps;
  if (at("skip") && !at("(", 1)) {
    next();
    return steps;
  }
  do
    steps.push_back(parseCall());
  while (accept(";") && atName() && !atAny({"expect", "except"}));
  return steps;
}

void Parser::parseAction() {
  auto action = declare<syntax::Steps>(parseName("the action's name"));
  if (at("("))
    action.parameters = parseParameters();
  expect("=");
  action.left = parseSteps();
  if (accept("expect"))
    action.expect = parseExpression();
  expectEnd("end_action");
  document.actions.push_back(std::move(action));
}

void Parser::parseLaw() {
  auto law = declare<syntax::Steps>(parseName("the law's name"));
  if (at("("))
    law.parameters = parseParameters();
  if (accept("pre")) {
    law.pre = parseExpression();
    accept(";");
  }
  law.left = parseSteps();
  if (accept("=="))
    law.right = parseSteps();
  if (law.right && accept("except"))
    do {
      std::vector<syntax::Name> &path = law.except.emplace_back();
      do
        path.push_back(parseQualifiedName("a variable or a field"));
      while (accept("."));
    } while (accept(","));
  if (accept("expect"))
    law.expect = parseExpression();
  if (!law.right && !law.expect)
    failExpected("'==' or 'expect'", {"expect"});
  expectEnd("end_law");
  document.laws.push_back(std::move(law));
}

} // namespace rbt::spec::sofl
