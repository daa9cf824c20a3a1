// The variables that a program keeps between calls, and the functions that work on them.
#include "Memo.h"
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
           (global.number.measures ||
            llvm::any_of(
                std::array{Meaning::Length, Meaning::Capacity, Meaning::Cursor, Meaning::Index},
                [&](Meaning meaning) { return suggests(global.name, meaning); }));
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
  std::vector<bool> found;
  for (const auto &[id, global] : llvm::enumerate(facts.program.globals)) {
    bool isStaticMember = writtenByOwner.contains(global.symbol);
    for (std::size_t end = 0; (end = global.name.find("::", end + 1)) != std::string::npos;)
      isStaticMember |= classes.contains(global.name.substr(0, end));
    const model::Type &type = facts.type(global.type);
    found.push_back(global.isExternal && !global.inSystemHeader && !type.isConst &&
                    type.isAggregate && !isStaticMember &&
                    (global.definition == model::Definition::Missing || !bookkeeping.contains(id)));
  }
  return found;
}

/// The function and what it calls, short of the operations that a history can call for itself.
std::vector<model::FunctionId> privatePartsOf(const Facts &facts, model::FunctionId function) {
  const auto isSimple = [&](const model::Parameter &parameter) {
    const model::Type &type = facts.type(parameter.type);
    return isScalar(type) || (type.kind == TypeKind::Pointer && isText(facts.type(type.target)));
  };
  llvm::SetVector<model::FunctionId> parts;
  parts.insert(function);
  for (std::size_t i = 0; i < parts.size(); ++i)
    for (const model::FunctionId callee : facts.function(parts[i]).callees)
      if (!facts.isStub(parts[i]) && !(isPublicOperation(facts, callee) &&
                                       llvm::all_of(facts.function(callee).parameters, isSimple)))
        parts.insert(callee);
  return {parts.begin(), parts.end()};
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

std::optional<model::Evidence> initialisesGlobal(const Facts &facts,
                                                 const model::Function &operation,
                                                 const model::Function &part,
                                                 model::GlobalId global) {
  const std::string &name = facts.program.globals[global].name;
  if (mustBeSupplied(facts, global) && llvm::is_contained(part.suppliedGlobals, global) &&
      !llvm::is_contained(part.releasedGlobals, global) &&
      !facts.program.globals[global].use.stepped)
    return because(Rank::Code, part.place, "it sets {}, which starts null and is used with no test",
                   name);
  if (hasPointer(facts, global) && !facts.program.globals[global].startsSupplied &&
      suggests(model::unqualifiedName(operation.name), Meaning::Initialises))
    return because(Rank::Name, operation.place,
                   "it sets a pointer in {}, and its name says that it initialises", name);
  return std::nullopt;
}

void findStateUsers(const Facts &facts) {
  Facts::Memo &memo = facts.memo();
  if (std::exchange(memo.hasStateUsers, true))
    return;
  for (const auto &[id, operation] : llvm::enumerate(facts.program.functions)) {
    if (!isPublicOperation(facts, id) || endsFileState(facts, id))
      continue;
    for (const model::FunctionId part : privatePartsOf(facts, id)) {
      if (facts.function(part).hasMutableStaticLocals)
        memo.changersOfLocals[part].push_back(id);
      for (const model::GlobalId global : facts.function(part).writtenGlobals) {
        StateUsers &users = memo.usersOfGlobal[global];
        users.changers.push_back(id);
        if (auto evidence = initialisesGlobal(facts, operation, facts.function(part), global))
          users.initialisers.push_back({static_cast<model::FunctionId>(id), std::move(*evidence)});
      }
    }
  }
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
         hasBody(function) && function.name != "main" && !facts.isStub(id);
}

std::optional<model::Evidence> endsFileState(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  std::set<model::GlobalId> lost, supplied;
  for (const model::FunctionId part : privatePartsOf(facts, id)) {
    for (const model::GlobalId global : facts.function(part).writtenGlobals)
      if (hasPointer(facts, global))
        lost.insert(global);
    lost.insert(facts.function(part).releasedGlobals.begin(),
                facts.function(part).releasedGlobals.end());
    supplied.insert(facts.function(part).suppliedGlobals.begin(),
                    facts.function(part).suppliedGlobals.end());
  }
  for (const model::GlobalId global : lost) {
    const model::Global &pointer = facts.program.globals[global];
    if (supplied.contains(global))
      continue;
    if (mustBeSupplied(facts, global) && !pointer.use.stepped)
      return because(Rank::Code, function.place,
                     "it frees or clears {}, which is used with no test", pointer.name);
    if (function.parameters.empty() &&
        suggests(model::unqualifiedName(function.name), Meaning::Destroys))
      return because(Rank::Name, function.place,
                     "it frees or clears {}, and its name says that it ends", pointer.name);
  }
  return std::nullopt;
}

PrivateState privateStateOf(const Facts &facts, model::FunctionId function) {
  findStateUsers(facts);
  Facts::Memo &memo = facts.memo();
  PrivateState state;
  std::set<model::GlobalId> variables;
  bool hasLocals = false;
  for (const model::FunctionId id : facts.reachedFrom({function})) {
    if (facts.isStub(id))
      continue;
    if (facts.function(id).hasMutableStaticLocals && isNear(facts, function, id)) {
      llvm::append_range(state.mutators, memo.changersOfLocals[id]);
      hasLocals = true;
    }
    for (const model::GlobalId global : facts.function(id).readGlobals)
      if (!isPublicState(facts, global) && !facts.program.globals[global].inSystemHeader &&
          !facts.type(facts.program.globals[global].type).isConst)
        variables.insert(global);
  }
  const auto merit = [&](const Role &role) {
    return std::tuple(!suggests(facts.function(role.function).name, Meaning::Initialises),
                      role.evidence.rank, role.function);
  };
  for (const model::GlobalId global : variables) {
    const StateUsers &users = memo.usersOfGlobal[global];
    llvm::append_range(state.mutators, users.changers);
    for (const Role &role : users.initialisers)
      if (role.function != function &&
          (!state.initialiser || merit(role) < merit(*state.initialiser)))
        state.initialiser = role;
  }
  std::ranges::sort(state.mutators);
  state.mutators.erase(std::ranges::unique(state.mutators).begin(), state.mutators.end());
  if (state.initialiser)
    std::erase(state.mutators, state.initialiser->function);
  if (hasLocals && !facts.function(function).owner && !llvm::is_contained(state.mutators, function))
    state.mutators.push_back(function);
  return state;
}

} // namespace rbt::infer
