// The target's server process, and the memory shared with it.
#pragma once

#include "rbt/execute/Executor.h"

#include <sys/types.h>

namespace rbt::execute {

class ServerProcess {
public:
  explicit ServerProcess(const TargetSettings &settings);
  ServerProcess(const ServerProcess &) = delete;
  ServerProcess &operator=(const ServerProcess &) = delete;
  ~ServerProcess();

  /// It outlives restarts.
  rbt_shared &memory() { return *shared; }

  /// Ends any earlier server, and returns once the new one is ready. Throws StartFailure.
  void start();
  bool isRunning();
  void signalWorker(int number) const;
  std::uint64_t workerMegabytes() const;
  /// The processor time that the worker has used.
  Seconds workerTime() const;
  /// Whether the worker sleeps or is stopped, rather than runs or waits to.
  bool isWorkerBlocked() const;

private:
  void spawn();
  /// Kills the server with every process that the tests started.
  void stop();

  const TargetSettings &settings;
  int descriptor = -1;
  rbt_shared *shared = nullptr;
  pid_t server = 0;
};

/// Returns when `word` may no longer be `value`, or after `limit`.
void waitWhile(std::uint32_t &word, std::uint32_t value, Seconds limit);
void publish(std::uint32_t &word, std::uint32_t value);

} // namespace rbt::execute
