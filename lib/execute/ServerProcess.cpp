#include "ServerProcess.h"

#include <fmt/core.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <linux/futex.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rbt::execute {
namespace {

constexpr Seconds startLimit{20};
constexpr int longestDeathMilliseconds = 2000;

/// The driver's handlers see signals first, and nobody reads the sanitizer's own report.
std::string sanitizerOptions(const TargetSettings &settings) {
  return fmt::format("ASAN_OPTIONS=symbolize=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:"
                     "use_sigaltstack=0:quarantine_size_mb=8:detect_odr_violation=0:"
                     "malloc_context_size={}:max_allocation_size_mb={}",
                     int{RBT_CAUSE_FRAMES}, settings.memoryMegabytes);
}

/// Waits for each to end: they are not our children, and rbt must not exit before they have.
void killDescendants(pid_t parent) {
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", parent));
  for (pid_t child = 0; children >> child;) {
    killDescendants(child);
    pollfd ended{static_cast<int>(syscall(SYS_pidfd_open, child, 0)), POLLIN};
    kill(child, SIGKILL);
    if (ended.fd >= 0) {
      poll(&ended, 1, longestDeathMilliseconds);
      close(ended.fd);
    }
  }
}

} // namespace

void waitWhile(std::uint32_t &word, std::uint32_t value, Seconds limit) {
  const auto nanoseconds = static_cast<long>(limit.count() * 1e9);
  const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  syscall(SYS_futex, &word, FUTEX_WAIT, value, &timeout, nullptr, 0);
}

void publish(std::uint32_t &word, std::uint32_t value) {
  std::atomic_ref(word).store(value, std::memory_order_release);
  syscall(SYS_futex, &word, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

ServerProcess::ServerProcess(const TargetSettings &settings)
    : settings(settings), descriptor(memfd_create("rbt", MFD_CLOEXEC)) {
  void *memory = MAP_FAILED;
  if (descriptor >= 0 && ftruncate(descriptor, sizeof(rbt_shared)) == 0)
    memory = mmap(nullptr, sizeof(rbt_shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED)
    throw model::InputError("cannot make shared memory: " + llvm::sys::StrError());
  shared = static_cast<rbt_shared *>(memory);
}

ServerProcess::~ServerProcess() {
  stop();
  munmap(shared, sizeof(rbt_shared));
  close(descriptor);
  std::ignore = llvm::sys::fs::remove_directories(settings.scratch);
}

void ServerProcess::spawn() {
  if (const std::error_code error = llvm::sys::fs::create_directories(settings.scratch))
    throw model::InputError({settings.scratch}, "cannot make the folder: " + error.message());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, descriptor, RBT_SHARED_DESCRIPTOR);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, RBT_SHARED_DESCRIPTOR + 1);
  posix_spawn_file_actions_addchdir_np(&actions, settings.scratch.c_str());
  // A session of its own keeps the terminal, and Ctrl-C, away from the code under test.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  std::string executable = std::filesystem::absolute(settings.executable);
  std::string serve = "--serve";
  std::string protocol = std::to_string(RBT_PROTOCOL);
  char *const arguments[] = {executable.data(), serve.data(), protocol.data(), nullptr};
  const std::string scratch = std::filesystem::absolute(settings.scratch);
  // Symbols are bound once in the server, not again in each worker.
  std::vector<std::string> variables = {sanitizerOptions(settings), "LD_BIND_NOW=1",
                                        "TMPDIR=" + scratch, "HOME=" + scratch};
  std::vector<char *> environment;
  environment.reserve(variables.size());
  for (std::string &variable : variables)
    environment.push_back(variable.data());
  for (char **inherited = environ; *inherited; ++inherited)
    environment.push_back(*inherited);
  environment.push_back(nullptr);

  const int error =
      posix_spawn(&server, arguments[0], &actions, &attributes, arguments, environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error) {
    server = 0;
    throw model::InputError({settings.executable}, "cannot run it: " + llvm::sys::StrError(error));
  }
}

void ServerProcess::start() {
  stop();
  shared->ready = shared->running = 0;
  spawn();
  const auto limit = Clock::now() + startLimit;
  while (!std::atomic_ref(shared->ready).load(std::memory_order_acquire)) {
    if (int status = 0; waitpid(server, &status, WNOHANG) == server) {
      server = 0;
      throw StartFailure{fmt::format(
          "{} ended before main ({}); run it by hand to see which static initialiser fails, or "
          "rbt-instrument again if an earlier rbt built it",
          settings.executable,
          WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                              : fmt::format("exit status {}", WEXITSTATUS(status)))};
    }
    if (Clock::now() > limit || (settings.interrupted && *settings.interrupted))
      throw StartFailure{settings.executable + " did not get past its static initialisers"};
    waitWhile(shared->ready, 0, Seconds(0.01));
  }
}

void ServerProcess::stop() {
  if (!server)
    return;
  kill(-server, SIGSTOP);
  killDescendants(server);
  kill(-server, SIGKILL);
  llvm::sys::RetryAfterSignal(-1, waitpid, server, nullptr, 0);
  server = 0;
}

bool ServerProcess::isRunning() {
  siginfo_t info{};
  return waitid(P_PID, server, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid == 0;
}

void ServerProcess::signalWorker(int number) const {
  // The code under test can overwrite the number, so it must be of one of our processes.
  const auto worker = static_cast<pid_t>(shared->worker);
  if (worker > 0 && getsid(worker) == server)
    kill(worker, number);
}

std::uint64_t ServerProcess::workerMegabytes() const {
  std::ifstream statistics(fmt::format("/proc/{}/statm", shared->worker));
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  statistics >> mapped >> resident;
  return resident * getpagesize() >> 20;
}

Seconds ServerProcess::workerTime() const {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(static_cast<pid_t>(shared->worker), &clock) == 0)
    clock_gettime(clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

bool ServerProcess::isWorkerBlocked() const {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", shared->worker)), line);
  const llvm::StringRef state = llvm::StringRef(line).rsplit(") ").second;
  return state.starts_with("S") || state.starts_with("T");
}

} // namespace rbt::execute
