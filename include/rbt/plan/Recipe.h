// How a value of a shape becomes an object of a C or C++ type, and what is seen of one afterwards.
#pragma once

#include "rbt/model/Evidence.h"
#include "rbt/model/Making.h"
#include "rbt/model/Program.h"
#include "rbt/model/Value.h"

#include <variant>

namespace rbt::plan {

struct Call;
struct Recipe;
struct RecordLayout;
struct Repetition;
struct Script;
using RecipePtr = const Recipe *;

/// Who releases the memory behind a pointer.
enum class Storage {
  Test,
  /// It comes from malloc, or from new in C++ code that never calls free, so the code may release
  /// it.
  Heap,
  /// It comes from new, for a smart pointer or a delete to release.
  New,
};

struct MemberRecipe {
  /// The field's name in the shape.
  std::string name;
  /// What follows the dot in code. Empty when the recipe fills in the object itself.
  std::string member;
  RecipePtr recipe = nullptr;
  bool isConst = false;
  /// For a buffer, the members that are given its length, its end, and the lengths of its elements.
  std::string lengthMember;
  std::string endMember;
  std::string elementLengthsMember;
  /// For a buffer, an earlier member that says how many elements it has at least.
  std::string roomMember;
  std::optional<model::Evidence> evidence;
};

/// What makes the members of a struct agree, once those that are inputs are set.
struct Agreement {
  enum class Kind {
    /// `member` is made less than `other`, or no greater.
    Below,
    AtMost,
    /// `member` is given the value of `other`.
    SameAs,
    /// `other`, of the node that `member` leads to, points to this one.
    PointsBack,
    /// `member` is given `value`, which is of `type`.
    IsTag,
    /// `member`, of `type`, starts a list whose nodes are linked by `other`. It has `count` nodes,
    /// and ends at `last`.
    HeadsList,
  };
  Kind kind = Kind::Below;
  std::string member;
  std::string other;
  model::TypeId type = 0;
  std::int64_t value = 0;
  std::string last;
  std::string count;
  model::Evidence evidence;
};

/// A call that brings an object into being.
struct Producer {
  const Call *call = nullptr;
  /// The next two are for a C handle.
  model::Making making = model::Making::Returns;
  std::optional<model::FailureTest> failure;
  /// The object stays its factory's.
  bool isLent = false;
  model::Evidence evidence;
  /// A C handle's record, as the file of the call sees it.
  model::TypeId record = 0;
};

/// The function that a C handle is given to when the test ends.
struct Destroyer {
  model::FunctionId function = 0;
  model::Evidence evidence;
};

/// The ways of holding a value.
namespace hold {

struct Scalar {};
/// A std::bitset of up to 64 bits.
struct Bits {};
/// A set, as the bits of an integer. Each element is a mask, or else the position of a bit.
struct Mask {
  bool hasPositions = false;
};
/// A void * that is only handed on: zeroed bytes that are no input.
struct Opaque {
  Storage storage = Storage::Test;
  std::uint32_t bytes = 0;
};
/// A T[N] or std::array. Elements past the sequence's end stay as they are.
struct Array {
  RecipePtr element = nullptr;
};
/// Any other model::Container but a map.
struct Container {
  RecipePtr element = nullptr;
};
/// The elements of its shape are records of a key and a value.
struct Map {
  RecipePtr key = nullptr;
  RecipePtr mapped = nullptr;
};
/// What is constructed from its parts in order: a pair, a tuple, a complex number, a duration.
struct Tuple {
  std::vector<RecipePtr> parts;
};
struct Variant {
  std::vector<RecipePtr> alternatives;
};
/// A std::atomic, which takes a value but cannot be moved.
struct Atomic {
  RecipePtr value = nullptr;
};
/// A std::reference_wrapper or a std::weak_ptr, of an object that lasts until the test ends.
struct Referring {
  RecipePtr object = nullptr;
};
/// A pointer to as many elements as the sequence has, and some zeroed ones. It is never null.
struct Buffer {
  RecipePtr element = nullptr;
  Storage storage = Storage::Test;
  std::uint32_t zeroesAfter = 0;
  /// Where each element is a buffer, the type of the integers that are to have their lengths.
  std::optional<model::TypeId> elementLength;
  /// Nothing in the program holds its length, so the test notes it for a contract.
  bool notesLength = false;
  /// Its name, if an ACSL contract is to see it.
  std::string viewedAs;
};
/// A raw or smart pointer to one object, with that object's shape.
struct Pointer {
  RecipePtr pointee = nullptr;
  Storage storage = Storage::Test;
  std::string viewedAs;
};
/// nil, or what `present` builds: a value of the pointer type itself, or std::optional's argument.
struct Optional {
  RecipePtr present = nullptr;
};
/// What one of the recipes builds. They have the same type.
struct Either {
  std::vector<RecipePtr> parts;
};
/// An object that starts zeroed or default-constructed, and then has these members set.
struct Struct {
  std::vector<MemberRecipe> members;
  std::vector<Agreement> agreements;
};
/// An aggregate with members that must have their values from the start, such as references.
struct Braced {
  /// A recipe for each such member, and null for the others, which `rest` then sets.
  std::vector<RecipePtr> given;
  RecipePtr rest = nullptr;
};
/// One of the members is set.
struct Union {
  std::vector<MemberRecipe> members;
};
/// A record that a harness fills by calling a function, which units share and which can call
/// itself.
struct Outlined {
  /// Null when the record proved unbuildable.
  RecipePtr whole = nullptr;
};
/// The input is the content of a file.
struct File {
  enum class Access { Stream, StreamInMemory, Descriptor, Path, StandardStream };
  Access access = Access::Stream;
};
/// A function pointer or std::function whose results are inputs.
struct Callback {
  std::string name;
  const Script *script = nullptr;
};
/// An object of an abstract class, whose pure virtual methods' results are inputs.
struct Mock {
  std::string name;
  std::vector<const Script *> methods;
};
/// An object of a class, from one of its producers.
struct Constructed {
  std::vector<Producer> producers;
  /// With one, the producers are its methods, and the shape is a record of it and the call.
  RecipePtr factory = nullptr;
  /// For an iterator: the factory's methods for its two ends, which must differ.
  std::vector<const Call *> range;
};
/// An object from one of several recipes, such as those of the classes that implement its own.
struct Derived {
  std::vector<RecipePtr> classes;
  /// For each, a file that defines it, which the one that wants the object need not.
  std::vector<model::SourceId> sources;
};
/// An object that has had calls since it was made.
struct Used {
  RecipePtr made = nullptr;
  const Repetition *history = nullptr;
};
/// An object that may call shared_from_this, so that a shared_ptr must own it.
struct SharedFromThis {
  RecipePtr object = nullptr;
};
/// An object of a C library: made by the library's own function, then used.
struct Handle {
  std::vector<Producer> producers;
  /// Of a record that the caller provides and a function initialises.
  Storage storage = Storage::Test;
  /// May be null.
  const Repetition *history = nullptr;
  /// None where the test hands the object over. One that is lent is not destroyed either.
  std::optional<Destroyer> destroyer;
};
/// The address of one of the program's own constants, or else of one of its peripherals.
struct Instance {
  std::vector<model::GlobalId> globals;
  std::vector<std::uint64_t> addresses;
};
/// A specification's value, laid out in the members of a record.
struct LaidOut {
  const RecordLayout *layout = nullptr;
  bool recurses = false;
};
/// An object of a class that has no default constructor, for `members` to fill: each member zeroed
/// or default-constructed or, where that would leave it unusable, by the simplest `constructed`.
struct Unconstructed {
  RecipePtr members = nullptr;
  RecipePtr constructed = nullptr;
};

} // namespace hold

struct Recipe {
  /// Without const.
  model::TypeId type = 0;
  model::ShapeId shape = 0;
  std::variant<hold::Scalar, hold::Bits, hold::Opaque, hold::Array, hold::Container, hold::Map,
               hold::Tuple, hold::Variant, hold::Atomic, hold::Referring, hold::Buffer,
               hold::Pointer, hold::Optional, hold::Struct, hold::Braced, hold::Union,
               hold::Outlined, hold::File, hold::Callback, hold::Mock, hold::Constructed,
               hold::Derived, hold::Used, hold::SharedFromThis, hold::Handle, hold::LaidOut,
               hold::Unconstructed, hold::Mask, hold::Instance, hold::Either>
      how;
};

/// What can be seen of an object after a call, and would be the same in the next run.
struct Observer {
  enum class Kind {
    Nothing,
    Scalar,
    /// What <=> gives.
    Ordering,
    /// An address differs from run to run, so only whether it is null is seen.
    Nullness,
    /// The kinds from here to Container have their element as their one part. Those behind a
    /// pointer, as many as the test gave it.
    Elements,
    /// Those behind a pointer, up to a NUL.
    String,
    /// The same for plain characters, with no part.
    Text,
    Array,
    Container,
    /// Its parts are members, by their names.
    Members,
    Tuple,
    Variant,
    /// A pointer or std::optional, and what it holds when it holds something.
    Nullable,
  };
  Kind kind = Kind::Nothing;
  model::TypeId type = 0;
  model::ShapeId shape = 0;
  std::vector<Observer> parts;
  /// As a part of another.
  std::string name;
  /// A test has no expectation of whether a pointer is null that it has itself given.
  bool isGiven = false;
};

} // namespace rbt::plan
