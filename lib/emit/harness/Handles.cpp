// Recipes for the objects of C libraries: made by the library's own function, then used.
#include "Catalogue.h"
#include "History.h"
#include "RecordFunctions.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace rbt::emit {
namespace {

class HandleRecipe : public Recipe {
public:
  struct Library {
    model::SourceId source = 0;
    /// The record as that source sees it.
    model::TypeId record = 0;
    /// Of a record that the caller provides and a function initialises.
    Storage storage = Storage::Test;
    OwnCalls makers;
    std::map<const OwnCall *, Making> makings;
    std::map<const OwnCall *, std::string> failureTests;
  };

  /// `history` runs in the library's file, and then `nearby` in the file that wants the handle.
  HandleRecipe(model::TypeId type, model::ShapeId shape, Library library, History history,
               History nearby)
      : Recipe(type, shape), library(std::move(library)), history(std::move(history)),
        nearby(std::move(nearby)) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if (datum.value())
      return makeInLibrary(code, hint, datum);
    return code.callMaker(fmt::format("rbt_make_{}", shape), code.type(type).target, hint,
                          [&](Code &inner) { return makeInLibrary(inner, "handle", {}); });
  }

private:
  std::string makeInLibrary(Code &code, std::string_view hint, Datum datum) const {
    std::string made =
        code.pointerFromSource(library.source, "make_" + std::string(hint),
                               [&](Code &there) { return make(there, hint, datum); });
    if (library.source == code.source)
      return made;
    std::string name = code.fresh(hint);
    const model::TypeId record = code.type(code.type(type).target).unqualified;
    code.line("{} = ({}){};", code.declarePointer(record, name), code.declarePointer(record), made);
    if (!nearby.empty()) {
      const model::Value *value = datum.value();
      nearby.write(code, dereferenced(name), value ? Datum(value->items.back()) : Datum());
    }
    return name;
  }

  std::string make(Code &code, std::string_view hint, Datum datum) const {
    const bool choosesAtRunTime = !datum.value() && library.makers.size() > 1;
    std::string handle = choosesAtRunTime ? defineNull(code, hint) : "";
    chooseOne(code, library.makers, datum.next(), [&](const OwnCall &maker, Datum values) {
      std::string made = call(code, maker, hint, values);
      if (choosesAtRunTime)
        code.line("{} = {};", handle, made);
      else
        handle = std::move(made);
    });
    if (!code.exporting())
      code.line("if (!{})\nrbt_abandon();", handle);
    if (!history.empty())
      history.write(code, dereferenced(handle), datum.next());
    return handle;
  }

  std::string defineNull(Code &code, std::string_view hint) const {
    std::string name = code.fresh(hint);
    code.line("{} = {};", code.declarePointer(library.record, name), code.null());
    return name;
  }

  /// Gives the variable of the new handle.
  std::string call(Code &code, const OwnCall &maker, std::string_view hint, Datum values) const {
    const Making making = library.makings.at(&maker);
    if (making == Making::Returns) {
      const bool isHidden = pointsToVoid(code.files.program, maker.function.result);
      std::string made =
          maker.write(code, "", values, [&](const std::vector<std::string> &arguments) {
            return writeCall(code, maker.function, "", arguments, isHidden ? "made" : hint);
          });
      if (!isHidden)
        return made;
      std::string handle = code.fresh(hint);
      code.line("{} = ({}){};", code.declarePointer(library.record, handle),
                code.declarePointer(library.record), made);
      return handle;
    }
    std::string handle = making == Making::Stores
                             ? defineNull(code, hint)
                             : allocate(code, library.record, hint, "", library.storage);
    const std::string argument = making == Making::Initialises ? handle : "&" + handle;
    const auto hidden =
        llvm::find_if(maker.function.parameters, [&](const model::Parameter &parameter) {
          const model::Type &outer = code.type(parameter.type);
          return making == Making::Stores && outer.kind == model::TypeKind::Pointer &&
                 pointsToVoid(code.files.program, outer.target);
        });
    maker.write(code,
                hidden == maker.function.parameters.end() ? argument
                                                          : code.cast(hidden->type, argument),
                values, [&](const std::vector<std::string> &arguments) {
                  std::string result = writeCall(code, maker.function, "", arguments, "status");
                  if (const std::string &failed = library.failureTests.at(&maker);
                      !code.exporting() && !failed.empty())
                    code.line("if ((long){} {})\nrbt_abandon();", result, failed);
                  return result;
                });
    return handle;
  }

  Library library;
  History history;
  History nearby;
};

class ReleasedRecipe : public Recipe {
public:
  ReleasedRecipe(RecipePtr handle, const model::Function &destroyer)
      : Recipe(handle->type, handle->shape), handle(std::move(handle)), destroyer(destroyer) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::string name = handle->define(code, hint, datum);
    const std::string release = code.pointerFromSource(destroyer.source, "find_" + destroyer.name,
                                                       [&](Code &) { return destroyer.spelling; });
    code.line("RBT_AT_END({}, {});", release, name);
    return name;
  }

private:
  RecipePtr handle;
  const model::Function &destroyer;
};

/// The record as the maker's own file sees it.
model::TypeId recordMadeBy(const Context &context, const RecordFunctions &functions,
                           const Maker &maker) {
  const model::Function &function = context.function(maker.function);
  model::TypeId type =
      maker.parameter ? function.parameters[*maker.parameter].type : function.result;
  while (context.type(type).kind == model::TypeKind::Pointer)
    type = context.type(type).target;
  if (context.type(type).kind == model::TypeKind::Void)
    for (const model::Function &user : context.program.functions)
      if (user.source == function.source && !user.parameters.empty() &&
          functions.takes(user.parameters[0]))
        type = context.type(typeInUse(user.parameters[0])).target;
  return context.type(type).unqualified;
}

/// The file that has this very type for a parameter. Each file has types of its own.
std::optional<model::SourceId> fileThatTakes(const Context &context, model::TypeId pointer) {
  for (const model::Function &function : context.program.functions)
    for (const model::Parameter &parameter : function.parameters)
      if (context.type(parameter.type).unqualified == pointer)
        return function.source;
  return std::nullopt;
}

bool isLibraryOperation(const Context &context, model::FunctionId id) {
  const model::Function &function = context.function(id);
  return function.kind == model::FunctionKind::Free && function.isExternal &&
         !function.inSystemHeader && function.definition != model::Definition::Missing &&
         !context.stubs().replaces(id);
}

} // namespace

RecipePtr handleRecipe(Context &context, model::TypeId pointer, HandleAge age) {
  const bool withHistory = age == HandleAge::Used;
  const model::Type &record = context.type(context.type(pointer).target);
  const bool isNode = llvm::any_of(record.members, [&](const model::Member &member) {
    return pointsTo(context.program, member.type, record);
  });
  if (record.kind != model::TypeKind::Record || record.inSystemHeader || !record.isAggregate)
    return nullptr;
  const RecordFunctions functions(context, record);
  if (isNode && !functions.isLinkedByLibrary())
    return nullptr;
  const bool isFragile = !record.isComplete || functions.isEnclosed ||
                         holdsPointer(context.program, record.unqualified);
  std::vector<Maker> makers;
  std::map<model::SourceId, std::vector<model::FunctionId>> mutators;
  for (model::FunctionId id = 0; id < context.program.functions.size(); ++id) {
    if (!isLibraryOperation(context, id))
      continue;
    const std::optional<Maker> maker = functions.asMaker(id);
    if (maker && (maker->making != Making::Initialises || isFragile || !withHistory))
      makers.push_back(*maker);
    else if (!maker && withHistory && functions.mutates(context.function(id)))
      mutators[context.function(id).source].push_back(id);
  }
  // The record's home is the file that does most with it.
  std::ranges::sort(makers, std::greater(), [&](const Maker &maker) {
    return std::pair(mutators[context.function(maker.function).source].size(), ~maker.function);
  });

  HandleRecipe::Library library{.storage = functions.isFreed ? Storage::Heap : Storage::Test};
  std::optional<std::string> obstacle;
  for (const Maker &maker : makers) {
    const model::Function &function = context.function(maker.function);
    if (!library.makers.empty() && function.source != library.source)
      continue;
    try {
      library.makers.push_back(context.catalogue().ownCall(maker.function, maker.parameter));
    } catch (const Unsupported &reason) {
      obstacle = reason.what();
      continue;
    }
    library.makings[library.makers.back().get()] = maker.making;
    library.failureTests[library.makers.back().get()] = failureTestOf(context, function);
    library.source = function.source;
    library.record = recordMadeBy(context, functions, maker);
  }
  if (library.makers.empty() && obstacle && isFragile)
    throw Unsupported(*obstacle);
  if (library.makers.empty() || (withHistory && mutators[library.source].empty() && !isFragile))
    return nullptr;

  History history(context, mutators[library.source], library.record);
  const model::SourceId user = fileThatTakes(context, pointer).value_or(library.source);
  History nearby(context,
                 user == library.source ? std::vector<model::FunctionId>{} : mutators[user],
                 record.unqualified);
  std::vector<model::Field> fields{{"made with", shapeOfOne(context, library.makers)}};
  if (!history.empty())
    fields.push_back({"then", history.shape});
  if (!nearby.empty())
    fields.push_back({history.empty() ? "then" : "and then", nearby.shape});
  return std::make_shared<HandleRecipe>(pointer, context.addRecord(fields), std::move(library),
                                        std::move(history), std::move(nearby));
}

RecipePtr releasedRecipe(Context &context, RecipePtr handle) {
  const model::Type &record = context.type(context.type(handle->type).target);
  for (const auto &[id, function] : llvm::enumerate(context.program.functions))
    if (isLibraryOperation(context, id) && function.parameters.size() == 1 &&
        suggests(function.name, infer::Meaning::Destroys) &&
        pointsTo(context.program, typeInUse(function.parameters[0]), record)) {
      context.noteCall(handle->shape, id);
      return std::make_shared<ReleasedRecipe>(std::move(handle), function);
    }
  return handle;
}

} // namespace rbt::emit
