// Keeps slow inputs from eating the budget. A call is most often slow because one number is large,
// so a number that has made one slow is kept small for most of the search.
#pragma once

#include "../UnitContext.h"

#include <set>

namespace rbt::search {

class NumberLimiter {
public:
  NumberLimiter(UnitContext &context, model::ShapeId root) : context(context), root(root) {}

  /// For each suspect in a slow input, the input with all its other numbers small. The first has
  /// none that is large, and the suspect `noId`.
  struct Trials {
    std::vector<model::ShapeId> suspects;
    std::vector<Words> inputs;
  };
  Trials trialsFor(const Words &slowInput);
  /// A loop of 2 to the power of `smallBits` rounds takes microseconds.
  static constexpr unsigned smallBits = 14;
  Words withSmallNumbers(const Words &input, unsigned bits = smallBits) const;
  /// Its trial was slow too.
  void blame(model::ShapeId integer);

  /// Accounts for a step of the search, and decides whether the next keeps numbers small.
  void spend(double seconds);

  /// What the present step is to make its values of.
  const model::ShapeTable &shapes() const { return isLimiting ? smallShapes : context.shapes; }
  /// Null unless the present step keeps numbers small.
  generate::Generator *smallGenerator() { return isLimiting ? &*generator : nullptr; }

private:
  UnitContext &context;
  const model::ShapeId root;
  std::set<model::ShapeId> blamed;
  model::ShapeTable smallShapes;
  std::optional<generate::Generator> generator;
  bool isLimiting = false;
  /// Seconds that steps with large numbers may still take.
  double credit = 0;
};

} // namespace rbt::search
