// Z3 terms that fold constants as they are built. A value is a truth or a vector of bits: floats,
// pointers and aggregates are their bits too.
#pragma once

#include <llvm/ADT/APInt.h>
#include <z3++.h>

#include <optional>

namespace rbt::solve::path {

/// Assignment always copies, because moving into a z3::expr leaks the old value in Z3 4.8.
struct Term : z3::expr {
  Term(const z3::expr &term) : z3::expr(term) {}
  Term(const Term &) = default;
  Term &operator=(const Term &) = default;
  ~Term() = default;

  bool is(Z3_decl_kind kind) const { return is_app() && decl().decl_kind() == kind; }
  bool isLiteral() const { return is_numeral() || is_true() || is_false(); }
  bool same(const Term &other) const { return Z3_ast(*this) == Z3_ast(other); }
  unsigned width() const { return is_bool() ? 1 : get_sort().bv_size(); }
};

Term number(z3::context &context, const llvm::APInt &value);
/// `value` at the width of `like`.
Term numberLike(const Term &like, std::int64_t value);
std::optional<llvm::APInt> constantOf(const Term &term);

bool isChoiceOfLiterals(const Term &term);

/// Evaluates the outermost operator if its operands are constants, or a choice between two.
Term folded(const Term &term);

Term negate(const Term &truth);
Term both(const Term &left, const Term &right);
Term either(const Term &left, const Term &right);
Term choose(const Term &condition, const Term &ifTrue, const Term &ifFalse);
Term equal(const Term &left, const Term &right);

Term asBits(const Term &term);
Term isNonzero(const Term &term);
Term slice(const Term &bits, unsigned low, unsigned count);
Term resize(const Term &term, unsigned width, bool isSigned = false);
/// `whole` with the bits from `low` replaced by `part`.
Term spliced(const Term &whole, unsigned low, const Term &part);
Term plus(const Term &left, const Term &right);

/// Pointers are kept as `base + offset`, so that their object can be told without a solver.
struct Address {
  Term base;
  Term offset;

  Address(const Term &base, const Term &offset) : base(base), offset(offset) {}
  explicit Address(const Term &pointer);

  Address operator+(const Term &bytes) const { return {base, plus(offset, bytes)}; }
  Address operator+(std::uint64_t bytes) const { return *this + numberLike(offset, bytes); }
  Term pointer() const;
};

} // namespace rbt::solve::path
