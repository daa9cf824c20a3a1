// A .sofl file as it was written, before names and types are resolved.
#pragma once

#include "rbt/spec/Process.h"
#include "rbt/spec/Refinement.h"

namespace rbt::spec::sofl::syntax {

/// How deep expressions, types, layouts and schemas may nest, and helpers of constants may chain.
inline constexpr unsigned maxNesting = 200;
/// Chains, and names that share a domain or a type, repeat a part. So a short text can be large.
inline constexpr std::size_t maxParts = 200000;

struct Name {
  std::string text;
  model::Place place;
};

struct TypeNode {
  enum class Kind { Named, Given, Enumeration, Sequence, Set, Map, Record, Optional, Handle };
  Kind kind = Kind::Named;
  /// Its place is that of the whole type.
  Name name;
  /// The enumerators, or the fields.
  std::vector<Name> members;
  /// The element; a map's key and value; or the fields' types.
  std::vector<TypeNode> parts;
};

enum class Form {
  /// `literal`
  Literal,
  Nil,
  Enumerator,
  Name,
  /// `~v` or `old(E)`
  Initial,
  /// `op` of the children: every prefix and infix operator, `if`, and the collection literals.
  Operator,
  /// The first child applied to the others.
  Application,
  Subscript,
  /// `name` of the child.
  Member,
  /// `k -> v` among the arguments of `modify`.
  Maplet,
  /// `op`, over `binders`, of the children.
  Binding,
  /// The subject, then the values (a SetOf) and the result of each arm, then any default.
  Case,
};

struct BinderNode;

struct Node {
  Form form = Form::Literal;
  Op op = Op::Literal;
  model::Place place;
  std::string text;
  std::string name;
  ExprPtr literal;
  std::vector<Node> children;
  std::vector<BinderNode> binders;
  unsigned height = 1;
  /// Its nodes, a long text counting as several.
  std::size_t size = 1;
};

struct BinderNode {
  Name name;
  /// A collection, a type's name, or the value of a `let`.
  Node domain;
};

/// A parameter, input, output, `ext` entry or `var`.
struct Entry {
  Name name;
  std::optional<TypeNode> type;
  /// The `n` of `a[n]`.
  std::optional<Node> length;
  /// The `room` of `a[n of room]`.
  std::optional<Node> room;
  bool writable = false;
  model::Ownership ownership = model::Ownership::Unstated;
};

/// What every declaration has.
struct Declaration {
  Name name;
  std::string module;
};

struct Constant : Declaration {
  std::optional<TypeNode> type;
  Node value;
};

struct NamedType : Declaration {
  TypeNode type;
};

struct State : Declaration {
  std::optional<TypeNode> type;
  /// The value that a `ghost` starts with.
  std::optional<Node> start;
};

struct Invariant : Declaration {
  Node predicate;
};

/// A helper function, or with no result type a relation.
struct Function : Declaration {
  std::vector<Entry> parameters;
  std::optional<TypeNode> result;
  Node body;
};

/// One `G && D` of an FSF list.
struct ListedScenario {
  model::Place place;
  bool isOthers = false;
  std::vector<Node> parts;
};

struct Process : Declaration {
  std::vector<Entry> inputs, outputs, externals;
  std::optional<Node> pre, post, fails;
  std::vector<ListedScenario> scenarios;
  std::vector<Node> terms;
  std::string comment;
  std::vector<Requirement> requirements;
};

struct Mapping {
  Node source;
  CodeName target;
  /// `f ==> g(int, double)` picks an overload. These have no blanks.
  std::optional<std::vector<std::string>> parameterTypes;
  Layout layout;
  std::vector<Mapping> parts;
};

struct Refinement : Declaration {
  Mapping mapping;
};

/// Its name is the variable of an `observe`.
struct CodeBlock : Declaration {
  spec::CodeBlock block;
};

struct Tactic {
  TacticKind kind = TacticKind::Partition;
  model::Place place;
  std::string text;
  std::optional<Node> subject;
  std::vector<Node> arguments;
};

struct Tactics : Declaration {
  std::vector<Tactic> lines;
};

struct Call {
  Name callee;
  std::optional<Name> result;
  /// The alternatives for each argument; none stands for `_`.
  std::vector<std::vector<std::optional<Node>>> arguments;
};

struct Pattern {
  enum class Kind { Call, Group, Choice, Series, Repetition };
  Kind kind = Kind::Call;
  /// A Group has only the name.
  Call call;
  std::vector<Pattern> parts;
  /// The least and the most repetitions.
  std::vector<Node> bounds;
};

/// A group or a schema.
struct Sequences : Declaration {
  Pattern pattern;
};

/// An action, which has only `left` and `expect`, or a law.
struct Steps : Declaration {
  std::vector<Entry> parameters;
  std::optional<Node> pre, expect;
  std::vector<Call> left;
  std::optional<std::vector<Call>> right;
  std::vector<std::vector<Name>> except;
};

struct Seeds : Declaration {
  std::vector<std::vector<BinderNode>> lines;
};

/// The declarations of any number of files.
struct Document {
  std::vector<Name> imports;
  std::vector<Constant> constants;
  std::vector<NamedType> types;
  std::vector<State> state;
  std::vector<Invariant> invariants;
  std::vector<Function> functions, relations;
  std::vector<Process> processes;
  std::vector<Refinement> refinements;
  std::vector<CodeBlock> codeBlocks;
  std::vector<Tactics> tactics;
  std::vector<Sequences> groups, schemas;
  std::vector<Steps> actions, laws;
  std::vector<Seeds> seeds;
  /// Whether a mistake cost a declaration other than a process.
  bool hasLostDefinitions = false;
};

} // namespace rbt::spec::sofl::syntax
