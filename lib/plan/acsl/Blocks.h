// How a test gives each pointer under an ACSL contract its elements.
#pragma once

#include "../Planner.h"

namespace rbt::plan {

class Blocks {
public:
  Blocks(Planner &planner, const spec::Process &process);

  const spec::Process &process;
  const model::Function &function;
  /// A pointer comes after those that lead to it.
  std::vector<Block> all;

  const Block *behind(const spec::Lvalue &pointer) const;
  /// The block whose length or end this is.
  const Block *measuredBy(const spec::Lvalue &limit) const;
  spec::Lvalue parameter(std::size_t index) const;
  /// The pairs of parameters whose elements may overlap.
  std::vector<MemoryInputs::Overlap> mayOverlap() const;

private:
  void describe(Block &block) const;
  void sizeFromCode(Block &block) const;
  bool canMeasure(const Block &block) const;
  bool canMatch(const Block &block) const;
  bool isTriedNegative(const spec::Lvalue &length) const;

  Planner &planner;
};

} // namespace rbt::plan
