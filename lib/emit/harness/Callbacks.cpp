// Recipes for behaviour that is passed in: function pointers, std::function and interfaces.
#include "Script.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

/// A function whose calls follow a script.
struct Scripted {
  Scripted(Context &context, model::Function described, bool isCallback)
      : function(std::move(described)),
        script(context, {function.name, function.result, function.parameters, false, isCallback}) {}

  std::string definition(Code &user, const std::string &name, std::string_view suffix) const {
    Code code(user.files, user.source, Code::Locals::Vanish);
    CallSite site;
    const std::string head = declareFunction(code, function, name, site);
    script.play(code, site);
    writeReturn(code, function.result, site);
    return fmt::format("{}{} {{\n{}}}\n", head, suffix, code.text());
  }

  model::Function function;
  Script script;
};

class CallbackRecipe : public Recipe {
public:
  CallbackRecipe(model::TypeId type, model::ShapeId shape, std::string name, Scripted callback)
      : Recipe(type, shape), name(std::move(name)), callback(std::move(callback)) {}

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const std::string function = "rbt_" + name;
    if (code.files.isFirst(code.source, function))
      code.files.add(code.source, "\nstatic " + callback.definition(code, function, ""));
    if (callback.script.shape)
      callback.script.load(code, datum);
    code.line("{} = {};", place, function);
  }

private:
  std::string name;
  Scripted callback;
};

class MockRecipe : public Recipe {
public:
  MockRecipe(model::TypeId type, model::ShapeId shape, std::string name,
             std::vector<Scripted> methods)
      : Recipe(type, shape), name(std::move(name)), methods(std::move(methods)) {}

  std::string create(Code &code, std::string_view hint, Datum datum,
                     Storage storage) const override {
    const std::string mock = "rbt_" + name;
    if (code.files.isFirst(code.source, mock)) {
      std::string overrides;
      for (const Scripted &method : methods)
        overrides +=
            method.definition(code, model::unqualifiedName(method.function.name), " override");
      code.files.add(code.source, fmt::format("\nnamespace {{\nstruct {} : {} {{\n{}}};\n}}\n",
                                              mock, code.declare(type), overrides));
    }
    for (const Scripted &method : methods)
      if (method.script.shape)
        method.script.load(code, datum.next());
    std::string pointer = code.fresh(hint);
    code.line("auto *{} = new {}();", pointer, mock);
    deleteLater(code, pointer, storage);
    return pointer;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return dereferenced(create(code, hint, datum, Storage::Test));
  }

private:
  std::string name;
  std::vector<Scripted> methods;
};

/// `overridden` has what classes nearer the leaf declare, by name and number of parameters.
void addPureMethods(Context &context, const model::Type &type,
                    std::set<std::pair<std::string, std::size_t>> overridden,
                    std::vector<Scripted> &methods) {
  const auto nearer = overridden;
  for (const model::FunctionId id : type.methods) {
    const model::Function &method = context.function(id);
    const std::pair key(model::unqualifiedName(method.name), method.parameters.size());
    if (method.isPure && method.kind == model::FunctionKind::Method && !nearer.contains(key))
      methods.emplace_back(context, method, false);
    overridden.insert(key);
  }
  for (const model::TypeId base : type.bases)
    addPureMethods(context, context.type(base), overridden, methods);
}

} // namespace

RecipePtr callbackRecipe(Context &context, model::TypeId type, model::TypeId signature,
                         const std::string &name) {
  const model::Type &called = context.type(signature);
  model::Function function{.name = name.empty() ? "callback" : name,
                           .result = called.target,
                           .isVariadic = called.isVariadic};
  for (const model::TypeId argument : called.arguments)
    function.parameters.push_back({fmt::format("arg{}", function.parameters.size() + 1), argument});
  std::string unique = context.stubs().uniqueName(function.name + "_callback");
  Scripted callback(context, std::move(function), true);
  const model::ShapeId shape =
      callback.script.shape ? *callback.script.shape : context.addRecord({});
  return std::make_shared<CallbackRecipe>(type, shape, std::move(unique), std::move(callback));
}

RecipePtr mockRecipe(Context &context, model::TypeId id) {
  const model::Type &type = context.type(id);
  if (!type.isDefaultConstructible || type.inSystemHeader)
    throw Unsupported(
        fmt::format("{} is abstract, and has no default constructor for a stub to use; instrument "
                    "a file with a class that implements it",
                    type.name));
  std::vector<Scripted> methods;
  addPureMethods(context, type, {}, methods);
  std::vector<model::Field> fields;
  for (const Scripted &method : methods)
    if (method.script.shape)
      fields.push_back({model::unqualifiedName(method.function.name) + "()", *method.script.shape});
  return std::make_shared<MockRecipe>(id, context.addRecord(fields),
                                      context.stubs().uniqueName("Stub_" + type.name),
                                      std::move(methods));
}

} // namespace rbt::emit
