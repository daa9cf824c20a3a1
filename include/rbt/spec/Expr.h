// Checked expressions: immutable trees that may share parts. Names are resolved, constants are
// replaced by their values, and every change of representation is a node of its own, so the
// operands of an arithmetic operator, a comparison or a collection operator are held alike.
#pragma once

#include "rbt/spec/Type.h"

#include <functional>
#include <map>

namespace rbt::spec {

struct Function;

enum class VariableKind {
  Input,
  Output,
  /// A `var`, or an `ext` entry that no `var` declares.
  State,
  /// Of a binder, helper function, action, law, relation or `:=`.
  Bound,
  /// An enumerator or macro of a program that was not given. Only `rbt check` meets one.
  /// Under ACSL, the address of a global.
  ProgramConstant,
};

/// Identified by its address. Names of bound variables repeat; `id` does not.
struct Variable {
  std::string name;
  VariableKind kind = VariableKind::Bound;
  const Type *type = nullptr;
  model::Place place;
  unsigned id = 0;
  /// The `n` of `a[n]`. For an input or state, `n = len(a)` is already part of `pre`.
  ExprPtr length;
  /// An input that only the `n` of some `a[n]` declares. Calls in sequences do not pass it.
  bool isImplied = false;
  /// For an output `a[n of room]`, where `length` says how far the call has filled it.
  ExprPtr room;
  model::Ownership ownership = model::Ownership::Unstated;
  /// For a `ghost`, the value that it starts with.
  ExprPtr start;
  /// For state that stands for what `post` observes before the call: that, and when it can be
  /// asked.
  ExprPtr observation;
  ExprPtr condition;
};

/// A question to the program: a call of one of its functions, or a member of a handle's object.
struct Query {
  unsigned id = 0;
  std::string name;
  /// None for a member.
  std::optional<model::FunctionId> function;
  /// Of the result or the member, in a file that can ask it.
  model::TypeId held = 0;
  model::SourceId source = 0;
  /// The object comes first, if there is one.
  std::vector<const Type *> parameters;
  const Type *result = nullptr;
};

enum class Op {
  /// By `type`: `integer` (Bool, Char, Integer, Enumeration), `real`, or `bytes` (a string).
  Literal,
  Nil,
  /// `variable`, with `initial`.
  Variable,

  /// To `type`: between Bool, Char, Integer and Real, or so inside collections, records, optionals.
  /// With `integer` 4, a Real is rounded to a float.
  /// Also from an integer or a string to a Given, for the values that a call or a seed lists.
  Convert,
  /// A T as a [T].
  Wrap,
  /// A [T] as a T. Partial.
  Unwrap,

  Not,
  /// Two or more operands, left to right, stopping early.
  And,
  Or,
  Implies,
  Equivalent,

  /// Of any type. A chain `a <= b < c` is an And.
  Equal,
  NotEqual,
  /// Of two integers, two reals, two characters, or two strings (by their unsigned bytes).
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  /// (element, set)
  In,
  NotIn,

  Negate,
  Add,
  Subtract,
  Multiply,
  /// Truncates on integers, where it is partial, as Remainder and Modulo are. On `real` operands
  /// (`type->finite`) a zero divisor is a fault too; on `float` and `double` it is as in C.
  Divide,
  Remainder,
  Modulo,
  /// On integers, partial for a negative exponent.
  Power,
  BitAnd,
  BitOr,
  BitXor,
  Complement,
  /// Partial for a negative count.
  ShiftLeft,
  ShiftRight,
  Abs,
  /// From a real to an integer.
  Floor,
  /// Of two or more numbers. (`sum` of several numbers is Add.)
  Min,
  Max,
  /// Of one set or sequence. The first two are partial.
  MinOf,
  MaxOf,
  SumOf,

  SetOf,
  /// `{low, ..., high}`
  Range,
  SequenceOf,
  /// key, value, key, value...
  MapOf,
  /// The fields in the type's order.
  RecordOf,

  /// `card` or `len` of a set, sequence or map.
  Size,
  Union,
  Intersection,
  Difference,
  Subset,
  ProperSubset,

  Head,
  Tail,
  Elements,
  Indices,
  /// Two or more sequences.
  Concatenate,
  /// (sequence, position). `integer` is the first position: 1 for `s(i)`, 0 for `s[i]`. Partial.
  Index,
  /// `s(i, j)`, from 1. Empty if j < i, and otherwise partial.
  Slice,

  /// (map, key). Partial.
  Apply,
  Domain,
  MapRange,
  Override,
  /// (set, map)
  DomainTo,
  DomainBy,
  /// (map, set)
  RangeTo,
  RangeBy,

  /// (record); `integer` is the field's index.
  Field,
  /// (record, value); `integer` is the field's index. Several changes nest.
  Modify,

  /// (condition, then, else). A `case` is a nest of these.
  If,
  /// The last `else` of a `case` with no `default`: a fault when it is reached.
  NoCase,
  /// `function` of the operands. The arguments and the result must lie in their declared types.
  Call,
  /// `query` of the operands, with `initial`; `integer` is its id. Partial for an argument that the
  /// function cannot take.
  Query,

  /// These have `binders`, and the predicate as their one operand.
  ForAll,
  Exists,
  ExistsUnique,
  /// `let x = E in P`: one binder whose `domain` is E itself; (P).
  Let,
  /// `let x: S | Q in P`: (Q, P). A predicate holds when some x satisfies both. Any other P is
  /// evaluated for the first x that satisfies Q, and is partial.
  LetSuchThat,
  /// (element, condition); the condition is `true` where none was written.
  SetComprehension,
  SequenceComprehension,
  /// (key, value, condition)
  MapComprehension,

  /// ACSL: (address). The C scalar of `integer` bytes there, signed if its type has negative
  /// values; before the call if `initial`.
  Load,
  /// ACSL: (address, count). Whether so many bytes from there lie in one live object; before the
  /// call if `initial`.
  Valid,
  /// ACSL: (address, bytes, count, stride, mask)... Whether the call changed no memory but those
  /// bits and the static locals that `bytes` names, between spaces.
  Preserved,
};

struct Binder {
  const Variable *variable = nullptr;
  /// A set (often a Range, which need not be built) or a sequence; it may use earlier binders.
  /// A set is walked in ascending order. Null for every value of the variable's type, which only
  /// ACSL writes: SOFL's Bool, Char and Enumeration domains are spelled out as sets.
  ExprPtr domain;
};

struct Expr {
  Op op = Op::Literal;
  const Type *type = nullptr;
  model::Place place;
  /// The user's words on one line, without comments or outer parentheses.
  std::string text;
  std::vector<ExprPtr> operands;
  std::vector<Binder> binders;

  Integer integer = 0;
  double real = 0;
  std::string bytes;
  const Variable *variable = nullptr;
  /// State as it was before the call: `~v`, any state in `pre`, and state that is not `wr`.
  /// In an invariant it is false, and the variable means the state that is being checked.
  bool initial = false;
  const Function *function = nullptr;
  const Query *query = nullptr;

  const Expr &operand(std::size_t index) const { return *operands[index]; }
};

/// A helper. It reads no `var`.
struct Function {
  std::string name;
  model::Place place;
  std::vector<const Variable *> parameters;
  const Type *result = nullptr;
  ExprPtr body;
  bool isRecursive = false;
  /// It has a query, or calls a helper that does. A call of it then has `initial`, as a query has.
  bool observes = false;
};

ExprPtr makeExpr(Op op, const Type *type, std::vector<ExprPtr> operands, std::string text,
                 model::Place place);
ExprPtr makeBool(bool value);
/// A literal of a numeric, Char or Enumeration type.
ExprPtr makeNumber(Integer value, const Type *type = intType());
ExprPtr makeVariable(const Variable &variable, bool initial = false);
/// `left op right` for an operator from Equal to NotIn, with its text.
ExprPtr makeRelation(Op op, const ExprPtr &left, const ExprPtr &right);
/// These flatten, and drop operands that change nothing. No operands give `true` and `false`.
ExprPtr conjunction(const std::vector<ExprPtr> &operands);
ExprPtr disjunction(const std::vector<ExprPtr> &operands);
/// Turns a relation round where that keeps the meaning; otherwise adds or removes a Not.
ExprPtr negation(const ExprPtr &predicate);

bool isTrue(const Expr &expr);
bool isFalse(const Expr &expr);
/// The operands of nested Ands; none for `true`.
std::vector<ExprPtr> conjuncts(const ExprPtr &predicate);
/// The text, in parentheses where it could not stand as an operand of `parent`.
std::string operandText(const Expr &expr, Op parent);

/// Calls `visit` on the expression and all inside it, parents first. It does not enter helpers.
void forEachNode(const ExprPtr &expr, const std::function<void(const ExprPtr &)> &visit);
bool mentions(const ExprPtr &expr, const Variable &variable);
/// Whether the node itself is a query, or the call of a helper that observes.
bool isObservation(const Expr &node);
bool observesProgram(const ExprPtr &expr);
/// Whether it mentions an output or final state, or observes the program after the call.
bool mentionsResult(const ExprPtr &expr);
/// Equal but for spelling, places and the names of bound variables.
bool sameExpr(const Expr &left, const Expr &right);
/// Replaces variables, initial or not. Texts above them stay as the user wrote them.
ExprPtr substitute(const ExprPtr &expr, const std::map<const Variable *, ExprPtr> &values);
/// The body of an Op::Call's function, with the arguments in place of the parameters.
ExprPtr bodyOfCall(const Expr &call);
/// The same expression about the state before the call.
ExprPtr inInitialState(const ExprPtr &expr);

} // namespace rbt::spec
