#include "Causes.h"

#include "rbt_protocol.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

using model::FailureKind;

bool isSanitizerReport(const model::Failure &failure) {
  return failure.kind == FailureKind::Memory || failure.kind == FailureKind::Undefined;
}

bool isAtAPlaceInTheCode(const model::Failure &failure) {
  return failure.kind >= FailureKind::Crash && failure.kind <= FailureKind::Undefined &&
         failure.place.line != 0;
}

bool holds(const model::Body &body, const model::Place &place) {
  return body.place.line <= place.line && place.line <= body.endLine &&
         body.place.file == place.file;
}

/// Whether `b` was caught in the function in which `a` was, or in one that it had called.
bool passesThrough(const model::ProbeTable &probes, const model::Failure &a,
                   const model::Failure &b) {
  const auto body =
      llvm::find_if(probes.bodies, [&](const model::Body &each) { return holds(each, a.place); });
  return body != probes.bodies.end() &&
         (holds(*body, b.place) || llvm::any_of(b.stack, [&](const model::Frame &frame) {
            return holds(*body, frame.place);
          }));
}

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

bool haveSameCause(const model::Failure &a, const model::Failure &b) {
  // A hang is caught at any line of its loop, or of a function that the loop calls.
  if (a.kind == FailureKind::Hang && b.kind == FailureKind::Hang)
    return true;
  const bool samePlace = a.place.line == b.place.line && a.place.file == b.place.file;
  // The stack can end in any function of a recursion, or in one that it calls.
  if (a.kind == b.kind && a.clause == b.clause)
    return samePlace || a.clause == RBT_OVERFLOW_CLAUSE;
  // What is a signal in one build is a sanitizer's report in the other.
  return samePlace && a.place.line != 0 &&
         ((a.kind == FailureKind::Crash && isSanitizerReport(b)) ||
          (isSanitizerReport(a) && b.kind == FailureKind::Crash));
}

bool haveSameCauseAcrossUnits(const model::ProbeTable &probes, const model::Failure &a,
                              const model::Failure &b) {
  if (!isAtAPlaceInTheCode(a) || !isAtAPlaceInTheCode(b) || !haveSameCause(a, b))
    return false;
  return (a.place.line == b.place.line && a.place.file == b.place.file) ||
         passesThrough(probes, a, b) || passesThrough(probes, b, a);
}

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
