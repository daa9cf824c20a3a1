// The variables of an encoding, and what is known of each. A query draws on this knowledge only
// as far as it needs to: leaving any of it out admits more executions, so a proof stays a proof.
#pragma once

#include "Floats.h"

#include "rbt/model/Probes.h"

#include <functional>
#include <unordered_map>
#include <variant>

namespace rbt::solve::path {

/// A truth that stands for a condition of the program.
struct Decision {
  Term condition;
  /// The probe that fires when it holds; `noId` in code that has none.
  model::ProbeId probe;
  /// The probe's call, or the switch.
  const llvm::Instruction *source = nullptr;
};

/// A value whose definition is dear, and is used only once a model has contradicted it.
struct Deferred {
  Term reached;
  std::vector<Term> operands;
  std::function<Term()> definition;
  /// The lowest level of effort that can afford it.
  unsigned level;
  /// If set, it gives the same value in a form that costs a solver less.
  std::function<Term()> circuit;
};

struct DeferredFloat {
  Term reached;
  FloatOperation operation;
};

/// A byte of memory of unknown content. Cells of one region agree where their offsets do.
struct Cell {
  unsigned region;
  Term offset;
};

/// A truth that holds where the encoding is coarser than the program, as in a summarised loop.
struct Approximation {};

class Formula {
public:
  using Meaning =
      std::variant<std::monostate, Decision, Deferred, DeferredFloat, Cell, Approximation>;

  // NOLINTNEXTLINE(bugprone-exception-escape): a move copies Z3's terms
  struct Variable {
    Meaning meaning;
    std::vector<Term> facts;
    /// Later variables depend on earlier ones.
    std::size_t order = 0;
  };

  Formula(z3::context &context, unsigned pointerBits)
      : context(context), pointerBits(pointerBits) {}

  Term truth(Meaning meaning = {});
  Term bits(unsigned width, Meaning meaning = {});
  /// `operation.result` only gives the width.
  Term floatResult(const Term &reached, FloatOperation operation);
  /// The fact must hold of every execution. It joins each query that mentions the variable.
  void state(const Term &variable, const Term &fact);

  /// A new decision, or the condition itself if it is a constant.
  Term decide(const Term &condition, model::ProbeId probe, const llvm::Instruction *source);
  /// From now on the decision for the condition is this constant.
  void settle(const Term &condition, bool holds);
  /// The latest decision for the condition, made now if there is none.
  Term decisionFor(const Term &condition);

  /// The deferred value is computed under this condition too.
  void alsoReached(const Term &deferred, const Term &reached);

  const std::vector<Term> &approximations() const { return coarse; }
  const Variable *find(const Term &term) const;

  z3::context &context;
  const unsigned pointerBits;

private:
  Term add(const z3::sort &sort, Meaning meaning);

  /// Z3 reuses the id of a term that nothing holds.
  std::vector<Term> held;
  std::vector<Term> coarse;
  std::unordered_map<unsigned, Variable> variables;
  std::unordered_map<unsigned, Term> decisions;
};

} // namespace rbt::solve::path
