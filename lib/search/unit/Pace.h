// Keeps slow inputs from eating the budget. A call is most often slow because one number is large,
// so a number that has made one slow is seldom that large again.
#pragma once

#include "rbt/generate/Input.h"
#include "rbt/generate/Random.h"

#include <span>

namespace rbt::search {

class Pace {
public:
  Pace(const model::ShapeTable &shapes, generate::Random &random)
      : shapes(shapes), random(random) {}

  /// Learns from a mutant that was cut, if it differs from its quick parent in one integer.
  void blame(const generate::Input &parent, std::span<const model::Word> mutant);

  /// Nearly always, shortens the blamed integers that the mutant has changed.
  void tame(const generate::Input &parent, std::span<model::Word> mutant) {
    if (!limits.empty())
      shorten(parent, mutant);
  }

private:
  struct Limit {
    /// An index in Input::fields.
    std::uint32_t field = 0;
    unsigned bits = 0;
  };

  void shorten(const generate::Input &parent, std::span<model::Word> mutant);

  const model::ShapeTable &shapes;
  generate::Random &random;
  std::vector<Limit> limits;
};

} // namespace rbt::search
