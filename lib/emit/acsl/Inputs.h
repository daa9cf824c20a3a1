// The arguments and globals of a test under an ACSL contract. They are built in three steps: each
// object from its own field, then the sizes that depend on other inputs, then the pointers that
// share memory.
#pragma once

#include "Checks.h"
#include "Objects.h"

namespace rbt::emit::acsl {

class Inputs {
public:
  /// Throws Unsupported.
  Inputs(Context &context, const Checks &checks);

  std::vector<model::Field> fields;
  /// For each field, the shape of its values inside the precondition.
  std::vector<model::ShapeId> validShapes;
  /// Those that it sets.
  std::set<model::GlobalId> globals;

  void build(Code &code, Datum &record, CallSite &site) const;

private:
  using Step = std::function<void(Code &, Datum, CallSite &)>;

  void add(model::Field field, model::ShapeId valid, Step step);
  void addParameter(std::size_t index);
  void addMeasured(std::size_t index, const Block &block);
  void addGlobal(model::GlobalId id);
  void addOverlap();
  void addInside(const Block &block);

  void resize(Code &code, const Block &block, CallSite &site) const;
  /// The address of a pointer parameter's variable, which is no array from then on.
  std::string placeOf(Code &code, std::size_t parameter, CallSite &site) const;
  void defineInside(Code &code, std::size_t parameter, const Block &outer, const std::string &index,
                    CallSite &site) const;

  Context &context;
  const Checks &checks;
  const Blocks blocks;
  Objects any, valid;
  /// One for each field. Those from `ownSteps` on share memory.
  std::vector<Step> steps;
  std::size_t ownSteps = 0;
};

} // namespace rbt::emit::acsl
