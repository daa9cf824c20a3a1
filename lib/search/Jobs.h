#pragma once

#include <llvm/ADT/ScopeExit.h>

#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace rbt::search {

/// Calls `work` for 0 up to `count`, beginning them in order. After an exception none is begun.
inline void forEachInJobs(std::size_t count, std::size_t jobs,
                          const std::function<void(std::size_t)> &work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(jobs, count));
  for (std::future<void> &worker : workers)
    worker = std::async(std::launch::async, [&] {
      const auto stopOthers = llvm::make_scope_exit([&] { next = count; });
      for (std::size_t index = next++; index < count; index = next++)
        work(index);
    });
  for (std::future<void> &worker : workers)
    worker.get();
}

} // namespace rbt::search
