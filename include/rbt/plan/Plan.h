// What rbt has decided about the code, as plain data. Everything after it reads the plan, and
// guesses nothing.
#pragma once

#include "rbt/model/Unit.h"
#include "rbt/plan/TestProgram.h"

#include <deque>
#include <map>
#include <tuple>

namespace rbt::plan {

/// What the successive calls of a stub or a callback give. It is an input like any other.
struct Script {
  static constexpr std::uint32_t mostCalls = 32;

  /// One thing that a call gives.
  struct Slot {
    std::string name;
    /// Null for bytes that go into a buffer.
    RecipePtr recipe = nullptr;
    /// None for the result.
    std::optional<std::size_t> parameter;
    std::size_t lengthParameter = 0;
    bool isHeldByPointer = false;
    /// The out-parameter that is told how many bytes went into the buffer.
    std::optional<std::size_t> countParameter;
    /// The length of an array that is declared with one, in place of `lengthParameter`.
    std::uint64_t fixedLength = 0;
    model::Evidence evidence;
  };

  /// A function of the program, or else a callback of the type `signature`.
  std::optional<model::FunctionId> function;
  model::TypeId signature = 0;
  /// Of the variable that has the calls' values.
  std::string name;
  /// In the list of calls that a test can expect. Empty for one that only manages memory.
  std::string shownName;
  /// A sequence with an element for each call. None when the calls have nothing to give.
  std::optional<model::ShapeId> shape;
  std::vector<Slot> slots;
  /// The result is the number of bytes that went into the buffer.
  bool countsBytes = false;
  /// The result is as much fresh memory as these parameters' product, unless its slot is null.
  std::vector<std::size_t> allocatedSizes;
  /// False where the caller may move from the result or release it, so that it is given only once.
  bool repeatsLast = true;
};

/// The function that the script stands in for. A callback's has no name.
model::Function signatureOf(const model::Program &program, const Script &script);

/// A function that a test stands in for.
struct Stub {
  enum class Kind {
    /// Nothing defines it.
    Missing,
    /// The same, with a declaration that code cannot repeat.
    MissingAndUnnameable,
    /// --stub names it: a function of the user's, or one of the system.
    Replaced,
    Library,
    /// It deletes files, starts programs or opens sockets.
    Dangerous,
    /// It tells of the machine or the moment. The runtime stands in for it.
    Surrounding,
  };
  Kind kind = Kind::Missing;
  /// None for a dangerous call that only a file which is not instrumented can make.
  std::optional<model::FunctionId> function;
  std::string symbol;
  /// Null when it has none, or no result can be made.
  const Script *script = nullptr;
  /// The results that a dangerous call can give.
  std::int64_t least = 0;
  std::int64_t greatest = 0;
};

/// What a code block gives and takes for each enumerator of a specification's type.
struct EnumeratorValues {
  const spec::Type *type = nullptr;
  std::vector<model::Word> values;
};

/// Its parts point to each other and into a specification, which must outlive it.
struct Plan {
  Plan() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a deque's move allocates
  Plan(Plan &&) = default;
  Plan &operator=(Plan &&) = default;

  /// The units lack their contracts' probes and atoms, which compiling the contracts gives.
  model::UnitTable table;
  /// One for each unit; empty where it is skipped.
  std::vector<TestProgram> programs;

  std::vector<Stub> stubs;
  /// The variables that nothing defines.
  std::vector<model::GlobalId> missingGlobals;
  /// The symbols whose calls the linker must send to the runtime.
  std::vector<std::string> wrappedSymbols;
  /// Those that the user wrote.
  std::vector<const Contract *> contracts;
  /// The assertions and loop annotations in the bodies of functions.
  std::vector<const spec::Claim *> claims;
  /// Whether there is any contract, schema or law.
  bool isSpecified = false;
  /// What the code may release comes from malloc. Otherwise, in C++, it comes from `new`.
  bool releasesWithFree = false;
  /// The `given` types that strings hold. Numbers hold the others.
  std::vector<const spec::Type *> givenAsText;
  /// For the types whose enumerators the program has too. Any other's are counted from 0.
  std::vector<EnumeratorValues> enumerations;

  /// What the pointers above lead to.
  std::tuple<std::deque<Recipe>, std::deque<Call>, std::deque<Repetition>, std::deque<Script>,
             std::deque<Contract>, std::deque<Placement>, std::deque<RecordLayout>,
             std::deque<Join>, std::deque<UserCode>>
      nodes;

  template <class Node> Node *add(Node node) {
    return &std::get<std::deque<Node>>(nodes).emplace_back(std::move(node));
  }

  /// These are null where there is none.
  const Contract *contractOf(model::FunctionId function) const;
  const Stub *stubOf(model::FunctionId function) const;
};

} // namespace rbt::plan
