// Runs single tests apart from the search: to confirm, shrink and describe them.
#pragma once

#include "Goals.h"
#include "UnsetValues.h"

namespace rbt::search {

struct Observation {
  Status status = Status::Rejected;
  bool judged = false;
  Features features;
  /// Of a test that failed or was cut.
  std::optional<model::Failure> failure;
  std::optional<model::Value> outputs;
  /// As in Result.
  std::string thrown;
  std::optional<int> exitStatus;
  std::optional<int> jumpValue;
  /// The bit of the observer in which it ended, or 0.
  std::uint32_t endedIn = 0;

  /// A test that is cut has hung only if it was given the whole timeout.
  TestRank rank() const;
};

struct Check {
  Build build = Build::Fast;
  bool outsidePre = false;
  /// In a process of its own, with outputs, steps and details.
  bool fresh = false;
  /// With those in a process that other tests have used.
  bool described = false;
  /// The user's timeout when absent.
  std::optional<double> seconds;
  /// A bit for each of the unit's observers that is to be called.
  std::uint32_t observers = 0;
};

inline std::uint32_t observerBitOf(const Result &result) {
  return result.raw->observer ? 1U << ((result.raw->observer - 1) % RBT_MOST_OBSERVERS) : 0;
}

/// The input as a run under RBT_TRIAL takes it.
Words asTrial(const rbt_trial &trial, const Words &input);

/// What an input must still do while it is made simpler.
struct Shrinking {
  Check check;
  std::size_t attempts = 0;
  Clock::time_point deadline;
  std::function<bool(const Observation &)> holds;
  /// If set, only the inputs of which it is true are run.
  std::function<bool(const Words &)> admits;
};

class Checker {
public:
  /// Without goals, observations have no features.
  explicit Checker(UnitContext &context, const Goals *goals = nullptr);

  /// Rejected also stands for a test that an interruption kept from ending. Only here does a
  /// sanitized check look for unset values.
  Observation run(const Words &input, const Check &check);
  /// One observation for each input that ran by the deadline, in order.
  std::vector<Observation> runAll(std::span<const Words> inputs, const Check &check,
                                  Clock::time_point deadline = Clock::time_point::max());
  /// The simplest input found, with its checksums mended.
  Words shrink(const Words &input, const Shrinking &shrinking);

  execute::Executor &executorFor(Build build);
  execute::RunOptions optionsFor(const Check &check) const;

  /// Mends the checksums of an input that was made from `original`.
  std::function<Words(const Words &original, Words variant)> mendChecksums =
      [](const Words &, Words variant) { return variant; };
  UnsetValues unsetValues;

private:
  Observation observe(execute::Executor &executor, const Result &result, const Check &check) const;

  UnitContext &context;
  const Goals *goals;
  std::array<std::shared_ptr<execute::Executor>, 2> executors;
};

} // namespace rbt::search
