// The variables that a program keeps between calls, and the functions that work on them.
#include "Memo.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/Names.h"

#include <llvm/ADT/SetVector.h>

namespace rbt::infer {
namespace {

using model::Rank;
using model::TypeKind;

/// The counts that the program keeps of its own arrays, such as a stack's top, and those arrays.
std::set<model::GlobalId> bookkeepingOf(const Facts &facts) {
  const auto isPosition = [&](model::GlobalId id) {
    const model::Global &global = facts.program.globals[id];
    return facts.type(global.type).kind == TypeKind::Integer &&
           (global.number.measures || suggestsPosition(global.name));
  };
  const auto isStore = [&](model::GlobalId id) {
    const model::Type &type = facts.type(facts.program.globals[id].type);
    return (type.kind == TypeKind::Array || type.kind == TypeKind::Pointer) && !type.isConst &&
           !facts.program.globals[id].inSystemHeader;
  };
  std::set<model::GlobalId> kept;
  for (const model::Function &function : facts.program.functions)
    if (llvm::any_of(function.globals, isStore) &&
        llvm::any_of(function.writtenGlobals, isPosition))
      for (const model::GlobalId id : function.globals)
        if (isStore(id) || isPosition(id))
          kept.insert(id);
  return kept;
}

std::vector<bool> findPublicGlobals(const Facts &facts) {
  std::set<std::string> classes, writtenByOwner;
  for (const model::Type &type : facts.program.types) {
    if (!type.isAggregate)
      classes.insert(type.name);
    for (const model::FunctionId method : type.methods)
      for (const model::GlobalId written : facts.function(method).writtenGlobals)
        if (facts.program.globals[written].name.starts_with(type.name + "::"))
          writtenByOwner.insert(facts.program.globals[written].symbol);
  }
  const std::set<model::GlobalId> bookkeeping = bookkeepingOf(facts);
  const Interface &interface = interfaceOf(facts);
  std::set<std::string> offered;
  for (const model::Global &global : facts.program.globals)
    if (!interface.isLibrary || interface.publicHeaders.contains(global.place.file) ||
        global.definition == model::Definition::Missing || facts.program.sources.size() == 1)
      offered.insert(global.symbol);
  std::vector<bool> found;
  for (const auto &[id, global] : llvm::enumerate(facts.program.globals)) {
    bool isStaticMember = writtenByOwner.contains(global.symbol);
    for (std::size_t end = 0; (end = global.name.find("::", end + 1)) != std::string::npos;)
      isStaticMember |= classes.contains(global.name.substr(0, end));
    const model::Type &type = facts.type(global.type);
    found.push_back(global.isExternal && !global.inSystemHeader && !type.isConst &&
                    type.isAggregate && !isStaticMember && offered.contains(global.symbol) &&
                    (global.definition == model::Definition::Missing || !bookkeeping.contains(id)));
  }
  return found;
}

/// Whether a history can call it for itself, so that it need not call its callers.
bool standsAlone(const Facts &facts, model::FunctionId id) {
  return isPublicOperation(facts, id) &&
         llvm::all_of(facts.function(id).parameters, [&](const model::Parameter &parameter) {
           const model::Type &type = facts.type(parameter.type);
           return isScalar(type) ||
                  (type.kind == TypeKind::Pointer && isText(facts.type(type.target)));
         });
}

/// The public functions that run one of `parts` and leave the state alive, in the Program's order.
std::vector<model::FunctionId> operationsOver(const Facts &facts,
                                              const std::vector<model::FunctionId> &parts,
                                              llvm::function_ref<bool(model::FunctionId)> stopsAt) {
  llvm::SetVector<model::FunctionId> reached(parts.begin(), parts.end());
  std::vector<model::FunctionId> operations;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const model::FunctionId id = reached[i];
    if (!stopsAt(id))
      reached.insert(facts.memo().callers[id].begin(), facts.memo().callers[id].end());
    const auto [ends, isNew] = facts.memo().endsState.try_emplace(id);
    if (isNew)
      ends->second = endsFileState(facts, id).has_value();
    if (isPublicOperation(facts, id) && !ends->second)
      operations.push_back(id);
  }
  std::ranges::sort(operations);
  return operations;
}

bool hasPointer(const Facts &facts, model::GlobalId global) {
  return holdsPointer(facts.program, facts.program.globals[global].type);
}

/// A pointer that starts null, and that some code uses with no test.
bool mustBeSupplied(const Facts &facts, model::GlobalId id) {
  const model::Global &global = facts.program.globals[id];
  return facts.type(global.type).kind == TypeKind::Pointer && !global.startsSupplied &&
         !global.use.comparedWithNull && (global.use.read || global.use.written);
}

/// The fewer its parameters, the likelier that a set-up call is made rightly.
std::vector<model::FunctionId> simplestFirst(const Facts &facts,
                                             std::vector<model::FunctionId> operations) {
  std::ranges::sort(operations, {}, [&](model::FunctionId operation) {
    return std::pair(facts.function(operation).parameters.size(), operation);
  });
  return operations;
}

/// The likeliest comes first.
const std::vector<Role> &initialisersOf(const Facts &facts, model::GlobalId id) {
  const model::Global &global = facts.program.globals[id];
  const auto [known, isNew] = facts.memo().initialisers.try_emplace(id);
  std::vector<Role> &roles = known->second;
  if (!isNew || !hasPointer(facts, id) || global.startsSupplied)
    return roles;
  std::vector<model::FunctionId> suppliers = facts.memo().writers[id];
  for (const model::FunctionId operation : simplestFirst(
           facts, operationsOver(facts, suppliers, [](model::FunctionId) { return false; })))
    if (const model::Function &named = facts.function(operation);
        roles.size() < 2 && suggests(model::unqualifiedName(named.name), Meaning::Initialises))
      roles.push_back(
          {operation, because(Rank::Name, named.place,
                              "it sets a pointer in {}, and is named for that", global.name)});
  if (!mustBeSupplied(facts, id) || global.use.stepped)
    return roles;
  // What grows the memory as it goes needs nothing before it.
  std::erase_if(suppliers, [&](model::FunctionId supplier) {
    return !llvm::is_contained(facts.function(supplier).suppliedGlobals, id) ||
           llvm::is_contained(facts.function(supplier).releasedGlobals, id);
  });
  for (const model::FunctionId operation :
       simplestFirst(facts, operationsOver(facts, suppliers, [&](model::FunctionId part) {
                       return isPublicOperation(facts, part);
                     }))) {
    const Role seen{operation,
                    because(Rank::Code, facts.function(operation).place,
                            "it sets {}, which starts null and is used with no test", global.name)};
    if (const auto named = std::ranges::find(roles, operation, &Role::function);
        named != roles.end())
      *named = seen;
    else if (roles.size() < 2)
      roles.push_back(seen);
  }
  return roles;
}

/// The static local of a function far below is a buffer or a cache more often than it is state, and
/// earlier calls slow the search.
bool isNear(const Facts &facts, model::FunctionId caller, model::FunctionId callee,
            unsigned calls = 2) {
  return caller == callee ||
         (calls > 0 && llvm::any_of(facts.function(caller).callees, [&](model::FunctionId next) {
            return isNear(facts, next, callee, calls - 1);
          }));
}

/// In firmware, a struct with pointers is no input, and waits for the call that sets them.
bool isDriverHandle(const Facts &facts, model::GlobalId id) {
  const model::Global &global = facts.program.globals[id];
  return facts.program.sources[global.source].isBareMetal &&
         facts.type(global.type).kind == TypeKind::Record && hasPointer(facts, id);
}

/// In firmware, whether it may set a pointer to null that the initialiser has supplied.
bool undoes(const Facts &facts, model::FunctionId operation, model::FunctionId initialiser) {
  return facts.program.sources[facts.function(operation).source].isBareMetal &&
         llvm::any_of(facts.function(operation).clearedGlobals, [&](model::GlobalId global) {
           return std::ranges::count(initialisersOf(facts, global), initialiser, &Role::function) >
                  0;
         });
}

} // namespace

bool isPublicState(const Facts &facts, model::GlobalId global) {
  std::optional<std::vector<bool>> &known = facts.memo().publicGlobals;
  if (!known)
    known = findPublicGlobals(facts);
  return (*known)[global];
}

bool isPublicOperation(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  const bool needsNoObject = function.kind == model::FunctionKind::Free ||
                             function.kind == model::FunctionKind::StaticMethod;
  return needsNoObject && function.isExternal && function.isPublic && !function.isNoreturn &&
         hasBody(function) && function.name != "main" && !facts.isStub(id) &&
         !whyInternal(facts, id);
}

std::optional<model::Evidence> endsFileState(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  const auto changesPointer = [&](model::FunctionId part) {
    return !facts.function(part).releasedGlobals.empty() ||
           llvm::any_of(facts.function(part).writtenGlobals,
                        [&](model::GlobalId global) { return hasPointer(facts, global); });
  };
  const bool isNamed = function.parameters.empty() &&
                       suggests(model::unqualifiedName(function.name), Meaning::Destroys);
  for (const model::GlobalId global :
       isNamed ? function.writtenGlobals : std::vector<model::GlobalId>{})
    for (const model::FunctionId writer : facts.memo().writers[global])
      if (suggests(facts.function(writer).name, Meaning::Initialises) && changesPointer(writer))
        return because(Rank::Name, function.place,
                       "it undoes what {} sets, and its name says that it ends",
                       facts.function(writer).name);
  if (!mayDo(facts, id, Deed::ChangesPointers, changesPointer))
    return std::nullopt;
  std::set<model::GlobalId> lost, supplied;
  for (const model::FunctionId reached : facts.reachedFrom({id})) {
    const model::Function &part = facts.function(reached);
    for (const model::GlobalId global : part.writtenGlobals)
      if (hasPointer(facts, global))
        lost.insert(global);
    lost.insert(part.releasedGlobals.begin(), part.releasedGlobals.end());
    supplied.insert(part.suppliedGlobals.begin(), part.suppliedGlobals.end());
  }
  for (const model::GlobalId global : lost) {
    const model::Global &pointer = facts.program.globals[global];
    if (supplied.contains(global))
      continue;
    if (mustBeSupplied(facts, global) && !pointer.use.stepped)
      return because(Rank::Code, function.place,
                     "it frees or clears {}, which is used with no test", pointer.name);
    if (isNamed)
      return because(Rank::Name, function.place,
                     "it frees or clears {}, and its name says that it ends", pointer.name);
  }
  return std::nullopt;
}

PrivateState privateStateOf(const Facts &facts, model::FunctionId function) {
  std::set<model::GlobalId> variables;
  std::vector<model::FunctionId> ownersOfLocals;
  for (const model::FunctionId id : facts.reachedFrom({function})) {
    if (facts.isStub(id))
      continue;
    if (facts.function(id).hasMutableStaticLocals && isNear(facts, function, id))
      ownersOfLocals.push_back(id);
    for (const model::GlobalId global : facts.function(id).readGlobals)
      if ((!isPublicState(facts, global) || isDriverHandle(facts, global)) &&
          !facts.program.globals[global].inSystemHeader &&
          !facts.type(facts.program.globals[global].type).isConst)
        variables.insert(global);
  }
  const auto [changers, isNew] =
      facts.memo().changers.try_emplace({{variables.begin(), variables.end()}, ownersOfLocals});
  if (isNew) {
    std::vector<model::FunctionId> writers = ownersOfLocals;
    for (const model::GlobalId global : variables)
      llvm::append_range(writers, facts.memo().writers[global]);
    changers->second = operationsOver(facts, writers,
                                      [&](model::FunctionId id) { return standsAlone(facts, id); });
  }
  PrivateState state{changers->second};
  for (const model::GlobalId global : variables) {
    const std::vector<Role> &roles = initialisersOf(facts, global);
    if (roles.empty() || std::ranges::count(roles, function, &Role::function) > 0)
      continue;
    const auto isNeeded = [](const Role &role) { return role.evidence.rank == Rank::Code; };
    if (!state.initialiser || (isNeeded(roles.front()) && !isNeeded(*state.initialiser)))
      state.initialiser = roles.front();
  }
  if (state.initialiser)
    std::erase_if(state.mutators, [&](model::FunctionId mutator) {
      return mutator == state.initialiser->function ||
             undoes(facts, mutator, state.initialiser->function);
    });
  const bool mayChangeOwnState =
      !ownersOfLocals.empty() ||
      (isFirmwareCallback(facts, facts.function(function)) && !variables.empty());
  if (mayChangeOwnState && !facts.function(function).owner &&
      !llvm::is_contained(state.mutators, function))
    state.mutators.push_back(function);
  return state;
}

} // namespace rbt::infer
