// What the target counts and logs. Ids are indices into one table for the whole target: text that
// several files or instantiations share has one id. The contracts' probes follow the program's.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rbt::model {

using ProbeId = std::uint32_t;
using AtomId = std::uint32_t;
using BodyId = std::uint32_t;
inline constexpr std::uint32_t noId = ~std::uint32_t{0};

enum class ProbeKind {
  /// An id that nothing has any more.
  Unused,
  /// A function was entered.
  Entry,
  Statement,
  /// An outcome of an atomic condition, or a way out of a switch.
  Branch,
  /// An outcome of a comparison that is returned or stored.
  Comparison,

  // These fire only for the call that a test makes itself, not for nested ones.
  PreHolds,
  PreFails,
  /// `pre` and the guard of scenario `index` hold.
  Scenario,
  /// Disjunct `part` of `pre and GUARD` of scenario `index` holds.
  Disjunct,
  /// The input lies in leaf `index` of the tactics tree.
  Partition,
  /// `pre` holds and no guard does.
  Unspecified,
  /// `pre` and two guards hold.
  Overlap,
  /// An outcome of an atom of a contract.
  ContractBranch,
  /// The clause in `text` was evaluated to true or false. A unit is not met until each has been.
  Verdict,

  /// The two outcomes of an operation that can go wrong. Its atom's true outcome is the fault.
  Fault,
  Safe,
  /// A + or - was evaluated. It is no goal, but has a mutant, whose text is the label.
  Sign,
};

/// What can go wrong at a place. The order is that of the runtime's rbt_hazard.
enum class Hazard {
  None,
  Index,
  Overflow,
  ShiftCount,
  ShiftedValue,
  Divisor,
  Conversion,
  CopyLength,
  Container,
  Unset,
  MissingResult,
  /// The side of a condition on which an assertion fails.
  Assertion,
};

struct Probe {
  ProbeKind kind = ProbeKind::Unused;
  /// `noId` for a contract's probes.
  BodyId body = noId;
  Place place;
  std::uint32_t endLine = 0;
  std::uint32_t endColumn = 0;
  /// The condition, the statement's first line or the guard, in the user's words.
  std::string text;
  /// Under a `!` the atom is the operand, so its `whenTrue` is the probe labelled "false".
  /// "true", "false", "case 404" or "default" for an outcome; a scenario's defining condition.
  std::string label;
  AtomId atom = noId;
  std::uint32_t index = 0;
  std::uint32_t part = 0;
  /// The text alone proves it infeasible: a constant condition or a jump cuts it off.
  bool neverRuns = false;
  /// Set on a Fault, and on a Branch that makes an assertion fail.
  Hazard hazard = Hazard::None;
  /// A test can have the statement dropped, the outcome never taken or the sign changed.
  bool canMutate = false;
};

enum class AtomOperator {
  /// A value tested for truth is NotEqual, with 0 on the right.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Switch,
  /// Bytes only: the right operand is sought in the left (strstr, strchr, strspn, find).
  Contains,
};

enum class OperandKind {
  /// Only the outcome is logged.
  Opaque,
  Signed,
  Unsigned,
  Real,
  Pointer,
  Bytes,
};

enum class AtomOrigin { Program, Precondition, Guard, Postcondition };

struct SwitchCase {
  /// An inclusive range, extended to 64 bits as the selector is.
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  ProbeId probe = noId;
};

/// An atomic condition, a switch, or a call that compares strings. A call has no outcome probes.
/// One of origin Program with no `body` is an id that nothing has any more.
/// In a template the operands' kind can differ between instantiations; the log has the true one.
struct Atom {
  AtomOperator op = AtomOperator::NotEqual;
  OperandKind operands = OperandKind::Opaque;
  AtomOrigin origin = AtomOrigin::Program;
  std::uint32_t bits = 0;
  bool ignoresCase = false;
  BodyId body = noId;
  Place place;
  std::string text;
  std::string leftText;
  std::string rightText;
  bool leftIsConstant = false;
  bool rightIsConstant = false;
  /// The literals and named constants anywhere in the condition.
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> strings;
  /// The parameters, globals and members that the operands are computed from, by name.
  std::vector<std::string> inputs;
  ProbeId whenTrue = noId;
  /// For a switch, its default, written or not.
  ProbeId whenFalse = noId;
  std::vector<SwitchCase> cases;
};

/// Conditions joined by && and ||, in evaluation order, as the graph that short circuits make.
struct Decision {
  /// A successor is the index of a later condition, or one of these.
  static constexpr std::int32_t endsTrue = -1;
  static constexpr std::int32_t endsFalse = -2;

  struct Condition {
    AtomId atom = noId;
    std::int32_t ifTrue = endsTrue;
    std::int32_t ifFalse = endsFalse;
  };

  BodyId body = noId;
  Place place;
  std::string text;
  std::vector<Condition> conditions;
};

/// Something in a body that has no probe.
struct Unprobed {
  /// `noId` for a whole function.
  BodyId body = noId;
  Place place;
  std::string reason;
};

/// A check that a function makes of its arguments or state before it has changed anything.
struct Refusal {
  enum class Kind { Assertion, Throw, Exit };
  Kind kind = Kind::Assertion;
  Place place;
  /// What it demands, in the syntax of a contract where it can be put so.
  std::string precondition;
  /// The check in the user's words.
  std::string text;
};

/// The text of one function, with the lambdas in it. A template's instantiations share one.
struct Body {
  /// The same in every file that has this text; Function::bodyKey refers to it.
  std::string key;
  std::string name;
  Place place;
  std::uint32_t endLine = 0;
  ProbeId entry = noId;
  /// Constants of the body and of the constant tables that it reads.
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> strings;
  std::vector<Refusal> refusals;
  /// Of its tokens, and of those that its file has outside all bodies. Comments and lines do not
  /// count.
  std::uint64_t digest = 0;
};

struct ProbeTable {
  std::vector<Body> bodies;
  std::vector<Probe> probes;
  std::vector<Atom> atoms;
  std::vector<Decision> decisions;
  std::vector<Unprobed> unprobed;
};

ProbeTable loadProbes(const std::string &path);
void saveProbes(const std::string &path, const ProbeTable &table);

} // namespace rbt::model
