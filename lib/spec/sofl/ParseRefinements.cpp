#include "Parser.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rbt::spec::sofl {

void Parser::parseRefineItem() {
  const bool isObserve = at("observe") && peek(2).kind == TokenKind::Code;
  if (!isObserve && peek(1).kind != TokenKind::Code) {
    const llvm::SaveAndRestore arrowSeparates(inRefinement, true);
    document.refinements.push_back({{{}, module}, parseMapping()});
    return;
  }
  auto code = declare<syntax::CodeBlock>({});
  code.block.kind = isObserve     ? CodeBlock::Kind::Observe
                    : at("setup") ? CodeBlock::Kind::Setup
                                  : CodeBlock::Kind::Teardown;
  next();
  if (isObserve)
    code.name = parseName("a variable's name");
  code.block.place = here();
  ++code.block.place.column;
  const Token &body = next();
  code.block.code = body.value;
  code.block.words = body.codeWords;
  code.block.assigned = body.assignedWords;
  code.block.isExpression = !body.hasStatements;
  document.codeBlocks.push_back(std::move(code));
}

syntax::Mapping Parser::parseMapping() {
  const Nested nested(*this);
  syntax::Mapping mapping{parseExpression()};
  expect("==>");
  const bool hasNoTarget = at("as") && atName(1) && at("(", 2);
  if (!hasNoTarget && !(at("with") && !atAny({";", ",", "as", "end", "."}, 1)))
    mapping.target = parseCodeName();
  if (at("("))
    mapping.parameterTypes = parseParameterTypes();
  if (accept("as"))
    mapping.layout = parseLayout();
  if (accept("with")) {
    do
      mapping.parts.push_back(parseMapping());
    while (accept(","));
    if (!at(";") && !at("end_refine"))
      expect("end");
  }
  return mapping;
}

CodeName Parser::parseCodeName() {
  const std::string what = "a name in the program";
  auto [text, place] = parseQualifiedName(what);
  while (accept(".") || accept("->"))
    text += "." + parseName(what).text;
  return {text, place};
}

std::vector<std::string> Parser::parseParameterTypes() {
  expect("(");
  std::vector<std::string> types;
  for (std::ptrdiff_t open = 0; open > 0 || !accept(")");) {
    if (peek().kind == TokenKind::End || at(";"))
      failExpected("')'");
    if (types.empty() || (open == 0 && accept(",")))
      types.emplace_back();
    open += atAny({"(", "<"}) - atAny({")", ">"}) - 2 * at(">>");
    types.back() += next().written;
  }
  if (accept("const"))
    types.emplace_back("const");
  return types;
}

Layout Parser::parseLayout() {
  const Words forms{"array", "list", "ring", "tree", "ref", "file"};
  if (!atAny(forms))
    failExpected("a layout (array, list, ring, tree, ref or file)", forms);
  Layout layout{.place = here()};
  const std::string form = next().value;
  expect("(");
  if (form == "file") {
    if (peek().kind != TokenKind::String)
      failExpected("a file name in double quotes");
    layout.kind = LayoutKind::File;
    layout.fileName = next().value;
  } else {
    parseLayoutNames(layout, form);
  }
  expect(")");
  return layout;
}

void Parser::parseLayoutNames(Layout &layout, const std::string &form) {
  std::vector<CodeName> names{parseCodeName()};
  const bool isSpan = form == "ring" && accept("..");
  if (isSpan)
    names.push_back(parseCodeName());
  const bool hasSlots = form == "array" || form == "ring";
  while (accept(",")) {
    CodeName *option = !at("=", 1)                                 ? &names.emplace_back()
                       : at("capacity") && hasSlots                ? &layout.capacity
                       : at("count") && !hasSlots && form != "ref" ? &layout.count
                       : at("tail") && form == "list"              ? &layout.tail
                                                                   : nullptr;
    if (!option)
      fail(here(), "an array or a ring takes 'capacity =', a list or a tree 'count =', and a list "
                   "'tail ='");
    if (at("=", 1)) {
      next();
      next();
    }
    *option = parseCodeName();
  }

  const auto assign = [&](LayoutKind kind, std::size_t least, std::vector<CodeName *> slots,
                          const std::string &usage) {
    if (names.size() < least || names.size() > slots.size())
      fail(layout.place, "this layout is written " + usage);
    layout.kind = kind;
    for (std::size_t index = 0; index < names.size(); ++index)
      *slots[index] = names[index];
  };
  const std::string ringUsage = "ring(head, count), ring(head, tail, count) or ring(head .. tail)";
  if (form == "array") {
    assign(LayoutKind::Array, 1, {&layout.count}, "array(used)");
  } else if (form == "list") {
    assign(LayoutKind::List, 1, {&layout.next, &layout.previous}, "list(next) or list(next, prev)");
  } else if (form == "tree") {
    assign(LayoutKind::Tree, 2, {&layout.left, &layout.right, &layout.parent},
           "tree(left, right) or tree(left, right, parent)");
  } else if (form == "ring" && (isSpan || names.size() == 3)) {
    assign(LayoutKind::Ring, 2, {&layout.head, &layout.tail, &layout.count}, ringUsage);
  } else if (form == "ring") {
    assign(LayoutKind::Ring, 2, {&layout.head, &layout.count}, ringUsage);
  } else {
    const std::size_t dot = names[0].text.rfind('.');
    assign(LayoutKind::Reference, dot == std::string::npos ? 2 : 1, {&layout.container},
           "ref(container.member)");
    layout.member = {names[0].text.substr(dot + 1), names[0].place};
    layout.container.text.resize(dot);
  }
}

} // namespace rbt::spec::sofl
