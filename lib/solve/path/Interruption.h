// Z3 looks at no flag of ours while it solves, so another thread has to stop it.
#pragma once

#include <z3++.h>

#include <atomic>
#include <condition_variable>
#include <thread>

namespace rbt::solve::path {

/// Without this Z3 puts its own handler for Ctrl-C in the place of the program's during each check.
inline void leaveSignalsAlone(z3::solver &solver) { solver.set("ctrl_c", false); }

class Interruption {
public:
  /// With no flag, nothing is ever interrupted.
  explicit Interruption(const std::atomic<bool> *flag) : flag(flag) {}

  bool hasHappened() const { return flag && *flag; }
  /// The solver's check, which ends as `unknown` soon after the flag is set.
  z3::check_result check(z3::solver &solver, const z3::expr_vector &assumptions);

private:
  void watch(const std::stop_token &stop);
  void setRunning(z3::solver *solver);

  const std::atomic<bool> *flag;
  std::mutex mutex;
  z3::solver *running = nullptr;
  /// Started by the first check.
  std::jthread watcher;
};

} // namespace rbt::solve::path
