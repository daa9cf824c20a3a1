#include "Commands.h"
#include "Terminal.h"

#include "rbt/emit/Elsewhere.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/StringSaver.h>

#include <unistd.h>

namespace rbt::tools {
namespace {

int replayAll(const search::Options &options) {
  const std::vector<search::ReplayedTest> tests = search::replaySuite(options);
  std::size_t failed = 0;
  std::size_t skipped = 0;
  for (const auto &[name, failure, obstacle] : tests) {
    const bool isKnown = failure && !failure->known.empty();
    failed += failure && !isKnown;
    skipped += !obstacle.empty();
    if (isKnown)
      fmt::print("known {}: {}\n", name, failure->known);
    else if (failure)
      fmt::print("FAIL {}: {}: {}\n", name, model::toString(failure->place), failure->clause);
    else if (!obstacle.empty())
      fmt::print("skip {}: {}\n", name, obstacle);
    else
      fmt::print("ok   {}\n", name);
  }
  fmt::print("{}, {} failed{}\n", counted(tests.size(), "test"), failed,
             skipped ? fmt::format(", {} skipped", skipped) : "");
  return failed ? 1 : tests.empty() || skipped ? 3 : 0;
}

std::vector<std::string> wordsOfCommand(const std::string &command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

/// A test that fails here has no defined outcome to compare.
int replayOn(const search::Options &options, emit::ElsewhereOptions elsewhere) {
  using Kind = emit::DistantOutcome::Kind;
  const std::vector<search::ReplayedTest> tests = search::replaySuite(options);
  for (const search::ReplayedTest &test : tests)
    if (!test.failure && test.skipped.empty())
      elsewhere.tests.insert(test.name);
  std::vector<model::Diagnostic> warnings;
  const std::vector<emit::DistantOutcome> outcomes =
      emit::runElsewhere(options.out, elsewhere, warnings);
  printDiagnostics(warnings);
  std::map<Kind, std::size_t> counts;
  for (const auto &[test, kind, explanation] : outcomes) {
    ++counts[kind];
    fmt::print("{} {}\n",
               kind == Kind::Passed   ? "same   "
               : kind == Kind::Failed ? "DIFFERS"
                                      : "skip   ",
               test);
    if (kind != Kind::Passed)
      for (const llvm::StringRef line : llvm::split(llvm::StringRef(explanation).rtrim(), '\n'))
        fmt::print("  {}\n", line.str());
  }
  fmt::print("{} ran there: {} the same, {} different, {} skipped. {} that do not pass here were "
             "not compared.\n",
             counted(outcomes.size(), "test"), counts[Kind::Passed], counts[Kind::Failed],
             counts[Kind::Skipped], tests.size() - elsewhere.tests.size());
  return counts[Kind::Failed] ? 1 : counts[Kind::Passed] < tests.size() ? 3 : 0;
}

/// Becomes the test's process, so that a debugger that started rbt follows into it.
[[noreturn]] void becomeTest(const search::ForegroundCommand &command, const std::string &wrapper) {
  const std::vector<std::string> first = wordsOfCommand(wrapper);
  llvm::SmallVector<const char *> argv;
  for (const std::string &argument : llvm::concat<const std::string>(first, command.arguments))
    argv.push_back(argument.c_str());
  argv.push_back(nullptr);
  if (chdir(command.directory.c_str()) == 0)
    execvp(argv.front(), const_cast<char **>(argv.data()));
  throw model::InputError({argv.front()}, "cannot run it: " + llvm::sys::StrError());
}

} // namespace

int replayCommand(CommandLine &line) {
  search::Options options;
  std::string wrapper, board;
  line.list("unit", "GLOB", "replay only the tests of these units", options.unitGlobs);
  line.text("under", "COMMAND", "start TEST through this command, such as 'gdb --args'", wrapper);
  line.text("on", "COMMAND",
            "build the tests with the project's compiler and FLAGS, and run them with this "
            "emulator or loader; {} is the program",
            board);
  addExecutionOptions(line, options);
  auto [operands, passedOn] = line.parseWithFlags();
  if (board.empty())
    llvm::append_range(operands, passedOn);
  if (const std::size_t most = board.empty() ? 2 : 1; operands.size() > most)
    throw line.usageError(fmt::format("unexpected argument '{}'", operands[most]));
  if (!board.empty() && board.find("{}") == std::string::npos)
    throw line.usageError("--on needs {} where the program goes");
  options.out = searchedOutFolder(operands);
  if (!board.empty())
    return replayOn(options, {wordsOfCommand(board), passedOn});
  if (operands.size() == 2) {
    const search::ForegroundCommand command = search::foregroundCommand(options, operands.back());
    if (const auto &failure = command.unsetValue)
      fmt::print(stderr, "{}: failed: {}\n{}\n", model::toString(failure->place), failure->clause,
                 failure->detail);
    if (command.unsetValue && wrapper.empty())
      return 1;
    becomeTest(command, wrapper);
  }
  if (!wrapper.empty())
    throw line.usageError("--under needs the name of one test");
  return replayAll(options);
}

} // namespace rbt::tools
