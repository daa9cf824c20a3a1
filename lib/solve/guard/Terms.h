// Z3's unlimited integers and rationals, with constants folded as terms are built.
#pragma once

#include "../path/Terms.h"
#include "rbt/spec/Type.h"

namespace rbt::solve::guard {

using path::both;
using path::either;
using path::negate;
using path::Term;

Term integer(z3::context &context, spec::Integer value);
/// An infinity is a number beyond every double. `value` must not be NaN.
Term rational(z3::context &context, double value);
/// None for anything but a numeral that fits.
std::optional<spec::Integer> integerOf(const Term &term);
/// The double nearest to a rational or algebraic number.
double doubleOf(const Term &number);

/// Evaluates the outermost operator if its operands are constants.
Term computed(const Term &term);

Term implies(const Term &condition, const Term &consequence);
Term select(const Term &condition, const Term &ifTrue, const Term &ifFalse);
Term isSame(const Term &left, const Term &right);
Term isBelow(const Term &left, const Term &right);
Term isAtMost(const Term &left, const Term &right);
/// Inclusive.
Term isBetween(const Term &value, spec::Integer least, spec::Integer greatest);
Term add(const Term &left, const Term &right);
Term subtract(const Term &left, const Term &right);
Term magnitude(const Term &number);
/// 1 or 0.
Term counted(const Term &truth);

} // namespace rbt::solve::guard
