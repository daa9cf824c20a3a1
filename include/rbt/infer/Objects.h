// The roles of functions in the life of an object: which make it, change it, show it and end it.
#pragma once

#include "rbt/infer/Facts.h"
#include "rbt/model/Making.h"

#include <optional>

namespace rbt::infer {

struct Role {
  model::FunctionId function = 0;
  model::Evidence evidence;
};

struct Producer : Role {
  model::Making making = model::Making::Returns;
  /// The one that takes the record or its address, unless it is returned.
  std::optional<std::size_t> parameter;
  /// The record as the producer's own file sees it.
  model::TypeId record = 0;
  std::optional<model::FailureTest> failure;
  /// What it gives stays a part of another object.
  bool isLent = false;
  /// It makes one out of another, so it cannot make the first.
  bool takesAnother = false;
};

/// Of a C struct, among the library's public functions that are no stubs, or all its external
/// ones if no public function makes it. Lists are in the order
/// of the Program.
struct LifeCycle {
  std::vector<Producer> producers;
  /// They take it first, and leave it alive.
  std::vector<Role> mutators;
  /// It takes nothing else.
  std::optional<Role> destroyer;
  /// It is opaque, a part of larger structs, or has pointers: a test must not make one up.
  bool isFragile = false;
  /// Some function frees it, so one that the caller provides must come from the heap.
  bool isFreed = false;
  /// Whether the library has the calls to build any list or tree of the record, so that a test need
  /// not guess what its members must agree on.
  bool isLinkedByLibrary = false;
  /// A library's public functions allocate and free it, so its users do not make one themselves.
  bool isOnlyMadeByLibrary = false;
  /// No public function makes or ends one: users get it as a part of another object.
  bool isOnlyLent = false;
};

/// None unless its result is a status.
std::optional<model::FailureTest> failureOf(const Facts &facts, const model::Function &producer);

const LifeCycle &lifeCycleOf(const Facts &facts, model::TypeId record);

/// For a function that takes the next record out of its handle, as read(stream, &token) does, that
/// record. Two with different records read one stream at different levels, and do not mix.
std::optional<model::TypeId> recordReadBy(const Facts &facts, model::FunctionId function);

/// What the functions that take this typedef of `void *` convert it to, if they agree.
std::optional<model::TypeId> hiddenType(const Facts &facts, model::TypeId pointer);

/// Whether the function sets up the record that its first parameter points to.
std::optional<model::Evidence> initialises(const Facts &facts, model::FunctionId function);
/// Whether the object that the function gives is a new one, which its caller owns.
std::optional<model::Evidence> givesFreshObject(const Facts &facts, model::FunctionId function);
/// Whether nothing may be done after it with its object, the handle that it takes first, or else
/// the state of its file.
std::optional<model::Evidence> endsObject(const Facts &facts, model::FunctionId function);
/// As in list.remove(node): an argument must be a part of the object, and a new one is not.
std::optional<model::Evidence> needsPartOfObject(const Facts &facts, model::FunctionId function);
/// Whether an object of the class that a method hands out may be the end of a range.
bool isIterator(const Facts &facts, model::TypeId type);

/// Whether an object of the class only points into another, as a node's handle does.
bool isView(const Facts &facts, model::TypeId type);
/// The public classes whose methods give such a view: those that own what it shows, and then
/// other views. Of each kind, the one with most such methods is first.
std::vector<model::TypeId> giversOfView(const Facts &facts, model::TypeId view);

/// The methods of a container that give iterators of one type.
struct Range {
  model::FunctionId begin = 0;
  model::FunctionId end = 0;
};
/// None unless the type is an iterator, and some public class has both methods.
std::optional<Range> rangeOf(const Facts &facts, model::TypeId iterator);

/// Those that a history can call on an object of the class, inherited ones too.
std::vector<model::FunctionId> publicMethodsOf(const Facts &facts, model::TypeId type);
/// The public methods that can change an object of the class.
std::vector<model::FunctionId> mutatorsOf(const Facts &facts, model::TypeId type);
/// The public methods that only give a member, its size or a comparison of it, and so cannot fail.
/// The member is one that `changer`, or a method that it calls, mentions.
std::vector<model::FunctionId> gettersAffectedBy(const Facts &facts, model::FunctionId changer);

} // namespace rbt::infer
