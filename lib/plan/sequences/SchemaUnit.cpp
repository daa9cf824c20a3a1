// A schema's unit makes any sequence of the schema's calls.

#include "Sequence.h"
#include "rbt/model/Containers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace rbt::plan {
namespace {

bool isKeyed(const model::Type &type) {
  return type.name == "pair" || (containerOf(type) && containerOf(type)->isMap());
}

bool isStatelessLibraryFunction(const model::Function &function) {
  static const llvm::Regex statelessInC(
      "^(__builtin_.*|__assert_fail|__ctype_.*|abort|exit|operator.*|mem[a-z]+|is[a-z]+|to(lower|"
      "upper)|"
      "str(n?len|n?(case)?cmp|n?cpy|n?cat|r?chr|str|c?spn|pbrk|n?dup|tou?ll?|tod)|ato[ilf]|malloc|"
      "calloc|realloc|free|"
      "qsort|bsearch|v?s?n?printf|sscanf|puts|putchar|l?l?abs|(fabs|floor|ceil|round|sqrt|pow|exp|"
      "log|sin|cos|fmod|fmin|fmax)[fl]?)$");
  static const llvm::Regex statefulInCxx(
      "stream|filebuf|filesystem|chrono|random_device|thread|async|locale");
  return function.name.starts_with("std::") || function.name.starts_with("__gnu_cxx::")
             ? !statefulInCxx.match(function.name)
             : statelessInC.match(function.name);
}

bool managesItsOwnCopies(const model::Program &program, const model::Type &record) {
  return llvm::any_of(record.methods, [&](model::FunctionId id) {
    const model::Function &method = program.functions[id];
    const bool copies =
        method.kind == model::FunctionKind::Constructor && !method.parameters.empty() &&
        isSameRecord(program.types[valueType(program, method.parameters[0].type)], record);
    return !method.isDefaulted && (copies || method.kind == model::FunctionKind::Destructor);
  });
}

/// Whether a copy of an object is as good as the object, and all of it can be digested.
bool isValueLike(const model::Program &program, model::TypeId id,
                 std::vector<model::TypeId> around = {}) {
  const model::Type &type = program.types[id];
  if (llvm::is_contained(around, type.unqualified))
    return false;
  around.push_back(type.unqualified);
  const auto holds = [&](model::TypeId part) { return isValueLike(program, part, around); };
  if (type.kind == model::TypeKind::Array)
    return type.length && holds(type.target);
  if ((containerOf(type) && containerOf(type)->isComparable()) || isStandard(type, "pair") ||
      isStandard(type, "optional"))
    return holds(type.arguments[0]) && (!isKeyed(type) || holds(type.arguments[1]));
  if (type.kind != model::TypeKind::Record)
    return isScalar(type);
  return type.isComplete && type.isCopyable && !type.isUnion &&
         !managesItsOwnCopies(program, type) && llvm::all_of(type.bases, holds) &&
         llvm::all_of(type.members, [&](const model::Member &member) {
           return !member.name.empty() && holds(member.type);
         });
}

/// Whether the functions keep no state but in the program's static storage and in their objects.
bool hidesNoState(const Planner &planner, const std::vector<model::FunctionId> &roots) {
  return llvm::all_of(planner.facts.reachedFrom(roots), [&](model::FunctionId id) {
    const model::Function &function = planner.function(id);
    if (planner.facts.isStub(id))
      return false;
    if (function.definition != model::Definition::Instrumented)
      return function.isDefaulted || function.isPure || isStatelessLibraryFunction(function);
    return llvm::none_of(function.globals, [&](model::GlobalId global) {
      return planner.program.globals[global].isThreadLocal;
    });
  });
}

/// Calls that differ only in their constants are one step.
model::CallPattern patternOf(const SequenceCalls &calls, const spec::Call &call,
                             std::deque<PlannedStep> &steps,
                             std::vector<model::Field> &alternatives) {
  const auto fitting = llvm::find_if(
      steps, [&](const PlannedStep &step) { return step.patternOf(call).has_value(); });
  const std::size_t index = fitting - steps.begin();
  if (fitting == steps.end()) {
    const PlannedStep &step = steps.emplace_back(calls, call, PlannedStep::Constants::Fields);
    alternatives.push_back({step.invoke.name, calls.planner.addRecord(step.fields)});
  }
  const model::ShapeTable &shapes = calls.planner.shapes;
  model::Value arguments = model::simplestValue(shapes, alternatives[index].shape);
  model::CallPattern pattern{.words = {index}};
  const PlannedStep::Pattern given = *steps[index].patternOf(call);
  for (const auto &[field, value] : llvm::enumerate(given))
    if (value)
      arguments.items[field] = *value;
    else
      pattern.freeFields.push_back(field);
  llvm::append_range(pattern.words, model::encode(shapes, alternatives[index].shape, arguments));
  return pattern;
}

} // namespace

PlannedUnit schemaUnit(Contracts &contracts, Stubs &stubs, const spec::Schema &schema) {
  Planner &planner = contracts.binder.planner;
  SequencePlanner sequence(contracts, addressesOf(schema.calls), {}, false);
  PlannedUnit &result = sequence.result;
  result.unit.kind = model::UnitKind::Schema;
  result.unit.place = schema.place;
  std::deque<PlannedStep> steps;
  std::vector<model::Field> alternatives;
  for (const spec::Call &call : schema.calls)
    result.unit.calls.push_back(patternOf(sequence.calls, call, steps, alternatives));
  Repetition calls{Call::Purpose::Sequence,
                   planner.addSequence(planner.addChoice(alternatives),
                                       {.maxLength = static_cast<std::uint32_t>(schema.longest)})};
  for (const PlannedStep &step : steps)
    calls.choices.push_back(step.invoke);
  sequence.finish(stubs, {{"calls", calls.shape, model::Role::History}});

  const std::vector<SharedObject> &objects = result.program.objects;
  calls.keepsStates = objects.size() <= 1 && contracts.binder.specification.codeBlocks.empty() &&
                      hidesNoState(planner, result.roots) &&
                      llvm::all_of(objects, [&](const SharedObject &object) {
                        return object.source == result.program.source && !object.mayBeAbsent() &&
                               isValueLike(planner.program, object.type);
                      });
  result.program.steps.push_back({step::Repeat{planner.plan.add(std::move(calls))}});
  return std::move(result);
}

} // namespace rbt::plan
