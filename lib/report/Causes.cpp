#include "Causes.h"

#include "Wording.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::report {
namespace {

/// Damage to memory comes first, and what only costs memory or ends the program on purpose last.
int mildnessOf(const model::Failure &failure) {
  using Kind = model::FailureKind;
  switch (failure.kind) {
  case Kind::Memory: return failure.clause == "memory leak" ? 6 : 0;
  case Kind::Crash: return 1;
  case Kind::Undefined: return 2;
  case Kind::Hang: return 4;
  case Kind::Exit:
  case Kind::Exception: return 5;
  case Kind::Specification: return 7;
  default: return 3;
  }
}

} // namespace

std::vector<Cause> causesOf(const model::Report &report) {
  std::vector<Cause> causes;
  std::map<std::string, std::size_t> positions;
  for (const model::UnitReport &unit : report.units)
    for (const model::Failure &failure :
         llvm::concat<const model::Failure>(unit.failures, unit.knownFailures)) {
      const bool canBeShared = failure.place.line && failure.steps.empty() &&
                               failure.kind != model::FailureKind::Changed;
      const auto [known, isNew] =
          positions.try_emplace(shortPlace(failure.place) + describe(failure) + failure.known +
                                    (canBeShared ? "" : unit.name + failure.test),
                                causes.size());
      if (isNew)
        causes.push_back({&unit, &failure});
      else
        causes[known->second].alsoReportedBy.push_back(unit.name);
    }
  std::ranges::sort(causes, {}, [](const Cause &cause) {
    return std::tuple(cause.isKnown(), mildnessOf(*cause.failure), cause.unit, cause.failure);
  });
  return causes;
}

std::string outcomeOf(const Results &results, const std::vector<Cause> &causes) {
  const std::size_t known = llvm::count_if(causes, std::mem_fn(&Cause::isKnown));
  const std::string rest = known ? ", " + counted(known, "known failure") : "";
  if (results.measured)
    return "What the program's runs covered";
  if (known < causes.size())
    return "Failed: " + counted(causes.size() - known, "new cause") + rest;
  return (model::exitStatus(results.report) == 0 ? "Passed"
                                                 : "No new failure, but not all is met") +
         rest;
}

} // namespace rbt::report
