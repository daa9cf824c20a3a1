// Tells a length from an index, by how the integers of a function come to make a subscript.
//
//   for (i = first; i < n; i++) a[i]       first is an index, n a length
//   a[n - 1], a[k % n], a[--n]             n is a length
//   for (i = 0; i <= last; i++) a[i]       last is an index
//   a[y * width + x]                       y and width are sides
#pragma once

#include "facts/ValueSources.h"

namespace rbt::instrument {

struct Measure {
  NodeNames lengths;
  NodeNames indices;
  NodeNames sides;
  /// UseNode::Strided and UseNode::Multiplied.
  Facts facts = 0;
};

class MeasureFinder {
public:
  MeasureFinder(const Evaluation &evaluation, const ValueSources &sources);

  Measure ofSubscript(const clang::Expr &integer) const { return traced(integer, As::Subscript); }
  Measure ofLength(const clang::Expr &integer) const { return traced(integer, As::Length); }
  /// For a pointer that is stepped once in each turn of a loop.
  Measure ofLoop(const clang::Expr &condition) const { return traced(condition, As::Counter); }

  Origins originsOf(const clang::Expr &value) const;

private:
  enum class As { Subscript, Length, Counter, Part };
  struct Limit {
    const clang::Expr *value = nullptr;
    /// The variable stays below it, and not just at or below it.
    bool isExclusive = false;
    bool isOnRight = false;
  };
  struct Trace {
    Measure found;
    llvm::SmallDenseSet<std::pair<Place, unsigned>, 8> seen;
    llvm::SmallDenseSet<Place, 8> limited;
  };

  void noteComparison(const clang::BinaryOperator &comparison);
  void noteCountdown(const clang::Stmt *condition);
  Measure traced(const clang::Expr &integer, As as) const;
  void trace(const clang::Expr &integer, As as, Trace &trace) const;
  void tracePlace(const clang::Expr &place, As as, Trace &trace) const;
  void traceProduct(const clang::BinaryOperator &product, As as, Trace &trace) const;

  const ValueSources &sources;
  const clang::ASTContext &context;
  llvm::DenseMap<Place, std::vector<Limit>> limits;
  llvm::DenseSet<Place> decreased;
  /// By the condition of a loop, before its body runs.
  llvm::DenseSet<Place> countedDown;
};

} // namespace rbt::instrument
