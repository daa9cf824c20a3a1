#include "rbt/model/Shape.h"

namespace rbt::model {

Shape integerShape(std::uint32_t bits, bool isSigned) {
  Shape shape;
  shape.kind = ShapeKind::Integer;
  shape.bits = bits;
  shape.isSigned = isSigned;
  const Word ones = ~Word{0} >> (64 - bits);
  shape.greatest = isSigned ? ones >> 1 : ones;
  shape.least = isSigned ? ~shape.greatest : 0;
  return shape;
}

} // namespace rbt::model
