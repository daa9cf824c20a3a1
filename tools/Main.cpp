#include "Commands.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <system_error>
#include <unistd.h>

namespace rbt::tools {
namespace {

struct Command {
  std::string name;
  std::string synopsis;
  std::string summary;
  int (*run)(CommandLine &);
};

const std::vector<Command> commands = {
    {"run", "[OPTION]... [SOURCE]... [-- COMPILE FLAGS]",
     "Instrument, generate tests and report, in one go.", runCommand},
    {"instrument", "[OPTION]... [SOURCE]... -o OUT [-- COMPILE FLAGS]",
     "Build the code with probes and a harness as OUT/target.", instrumentCommand},
    {"gen", "[OPTION]... OUT/target", "Generate tests until the goals are met or the budget ends.",
     genCommand},
    {"report", "[OPTION]... [OUT]...",
     "Show the coverage, failures and gaps of one run, or of several merged.", reportCommand},
    {"check", "[OPTION]... SPEC... [SOURCE]... [-- COMPILE FLAGS]",
     "Check contracts, and print their scenarios and their own faults.", checkCommand},
    {"explain", "[OPTION]... UNIT [OUT]",
     "Show what rbt has decided about a unit, why, and what would overrule it.", explainCommand},
    {"export", "[OPTION]... [OUT] -o DIR", "Write the kept tests as a CMake or Meson project.",
     exportCommand},
    {"detach", "[OPTION]... SOURCE -o FILE [-- COMPILE FLAGS]",
     "Write a source with stand-ins for its hardware, as exported tests build it.", detachCommand},
    {"replay", "[OPTION]... [OUT [TEST]] [-- FLAGS]",
     "Run the kept tests again, here or on their own processor, or one in the foreground.",
     replayCommand},
    {"accept", "[OPTION]... [OUT [TEST]...]",
     "Take changed outcomes into the stored suite, or record failures as known.", acceptCommand},
    {"init", "[OPTION]... [OUT | SOURCE...] [-- COMPILE FLAGS]",
     "Draft a contract for each function that has none, from what a run has shown.", initCommand},
    {"justify", "[OPTION]... [OUT]",
     "Draft an entry for each open goal, for a person to give its reason.", justifyCommand},
};

std::string overview() {
  std::string text =
      "Usage: rbt COMMAND [OPTION]...\n"
      "Generate unit tests for C and C++ from the code and its contracts.\n\nCommands:\n";
  for (const Command &command : commands)
    text += fmt::format("  {:12}{}\n", command.name, command.summary);
  return text + R"(
'rbt COMMAND --help' lists a command's options. OUT is rbt-out unless you name another.

Examples:
  $ rbt run parser.c -- -Iinclude
  $ rbt run -p build --spec contracts.sofl

Exit status:
  0  every goal is covered, proved infeasible or justified, and nothing failed
  1  a failure was found
  2  bad usage or input
  3  no failure, but goals are open
)";
}

const Command &commandNamed(const std::string &name) {
  std::vector<std::string> names;
  for (const Command &command : commands) {
    if (command.name == name)
      return command;
    names.push_back(command.name);
  }
  const auto closest = model::closestName(name, names);
  throw model::InputError(fmt::format("unknown command '{}'{}; 'rbt --help' lists the commands",
                                      name, closest ? " (did you mean '" + *closest + "'?)" : ""));
}

/// Started as rbt-NAME, the program is `rbt NAME`.
int dispatch(const std::string &program, std::vector<std::string> arguments) {
  if (!arguments.empty() && arguments.back() == "--version" && arguments.size() <= 2)
    throw HelpRequest{"rbt " RBT_VERSION "\n"};
  llvm::StringRef linkName = program;
  const bool isLink = linkName.consume_front("rbt-");
  if (isLink)
    arguments.insert(arguments.begin(), linkName.str());
  if (arguments.empty()) {
    fmt::print(stderr, "{}", overview());
    return 2;
  }
  if (llvm::is_contained({"--help", "-h", "help"}, llvm::StringRef(arguments.front()))) {
    if (arguments.size() == 1)
      throw HelpRequest{overview()};
    arguments = {arguments[1], "--help"};
  }
  const Command &command = commandNamed(arguments.front());
  CommandLine line(isLink ? program : "rbt " + command.name, command.synopsis, command.summary,
                   {arguments.begin() + 1, arguments.end()});
  return command.run(line);
}

int runOrHelp(const std::string &program, std::vector<std::string> arguments) {
  try {
    return dispatch(program, std::move(arguments));
  } catch (const HelpRequest &help) {
    fmt::print("{}", help.text);
    return 0;
  }
}

/// A network file system may report a full disk only when the file is closed.
void closeStandardOutput() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) ||
      (close(STDOUT_FILENO) != 0 && errno != EBADF))
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

} // namespace
} // namespace rbt::tools

int main(int argc, char **argv) {
  // A write past the limit on a file's size then fails as any other. Unlike SIG_IGN, a handler is
  // not handed down to the programs that rbt starts.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const int status =
        rbt::tools::runOrHelp(llvm::sys::path::filename(argv[0]).str(), {argv + 1, argv + argc});
    rbt::tools::closeStandardOutput();
    return status;
  } catch (const rbt::model::InputError &error) {
    std::fputs(error.what(), stderr);
  } catch (const std::system_error &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
  } catch (const std::exception &error) {
    std::fprintf(stderr, "internal error of rbt: %s\n", error.what());
  }
  return 2;
}
