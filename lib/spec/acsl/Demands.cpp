#include "Demands.h"

#include "../DemandReader.h"
#include "Places.h"
#include "Syntax.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::spec::acsl {
namespace {

/// Its sequences are the footprints, by their positions.
class MemoryReader : DemandReader {
public:
  MemoryReader(const model::Program &program, Process &process)
      : DemandReader(process.pre), places(program, process), memory(process.memory) {
    while (addresses.size() < memory.footprints.size())
      addresses.push_back(unknowns.add(1, INT64_MAX));
  }

  void readIntervals() {
    const auto narrow = [&](const ExprPtr &subject, Orders orders, Integer limit) {
      const auto object = places.objectOf(subject);
      if (!object || llvm::is_contained(object->steps, "[]"))
        return;
      if (!intervalOf(*object))
        memory.intervals.push_back({*object, {}});
      Interval &interval = *intervalOf(*object);
      spec::Bounds bounds{interval.least, interval.greatest};
      bounds.keep(orders, limit);
      interval = {bounds.least, bounds.greatest};
    };
    forEachFact([&](const ExprPtr &left, Orders orders, const ExprPtr &right) {
      forEachBound(left, orders, right, narrow);
    });
  }

  /// The rows of a table share one footprint, so what is demanded of them is read of any one row.
  /// The footprints before `outer` are dealt with.
  void readElements(std::size_t id, std::size_t outer = 0) {
    Footprint &footprint = memory.footprints[id];
    for (; outer < id; ++outer)
      if (const Footprint &table = memory.footprints[outer];
          table.count && isBehind(footprint.pointer, table) && valueOf(table.count) != Affine(1))
        return supposeElement(sequenceOf(outer), [&] { readElements(id, outer + 1); });
    if (!footprint.count || valueOf(footprint.count) == Affine(1) ||
        llvm::is_contained(footprint.pointer.steps, "[]"))
      return;
    const spec::Bounds bounds = boundsOfElements(sequenceOf(id));
    footprint.arrangement = arrangementOf(sequenceOf(id));
    footprint.elements = {bounds.least, bounds.greatest};
  }

private:
  static bool isBehind(Lvalue object, const Footprint &footprint) {
    const std::size_t steps = footprint.pointer.steps.size();
    const bool isDeeper = object.steps.size() > steps;
    object.steps.resize(steps);
    return isDeeper && object == footprint.pointer;
  }

  Interval *intervalOf(const Lvalue &object) {
    const auto found =
        std::ranges::find(memory.intervals, object, &std::pair<Lvalue, Interval>::first);
    return found == memory.intervals.end() ? nullptr : &found->second;
  }

  Sequence sequenceOf(std::size_t id) {
    const Footprint &footprint = memory.footprints[id];
    spec::Bounds lengths{0, longestSequence};
    lengths.narrow({0, footprint.count->type->greatest});
    if (const Interval *interval = footprint.limit ? intervalOf(*footprint.limit) : nullptr;
        interval && footprint.limit->steps.empty() && !places.pointsToData(footprint.limit->type))
      lengths.narrow({0, interval->greatest});
    return {id, *lengths.greatest, valueOf(footprint.count)};
  }

  /// How many bytes into the footprint the expression reads.
  std::optional<Affine> offsetOf(const Expr &load, std::size_t id) {
    const auto address = load.op == Op::Load ? valueOf(load.operands[0]) : std::nullopt;
    return address ? std::optional(*address - addresses[id]) : std::nullopt;
  }

  std::optional<Affine> givenValue(const ExprPtr &expr) override {
    const std::optional<Lvalue> object = supposed.empty() ? std::nullopt : places.objectOf(expr);
    for (const auto &[id, length, row, later] : supposed) {
      const Footprint &footprint = memory.footprints[id];
      const Integer size = places.elementBytes(footprint.pointer);
      if (object && isBehind(*object, footprint)) {
        const auto offset = offsetOf(*expr, id);
        const Affine inRow = offset ? offset->plus(row, -size) : -1;
        if (!unknowns.isAtMost(0, inRow) || !unknowns.isAtMost(inRow, size - 1))
          return std::nullopt;
      } else if (object && object == footprint.pointer) {
        return addresses[id];
      } else if (object && object == footprint.limit && places.pointsToData(object->type)) {
        return addresses[id].plus(length, size);
      } else if (const Linear excess = Linear(expr).add(footprint.count, -1);
                 excess.parts.empty()) {
        return length + excess.constant;
      }
    }
    return std::nullopt;
  }

  std::optional<Affine> positionOf(const ExprPtr &expr, std::size_t id) override {
    const model::Type &element =
        places.type(places.type(memory.footprints[id].pointer.type).target);
    const bool isReinterpreted =
        element.kind == model::TypeKind::Integer &&
        (!expr->type->least || (expr->type->least < 0) != element.isSigned);
    const Integer size = places.elementBytes(memory.footprints[id].pointer);
    const auto offset = expr->integer == size ? offsetOf(*expr, id) : std::nullopt;
    if (!offset || isReinterpreted || unknowns.apply(Op::Remainder, *offset, size) != Affine(0))
      return std::nullopt;
    return unknowns.apply(Op::Divide, *offset, size);
  }

  Places places;
  Memory &memory;
  std::vector<Affine> addresses;
};

} // namespace

void inferDemands(const model::Program &program, Process &process) {
  try {
    MemoryReader(program, process).readIntervals();
    for (std::size_t id = 0; id < process.memory.footprints.size(); ++id)
      MemoryReader(program, process).readElements(id);
  } catch (const NotExecutable &) { // NOLINT(bugprone-empty-catch): the rest is left to the search
  }
}

} // namespace rbt::spec::acsl
