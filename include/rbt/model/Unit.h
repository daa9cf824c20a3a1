// What the harness can drive: the search's whole view of the target.
#pragma once

#include "rbt/model/Assumption.h"
#include "rbt/model/Probes.h"
#include "rbt/model/Shape.h"

#include <optional>
#include <string>
#include <vector>

namespace rbt::model {

enum class UnitKind {
  Function,
  Schema,
  Law,
  /// The histories of a class or module that --sequences explores.
  Histories,
};

/// One of a schema's calls, as an element of the sequence that is the last field of its input: a
/// choice of an operation, with a record of arguments.
struct CallPattern {
  std::vector<Word> words;
  /// The arguments that the search chooses. In `words` they have their simplest values.
  std::vector<std::uint32_t> freeFields;
};

/// Where one of a contract's variables lies, for a proof to take as given.
struct BoundInput {
  /// Its spec::Variable::id.
  std::uint32_t variable = 0;
  /// The field of the unit's input that is its value.
  std::optional<std::size_t> field;
  /// A pointer on the way to it that no valid input leaves null.
  std::optional<std::uint32_t> nonNullParameter;
  /// The parameter, global or member that has the number of its elements.
  std::optional<Field> count;
};

struct Unit {
  /// Unique in the target. Overloads are told apart by their parameter types.
  std::string name;
  UnitKind kind = UnitKind::Function;
  Place place;
  /// Why it cannot be driven, and the remedy. Empty when it can.
  std::string skipped;
  /// Why the code that rbt built may not be the code that the user builds. Such a unit is searched,
  /// but none of its goals is proved and it is never met.
  std::string doubt;
  /// Its FunctionId, if it is a function.
  std::uint32_t function = noId;
  /// No part of the public interface. It is called only for goals that the others leave open, and
  /// what goes wrong in such a call is no failure.
  bool isInternal = false;
  /// A function of a library, with no contract. More of what it does on purpose is no failure.
  bool isOfLibrary = false;
  /// The public headers that declare the functions which its tests call.
  std::vector<std::string> headers;
  /// The name of its process in the specification; empty when it has no contract.
  std::string process;
  /// Records. The output is what the harness observes after the call: result, out-parameters.
  ShapeId input = 0;
  ShapeId output = 0;
  /// The same structure as `input`, with the bounds, lengths and order that the contract's types
  /// and `pre` demand: every input inside `pre` is one of its values. `noId` without a contract.
  ShapeId validInput = noId;
  std::vector<BoundInput> bindings;
  /// For a schema, one for each of spec::Schema::calls.
  std::vector<CallPattern> calls;
  /// For a schema or a law, the functions whose calls it counts.
  std::vector<std::string> operations;
  /// The bodies that hold its goals.
  std::vector<BodyId> goalBodies;
  /// The bodies that the call under test can reach, those of other units too.
  std::vector<BodyId> calledBodies;
  /// The same, with those of the calls that make its inputs.
  std::vector<BodyId> reachedBodies;
  /// The probes and atoms of its own contract and of the invariants and helpers that it uses.
  std::vector<ProbeId> contractProbes;
  std::vector<AtomId> contractAtoms;
  /// Whether a test can change static storage, which must then be restored before the next.
  bool changesStatics = true;
  /// Its tests make calls before its own, and no contract judges those. What only they run is not
  /// covered.
  bool hasUncheckedCalls = false;
  /// Its outputs may be others on another machine or day.
  bool mayVary = false;
  /// The functions that are stubs when it runs.
  std::vector<std::string> stubs;
  /// What the reader of its results must know, such as a clause that is not checked.
  std::vector<std::string> notes;
  /// The rules of ownership and call order that its tests keep.
  std::vector<Assumption> assumptions;
};

/// A unit's index here is its index in the target's rbt_entries.
struct UnitTable {
  ShapeTable shapes;
  std::vector<Unit> units;
};

UnitTable loadUnits(const std::string &path);
void saveUnits(const std::string &path, const UnitTable &table);

} // namespace rbt::model
