#include "Interruption.h"

#include <llvm/ADT/ScopeExit.h>

namespace rbt::solve::path {

z3::check_result Interruption::check(z3::solver &solver, const z3::expr_vector &assumptions) {
  if (flag && !watcher.joinable())
    watcher = std::jthread([this](const std::stop_token &stop) { watch(stop); });
  setRunning(&solver);
  const auto ended = llvm::make_scope_exit([this] { setRunning(nullptr); });
  return solver.check(assumptions);
}

void Interruption::setRunning(z3::solver *solver) {
  const std::lock_guard lock(mutex);
  running = solver;
}

/// A signal's handler can wake no thread, so the flag is polled. To interrupt the whole context
/// would make its later evaluations throw.
void Interruption::watch(const std::stop_token &stop) {
  constexpr std::chrono::milliseconds period{50};
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex);
  while (!stopped.wait_for(lock, stop, period, [&] { return stop.stop_requested(); }))
    if (running && hasHappened())
      Z3_solver_interrupt(running->ctx(), *running);
}

} // namespace rbt::solve::path
