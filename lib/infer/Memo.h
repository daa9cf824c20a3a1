// What inference has worked out so far, and the indexes that keep it from searching the program.
#pragma once

#include "rbt/infer/Parameters.h"
#include "rbt/infer/State.h"
#include "rbt/model/TypeTraits.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::infer {

/// What a function may do, itself or through its callees.
enum class Deed {
  OpensFiles,
  UsesDescriptors,
  Formats,
  Allocates,
  RunsOutOfMemory,
  EndsObject,
  ChangesPointers
};

/// What the functions of one record release and allocate, by the names of its members.
struct Ownership {
  std::set<std::string> released;
  /// Every initialiser allocates these, so the record is of no use without them.
  std::set<std::string> essential;
  bool hasInitialiser = false;
  /// Some initialiser does more than clear it.
  bool hasFullInitialiser = false;
  /// The library frees the record itself, or allocates it.
  bool isReleased = false;
  bool isAllocated = false;
};

struct Interface {
  /// The code shows a difference between what is for users and what is not.
  bool isLibrary = false;
  std::set<std::string> publicHeaders;
  /// Those that declare as many functions as a library's does.
  std::set<std::string> largeHeaders;
  /// Those that have a whole library pasted into them, with its headers.
  std::set<model::SourceId> largeSources;
  std::map<model::FunctionId, model::Evidence> internal;
  /// The static functions of public headers.
  std::set<model::FunctionId> offeredInlines;
};

struct Facts::Memo {
  std::vector<std::vector<model::FunctionId>> callers;
  /// Of each global.
  std::vector<std::vector<model::FunctionId>> writers;
  /// By a record's name, the functions that take it, give it, or hide it in a `void *`.
  std::map<std::string, std::vector<model::FunctionId>> users;
  /// By a typedef of `void *`, what its functions convert it to.
  std::map<model::TypeId, std::vector<model::TypeId>> conversions;
  bool releases = false;

  std::optional<Interface> interface;
  std::map<Deed, std::vector<bool>> doers;
  std::map<model::FunctionId, std::vector<ParameterRole>> parameters;
  std::map<model::TypeId, LifeCycle> lifeCycles;
  std::map<model::TypeId, std::vector<model::FunctionId>> observers;
  std::map<std::string, Ownership> ownerships;
  /// By a function type, the static functions that have it.
  std::map<model::TypeId, std::vector<const model::Function *>> examples;
  std::optional<std::vector<bool>> publicGlobals;
  std::optional<bool> needsDescriptors;
  std::optional<bool> hasAllocator;
  std::map<model::FunctionId, bool> endsState;
  /// By some globals, and the functions with some static locals, what can change them.
  std::map<std::pair<std::vector<model::GlobalId>, std::vector<model::FunctionId>>,
           std::vector<model::FunctionId>>
      changers;
  std::map<model::GlobalId, std::vector<Role>> initialisers;
};

/// For each function, whether it can run one for which `does` holds.
std::vector<bool> callersOf(const Facts &facts, llvm::function_ref<bool(model::FunctionId)> does);
/// The same for one function. A deed must always come with the same `does`.
bool mayDo(const Facts &facts, model::FunctionId function, Deed deed,
           llvm::function_ref<bool(model::FunctionId)> does);

const Interface &interfaceOf(const Facts &facts);
const std::vector<model::FunctionId> &usersOf(const Facts &facts, const model::Type &record);

/// The pointer type that a function works with, where the parameter is a `void *`.
inline model::TypeId typeInUse(const model::Parameter &parameter) {
  return parameter.use.castTo.value_or(parameter.type);
}

inline const model::Type &pointeeOf(const Facts &facts, model::TypeId pointer) {
  return facts.type(facts.type(pointer).target);
}

inline bool hasBody(const model::Function &function) {
  return function.definition == model::Definition::Instrumented;
}

template <class... Parts>
model::Evidence because(model::Rank rank, const model::Place &place,
                        fmt::format_string<Parts...> reason, Parts &&...parts) {
  return {rank, fmt::format(reason, std::forward<Parts>(parts)...), place};
}

/// One for each parameter; empty for what is no buffer.
std::vector<Extent> extentsOf(const Facts &facts, const model::Function &function);

const Ownership &ownershipOf(const Facts &facts, const model::Type &record);
/// Whether the function releases every member of its first parameter that anything releases.
bool releasesAllParts(const Facts &facts, const model::Function &function);
/// As needsPartOfObject, of one parameter.
std::optional<model::Evidence> needsPart(const Facts &facts, model::FunctionId function,
                                         std::size_t parameter);
std::optional<model::Evidence> endsFileState(const Facts &facts, model::FunctionId function);

} // namespace rbt::infer
