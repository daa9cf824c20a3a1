#include "Flavour.h"

#include "Paths.h"
#include "rbt/model/Installation.h"
#include "rbt/model/Thrown.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace rbt::prepare {
namespace {

Flavour fastFlavour(std::string target) {
  return {"fast",
          std::move(target),
          {// Among probes, more optimising or inlining would only slow the build.
           "-O1", "-mllvm", "-inline-threshold=50",
           // Undefined behaviour does what it would at -O0, where exported tests run.
           "-fwrapv", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks",
           "-fno-finite-loops", "-fno-strict-return", "-Xclang", "-no-enable-noundef-analysis",
           // Endless recursion must still overflow the stack.
           "-fno-optimize-sibling-calls", "-fno-omit-frame-pointer", "-ftrivial-auto-var-init=zero",
           "-DRBT_MUTANTS"}};
}

Flavour sanitizedFlavour(std::string target, const char *optimisation) {
  const std::vector<std::string> sanitizers = {"-fsanitize=address,undefined",
                                               "-fno-sanitize=vptr,function,vla-bound",
                                               "-fno-sanitize-recover=all"};
  Flavour flavour{"sanitized", std::move(target), sanitizers, sanitizers};
  // Unset variables differ from the fast target's, so a result that depends on one is not recorded.
  // Adding 0 to a null pointer and an array of length 0 are common and harmless, so go unreported.
  llvm::append_values(
      flavour.compileFlags, optimisation, "-fno-optimize-sibling-calls", "-fno-omit-frame-pointer",
      "-fno-finite-loops", "-ftrivial-auto-var-init=pattern", "-fno-delete-null-pointer-checks",
      "-g", "-DRBT_TRACKS_BLOCKS", "-fpass-plugin=" + model::runtimeFolder() + "/librbt_unset.so");
  return flavour;
}

std::vector<Flavour> flavoursOf(const model::HarnessSettings &settings,
                                const model::OutFolder &out) {
  if (settings.keepMain)
    return {{"measuring",
             out.target(),
             {"-DRBT_MEASURE", "-fno-strict-return",
              "-fpass-plugin=" + model::runtimeFolder() + "/librbt_counters.so"}}};
  std::vector<Flavour> flavours = {settings.sanitize == model::Sanitize::Search
                                       ? sanitizedFlavour(out.target(), "-O1")
                                       : fastFlavour(out.target())};
  if (settings.sanitize == model::Sanitize::Replay)
    flavours.push_back(sanitizedFlavour(out.sanitizedTarget(), "-O0"));
  for (Flavour &flavour : flavours) {
    flavour.compileFlags.emplace_back("-Dmain=rbt_user_main");
    llvm::append_values(flavour.linkFlags, "-Wl,--wrap=exit,--wrap=abort",
                        "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc", model::jumpLinkFlag);
    // A test counts allocations, so the optimiser must keep them all.
    llvm::append_values(flavour.compileFlags, "-fno-builtin-malloc", "-fno-builtin-calloc",
                        "-fno-builtin-realloc", "-fno-builtin-aligned_alloc", "-fno-builtin-strdup",
                        "-fno-builtin-strndup");
  }
  return flavours;
}

} // namespace

Flavour plainFlavour(const model::Program &program) {
  if (!is32Bit(program))
    return {"plain"};
  return {"plain", "", {"-m32", "-idirafter/usr/include/x86_64-linux-gnu"}};
}

std::vector<Flavour> flavoursFor(const model::Program &program, const model::OutFolder &out) {
  std::vector<Flavour> flavours = flavoursOf(program.settings, out);
  for (Flavour &flavour : flavours) {
    llvm::append_range(flavour.compileFlags, plainFlavour(program).compileFlags);
    if (llvm::is_contained(program.sources.front().flags, model::definedShiftsFlag))
      flavour.compileFlags.emplace_back(model::definedShiftsFlag);
  }
  return flavours;
}

Job compileJob(const Builder &builder, const Flavour &flavour, const std::string &origin,
               std::vector<std::string> arguments) {
  arguments.emplace_back("-gline-tables-only");
  llvm::append_range(arguments, flavour.compileFlags);
  llvm::append_values(arguments, "-Wno-everything", "-ferror-limit=0", "-fno-caret-diagnostics",
                      "-fno-crash-diagnostics", "-fPIE", "-ffp-contract=off");
  const std::string object =
      fmt::format("objects/{}-{:x}-{}.o", llvm::sys::path::stem(origin).take_front(64).str(),
                  llvm::xxh3_64bits(origin), flavour.name);
  return {Job::Kind::Compile, std::move(arguments), builder.path(object)};
}

std::vector<std::string> generatedFileArguments(const std::string &path) {
  std::vector<std::string> arguments = runtimeIncludeFlags();
  arguments.push_back(path);
  return arguments;
}

std::vector<std::string> runtimeIncludeFlags() {
  return {"-I" + model::runtimeFolder() + "/include", "-I" + model::runtimeFolder() + "/value"};
}

} // namespace rbt::prepare
