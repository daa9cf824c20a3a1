
#include "Surroundings.h"
#include "../values/Recipes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::plan {
namespace {

/// Something that can be an input. Names in a list are separated by spaces.
struct Source {
  llvm::StringLiteral field;
  llvm::StringLiteral symbols;
  /// Functions that would take the made-up value for a real one. Where the program has any, the
  /// source stays real.
  llvm::StringLiteral consumers;
  /// For an id, its rbt_id and its bounds.
  llvm::StringLiteral id = "";
  model::Word least = 0;
  model::Word greatest = 0;
};

constexpr llvm::StringLiteral userIdConsumers =
    "setuid seteuid setreuid setresuid setfsuid setgid setegid setregid setresgid setfsgid "
    "getpwuid getpwuid_r getgrgid getgrgid_r fchown lchown fchownat";
constexpr llvm::StringLiteral processIdConsumers =
    "fork vfork syscall sigqueue tgkill ptrace setpgid setpriority prlimit sched_setaffinity "
    "sched_setscheduler sched_setparam";
constexpr model::Word greatestUserId = 0x7fffffff;
constexpr model::Word greatestProcessId = (1 << 22) - 1;

constexpr std::size_t clockSource = 0;
constexpr std::size_t environmentSource = 1;
constexpr std::array<Source, 8> allSources{{
    {"the clock",
     "time gettimeofday clock_gettime timespec_get clock _ZNSt6chrono3_V212system_clock3nowEv "
     "_ZNSt6chrono3_V212steady_clock3nowEv",
     "pthread_cond_timedwait pthread_cond_clockwait pthread_mutex_timedlock "
     "pthread_mutex_clocklock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock "
     "pthread_timedjoin_np sem_timedwait sem_clockwait cnd_timedwait mtx_timedlock mq_timedsend "
     "mq_timedreceive timer_settime timerfd_settime settimeofday clock_settime wait_for wait_until "
     "try_lock_for try_lock_until try_acquire_for try_acquire_until"},
    {"the environment", "getenv secure_getenv", "setenv putenv unsetenv clearenv"},
    {"getuid()", "getuid", userIdConsumers, "RBT_USER", 0, greatestUserId},
    {"geteuid()", "geteuid", userIdConsumers, "RBT_EFFECTIVE_USER", 0, greatestUserId},
    {"getgid()", "getgid", userIdConsumers, "RBT_GROUP", 0, greatestUserId},
    {"getegid()", "getegid", userIdConsumers, "RBT_EFFECTIVE_GROUP", 0, greatestUserId},
    {"getpid()", "getpid", processIdConsumers, "RBT_PROCESS", 1, greatestProcessId},
    {"getppid()", "getppid", processIdConsumers, "RBT_PARENT", 1, greatestProcessId},
}};

constexpr llvm::StringLiteral neverInputs =
    "gethostname getdomainname gethostid uname getlogin getlogin_r cuserid getpwuid getpwuid_r "
    "getpwnam getpwnam_r getgrgid getgrgid_r getgrnam getgrnam_r getgroups getresuid getresgid "
    "getpgrp getpgid getsid getcwd get_current_dir_name realpath canonicalize_file_name ttyname "
    "getifaddrs sysinfo getloadavg get_nprocs getrusage times ftime std::filesystem::current_path "
    "std::filesystem::absolute std::filesystem::canonical std::filesystem::weakly_canonical "
    "std::filesystem::temp_directory_path std::thread::hardware_concurrency";

/// As real, these are told ids that the tests made up.
constexpr llvm::StringLiteral dangersWithIds = "kill killpg chown";

bool isListed(llvm::StringRef list, llvm::StringRef name) {
  return llvm::is_contained(llvm::split(list, ' '), name);
}

bool staysReal(const Source &source, const model::Program &program) {
  const auto isAllowed = [&](const std::string &name) {
    return isListed(source.symbols, name) || (!source.id.empty() && isListed(dangersWithIds, name));
  };
  return llvm::any_of(program.settings.allowedCalls, isAllowed) ||
         llvm::any_of(program.functions, [&](const model::Function &function) {
           return function.inSystemHeader &&
                  isListed(source.consumers, model::unqualifiedName(function.name));
         });
}

model::ShapeId rangeShape(Planner &planner, model::Word least, model::Word greatest) {
  model::Shape shape = model::integerShape(64, true);
  shape.least = least;
  shape.greatest = greatest;
  return planner.addShape(shape);
}

model::ShapeId clockShape(Planner &planner) {
  constexpr model::Word year2037 = 2'114'380'800, year2100 = 4'102'444'800;
  // Together they still fit an int.
  constexpr model::Word longestStep = 200'000'000;
  constexpr std::uint32_t mostSteps = 8;
  const model::ShapeId steps =
      planner.addSequence(rangeShape(planner, 0, longestStep), {.maxLength = mostSteps});
  return planner.addRecord(
      {{"seconds", rangeShape(planner, 1, is32Bit(planner.program) ? year2037 : year2100)},
       {"milliseconds before each reading", steps}});
}

model::ShapeId environmentShape(Planner &planner) {
  constexpr std::uint32_t mostVariables = 8;
  const model::ShapeId text = contentShape(planner);
  planner.shapes[planner.shapes[text].element].least = 1;
  return planner.addSequence(planner.addOptional(text), {.maxLength = mostVariables});
}

} // namespace

Surroundings::Surroundings(const model::Program &program) {
  std::array<bool, allSources.size()> isReal{};
  for (const auto &[real, source] : llvm::zip(isReal, allSources))
    real = staysReal(source, program);
  for (const auto &[id, function] : llvm::enumerate(program.functions)) {
    if (!function.inSystemHeader || llvm::is_contained(program.settings.stubs, function.name))
      continue;
    const auto *source =
        llvm::find_if(allSources, [&, &symbol = function.symbol](const Source &candidate) {
          return isListed(candidate.symbols, symbol);
        });
    if (source != allSources.end() && !isReal[source - allSources.begin()]) {
      sources[id] = source - allSources.begin();
      wrapped.insert(function.symbol);
    } else if (source != allSources.end() || isListed(neverInputs, function.name) ||
               function.name.ends_with("_clock::now")) {
      varying.insert(id);
    }
  }
  if (!isReal[clockSource])
    wrapWhatClockNeeds(program, llvm::is_contained(llvm::make_second_range(sources), clockSource));
}

/// A sleep moves the clock. Files that are only linked, and the initialisers of C++ variables, may
/// read the time unseen.
void Surroundings::wrapWhatClockNeeds(const model::Program &program, bool isClockInput) {
  const bool hasUnseenCode =
      llvm::any_of(program.functions,
                   [](const model::Function &function) {
                     return function.definition == model::Definition::Linked &&
                            !function.inSystemHeader;
                   }) ||
      llvm::any_of(program.sources, [](const model::SourceFile &source) {
        return source.instrumented && source.language == model::Language::Cxx;
      });
  std::set<std::string> symbols;
  if (hasUnseenCode)
    symbols.insert({"time", "gettimeofday"});
  if (isClockInput)
    symbols.insert({"nanosleep", "clock_nanosleep"});
  for (const model::Function &function : program.functions)
    if (!function.inSystemHeader)
      symbols.erase(function.symbol);
    else if (isListed("sleep usleep nanosleep", function.symbol))
      wrapped.insert(function.symbol);
  for (const model::Global &global : program.globals)
    symbols.erase(global.symbol);
  wrapped.merge(symbols);
}

void Surroundings::addInputs(Planner &planner, const std::vector<model::FunctionId> &functions,
                             Steps &steps) const {
  std::set<std::size_t> asked;
  for (const model::FunctionId function : functions)
    if (standsIn(function))
      asked.insert(sources.at(function));
  for (const std::size_t index : llvm::reverse(asked)) {
    const Source &source = allSources[index];
    const auto add = [&](Step step, model::ShapeId shape) {
      steps.add(std::move(step), {source.field.str(), shape, model::Role::Memory});
    };
    if (index == clockSource)
      add({step::SetClock{}}, clockShape(planner));
    else if (index == environmentSource)
      add({step::SetEnvironment{}}, environmentShape(planner));
    else
      add({step::SetId{source.id.str()}}, rangeShape(planner, source.least, source.greatest));
  }
}

} // namespace rbt::plan
