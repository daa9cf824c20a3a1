// Runs a unit on many inputs, as its code is and as its mutants, for those who study its outputs.
#pragma once

#include "rbt/search/Search.h"
#include "rbt/spec/Specification.h"

#include <span>

namespace rbt::search {

class Experiment {
public:
  /// A call that ended cleanly, and that its contract allows.
  struct Run {
    model::Words input;
    /// Of the unit's output shape.
    model::Value outputs;
    /// The mutants that it reaches and that are not settled.
    std::vector<std::uint32_t> mutants;
    /// The observers that ran cleanly, a bit for each.
    std::uint32_t observers = 0;
  };
  struct Trial {
    const Run *run = nullptr;
    std::uint32_t mutant = 0;
  };
  struct Reaction {
    /// The contract has failed, or the call has crashed or hung.
    bool fails = false;
    /// None unless it ended cleanly.
    std::optional<model::Value> outputs;
  };
  enum class Scope { OwnCode, AllThatItCalls };

  virtual ~Experiment() = default;

  virtual const model::Program &program() const = 0;
  virtual const model::ShapeTable &shapes() const = 0;
  virtual const model::Unit &unit() const = 0;
  virtual const spec::Process &process() const = 0;

  /// The stored tests come first, and then variations. None once the unit's time is over.
  virtual std::optional<std::vector<Run>> nextRuns() = 0;
  /// The part of the unit's time that has passed, from 0 to 1.
  virtual double progress() const = 0;
  /// Whether the runs so far were of every input that there is.
  virtual bool isExhaustive() const = 0;

  /// A mutant may damage its process, so only what a `fresh` run shows is certain.
  virtual std::optional<Run> run(const model::Words &input, bool fresh) = 0;
  virtual std::vector<Reaction> react(std::span<const Trial> trials, bool fresh) = 0;
  /// Later runs no longer list it.
  virtual void settle(std::uint32_t mutant) = 0;
  /// A settled one counts as killed.
  virtual std::vector<model::Mutant> takeMutants() = 0;
  virtual model::Words shrink(const model::Words &input,
                              const std::function<bool(const model::Words &)> &holds) = 0;
};

/// Calls `work`, from any thread, for each chosen function that has a contract. They share
/// `options.totalSeconds`, and start from the inputs of `suite`. Throws InputError.
void forEachExperiment(const Options &options, const model::Suite &suite, Experiment::Scope scope,
                       const std::function<void(Experiment &)> &work);

} // namespace rbt::search
