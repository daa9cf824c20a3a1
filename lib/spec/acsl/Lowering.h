// Turns ACSL terms into checked expressions. There are two moments, before the call and now, and
// every label stands for one of them. Each function throws Mistake or NotExecutable.
#pragma once

#include "LogicTypes.h"
#include "Quantified.h"

#include <exception>

namespace rbt::spec::acsl {

using TermKind = LogicType::Kind;

enum class Moment { Before, Now };

/// Of the definitions that rbt supplies.
inline constexpr model::SourceId librarySource = ~model::SourceId{0};

/// A term, or a set of terms that are evenly spaced.
struct Term {
  LogicType type;
  /// The value, or the address of an object. Of a set, the first.
  ExprPtr expr;
  /// For an object, when it is read.
  std::optional<Moment> object;
  /// Null unless it is a set.
  ExprPtr count;
  std::uint64_t stride = 1;
  /// Of a bit-field, within the integer at its address.
  unsigned firstBit = 0, bitWidth = 0;
};

struct Scope {
  /// Later ones hide earlier ones.
  std::vector<std::pair<std::string, Term>> names;
  std::map<std::string, Moment> labels;
  Moment here = Moment::Before;
  model::SourceId source = 0;
  /// In a body, what each variable among the names was before the call, if that is known.
  std::map<const Variable *, std::optional<Term>> atEntry;
};

/// What a predicate relies on, in itself and in the definitions that it calls.
struct Reliance {
  std::set<model::GlobalId> globals;
  /// Notes on what is run other than as it is written.
  std::set<std::string> remarks;
  bool readsMemory = false, claimsMemory = false, loops = false;
};

/// A part of a clause that cannot be executed.
struct Waiver {
  const Node *part;
  std::string reason;
  /// Those of the implications that it follows from, the innermost first.
  std::vector<ExprPtr> premises;
};

class Lowering {
public:
  Lowering(const model::Program &program, Specification &specification)
      : types(program, specification), program(program), specification(specification) {}

  LogicTypes types;

  /// `contents` must outlive this.
  void declare(const Contents &contents, model::SourceId source);

  ExprPtr predicate(const Node &node, const Scope &scope);
  ExprPtr integer(const Node &node, const Scope &scope);
  /// What can be run of a predicate that is to hold: a consequence of it. `waived` gets
  /// each part that is left out.
  ExprPtr consequence(const Node &node, const Scope &scope, std::vector<Waiver> &waived);
  /// Whether the name means anything there.
  bool knows(const std::string &name, const Scope &scope) const;
  /// Whether it has ghost variables and nothing of the program's.
  bool isOnlyOfGhosts(const Node &node, const Scope &scope);
  /// Appends the operands of an Op::Preserved for one location of `assigns`.
  void addLocation(const Node &node, const Scope &scope, std::vector<ExprPtr> &operands);
  /// Also throws where a definition that it calls turned out not to be executable.
  Reliance relianceOf(const ExprPtr &expr) const;

private:
  struct Known {
    const Definition *definition;
    model::SourceId source;
  };

  // Terms.cpp
  Term term(const Node &node, const Scope &scope);
  Term name(const Node &node, const Scope &scope);
  Term string(const std::string &literal, const Node &node);
  Term prefix(const Node &node, const Scope &scope);
  Term infix(const Node &node, const Scope &scope);
  Term connective(const Node &node, const Scope &scope);
  Term comparison(const Node &node, const Scope &scope);
  Term conditional(const Node &node, const Scope &scope);
  Term let(const Node &node, const Scope &scope);
  Term calculate(Op op, const std::vector<Term> &operands, const Node &node);
  ExprPtr relation(Op op, const Term &left, const Term &right, const Node &node);
  ExprPtr sameObjects(const Term &left, const Term &right, const Node &node);

  // Sets.cpp
  ExprPtr membership(const Term &element, const Node &set, const Scope &scope);
  /// A set of integers, as a value.
  ExprPtr setOf(const Node &node, const Scope &scope);

  // Conversions.cpp
  /// Reads an object. An array gives a pointer to its first element, and a struct stays as it is.
  Term value(Term term, const Node &node);
  Term value(const Node &node, const Scope &scope) { return value(term(node, scope), node); }
  /// The value of one scalar as another kind of scalar, where ACSL needs no cast.
  ExprPtr as(const LogicType &type, const Term &value, const Node &node);
  Term cast(const Node &node, const Scope &scope);

  // Locations.cpp
  std::optional<Term> global(const std::string &name, const Scope &scope);
  Term range(const Node &node, const Scope &scope, const LogicType &indexed);
  Term offset(const Term &pointer, const Term &index, Op op, const Node &node);
  Term pointee(const Term &pointer, const Node &node, const Scope &scope);
  Term subscript(const Node &node, const Scope &scope);
  Term member(Term record, const FoundMember &found);
  Term member(const Node &node, const Scope &scope);
  /// The address and the bytes of each range that a set of pointers points to.
  std::vector<std::pair<ExprPtr, ExprPtr>> extents(const Node &node, const Scope &scope);
  ExprPtr valid(const Node &node, const Scope &scope);
  ExprPtr validForEach(Node node, Scope scope);
  Term extentOfObject(const Node &node, const Scope &scope);
  ExprPtr fresh(const Node &node, const Scope &scope);
  ExprPtr separated(const Node &node, const Scope &scope);

  // Calls.cpp
  Term builtin(const Node &node, const Scope &scope);
  Term call(const Node &node, const Scope &scope);
  Known overload(const Node &node, const std::vector<Term> &arguments, const Scope &scope);
  int fitness(const Definition &definition, const std::vector<Term> &arguments);
  const Function &instance(const Known &known, const std::vector<Moment> &moments);
  void lowerBody(Function &function, const Known &known, const std::vector<Moment> &moments);
  [[noreturn]] void unknown(const Node &node, const Scope &scope) const;

  // Queries.cpp
  Term callOfProgram(const Node &node, const Scope &scope);

  // Axioms.cpp
  ExprPtr derivedBody(const Function &function, const Definition &definition, const Scope &scope);
  std::optional<Quantified> statementOf(const Rule &rule, const Definition &definition,
                                        Scope scope);
  ExprPtr permutationBody(const Quantified &exchange, const Node &node);

  // Quantifiers.cpp
  enum class Sampling { Allowed, Refused };
  ExprPtr quantify(Quantified formula, const Node &node, unsigned &rewritesLeft,
                   Sampling sampling = Sampling::Allowed);
  /// Null if there is no other way to write it.
  ExprPtr quantifyRewritten(const Quantified &formula, const Node &node, unsigned &rewritesLeft,
                            Sampling sampling);
  ExprPtr quantifyExactly(const Quantified &formula, const Node &node);
  void countFromAnchor(const Variable &pointer, std::uint64_t stride, Quantified &formula);
  Term quantifier(const Node &node, Scope scope);
  Term aggregate(const Node &node, Scope scope);
  const Variable &bind(const Declaration &declaration, Scope &scope);
  ExprPtr overRange(Op op, const Variable &variable, const ExprPtr &low, const ExprPtr &high,
                    const ExprPtr &body, const Node &node);

  const model::Program &program;
  Specification &specification;
  std::multimap<std::string, Known> definitions;
  std::set<std::string> ghostWords;
  /// The prelude's definitions that stand in for axioms.
  std::set<const Definition *> replaced;
  std::map<std::pair<const Definition *, std::vector<Moment>>, Function *> instances;
  std::map<const Function *, std::exception_ptr> failures;
  std::vector<Function *> inProgress;
  std::map<model::GlobalId, const Variable *> globals;
  std::map<std::string, const Variable *> literals;
  std::map<model::FunctionId, const Query *> queries;
  /// How each bound variable is declared, as "int v".
  std::map<const Variable *, std::string> declarations;
  /// By the variable or the function that they are about.
  std::map<const void *, std::string> remarks;
  unsigned depth = 0;
};

ExprPtr make(Op op, const Type *type, std::vector<ExprPtr> operands, const Node &node);
Term truthTerm(ExprPtr predicate);
/// A copy with these words and this place.
ExprPtr worded(const ExprPtr &expr, const std::string &text, const model::Place &place);
/// The scope inside an `\old` or an `\at`.
Scope scopeAt(const Node &node, Scope scope);
/// Whether it is written as a set: in braces, or with a range.
bool isSet(const Node &node);
/// For an expression that is about to be used twice. Throws if it has grown too large.
void requireSmall(const ExprPtr &expr);

} // namespace rbt::spec::acsl
