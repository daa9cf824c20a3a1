#include "Consequences.h"

namespace rbt::solve::path {

Term waysTo(const Encoding &encoding, model::ProbeId probe) {
  Term some = encoding.formula.context.bool_val(false);
  // A probe whose id is not a constant could be any.
  for (const model::ProbeId id : {probe, model::noId})
    if (const auto found = encoding.occurrences.find(id); found != encoding.occurrences.end())
      for (const Occurrence &occurrence : found->second)
        some = either(some, occurrence.reached);
  return some;
}

Consequences::Consequences(const Encoding &encoding, const Proofs &proofs)
    : encoding(encoding), proofs(proofs) {
  for (const auto &[probe, proof] : proofs)
    add(probe);
}

void Consequences::add(model::ProbeId probe) {
  derived.clear();
  asked.clear();
  if (const auto found = encoding.occurrences.find(probe); found != encoding.occurrences.end())
    for (const Occurrence &occurrence : found->second)
      if (std::optional<Causes> &causes = proved[occurrence.reached.id()];
          !causes || probe < *causes->begin())
        causes = Causes{probe};
}

const std::optional<Consequences::Causes> &Consequences::causesOf(const Term &truth) {
  for (const auto *known : {&proved, &derived})
    if (const auto found = known->find(truth.id()); found != known->end())
      return found->second;
  std::optional<Causes> causes;
  if (truth.is(Z3_OP_AND)) {
    for (unsigned i = 0; i < truth.num_args() && !causes; ++i)
      causes = causesOf(truth.arg(i));
  } else if (truth.is(Z3_OP_OR)) {
    causes.emplace();
    for (unsigned i = 0; i < truth.num_args() && causes; ++i) {
      if (const std::optional<Causes> &more = causesOf(truth.arg(i)))
        causes->insert(more->begin(), more->end());
      else
        causes.reset();
    }
  }
  return derived.emplace(truth.id(), std::move(causes)).first->second;
}

std::optional<model::Proof> Consequences::refute(const Term &truth) {
  const std::optional<Causes> &causes = causesOf(asked.emplace_back(truth));
  if (!causes)
    return std::nullopt;
  model::Proof whole;
  for (const model::ProbeId cause : *causes)
    addTo(whole, proofs.at(cause));
  return whole;
}

} // namespace rbt::solve::path
