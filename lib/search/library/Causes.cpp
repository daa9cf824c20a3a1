#include "Causes.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

std::size_t callsIn(const model::ShapeTable &shapes, model::ShapeId id, const model::Value &value) {
  const model::Shape &shape = shapes[id];
  if (shape.kind == model::ShapeKind::Sequence && shapes[shape.element].isScalar())
    return 0;
  std::size_t calls = shape.kind == model::ShapeKind::Choice && !shape.isOptional;
  for (const auto &[index, item] : llvm::enumerate(value.items)) {
    calls += callsIn(shapes, model::shapeOfItem(shape, value, index), item);
    if (shape.kind == model::ShapeKind::Record && shape.fields[index].role == model::Role::Mishap)
      calls += item.word != 0;
  }
  return calls;
}

} // namespace

WitnessCost witnessCost(const Target &target, const model::Unit &unit,
                        const model::Failure &failure, const model::Value &input) {
  const model::BodyId own = target.ownBodyOf(unit);
  return {callsIn(target.units.shapes, unit.input, input),
          own == model::noId || !holds(target.probes.bodies[own], failure.place)};
}

void KnownCauses::add(const model::Failure &failure, WitnessCost cost) {
  const std::lock_guard lock(mutex);
  causes.emplace_back(model::Failure{.kind = failure.kind,
                                     .clause = failure.clause,
                                     .place = failure.place,
                                     .detail = failure.detail,
                                     .stack = failure.stack},
                      cost);
}

std::optional<WitnessCost> KnownCauses::costOf(const model::Failure &failure) const {
  const std::lock_guard lock(mutex);
  std::optional<WitnessCost> best;
  for (const auto &[known, cost] : causes)
    if ((!best || cost < *best) && haveSameCauseAcrossUnits(probes, known, failure))
      best = cost;
  return best;
}

} // namespace rbt::search
