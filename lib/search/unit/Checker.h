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
};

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

  /// Mends the checksums of an input that was made from `original`.
  std::function<Words(const Words &original, Words variant)> mendChecksums =
      [](const Words &, Words variant) { return variant; };
  UnsetValues unsetValues;

private:
  execute::Executor &executorFor(Build build);
  execute::RunOptions optionsFor(const Check &check) const;
  Observation observe(execute::Executor &executor, const Result &result, const Check &check) const;

  UnitContext &context;
  const Goals *goals;
  std::array<std::shared_ptr<execute::Executor>, 2> executors;
};

} // namespace rbt::search
