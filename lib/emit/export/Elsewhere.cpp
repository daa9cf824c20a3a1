#include "rbt/emit/Elsewhere.h"

#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Threading.h>

#include <filesystem>

namespace rbt::emit {
namespace {

using Words = std::vector<std::string>;

/// Flash and RAM lie where the architecture puts them.
constexpr const char *flagsForCortexM =
    " --oslib=semihost --crt0=semihost -Wl,--defsym=__flash=0,"
    "--defsym=__flash_size=0x400000,--defsym=__ram=0x20000000,--defsym=__ram_size=0x400000";
constexpr unsigned leastSeconds = 20;
constexpr unsigned testsPerSecond = 100;

std::string programNamed(const std::string &name) {
  if (const std::optional<std::string> path = model::findProgram(name))
    return *path;
  throw model::InputError({name}, model::notInstalled(name));
}

std::string tailOf(llvm::StringRef output) {
  constexpr std::size_t mostShown = 2000;
  return output.rtrim().take_back(mostShown).str();
}

class DistantRun {
public:
  DistantRun(const model::OutFolder &out, const ElsewhereOptions &options)
      : out(out), options(options), source(model::loadProgram(out.program()).sources.front()),
        folder(std::filesystem::absolute(out.work() + "/elsewhere")) {}

  std::vector<DistantOutcome> run(std::vector<model::Diagnostic> &warnings) {
    if (!source.isForeign)
      throw model::InputError(
          {out.root},
          "its sources are built for this machine; --on needs a cross compiler's database");
    Words command = options.command;
    command.front() = programNamed(command.front());
    for (std::string &word : command)
      if (const std::size_t at = word.find("{}"); at != std::string::npos)
        word.replace(at, 2, folder + "/build/rbt_tests");
    const std::string compiler = programNamed(source.compiler);
    std::filesystem::remove_all(folder);
    const ExportSummary summary = exportSuite(out, {ExportFormat::Plain, folder, options.tests});
    llvm::append_range(warnings, summary.warnings);
    while (outcomes.size() < summary.tests) {
      const std::size_t before = outcomes.size();
      build(compiler);
      const std::string output =
          execute(command, leastSeconds + summary.tests / testsPerSecond).second;
      read(output);
      if (outcomes.size() == before || (!source.isBareMetal && outcomes.size() < summary.tests))
        throw model::InputError({options.command.front()},
                                fmt::format("it ran {} of {} tests, and printed:\n{}",
                                            outcomes.size(), summary.tests, tailOf(output)));
    }
    return std::move(outcomes);
  }

private:
  /// Whether it succeeded, and what it printed.
  std::pair<bool, std::string> execute(const Words &command, unsigned seconds = 0) const {
    const std::string log = folder + "/log";
    std::filesystem::remove(log);
    const std::vector<llvm::StringRef> words(command.begin(), command.end());
    const int status =
        llvm::sys::ExecuteAndWait(words.front(), words, std::nullopt, {"", log, log}, seconds);
    return {status == 0, model::readBytes(log)};
  }

  void build(const std::string &compiler) const {
    const bool isCortexM =
        options.flags.empty() && llvm::any_of(source.ownFlags, [](llvm::StringRef flag) {
          return flag.starts_with("-mcpu=cortex-m");
        });
    std::string flags = isCortexM ? flagsForCortexM : "";
    for (const std::string &flag : options.flags) {
      llvm::raw_string_ostream stream(flags);
      llvm::sys::printArg(stream << ' ', flag, /*Quote=*/false);
    }
    const auto withLibrary = [&](const std::string &library) {
      return isCortexM ? "--specs=" + library + ".specs" + flags : flags;
    };
    const std::string cmake = programNamed("cmake");
    for (const Words &command :
         {Words{cmake, "-S", folder, "-B", folder + "/build",
                source.isBareMetal ? "-DCMAKE_SYSTEM_NAME=Generic" : "-DCMAKE_SYSTEM_NAME=Linux",
                "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
                "-DCMAKE_C_COMPILER=" + withDriver(compiler, "g++", "gcc"),
                "-DCMAKE_CXX_COMPILER=" + withDriver(compiler, "gcc", "g++"),
                "-DCMAKE_C_FLAGS=" + withLibrary("picolibc"),
                "-DCMAKE_CXX_FLAGS=" + withLibrary("picolibcpp"), "-DRBT_SANITIZE=OFF",
                "-DRBT_PROGRAM=" + llvm::sys::fs::getMainExecutable("", nullptr),
                fmt::format("-DRBT_FIRST_TEST={}", outcomes.size())},
          Words{cmake, "--build", folder + "/build", "--parallel",
                std::to_string(llvm::hardware_concurrency().compute_thread_count())}})
      if (const auto [succeeded, output] = execute(command); !succeeded)
        throw model::InputError(
            {compiler},
            fmt::format("the tests do not build; {}:\n{}",
                        isCortexM
                            ? "they need picolibc-arm-none-eabi (and "
                              "libstdc++-arm-none-eabi-picolibc for C++), or other flags after '--'"
                            : "give the flags for a C library and a memory map after '--'",
                        tailOf(output)));
  }

  static std::string withDriver(std::string compiler, std::string_view from, std::string_view to) {
    const std::size_t at = compiler.rfind(from);
    return at == std::string::npos || at < compiler.rfind('/')
               ? compiler
               : compiler.replace(at, from.size(), to);
  }

  void read(llvm::StringRef output) {
    using enum DistantOutcome::Kind;
    const std::size_t before = outcomes.size();
    // The last test has started, and has had no verdict.
    bool isRunning = false;
    for (llvm::StringRef line : llvm::split(output, '\n')) {
      line = line.rtrim();
      // The code under test may have left a line open.
      const std::size_t nameSize = isRunning ? outcomes.back().test.size() : line.substr(5).size();
      const llvm::StringRef verdict = line.take_back(nameSize + 5).take_front(5);
      if (!isRunning && line.starts_with("run  ")) {
        outcomes.push_back(
            {line.substr(5).str(), Failed, "it ended the program, or did not end\n"});
        isRunning = true;
      } else if (llvm::is_contained<llvm::StringRef>({"ok   ", "FAIL ", "skip "}, verdict)) {
        if (!std::exchange(isRunning, false))
          outcomes.emplace_back();
        outcomes.back() = {line.take_back(nameSize).str(), verdict == "ok   "   ? Passed
                                                           : verdict == "FAIL " ? Failed
                                                                                : Skipped};
      } else if (outcomes.size() > before && !line.empty() && !line.ends_with(" skipped")) {
        outcomes.back().explanation += line.str() + "\n";
      }
    }
  }

  const model::OutFolder &out;
  const ElsewhereOptions &options;
  const model::SourceFile source;
  const std::string folder;
  std::vector<DistantOutcome> outcomes;
};

} // namespace

std::vector<DistantOutcome> runElsewhere(const model::OutFolder &out,
                                         const ElsewhereOptions &options,
                                         std::vector<model::Diagnostic> &warnings) {
  return DistantRun(out, options).run(warnings);
}

} // namespace rbt::emit
