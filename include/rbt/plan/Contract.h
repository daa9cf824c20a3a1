// Contracts, tied to the objects of the program.
//
// A SOFL variable is an abstract value, built from a test's input and read back after the call. A
// recipe and a Reader are about one object, wherever it lies: `seq of int` in a std::vector<int>. A
// Placement is about the objects around a call that hold a value together: `seq of int` in the
// first `used` elements of `items`. Each is made of the other, so they nest to any depth.
//
// An ACSL contract reads the program's memory itself, so it needs only to be shown that memory.
#pragma once

#include "rbt/plan/Recipe.h"
#include "rbt/spec/Specification.h"

#include <memory>

namespace rbt::plan {

struct Placement;
using PlacementPtr = const Placement *;

/// The way to an object from the variables of a call. Inside a record, the record is the "object".
struct Path {
  enum class Kind { Object, Parameter, Result, Global, Member, Pointee };

  Kind kind = Kind::Object;
  /// Of a parameter, global or member; a pointee has its pointer's.
  std::string name;
  /// A parameter's position, or a GlobalId.
  std::uint32_t index = 0;
  /// Without const and without a reference.
  model::TypeId type = 0;
  bool isConst = false;
  std::uint32_t bitWidth = 0;
  model::PointerUse use;
  std::shared_ptr<const Path> parent;

  const Path &root() const { return parent ? parent->root() : *this; }
  /// As a user would write it, for messages. Two paths of one scope are equal if these are.
  std::string text() const;
};

/// What a raw or smart pointer points to; none for any other type.
std::optional<model::TypeId> pointeeOf(const model::Program &program, model::TypeId pointer);
Path pointee(const model::Program &program, const Path &pointer);
/// The data members of a record, or of the record that `holder` points to, its bases' first.
std::vector<Path> membersOf(const model::Program &program, const Path &holder);
/// A parameter, the result or a global, of the type that it is declared with.
Path pathOf(const model::Program &program, Path::Kind kind, std::string name, model::TypeId type);

/// A variable of a specification, or a part of one.
struct AbstractValue {
  std::string name;
  const spec::Type *type = nullptr;
  /// Where mistakes are reported.
  model::Place place;
};

/// How an object is read back as an abstract value.
struct Reader {
  enum class Kind {
    Scalar,
    CString,
    /// By `record`.
    Record,
    /// Only the object's address is read.
    Handle,
    /// A set, as hold::Mask has it. `shape` is that of an element.
    Masks,
    BitPositions,
    /// The rest have parts. A `given` type, read as the number or string that holds it.
    Given,
    /// An array or a standard container. A map's parts are its key and its value.
    Container,
    /// Elements whose number the test has noted.
    NotedBuffer,
    Pointee,
    NotNull,
    Optional,
  };
  Kind kind = Kind::Scalar;
  AbstractValue item;
  model::TypeId holder = 0;
  std::vector<Reader> parts;
  /// Of a scalar. It has the program's value for each enumerator.
  model::ShapeId shape = 0;
  const RecordLayout *record = nullptr;
};

/// One value in one object, with the constants that go with it.
struct RecordLayout {
  AbstractValue item;
  model::TypeId holder = 0;
  /// The names of the generated functions.
  std::string reader;
  std::string builder;
  PlacementPtr value = nullptr;
  /// The constants and the value, in the order of building.
  std::vector<PlacementPtr> placements;
  bool isRecursive = false;
};

/// A data structure that `as` names. It knows where elements lie, and nothing of what they hold.
struct Structure {
  enum class Kind { Array, Ring, List, Tree };
  Kind kind = Kind::Array;
  AbstractValue item;
  model::TypeId element = 0;
  /// The slots, or the pointer to the first node or the root, and then the integers and pointers
  /// that building it sets.
  std::vector<Path> paths;
  std::optional<Path> count;
  std::optional<Path> head;
  std::optional<Path> tail;

  std::optional<Path> capacity;
  /// The specification sets the capacity.
  bool isCapacityGiven = false;
  /// A test chooses how many unused slots there are.
  bool hasSpare = false;
  /// The function is to fill it.
  bool isOutput = false;
  Storage storage = Storage::Heap;

  /// Members of a node: the next or the left, the right, and the previous or the parent.
  std::optional<Path> onward;
  std::optional<Path> right;
  std::optional<Path> back;
  /// Whether a set or map must be met in ascending order.
  bool isOrdered = false;
  /// The names of a tree's generated functions.
  std::string inserter;
  std::string walker;
};

/// `conc(...)`: a text of several pieces.
struct Join {
  struct Piece {
    /// The text of a constant piece.
    std::optional<std::string> fixed;
    /// Any other's, as rbt_split takes it.
    char kind = 's';
  };
  std::vector<Piece> pieces;
  model::Place place;
  /// None for a line of a file, which is the site's object when it is read and is appended to the
  /// site's object when it is built.
  std::optional<Path> target;
  RecipePtr recipe = nullptr;
  Reader reader;
};

/// The user's own code in a refinement, as the tests of one function run it: a generated function
/// that is given the parameters which the code names, and is a method where the function is one.
struct UserCode {
  /// How an `observe` block gives its value.
  enum class Giving { Yields, ReturnsInCxx, Returns, Assigns };
  /// A variable that a `setup` sees as a plain C value, and the static that has it boxed.
  struct Supplied {
    const spec::Variable *variable = nullptr;
    std::string holder;
  };
  const spec::CodeBlock *block = nullptr;
  model::FunctionId function = 0;
  std::string name;
  /// The object, if it needs it, and then the parameters that it needs.
  std::vector<Path> roots;
  std::vector<Supplied> supplied;
  Giving giving = Giving::Yields;
  /// The program's constant macros that it names, and NULL.
  std::vector<std::string> macros;
};

/// `as ref(container.member)`. Before such pointers are built or read, the container's elements are
/// listed in a table, so a pointer that leads anywhere else is noticed and never followed.
struct ReferenceTable {
  /// The variable that has each element's value and address in turn.
  std::string name;
  Path container;
  /// None for a plain array or container.
  std::optional<Structure> structure;
  Path member;
  Reader value;
  /// The member, or the whole element.
  Path addressed;
  /// Whether the member is the very pointer.
  bool isShared = false;
};

/// The ways of placing a value.
namespace placed {

/// One object holds it, and Placement::plainRecipe builds that.
struct Directly {
  Reader reader;
};
struct InStructure {
  Structure structure;
  RecipePtr element = nullptr;
  Reader reader;
  /// Set when a pointer gets no more room than its elements take.
  RecipePtr exactBuffer = nullptr;
};
/// `40 ==> age`. It is never read.
struct Constant {
  RecipePtr recipe = nullptr;
  model::Value value;
};
/// A record whose fields each have a place.
struct ByFields {
  /// In the type's order, and in the order of building.
  std::vector<PlacementPtr> members;
  std::vector<PlacementPtr> built;
};
/// A test chooses an element by its index, so that every reference is valid.
struct Reference {
  std::string table;
  std::string container;
};
/// `inner` has references into these tables.
struct WithTables {
  PlacementPtr inner = nullptr;
  std::vector<ReferenceTable> tables;
};
/// A piece of each of the texts. `own` is null unless it also has a place of its own.
struct InText {
  PlacementPtr own = nullptr;
  std::vector<const Join *> joins;
  std::vector<std::size_t> pieces;
};
struct InFile {
  std::string name;
  PlacementPtr line = nullptr;
};
/// `observe` reads it. `built` sets it, or else `setups` do, from the static `holder`.
struct ByUserCode {
  const UserCode *observe = nullptr;
  PlacementPtr built = nullptr;
  std::vector<const UserCode *> setups;
  std::string holder;
};

/// Only the specification has it. It has a field where a test chooses how it starts.
struct Ghost {
  std::uint32_t slot = 0;
  const spec::Variable *variable = nullptr;
};

} // namespace placed

struct Placement {
  AbstractValue item;
  /// The value's own field comes last. Any before it are choices that the value leaves open, such
  /// as where a ring starts. There are none when nothing is chosen.
  std::vector<model::Field> fields;
  /// The objects that it takes up, the chief one first.
  std::vector<Path> paths;
  /// Those of others that must be built before it.
  std::vector<Path> prerequisites;
  /// Set when one recipe builds the first of `paths`, and that is all.
  RecipePtr plainRecipe = nullptr;
  /// Whether its length is known only from the test that built it.
  bool needsNotedLength = false;
  std::variant<placed::Directly, placed::InStructure, placed::Constant, placed::ByFields,
               placed::Reference, placed::WithTables, placed::InText, placed::InFile,
               placed::ByUserCode, placed::Ghost>
      how;
};

struct BoundVariable {
  const spec::Variable *variable = nullptr;
  /// Null for the `n` of `n = len(s)` where only the contract has it; `lengthOf` is then the `s`.
  PlacementPtr placement = nullptr;
  const spec::Variable *lengthOf = nullptr;

  /// What a test chooses for it: the placement's fields, but none for an output, a constant, or the
  /// length of another. With a `definition`, the one field is its distance from that.
  std::vector<model::Field> fields;
  /// The `E` of a conjunct `v = E` that chance would seldom meet.
  spec::ExprPtr definition;
  /// The elements behind an output's pointer.
  spec::ExprPtr room;
  /// The file of the global that it lies in, where only globals hold it.
  std::optional<model::SourceId> home;

  /// Whether it can be read before the call, and after it.
  bool hasInitial = true;
  bool hasFinal = true;
  bool mayChange = false;

  bool is(spec::VariableKind kind) const { return variable->kind == kind; }
  bool isGhost() const { return variable->start != nullptr; }
  const Path *chiefPath() const {
    return placement && !placement->paths.empty() ? &placement->paths.front() : nullptr;
  }
};

/// What is checked around one kind of call. Variables go by their positions in the binding.
struct Checks {
  /// A part of the call that the checks keep, by value or by its address.
  struct Operand {
    std::string name;
    model::TypeId type = 0;
    bool isByAddress = false;
    /// None for the object.
    std::optional<std::size_t> parameter;
  };
  /// The names of the generated struct and functions end so.
  std::string name;
  std::vector<std::size_t> variables;
  std::vector<spec::ExprPtr> invariants;
  /// The state to read between statements.
  std::vector<std::size_t> watched;
  /// The state that the process sets whatever it was.
  std::vector<std::size_t> initialised;
  std::vector<Operand> operands;
  std::optional<Operand> result;
};

/// A SOFL process's variables, each with the objects of the program that hold it.
struct Binding {
  /// A conjunct `v = E` of a scenario, which leaves a stub no choice about `v`, which is a
  /// scalar or a ghost.
  struct Outcome {
    std::size_t scenario = 0;
    std::size_t variable = 0;
    spec::ExprPtr value;
    /// For a ghost: what must hold, and must not, of the stub's other results.
    std::vector<spec::ExprPtr> when;
    std::vector<spec::ExprPtr> unless;
  };

  /// Inputs, the state that the function can have, and outputs, in the order of building.
  std::vector<BoundVariable> variables;
  /// `40 ==> age`, for a global or a member.
  std::vector<PlacementPtr> constants;
  /// The `setup`, `teardown` and `observe` blocks that apply to the function.
  std::vector<const UserCode *> blocks;
  /// Those over `variables`.
  std::vector<spec::ExprPtr> invariants;
  /// Parameters that the contract leaves out and that give the size of a buffer to fill.
  std::vector<Path> roomSizes;
  /// For a test's own call, what must hold before it is assumed, of all the state. For one that the
  /// program makes it is the caller's duty, and only the state that the process mentions is read,
  /// with what the invariants tie to it: the caller may be half way through changing the rest. One
  /// from inside the function's own module has no invariants.
  Checks own;
  Checks nested;
  std::vector<Outcome> outcomes;

  /// Null for a variable that it does not have.
  const BoundVariable *find(const spec::Variable &variable) const;
};

/// The static storage that an ACSL contract's `assigns` is checked against, besides what it names.
struct Frame {
  /// Of all of it for a test's own call, and of each variable for any other call, of which a test
  /// may make many.
  static const std::uint64_t mostBytes;
  static constexpr std::uint64_t mostBytesOfEach = 1 << 16;

  std::vector<model::GlobalId> globals;
  std::vector<model::FunctionId> ownersOfStaticLocals;
  /// The variables that are too large to copy for each call.
  std::vector<model::GlobalId> unwatched;
};

struct Contract {
  const spec::Process *process = nullptr;
  model::FunctionId function = 0;
  /// Whether the program's own calls of the function are sent through checks.
  bool hasMonitor = false;
  /// One of these is set, as the process is in SOFL or in ACSL.
  std::optional<Binding> binding;
  std::optional<Frame> frame;
};

/// How a test gives a pointer under an ACSL contract its elements.
struct Block : spec::Footprint {
  enum class Kind {
    /// One object.
    Single,
    /// A sequence whose length the contract fixes.
    Fixed,
    /// A sequence that gives `limit` its value.
    Measured,
    /// A sequence that is as long as the one that is Measured by its `limit`.
    Matched,
    /// A sequence that is cut or extended to `count` once the other inputs are there.
    Resized,
    /// A string, or a sequence with spare room where nothing says how long it is.
    Open,
    /// It points among the elements of `within`.
    Inside,
  };

  Kind kind = Kind::Single;
  model::PointerUse use;
  /// As C would write it, with [] for each element.
  std::string name;
  std::uint64_t elementBytes = 1;
  /// The contract allows null, or the code tests for it.
  bool isNullable = false;
  Storage storage = Storage::Test;
};

/// The type of a member, an element or a pointee, as one of Lvalue's steps reaches it.
model::TypeId afterStep(const model::Program &program, model::TypeId from, const std::string &step);
model::TypeId rootType(const model::Program &program, const model::Function &function,
                       const spec::Lvalue &object);

/// The arguments and globals of a test under an ACSL contract. They are built in three steps: each
/// object from its own field, then the sizes that depend on other inputs, then the pointers that
/// share memory.
struct MemoryInputs {
  struct Object {
    /// A parameter or a global.
    spec::Lvalue root;
    RecipePtr recipe = nullptr;
  };
  struct Overlap {
    std::size_t first = 0;
    std::size_t second = 0;
  };

  /// A pointer comes after those that lead to it.
  std::vector<Block> blocks;
  /// A field for each of these, one for all the overlaps, and one for each block that lies Inside.
  std::vector<Object> objects;
  /// The pairs of parameters whose elements may overlap.
  std::vector<Overlap> overlaps;

  const Block *behind(const spec::Lvalue &pointer) const;
  const Block *behindParameter(std::size_t position) const { return behind({position}); }
};

} // namespace rbt::plan
