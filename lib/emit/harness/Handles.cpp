// Recipes for the objects of C libraries: made by the library's own function, then used.
#include "Catalogue.h"
#include "History.h"
#include "Names.h"
#include "Stubs.h"
#include "TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

enum class Making {
  /// T *create(...)
  Returns,
  /// int create(T **out, ...)
  Stores,
  /// void init(T *, ...)
  Initialises,
};

struct Maker {
  Making making;
  std::optional<std::size_t> parameter;
};

std::optional<Maker> asMaker(const Context &context, const model::Function &function,
                             const model::Type &record) {
  const auto takesRecord = [&](const model::Parameter &parameter) {
    return pointsTo(context.program, parameter.type, record);
  };
  if (!function.parameters.empty() && takesRecord(function.parameters[0]) &&
      isInitialiser(context, function))
    return Maker{Making::Initialises, 0};
  if (!suggests(function.name, Meaning::Creates) || llvm::any_of(function.parameters, takesRecord))
    return std::nullopt;
  if (pointsTo(context.program, function.result, record) &&
      !context.type(context.type(function.result).target).isConst)
    return Maker{Making::Returns, std::nullopt};
  for (const auto &[index, parameter] : llvm::enumerate(function.parameters))
    if (const model::Type &type = context.type(parameter.type);
        type.kind == model::TypeKind::Pointer && pointsTo(context.program, type.target, record))
      return Maker{Making::Stores, index};
  return std::nullopt;
}

bool mutates(const Context &context, const model::Function &function, const model::Type &record) {
  if (function.parameters.empty() ||
      !pointsTo(context.program, function.parameters[0].type, record))
    return false;
  const model::Parameter &handle = function.parameters[0];
  return !context.type(context.type(handle.type).target).isConst && !handle.use.freed &&
         !suggests(function.name, Meaning::Destroys) && !function.isNoreturn;
}

/// Whether the library has the calls to build any list or tree of the node, so that a test need not
/// guess what its members must agree on.
bool isLinkedByLibrary(const Context &context, const model::Type &node) {
  return llvm::any_of(context.program.functions, [&](const model::Function &function) {
    return function.isExternal && function.definition == model::Definition::Instrumented &&
           mutates(context, function, node) &&
           llvm::any_of(llvm::drop_begin(function.parameters), [&](const model::Parameter &other) {
             return pointsTo(context.program, other.type, node) && other.use.escapes;
           });
  });
}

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
  };

  HandleRecipe(model::TypeId type, model::ShapeId shape, Library library, History history)
      : Recipe(type, shape), library(std::move(library)), history(std::move(history)) {}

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
    code.line("{} = {};", code.declare(type, name), code.cast(type, made));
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
    if (making == Making::Returns)
      return maker.write(code, "", values, [&](const std::vector<std::string> &arguments) {
        return writeCall(code, maker.function, "", arguments, hint);
      });
    std::string handle = making == Making::Stores
                             ? defineNull(code, hint)
                             : allocate(code, library.record, hint, "", library.storage);
    maker.write(code, making == Making::Stores ? "&" + handle : handle, values,
                [&](const std::vector<std::string> &arguments) {
                  std::string result = writeCall(code, maker.function, "", arguments, "status");
                  abandonOnError(code, maker.function, result);
                  return result;
                });
    return handle;
  }

  /// An object whose initialiser gave false or a negative number must not be used.
  static void abandonOnError(Code &code, const model::Function &maker, const std::string &result) {
    const model::TypeKind kind = code.type(maker.result).kind;
    if (!code.exporting() && (kind == model::TypeKind::Bool || kind == model::TypeKind::Integer))
      code.line("if ({} {})\nrbt_abandon();", result,
                kind == model::TypeKind::Bool ? "== 0" : "< 0");
  }

  Library library;
  History history;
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

/// The record as the function's own file sees it.
model::TypeId recordMadeBy(const Context &context, const model::Function &function,
                           const Maker &maker) {
  model::TypeId type =
      maker.parameter ? function.parameters[*maker.parameter].type : function.result;
  while (context.type(type).kind == model::TypeKind::Pointer)
    type = context.type(type).target;
  return context.type(type).unqualified;
}

} // namespace

bool isInitialiser(const Context &context, const model::Function &function) {
  if (function.kind != model::FunctionKind::Free || function.parameters.empty() ||
      !suggests(function.name, Meaning::Initialises))
    return false;
  const model::Type &pointer = context.type(function.parameters[0].type);
  const model::Type &record = context.type(pointer.target);
  const model::PointerUse &use = function.parameters[0].use;
  // "open" is as often said of an object that exists.
  const bool startsAfresh = !use.read || sharesWord(function.name, "init");
  return pointer.kind == model::TypeKind::Pointer && record.kind == model::TypeKind::Record &&
         record.isComplete && !record.isConst && record.isAggregate && startsAfresh;
}

RecipePtr handleRecipe(Context &context, model::TypeId pointer, HandleAge age) {
  const bool withHistory = age == HandleAge::Used;
  const model::Type &record = context.type(context.type(pointer).target);
  const bool isNode = llvm::any_of(record.members, [&](const model::Member &member) {
    return pointsTo(context.program, member.type, record);
  });
  if (record.kind != model::TypeKind::Record || record.inSystemHeader || !record.isAggregate ||
      (isNode && !isLinkedByLibrary(context, record)))
    return nullptr;
  const bool isFragile = !record.isComplete || holdsPointer(context.program, record.unqualified);
  HandleRecipe::Library library;
  std::vector<model::FunctionId> mutators;
  std::optional<std::string> obstacle;
  for (model::FunctionId id = 0; id < context.program.functions.size(); ++id) {
    const model::Function &function = context.function(id);
    if (function.kind != model::FunctionKind::Free || !function.isExternal ||
        function.inSystemHeader || function.definition == model::Definition::Missing ||
        context.stubs().replaces(id))
      continue;
    for (const model::Parameter &parameter : function.parameters)
      if (parameter.use.freed && pointsTo(context.program, parameter.type, record))
        library.storage = Storage::Heap;
    const std::optional<Maker> maker = asMaker(context, function, record);
    if (!maker && withHistory && mutates(context, function, record))
      mutators.push_back(id);
    if (!maker || (maker->making == Making::Initialises && !isFragile && withHistory) ||
        (!library.makers.empty() && function.source != library.source))
      continue;
    try {
      library.makers.push_back(context.catalogue().ownCall(id, maker->parameter));
    } catch (const Unsupported &reason) {
      obstacle = reason.what();
      continue;
    }
    library.makings[library.makers.back().get()] = maker->making;
    library.source = function.source;
    library.record = recordMadeBy(context, function, *maker);
  }
  if (library.makers.empty() && obstacle && isFragile)
    throw Unsupported(*obstacle);
  std::erase_if(mutators, [&](model::FunctionId id) {
    return context.function(id).source != library.source;
  });
  if (library.makers.empty() || (withHistory && mutators.empty() && !isFragile))
    return nullptr;
  History history(context, mutators, library.record);
  std::vector<model::Field> fields{{"made with", shapeOfOne(context, library.makers)}};
  if (!history.empty())
    fields.push_back({"then", history.shape});
  return std::make_shared<HandleRecipe>(pointer, context.addRecord(fields), std::move(library),
                                        std::move(history));
}

RecipePtr releasedRecipe(Context &context, RecipePtr handle) {
  const model::Type &record = context.type(context.type(handle->type).target);
  for (const auto &[id, function] : llvm::enumerate(context.program.functions))
    if (function.kind == model::FunctionKind::Free && function.isExternal &&
        function.definition != model::Definition::Missing && !function.inSystemHeader &&
        !context.stubs().replaces(id) && function.parameters.size() == 1 &&
        suggests(function.name, Meaning::Destroys) &&
        pointsTo(context.program, function.parameters[0].type, record)) {
      context.noteCall(handle->shape, id);
      return std::make_shared<ReleasedRecipe>(std::move(handle), function);
    }
  return handle;
}

} // namespace rbt::emit
