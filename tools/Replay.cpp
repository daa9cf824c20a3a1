#include "Commands.h"
#include "Terminal.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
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

/// Becomes the test's process, so that a debugger that started rbt follows into it.
[[noreturn]] void becomeTest(const search::ForegroundCommand &command, const std::string &wrapper) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> argv;
  llvm::cl::TokenizeGNUCommandLine(wrapper, saver, argv);
  for (const std::string &argument : command.arguments)
    argv.push_back(argument.c_str());
  argv.push_back(nullptr);
  if (chdir(command.directory.c_str()) == 0)
    execvp(argv.front(), const_cast<char **>(argv.data()));
  throw model::InputError({argv.front()}, "cannot run it: " + llvm::sys::StrError());
}

} // namespace

int replayCommand(CommandLine &line) {
  search::Options options;
  std::string wrapper;
  line.list("unit", "GLOB", "replay only the tests of these units", options.unitGlobs);
  line.text("under", "COMMAND", "start TEST through this command, such as 'gdb --args'", wrapper);
  addExecutionOptions(line, options);
  const std::vector<std::string> operands = line.parse(0, 2);
  options.out = searchedOutFolder(operands);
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
