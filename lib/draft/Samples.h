// The values that a function's terms have had, in calls of the code and of its mutants.
#pragma once

#include "Terms.h"
#include "rbt/search/Experiment.h"
#include "rbt_terms.h"

namespace rbt::draft {

struct Cell {
  rbt_term_kind kind = RBT_TERM_UNDEFINED;
  /// A handle's is its number in its row.
  model::Word bits = 0;

  auto operator<=>(const Cell &) const = default;
  bool isDefined() const { return kind != RBT_TERM_UNDEFINED; }
  bool isInteger() const { return kind == RBT_TERM_NATURAL || kind == RBT_TERM_NEGATIVE; }
  spec::Integer integer() const {
    return kind == RBT_TERM_NEGATIVE ? spec::Integer{static_cast<std::int64_t>(bits)}
                                     : spec::Integer{bits};
  }
};

/// A cell for each term.
using Row = std::vector<Cell>;

struct Samples {
  /// What a mutant gives in place of one of the rows.
  struct Deviation {
    std::size_t row = 0;
    std::uint32_t mutant = 0;
    Row cells;
  };
  /// All differ.
  std::vector<Row> rows;
  std::vector<Deviation> deviations;
  std::size_t calls = 0;
  /// Whether any call reached a mutant.
  bool hasMutants = false;
  /// The rows are those of all the inputs that there are.
  bool isExhaustive = false;
};

/// Adds to `samples` until the experiment's time is over. Once they are many, a row is added only
/// if `isSurprise` says so; it is asked anew from `watch` from time to time.
using Surprise = std::function<bool(const Row &)>;
void gather(search::Experiment &experiment, const std::vector<Term> &terms, Samples &samples,
            const std::function<Surprise()> &watch);

} // namespace rbt::draft
