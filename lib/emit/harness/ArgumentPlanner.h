// Plans how each parameter of a function gets its value.
#pragma once

#include "Call.h"
#include "Lengths.h"
#include "Recipes.h"

namespace rbt::emit {

/// The argument for a parameter that takes the value itself, its address or a reference to it.
std::string defineHolder(Code &code, const model::Parameter &parameter, bool isIndirect,
                         const std::string &value);

/// Parameters go by their positions.
class ArgumentPlanner {
public:
  ArgumentPlanner(Context &context, model::FunctionId id, const std::set<std::size_t> &bound,
                  Arguments &result)
      : context(context), id(id), function(context.function(id)), parameters(function.parameters),
        extents(extentsOf(context, parameters, context.statementsOf(function))), planned(bound),
        bound(bound), result(result) {}

  void plan();

private:
  using Built = Arguments::Built;
  /// Gives an expression, once the arguments that it needs are built.
  using Formula = std::function<std::string(const Built &)>;

  const model::Type &typeOf(std::size_t i) const { return context.type(parameters[i].type); }
  const model::Type &pointeeOf(std::size_t i) const { return context.type(typeOf(i).target); }

  void forEachParameter(const std::function<void(std::size_t)> &planOne);
  void addInput(std::size_t i, model::ShapeId shape, const std::string &lengthName = "");
  void addStep(std::size_t i, Arguments::Step step);
  void addOutput(std::size_t i, std::optional<Observer> observer, Formula object);
  void planValue(std::size_t i, const RecipePtr &recipe, bool isInput = true);
  void planVariadic();
  bool isPrintfLike() const;
  void planSingle(std::size_t i);
  RecipePtr singleRecipe(std::size_t i) const;
  Hints hintsOf(std::size_t i) const;
  bool isPath(std::size_t i) const;
  bool isDescriptor(std::size_t i) const;
  void observePointee(std::size_t i);

  // Cursors.cpp
  void planCursor(std::size_t i);
  std::vector<std::size_t> measuresOfCursor(std::size_t i) const;

  // Buffers.cpp
  bool isBuffer(std::size_t i) const;
  bool isOutput(std::size_t i) const;
  void planIterators(std::size_t i);
  void planFactors(std::size_t i);
  void planBuffer(std::size_t i);
  void planRoom(std::size_t i);
  Formula planCapacity(std::size_t i);
  bool multiplies(std::size_t buffer, std::size_t factor) const;
  bool isColumnCount(std::size_t buffer, std::size_t factor) const;
  bool isCheckedAgainstLength(std::size_t index) const;
  bool isTable(std::size_t i) const;
  Formula roomOf(std::size_t i, std::optional<std::size_t> length) const;
  SequenceLimits limitsOf(std::size_t i) const;
  void observeElements(std::size_t i, const std::shared_ptr<std::string> &count);

  Context &context;
  model::FunctionId id;
  const model::Function &function;
  const std::vector<model::Parameter> &parameters;
  std::vector<Extent> extents;
  std::set<std::size_t> planned;
  const std::set<std::size_t> &bound;
  Arguments &result;
};

} // namespace rbt::emit
