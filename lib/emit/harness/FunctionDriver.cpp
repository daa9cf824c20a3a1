#include "FunctionDriver.h"

#include "Catalogue.h"
#include "Getters.h"
#include "History.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::FunctionKind;

class FunctionDriver : public Driver {
public:
  FunctionDriver(Context &context, model::FunctionId id, std::unique_ptr<Contract> given)
      : function(context.function(id)), contract(std::move(given)),
        arguments(context, id, contract ? contract->boundParameters : std::set<std::size_t>{}) {
    source = function.source;
    std::vector<model::Field> fields;
    if (!setsState())
      planPrivateState(context, id, fields);
    planObject(context, fields);
    if (contract)
      llvm::append_range(fields, contract->inputs);
    llvm::append_range(fields, arguments.inputs());
    roots = {id};
    llvm::append_range(roots, context.callsToBuild(fields));
    environment.emplace(context, roots,
                        contract ? Environment::Globals::LeftAlone
                                 : Environment::Globals::Generated,
                        contract ? contract->boundGlobals : std::set<model::GlobalId>{});
    fields.insert(fields.begin(), environment->inputs().begin(), environment->inputs().end());
    unit.input = context.addRecord(std::move(fields));
    planOutputs(context, id);
    outputFields = context.shapes[unit.output].fields;
    if (takesVariableArguments(context.program, function))
      unit.notes.emplace_back(
          "it is given no variable arguments; test a function that calls it with some");
    if (contract)
      contract->describe(unit);
  }

  void write(Code &code, Datum input, const Recording *recording) const override {
    if (roots.size() > 1)
      writeBlame(code, roots.front());
    environment->build(code, input);
    if (initialiser)
      code.inSource(
          initialiser->function.source, "initialise",
          [&, datum = input.next()](Code &there) { initialiser->write(there, "", datum); });
    if (history)
      history->write(code, "", input.next());
    CallSite site{.object = defineObject(code, input),
                  .arguments = std::vector<std::string>(function.parameters.size())};
    if (contract)
      contract->build(code, input, site);
    const Arguments::Built built = arguments.build(code, input);
    for (const auto &[argument, generated] : llvm::zip(site.arguments, built.expressions))
      if (!generated.empty())
        argument = generated;
    if (contract)
      contract->before(code, site);
    const bool constructs = function.kind == FunctionKind::Constructor;
    (constructs ? site.object : site.result) =
        writeCall(code, function, site.object, site.arguments, constructs ? "object" : "result");
    if (contract)
      contract->after(code, site);
    observe(code, site, built, recording);
  }

private:
  bool setsState() const { return contract && contract->setsState; }

  void planPrivateState(Context &context, model::FunctionId id, std::vector<model::Field> &fields) {
    const PrivateState state = privateStateOf(context, id);
    if (state.initialiser) {
      initialiser = context.catalogue().ownCall(*state.initialiser);
      fields.push_back(
          {initialiser->function.name + "() first", initialiser->shape, model::Role::History});
    }
    history.emplace(context, state.mutators, std::nullopt);
    if (history->empty())
      history.reset();
    else
      fields.push_back({"earlier calls", history->shape, model::Role::History});
  }

  void planObject(Context &context, std::vector<model::Field> &fields) {
    if (function.kind == FunctionKind::Constructor && context.type(*function.owner).isAbstract)
      throw Unsupported(
          "its class is abstract; it runs when the constructor of a derived class does");
    if (function.kind != FunctionKind::Method && function.kind != FunctionKind::Destructor)
      return;
    const model::Type &owner = context.type(*function.owner);
    if (!setsState())
      object = recipeFor(context, *function.owner);
    else if (owner.isDefaultConstructible && !owner.isAbstract)
      object = blankRecipe(context, *function.owner);
    else
      object = constructedRecipe(context, *function.owner);
    const model::Shape &shape = context.shapes[object->shape];
    objectIsInput = shape.kind != model::ShapeKind::Record || !shape.fields.empty() ||
                    !context.callsToBuild({{"", object->shape}}).empty();
    if (objectIsInput)
      fields.push_back({"this", object->shape, model::Role::Object});
  }

  std::string defineObject(Code &code, Datum &input) const {
    if (!object)
      return "";
    const model::Value nothing;
    const Datum datum = objectIsInput ? input.next() : Datum(nothing);
    if (function.kind == FunctionKind::Destructor)
      return dereferenced(object->create(code, "object", datum, Storage::New));
    return object->define(code, "object", datum);
  }

  void planOutputs(Context &context, model::FunctionId tested) {
    const model::Type &type = context.type(function.result);
    const bool isString = type.kind == model::TypeKind::Pointer &&
                          isText(context.type(type.target)) && !arguments.hasBuffers() &&
                          !suggests(function.name, infer::Meaning::Creates);
    result = isString ? stringObserver(context, function.result)
                      : observerFor(context, function.kind == FunctionKind::Constructor
                                                 ? *function.owner
                                                 : function.result);
    std::vector<model::Field> fields;
    if (result)
      fields.push_back({"result", result->shape});
    llvm::append_range(fields, arguments.outputs());
    for (const model::GlobalId id : function.writtenGlobals) {
      const model::Global &global = context.program.globals[id];
      if (global.source != source || !isScalar(context.type(global.type)) || global.inSystemHeader)
        continue;
      if (const auto observer = observerFor(context, global.type)) {
        globals.emplace_back(global.name, *observer);
        fields.push_back({global.name, observer->shape});
      }
    }
    if (!context.contracts &&
        !suggests(model::unqualifiedName(function.name), infer::Meaning::Destroys))
      for (const model::FunctionId id : gettersAffectedBy(context, tested))
        if (const auto observer = observerFor(context, context.function(id).result)) {
          getters.emplace_back(&context.function(id), *observer);
          fields.push_back(
              {model::unqualifiedName(context.function(id).name) + "()", observer->shape});
        }
    unit.output = context.addRecord(std::move(fields));
  }

  void observe(Code &code, const CallSite &site, const Arguments::Built &built,
               const Recording *recording) const {
    std::vector<std::pair<std::string, Observer>> outputs;
    if (result)
      outputs.emplace_back(function.kind == FunctionKind::Constructor ? site.object : site.result,
                           *result);
    for (const auto &[index, observed] : llvm::enumerate(built.observed))
      outputs.emplace_back(observed, arguments.observer(index));
    llvm::append_range(outputs, globals);
    for (const auto &[getter, observer] : getters)
      outputs.emplace_back(callExpression(code, *getter, site.object, {}), observer);
    if (recording) {
      for (const auto &[output, field, value] :
           llvm::zip(outputs, outputFields, recording->value.items))
        if (recording->stableFields.contains(field.name))
          output.second.write(code, output.first, Datum(value));
    } else if (!code.exporting() && !outputs.empty()) {
      code.block("if (rbt_mode & RBT_DESCRIBE)", [&] {
        for (const auto &[observed, observer] : outputs)
          observer.write(code, observed, {});
      });
    }
  }

  const model::Function &function;
  std::unique_ptr<Contract> contract;
  Arguments arguments;
  std::optional<Environment> environment;
  std::shared_ptr<const OwnCall> initialiser;
  std::optional<History> history;
  RecipePtr object;
  bool objectIsInput = false;
  std::optional<Observer> result;
  std::vector<std::pair<std::string, Observer>> globals;
  std::vector<std::pair<const model::Function *, Observer>> getters;
  std::vector<model::Field> outputFields;
};

} // namespace

std::unique_ptr<Driver> functionDriver(Context &context, model::FunctionId function,
                                       std::unique_ptr<Contract> contract) {
  return std::make_unique<FunctionDriver>(context, function, std::move(contract));
}

} // namespace rbt::emit
