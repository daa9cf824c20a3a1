
#include "Objects.h"
#include "Iterators.h"
#include "Scripts.h"
#include "rbt/infer/Names.h"
#include "rbt/infer/Objects.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

namespace rbt::plan {
namespace {

using model::FunctionKind;
using model::TypeKind;
using Producers = std::vector<Producer>;

bool gives(const Planner &planner, const model::Function &function, const model::Type &object) {
  const model::Type &result = planner.type(function.result);
  if (isSmartPointer(result) || isStandard(result, "optional"))
    return isSameRecord(planner.type(result.arguments[0]), object);
  const bool isIndirect =
      result.kind == TypeKind::Pointer || result.kind == TypeKind::LvalueReference;
  const model::Type &given = isIndirect ? planner.type(result.target) : result;
  return isSameRecord(given, object) && (!given.isConst || function.kind == FunctionKind::Method);
}

/// As end() does, which points past the last element.
bool givesNoObject(const model::Function &function) {
  return function.kind == FunctionKind::Method &&
         llvm::is_contained({"end", "cend", "rend", "crend"},
                            model::unqualifiedName(function.name));
}

/// The public ones of `functions` that make the type out of something else.
Producers makersAmong(Planner &planner, const model::Type &type,
                      const std::vector<model::FunctionId> &functions, FunctionKind kind) {
  Producers makers;
  for (const model::FunctionId id : functions) {
    const model::Function &function = planner.function(id);
    const bool copies = llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
      return isSameRecord(planner.type(valueType(planner.program, parameter.type)), type);
    });
    if (function.kind != kind || !function.isPublic || copies || givesNoObject(function) ||
        (function.definition == model::Definition::Missing && !planner.facts.isStub(id)) ||
        (kind != FunctionKind::Constructor && !gives(planner, function, type)))
      continue;
    try {
      const auto fresh = infer::givesFreshObject(planner.facts, id);
      const model::Evidence declared{model::Rank::Code,
                                     kind == FunctionKind::Constructor
                                         ? "it is a public constructor"
                                         : "it is public, and gives one",
                                     function.place};
      makers.push_back(
          {.call = planner.setUpCall(id),
           .isLent = kind == FunctionKind::Method && !fresh,
           .evidence = kind == FunctionKind::Constructor ? declared : fresh.value_or(declared)});
    } catch (const Unsupported &) {
      continue;
    }
  }
  return makers;
}

RecipePtr producedRecipe(Planner &planner, model::TypeId id, const Producers &makers) {
  return planner.addRecipe(id, planner.shapeOfOne(makers), hold::Constructed{makers});
}

/// A cursor or a snapshot, which tells little of an owner that has had no earlier calls.
bool givesView(const Planner &planner, const model::Function &function) {
  return function.kind == FunctionKind::Method &&
         planner.type(function.result).kind == model::TypeKind::Record &&
         !infer::suggests(model::unqualifiedName(function.name), infer::Meaning::Creates);
}

bool hidesDestructor(const Planner &planner, const model::Type &type) {
  return llvm::any_of(type.methods, [&](model::FunctionId id) {
    return planner.function(id).kind == FunctionKind::Destructor && !planner.function(id).isPublic;
  });
}

/// What the public methods of `owner` make or hand out, after earlier calls. Or null.
RecipePtr partOfRecipe(Planner &planner, model::TypeId id, model::TypeId owner) {
  const Producers makers =
      makersAmong(planner, planner.type(id), infer::publicMethodsOf(planner.facts, owner),
                  FunctionKind::Method);
  if (makers.empty())
    return nullptr;
  try {
    RecipePtr whole = planner.recipeFor(owner);
    const model::ShapeId shape =
        planner.addRecord({{"from", whole->shape}, {model::giverName, planner.shapeOfOne(makers)}});
    return planner.addRecipe(id, shape, hold::Constructed{makers, whole});
  } catch (const Unsupported &) {
    return nullptr;
  }
}

/// A free function, or a method of another class, that makes a new object. Or null.
template <bool TakesViews> RecipePtr factoryRecipe(Planner &planner, model::TypeId id) {
  const model::Type &type = planner.type(id);
  for (const auto &[index, function] : llvm::enumerate(planner.program.functions)) {
    if (function.inSystemHeader || !function.isExternal || !gives(planner, function, type) ||
        !infer::givesFreshObject(planner.facts, index) ||
        givesView(planner, function) != TakesViews)
      continue;
    const Producers maker =
        makersAmong(planner, type, {static_cast<model::FunctionId>(index)}, function.kind);
    if (maker.empty())
      continue;
    if (function.kind != FunctionKind::Method)
      return producedRecipe(planner, id, maker);
    const model::Type &owner = planner.type(*function.owner);
    if (owner.isAbstract ||
        (!owner.isDefaultConstructible &&
         makersAmong(planner, owner, owner.methods, FunctionKind::Constructor).empty()))
      continue;
    // What its owner keeps and deletes has its neighbours there.
    if (!TakesViews && hidesDestructor(planner, type) && !planner.isOpen(*function.owner) &&
        !planner.isInSetUp())
      if (RecipePtr part = partOfRecipe(planner, id, *function.owner))
        return part;
    RecipePtr factory = constructedRecipe(planner, *function.owner);
    const model::ShapeId shape = planner.addRecord(
        {{"from", factory->shape}, {model::unqualifiedName(function.name), maker[0].call->shape}});
    return planner.addRecipe(id, shape, hold::Constructed{maker, factory});
  }
  return nullptr;
}

/// A part that a public method of another class hands out, after earlier calls. Or null.
RecipePtr partRecipe(Planner &planner, model::TypeId id) {
  const model::Type &type = planner.type(id);
  // An iterator that is handed out may be the end, with which little can be done.
  if (infer::isIterator(planner.facts, id))
    return nullptr;
  for (const model::Function &function : planner.program.functions) {
    if (function.kind != FunctionKind::Method || !function.isPublic || function.inSystemHeader ||
        !gives(planner, function, type) || planner.isOpen(*function.owner) ||
        isSameRecord(planner.type(*function.owner), type) ||
        !planner.type(*function.owner).isPublic)
      continue;
    if (RecipePtr part = partOfRecipe(planner, id, *function.owner))
      return part;
  }
  return nullptr;
}

/// What a view's constructors make points nowhere, so it may also come from an object that it
/// shows. Null when no class gives one.
RecipePtr viewRecipe(Planner &planner, model::TypeId id, Producers makers) {
  const std::vector<model::TypeId> owners = infer::giversOfView(planner.facts, id);
  std::erase_if(makers, [&](const Producer &maker) {
    return llvm::any_of(planner.function(maker.call->function).parameters, [&](const auto &each) {
      const model::Type &taken = planner.type(each.type);
      return taken.kind == TypeKind::Pointer && planner.type(taken.target).kind == TypeKind::Record;
    });
  });
  if (owners.empty() || makers.empty())
    return nullptr;
  const RecipePtr empty = producedRecipe(planner, id, makers);
  if (planner.isInSetUp() || !planner.sought.insert(id).second)
    return empty;
  const auto end = llvm::make_scope_exit([&] { planner.sought.erase(id); });
  const model::SourceId source = planner.function(makers[0].call->function).source;
  for (const model::TypeId owner : owners)
    if (RecipePtr part = planner.isOpen(owner) ? nullptr : partOfRecipe(planner, id, owner))
      return planner.addRecipe(
          id, planner.addChoice({{model::constructedName, empty->shape}, {"given", part->shape}}),
          hold::Derived{{empty, part}, {source, source}});
  return empty;
}

bool declaresConstructor(const Planner &planner, const model::Type &type) {
  return llvm::any_of(type.methods, [&](model::FunctionId method) {
    return planner.function(method).kind == FunctionKind::Constructor;
  });
}

bool hidesDefaultConstructor(const Planner &planner, const model::Type &type) {
  return llvm::any_of(type.methods, [&](model::FunctionId id) {
    const model::Function &method = planner.function(id);
    return method.kind == FunctionKind::Constructor && !method.isPublic &&
           method.parameters.empty();
  });
}

/// A class with no constructor of its own and none by default has those of its base.
Producers constructorsOf(Planner &planner, const model::Type &type) {
  if (!type.isDefaultConstructible && type.bases.size() == 1 && !declaresConstructor(planner, type))
    return constructorsOf(planner, planner.type(type.bases[0]));
  return makersAmong(planner, type, type.methods, FunctionKind::Constructor);
}

/// Null when no class that derives from it can be made.
RecipePtr implementationRecipe(Planner &planner, model::TypeId abstract) {
  hold::Derived derived;
  std::vector<model::Field> alternatives;
  std::set<std::string> seen;
  for (const model::Type &type : planner.program.types) {
    const auto defined = llvm::find_if(type.methods, [&](model::FunctionId method) {
      return planner.function(method).definition == model::Definition::Instrumented;
    });
    if (type.isAbstract || defined == type.methods.end() ||
        !derivesFrom(planner.program, type, abstract) || type.spelling.empty() ||
        !seen.insert(type.name).second)
      continue;
    try {
      derived.classes.push_back(planner.recipeFor(*planner.function(*defined).owner));
      derived.sources.push_back(planner.function(*defined).source);
      alternatives.push_back({type.name, derived.classes.back()->shape});
    } catch (const Unsupported &) {
      continue;
    }
  }
  return alternatives.empty()
             ? nullptr
             : planner.addRecipe(abstract, planner.addChoice(alternatives), std::move(derived));
}

} // namespace

RecipePtr constructedRecipe(Planner &planner, model::TypeId qualified) {
  const model::TypeId id = planner.type(qualified).unqualified;
  const model::Type &type = planner.type(id);
  if (type.isAbstract) {
    const RecipePtr implemented = implementationRecipe(planner, id);
    return implemented ? implemented : mockRecipe(planner, id);
  }
  Producers makers = constructorsOf(planner, type);
  if (sharesFromThis(planner.program, type) &&
      (!makers.empty() || !declaresConstructor(planner, type))) {
    const RecipePtr object =
        makers.empty() ? blankRecipe(planner, id) : producedRecipe(planner, id, makers);
    return planner.addRecipe(id, object->shape, hold::SharedFromThis{object});
  }
  const auto isDefault = [&](const Producer &maker) {
    return planner.function(maker.call->function).parameters.empty();
  };
  if (infer::isIterator(planner.facts, id) && holdsPointer(planner.program, id) &&
      !makers.empty() && llvm::all_of(makers, isDefault) && !planner.isInSequence)
    throw Unsupported(fmt::format("no begin() gives a {}, and a new one points nowhere; test it "
                                  "through a function that makes one",
                                  type.name));
  if (RecipePtr view = infer::isView(planner.facts, id) ? viewRecipe(planner, id, makers) : nullptr)
    return view;
  if (makers.empty() && declaresConstructor(planner, type))
    makers = makersAmong(planner, type, type.methods, FunctionKind::StaticMethod);
  if (!makers.empty())
    return producedRecipe(planner, id, makers);
  if (type.isDefaultConstructible && !hidesDefaultConstructor(planner, type))
    return blankRecipe(planner, id);
  if (planner.sought.insert(id).second) {
    const auto end = llvm::make_scope_exit([&] { planner.sought.erase(id); });
    for (const auto way :
         {factoryRecipe<false>, implementationRecipe, partRecipe, factoryRecipe<true>})
      if (RecipePtr recipe = way(planner, id))
        return recipe;
  }
  throw Unsupported(fmt::format("{} has no public constructor or factory whose arguments can be "
                                "made; add one, or test a function that makes the object",
                                type.name));
}

RecipePtr objectRecipe(Planner &planner, model::TypeId type) {
  if (const RecipePtr iterator = iteratorRecipe(planner, type, RangeEnd::Begin))
    return iterator;
  const RecipePtr made = constructedRecipe(planner, type);
  const Repetition *history = planner.type(type).isAbstract
                                  ? nullptr
                                  : planner.history(infer::mutatorsOf(planner.facts, type), type);
  if (!history)
    return made;
  return planner.addRecipe(
      made->type,
      planner.addRecord({{model::producerName, made->shape}, {model::historyName, history->shape}}),
      hold::Used{made, history});
}

} // namespace rbt::plan
