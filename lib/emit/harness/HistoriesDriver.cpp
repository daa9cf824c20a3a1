#include "HistoriesDriver.h"

#include "Catalogue.h"
#include "Contract.h"
#include "Describe.h"
#include "History.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

class HistoriesDriver : public Driver {
public:
  HistoriesDriver(Context &context, const Module &module)
      : module(module),
        isHandle(module.object && context.type(*module.object).kind == model::TypeKind::Pointer) {
    source = module.source;
    unit.kind = model::UnitKind::Histories;
    unit.place = context.function(module.operations.front()).place;
    std::vector<model::Field> fields;
    planStart(context, fields);
    planOperations(context, fields);
    roots = context.callsToBuild(fields);
    if (context.contracts) {
      context.contracts->describeOwnCalls(unit, roots);
      for (const model::FunctionId id : context.contracts->functions())
        specified.push_back(&context.function(id));
    }
    environment.emplace(context, roots, Environment::Globals::LeftAlone);
    fields.insert(fields.begin(), environment->inputs().begin(), environment->inputs().end());
    unit.input = context.addRecord(std::move(fields));
  }

  void write(Code &code, Datum input, const Recording *recording) const override {
    environment->build(code, input);
    // A constructor's or an initialiser's own unit reports what it does with bad arguments.
    writeBlame(code, code.files.program.functions.size());
    std::string object = made ? made->define(code, "object", input.next()) : "";
    if (initialiser)
      code.inSource(
          initialiser->function.source, "initialise",
          [&, datum = input.next()](Code &there) { initialiser->write(there, "", datum); });
    writeBlame(code, std::nullopt);
    const Datum calls = input.next();
    const std::string length = calls.length(code);
    if (!code.exporting())
      code.line("rbt_output({});", length);
    const bool expects = recording && !recording->stableFields.empty();
    std::size_t position = 0;
    calls.forEach(code, length, [&](const std::string &, Datum step) {
      const model::Value *recorded =
          expects ? &recording->value.items[0].items.at(position++).items[0] : nullptr;
      step.choose(code, operations.size(), [&](std::size_t index, Datum arguments) {
        writeStep(code, index, object, arguments, recorded);
      });
      whenDescribing(code, [&] { describeState(code, object); });
    });
  }

private:
  struct Operation {
    std::shared_ptr<const OwnCall> call;
    std::optional<Observer> result;
  };

  void planStart(Context &context, std::vector<model::Field> &fields) {
    if (!module.object) {
      for (const model::FunctionId id : module.operations)
        if (const auto first = privateStateOf(context, id).initialiser; first && !initialiser)
          initialiser = context.catalogue().ownCall(*first);
      if (initialiser)
        fields.push_back(
            {initialiser->function.name + "() first", initialiser->shape, model::Role::History});
      return;
    }
    made =
        isHandle ? newHandle(context, *module.object) : constructedRecipe(context, *module.object);
    fields.push_back({"this", made->shape, model::Role::Object});
  }

  static RecipePtr newHandle(Context &context, model::TypeId pointer) {
    if (RecipePtr handle = handleRecipe(context, pointer, HandleAge::New))
      return releasedRecipe(context, handle);
    const model::TypeId record = context.type(pointer).target;
    if (!context.type(record).isComplete || holdsPointer(context.program, record))
      throw Unsupported(fmt::format(
          "no function creates or initialises a {}; add one with create, new or init in its name",
          context.type(record).name));
    return pointerRecipe(context, pointer, blankRecipe(context, record));
  }

  void planOperations(Context &context, std::vector<model::Field> &fields) {
    std::vector<model::Field> calls;
    std::vector<model::Field> results;
    for (const model::FunctionId id : module.operations) {
      const model::Function &function = context.function(id);
      if (initialiser && suggests(model::unqualifiedName(function.name), infer::Meaning::Destroys))
        continue;
      try {
        operations.push_back({context.catalogue().ownCall(
                                  id, isHandle ? std::optional<std::size_t>(0) : std::nullopt),
                              observerFor(context, function.result)});
      } catch (const Unsupported &reason) {
        unit.notes.push_back(fmt::format("no history calls {}: {}", function.name, reason.what()));
        continue;
      }
      const Operation &added = operations.back();
      unit.operations.push_back(model::unqualifiedName(function.name));
      calls.push_back({unit.operations.back(), added.call->shape});
      results.push_back(
          {unit.operations.back(), added.result ? added.result->shape : context.addRecord({})});
    }
    if (operations.empty())
      throw Unsupported(unit.notes.empty() ? "it has no function that a history can call"
                                           : unit.notes.front());
    const model::Shape limits{.minLength = 1, .maxLength = context.program.settings.sequences};
    fields.push_back(
        {"calls", context.addSequence(context.addChoice(calls), limits), model::Role::History});
    unit.output =
        context.addRecord({{"results", context.addSequence(context.addChoice(results), limits)}});
  }

  static void whenDescribing(Code &code, const std::function<void()> &body) {
    if (!code.exporting())
      code.block("if (rbt_mode & RBT_DESCRIBE)", body);
  }

  void writeStep(Code &code, std::size_t index, const std::string &object, Datum values,
                 const model::Value *recorded) const {
    const Operation &operation = operations[index];
    const model::Function &function = operation.call->function;
    const bool isResultUsed = !code.exporting() || (recorded && operation.result) ||
                              llvm::is_contained(specified, &function);
    const std::string self = isHandle ? "" : object;
    if (!code.exporting())
      code.line("rbt_count_call({});", index);
    const std::string result = operation.call->write(
        code, object, values, [&](const std::vector<std::string> &arguments) -> std::string {
          whenDescribing(code, [&] { describeCall(code, function, arguments); });
          if (isResultUsed)
            return writeCall(code, function, self, arguments);
          code.line("{};", callExpression(code, function, self, arguments));
          return "";
        });
    if (llvm::is_contained(specified, &function) && !code.exporting())
      code.line("rbt_judged();");
    if (recorded && operation.result)
      operation.result->write(code, result, Datum(*recorded));
    whenDescribing(code, [&] {
      code.line("rbt_output({});", index);
      if (operation.result)
        operation.result->write(code, result, {});
    });
  }

  void describeCall(Code &code, const model::Function &function,
                    const std::vector<std::string> &arguments) const {
    std::string_view separator;
    describeWords(code, model::unqualifiedName(function.name) + "(");
    for (const auto &[parameter, argument] :
         llvm::drop_begin(llvm::zip(function.parameters, arguments), isHandle)) {
      if (argument.empty())
        break;
      describeWords(code, std::exchange(separator, ", "));
      describeValue(code, parameter.type, argument, parameter.use.asString);
    }
    describeWords(code, ")");
    code.line("rbt_step(rbt_take_text(), \"\");");
  }

  void describeState(Code &code, const std::string &object) const {
    std::string_view separator;
    if (module.object)
      describeValue(code, isHandle ? code.type(*module.object).target : *module.object,
                    isHandle ? dereferenced(object) : object);
    for (const model::GlobalId id : module.variables) {
      const model::Global &global = code.files.program.globals[id];
      describeWords(code, fmt::format("{}{} = ", std::exchange(separator, ", "), global.name));
      describeValue(code, global.type, global.name);
    }
    code.line("rbt_step(\"\", rbt_take_text());");
  }

  Module module;
  bool isHandle;
  RecipePtr made;
  std::shared_ptr<const OwnCall> initialiser;
  std::vector<Operation> operations;
  std::vector<const model::Function *> specified;
  std::optional<Environment> environment;
};

} // namespace

std::unique_ptr<Driver> historiesDriver(Context &context, const Module &module) {
  return std::make_unique<HistoriesDriver>(context, module);
}

} // namespace rbt::emit
