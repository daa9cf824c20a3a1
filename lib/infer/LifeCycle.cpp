// Which functions of a C library make a struct, which change it, and which ends it.
#include "Memo.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/Names.h"

#include <llvm/ADT/StringRef.h>

namespace rbt::infer {
namespace {

using model::Making;
using model::Rank;
using model::TypeKind;

class LifeCycleFinder {
public:
  LifeCycleFinder(const Facts &facts, const model::Type &record)
      : facts(facts), record(record), ownership(ownershipOf(facts, record)) {}

  LifeCycle find() {
    std::set<model::FunctionId> candidates;
    for (const model::FunctionId id : usersOf(facts, record)) {
      const model::Function &function = facts.function(id);
      candidates.insert(id);
      for (const model::Parameter &parameter : function.parameters) {
        isEnclosed |= takes(parameter) && parameter.use.backwards;
        cycle.isFreed |= takes(parameter) && parameter.use.freed;
      }
      if (takesFirst(function) && function.parameters[0].use.castTo && function.isExternal)
        hiddenIn.push_back(&function);
    }
    if (!hiddenIn.empty())
      candidates.insert(usersOfVoid().begin(), usersOfVoid().end());
    cycle.isFragile =
        !record.isComplete || isEnclosed || holdsPointer(facts.program, record.unqualified);
    std::set<std::string> seen;
    std::erase_if(candidates, [&](model::FunctionId id) {
      const model::Function &function = facts.function(id);
      return function.kind != model::FunctionKind::Free || !isCallable(facts, id) ||
             function.inSystemHeader || function.definition == model::Definition::Missing ||
             facts.isStub(id) || !seen.insert(function.symbol).second;
    });
    const LifeCycle blank = cycle;
    for (const model::FunctionId id : candidates)
      if (!whyInternal(facts, id))
        consider(id);
    const bool isMade = !llvm::all_of(cycle.producers, std::mem_fn(&Producer::takesAnother));
    cycle.isOnlyMadeByLibrary =
        isMade && interfaceOf(facts).isLibrary && ownership.isReleased && cycle.destroyer;
    if (!isMade && !findLenders(candidates)) {
      cycle = blank;
      destroyerMerit = 0;
      for (const model::FunctionId id : candidates)
        consider(id);
    }
    return std::move(cycle);
  }

private:
  /// Void has no name.
  const std::vector<model::FunctionId> &usersOfVoid() const { return facts.memo().users[""]; }

  bool takes(const model::Parameter &parameter) const {
    return pointsTo(facts.program, typeInUse(parameter), record);
  }
  bool takesFirst(const model::Function &function) const {
    return !function.parameters.empty() && takes(function.parameters[0]);
  }

  void consider(model::FunctionId id) {
    const model::Function &function = facts.function(id);
    if (!takesFirst(function)) {
      if (llvm::none_of(function.parameters, [&](const auto &other) { return takes(other); }))
        considerProducer(id);
      else
        considerFiller(id);
      return;
    }
    considerGiver(id);
    const model::Parameter &handle = function.parameters[0];
    if (const auto starts = isEnclosed ? std::nullopt : initialises(facts, id)) {
      const bool isNamed = suggests(function.name, Meaning::Initialises);
      if (isNamed || !handle.object.set.empty() || !ownership.hasFullInitialiser)
        addProducer(id, *starts, Making::Initialises, 0);
      if (isNamed || cycle.isFragile)
        return;
    }
    if (const auto ends = endsObject(facts, id)) {
      considerDestroyer(id, *ends, handle.use.released ? 4 : 2);
      return;
    }
    if (releasesAllParts(facts, function) && facts.type(function.result).kind == TypeKind::Void &&
        !ownership.isReleased && !ownership.isAllocated)
      considerDestroyer(
          id, because(Rank::Code, function.place, "it frees all that {} owns", handle.name), 0);
    if (pointeeOf(facts, handle.type).isConst || function.isNoreturn)
      return;
    cycle.mutators.push_back({id, because(Rank::Code, function.place,
                                          "it takes {} first, and leaves it alive", handle.name)});
    cycle.isLinkedByLibrary |=
        hasBody(function) &&
        llvm::any_of(llvm::drop_begin(function.parameters),
                     [&](const auto &other) { return takes(other) && other.use.escapes; });
  }

  /// As find(document, path) does, which gives one of the document's nodes.
  bool findLenders(const std::set<model::FunctionId> &candidates) {
    if (!interfaceOf(facts).isLibrary || !cycle.isFragile || cycle.destroyer)
      return false;
    for (const model::FunctionId id : candidates) {
      const model::Function &function = facts.function(id);
      if (whyInternal(facts, id) || function.parameters.empty() || takesFirst(function) ||
          !pointsTo(facts.program, function.result, record))
        continue;
      const model::Type &owner = pointeeOf(facts, function.parameters[0].type);
      if (owner.kind != TypeKind::Record || owner.inSystemHeader)
        continue;
      addProducer(id,
                  because(Rank::Code, function.place,
                          "it gives a {} that belongs to the {} it takes", record.name, owner.name),
                  Making::Returns, std::nullopt);
      cycle.producers.back().isLent = cycle.isOnlyLent = true;
    }
    return cycle.isOnlyLent;
  }

  /// As read(stream, &token) does.
  void considerFiller(model::FunctionId id) {
    const model::Function &function = facts.function(id);
    for (const auto &[i, parameter] : llvm::enumerate(function.parameters))
      if (const model::ObjectUse &object = parameter.object;
          takes(parameter) && !parameter.use.castTo && record.isComplete && cycle.isFragile &&
          !isEnclosed && ownership.hasInitialiser && object.overwritten && !object.needsAll &&
          object.needed.empty() && !parameter.use.indexed)
        return addProducer(id,
                           because(Rank::Code, function.place,
                                   "it sets all of *{} and needs nothing of it", parameter.name),
                           Making::Initialises, i);
  }

  /// It gives a copy of the object that it takes, or a part of it.
  void considerGiver(model::FunctionId id) {
    const model::Function &function = facts.function(id);
    const model::Parameter &handle = function.parameters[0];
    if (!interfaceOf(facts).isLibrary || !pointsTo(facts.program, function.result, record) ||
        !hasBody(function) || handle.use.kept || handle.use.freed || handle.use.indexed ||
        llvm::any_of(llvm::drop_begin(function.parameters),
                     [&](const auto &other) { return takes(other); }))
      return;
    const model::PointerUse &result = function.returns.pointer;
    const bool isCopy = result.fresh && !result.borrowed && !result.escapes;
    if (!isCopy && (result.fresh || handle.use.written))
      return;
    addProducer(id,
                because(Rank::Code, function.place, "it gives a {} {}", record.name,
                        isCopy ? "that it has allocated" : "that belongs to the one it takes"),
                Making::Returns, std::nullopt);
    cycle.producers.back().takesAnother = true;
    cycle.producers.back().isLent = !isCopy;
  }

  /// Memory that the caller provides must not go to the function that frees the record itself.
  void considerDestroyer(model::FunctionId id, const model::Evidence &evidence, unsigned merit) {
    const model::Function &function = facts.function(id);
    merit += facts.type(function.result).kind != TypeKind::Pointer;
    // One that calls the other may have a count of references to mind.
    const bool wraps = merit == destroyerMerit && cycle.destroyer && function.isInline &&
                       llvm::is_contained(function.callees, cycle.destroyer->function);
    const bool isWrapped =
        cycle.destroyer && facts.function(cycle.destroyer->function).isInline &&
        llvm::is_contained(facts.function(cycle.destroyer->function).callees, id);
    if (function.parameters.size() == 1 && !isWrapped && (merit > destroyerMerit || wraps)) {
      cycle.destroyer = Role{id, evidence};
      destroyerMerit = merit;
    }
  }

  bool hasNothingToLend(const model::Function &function) const {
    return llvm::all_of(function.globals,
                        [&](model::GlobalId id) {
                          return facts.type(facts.program.globals[id].type).isConst;
                        }) &&
           !function.hasMutableStaticLocals &&
           llvm::all_of(function.parameters, [&](const model::Parameter &parameter) {
             const model::Type &type = facts.type(parameter.type);
             return isScalar(type) ||
                    (type.kind == TypeKind::Pointer && isScalar(facts.type(type.target)));
           });
  }

  void considerProducer(model::FunctionId id) {
    const model::Function &function = facts.function(id);
    const auto stored = llvm::find_if(function.parameters, [&](const model::Parameter &parameter) {
      const model::Type &type = facts.type(parameter.type);
      return type.kind == TypeKind::Pointer && isHandle(function, type.target);
    });
    const bool isReturned =
        isHandle(function, function.result) && !pointeeOf(facts, function.result).isConst;
    if (!isReturned && stored == function.parameters.end())
      return;
    const model::PointerUse &result = function.returns.pointer;
    const bool isFresh = isReturned ? result.fresh && !result.borrowed
                                    : stored->use.pointeeFresh && !stored->use.read;
    const bool needsList = takesVariableArguments(facts.program, function);
    const auto allocates = [&](model::FunctionId reached) {
      const model::Function &callee = facts.function(reached);
      return callee.returns.pointer.fresh ||
             (!hasBody(callee) && llvm::StringRef(callee.name).contains_insensitive("alloc"));
    };
    model::Evidence evidence;
    if (isFresh && !needsList)
      evidence =
          because(Rank::Code, function.place, "it allocates the {} that it gives", record.name);
    else if (suggests(function.name, Meaning::Creates))
      evidence = because(Rank::Name, function.place,
                         "it gives a {}, and its name says that it makes one", record.name);
    else if ((isEnclosed || !record.isComplete ||
              (cycle.isFragile && hasNothingToLend(function))) &&
             !needsList && mayDo(facts, id, Deed::Allocates, allocates))
      evidence =
          because(Rank::Convention, function.place,
                  "it allocates, and gives a {}, which a test should not make up", record.name);
    else
      return;
    addProducer(id, evidence, isReturned ? Making::Returns : Making::Stores,
                isReturned ? std::nullopt : std::optional(stored - function.parameters.begin()));
  }

  void addProducer(model::FunctionId id, const model::Evidence &evidence, Making making,
                   std::optional<std::size_t> parameter) {
    const model::Function &function = facts.function(id);
    model::TypeId type = parameter ? function.parameters[*parameter].type : function.result;
    while (facts.type(type).kind == TypeKind::Pointer)
      type = facts.type(type).target;
    for (const model::Function *user : hiddenIn)
      if (facts.type(type).kind == TypeKind::Void && user->source == function.source)
        type = facts.type(typeInUse(user->parameters[0])).target;
    cycle.producers.push_back({{id, evidence},
                               making,
                               parameter,
                               facts.type(type).unqualified,
                               failureOf(facts, function)});
  }

  /// A `void *` is the record if it is converted from one, or else if the functions that convert
  /// it to one have its typedef or the same prefix.
  bool isHandle(const model::Function &giver, model::TypeId id) const {
    if (!pointsToVoid(facts.program, id))
      return pointsTo(facts.program, id, record);
    const auto prefixOf = [](const model::Function &function) {
      return llvm::StringRef(function.name).split('_').first;
    };
    const std::optional<model::TypeId> made =
        id == giver.result ? giver.returns.pointer.castTo : std::nullopt;
    const std::string &alias = facts.type(id).alias;
    return llvm::any_of(hiddenIn, [&](const model::Function *user) {
      if (user->source != giver.source)
        return false;
      if (made)
        return pointsTo(facts.program, *made, record);
      return giver.returns.pointer.capacities.empty() &&
             facts.type(user->parameters[0].type).alias == alias &&
             (!alias.empty() || prefixOf(*user) == prefixOf(giver));
    });
  }

  const Facts &facts;
  const model::Type &record;
  const Ownership &ownership;
  /// It is a part of larger structs, so that only the library can make a whole one.
  bool isEnclosed = false;
  /// The functions that take it first, as a `void *`.
  std::vector<const model::Function *> hiddenIn;
  unsigned destroyerMerit = 0;
  LifeCycle cycle;
};

} // namespace

std::optional<model::FailureTest> failureOf(const Facts &facts, const model::Function &producer) {
  using enum model::FailureTest::Kind;
  const TypeKind kind = facts.type(producer.result).kind;
  const model::ResultUse &results = producer.returns;
  const std::optional<std::int64_t> success =
      results.usual != results.afterNull ? results.usual : std::nullopt;
  if (kind == TypeKind::Bool)
    return {{Equal, success == 0 && results.afterNull}};
  if (kind == TypeKind::Enum && success)
    return {{NotEqual, *success}};
  if (kind == TypeKind::Enum && results.afterNull)
    return {{Equal, *results.afterNull}};
  if (kind != TypeKind::Integer)
    return std::nullopt;
  if (success == 0 || (!success && results.afterNull > 0))
    return {{NotEqual, 0}};
  return {{success == 1 || results.afterNull == 0 ? LessEqual : Less, 0}};
}

const LifeCycle &lifeCycleOf(const Facts &facts, model::TypeId record) {
  const model::TypeId plain = facts.type(record).unqualified;
  const auto [known, isNew] = facts.memo().lifeCycles.try_emplace(plain);
  if (isNew)
    known->second = LifeCycleFinder(facts, facts.type(plain)).find();
  return known->second;
}

std::optional<model::TypeId> recordReadBy(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  if (function.parameters.size() != 2 || !function.parameters[0].use.written ||
      pointeeOf(facts, function.parameters[1].type).kind != TypeKind::Record)
    return std::nullopt;
  const model::TypeId record = pointeeOf(facts, function.parameters[1].type).unqualified;
  const bool fills = llvm::any_of(lifeCycleOf(facts, record).producers, [&](const Producer &one) {
    return one.making == Making::Initialises && one.parameter == 1 &&
           facts.function(one.function).symbol == function.symbol;
  });
  return fills ? std::optional(record) : std::nullopt;
}

std::optional<model::TypeId> hiddenType(const Facts &facts, model::TypeId pointer) {
  const std::vector<model::TypeId> &types = facts.memo().conversions[pointer];
  const bool agree = llvm::all_of(types, [&](model::TypeId type) {
    return pointsTo(facts.program, type, pointeeOf(facts, types.front()));
  });
  if (facts.type(pointer).alias.empty() || types.empty() || !agree)
    return std::nullopt;
  return types.back();
}

} // namespace rbt::infer
