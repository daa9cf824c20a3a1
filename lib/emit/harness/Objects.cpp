// Recipes for objects whose state is private: they come from constructors and public calls.
#include "Catalogue.h"
#include "History.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

namespace rbt::emit {
namespace {

using model::FunctionKind;
using model::TypeKind;

/// What has its final address before its value is known, and is only ever reached by a pointer.
class CreatedRecipe : public Recipe {
public:
  using Recipe::Recipe;

  std::string create(Code &code, std::string_view hint, Datum datum, Storage storage) const final {
    if (datum.value())
      return createHere(code, hint, datum, storage);
    return code.callMaker(
        fmt::format("rbt_make_{}_as_{}_{}", shape, type, static_cast<int>(storage)), type, hint,
        [&](Code &inner) { return createHere(inner, "object", {}, storage); });
  }

protected:
  virtual std::string createHere(Code &code, std::string_view hint, Datum datum,
                                 Storage storage) const = 0;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return dereferenced(create(code, hint, datum, Storage::Test));
  }

  std::string definePointer(Code &code, std::string_view hint) const {
    std::string name = code.fresh(hint);
    code.line("{} = nullptr;", code.declarePointer(type, name));
    return name;
  }
};

class ConstructedRecipe : public CreatedRecipe {
public:
  /// With a `factory` the makers are its methods, and the shape is a record of it and the call.
  ConstructedRecipe(model::TypeId type, model::ShapeId shape, OwnCalls makers,
                    RecipePtr factory = nullptr)
      : CreatedRecipe(type, shape), makers(std::move(makers)), factory(std::move(factory)) {}

protected:
  std::string createHere(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    const std::string from = factory ? factory->defineLasting(code, "factory", datum.next()) : "";
    std::string pointer = definePointer(code, hint);
    chooseOne(
        code, makers, factory ? datum.next() : datum, [&](const OwnCall &maker, Datum values) {
          maker.write(code, from, values, [&](const std::vector<std::string> &arguments) {
            return make(code, maker.function, callExpression(code, asOwn(maker), from, arguments),
                        pointer, storage);
          });
        });
    return pointer;
  }

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if ((!datum.value() && makers.size() > 1) ||
        makers[0]->function.kind != FunctionKind::Constructor)
      return CreatedRecipe::defineFrom(code, hint, datum);
    std::string object;
    chooseOne(code, makers, datum, [&](const OwnCall &maker, Datum values) {
      object = maker.write(code, "", values, [&](const std::vector<std::string> &arguments) {
        return writeCall(code, asOwn(maker), "", arguments, hint);
      });
    });
    return object;
  }

private:
  /// A constructor may be an inherited one.
  model::Function asOwn(const OwnCall &maker) const {
    model::Function function = maker.function;
    if (function.kind == FunctionKind::Constructor)
      function.owner = type;
    return function;
  }

  std::string make(Code &code, const model::Function &maker, const std::string &call,
                   const std::string &pointer, Storage storage) const {
    const model::Type &result = code.type(maker.result);
    if (maker.kind == FunctionKind::Constructor || result.kind == TypeKind::Record) {
      code.line("{} = new {};", pointer,
                maker.kind == FunctionKind::Constructor ? call : "auto(" + call + ")");
      deleteLater(code, pointer, storage);
      return dereferenced(pointer);
    }
    const bool isLent =
        factory && !suggests(model::unqualifiedName(maker.name), infer::Meaning::Creates);
    if (storage == Storage::New &&
        (isLent || (result.kind != TypeKind::Pointer && !isStandard(result, "unique_ptr"))))
      throw Unsupported(fmt::format(
          "it would delete an object that {} still owns; test it through that object's owner",
          maker.name));
    const std::string address =
        code.type(result.target).isConst ? fmt::format("({})&", code.declarePointer(type)) : "&";
    if (isReference(result)) {
      code.line("{} = {}{};", pointer, address, call);
      return dereferenced(pointer);
    }
    // A pointer, a smart pointer or an optional, any of which may be empty.
    const std::string holder = code.fresh("made");
    code.line("auto *{} = new auto({});", holder, call);
    deleteLater(code, holder, storage);
    code.line("if (!*{})\nrbt_abandon();", holder);
    code.line("{} = {}**{};", pointer, address, holder);
    if (storage == Storage::New && isStandard(result, "unique_ptr"))
      code.line("{}->release();", holder);
    return dereferenced(holder);
  }

  OwnCalls makers;
  RecipePtr factory;
};

/// For a class that cannot be made itself: an object of one of the classes that implement it.
class DerivedRecipe : public CreatedRecipe {
public:
  struct Implementation {
    RecipePtr recipe;
    /// A file that defines the class, which the one that wants the object need not.
    model::SourceId source = 0;
  };

  DerivedRecipe(model::TypeId type, model::ShapeId shape, std::vector<Implementation> classes)
      : CreatedRecipe(type, shape), classes(std::move(classes)) {}

protected:
  std::string createHere(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    if (storage == Storage::New && !code.type(type).isPolymorphic)
      throw Unsupported(
          "it would delete an object of a derived class through its base; test the derived class");
    std::string pointer = definePointer(code, hint);
    datum.choose(code, classes.size(), [&](std::size_t index, Datum value) {
      const std::string made =
          code.pointerFromSource(classes[index].source, "make_object", [&](Code &there) {
            return fmt::format("({}){}", there.declarePointer(type),
                               classes[index].recipe->create(there, "derived", value, storage));
          });
      code.line("{} = {}{};", pointer,
                classes[index].source == code.source ? "" : "(" + code.declarePointer(type) + ")",
                made);
    });
    return pointer;
  }

private:
  std::vector<Implementation> classes;
};

class UsedObjectRecipe : public Recipe {
public:
  UsedObjectRecipe(model::ShapeId shape, RecipePtr made, History history)
      : Recipe(made->type, shape), made(std::move(made)), history(std::move(history)) {}

  std::string create(Code &code, std::string_view hint, Datum datum,
                     Storage storage) const override {
    std::string pointer = made->create(code, hint, datum.next(), storage);
    history.write(code, dereferenced(pointer), datum.next());
    return pointer;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::string object = made->define(code, hint, datum.next());
    history.write(code, object, datum.next());
    return object;
  }

private:
  RecipePtr made;
  History history;
};

/// An object that may call shared_from_this, so that a shared_ptr must own it.
class SharedRecipe : public Recipe {
public:
  explicit SharedRecipe(RecipePtr object)
      : Recipe(object->type, object->shape), object(std::move(object)) {}

  std::string create(Code &code, std::string_view hint, Datum datum,
                     Storage storage) const override {
    std::string pointer = object->create(code, hint, datum, Storage::New);
    if (storage == Storage::Test)
      code.line("rbt_delete_later(new std::shared_ptr<{}>({}));", code.declare(type), pointer);
    return pointer;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return dereferenced(create(code, hint, datum, Storage::Test));
  }

private:
  RecipePtr object;
};

bool gives(const Context &context, const model::Function &function, const model::Type &object) {
  const model::Type &result = context.type(function.result);
  if (isSmartPointer(result) || isStandard(result, "optional"))
    return isSameRecord(context.type(result.arguments[0]), object);
  const bool isIndirect =
      result.kind == TypeKind::Pointer || result.kind == TypeKind::LvalueReference;
  const model::Type &given = isIndirect ? context.type(result.target) : result;
  return isSameRecord(given, object) && (!given.isConst || function.kind == FunctionKind::Method);
}

/// The public ones of `functions` that make the type out of something else.
OwnCalls makersAmong(Context &context, const model::Type &type,
                     const std::vector<model::FunctionId> &functions, FunctionKind kind) {
  OwnCalls makers;
  for (const model::FunctionId id : functions) {
    const model::Function &function = context.function(id);
    const bool copies = llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
      return isSameRecord(context.type(valueType(context.program, parameter.type)), type);
    });
    if (function.kind != kind || !function.isPublic || copies || !context.stubs().isCallable(id) ||
        (kind != FunctionKind::Constructor && !gives(context, function, type)))
      continue;
    try {
      makers.push_back(context.catalogue().ownCall(id));
    } catch (const Unsupported &) {
      continue;
    }
  }
  return makers;
}

/// A free function, or a method of another class, that is named for making the object. Or null.
RecipePtr factoryRecipe(Context &context, model::TypeId id) {
  const model::Type &type = context.type(id);
  for (const auto &[index, function] : llvm::enumerate(context.program.functions)) {
    if (function.inSystemHeader || !function.isExternal || !gives(context, function, type) ||
        !suggests(model::unqualifiedName(function.name), infer::Meaning::Creates))
      continue;
    const OwnCalls maker =
        makersAmong(context, type, {static_cast<model::FunctionId>(index)}, function.kind);
    if (maker.empty())
      continue;
    if (function.kind != FunctionKind::Method)
      return std::make_shared<ConstructedRecipe>(id, maker[0]->shape, maker);
    const model::Type &owner = context.type(*function.owner);
    if (owner.isAbstract ||
        (!owner.isDefaultConstructible &&
         makersAmong(context, owner, owner.methods, FunctionKind::Constructor).empty()))
      continue;
    RecipePtr factory = constructedRecipe(context, *function.owner);
    const model::ShapeId shape = context.addRecord(
        {{"from", factory->shape}, {model::unqualifiedName(function.name), maker[0]->shape}});
    return std::make_shared<ConstructedRecipe>(id, shape, maker, std::move(factory));
  }
  return nullptr;
}

/// A part that a public method of another class hands out, after earlier calls. Or null.
RecipePtr partRecipe(Context &context, model::TypeId id) {
  const model::Type &type = context.type(id);
  // An iterator that is handed out may be the end, with which little can be done.
  if (llvm::StringRef(type.name).contains_insensitive("iterator"))
    return nullptr;
  for (const model::Function &function : context.program.functions) {
    if (function.kind != FunctionKind::Method || !function.isPublic || function.inSystemHeader ||
        !gives(context, function, type) || context.catalogue().isOpen(*function.owner) ||
        isSameRecord(context.type(*function.owner), type) ||
        !context.type(*function.owner).isPublic)
      continue;
    const OwnCalls makers =
        makersAmong(context, type, context.type(*function.owner).methods, FunctionKind::Method);
    if (makers.empty())
      continue;
    try {
      RecipePtr whole = recipeFor(context, *function.owner);
      const model::ShapeId shape =
          context.addRecord({{"from", whole->shape}, {"through", shapeOfOne(context, makers)}});
      return std::make_shared<ConstructedRecipe>(id, shape, makers, std::move(whole));
    } catch (const Unsupported &) {
      continue;
    }
  }
  return nullptr;
}

bool declaresConstructor(const Context &context, const model::Type &type) {
  return llvm::any_of(type.methods, [&](model::FunctionId method) {
    return context.function(method).kind == FunctionKind::Constructor;
  });
}

bool hidesDefaultConstructor(const Context &context, const model::Type &type) {
  return llvm::any_of(type.methods, [&](model::FunctionId id) {
    const model::Function &method = context.function(id);
    return method.kind == FunctionKind::Constructor && !method.isPublic &&
           method.parameters.empty();
  });
}

/// A class with no constructor of its own and none by default has those of its base.
OwnCalls constructorsOf(Context &context, const model::Type &type) {
  if (!type.isDefaultConstructible && type.bases.size() == 1 && !declaresConstructor(context, type))
    return constructorsOf(context, context.type(type.bases[0]));
  return makersAmong(context, type, type.methods, FunctionKind::Constructor);
}

bool derivesFrom(const Context &context, const model::Type &type, model::TypeId base) {
  return llvm::any_of(type.bases, [&](model::TypeId direct) {
    return isSameRecord(context.type(direct), context.type(base)) ||
           derivesFrom(context, context.type(direct), base);
  });
}

/// Null when no class that derives from it can be made.
RecipePtr implementationRecipe(Context &context, model::TypeId abstract) {
  std::vector<DerivedRecipe::Implementation> classes;
  std::vector<model::Field> alternatives;
  std::set<std::string> seen;
  for (const model::Type &type : context.program.types) {
    const auto defined = llvm::find_if(type.methods, [&](model::FunctionId method) {
      return context.function(method).definition == model::Definition::Instrumented;
    });
    if (type.isAbstract || defined == type.methods.end() || !derivesFrom(context, type, abstract) ||
        type.spelling.empty() || !seen.insert(type.name).second)
      continue;
    try {
      classes.push_back({recipeFor(context, *context.function(*defined).owner),
                         context.function(*defined).source});
      alternatives.push_back({type.name, classes.back().recipe->shape});
    } catch (const Unsupported &) {
      continue;
    }
  }
  if (classes.empty())
    return nullptr;
  return std::make_shared<DerivedRecipe>(abstract, context.addChoice(alternatives),
                                         std::move(classes));
}

} // namespace

RecipePtr constructedRecipe(Context &context, model::TypeId qualified) {
  const model::TypeId id = context.type(qualified).unqualified;
  const model::Type &type = context.type(id);
  if (type.isAbstract) {
    const RecipePtr implemented = implementationRecipe(context, id);
    return implemented ? implemented : mockRecipe(context, id);
  }
  OwnCalls makers = constructorsOf(context, type);
  if (sharesFromThis(context.program, type) &&
      (!makers.empty() || !declaresConstructor(context, type)))
    return std::make_shared<SharedRecipe>(
        makers.empty()
            ? blankRecipe(context, id)
            : std::make_shared<ConstructedRecipe>(id, shapeOfOne(context, makers), makers));
  if (makers.empty() && declaresConstructor(context, type))
    makers = makersAmong(context, type, type.methods, FunctionKind::StaticMethod);
  if (!makers.empty())
    return std::make_shared<ConstructedRecipe>(id, shapeOfOne(context, makers), makers);
  if (type.isDefaultConstructible && !hidesDefaultConstructor(context, type))
    return blankRecipe(context, id);
  if (context.catalogue().beginSeeking(id)) {
    const auto end = llvm::make_scope_exit([&] { context.catalogue().endSeeking(id); });
    for (const auto way : {factoryRecipe, implementationRecipe, partRecipe})
      if (RecipePtr recipe = way(context, id))
        return recipe;
  }
  throw Unsupported(fmt::format("{} has no public constructor or factory whose arguments can be "
                                "made; add one, or test a function that makes the object",
                                type.name));
}

RecipePtr objectRecipe(Context &context, model::TypeId type) {
  RecipePtr made = constructedRecipe(context, type);
  if (context.type(type).isAbstract)
    return made;
  History history(context, mutatorsOf(context, type), type);
  if (history.empty())
    return made;
  const model::ShapeId shape =
      context.addRecord({{"made with", made->shape}, {"then", history.shape}});
  return std::make_shared<UsedObjectRecipe>(shape, std::move(made), std::move(history));
}

} // namespace rbt::emit
