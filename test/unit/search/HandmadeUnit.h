#pragma once

#include "unit/UnitSearch.h"

#include <gtest/gtest.h>

namespace rbt::search {

/// One function `f` of one body, with no program behind it. Fill in the tables, then call `load`.
class HandmadeUnit : public testing::Test {
protected:
  HandmadeUnit() {
    options.runs = 1000;
    tables.probes.bodies.push_back({.key = "f", .name = "f", .place = {"f.c", 1}});
    tables.units.shapes.emplace_back();
    tables.units.units.push_back({.name = "f", .goalBodies = {0}, .reachedBodies = {0}});
  }

  model::ShapeId addShape(const model::Shape &shape) {
    tables.units.shapes.push_back(shape);
    return tables.units.shapes.size() - 1;
  }
  model::ShapeId addBytes() {
    return addShape(
        {.kind = model::ShapeKind::Sequence, .element = addShape(model::integerShape(8, false))});
  }
  void addParameter(const std::string &name, model::ShapeId shape) {
    tables.units.shapes[0].fields.push_back({name, shape, model::Role::Parameter});
  }
  void addInteger(const std::string &name) {
    addParameter(name, addShape(model::integerShape(32, true)));
  }

  /// Condition n is on line n + 2. Its outcomes are the probes 2n for true and 2n + 1 for false.
  void addCondition(const std::string &text, model::AtomOperator op = model::AtomOperator::Less) {
    model::ProbeTable &table = tables.probes;
    const auto atom = static_cast<AtomId>(table.atoms.size());
    const model::Place place{"f.c", atom + 2};
    table.atoms.push_back({.op = op,
                           .operands = model::OperandKind::Signed,
                           .body = 0,
                           .place = place,
                           .text = text,
                           .whenTrue = 2 * atom,
                           .whenFalse = 2 * atom + 1});
    for (const char *label : {"true", "false"})
      table.probes.push_back({.kind = model::ProbeKind::Branch,
                              .body = 0,
                              .place = place,
                              .text = text,
                              .label = label,
                              .atom = atom});
  }

  UnitContext &load() {
    target = std::make_unique<Target>(tables);
    loaded = std::make_unique<UnitContext>(options, *target, 0, interrupted);
    return *loaded;
  }

  Options options;
  Target::Tables tables;
  std::atomic<bool> interrupted = false;
  std::unique_ptr<Target> target;

private:
  std::unique_ptr<UnitContext> loaded;
};

} // namespace rbt::search
