#include "Samples.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>

namespace rbt::draft {
namespace {

using search::Experiment;

constexpr std::size_t usualRows = 1500;
constexpr std::size_t mostSurprisesAtOnce = 8;
/// Of each mutant.
constexpr unsigned mostDeviations = 16;
constexpr unsigned eagerTrials = 24;
/// Of each mutant, even once the time is over.
constexpr unsigned leastTrials = 3;

/// Addresses differ from run to run, so only which handles are equal is kept.
Row rowOf(const model::Value &outputs) {
  const std::vector<model::Value> &words = outputs.items.at(0).items;
  Row row;
  std::vector<model::Word> handles;
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    Cell &cell =
        row.emplace_back(Cell{static_cast<rbt_term_kind>(words[i].word), words[i + 1].word});
    if (cell.kind == RBT_TERM_REAL && std::isnan(std::bit_cast<double>(cell.bits)))
      cell = {};
    if (cell.kind != RBT_TERM_HANDLE)
      continue;
    if (!llvm::is_contained(handles, cell.bits))
      handles.push_back(cell.bits);
    cell.bits = llvm::find(handles, cell.bits) - handles.begin();
  }
  return row;
}

class Gatherer {
public:
  Gatherer(Experiment &experiment, const std::vector<Term> &terms, Samples &samples)
      : experiment(experiment), terms(terms), samples(samples) {
    for (const auto &[index, row] : llvm::enumerate(samples.rows))
      positions.emplace(row, index);
    for (const Samples::Deviation &deviation : samples.deviations)
      ++mutants[deviation.mutant].deviations;
  }

  void run(const std::function<Surprise()> &watch) {
    Surprise isSurprise;
    while (const auto runs = experiment.nextRuns()) {
      if (!isSurprise && samples.rows.size() >= usualRows)
        isSurprise = watch();
      std::size_t surprises = 0;
      for (const Experiment::Run &run : *runs)
        if (Row row = rowOf(run.outputs); row.size() == terms.size() && isAssumed(row)) {
          ++samples.calls;
          const bool isWanted = !isSurprise || (surprises < mostSurprisesAtOnce && isSurprise(row));
          surprises += isWanted;
          take(run, row, isWanted);
        }
      tryMutants();
      if (surprises > 0)
        isSurprise = nullptr;
    }
    samples.isExhaustive = experiment.isExhaustive();
  }

private:
  struct Account {
    unsigned sightings = 0;
    unsigned deviations = 0;
  };

  bool isAssumed(const Row &row) const {
    return llvm::all_of(llvm::zip(terms, row), [](const auto &pair) {
      const auto &[term, cell] = pair;
      return term.role != Term::Role::Assumption || !term.type || cell.bits;
    });
  }

  /// A mutant is tried on ever fewer of the calls that reach it.
  void take(const Experiment::Run &run, const Row &row, bool isWanted) {
    samples.hasMutants |= !run.mutants.empty();
    if (isWanted && positions.try_emplace(row, samples.rows.size()).second)
      samples.rows.push_back(row);
    for (const std::uint32_t mutant : run.mutants) {
      Account &account = mutants[mutant];
      const unsigned seen = account.sightings++;
      if (account.deviations < mostDeviations && seen % (1 + seen / eagerTrials) == 0 &&
          (seen < leastTrials || experiment.progress() < 1)) {
        due.push_back({&run, mutant});
        originals.push_back(row);
      }
    }
  }

  void tryMutants() {
    for (const auto &[trial, original, reaction] :
         llvm::zip(due, originals, experiment.react(due, /*fresh=*/false))) {
      Account &account = mutants[trial.mutant];
      // Any run notices a crash, and each costs a process.
      account.deviations += reaction.fails ? mostDeviations / 2 : 0;
      Row cells = reaction.outputs ? rowOf(*reaction.outputs) : original;
      if (cells == original || cells.size() != terms.size() ||
          account.deviations >= mostDeviations || !startAlike(cells, original))
        continue;
      const auto [position, isNew] = positions.try_emplace(original, samples.rows.size());
      if (isNew)
        samples.rows.push_back(original);
      if (!shown.emplace(trial.mutant, position->second).second)
        continue;
      ++account.deviations;
      samples.deviations.push_back({position->second, trial.mutant, std::move(cells)});
    }
    due.clear();
    originals.clear();
  }

  bool startAlike(const Row &one, const Row &other) const {
    for (std::size_t i = 0; i < terms.size(); ++i)
      if (!terms[i].isFinal &&
          (one[i].kind != other[i].kind || (one[i].kind != RBT_TERM_HANDLE && one[i] != other[i])))
        return false;
    return true;
  }

  Experiment &experiment;
  const std::vector<Term> &terms;
  Samples &samples;
  std::map<Row, std::size_t> positions;
  std::map<std::uint32_t, Account> mutants;
  std::set<std::pair<std::uint32_t, std::size_t>> shown;
  std::vector<Experiment::Trial> due;
  std::vector<Row> originals;
};

} // namespace

void gather(Experiment &experiment, const std::vector<Term> &terms, Samples &samples,
            const std::function<Surprise()> &watch) {
  Gatherer(experiment, terms, samples).run(watch);
}

} // namespace rbt::draft
