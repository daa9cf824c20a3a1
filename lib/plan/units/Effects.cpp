#include "Effects.h"

#include "../calls/Devices.h"
#include "../values/Observers.h"
#include "rbt/infer/Objects.h"
#include "rbt/infer/Observers.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

/// Three objects and the calls of stubs stay within what a test can ask for.
constexpr std::size_t mostObserversOfObject = 8;
constexpr std::size_t mostObservedObjects = 3;

class EffectPlanner {
public:
  EffectPlanner(Planner &planner, PlannedCall &planned)
      : planner(planner), planned(planned), id(planned.call.function),
        function(planner.function(id)) {}

  void addStubCalls() {
    add(model::stubCallsName, {Output::Kind::StubCalls, 0, textObserver(planner)});
  }

  void addFinals() { add("afterwards", {Output::Kind::Finals, 0, textObserver(planner)}); }

  std::vector<model::FunctionId> addObjects() {
    const bool endsFirst = infer::endsObject(planner.facts, id).has_value();
    if (function.kind == model::FunctionKind::Constructor ||
        (function.kind == model::FunctionKind::Method && !function.isConst && !endsFirst &&
         !function.isRvalueQualified))
      addObject(Output::Kind::OfObject, "this", *function.owner);
    // What an operator gives is most often the object itself.
    const model::Type &result = planner.type(function.result);
    if (!isReference(result) || !function.owner ||
        !isSameRecord(planner.type(result.target), planner.type(*function.owner)) ||
        !function.name.ends_with("="))
      addObject(Output::Kind::OfResult, "result", behind(function.result));
    for (const Argument &argument : planned.call.arguments)
      if (const std::size_t i = argument.parameter; argument.kind <= Argument::Kind::Blank &&
                                                    !(i == 0 && endsFirst && !function.owner) &&
                                                    mayChange(function.parameters[i]))
        addObject(Output::Kind::OfArgument, function.parameters[i].name,
                  behind(function.parameters[i].type), i);
    return std::move(used);
  }

private:
  model::TypeId behind(model::TypeId type) const {
    const model::Type &held = planner.type(type);
    return held.kind == model::TypeKind::Pointer || isReference(held) ? held.target : type;
  }

  bool mayChange(const model::Parameter &parameter) const {
    const model::Type &type = planner.type(parameter.type);
    return (type.kind == model::TypeKind::Pointer ||
            type.kind == model::TypeKind::LvalueReference) &&
           !planner.type(type.target).isConst && !parameter.use.released &&
           (&parameter == function.parameters.data() || !parameter.use.kept);
  }

  void addObject(Output::Kind kind, const std::string &name, model::TypeId record,
                 std::uint32_t subject = 0) {
    std::size_t added = 0;
    for (const model::FunctionId observer : infer::observersOf(planner.facts, record)) {
      const model::Function &looks = planner.function(observer);
      const bool isRecorded =
          kind == Output::Kind::OfObject &&
          llvm::any_of(planned.call.outputs, [&](const Output &output) {
            return output.kind == Output::Kind::Getter && output.index == observer;
          });
      if (observer == id || isRecorded || added == mostObserversOfObject ||
          objects == mostObservedObjects ||
          !model::isDeclaredIn(planner.program, function.source, looks))
        continue;
      const std::optional<Observer> value =
          planner.type(looks.result).kind == model::TypeKind::Pointer
              ? textObserver(planner)
              : observerFor(planner, looks.result);
      if (!value)
        continue;
      add(fmt::format("{}() of {}", model::unqualifiedName(looks.name), name),
          {kind, observer, *value, subject});
      used.push_back(observer);
      ++added;
    }
    objects += added > 0;
  }

  void add(std::string name, Output output) {
    output.observer = nullableObserver(planner, std::move(output.observer));
    planned.outputs.push_back({std::move(name), output.observer.shape, model::Role::Observer});
    planned.call.outputs.push_back(std::move(output));
  }

  Planner &planner;
  PlannedCall &planned;
  const model::FunctionId id;
  const model::Function &function;
  std::vector<model::FunctionId> used;
  std::size_t objects = 0;
};

} // namespace

std::vector<model::FunctionId> addEffects(Planner &planner, const std::vector<model::Field> &inputs,
                                          const std::vector<model::FunctionId> &roots,
                                          PlannedCall &planned) {
  EffectPlanner effects(planner, planned);
  const auto isScripted = [&](model::ShapeId shape) {
    return planner.scriptedShapes.contains(shape);
  };
  const auto isStub = [&](model::FunctionId id) {
    return planner.facts.isStub(id) || usesDevices(planner, id);
  };
  if (llvm::any_of(planner.facts.reachedFrom(roots), isStub) ||
      llvm::any_of(planner.shapesUnder(inputs), isScripted))
    effects.addStubCalls();
  return effects.addObjects();
}

void addFinals(Planner &planner, PlannedCall &planned) {
  EffectPlanner(planner, planned).addFinals();
}

void showOnlyTerms(Planner &planner, PlannedCall &planned) {
  planned.outputs = {};
  planned.call.outputs = {};
  planned.addOutput(
      "terms", Output::Kind::Terms, 0,
      Observer{.shape = planner.addSequence(planner.addShape(model::integerShape(64, false)))});
}

} // namespace rbt::plan
