#include "rbt/infer/Stubs.h"

#include "Memo.h"
#include "rbt/infer/Names.h"

namespace rbt::infer {
namespace {

using model::Rank;
using model::TypeKind;

class BehaviourFinder {
public:
  /// `examples` are the program's own functions that could stand in the same place.
  BehaviourFinder(const Facts &facts, const model::Function &function, bool isCallback,
                  std::vector<const model::Function *> examples = {})
      : facts(facts), function(function), parameters(function.parameters), isCallback(isCallback),
        examples(std::move(examples)), extents(extentsOf(facts, function)) {}

  StubBehaviour find() {
    for (std::size_t i = 0; i < parameters.size(); ++i)
      consider(i);
    found.resultMayBeNull = function.returns.pointer.comparedWithNull;
    for (const auto &[i, parameter] : llvm::enumerate(parameters))
      if (const model::Type &type = facts.type(parameter.type);
          pointsToVoid(facts.program, function.result) && type.kind == TypeKind::Integer &&
          (type.alias == "size_t" || suggests(parameter.name, Meaning::Length)))
        found.allocatedSizes.push_back(i);
    return std::move(found);
  }

private:
  /// A callback's `void *` is the caller's own, unless a length follows it and another can be that.
  bool isUserData(std::size_t i) const {
    const auto isVoid = [&](const model::Parameter &other) {
      return pointsToVoid(facts.program, other.type);
    };
    return isCallback && isVoid(parameters[i]) &&
           (extents[i].length != i + 1 ||
            (i == 0 && llvm::none_of(llvm::drop_begin(parameters), isVoid)));
  }

  /// What only passes bytes on may be given ones that it must not change.
  bool isSink(std::size_t i) const {
    const auto anyExample = [&](bool model::PointerUse::*does) {
      return llvm::any_of(examples,
                          [&](const auto *other) { return other->parameters[i].use.*does; });
    };
    if (anyExample(&model::PointerUse::read) != anyExample(&model::PointerUse::written))
      return anyExample(&model::PointerUse::read);
    return !suggests(function.name, Meaning::Reads) &&
           (suggests(function.name, Meaning::Writes) ||
            (isCallback && facts.type(function.result).kind == TypeKind::Void));
  }

  bool countsLastArray(std::size_t i) const {
    const model::Parameter &parameter = parameters[i];
    const StubOutput *last = found.outputs.empty() ? nullptr : &found.outputs.back();
    return last && last->length == i - 1 &&
           isByte(pointeeOf(facts, parameters[last->parameter].type)) &&
           (pointeeOf(facts, parameter.type).alias == "size_t" ||
            suggests(parameter.name, Meaning::Length) || suggests(parameter.name, Meaning::Reads));
  }

  void add(StubOutput output, std::string_view what) {
    output.evidence = because(Rank::Convention, function.place, "{} is {} that is not const",
                              parameters[output.parameter].name, what);
    found.outputs.push_back(std::move(output));
  }

  void consider(std::size_t i) {
    const model::Parameter &parameter = parameters[i];
    const model::Type &type = facts.type(parameter.type);
    const model::Type &target = facts.type(type.target);
    const bool isPointer = type.kind == TypeKind::Pointer;
    if ((!isPointer && type.kind != TypeKind::LvalueReference) || target.isConst ||
        target.spelling.empty())
      return;
    const std::optional<std::size_t> length = extents[i].length;
    const bool isBytes = isPointer && isByte(target);
    const bool isNumbers = isPointer && target.kind == TypeKind::Integer;
    const bool isArray = length || parameter.use.leastLength > 1;
    const bool isData = isScalar(target) || isStandard(target, "basic_string") ||
                        (target.kind == TypeKind::Record && target.isComplete &&
                         isPlainData(target) && !holdsPointer(facts.program, type.target));
    if ((isBytes || isNumbers) && isArray && isSink(i))
      return;
    if (isNumbers && !length && isArray) {
      add({.parameter = i, .isArray = true, .fixedLength = parameter.use.leastLength}, "an array");
    } else if (isNumbers && countsLastArray(i)) {
      found.outputs.back().count = i;
      found.resultCountsBytes = false;
    } else if ((isBytes || (isNumbers && length == i + 1 && !isCallback)) && !isUserData(i) &&
               length && facts.type(parameters[*length].type).kind == TypeKind::Integer) {
      add({.parameter = i, .isArray = true, .length = length}, "a buffer with a length");
      const bool isOnlyTested = function.returns.tested && !function.returns.kept;
      found.resultCountsBytes = isBytes && !isOnlyTested &&
                                facts.type(function.result).kind == TypeKind::Integer &&
                                (isCallback || suggests(function.name, Meaning::Reads));
    } else if (isData && !length && target.kind != TypeKind::Character) {
      add({.parameter = i}, "the address of plain data");
    }
  }

  const Facts &facts;
  const model::Function &function;
  const std::vector<model::Parameter> &parameters;
  bool isCallback;
  std::vector<const model::Function *> examples;
  std::vector<Extent> extents;
  StubBehaviour found;
};

} // namespace

StubBehaviour behaviourOfStub(const Facts &facts, model::FunctionId function) {
  return BehaviourFinder(facts, facts.function(function), false).find();
}

StubBehaviour behaviourOfCallback(const Facts &facts, model::TypeId signature,
                                  const std::string &name) {
  const model::Type &type = facts.type(signature);
  model::Function callback{.name = name, .result = type.target};
  for (const model::TypeId argument : type.arguments)
    callback.parameters.push_back({fmt::format("arg{}", callback.parameters.size() + 1), argument});
  const auto isAlike = [&](const model::Parameter &one, const model::Parameter &other) {
    return facts.type(one.type).spelling == facts.type(other.type).spelling;
  };
  const auto [known, isNew] = facts.memo().examples.try_emplace(signature);
  if (isNew)
    for (const model::Function &function : facts.program.functions)
      if (hasBody(function) && !function.isExternal &&
          facts.type(function.result).spelling == facts.type(type.target).spelling &&
          std::ranges::equal(function.parameters, callback.parameters, isAlike))
        known->second.push_back(&function);
  return BehaviourFinder(facts, callback, true, known->second).find();
}

} // namespace rbt::infer
