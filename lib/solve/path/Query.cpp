#include "Query.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace rbt::solve::path {
namespace {

/// What a check costs beyond the work that Z3 counts.
constexpr std::int64_t costOfCheck = 300;
/// Of the wishes that conflict, this many are tried singly before all give way.
constexpr std::size_t mostSingleWishes = 3;

std::int64_t workCounterOf(const z3::solver &solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i)
    if (statistics.key(i) == "rlimit count")
      return statistics.is_uint(i) ? statistics.uint_value(i)
                                   : static_cast<std::int64_t>(statistics.double_value(i));
  return 0;
}

unsigned levelOfCircuit(const FloatOperation &operation) {
  using enum FloatOperation::Kind;
  if (operation.isConversion())
    return 0;
  const bool isDear =
      operation.kind == Multiply || operation.kind == Divide || operation.kind == SquareRoot;
  return 1 + isDear + (operation.result.width() > 32);
}

} // namespace

Query::Query(Formula &formula, const Budget &budget)
    : formula(formula), budget(budget), solver(formula.context), model(formula.context),
      workLeft(std::min(budget.work, budget.workLeft)), boundsLeft(2U << 2 * budget.level) {
  restart();
}

/// Z3 shares no circuit between assertions that it is given at different times, and is slow to
/// see that two copies of one agree.
void Query::restart() {
  solver = z3::solver(formula.context, "QF_FD");
  leaveSignalsAlone(solver);
  solver.set("random_seed", static_cast<unsigned>(budget.seed));
  if (budget.deadline)
    solver.set("max_memory", SolverMemory::limitInMegabytes());
  given = 0;
}

void Query::require(const Term &truth) {
  asserted.push_back(truth);
  ++batch;
  discover(truth);
}

void Query::discover(const Term &root) {
  held.push_back(root);
  std::deque<Term> queue{root};
  for (; !queue.empty(); queue.pop_front()) {
    const Term term = queue.front();
    if (!seen.insert(term.id()).second)
      continue;
    for (unsigned i = term.num_args(); i-- > 0;)
      queue.emplace_back(term.arg(i));
    const Formula::Variable *variable = formula.find(term);
    if (!variable)
      continue;
    for (const Term &fact : variable->facts)
      asserted.push_back(queue.emplace_back(fact));
    if (std::holds_alternative<Decision>(variable->meaning)) {
      waiting.push_back(term);
    } else if (const auto *cell = std::get_if<Cell>(&variable->meaning)) {
      cells.push_back(term);
      queue.push_back(cell->offset);
    } else if (const auto *deferred = std::get_if<Deferred>(&variable->meaning)) {
      unrefined.push_back({term, batch});
      llvm::append_range(queue, deferred->operands);
    } else if (const auto *real = std::get_if<DeferredFloat>(&variable->meaning)) {
      unrefined.push_back({term, batch});
      llvm::append_range(queue, real->operation.operands);
    }
  }
}

void Query::admitDecisions() {
  if (given > 0 && !waiting.empty())
    restart();
  for (std::size_t count = 6 + 3 * admitted.size(); count > 0 && !waiting.empty(); --count) {
    const Term variable = waiting.front();
    waiting.pop_front();
    const Term meant = formula.truth();
    admitted.push_back({variable, meant});
    require(z3::implies(meant,
                        variable == std::get<Decision>(formula.find(variable)->meaning).condition));
  }
}

z3::check_result Query::check(llvm::ArrayRef<Term> assumptions) {
  if (workLeft <= 0 || budget.isSpent())
    return z3::unknown;
  if (workCounter < 0)
    workCounter = workCounterOf(z3::solver(formula.context, z3::solver::simple()));
  formula.context.set("rlimit", std::to_string(workLeft).c_str());
  if (const auto left = budget.timeLeft())
    formula.context.set("timeout", std::to_string(std::max<long>(1, left->count())).c_str());
  else
    formula.context.set("timeout", std::to_string(UINT_MAX).c_str());
  for (; given < asserted.size(); ++given)
    solver.add(asserted[given]);
  z3::expr_vector literals(formula.context);
  for (const Term &assumption : assumptions)
    literals.push_back(assumption);
  z3::check_result result = z3::unknown;
  try {
    result = budget.interruption->check(solver, literals);
  } catch (const z3::exception &) {
    // Z3 throws when it passes its limit of memory.
    throw OutOfBudget();
  }
  const std::int64_t before = std::exchange(workCounter, workCounterOf(solver));
  const std::int64_t spent = costOfCheck + std::max<std::int64_t>(0, workCounter - before);
  workLeft -= spent;
  budget.workLeft -= spent;
  return result;
}

z3::check_result Query::checkMeant(std::vector<Term> assumptions) {
  for (const Admitted &decision : admitted)
    assumptions.push_back(decision.meant);
  return check(assumptions);
}

std::unordered_set<unsigned> Query::unsatCore() const {
  std::unordered_set<unsigned> ids;
  for (const z3::expr &literal : solver.unsat_core())
    ids.insert(literal.id());
  return ids;
}

Query::Result Query::solve(const std::vector<Term> &assumptions) {
  for (const Term &assumption : assumptions)
    discover(assumption);
  for (;;) {
    admitDecisions();
    const z3::check_result result = checkMeant(assumptions);
    if (result != z3::sat)
      return result == z3::unsat ? Result::Impossible : Result::Undecided;
    if (!waiting.empty())
      continue;
    model = solver.get_model();
    if (!refine(assumptions))
      return Result::Possible;
  }
}

bool Query::prefer(const std::vector<std::vector<Term>> &wishes) {
  const z3::model standing = model;
  std::vector<std::vector<Term>> tiers;
  for (const std::vector<Term> &tier : wishes) {
    std::vector<Term> &literals = tiers.emplace_back();
    for (const Term &wish : tier)
      require(z3::implies(literals.emplace_back(formula.truth()), wish));
  }
  hasWishes = true;
  const auto solveWithout = [&](const Term &omitted) {
    std::vector<Term> literals;
    for (const std::vector<Term> &tier : tiers)
      llvm::copy_if(tier, std::back_inserter(literals),
                    [&](const Term &wish) { return !wish.same(omitted); });
    return solve(literals);
  };
  Result result = Result::Impossible;
  while ((result = solveWithout(formula.context.bool_val(true))) == Result::Impossible) {
    const std::unordered_set<unsigned> core = unsatCore();
    const auto conflicts = [&](const Term &wish) { return core.contains(wish.id()); };
    const auto tier = llvm::find_if(
        tiers, [&](const std::vector<Term> &one) { return llvm::any_of(one, conflicts); });
    if (tier == tiers.end())
      break;
    const auto conflicting = llvm::to_vector(llvm::make_filter_range(*tier, conflicts));
    if (conflicting.size() > 1)
      for (const Term &wish : llvm::ArrayRef(conflicting).take_front(mostSingleWishes))
        if (solveWithout(wish) == Result::Possible)
          return true;
    std::erase_if(*tier, conflicts);
  }
  if (result != Result::Possible)
    model = standing;
  return result == Result::Possible;
}

bool Query::refine(const std::vector<Term> &assumptions) {
  bool refined = refineCells();
  if (hasWishes && refineAtPoints())
    return true;
  // Nearest to the question first, and there the operands before what is computed from them.
  std::ranges::sort(unrefined, {}, [&](const Unrefined &entry) {
    return std::pair(entry.batch, formula.find(entry.variable)->order);
  });
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t i = 0, count = unrefined.size(); i < count; ++i) {
    if (unrefined[i].done)
      continue;
    Unrefined entry = unrefined[i];
    const Formula::Meaning &meaning = formula.find(entry.variable)->meaning;
    const auto *real = std::get_if<DeferredFloat>(&meaning);
    const bool learnt = real ? refineFloat(entry, *real, assumptions)
                             : refineValue(entry, std::get<Deferred>(meaning));
    unrefined[i] = entry;
    refined |= learnt;
    if (learnt && real)
      break;
  }
  return refined;
}

/// Says what each deferred value is for the operands that it has now, which needs no circuit.
bool Query::refineAtPoints() {
  std::ranges::sort(unrefined, {},
                    [&](const Unrefined &entry) { return formula.find(entry.variable)->order; });
  std::vector<Term> lemmas;
  bool wasWrong = false;
  for (Unrefined &entry : unrefined) {
    const auto *deferred = std::get_if<Deferred>(&formula.find(entry.variable)->meaning);
    if (!deferred || entry.done || entry.hasPoint || deferred->level > budget.level + 1)
      continue;
    z3::expr value = valueOf(deferred->definition());
    wasWrong |= !valueOf(entry.variable).same(value);
    // Later values are computed from the right one.
    z3::func_decl variable = entry.variable.decl();
    model.add_const_interp(variable, value);
    Term here = formula.context.bool_val(true);
    for (const Term &operand : deferred->operands)
      here = both(here, equal(operand, valueOf(operand)));
    lemmas.emplace_back(z3::implies(here, entry.variable == value));
    entry.hasPoint = true;
  }
  for (const Term &lemma : lemmas)
    require(lemma);
  return wasWrong;
}

bool Query::refineCells() {
  const auto cellOf = [&](const Term &byte) -> const Cell & {
    return std::get<Cell>(formula.find(byte)->meaning);
  };
  std::map<std::pair<unsigned, std::uint64_t>, Term> firstAt;
  std::vector<Term> lemmas;
  const auto tie = [&](const Term &left, const Term &right) {
    lemmas.emplace_back(z3::implies(cellOf(left).offset == cellOf(right).offset, left == right));
  };
  for (const Term &byte : cells) {
    const Cell &cell = cellOf(byte);
    const Term first =
        firstAt.try_emplace({cell.region, valueOf(cell.offset).get_numeral_uint64()}, byte)
            .first->second;
    if (first.same(byte) || valueOf(first).same(valueOf(byte)))
      continue;
    tie(first, byte);
    // A computed offset would otherwise try the fixed ones one by one.
    const Term moving = cell.offset.is_numeral() ? first : byte;
    if (tiedCells.insert(moving.id()).second)
      for (const Term &other : cells)
        if (cellOf(other).region == cell.region && cellOf(other).offset.is_numeral())
          tie(moving, other);
  }
  for (const Term &lemma : lemmas)
    require(lemma);
  return !lemmas.empty();
}

bool Query::refineValue(Unrefined &entry, const Deferred &deferred) {
  if (deferred.level > budget.level || !valueOf(deferred.reached).is_true())
    return false;
  const Term definition = entry.variable == deferred.definition();
  if (valueOf(definition).is_true())
    return false;
  require(deferred.circuit ? Term(entry.variable == deferred.circuit()) : definition);
  entry.done = true;
  return true;
}

bool Query::refineFloat(Unrefined &entry, const DeferredFloat &deferred,
                        std::vector<Term> assumptions) {
  const FloatOperation &operation = deferred.operation;
  if (!valueOf(deferred.reached).is_true() || operation.holdsIn(model))
    return false;
  unsigned signs = 0;
  for (const Term &operand : operation.operands)
    signs = signs * 2 + valueOf(isNegative(operand)).is_true();
  if (operation.isConversion() || boundsLeft == 0 || !entry.bounded.insert(signs).second) {
    if (levelOfCircuit(operation) > budget.level)
      return false;
    require(operation.circuit());
    entry.done = true;
    return true;
  }

  --boundsLeft;
  assumptions.push_back(deferred.reached);
  std::vector<FloatRange> ranges;
  for (const Term &operand : operation.operands) {
    const bool negative = ranges.emplace_back(valueOf(isNegative(operand)).is_true()).negative;
    assumptions.push_back(
        both(negative ? isNegative(operand) : negate(isNegative(operand)),
             folded(z3::ult(magnitude(operand),
                            number(formula.context, infiniteMagnitude(operand.width()))))));
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Term &operand = operation.operands[i];
    if (i > 0 && operand.same(operation.operands[0])) {
      ranges[i] = ranges[0];
      continue;
    }
    ranges[i].least = extremeMagnitude(operand, false, assumptions);
    ranges[i].greatest = llvm::APIntOps::umin(extremeMagnitude(operand, true, assumptions),
                                              infiniteMagnitude(operand.width()) - 1);
  }
  require(operation.boundedBy(ranges));
  return true;
}

/// Settles the leading bits one by one, and rounds the others outwards. No lemma relies on the
/// result being right: a poor range only gives a weak one.
llvm::APInt Query::extremeMagnitude(const Term &bits, bool greatest,
                                    std::vector<Term> assumptions) {
  const Term size = magnitude(bits);
  if (const auto constant = constantOf(size))
    return *constant;
  const unsigned width = size.width();
  const unsigned lowest = width - std::min(width, budget.level == 0 ? 11U : 31U);
  llvm::APInt extreme = greatest ? llvm::APInt::getAllOnes(width) : llvm::APInt::getZero(width);
  const auto hasBits = [&](unsigned from) {
    return equal(slice(size, from, width - from),
                 number(formula.context, extreme.extractBits(width - from, from)));
  };
  assumptions.push_back(hasBits(lowest));
  std::optional<llvm::APInt> witness;
  for (unsigned bit = width; bit-- > lowest;) {
    if (witness && (*witness)[bit] == greatest)
      continue;
    assumptions.back() = hasBits(bit);
    const z3::check_result result = checkMeant(assumptions);
    if (result == z3::unknown)
      break;
    if (result == z3::unsat)
      extreme.flipBit(bit);
    else
      witness = constantOf(solver.get_model().eval(size, true));
  }
  return extreme;
}

std::vector<Query::Step> Query::contradiction() {
  std::vector<Admitted> needed = admitted;
  const auto keepCore = [&](std::vector<Admitted> &decisions) {
    const std::unordered_set<unsigned> core = unsatCore();
    std::erase_if(decisions, [&](const Admitted &one) { return !core.contains(one.meant.id()); });
  };
  keepCore(needed);
  workLeft = Budget(Effort{}).work;
  for (std::size_t i = 0; i < needed.size();) {
    std::vector<Term> others;
    for (const Admitted &decision : needed)
      if (&decision != &needed[i])
        others.push_back(decision.meant);
    if (check(others) == z3::unsat)
      needed.erase(needed.begin() + i);
    else
      ++i;
  }

  workLeft = Budget(Effort{}).work;
  std::ranges::sort(needed, {},
                    [&](const Admitted &one) { return formula.find(one.variable)->order; });
  // A condition that is inlined or unrolled has several decisions, and is one step.
  std::vector<Step> steps;
  std::vector<std::vector<Term>> copies;
  for (const Admitted &one : needed) {
    const Decision &decision = std::get<Decision>(formula.find(one.variable)->meaning);
    const std::size_t at = llvm::find_if(steps,
                                         [&](const Step &step) {
                                           return decision.probe != model::noId &&
                                                  step.decision->probe == decision.probe;
                                         }) -
                           steps.begin();
    if (at == steps.size()) {
      steps.push_back({&decision});
      copies.emplace_back();
    }
    copies[at].push_back(one.variable);
  }
  for (auto [step, variables] : llvm::zip(steps, copies)) {
    const bool mustHold = check(llvm::to_vector(llvm::map_range(variables, negate))) == z3::unsat;
    if (mustHold != (check(variables) == z3::unsat))
      step.outcome = mustHold;
  }
  return steps;
}

} // namespace rbt::solve::path
