// rbt-gen and rbt replay as library calls.
#pragma once

#include "rbt/model/OutFolder.h"
#include "rbt/model/Report.h"

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace rbt::search {

enum class Criterion { Sb, Mcdc };
/// Which strategies search. All but the first are baselines.
enum class StrategySet { Guided, Relations, Random };

inline constexpr double defaultUnitSeconds = 10;
inline constexpr double defaultTotalSeconds = 120;

struct Options {
  model::OutFolder out;
  std::vector<std::string> unitGlobs;
  /// Each unit's budget. With none of these and no total, `defaultUnitSeconds`.
  std::optional<double> seconds;
  std::optional<std::uint64_t> runs;
  /// For all the units together. With none of the three, `defaultTotalSeconds`.
  std::optional<double> totalSeconds;
  /// Folders of sample files.
  std::vector<std::string> corpora;
  /// The folder for the strings and buffers of the inputs. Empty for none.
  std::string corpusToWrite;
  std::uint64_t seed = 1;
  /// 0 uses every core.
  unsigned jobs = 0;
  /// Shard K of N, counting from 1.
  unsigned shard = 1;
  unsigned shards = 1;
  Criterion criterion = Criterion::Sb;
  StrategySet strategy = StrategySet::Guided;
  bool keepGoing = false;
  bool boundaries = false;
  /// Try the tests on mutants of the code, and add some for those that survive.
  bool mutants = true;
  /// --since: by absolute path, the lines that differ from that commit.
  std::optional<std::map<std::string, std::set<std::uint32_t>>> changedLines;
  bool invariantsAtStatements = false;
  bool checkLeaks = true;
  /// Globs of the types that a function with no contract may throw.
  std::vector<std::string> allowedExceptions;
  /// Ignore the stored suite instead of starting from it.
  bool fresh = false;
  double timeoutSeconds = 1;
  std::uint64_t memoryMegabytes = 2048;
  std::string justificationsPath;
};

struct Progress {
  std::string unit;
  double seconds = 0;
  std::uint64_t executions = 0;
  model::Counts scenarios;
  model::Counts statements;
  model::Counts branches;
  std::size_t failures = 0;

  struct OfLibrary {
    double seconds = 0;
    model::Counts goals;
  };
  /// Where the units share one search.
  std::optional<OfLibrary> library;
};

/// Calls come from any thread, one at a time. Each may be empty.
struct Observer {
  /// With the seconds that the units share, if they do.
  std::function<void(std::size_t units, std::optional<double> totalSeconds)> started;
  /// Several times a second for each running unit.
  std::function<void(const Progress &)> progressed;
  std::function<void(const model::UnitReport &)> finished;
};

/// Searches every chosen unit, and stores suite.json and report.json as it goes. Setting
/// `interrupted` ends it soon, with what was found. The result has the chosen units alone; the
/// files also keep what earlier runs showed of the units that `unitGlobs` leave out.
model::Report generateTests(const Options &options, const Observer &observer,
                            const std::atomic<bool> &interrupted);

struct ReplayedTest {
  std::string name;
  std::optional<model::Failure> failure;
  /// Why it could not be run as it is stored. Empty when it was.
  std::string skipped;
};

/// Runs every kept test again. One whose outcome has changed has a failure that says how.
std::vector<ReplayedTest> replaySuite(const Options &options);

/// The kept tests that fail, or that cover something which the lcov file does not have as covered.
std::set<std::string> testsBeyond(const Options &options, const std::string &lcovPath);

struct Accepted {
  std::size_t changes = 0;
  std::size_t failures = 0;
  /// The failures that are still new.
  std::size_t left = 0;
};

/// Takes the changed outcomes of the last run into the suite and, with a reason, its failures as
/// known. With `tests`, only theirs. Throws InputError.
Accepted accept(const model::OutFolder &out, const std::vector<std::string> &tests,
                const std::string &reason);

/// A command that runs one kept test in a single process, as a debugger needs, in `directory`.
/// It exits with 1 if the test fails a check.
struct ForegroundCommand {
  std::vector<std::string> arguments;
  std::string directory;
  /// The use of an unset value, which it takes more than one run to show.
  std::optional<model::Failure> unsetValue;
};
ForegroundCommand foregroundCommand(const Options &options, const std::string &test);

} // namespace rbt::search
