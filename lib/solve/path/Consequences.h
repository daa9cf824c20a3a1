// What follows from the proofs so far by the shape of the paths alone, without a solver.
#pragma once

#include "Encoding.h"

#include "rbt/solve/PathSolver.h"

namespace rbt::solve::path {

using Proofs = std::map<model::ProbeId, model::Proof>;

/// That the probe fires in the code that is encoded.
Term waysTo(const Encoding &encoding, model::ProbeId probe);

class Consequences {
public:
  Consequences(const Encoding &encoding, const Proofs &proofs);

  /// Takes in the proof that the probe has now been given.
  void add(model::ProbeId probe);
  /// Gives the proofs that together close every way to the truth, if there are such.
  std::optional<model::Proof> refute(const Term &truth);

private:
  using Causes = std::set<model::ProbeId>;
  const std::optional<Causes> &causesOf(const Term &truth);

  const Encoding &encoding;
  const Proofs &proofs;
  /// By the term's id. The encoding holds these terms; `asked` holds the others.
  std::unordered_map<unsigned, std::optional<Causes>> proved;
  std::unordered_map<unsigned, std::optional<Causes>> derived;
  std::vector<Term> asked;
};

} // namespace rbt::solve::path
