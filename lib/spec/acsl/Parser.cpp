// Annotations: contracts with their clauses, and definitions at file scope.
#include "TermParser.h"

#include <algorithm>
#include <set>

namespace rbt::spec::acsl {
namespace {

const std::vector<std::string> clauseKeywords{"requires",  "assumes",  "ensures",   "assigns",
                                              "behavior",  "complete", "disjoint",  "terminates",
                                              "decreases", "exits",    "allocates", "frees"};
const std::vector<std::string> globalKeywords{
    "predicate", "logic",    "axiomatic", "lemma",  "axiom", "inductive", "type", "ghost", "global",
    "model",     "volatile", "module",    "import", "check", "admit",     "weak", "strong"};

bool isAmong(const std::vector<std::string> &words, const std::string &word) {
  return std::ranges::find(words, word) != words.end();
}

class AnnotationParser : TermParser {
public:
  AnnotationParser(const model::Annotation &annotation, const IsTypeName &isTypeName)
      : TermParser(tokenise(annotation.expanded, annotation.place), isTypeName),
        written(tokenise(annotation.text, annotation.place)), ends(semicolonsOf(tokens)),
        writtenEnds(semicolonsOf(written)) {}

  Contents run() {
    if (!looksLikeAcsl())
      return {};
    while (!atEnd()) {
      const std::size_t first = position;
      try {
        item();
      } catch (const Mistake &found) {
        contents.mistakes.push_back(found.diagnostic);
        if (found.diagnostic.code == "nesting")
          break;
        recover(first);
      }
    }
    for (const std::size_t index : declaredOnly)
      contents.definitions[index].rules = axioms;
    return std::move(contents);
  }

  /// A clause that cannot be read is one that is not checked, as a prover may know more.
  Contents runInBody() {
    while (!ends.empty() && position < ends.back() && !at("ghost"))
      statement();
    return std::move(contents);
  }

private:
  void statement() {
    if ((at("check") || at("admit")) && (at("loop", 1) || at("assert", 1)))
      take();
    Clause made{.keyword = at("loop") ? take().text + " " : "", .place = peek().place};
    const std::size_t first = position;
    made.keyword += take().text;
    if (made.keyword == "check" || made.keyword == "admit")
      made.keyword = "assert";
    try {
      if (!isAmong({"assert", "loop invariant", "loop variant"}, made.keyword))
        throw NotExecutable("it is for a prover");
      made.terms.push_back(namedTerm());
      expect(";");
    } catch (const NotExecutable &why) {
      made.obstacle = why.what();
    } catch (const Mistake &found) {
      made.obstacle = found.diagnostic.message;
    }
    if (!made.obstacle.empty()) {
      try {
        skipItem(first);
      } catch (const Mistake &) {
        position = ends.back() + 1;
      }
    }
    made.text = asWritten(first);
    contents.statements.push_back(std::move(made));
  }

  static std::vector<std::size_t> semicolonsOf(const std::vector<Token> &all) {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < all.size(); ++index)
      if (all[index].text == ";")
        found.push_back(index);
    return found;
  }

  bool atKeyword() const {
    return isAmong(clauseKeywords, peek().text) || isAmong(globalKeywords, peek().text);
  }

  /// Other tools' comments open alike, and a misspelt keyword must not hide a whole contract.
  bool looksLikeAcsl() const {
    if (ends.empty())
      return at("requires") || at("ensures") || at("assigns") || at("predicate");
    if (atKeyword())
      return true;
    const bool hasClause = std::ranges::any_of(
        ends, [&](std::size_t end) { return isAmong(clauseKeywords, tokens[end + 1].text); });
    return hasClause || (peek().followsSpace && at(";", tokens.size() - 2) &&
                         model::closestName(peek().text, clauseKeywords));
  }

  void recover(std::size_t first) {
    position = std::max(position, first + 1);
    while (!atEnd() && !(atKeyword() && (tokens[position - 1].text == ";" ||
                                         tokens[position - 1].place.line < peek().place.line)))
      take();
  }

  /// Past the `;` that ends the item, which is none of a binder's.
  void skipItem(std::size_t first) {
    position = first;
    int brackets = 0;
    for (int binders = 0; !atEnd();) {
      const std::string &text = take().text;
      brackets += (text == "(" || text == "{") - (text == ")" || text == "}");
      if (brackets > 0)
        continue;
      binders += text == "\\forall" || text == "\\exists" || text == "\\let" || text == "\\lambda";
      if (text == ";" && binders-- == 0)
        return;
    }
    expect(";");
  }

  void skipCases(std::size_t first) {
    position = first;
    while (!atEnd() && !(at("{") && at("case", 1)))
      take();
    expect("{");
    for (int open = 1; open > 0 && !atEnd(); take())
      open += at("{") - at("}");
  }

  void item() {
    if ((at("check") || at("admit")) && peek(1).kind == Token::Kind::Word)
      take();
    const Token &keyword = peek();
    if (at("behavior")) {
      take();
      behaviour();
      contents.behaviours.push_back({word("the behaviour's name"), keyword.place, {}});
      expect(":");
    } else if (at("complete") || at("disjoint")) {
      claim();
    } else if (isAmong(clauseKeywords, keyword.text)) {
      clause();
    } else if (accept("axiomatic") || accept("module")) {
      while (!atEnd() && !at("{"))
        take();
      expect("{");
      ++openBlocks;
    } else if (openBlocks > 0 && accept("}")) {
      --openBlocks;
    } else if (!accept(";")) {
      global();
    }
  }

  void global() {
    if (at("predicate") || at("logic") || at("inductive"))
      return definition();
    if (accept("ghost")) {
      // Lines of `//@` are one annotation, so a contract may follow.
      while (!atEnd() &&
             !(isAmong(clauseKeywords, peek().text) && tokens[position - 1].text == ";"))
        contents.ghostWords.push_back(take().text);
      return;
    }
    if (!atKeyword()) {
      std::vector<std::string> keywords = clauseKeywords;
      keywords.insert(keywords.end(), globalKeywords.begin(), globalKeywords.end());
      throw mistake("'" + peek().text + "' does not start an ACSL clause" +
                    suggestion(peek().text, keywords));
    }
    const std::size_t first = position;
    if (at("invariant", 1) || at("invariant", 2))
      contents.invariants.push_back(peek().place);
    else if (accept("type"))
      logicType();
    else if (accept("axiom"))
      axiom();
    skipItem(first);
  }

  Rule rule() {
    word("a name");
    Rule made{.labels = labels()};
    expect(":");
    made.formula = namedTerm();
    expect(";");
    return made;
  }

  /// Axioms only lend equations, so one that cannot be read is no mistake.
  void axiom() {
    try {
      axioms.push_back(rule());
    } catch (const NotExecutable &) {
      return;
    } catch (const Mistake &) {
      return;
    }
  }

  void cases(Definition &made) {
    expect("{");
    while (accept("case"))
      made.rules.push_back(rule());
    expect("}");
  }

  void logicType() {
    Declaration type{.name = word("the type's name")};
    if (accept("=") && peek().kind == Token::Kind::Word && at(";", 1))
      type.type = typeName();
    contents.types.push_back(type);
  }

  Behaviour &behaviour() {
    if (contents.behaviours.empty())
      contents.behaviours.push_back({"", peek().place, {}});
    return contents.behaviours.back();
  }

  void claim() {
    Partitioning made{at("complete"), peek().place, {}};
    take();
    expect("behaviors");
    while (!at(";") && (made.behaviours.empty() || accept(",")))
      made.behaviours.push_back(word("a behaviour's name"));
    expect(";");
    contents.claims.push_back(std::move(made));
  }

  /// The clause that ends just here, with its macros unexpanded where the `;`s can be matched.
  std::string asWritten(std::size_t keyword) const {
    if (ends.size() != writtenEnds.size())
      return spell(tokens, keyword + 1, position - 1);
    const auto rank = [&](std::size_t index) {
      return std::ranges::lower_bound(ends, index) - ends.begin();
    };
    const std::size_t end = writtenEnds[rank(position - 1)];
    for (std::size_t at = rank(keyword) ? writtenEnds[rank(keyword) - 1] : 0; at < end; ++at)
      if (written[at].text == tokens[keyword].text)
        return spell(written, at + 1, end);
    return spell(tokens, keyword + 1, position - 1);
  }

  void clause() {
    const std::size_t first = position;
    Behaviour &owner = behaviour();
    Clause made{.keyword = peek().text, .place = peek().place};
    take();
    try {
      if (made.keyword == "assigns") {
        do
          made.terms.push_back(namedTerm());
        while (accept(","));
      } else if (made.keyword == "requires" || made.keyword == "assumes" ||
                 made.keyword == "ensures" || made.keyword == "terminates" ||
                 made.keyword == "exits") {
        made.terms.push_back(namedTerm());
      }
      if (made.terms.empty() || at("\\from"))
        skipItem(first);
      else
        expect(";");
    } catch (const NotExecutable &why) {
      made.obstacle = why.what();
      skipItem(first);
    }
    made.text = asWritten(first);
    owner.clauses.push_back(std::move(made));
  }

  void signature(Definition &made, bool isFunction) {
    made.result = isFunction ? typeName() : TypeName{"boolean", 0, made.place};
    made.name = word("a name");
    if (!made.isInductive || !at("case", 1))
      made.labels = labels();
    if (at("<"))
      throw NotExecutable("it is polymorphic");
    if (accept("(")) {
      if (!at(")"))
        made.parameters = declarations();
      expect(")");
    }
  }

  /// The word before the first `(`, `{` or `=`.
  std::string nameOfDefinition(std::size_t first) const {
    std::size_t at = first;
    const std::set<std::string> followers{"(", "{", "=", ";", ""};
    while (!followers.contains(tokens[at + 1].text))
      ++at;
    return tokens[at].text;
  }

  void definition() {
    const std::size_t first = position;
    Definition made{.place = peek().place};
    const std::string keyword = take().text;
    made.isInductive = keyword == "inductive";
    try {
      signature(made, keyword == "logic");
      if (made.isInductive) {
        cases(made);
      } else if (at("reads") || at(";")) {
        skipItem(first);
        declaredOnly.push_back(contents.definitions.size());
        made.obstacle = "it is declared and not defined";
      } else {
        expect("=");
        made.body = namedTerm();
        expect(";");
      }
    } catch (const NotExecutable &why) {
      made.obstacle = why.what();
      made.body.reset();
      made.rules.clear();
      if (made.name.empty())
        made.name = nameOfDefinition(first);
      if (made.isInductive)
        skipCases(first);
      else
        skipItem(first);
    }
    contents.definitions.push_back(std::move(made));
  }

  const std::vector<Token> written;
  const std::vector<std::size_t> ends, writtenEnds;
  Contents contents;
  std::vector<Rule> axioms;
  /// Of the definitions, those that the axioms may define.
  std::vector<std::size_t> declaredOnly;
  unsigned openBlocks = 0;
};

} // namespace

Contents parse(const model::Annotation &annotation, const IsTypeName &isTypeName) {
  AnnotationParser parser(annotation, isTypeName);
  return annotation.inBody ? parser.runInBody() : parser.run();
}

} // namespace rbt::spec::acsl
