#include "rbt/search/Search.h"

#include <algorithm>

namespace rbt::search {
namespace {

using Tests = std::vector<model::Test>;

/// A name that tells the old outcome would mislead.
void renameForOutcome(model::Test &test, const std::string &before, const std::string &now,
                      const Tests &others) {
  const std::size_t at = test.name.rfind("_" + before);
  if (before.empty() || before == now || at == std::string::npos)
    return;
  std::string stem = test.name;
  stem.replace(at + 1, before.size(), now.empty() ? "returns" : now);
  std::string name = stem;
  for (unsigned number = 2; std::ranges::count(others, name, &model::Test::name); ++number)
    name = stem + "_" + std::to_string(number);
  test.name = name;
}

using Wording = std::function<std::string(const std::vector<model::ShownValue> &)>;

/// False if the suite has no such test.
bool take(const model::Failure &failure, const Wording &wordsFor, const std::string &reason,
          Tests &stored, Tests &reported) {
  const auto test = std::ranges::find(stored, failure.test, &model::Test::name);
  if (test == stored.end())
    return false;
  if (failure.kind != model::FailureKind::Changed) {
    test->known = reason;
  } else if (failure.outputs) {
    renameForOutcome(*test, wordsFor(test->outputs), wordsFor(*failure.outputs), stored);
    test->outputs = *failure.outputs;
  } else {
    stored.erase(test);
    return true;
  }
  if (const auto shown = std::ranges::find(reported, failure.test, &model::Test::name);
      shown != reported.end())
    *shown = *test;
  std::ranges::sort(stored, {}, &model::Test::name);
  return true;
}

} // namespace

Accepted accept(const model::OutFolder &out, const std::vector<std::string> &tests,
                const std::string &reason) {
  model::Report report = model::loadReport(out.report());
  model::Suite suite = model::loadSuite(out.suite());
  const model::UnitTable table = model::loadUnits(out.units());
  std::set<std::string> unseen(tests.begin(), tests.end());
  Accepted accepted;
  for (model::UnitReport &unit : report.units) {
    const auto stored = std::ranges::find(suite.units, unit.name, &model::UnitSuite::unit);
    const auto described = std::ranges::find(table.units, unit.name, &model::Unit::name);
    const Wording wordsFor = [&](const std::vector<model::ShownValue> &outputs) {
      return described == table.units.end()
                 ? ""
                 : model::outcomeWords(table.shapes, described->output, outputs);
    };
    std::erase_if(unit.failures, [&](const model::Failure &failure) {
      const bool isChange = failure.kind == model::FailureKind::Changed;
      const bool isNamed = unseen.erase(failure.test) > 0;
      if (isNamed && !isChange && reason.empty())
        throw model::InputError(failure.test + " is a failure; say with --reason why it may stay");
      if ((!tests.empty() && !isNamed) || (!isChange && reason.empty()) ||
          stored == suite.units.end() ||
          !take(failure, wordsFor, reason, stored->tests, unit.tests))
        return false;
      ++(isChange ? accepted.changes : accepted.failures);
      if (!isChange)
        unit.knownFailures.emplace_back(failure).known = reason;
      return true;
    });
    accepted.left += unit.failures.size();
  }
  std::erase_if(suite.units, [&](const model::UnitSuite &stored) {
    const bool goes = !std::ranges::count(table.units, stored.unit, &model::Unit::name) &&
                      unseen.erase(stored.unit);
    accepted.changes += goes ? stored.tests.size() : 0;
    return goes;
  });
  if (!unseen.empty())
    throw model::InputError({out.report()},
                            *unseen.begin() + " is no test that changed or failed in the last run");
  model::saveSuite(out.suite(), suite);
  model::saveReport(out.report(), report);
  return accepted;
}

} // namespace rbt::search
