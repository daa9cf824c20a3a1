#include "Templates.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::draft {
namespace {

using spec::Integer;
using spec::TypeKind;

/// A number with no more values than this is taken for a code.
constexpr std::size_t mostCodes = 10;
constexpr std::size_t mostListed = 3;
constexpr Integer greatestStep = 8;
constexpr std::size_t mostRelated = 8;
/// Of a clause that only a few rows support.
constexpr unsigned mostCostOfFew = 4;

const spec::Type &present(const spec::Type &type) {
  return type.is(TypeKind::Optional) && !type.pointee() ? *type.element : type;
}

bool isInteger(const Term &term) {
  return present(*term.type).is(TypeKind::Integer) || present(*term.type).is(TypeKind::Char);
}

bool areComparable(const Term &one, const Term &other) {
  const spec::Type &a = present(*one.type), &b = present(*other.type);
  if (a.pointee() || b.pointee())
    return a.pointee() && b.pointee() && a.pointee()->family == b.pointee()->family;
  return (isInteger(one) && isInteger(other)) ||
         (a.kind == b.kind && !a.is(TypeKind::Record) &&
          (!a.element || a.element->kind == b.element->kind));
}

/// Empty for a value that no literal gives.
std::string literalOf(const Term &term, const Cell &cell) {
  if (cell.kind == RBT_TERM_NIL)
    return "nil";
  if (cell.kind == RBT_TERM_REAL)
    return cell.bits == 0 ? "0.0" : "";
  if (cell.kind == RBT_TERM_COLLECTION && cell.bits == 0 &&
      present(*term.type).is(TypeKind::Sequence))
    return present(*term.type).isString() ? "\"\"" : "[]";
  if (!cell.isInteger())
    return "";
  for (const spec::Enumerator &enumerator : term.type->enumerators)
    if (enumerator.value == cell.integer() && enumerator.name.find(':') == std::string::npos)
      return enumerator.name;
  return spec::toString(cell.integer());
}

std::string grouped(const std::string &text) {
  int depth = 0;
  for (const char letter : text) {
    depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
    if (letter == ' ' && depth == 0)
      return "(" + text + ")";
  }
  return text;
}

std::string negated(const std::string &condition) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> opposites{
      {{" = ", " <> "},
       {" <> ", " = "},
       {" < ", " >= "},
       {" >= ", " < "},
       {" > ", " <= "},
       {" <= ", " > "},
       {" inset ", " notin "}}};
  const llvm::StringRef text = condition;
  std::vector<std::pair<std::string_view, std::string_view>> found;
  for (const auto &pair : opposites)
    found.insert(found.end(), text.count(pair.first), pair);
  // An ordering of reals has no such opposite, and one in a binder is not the whole.
  if (found.size() != 1 || text.contains('|') || text.contains(" and ") || text.contains(" or ") ||
      text.contains("0."))
    return "not " + grouped(condition);
  return std::string(condition).replace(condition.find(found[0].first), found[0].first.size(),
                                        found[0].second);
}

class Proposer {
public:
  Proposer(const std::vector<Term> &terms, const Rows &rows) : terms(terms), rows(rows) {
    for (const auto &[index, term] : llvm::enumerate(terms))
      if (term.type && term.role != Term::Role::Assumption &&
          llvm::all_of(rows, [at = index](const Row *row) { return (*row)[at].isDefined(); }))
        (term.isFinal ? finals : initials).push_back(index);
  }

  std::vector<Predicate> guards() {
    std::vector<std::size_t> related;
    for (const std::size_t i : initials) {
      const std::set<Cell> values = valuesOf(i);
      if (values.size() < 2)
        continue;
      if (terms[i].type->is(TypeKind::Bool)) {
        made.push_back(truthOf(i, true));
        continue;
      }
      for (const Cell &value : values)
        if (!literalOf(terms[i], value).empty() && (values.size() <= mostCodes || value.bits == 0))
          made.push_back(equalTo(i, value));
      if (isInteger(terms[i]) && values.rbegin()->kind == RBT_TERM_NEGATIVE)
        made.push_back(
            relation(i, " < ", "0", {}, [](Integer a, Integer, Integer) { return a < 0; }));
      if (terms[i].cost <= 2 && related.size() < mostRelated &&
          (values.size() > 2 || terms[i].type->pointee()))
        related.push_back(i);
    }
    for (const std::size_t i : related)
      for (const std::size_t j : related) {
        if (i < j && areComparable(terms[i], terms[j]))
          made.push_back(equality(i, j));
        if (i != j && isInteger(terms[i]) && isInteger(terms[j]))
          made.push_back(relation(i, " < ", terms[j].text, {j},
                                  [](Integer a, Integer b, Integer) { return a < b; }));
      }
    std::erase_if(made, [&](const Predicate &guard) {
      return llvm::any_of(rows, [&](const Row *row) { return !guard.valueIn(*row); });
    });
    for (Predicate &guard : made)
      guard.negation = negated(guard.text);
    return std::move(made);
  }

  std::vector<Predicate> clauses() {
    for (const std::size_t i : finals) {
      proposeValues(i);
      for (const std::size_t j : llvm::concat<const std::size_t>(initials, finals))
        if (i != j && (!terms[j].isFinal || j > i) && areComparable(terms[i], terms[j]) &&
            varyTogether(i, j) && mayBeEqual(i, j))
          propose(equality(i, j));
      if (isInteger(terms[i]) && valuesOf(i).size() > 1)
        proposeArithmetic(i);
    }
    return std::move(made);
  }

private:
  using Test = std::function<bool(Integer, Integer, Integer)>;

  const std::set<Cell> &valuesOf(std::size_t i) {
    const auto [known, isNew] = values.try_emplace(i);
    for (const Row *row : isNew ? llvm::ArrayRef(rows) : std::nullopt)
      if (known->second.size() <= mostCodes || (*row)[i].bits == 0 ||
          (*row)[i].kind == RBT_TERM_NEGATIVE)
        known->second.insert((*row)[i]);
    return known->second;
  }

  /// Two terms that have only one value between them are equal by chance.
  bool varyTogether(std::size_t i, std::size_t j) {
    const std::set<Cell> &seen = valuesOf(i);
    return terms[i].before == j || seen.size() > 1 || seen.begin()->kind == RBT_TERM_HANDLE;
  }

  /// What one observer sees of an object is seldom bound to be what another saw.
  bool mayBeEqual(std::size_t i, std::size_t j) const {
    return !terms[i].before || terms[i].before == j || terms[j].cost <= 1 || !terms[i].isOfHandle;
  }

  void propose(Predicate clause) {
    if ((rows.size() >= leastSupport || clause.cost <= mostCostOfFew) &&
        llvm::all_of(rows, [&](const Row *row) { return clause.holdsIn(*row); }))
      made.push_back(std::move(clause));
  }

  Predicate truthOf(std::size_t i, bool truth) const {
    return {.text = truth ? terms[i].text : negated(terms[i].text),
            .valueIn =
                [=](const Row &row) {
                  return row[i].isDefined() ? std::optional(!!row[i].bits == truth) : std::nullopt;
                },
            .cost = terms[i].cost,
            .isOfCode = terms[i].role == Term::Role::Atom};
  }

  Predicate equalTo(std::size_t i, const Cell &value, bool isEqual = true) const {
    return {.text = terms[i].text + (isEqual ? " = " : " <> ") + literalOf(terms[i], value),
            .valueIn =
                [=](const Row &row) {
                  return row[i].isDefined() ? std::optional((row[i] == value) == isEqual)
                                            : std::nullopt;
                },
            .cost = terms[i].cost + 1,
            .isOfCode = (value.kind == RBT_TERM_NIL && terms[i].cost == 1) ||
                        !terms[i].type->enumerators.empty()};
  }

  Predicate equality(std::size_t i, std::size_t j) const {
    return {.text = grouped(terms[i].text) + " = " + grouped(terms[j].text),
            .valueIn =
                [=](const Row &row) {
                  return row[i].isDefined() && row[j].isDefined() ? std::optional(row[i] == row[j])
                                                                  : std::nullopt;
                },
            .cost = terms[i].cost + (terms[i].before == j ? 0 : terms[j].cost)};
  }

  /// Between an integer and what `right` makes of up to two others.
  Predicate relation(std::size_t i, std::string_view op, const std::string &right,
                     const std::vector<std::size_t> &others, const Test &test) const {
    const std::size_t j = others.empty() ? i : others.front(),
                      k = others.empty() ? i : others.back();
    Predicate predicate{
        .text = fmt::format("{}{}{}", terms[i].text, op, right),
        .valueIn =
            [=](const Row &row) {
              return row[i].isInteger() && row[j].isInteger() && row[k].isInteger()
                         ? std::optional(test(row[i].integer(), row[j].integer(), row[k].integer()))
                         : std::nullopt;
            },
        .cost = terms[i].cost + 2};
    for (const std::size_t other : others)
      predicate.cost += terms[other].cost;
    return predicate;
  }

  void proposeValues(std::size_t i) {
    const std::set<Cell> &seen = valuesOf(i);
    const Term &term = terms[i];
    if (term.type->is(TypeKind::Bool))
      return propose(truthOf(i, seen.begin()->bits));
    // A count that the call has changed is seldom bound to be what it always was.
    const bool isChance = term.isOfHandle && term.before && seen.begin()->isInteger() &&
                          seen.begin()->bits > 1 && rows.size() < leastSupport;
    if (!literalOf(term, *seen.begin()).empty() && !isChance)
      propose(equalTo(i, *seen.begin()));
    if (term.type->is(TypeKind::Optional) &&
        (term.role == Term::Role::Result || term.type->pointee()))
      propose(equalTo(i, {RBT_TERM_NIL}, false));
    if (term.role != Term::Role::Result || !isInteger(term) || seen.size() < 2)
      return;
    if (term.type->least.value_or(-1) < 0)
      propose(relation(i, " >= ", "0", {}, [](Integer a, Integer, Integer) { return a >= 0; }));
    propose(equalTo(i, {RBT_TERM_NATURAL}, false));
    if (seen.size() > mostListed)
      return;
    const auto literals =
        llvm::map_range(seen, [&](const Cell &value) { return literalOf(term, value); });
    propose({.text = fmt::format("{} inset {{{}}}", term.text, llvm::join(literals, ", ")),
             .valueIn = [=](const Row &row) { return seen.contains(row[i]); },
             .cost = 3});
  }

  void proposeValue(std::size_t i, const std::string &value,
                    const std::vector<std::size_t> &operands, const Test &test) {
    Predicate clause = relation(i, " = ", value, operands, test);
    clause.isStep = terms[i].before == operands.front();
    if (terms[i].isVariable && terms[i].type->least && terms[i].type->greatest)
      clause.range = fmt::format("{} <= {} <= {}", spec::toString(*terms[i].type->least), value,
                                 spec::toString(*terms[i].type->greatest));
    propose(std::move(clause));
  }

  void proposeArithmetic(std::size_t i) {
    const Row &first = *rows.front();
    std::vector<std::size_t> operands;
    for (const std::size_t j : initials)
      if (isInteger(terms[j]) && first[i].isInteger() && first[j].isInteger() &&
          valuesOf(j).size() > 1 && (terms[j].cost <= 3 || terms[i].before == j))
        operands.push_back(j);
    for (const std::size_t j : operands) {
      const std::string a = grouped(terms[j].text);
      const Integer step = first[i].integer() - first[j].integer();
      if (step != 0 && (terms[i].before == j || terms[i].isVariable ||
                        (step >= -greatestStep && step <= greatestStep)))
        proposeValue(i,
                     fmt::format("{} {} {}", a, step > 0 ? '+' : '-',
                                 spec::toString(step > 0 ? step : -step)),
                     {j}, [step](Integer x, Integer y, Integer) { return x == y + step; });
      if (!terms[i].isVariable && terms[i].before != j && !terms[i].text.starts_with("sum("))
        continue;
      if (!terms[i].isOfHandle)
        proposeMultiple(i, j);
      if (terms[i].role == Term::Role::Result && valuesOf(i).size() > mostListed &&
          terms[j].cost <= 2)
        propose(relation(i, " <= ", a, {j}, [](Integer x, Integer y, Integer) { return x <= y; }));
      for (const std::size_t k : llvm::ArrayRef(operands).take_front(mostRelated))
        if (!terms[i].isOfHandle || terms[k].cost <= 1)
          proposeBinary(i, j, k);
    }
  }

  void proposeMultiple(std::size_t i, std::size_t j) {
    const auto nonzero =
        llvm::find_if(rows, [&](const Row *row) { return (*row)[i].bits && (*row)[j].bits; });
    if (nonzero == rows.end())
      return;
    const Integer factor = (**nonzero)[i].integer() / (**nonzero)[j].integer();
    const std::string a = grouped(terms[j].text);
    if (factor != 0 && factor != 1 && factor > INT32_MIN && factor < INT32_MAX)
      proposeValue(i, factor == -1 ? "-" + a : spec::toString(factor) + " * " + a, {j},
                   [factor](Integer x, Integer y, Integer) { return x == factor * y; });
  }

  void proposeBinary(std::size_t i, std::size_t j, std::size_t k) {
    const std::string a = grouped(terms[j].text), b = grouped(terms[k].text);
    if (j <= k || terms[i].before == j) {
      proposeValue(i, a + " + " + b, {j, k},
                   [](Integer x, Integer y, Integer z) { return x == y + z; });
      proposeValue(i, a + " * " + b, {j, k}, [](Integer x, Integer y, Integer z) {
        return !__builtin_mul_overflow(y, z, &y) && x == y;
      });
    }
    if (j == k)
      return;
    proposeValue(i, a + " - " + b, {j, k},
                 [](Integer x, Integer y, Integer z) { return x == y - z; });
    proposeValue(i, a + " / " + b, {j, k},
                 [](Integer x, Integer y, Integer z) { return z != 0 && x == y / z; });
    proposeValue(i, a + " rem " + b, {j, k},
                 [](Integer x, Integer y, Integer z) { return z != 0 && x == y % z; });
  }

  const std::vector<Term> &terms;
  const Rows &rows;
  std::vector<std::size_t> initials, finals;
  std::map<std::size_t, std::set<Cell>> values;
  std::vector<Predicate> made;
};

} // namespace

std::vector<Predicate> guardsFor(const std::vector<Term> &terms, const Rows &rows) {
  return Proposer(terms, rows).guards();
}

std::vector<Predicate> clausesFor(const std::vector<Term> &terms, const Rows &rows) {
  std::vector<Predicate> clauses = Proposer(terms, rows).clauses();
  const auto result = std::ranges::find(terms, Term::Role::Result, &Term::role);
  if (result == terms.end() || !result->type || result->type->is(TypeKind::Real))
    return clauses;
  // Where no guard tells success from failure, the result does.
  const std::size_t at = result - terms.begin();
  const bool isBool = result->type->is(TypeKind::Bool);
  const Cell zero{result->type->is(TypeKind::Optional) ? RBT_TERM_NIL : RBT_TERM_NATURAL};
  std::array<Rows, 2> sides;
  for (const Row *row : rows)
    sides[(*row)[at] == zero].push_back(row);
  for (const bool isZero : {false, true}) {
    if (sides[!isZero].empty() || sides[isZero].size() < leastSupport)
      continue;
    const std::string other =
        isBool ? (isZero ? "" : "not ") + result->text
               : result->text + (isZero ? " <> " : " = ") + literalOf(*result, zero);
    for (Predicate &clause : Proposer(terms, sides[isZero]).clauses())
      if (clause.text != negated(other) && clause.text != result->text && clause.range.empty() &&
          !std::ranges::count(clauses, clause.text, &Predicate::text))
        clauses.push_back({.text = fmt::format("({} or {})", other, clause.text),
                           .valueIn =
                               [=, inner = clause.valueIn](const Row &row) {
                                 return (row[at] == zero) != isZero ? true : inner(row);
                               },
                           .cost = clause.cost + 3});
  }
  return clauses;
}

} // namespace rbt::draft
