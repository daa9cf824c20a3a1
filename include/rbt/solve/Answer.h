#pragma once

#include "rbt/model/Report.h"
#include "rbt/model/Value.h"

#include <atomic>
#include <chrono>
#include <optional>

namespace rbt::solve {

/// How hard to try. Without a deadline the answer depends only on the question.
struct Effort {
  /// 0 costs milliseconds; each level above allows about eight times the work.
  unsigned level = 0;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::uint64_t seed = 0;
  /// Once it is set the work ends soon, as at a deadline.
  const std::atomic<bool> *interrupted = nullptr;
};

struct Answer {
  enum class Kind {
    /// `input` may reach the goal. It counts only after it has run.
    Candidate,
    /// No input of any size does; `proof` says why.
    Impossible,
    /// More effort may tell.
    Unknown,
    /// More effort will not.
    Unsupported,
  };

  Kind kind = Kind::Unknown;
  /// Of the unit's input shape.
  model::Value input;
  model::Proof proof;
};

} // namespace rbt::solve
