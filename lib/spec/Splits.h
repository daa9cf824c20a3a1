// The cases that each tactic splits a set of inputs into. None where it does not apply.
#pragma once

#include "Comparisons.h"
#include "rbt/spec/Specification.h"

namespace rbt::spec {

using Cases = std::vector<ExprPtr>;

Cases standardPartition(const ExprPtr &expr, Specification &specification);
Cases splitByValues(const ExprPtr &subject);
Cases splitByRanges(const ExprPtr &subject, std::vector<ExprPtr> points);
/// At each bound that there is, and between them. `measure` is an integer.
Cases splitByBounds(const ExprPtr &measure, const Bounds &bounds);

/// `len(s)` or `card(s)`.
ExprPtr sizeOf(const ExprPtr &collection);

} // namespace rbt::spec
