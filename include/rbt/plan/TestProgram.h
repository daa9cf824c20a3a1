// A test as a short program of calls. A unit's set-up, a history, a schema and a law are all made
// of these steps. Each takes the next fields of the test's input, if it has anything to choose.
#pragma once

#include "rbt/plan/Contract.h"

namespace rbt::plan {

/// One parameter's value, with those of the parameters that measure it. They go by their positions.
struct Argument {
  enum class Kind {
    Value,
    /// No input: an out-parameter, or a pointer that a `setup` block assigns.
    Blank,
    /// A va_list with nothing in it.
    NoArguments,
    /// One of the `routes` gives it, or else the recipe, if there is one.
    Related,
    /// With `end`, the two ends of one array.
    Iterators,
    Buffer,
    /// A buffer that the function only fills.
    Room,
    /// A buffer that the function takes by address, to step through it or to replace it.
    Cursor,
  };
  /// How many elements other arguments promise.
  struct Promise {
    /// An integer, or a pointer to one.
    std::optional<std::size_t> length;
    /// The length is multiplied by one more than each of these, and by `cell`.
    std::vector<std::size_t> factors;
    std::uint32_t cell = 1;
    /// Or the lengths of the buffers that are read to fill it, which are added up.
    std::vector<std::size_t> sources;
    std::uint64_t least = 0;
    /// How many elements each of those can become, as when bytes are escaped.
    std::uint32_t growth = 1;
  };

  /// The calls that lead to it from a method's object, or from the handle that comes first.
  struct Route {
    /// May be null. It takes no argument, and gives the object of `call`.
    const Call *via = nullptr;
    const Call *call = nullptr;
  };

  Kind kind = Kind::Value;
  std::size_t parameter = 0;
  RecipePtr recipe = nullptr;
  bool isNullable = false;
  /// The parameters that are given its length: a buffer has one at most.
  std::vector<std::size_t> lengths;
  std::optional<std::size_t> end;
  std::optional<std::size_t> elementLengths;
  /// Its input is the room that is left, to which the length is added.
  std::optional<std::size_t> capacity;
  /// It has room for this many times its length.
  std::uint32_t stride = 1;
  Promise promise;
  std::vector<Route> routes;
  std::optional<model::Evidence> evidence;
};

/// What follows the named arguments. A test is dropped if the function takes another type or more.
struct VariableArguments {
  /// As RBT_MOST_ARGUMENTS.
  static constexpr std::uint32_t most = 8;
  struct Choice {
    RecipePtr recipe = nullptr;
    /// Its model::ArgumentKind.
    std::uint32_t kind = 0;
  };
  std::vector<Choice> choices;
  /// A sequence of the choices, if there are any.
  model::ShapeId shape = 0;
  /// No format or count says where the list ends, so a null pointer does.
  bool endsWithNull = false;
};

/// Something that a test looks at after a call.
struct Output {
  /// From StubCalls on, a test looks only if it is asked to, and the observer is a Nullable.
  enum class Kind {
    Result,
    Argument,
    Pointee,
    Global,
    Getter,
    /// Under HarnessSettings::showsTerms.
    Terms,
    StubCalls,
    /// What a contract reads after the call, as text.
    Finals,
    OfResult,
    OfObject,
    OfArgument
  };
  Kind kind = Kind::Result;
  /// The parameter's position, the GlobalId or the FunctionId.
  std::uint32_t index = 0;
  Observer observer;
  /// For OfArgument, the position of the one that the function is to look at.
  std::uint32_t subject = 0;
};

/// An object that the calls of a schema or a law share: a method's object, a C handle, or any other
/// parameter that holds state.
struct SharedObject {
  enum class Origin {
    /// Default-constructed or zeroed.
    Blank,
    /// By a constructor or the library's own function, before the first call.
    Made,
    /// With the specification's state that lies in it.
    Built,
    /// By one of the calls. Until then there is none.
    Called,
  };

  std::string name;
  model::TypeId type = 0;
  /// A file that knows the type.
  model::SourceId source = 0;
  Origin origin = Origin::Blank;
  bool isReleased = false;
  /// For a Made one. It builds an object of a class, and otherwise a pointer.
  RecipePtr recipe = nullptr;
  /// Whether the recipe leaves a choice, and so takes a field.
  bool isInput = false;

  bool mayBeAbsent() const { return origin == Origin::Called || isReleased; }
};

/// How a shared object is given to a call.
struct ObjectArgument {
  enum class Passing { Object, Pointer, PointerToPointer };
  std::size_t object = 0;
  Passing passing = Passing::Object;
  /// As the function's own file sees it.
  model::TypeId type = 0;
  /// None for a method's object.
  std::optional<std::size_t> parameter;
  /// There is no such object after the call.
  bool isReleased = false;
};

/// One of the allocations that a call makes may fail. The input's next field says which.
struct FailingAllocation {
  /// A function that tests the result of one.
  model::FunctionId tester = 0;
  /// What may come of a null that the code never tests, and so is no failure: an access through it,
  /// a failed assertion, or the loss of the block that could not be resized.
  bool excusesNullAccess = false;
  bool excusesAssertion = false;
  bool excusesLostBlock = false;
};

struct Call {
  enum class Purpose {
    /// On the way to the call under test. The test is dropped if it is outside `pre`, or crashes
    /// and is not to blame: the function's own unit reports that.
    SetUp,
    Test,
    /// As SetUp, but it is counted, shown and observed: a step of a history of --sequences.
    History,
    /// Of a schema or a law. One outside `pre` makes the test inconclusive.
    Sequence,
  };
  /// Outside `pre`, a test can make a pointer that the code tests null, or a file of state missing.
  struct Breach {
    std::optional<std::size_t> parameter;
    std::string file;
  };

  model::FunctionId function = 0;
  Purpose purpose = Purpose::SetUp;
  /// What gives a Test its inputs, if anything. In a Sequence, a function with none in SOFL has one
  /// that is made from its declaration. Any call is checked by Plan::contractOf its function.
  const Contract *contract = nullptr;
  /// The parameter that takes the handle which the call is made on.
  std::optional<std::size_t> handle;
  /// For the parameters that nothing else gives a value, in the order of building.
  std::vector<Argument> arguments;
  std::optional<VariableArguments> variableArguments;
  /// For a SetUp after whose failure its handle is of no use: the results that drop the test.
  std::optional<model::FailureTest> failure;
  /// A record of their fields.
  model::ShapeId shape = 0;
  std::vector<Output> outputs;
  /// Into Unit::operations.
  std::size_t number = 0;

  /// For a Test.
  std::vector<Breach> breaches;
  std::optional<MemoryInputs> memory;
  std::optional<FailingAllocation> failingAllocation;
  /// The handlers that may run inside it. For each, a field says before which read, if any.
  std::vector<model::FunctionId> interrupts;
  /// With one, it must give what it gives just before or just after.
  bool mustNotTear = false;
  /// Of its result, which is then the test's own.
  std::optional<Destroyer> destroyer;

  /// For a Sequence: the shared objects that it takes, and those that its result, or the object
  /// that it constructs, becomes.
  std::vector<ObjectArgument> objects;
  std::vector<std::size_t> made;
  /// The outputs of its contract that the program speaks of.
  std::vector<const spec::Variable *> wanted;

  const ObjectArgument *objectAt(std::optional<std::size_t> parameter) const;
  /// Whether the variable lies in a shared object.
  bool shares(const BoundVariable &variable) const;
};

/// A value that a schema or a law gives to an input of a process or an action.
struct GivenArgument {
  const spec::Variable *parameter = nullptr;
  /// Null where it is chosen.
  spec::ExprPtr expression;
  /// Of its one field, if it has just one.
  std::optional<model::ShapeId> shape;
  std::optional<model::Value> constant;
};

struct Step;

namespace step {

/// Stores what the successive calls of a stub give.
struct LoadStub {
  model::FunctionId function = 0;
};
struct SetClock {};
struct SetEnvironment {};
/// Of a user, group or process.
struct SetId {
  /// Its rbt_id.
  std::string id;
};
struct MapMemory {
  model::MemoryRegion region;
};
/// Stores what the reads of registers and the outputs of assembly give.
struct LoadReads {};
/// Has registers keep their values, so that a contract can speak of them.
struct HoldRegisters {};
struct SetStandardInput {
  /// A file that knows std::cin, if the code reads that.
  std::optional<model::SourceId> cin;
};
struct SetGlobal {
  model::GlobalId global = 0;
  RecipePtr recipe = nullptr;
  /// A test may also leave it as it starts.
  bool mayKeep = false;
};
/// From here on, only a crash or an exception in that function is the test's failure. With none it
/// is one in any function, as when a test starts.
struct Blame {
  std::optional<model::FunctionId> function;
};
/// Makes the object, or the handle, that later calls are made on.
struct MakeObject {
  RecipePtr recipe = nullptr;
  bool isInput = true;
  /// The call under test deletes it.
  bool isDeleted = false;
};
struct StartSharedObjects {};
/// Calls a function or, with no `call`, takes the steps of an action.
struct Invoke {
  const Call *call = nullptr;
  /// The rest is for a schema or a law.
  const spec::Call *written = nullptr;
  /// The callee's, or the whole call where some argument is no field.
  std::string name;
  std::vector<GivenArgument> given;
  std::vector<Invoke> steps;
};
struct Repeat {
  const Repetition *calls = nullptr;
};
/// Gives the specification's state its values: those of the input, or else the simplest to what
/// lies in Built objects.
struct BuildState {
  bool isInput = false;
};
/// Runs the specification's `setup` blocks, as `call` would.
struct SetUp {
  const Call *call = nullptr;
};
/// Has the `teardown` blocks run however the test ends.
struct TearDownLater {
  const Call *call = nullptr;
  std::string name;
};
/// Chooses a law's parameters, and rejects a start that the law does not speak of.
struct Assume {
  const spec::Law *law = nullptr;
  std::vector<model::ShapeId> parameters;
  std::vector<spec::ExprPtr> invariants;
};
/// Takes the steps of each side of a law from the same start, and compares what they leave.
struct Compare {
  const spec::Law *law = nullptr;
  std::vector<Invoke> left;
  std::vector<Invoke> right;
  std::vector<const spec::Variable *> compared;
  /// The call whose `teardown` blocks run between the sides, if there are any.
  const Call *tearDown = nullptr;
};

} // namespace step

struct Step {
  std::variant<step::LoadStub, step::SetClock, step::SetEnvironment, step::SetId, step::MapMemory,
               step::LoadReads, step::HoldRegisters, step::SetStandardInput, step::SetGlobal,
               step::Blame, step::MakeObject, step::StartSharedObjects, step::Invoke, step::Repeat,
               step::BuildState, step::SetUp, step::TearDownLater, step::Assume, step::Compare>
      what;
};

/// Any sequence of some calls. Which ones a test makes is the search's affair.
struct Repetition {
  /// That of its calls.
  Call::Purpose purpose = Call::Purpose::SetUp;
  /// A sequence of choices.
  model::ShapeId shape = 0;
  std::vector<step::Invoke> choices;
  /// The class or record that the functions work on; a C function takes it first.
  std::optional<model::TypeId> object;
  /// For a History, the variables that are shown after each call.
  std::vector<model::GlobalId> shown;
  /// For a Sequence, whether the state after a prefix can be kept and compared whole.
  bool keepsStates = false;
};

/// A variable of the specification's state, which is read and built as one of the calls has it.
struct HeldState {
  const Call *call = nullptr;
  BoundVariable bound;
  /// The shared objects that it lies in.
  std::vector<std::size_t> objects;
  /// False for what lies in an object that one of the calls makes.
  bool startsWithTheTest = true;
};

struct TestProgram {
  /// The file that its code follows.
  model::SourceId source = 0;
  /// What leads to the first state. A law takes these steps again for its second side.
  std::vector<Step> start;
  std::vector<Step> steps;
  /// Set for such a law: the globals that are put back between the sides.
  std::optional<std::vector<model::GlobalId>> restored;

  std::vector<SharedObject> objects;
  /// Whether code outside the test's own function needs them: in another file, or a `teardown`.
  bool areObjectsSpread = false;
  /// Those of one call are together, in the order of building.
  std::vector<HeldState> state;

  /// The contracts that are checked on its own calls, and on those that the program makes.
  std::vector<const Contract *> ownContracts;
  std::vector<const Contract *> nestedContracts;
  /// A function that it really calls and that may give something else on another machine or day.
  std::optional<model::FunctionId> varyingCall;
  bool usesTimeOfBuild = false;
  /// Whether a contract is checked on any call that it makes itself.
  bool hasContracts = false;
};

} // namespace rbt::plan
