#include "Terms.h"

#include "Conditions.h"
#include "rbt/infer/Observers.h"
#include "rbt/model/TypeTraits.h"
#include "rbt_terms.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::draft {
namespace {

using Place = Entry::Role;

constexpr std::size_t mostObservers = 12;
constexpr std::size_t mostLookups = 10;
constexpr std::size_t mostMembers = 10;
constexpr std::size_t mostAtoms = 24;

/// Of a sequence {0}, with {1} and {2} as bound variables.
constexpr std::array ofSequence{
    "hd({0})",
    "{0}(len({0}))",
    "min({0})",
    "max({0})",
    "sum({0})",
    "(forall[{1}: {{1, ..., len({0}) - 1}}] | {0}({1}) <= {0}({1} + 1))",
    "(forall[{1}: {{2, ..., len({0})}}] | {0}({1}) <= {0}({1} div 2))"};
/// Of that and a value {3}.
constexpr std::array ofSequenceAndValue{"({3} inset {0})",
                                        "subset(elems({0}), {{{3}}})",
                                        "len([{2} | {2}: {0} & {2} = {3}])",
                                        "len([{2} | {2}: {0} & {2} < {3}])",
                                        "len([{2} | {2}: {0} & {2} <= {3}])",
                                        "len([{2} | {2}: {0} & {2} <> {3}])",
                                        "[{2} | {2}: {0} & {2} <> {3}]"};
/// Of that and a position {3}, counted from 0.
constexpr std::array ofSequenceAndPosition{"{0}[{3}]", "{0}(1, {3})",
                                           "conc({0}({3} + 1, len({0})), {0}(1, {3}))"};

class TermMaker {
public:
  TermMaker(const infer::Facts &facts, const Signature &signature)
      : facts(facts), program(facts.program), signature(signature), entries(signature.entries) {}

  std::vector<Term> make(const std::vector<const model::Atom *> &atoms,
                         const std::vector<std::string> &assumptions) {
    for (const Entry &entry : entries)
      addEntry(entry);
    for (const std::string &assumption : assumptions)
      addCondition(assumption, Term::Role::Assumption);
    const std::size_t first = terms.size();
    for (const model::Atom *atom : atoms)
      if (terms.size() - first < mostAtoms)
        addCondition(textOf(*atom), atom->op == model::AtomOperator::Switch ? Term::Role::Quantity
                                                                            : Term::Role::Atom);
    for (const Entry &entry : entries)
      if (entry.type->pointee())
        addObservers(entry);
      else if (entry.type->is(spec::TypeKind::Sequence) && !entry.type->isString() &&
               entry.type->element->isPlainScalar())
        addSequence(entry);
    return std::move(terms);
  }

private:
  std::optional<std::size_t> add(Term term) {
    const auto known = std::ranges::find(terms, term.text, &Term::text);
    if (known != terms.end())
      return known - terms.begin();
    if (terms.size() == RBT_MAX_TERMS)
      return std::nullopt;
    terms.push_back(std::move(term));
    return terms.size() - 1;
  }

  /// Whether the call changes nothing that an observer could see.
  bool isPure() const {
    return llvm::none_of(entries, [](const Entry &entry) { return entry.role == Place::Written; });
  }

  /// Adds what `text` says of the entry, before the call and after it.
  void addOf(const Entry &entry, const std::string &text, unsigned cost) {
    const bool mayChange = entry.role == Place::Written || entry.role == Place::Read ||
                           (entry.type->pointee() && !isPure());
    std::optional<std::size_t> before;
    if (entry.role != Place::Output)
      before = add({.text = !mayChange ? text
                            : text.find(' ') < text.find('(') || text[0] == '(' || text[0] == '['
                                ? "old(" + text + ")"
                                : "~" + text,
                    .cost = cost});
    if (entry.role == Place::Output || (entry.role == Place::Written && entry.outlastsCall))
      add({.text = text,
           .isFinal = true,
           .cost = cost,
           .before = before,
           .isVariable = text == entry.name,
           .isOfHandle = entry.type->pointee() != nullptr});
  }

  void addEntry(const Entry &entry) {
    if (entry.isResult)
      add({.text = entry.name,
           .isFinal = true,
           .role = Term::Role::Result,
           .cost = 0,
           .isVariable = true});
    else if (entry.type->pointee())
      add({.text = entry.name, .isFinal = entry.role == Place::Output});
    else
      addOf(entry, entry.name, 1);
    if (entry.type->isCollection() && entry.declaration.find('[') > entry.declaration.find(':'))
      addOf(entry, "len(" + entry.name + ")", 2);
    for (const spec::RecordField &field :
         llvm::ArrayRef(entry.type->fields).take_front(mostMembers))
      addOf(entry, entry.name + "." + quotedIfKeyword(field.name), 1);
  }

  void addCondition(const std::string &written, Term::Role role) {
    const model::Function &function = signature.function;
    bool isOfState = false;
    const auto text = inContract(written, [&](const std::string &name) {
      const auto entry = std::ranges::find(entries, name, &Entry::name);
      const bool isMember = entry == entries.end() &&
                            function.kind == model::FunctionKind::Method &&
                            llvm::is_contained(function.members, name);
      if (entry != entries.end() && !entry->type->pointee())
        isOfState |= entry->role != Place::Input;
      else if (!isPure())
        isOfState |= isMember || llvm::StringRef(written).contains(name + "(") ||
                     llvm::StringRef(written).contains(name + "->") ||
                     llvm::StringRef(written).contains(name + ".");
      return isMember ? "this." + name : name;
    });
    if (text)
      add({.text = isOfState && role != Term::Role::Assumption ? "old(" + *text + ")" : *text,
           .role = role});
  }

  static std::string callOf(const model::Function &observer, const std::string &object,
                            const std::string &argument) {
    if (observer.kind == model::FunctionKind::Method)
      return fmt::format("{}.{}({})", object, model::unqualifiedName(observer.name), argument);
    return fmt::format("{}({}{}{})", observer.name, object, argument.empty() ? "" : ", ", argument);
  }

  void addObservers(const Entry &entry) {
    const model::TypeId record = entry.type->pointee()->object;
    std::vector<const model::Function *> counters;
    for (const model::FunctionId id :
         llvm::ArrayRef(infer::observersOf(facts, record)).take_front(mostObservers)) {
      const model::Function &observer = facts.function(id);
      const bool takesFlags =
          observer.kind == model::FunctionKind::Free && observer.parameters.size() > 1;
      if (id == signature.id && !entry.isResult)
        continue;
      addOf(entry, callOf(observer, entry.name, takesFlags ? "0" : ""), takesFlags ? 3 : 2);
      if (facts.type(observer.result).kind == model::TypeKind::Integer && !takesFlags)
        counters.push_back(&observer);
    }
    addMembers(entry, facts.type(record));
    const std::size_t first = terms.size();
    for (const model::FunctionId id : infer::lookupsOf(facts, record))
      if (id != signature.id && terms.size() - first < 2 * mostLookups)
        addLookup(entry, facts.function(id), counters);
  }

  void addMembers(const Entry &entry, const model::Type &record) {
    std::size_t count = 0;
    for (const model::Member &member : record.members)
      if (const model::Type &type = program.types[member.type];
          !member.name.empty() &&
          (isScalar(type) || (type.kind == model::TypeKind::Pointer &&
                              program.types[type.target].kind == model::TypeKind::Record)) &&
          count++ < mostMembers)
        addOf(entry, entry.name + "." + quotedIfKeyword(member.name),
              member.access == model::Access::Public ? 2 : 4);
    for (const model::TypeId base : record.bases)
      addMembers(entry, program.types[base]);
  }

  /// Its key is one of the call's own arguments, or the position of the first or the last element.
  void addLookup(const Entry &entry, const model::Function &lookup,
                 const std::vector<const model::Function *> &counters) {
    const llvm::ArrayRef keys =
        llvm::ArrayRef(lookup.parameters).drop_front(lookup.kind == model::FunctionKind::Free);
    if (keys.empty() || keys[0].hasDefault)
      addOf(entry, callOf(lookup, entry.name, ""), 2);
    if (keys.empty())
      return;
    const model::Type &key = program.types[objectType(program, keys[0].type)];
    for (const Entry &other : entries)
      if (const model::Type &given = program.types[objectType(program, other.held)];
          &other != &entry && other.role == Place::Input && given.kind == key.kind &&
          given.bytes == key.bytes && given.isSigned == key.isSigned &&
          (key.kind != model::TypeKind::Record || isSameRecord(given, key)))
        addOf(entry, callOf(lookup, entry.name, other.name), 3);
    for (const model::Function *counter : counters)
      if (program.types[counter->result].unqualified == key.unqualified &&
          entry.role == Place::Written)
        addOf(entry, callOf(lookup, entry.name, callOf(*counter, entry.name, "") + " - 1"), 4);
  }

  std::string unusedName(std::string name) const {
    while (std::ranges::count(entries, name, &Entry::name))
      name += '_';
    return name;
  }

  void addSequence(const Entry &entry) {
    const std::string &a = entry.name;
    const std::string initial = entry.role == Place::Written ? "~" + a : a;
    const std::string i = unusedName("i"), v = unusedName("v");
    const auto filled = [&](const char *form, const std::string &sequence,
                            const std::string &other = "") {
      return fmt::format(fmt::runtime(form), sequence, i, v, other);
    };
    const auto addFinal = [&](std::string text) {
      add({.text = std::move(text), .isFinal = true, .cost = 4});
    };
    for (const char *form : ofSequence)
      addOf(entry, filled(form, a), 3);
    for (const Entry &other : entries)
      if (entry.role == Place::Output && other.role == Place::Input &&
          other.type->is(spec::TypeKind::Sequence))
        addFinal(
            filled("(forall[{1}: {{2, ..., len({0})}}] | {0}({1}) = {0}({1} - 1) + {3}({1} - 1))",
                   a, other.name));
    if (entry.role != Place::Output)
      add({.text = filled("[{0}(len({0}) + 1 - {1}) | {1}: inds({0})]", initial), .cost = 4});
    for (const Entry &other : entries) {
      const bool isNumber =
          other.type->kind <= spec::TypeKind::Real && !other.type->is(spec::TypeKind::Bool);
      const bool isElement =
          isNumber && program.types[other.held].unqualified == objectType(program, entry.held);
      if (isElement && other.role == Place::Input && !other.isLength) {
        for (const char *form : ofSequenceAndValue)
          addOf(entry, filled(form, a, other.name), 3);
      } else if (isNumber && other.role == Place::Input && !other.isLength) {
        for (const char *form : ofSequenceAndPosition)
          addOf(entry, filled(form, a, other.name), 4);
      } else if (isNumber && other.isResult) {
        addPosition(entry, other.name);
      } else if (other.type->is(spec::TypeKind::Sequence) && entry.role != Place::Input &&
                 other.role != Place::Output) {
        addFinal(fmt::format("(forall[{1}: conc({0}, {2})] | len([{3} | {3}: {0} & {3} = {1}]) = "
                             "len([{3} | {3}: {2} & {3} = {1}]))",
                             a, v, other.role == Place::Written ? "~" + other.name : other.name,
                             i));
      }
    }
  }

  /// The result as a position in the sequence.
  void addPosition(const Entry &entry, const std::string &result) {
    const auto addFinal = [&](std::string text) {
      add({.text = std::move(text), .isFinal = true, .cost = 3});
    };
    const std::string element = fmt::format("{}[{}]", entry.name, result);
    const std::string start = fmt::format("{}(1, {})", entry.name, result);
    addFinal(element);
    addFinal(start);
    addFinal(fmt::format("({} notin {})", element, start));
    for (const Entry &other : entries)
      if (&other > &entry && other.type->is(spec::TypeKind::Sequence))
        addFinal(fmt::format("({0} = len({1}) or {2} <> {3}[{0}])", result, entry.name, element,
                             other.name));
  }

  const infer::Facts &facts;
  const model::Program &program;
  const Signature &signature;
  const std::vector<Entry> &entries;
  std::vector<Term> terms;
};

} // namespace

std::vector<Term> termsOf(const infer::Facts &facts, const Signature &signature,
                          const std::vector<const model::Atom *> &atoms,
                          const std::vector<std::string> &assumptions) {
  return TermMaker(facts, signature).make(atoms, assumptions);
}

} // namespace rbt::draft
