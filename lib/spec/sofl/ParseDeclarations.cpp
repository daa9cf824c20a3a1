#include "Parser.h"

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

const std::initializer_list<std::string_view> declarationWords{
    "module", "end_module", "import", "const",  "type",   "var", "inv",      "function", "process",
    "refine", "tactics",    "group",  "schema", "action", "law", "relation", "seeds",    "ghost"};

std::size_t partsOf(const syntax::TypeNode &type) {
  std::size_t parts = 1 + type.members.size();
  for (const syntax::TypeNode &part : type.parts)
    parts += partsOf(part);
  return parts;
}

} // namespace

void Parser::parseFile() {
  while (peek().kind != TokenKind::End) {
    const std::size_t start = position;
    try {
      parseDeclaration();
    } catch (const Abandoned &) {
      recover(start);
    }
  }
  for (const Token &token : tokens)
    for (const auto &[id, place] : token.ids)
      if (problems.errorCount() == 0)
        problems.error(place, "syntax",
                       "@" + id + " is in no process; put it on the line of one, or of a scenario");
}

/// A declaration's word may also be a name, as in `type = 1`: what follows tells which it is.
bool Parser::atDeclaration() const {
  if (!atAny(declarationWords))
    return false;
  if (atAny({"end_module", "refine", "inv"}))
    return !atAny({":", ",", "=", "==>"}, 1);
  return peek(1).kind == TokenKind::String || (atName(1) && !atInfixOperator(1));
}

void Parser::recover(std::size_t start) {
  inScenarioList = inRefinement = false;
  document.hasLostDefinitions |= tokens[start].written != "process";
  if (position == start)
    next();
  const auto startsLine = [&] { return tokens[position - 1].line != peek().line; };
  while (peek().kind != TokenKind::End &&
         !(atDeclaration() && (startsLine() || tokens[position - 1].written == ";")))
    next();
}

void Parser::parseDeclaration() {
  if (!atAny(declarationWords))
    failExpected("a declaration, such as 'process'", declarationWords);
  const std::string word = next().value;
  if (word == "module" || word == "end_module") {
    module = word == "module" ? parseQualifiedName("the module's name").text : "";
    accept(";");
  } else if (word == "import") {
    if (peek().kind != TokenKind::String)
      failExpected("a file name in double quotes");
    document.imports.push_back({peek().value, here()});
    next();
    accept(";");
  } else if (word == "const") {
    parseSection([&] { parseConstant(); });
  } else if (word == "type") {
    parseSection([&] { parseNamedType(); });
  } else if (word == "var") {
    parseSection([&] { parseState(); });
  } else if (word == "ghost") {
    parseSection([&] { parseGhost(); });
  } else if (word == "inv") {
    parseSection([&] { document.invariants.push_back({{{}, module}, parseExpression()}); });
  } else if (word == "function") {
    document.functions.push_back(parseFunction(true));
  } else if (word == "relation") {
    document.relations.push_back(parseFunction(false));
  } else if (word == "process") {
    parseProcess();
  } else if (word == "refine") {
    parseBlock("end_refine", [&] { parseRefineItem(); });
  } else if (word == "tactics") {
    parseTactics();
  } else if (word == "seeds") {
    parseSeeds();
  } else if (word == "group") {
    document.groups.push_back(parseNamedPattern(false));
  } else if (word == "schema") {
    document.schemas.push_back(parseNamedPattern(true));
  } else if (word == "action") {
    parseAction();
  } else {
    parseLaw();
  }
}

void Parser::parseItems(const std::function<bool()> &more, const std::function<void()> &parseItem) {
  const auto continues = [&] { return peek().kind != TokenKind::End && more(); };
  while (continues()) {
    const std::size_t start = position;
    try {
      parseItem();
      if (!accept(";") && tokens[position - 1].kind != TokenKind::Code && continues())
        failExpected("';'");
    } catch (const Abandoned &) {
      document.hasLostDefinitions = true;
      if (position == start)
        next();
      while (continues() && !accept(";"))
        next();
    }
  }
}

void Parser::parseBlock(std::string_view endWord, const std::function<void()> &parseItem) {
  parseItems([&] { return !at(endWord) && !atDeclaration(); }, parseItem);
  expectEnd(endWord);
}

void Parser::parseSection(const std::function<void()> &parseItem) {
  // Two names in a row start no item: they are a declaration whose word is misspelt.
  const auto atMisspeltDeclaration = [&] {
    return atName() && atName(1) && !atInfixOperator(1) && tokens[position - 1].written == ";" &&
           !atAny({"not", "let", "if", "case", "compl"});
  };
  parseItems([&] { return !atDeclaration() && !atMisspeltDeclaration(); }, parseItem);
}

void Parser::parseConstant() {
  auto constant = declare<syntax::Constant>(parseName("a constant's name"));
  if (accept(":"))
    constant.type = parseType();
  expect("=");
  constant.value = parseExpression();
  document.constants.push_back(std::move(constant));
}

void Parser::parseNamedType() {
  auto type = declare<syntax::NamedType>(parseName("a type's name"));
  expect("=");
  type.type = parseType();
  document.types.push_back(std::move(type));
}

void Parser::parseState() {
  std::vector<syntax::Name> names;
  do
    names.push_back(parseQualifiedName("a variable's name"));
  while (accept(","));
  const std::optional<syntax::TypeNode> type =
      accept(":") ? std::optional(parseType()) : std::nullopt;
  countCopies(type ? (names.size() - 1) * partsOf(*type) : 0);
  for (syntax::Name &name : names)
    document.state.push_back({{std::move(name), module}, type});
}

void Parser::parseGhost() {
  auto ghost = declare<syntax::State>(parseName("a variable's name"));
  if (!accept(":"))
    failExpected("a type, as in 'ghost is_on: bool = false'");
  ghost.type = parseType();
  if (!accept("="))
    failExpected("the value that it starts with, as in 'ghost is_on: bool = false'");
  ghost.start = parseExpression();
  document.state.push_back(std::move(ghost));
}

model::Ownership Parser::parseOwnership() {
  // In the order of model::Ownership.
  const Words words{"borrowed", "kept", "taken", "fresh"};
  if (!atAny(words) || !atName(1) || atAny({"ext", "pre", "post", "FSF", "wr", "rd"}, 1))
    return model::Ownership::Unstated;
  return static_cast<model::Ownership>(std::ranges::find(words, next().value) - words.begin() + 1);
}

syntax::Function Parser::parseFunction(bool hasResult) {
  auto function = declare<syntax::Function>(parseName("a name"));
  function.parameters = parseParameters();
  if (hasResult) {
    expect(":");
    function.result = parseType();
  }
  expect("==");
  function.body = parseExpression();
  expectEnd(hasResult ? "end_function" : "end_relation");
  return function;
}

std::vector<syntax::Entry> Parser::parseEntries() {
  std::vector<syntax::Entry> entries;
  do {
    syntax::Entry &entry = entries.emplace_back();
    entry.ownership = parseOwnership();
    entry.name = parseQualifiedName("a name");
    if (accept("[")) {
      entry.length = parseEnclosed();
      if (accept("of"))
        entry.room = parseEnclosed();
      expect("]");
    }
    if (accept(":"))
      entry.type = parseType();
  } while (accept(",") && !(atAny({"wr", "rd"}) && atName(1)));
  return entries;
}

std::vector<syntax::Entry> Parser::parseParameters() {
  expect("(");
  std::vector<syntax::Entry> entries;
  if (!at(")"))
    entries = parseEntries();
  expect(")");
  return entries;
}

void Parser::takeRequirements(syntax::Process &process, std::size_t first, std::size_t postAt) {
  for (std::size_t index = first; index <= position; ++index)
    std::erase_if(tokens[index].ids, [&](const auto &each) {
      const auto &[id, place] = each;
      // One at the end of a line is of that line, though it stands before the next token.
      const bool endsLine =
          index > 0 && tokens[index - 1].line == place.line && tokens[index].line != place.line;
      const std::size_t owner = index - endsLine;
      if (owner < first || owner == position)
        return false;
      process.requirements.push_back(
          {id, place, owner < postAt || tokens[owner].value == "end_process"});
      return true;
    });
}

void Parser::parseProcess() {
  const std::size_t first = position - 1;
  auto process = declare<syntax::Process>(parseQualifiedName("the name of a function"));
  process.inputs = parseParameters();
  const bool atClause = at("FSF") || (atAny({"ext", "pre", "post"}) && !atAny({":", ","}, 1));
  if (atName() && !atClause)
    process.outputs = parseEntries();
  if (accept("ext"))
    parseExternals(process);
  if (accept("pre"))
    process.pre = parseExpression();
  accept(";");
  const std::size_t postAt = position;
  if (accept("post"))
    process.post = parseExpression();
  else if (accept("FSF"))
    parseScenarioList(process);
  else if (!atAny({"end_process", "fails"}) && peek().kind != TokenKind::Comment)
    failExpected(process.pre ? "'post' or 'end_process'" : "'ext', 'pre', 'post' or 'end_process'",
                 {"ext", "pre", "post", "end_process"});
  accept(";");
  if (accept("fails"))
    process.fails = parseExpression();
  if (accept("terms"))
    process.terms = parseList();
  accept(";");
  if (peek().kind == TokenKind::Comment)
    process.comment = next().value;
  expectEnd("end_process");
  takeRequirements(process, first, postAt);
  document.processes.push_back(std::move(process));
}

void Parser::parseExternals(syntax::Process &process) {
  if (!atAny({"wr", "rd"}))
    failExpected("'wr' or 'rd'", {"wr", "rd"});
  while (atAny({"wr", "rd"})) {
    const bool writable = next().value == "wr";
    for (syntax::Entry &entry : parseEntries()) {
      entry.writable = writable;
      process.externals.push_back(std::move(entry));
    }
    accept(";");
    accept("ext");
  }
}

void Parser::parseScenarioList(syntax::Process &process) {
  expect(":");
  inScenarioList = true;
  do {
    syntax::ListedScenario &scenario = process.scenarios.emplace_back();
    scenario.place = here();
    scenario.isOthers = at("others") && at("&&", 1);
    if (scenario.isOthers)
      position += 2;
    do
      scenario.parts.push_back(parseExpression());
    while (accept("&&"));
  } while (accept("||"));
  inScenarioList = false;
}

void Parser::parseTactics() {
  auto tactics = declare<syntax::Tactics>(parseQualifiedName("the name of a process"));
  parseItems([&] { return !at("end_tactics") && !at("process") && !at("end_module"); },
             [&] { tactics.lines.push_back(parseTactic()); });
  expectEnd("end_tactics");
  document.tactics.push_back(std::move(tactics));
}

syntax::Tactic Parser::parseTactic() {
  // In the order of TacticKind.
  const Words words{"partition", "values", "ranges", "members", "cases", "boundaries", "invalid"};
  if (!atAny(words))
    failExpected("a tactic, such as 'partition'", words);
  const std::size_t first = position;
  syntax::Tactic tactic{.place = here()};
  tactic.kind = static_cast<TacticKind>(std::ranges::find(words, next().value) - words.begin());
  if (tactic.kind != TacticKind::Cases)
    tactic.subject = parseExpression();
  if (tactic.kind == TacticKind::Ranges)
    expect("at");
  if (tactic.kind == TacticKind::Ranges || tactic.kind == TacticKind::Cases)
    tactic.arguments = parseList();
  if (tactic.kind == TacticKind::Members || tactic.kind == TacticKind::Invalid) {
    if (!accept("inset"))
      expect("in");
    tactic.arguments.push_back(parseExpression());
  }
  tactic.text = textSince(first);
  return tactic;
}

void Parser::parseSeeds() {
  auto seeds = declare<syntax::Seeds>(parseQualifiedName("the name of a function"));
  parseBlock("end_seeds", [&] {
    std::vector<syntax::BinderNode> line;
    do {
      syntax::Name name = parseQualifiedName("the name of an input");
      expect("=");
      line.push_back({std::move(name), parseExpression()});
    } while (accept(","));
    seeds.lines.push_back(std::move(line));
  });
  document.seeds.push_back(std::move(seeds));
}

syntax::TypeNode Parser::parseType() {
  using Kind = syntax::TypeNode::Kind;
  const Nested nested(*this);
  syntax::TypeNode type{.name = {"", here()}};
  if (accept("[")) {
    type.kind = Kind::Optional;
    type.parts.push_back(parseType());
    expect("]");
  } else if (accept("{")) {
    type.kind = Kind::Enumeration;
    do {
      if (peek().kind != TokenKind::Enumerator)
        failExpected("an enumerator, such as <red>");
      type.members.push_back({peek().value, here()});
      next();
    } while (accept(","));
    expect("}");
  } else if (accept("(")) {
    type = parseType();
    expect(")");
  } else if (accept("given")) {
    type.kind = Kind::Given;
  } else if (accept("map")) {
    type.kind = Kind::Map;
    type.parts.push_back(parseType());
    expect("to");
    type.parts.push_back(parseType());
  } else if (accept("composed")) {
    expect("of");
    parseFields(type);
  } else if (atAny({"seq", "set"})) {
    type.kind = next().value == "seq" ? Kind::Sequence : Kind::Set;
    expect("of");
    type.parts.push_back(parseType());
  } else {
    type.name = parseQualifiedName("a type");
    if (accept("*"))
      type.kind = Kind::Handle;
  }
  return type;
}

void Parser::parseFields(syntax::TypeNode &record) {
  record.kind = syntax::TypeNode::Kind::Record;
  while (!at("end") || at(":", 1)) {
    if (!atAny({":", ","}, 1))
      failExpected("a field, as in 'name: int', or 'end'", {"end"});
    do
      record.members.push_back(parseName("a field's name"));
    while (accept(","));
    expect(":");
    const syntax::TypeNode type = parseType();
    countCopies((record.members.size() - record.parts.size() - 1) * partsOf(type));
    record.parts.resize(record.members.size(), type);
    if (!accept(","))
      accept(";");
  }
  next();
}

} // namespace rbt::spec::sofl
