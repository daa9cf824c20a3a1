// Where the parts of a unit's input lie among the arguments and the memory at its entry.
#pragma once

#include "Encoding.h"
#include "Query.h"

#include "rbt/model/Value.h"

namespace rbt::solve::path {

/// A part of the input. One that is not tied to a term keeps the value that it had.
struct InputPart {
  const model::Shape *shape;
  model::Value nearest;
  /// A scalar's bits, a sequence's length, or whether an optional is present.
  std::optional<Term> term;
  /// The fields, the first elements, or what an optional holds.
  std::vector<InputPart> items;
  /// A sequence's length, where the program itself has it.
  std::optional<Term> length;
};

class Inputs {
public:
  /// Each sequence has at least its first `elements` tied.
  Inputs(Encoding &encoding, const model::Program &program, const model::Function &function,
         const model::ShapeTable &shapes, model::ShapeId shape, const model::Value &nearest,
         unsigned elements);

  const InputPart &whole() const { return root; }

  /// The bits of the parameter, member or global that the role names. None unless it is of that
  /// kind.
  std::optional<Term> valueOf(const model::Field &object, model::TypeKind kind);

  /// What holds of the inputs that the harness can build, read in bounds up to `order`. It is for
  /// finding inputs: no proof rests on it.
  Term canBeBuilt(std::size_t order) const;
  /// For each tied part, that it is as in `nearest`. The last elements of sequences come first,
  /// since to change one of those disturbs the least of a path.
  std::vector<Term> likenesses() const;
  model::Value valueIn(const Query &query) const { return valueOf(root, query); }

private:
  /// Bytes in memory, or bits in registers.
  struct Location {
    std::optional<Address> address;
    std::optional<Term> bits;
    std::uint64_t bitOffset = 0;
    std::uint32_t bitWidth = 0;
  };

  std::optional<Location> locateParameter(std::size_t index);
  std::optional<std::pair<Location, model::TypeId>> locate(const model::Field &field);
  std::optional<std::pair<Location, model::TypeId>>
  locateMember(const Location &record, model::TypeId type, const std::string &name);
  Term load(const Location &location, model::TypeId type);
  /// Extended to the width of a pointer.
  Term loadWide(const Location &location, model::TypeId type);

  InputPart untied(model::ShapeId shape, const model::Value &nearest) const {
    return {&shapes[shape], nearest};
  }
  void tie(InputPart &part, const Location &location, model::TypeId type,
           const std::optional<Term> &length);
  void tieScalar(InputPart &part, const Term &bits);
  void tiePointee(InputPart &part, const Term &pointer, model::TypeId target,
                  const std::optional<Term> &length, const Term &isPresent);
  void tieElements(InputPart &part, const Location &first, model::TypeId element,
                   const std::optional<Term> &length, bool mayBeString);
  void tieFields(InputPart &part, const Location &location, model::TypeId type);
  void tieContainer(InputPart &part, const Location &location, const model::Type &type);
  model::Value valueOf(const InputPart &part, const Query &query) const;

  Encoding &encoding;
  const model::Program &program;
  const model::Function &function;
  const model::ShapeTable &shapes;
  unsigned elements;
  unsigned partsLeft;
  std::vector<Term> constraints;
  /// The base of each block of memory, with its size.
  std::vector<std::pair<Term, Term>> blocks;
  InputPart root;
};

/// That an integer's bits lie between its shape's bounds.
Term isWithinBounds(const model::Shape &shape, const Term &bits);

} // namespace rbt::solve::path
