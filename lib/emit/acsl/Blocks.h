// How a test gives each pointer under an ACSL contract its elements.
#pragma once

#include "../harness/Context.h"
#include "rbt/spec/Process.h"

namespace rbt::emit::acsl {

struct Block : spec::Footprint {
  enum class Kind {
    /// One object.
    Single,
    /// A sequence whose length the contract fixes.
    Fixed,
    /// A sequence that gives `limit` its value.
    Measured,
    /// A sequence that is as long as the one that is Measured by its `limit`.
    Matched,
    /// A sequence that is cut or extended to `count` once the other inputs are there.
    Resized,
    /// A string, or a sequence with spare room where nothing says how long it is.
    Open,
    /// It points among the elements of `within`.
    Inside,
  };

  Kind kind = Kind::Single;
  model::PointerUse use;
  /// As C would write it, with [] for each element.
  std::string name;
  std::uint64_t elementBytes = 1;
  /// The contract allows null, or the code tests for it.
  bool isNullable = false;
};

class Blocks {
public:
  Blocks(const Context &context, const spec::Process &process);

  const spec::Process &process;
  const model::Function &function;
  /// A pointer comes after those that lead to it.
  std::vector<Block> all;

  const Block *behind(const spec::Lvalue &pointer) const;
  /// The block whose length or end this is.
  const Block *measuredBy(const spec::Lvalue &limit) const;
  spec::Lvalue parameter(std::size_t index) const;
  /// The pairs of parameters whose elements may overlap.
  std::vector<std::pair<std::size_t, std::size_t>> mayOverlap() const;

private:
  void describe(Block &block) const;
  void sizeFromCode(Block &block) const;
  bool canMeasure(const Block &block) const;
  bool canMatch(const Block &block) const;
  bool isTriedNegative(const spec::Lvalue &length) const;

  const Context &context;
};

/// The type of a member, an element or a pointee, as one of Lvalue's steps reaches it.
model::TypeId afterStep(const Context &context, model::TypeId from, const std::string &step);
model::TypeId rootType(const Context &context, const model::Function &function,
                       const spec::Lvalue &object);

} // namespace rbt::emit::acsl
