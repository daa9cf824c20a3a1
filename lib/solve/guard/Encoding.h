// A specification's values as Z3 terms, in one of two ways.
//
// With a bound, collections are small and each quantifier is written out. A model is then a real
// input, but having none proves nothing. Without a bound, collections have any size, quantifiers
// are Z3's, and what cannot be said is left open. Having no model is then a proof, but a model
// means nothing.
//
// An unknown value is an integer, its handle: its size and its parts are uninterpreted functions of
// that. Think of the handle as the value's number in a list of all values.
#pragma once

#include "../path/Budget.h"
#include "Layout.h"
#include "Terms.h"

#include <functional>

namespace rbt::solve::guard {

using path::Budget;

/// Thrown when an encoding outgrows its budget.
struct TooLarge {};

struct Slot;

/// The slots from 0 to `count` - 1 of a collection.
struct Run {
  Term count;
  /// `count` is never more. With none, the run cannot be written out.
  std::optional<std::size_t> capacity;
  std::function<Slot(const Term &index)> at;
  /// Whether every slot below `count` has an element.
  bool isFull = true;
  /// Of a range of integers, the first.
  std::optional<Term> first;
  /// What must hold for `capacity` to be right.
  std::optional<Term> fits;
};

struct Value {
  /// A map is a set of pairs with different keys, an optional a sequence of at most one element.
  /// A sequence is one full run.
  enum class Form { Scalar, Record, Sequence, Set };

  Form form = Form::Scalar;
  std::optional<Term> scalar;
  std::vector<Value> fields;
  std::vector<Run> runs;
  /// Of a real that may be NaN.
  std::optional<Term> isNaN;
  /// Of a real that is known to be neither that nor infinite.
  bool isFinite = false;
  /// Of a set in which no two slots have equal elements.
  bool isDistinct = true;
  /// Of a collection whose slots are in the order that a binder takes them in.
  bool isOrdered = true;
  /// Of an unknown value.
  std::optional<Term> handle;

  const Term &term() const { return scalar.value(); }
  const Run &run() const { return runs.at(0); }
};

struct Slot {
  Term isPresent;
  Value item;
};

Value scalarValue(const Term &term);
Value recordValue(std::vector<Value> fields);

/// A partial operator, and when it is used outside its domain.
struct Fault {
  spec::ExprPtr site;
  Term when;
  /// What the operator demands of its operands.
  Term domain;
};

class Encoding {
public:
  using Test = std::function<Term(const Slot &)>;

  /// `bound` is the most elements of an outermost collection; those inside it get about half.
  /// A string may have `textBound` characters all the same.
  Encoding(z3::context &context, const Budget &budget, std::optional<std::size_t> bound,
           std::size_t textBound);

  Term number(spec::Integer value) const { return integer(context, value); }
  Term truth(bool value) const { return context.bool_val(value); }
  /// Counts one step against the budget.
  void charge();

  /// The uninterpreted function of this name, applied.
  Term apply(const std::string &name, const std::vector<Term> &arguments, const z3::sort &sort);
  /// A term of which nothing is known, for each value of the variables being quantified.
  Term fresh(const z3::sort &sort);
  /// Equal only for equal values.
  Term identityOf(const Value &value);

  /// The value that a handle stands for. Nothing limits it until `isWellFormed` is stated.
  Value unknown(const Layout &layout, const Term &handle);
  /// Whether sizes, keys and scalars are such as the layout allows.
  Term isWellFormed(const Value &value, const Layout &layout);

  /// Whether some value of the constants passes the test. The facts and faults that the test adds
  /// are quantified too.
  Term forSome(const std::vector<Term> &constants, const Term &within,
               const std::function<Term()> &test);
  /// Whether a present slot passes the test, which sees the slots in order.
  Term some(const Value &collection, const Test &test);
  Term every(const Value &collection, const Test &test);
  /// None if a run cannot be written out.
  std::optional<std::vector<Slot>> slotsOf(const Value &collection);

  /// As collections compare their elements: NaN equals NaN.
  Term areEqual(const Value &left, const Value &right);
  Value choose(const Term &condition, const Value &ifTrue, const Value &ifFalse);

  Term contains(const Value &collection, const Value &element);
  Term isSubset(const Value &part, const Value &whole);
  Term isEmpty(const Value &collection);
  /// The slots of a collection that can be written out, without those that repeat an element.
  std::optional<std::vector<Slot>> distinctSlots(const Value &collection);
  /// None where that cannot be said.
  std::optional<Term> sizeOf(const Value &collection);

  /// The present ones of the slots, in order.
  Value sequenceOf(const std::vector<Slot> &slots);
  Value setOf(std::vector<Slot> slots);
  /// The collection with each slot changed. `change` may be called again later.
  Value transformed(Value collection, const std::function<Slot(Slot)> &change,
                    bool keepsAll = true);

  z3::context &context;
  const std::optional<std::size_t> bound;
  /// What holds of the terms that were made; with a bound, also what keeps an input within it.
  std::vector<Term> facts;
  /// In the order of evaluation.
  std::vector<Fault> faults;
  /// The largest capacity of an unknown collection so far.
  std::size_t widest = 0;
  /// With a bound: whether it has cut anything off, whether reals were computed without rounding,
  /// and whether anything was left open, so that a model may be wrong.
  bool isCut = false;
  bool isUnrounded = false;
  bool isGuess = false;

private:
  std::optional<std::size_t> capacityOf(const Layout &layout);
  Term isWellFormedScalar(const Value &value, const Layout &layout);
  Term isWellFormedCollection(const Value &value, const Layout &layout);
  Term haveDistinctKeys(const Value &set, const Layout &layout);
  Slot slotAt(const Run &run, const Term &index);
  Run listed(std::vector<Slot> slots);

  const Budget &budget;
  const std::size_t textBound;
  std::int64_t stepsLeft;
  std::vector<Term> quantified;
  unsigned freshNames = 0;
};

} // namespace rbt::solve::guard
