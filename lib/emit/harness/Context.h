// What the units of one target share while they are planned.
#pragma once

#include "rbt/model/Probes.h"
#include "rbt/model/Program.h"
#include "rbt/model/Shape.h"

#include <map>
#include <memory>
#include <vector>

namespace rbt::emit {

class Catalogue;
class Contracts;
class Stubs;

/// It outlives every recipe and driver, so they may keep references to it.
class Context {
public:
  Context(const model::Program &program, model::ProbeTable &probes);
  ~Context();

  const model::Program &program;
  model::ProbeTable &probes;
  model::ShapeTable shapes;
  /// Null while they are being bound, and when there are none.
  Contracts *contracts = nullptr;

  const model::Type &type(model::TypeId id) const { return program.types[id]; }
  const model::Function &function(model::FunctionId id) const { return program.functions[id]; }

  model::ShapeId addShape(model::Shape shape);
  model::ShapeId addRecord(std::vector<model::Field> fields);
  model::ShapeId addChoice(std::vector<model::Field> alternatives);
  model::ShapeId addOptional(model::ShapeId present);
  /// `limits` gives the bounds, order and uniqueness.
  model::ShapeId addSequence(model::ShapeId element, model::Shape limits = {});

  /// The functions that calls of `roots` can run, those included. A stub calls nothing.
  std::vector<model::FunctionId> reachedFrom(const std::vector<model::FunctionId> &roots) const;

  /// Records that building a value of the shape calls the function.
  void noteCall(model::ShapeId shape, model::FunctionId function) {
    calls.emplace(shape, function);
  }
  /// The constructors, factories and earlier calls that building the fields can make.
  std::vector<model::FunctionId> callsToBuild(const std::vector<model::Field> &fields) const;

  /// The atoms of a function's own body.
  std::vector<const model::Atom *> atomsOf(const model::Function &function) const;
  std::vector<std::string_view> statementsOf(const model::Function &function) const;
  /// None for a function with no probes.
  std::optional<model::BodyId> bodyOf(const model::Function &function) const;

  Catalogue &catalogue() { return *ownCatalogue; }
  Stubs &stubs() const { return *ownStubs; }

private:
  std::multimap<model::ShapeId, model::FunctionId> calls;
  std::map<std::string, model::BodyId> bodies;
  std::multimap<model::BodyId, model::AtomId> atoms;
  std::multimap<model::BodyId, model::ProbeId> statements;
  std::unique_ptr<Catalogue> ownCatalogue;
  std::unique_ptr<Stubs> ownStubs;
};

} // namespace rbt::emit
