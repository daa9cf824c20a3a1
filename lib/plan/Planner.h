// What the parts of one plan share while it is being made.
#pragma once

#include "rbt/infer/Facts.h"
#include "rbt/model/Literals.h"
#include "rbt/model/StoredValue.h"
#include "rbt/model/TypeTraits.h"
#include "rbt/model/Unsupported.h"
#include "rbt/plan/Plan.h"

#include <fmt/core.h>

#include <functional>
#include <set>

namespace rbt::plan {

using model::Unsupported;

/// What is known of an object besides its type.
struct Hints {
  /// The parameter's, member's or global's.
  std::string name;
  model::PointerUse use;
  bool isParameter = false;
  /// The function neither keeps nor releases it, so the test must release it.
  bool isOnlyLent = false;
  /// Of a container that may be empty, so that a tree of them needs no null to end.
  bool isElement = false;
  bool mayBeNoEnumerator = false;
};

enum class HandleAge {
  New,
  /// It has had calls, and may be a copy of another.
  Used,
  /// Or it is a part of another.
  UsedOrLent,
};

/// Types contain each other, and so do their recipes. The code for each kind of type asks for those
/// of its parts here, and Catalogue answers, so that no kind knows another.
class Planner {
public:
  Planner(const infer::Facts &facts, Plan &plan)
      : facts(facts), program(facts.program), plan(plan), shapes(plan.table.shapes) {}
  virtual ~Planner() = default;

  const infer::Facts &facts;
  const model::Program &program;
  Plan &plan;
  model::ShapeTable &shapes;

  const model::Type &type(model::TypeId id) const { return program.types[id]; }
  const model::Function &function(model::FunctionId id) const { return program.functions[id]; }

  /// Any value that the code may fairly be given. Throws Unsupported.
  virtual RecipePtr recipeFor(model::TypeId type, const Hints &hints = {}) = 0;
  /// A pointer to a record that the library's own functions make; null when they make none.
  virtual RecipePtr handle(model::TypeId pointer, HandleAge age = HandleAge::Used) = 0;
  /// A call that tests make on the way to the one under test. Throws Unsupported.
  virtual const Call *setUpCall(model::FunctionId function,
                                std::optional<std::size_t> handle = {}) = 0;
  /// Whether the recipe of this record is being put together, so that a pointer to it closes a
  /// cycle.
  virtual bool isOpen(model::TypeId record) const = 0;
  /// Whether it is an argument of a set-up call that is being planned.
  virtual bool isInSetUp() const = 0;
  /// False for a member of a very large record that the function at hand never mentions.
  virtual bool matters(model::TypeId record, const model::Member &member) = 0;

  /// The function whose inputs are being planned, if they are one function's.
  std::optional<model::FunctionId> focus;
  /// Whether they are those of a call in a schema or a law, which says itself how calls relate.
  bool isInSequence = false;
  /// The classes to which a way through other classes is being sought.
  std::set<model::TypeId> sought;
  /// Those of callbacks and mocks.
  std::set<model::ShapeId> scriptedShapes;

  template <class How> Recipe *addRecipe(model::TypeId of, model::ShapeId shape, How how) {
    return plan.add(Recipe{type(of).unqualified, shape, std::move(how)});
  }

  model::ShapeId addShape(model::Shape shape);
  model::ShapeId addRecord(std::vector<model::Field> fields);
  model::ShapeId addChoice(std::vector<model::Field> alternatives);
  model::ShapeId addOptional(model::ShapeId present);
  /// `limits` gives the bounds, order and uniqueness.
  model::ShapeId addSequence(model::ShapeId element, model::Shape limits = {});

  /// Records that building a value of the shape calls the function.
  void noteCall(model::ShapeId shape, model::FunctionId function) {
    calls.emplace(shape, function);
  }
  /// Those of the fields, and of their parts at any depth.
  std::vector<model::ShapeId> shapesUnder(const std::vector<model::Field> &fields) const;
  /// The constructors, factories and earlier calls that building the fields can make.
  std::vector<model::FunctionId> callsToBuild(const std::vector<model::Field> &fields) const;

  /// The shape of one of the producers' calls. A choice of one is just its arguments.
  model::ShapeId shapeOfOne(const std::vector<Producer> &producers);
  /// The same for the same calls, whichever file wants the handle.
  model::ShapeId shapeOfHandle(const hold::Handle &handle);
  /// Any sequence of set-up calls of the functions, less those whose arguments cannot be made. Null
  /// when none is left. `object` is as in a Repetition.
  const Repetition *history(const std::vector<model::FunctionId> &functions,
                            std::optional<model::TypeId> object);

  /// An identifier that no other stub's code has.
  std::string uniqueName(std::string_view hint);

private:
  model::Field choiceOf(const Call &call) const;
  const Repetition *repetitionOf(const std::vector<const Call *> &possible,
                                 std::optional<model::TypeId> object);

  std::multimap<model::ShapeId, model::FunctionId> calls;
  template <class Step>
  using Repetitions =
      std::map<std::pair<std::vector<Step>, std::optional<model::TypeId>>, const Repetition *>;
  Repetitions<model::FunctionId> histories;
  Repetitions<const Call *> repetitions;
  std::map<std::pair<std::vector<const Call *>, const Repetition *>, model::ShapeId> handleShapes;
  std::set<std::string> names;
};

Unsupported unbuildable(const model::Type &type);
/// The type as a message names it.
std::string shown(const model::Type &type);

} // namespace rbt::plan
