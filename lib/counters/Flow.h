// Which places of a function need a counter. What flows into a point flows out of it, so counters
// on the edges that a spanning tree of the flow graph leaves out give the flow on all the others.
// The tree takes the edges that are likely to be hot.
#pragma once

#include "rbt_counters.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstrTypes.h>

#include <vector>

namespace rbt::counters {

/// The function that probes call, with their id.
inline constexpr llvm::StringLiteral markName = "rbt_reach";

/// Knows which calls may not return exactly once, through exit, an exception, longjmp or fork.
class Departures {
public:
  explicit Departures(const llvm::Module &module);
  bool mayDepart(const llvm::Instruction &instruction) const;

private:
  llvm::DenseSet<const llvm::Function *> departing;
};

/// An rbt_counter_table in the making.
struct Table {
  int counters = 0;
  int sums = 0;
  std::vector<rbt_term> terms;
};

struct Counter {
  int index = 0;
  /// It counts the times that control comes to this instruction.
  llvm::Instruction *place = nullptr;
};

/// Removes the function's marks, and adds to `table` how their counts follow from the counters that
/// it returns. An edge that needs a counter gets a block for it.
std::vector<Counter> planCounters(llvm::Function &function, const Departures &departures,
                                  Table &table);

} // namespace rbt::counters
