#include "Compilers.h"

#include "rbt/model/Installation.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>

#include <filesystem>
#include <sys/mman.h>
#include <unistd.h>

namespace rbt::prepare {
namespace {

using instrument::Construct;

/// Nothing if the command fails, unless it is its messages that are wanted.
std::optional<std::string> outputOf(const std::vector<llvm::StringRef> &command,
                                    bool wantsMessages) {
  constexpr unsigned patienceSeconds = 30;
  const int memory = ::memfd_create("output", 0);
  if (memory < 0)
    throw std::system_error(errno, std::generic_category(), "cannot ask the compiler");
  const auto closing = llvm::make_scope_exit([&] { ::close(memory); });
  const std::string path = fmt::format("/proc/self/fd/{}", memory);
  if (llvm::sys::ExecuteAndWait(command.front(), command, std::nullopt,
                                {"", wantsMessages ? "" : llvm::StringRef(path),
                                 wantsMessages ? llvm::StringRef(path) : ""},
                                patienceSeconds) != 0 &&
      !wantsMessages)
    return std::nullopt;
  const auto text = llvm::MemoryBuffer::getFile(path);
  return text ? std::optional((*text)->getBuffer().str()) : std::nullopt;
}

/// Empty if the compiler is absent.
std::string runCompiler(const Invocation &invocation,
                        std::initializer_list<llvm::StringRef> options, llvm::StringRef input,
                        bool wantsMessages) {
  // A database can name any program, and only a compiler is started.
  static const llvm::Regex compilersName("(cc|\\+\\+|cxx|clang|^c[89]9)([-.0-9]|posix)*$");
  const auto program = llvm::sys::findProgramByName(invocation.compiler);
  if (!program || !compilersName.match(llvm::sys::path::filename(invocation.compiler)))
    return "";
  std::vector<llvm::StringRef> command = {*program};
  llvm::append_range(command, invocation.flags);
  llvm::append_range(command, options);
  llvm::append_values(command, "-x", invocation.language == model::Language::C ? "c" : "c++",
                      input);
  return outputOf(command, wantsMessages).value_or("");
}

/// What only the target's own folders have is found there. The C library's headers stay this
/// machine's, as that is the one which is linked.
std::vector<std::string> flagsForSystemHeaders(const Invocation &invocation) {
  const std::string messages = runCompiler(invocation, {"-E", "-v"}, "/dev/null", true);
  std::vector<std::string> flags;
  const llvm::StringRef list =
      llvm::StringRef(messages).split("<...> search starts here:\n").second.split("End of").first;
  for (const llvm::StringRef line : llvm::split(list, '\n'))
    if (line.starts_with(" /"))
      flags.push_back("-idirafter" + std::filesystem::weakly_canonical(line.trim().str()).string());
  return flags;
}

std::optional<Macros> askCompiler(const Invocation &invocation) {
  const std::string output = runCompiler(invocation, {"-dM", "-E"}, "/dev/null", false);
  Macros macros;
  for (llvm::StringRef line : llvm::split(output, '\n'))
    if (line.consume_front("#define "))
      if (const auto [name, value] = line.rtrim().split(' '); !name.contains('('))
        macros[name.str()] = value;
  return macros.empty() ? std::nullopt : std::optional(std::move(macros));
}

std::string valueIn(const Macros &macros, const std::string &name) {
  const auto found = macros.find(name);
  return found == macros.end() ? "" : found->second;
}

/// As in "aarch64-linux-gnu-gcc-12".
struct CompilerName {
  explicit CompilerName(llvm::StringRef compiler) {
    static const llvm::Regex form(
        "^((.*)-)?(gcc|g\\+\\+|clang|clang\\+\\+|cc|c\\+\\+)(-?([0-9]+)[.0-9]*)?(\\.exe)?$");
    llvm::SmallVector<llvm::StringRef> parts;
    if (!form.match(llvm::sys::path::filename(compiler), &parts))
      return;
    triple = parts[2];
    mayBeClang = parts[3].starts_with("c");
    mayBeGcc = !parts[3].starts_with("clang");
    parts[5].getAsInteger(10, version);
  }

  std::string triple;
  bool mayBeGcc = false;
  bool mayBeClang = false;
  /// 0 when the name has none.
  unsigned version = 0;
};

Macros asGcc(Macros macros, unsigned major, unsigned minor) {
  std::erase_if(macros, [](const auto &macro) {
    return macro.first.starts_with("__clang") || macro.first == "__llvm__";
  });
  macros["__GNUC__"] = std::to_string(major);
  macros["__GNUC_MINOR__"] = std::to_string(minor);
  macros["__VERSION__"] = fmt::format("\"{}.{}\"", major, minor);
  if (macros.contains("__GNUG__"))
    macros["__GNUG__"] = std::to_string(major);
  return macros;
}

Macros asClang(Macros macros, unsigned major) {
  macros["__clang_major__"] = std::to_string(major);
  return macros;
}

/// What a compiler of that name may predefine, given what Clang does for its target.
std::vector<Macros> versionsOf(const CompilerName &name, const Macros &clangs) {
  constexpr unsigned oldest = 4, usualGcc = 13, newestGcc = 16, lastMinor = 9, farOff = 99;
  std::vector<Macros> versions;
  if (name.mayBeGcc && name.version > 0) {
    versions = {asGcc(clangs, name.version, 1), asGcc(clangs, name.version, lastMinor)};
  } else if (name.mayBeGcc) {
    versions = {asGcc(clangs, usualGcc, 1)};
    for (unsigned major = oldest; major <= newestGcc; ++major)
      versions.push_back(asGcc(clangs, major, lastMinor));
  }
  if (name.mayBeClang && name.version > 0)
    versions.push_back(asClang(clangs, name.version));
  else if (name.mayBeClang)
    llvm::append_values(versions, clangs, asClang(clangs, oldest), asClang(clangs, farOff));
  return versions;
}

instrument::MacroChanges changesFrom(const Macros &clangs, const Macros &own) {
  // Compilers spell these differently. A target on which they are different is doubted.
  static const llvm::Regex limit("_(MAX|MIN|EPSILON|TYPE|DIG|ALIGNMENT)__$");
  instrument::MacroChanges changes;
  for (const auto &[name, value] : own)
    if (const auto known = clangs.find(name);
        known == clangs.end() || (known->second != value && !limit.match(name)))
      changes[name] = value;
  for (const auto &[name, value] : clangs)
    if (!own.contains(name))
      changes[name] = std::nullopt;
  // -dM does not list the preprocessor's operators. The number is the first gcc to have each.
  constexpr std::array<std::pair<const char *, unsigned>, 5> operators{{{"__has_builtin", 10},
                                                                        {"__has_feature", 14},
                                                                        {"__has_extension", 14},
                                                                        {"__has_warning", ~0U},
                                                                        {"__is_identifier", ~0U}}};
  if (unsigned major = 0;
      !own.contains("__clang__") && llvm::to_integer(valueIn(own, "__GNUC__"), major))
    for (const auto &[name, since] : operators)
      if (major < since)
        changes[name] = std::nullopt;
  return changes;
}

bool agreeOn(const Macros &one, const Macros &other, std::initializer_list<const char *> names) {
  return llvm::all_of(names,
                      [&](const char *name) { return valueIn(one, name) == valueIn(other, name); });
}

/// Empty if Clang can lay it out so here.
std::string whyUnmatched(const Macros &own) {
  const auto has = [&](const char *name, const char *value) { return valueIn(own, name) == value; };
  if (!has("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__"))
    return "another byte order";
  if (!has("__CHAR_BIT__", "8") || !has("__SIZEOF_SHORT__", "2") || !has("__SIZEOF_INT__", "4"))
    return fmt::format("an int of {} bytes of {} bits", valueIn(own, "__SIZEOF_INT__"),
                       valueIn(own, "__CHAR_BIT__"));
  if (!has("__SIZEOF_DOUBLE__", "8"))
    return "a double of another size";
  return valueIn(own, "__SIZEOF_LONG__") == valueIn(own, "__SIZEOF_POINTER__")
             ? ""
             : "a long that is not as wide as a pointer";
}

/// They make Clang lay out types here as the target does.
std::vector<std::string> flagsOfDataModel(const Macros &clangs, const Macros &own) {
  std::vector<std::string> flags;
  if (valueIn(own, "__SIZEOF_POINTER__") == "4")
    flags = {"-m32", "-idirafter/usr/include/x86_64-linux-gnu"};
  if (!flags.empty() && !own.contains("__i386__"))
    llvm::append_values(flags, "-malign-double", "-msse2", "-mfpmath=sse",
                        valueIn(own, "__SIZEOF_LONG_DOUBLE__") == "8" ? "-mlong-double-64"
                                                                      : "-mlong-double-128");
  if (!agreeOn(clangs, own, {"__CHAR_UNSIGNED__"}))
    flags.emplace_back(own.contains("__CHAR_UNSIGNED__") ? "-funsigned-char" : "-fsigned-char");
  if (valueIn(own, "__ARM_SIZEOF_MINIMAL_ENUM") == "1")
    flags.emplace_back("-fshort-enums");
  return flags;
}

void noteUnkept(const Invocation &invocation, const Macros &clangs, const Macros &own,
                CompilerTraits &traits) {
  std::map<Construct, std::string> &unkept = traits.build.unkept;
  const auto contraction = llvm::find_if(llvm::reverse(invocation.flags), [](const auto &flag) {
    return flag.starts_with("-ffp-contract=");
  });
  const bool hasFusion =
      own.contains("__FP_FAST_FMA") || own.contains("__FMA__") || own.contains("__ARM_FEATURE_FMA");
  if (hasFusion && (own.contains("__OPTIMIZE__") || own.contains("__clang__")) &&
      (contraction == invocation.flags.rend() || *contraction != "-ffp-contract=off"))
    unkept[Construct::MultiplyAdd] = "the build may fuse this product with a sum, and round it "
                                     "differently; build with -ffp-contract=off";
  if (!agreeOn(clangs, own, {"__LDBL_MANT_DIG__"}))
    unkept[Construct::LongDouble] = "long double has another format on the build's target";
  if (!traits.build.isForeign)
    return;
  unkept[Construct::WideCharacter] = "wchar_t may have another sign on the build's target";
  unkept[Construct::LibraryCall] = "this calls this machine's library, not the build's target's";
}

} // namespace

std::string messagesOfOwnCompiler(const model::SourceFile &source, const std::string &file) {
  return runCompiler({source.compiler, source.language, source.ownFlags},
                     {"-fsyntax-only", "-w", "-include", source.path}, file, true);
}

const std::optional<Macros> &Compilers::macrosOf(const std::string &compiler,
                                                 model::Language language,
                                                 const std::vector<std::string> &flags) {
  const auto [answer, isNew] = answers.try_emplace({compiler, language, flags});
  if (isNew)
    answer->second = askCompiler(answer->first);
  return answer->second;
}

const CompilerTraits &Compilers::traitsOf(const Invocation &invocation) {
  const auto [known, isNew] = traits.try_emplace(invocation);
  if (isNew)
    known->second = describe(invocation);
  return known->second;
}

std::optional<Macros> Compilers::askClangInstead(const Invocation &invocation) {
  std::vector<std::string> flags = invocation.flags;
  // A prefix that is no target names a wrapper, as in musl-gcc.
  const CompilerName name(invocation.compiler);
  if (llvm::Triple(name.triple).getArch() != llvm::Triple::UnknownArch ||
      llvm::StringRef(name.triple).contains('-'))
    flags.insert(flags.begin(), "--target=" + name.triple);
  // With no system on Arm, gcc makes an enum as small as it can.
  if (name.mayBeGcc && name.triple.ends_with("-eabi"))
    flags.insert(flags.begin(), "-fshort-enums");
  return macrosOf(model::llvmTool("clang"), invocation.language, flags);
}

std::vector<Macros> Compilers::candidatesFor(const Invocation &invocation,
                                             std::string &whyUnknown) {
  const bool isNamed = !invocation.compiler.empty();
  const std::optional<Macros> &answer =
      macrosOf(isNamed ? invocation.compiler : "cc", invocation.language, invocation.flags);
  if (isNamed && answer)
    return {*answer};
  const std::optional<Macros> clangs = askClangInstead(invocation);
  if (isNamed) {
    whyUnknown = fmt::format("{} is not installed here, or refuses the flags",
                             llvm::sys::path::filename(invocation.compiler).str());
    return clangs ? versionsOf(CompilerName(invocation.compiler), *clangs) : std::vector<Macros>();
  }
  whyUnknown = "no database says whether Clang or cc builds it; give one with -p";
  std::vector<Macros> candidates;
  for (const std::optional<Macros> &macros : {clangs, answer})
    if (macros)
      candidates.push_back(*macros);
  return candidates;
}

CompilerTraits Compilers::describe(const Invocation &invocation) {
  CompilerTraits found;
  instrument::Build &build = found.build;
  build.compiler = invocation.compiler.empty()
                       ? "the compiler"
                       : llvm::sys::path::filename(invocation.compiler).str();
  const auto predefined = std::make_shared<instrument::Predefined>();
  build.predefined = predefined;
  const std::vector<Macros> candidates = candidatesFor(invocation, predefined->whyUnknown);
  const auto clangsWith = [&](std::vector<std::string> flags) {
    llvm::append_range(flags, invocation.keptFlags);
    return macrosOf(model::llvmTool("clang"), invocation.language, flags);
  };
  std::optional<Macros> clangs = clangsWith({});
  if (candidates.empty() || !clangs) {
    build.doubt = fmt::format("rbt cannot ask {} what it builds for, as it is unknown or not "
                              "installed, or refuses the flags",
                              build.compiler);
    return found;
  }
  const Macros &own = candidates.front();
  build.isForeign = !own.contains("__x86_64__") && !own.contains("__i386__");
  if (const std::string difference = whyUnmatched(own); !difference.empty()) {
    build.refusal =
        fmt::format("{} builds it for a target with {}, which rbt cannot match on this machine",
                    build.compiler, difference);
    return found;
  }
  found.flags = flagsOfDataModel(*clangs, own);
  const bool hasSystem = llvm::any_of(std::array{"__unix__", "__linux__", "_WIN32", "__APPLE__"},
                                      [&](const char *name) { return own.contains(name); });
  build.isBareMetal = !hasSystem && build.isForeign;
  if (!found.flags.empty())
    clangs = clangsWith(found.flags);
  if (!clangs || (!build.isBareMetal && !own.contains("__linux__"))) {
    build.doubt = fmt::format(
        "{} builds it for another system, and rbt has built it for this machine", build.compiler);
    return found;
  }
  if (build.isBareMetal)
    llvm::append_range(found.flags, flagsForSystemHeaders(invocation));
  // gcc's manual says so, and firmware, which has one compiler, builds its masks on that.
  if (build.isBareMetal && !own.contains("__clang__"))
    found.flags.emplace_back(model::definedShiftsFlag);
  predefined->macros = changesFrom(*clangs, own);
  for (const Macros &other : llvm::drop_begin(candidates))
    predefined->possible.push_back(changesFrom(*clangs, other));
  noteUnkept(invocation, *clangs, own, found);
  return found;
}

} // namespace rbt::prepare
