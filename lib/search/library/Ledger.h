// The goals of the whole library while it is searched: which unit's tests cover each, and which are
// still open. A goal is kept by the unit that is closest to it among those that have covered it.
#pragma once

#include "../Target.h"
#include "UnitResult.h"

#include <atomic>
#include <span>

namespace rbt::search {

/// Whether one test covers it for the whole library: a statement, a branch or a comparison.
bool isGoalOfCode(const model::Probe &probe);

/// How a unit comes to run a body.
enum class Closeness : std::uint8_t { None, SetUp, ByOtherUnit, Helper, Own };

/// Units go by their indices in the target. One thread at a time may write, while any read.
class Ledger {
public:
  /// Internal units always leave to others what those cover. With `isShared` every function without
  /// a contract does.
  Ledger(const Target &target, std::span<const std::uint32_t> chosen, bool isShared);

  /// Takes the place of the unit's earlier result. Gives how many goals no unit had covered.
  std::size_t enter(std::uint32_t unit, const UnitResult &result);
  /// The report of a unit that this run leaves out counts on this one's tests for the goal.
  void oblige(std::uint32_t unit, model::ProbeId probe);

  /// Neither covered, nor infeasible or justified in every public unit that lists it.
  bool isOpen(model::ProbeId probe) const {
    return entries[probe].keeper == model::noId && !entries[probe].isSettled;
  }

  /// How many lie in the unit and its helpers, whoever lists them.
  std::size_t goalsOf(std::uint32_t unit) const;
  /// Of the statements and branches, with only `total` and `covered`.
  model::Counts counts() const;

private:
  friend class GoalShare;

  struct Entry {
    std::atomic<std::uint32_t> keeper = model::noId;
    /// The keeper's. A stronger claim takes the goal over.
    std::atomic<std::uint8_t> claim = 0;
    std::atomic<bool> isSettled = false;
    /// The public units that have it as infeasible or justified.
    std::uint32_t closings = 0;
  };
  struct BodyAccount {
    std::vector<model::ProbeId> goals;
    /// The public units that list it.
    std::uint32_t listings = 0;
    /// The one unit that lists it, where that stands in for others.
    std::uint32_t home = model::noId;
    bool isWanted = false;
  };
  struct UnitAccount {
    bool shares = false;
    std::vector<model::BodyId> listed;
    std::vector<model::ProbeId> kept;
    std::vector<model::ProbeId> closed;
  };

  void chooseHomes(std::span<const std::uint32_t> chosen);

  const Target &target;
  std::vector<Entry> entries;
  std::vector<BodyAccount> bodies;
  std::vector<UnitAccount> units;
};

/// One unit's part in the library's goals. It follows the ledger as that changes.
class GoalShare {
public:
  /// For a unit that is on its own.
  explicit GoalShare(const model::Unit &unit) : listed(unit.goalBodies) {}
  GoalShare(const Ledger &ledger, std::uint32_t unit);

  /// Whether it leaves to other units what they cover, and covers goals of theirs.
  bool isShared() const { return shares; }
  /// The bodies whose goals its report has.
  const std::vector<model::BodyId> &listedBodies() const { return listed; }
  /// Whether it lists the body for other callers too, so that a proof must hold for any caller.
  bool standsInAt(model::BodyId body) const {
    return ledger && body != model::noId && ledger->bodies[body].home == unit;
  }
  /// The goals of the code that it may have to keep a test for, beside or among those it lists.
  std::vector<model::ProbeId> goalsInReach() const;
  /// Whether it is to keep a test for the probe, if it has one.
  bool needs(model::ProbeId probe) const;
  /// Whether it is to search for such a test.
  bool seeks(model::ProbeId probe) const;
  /// As in Ledger. It must be one of `goalsInReach`.
  bool isOpen(model::ProbeId probe) const { return ledger->isOpen(probe); }
  Closeness closenessTo(model::ProbeId probe) const;

private:
  friend class Ledger;

  std::uint8_t claimOn(model::ProbeId probe) const;
  bool isCommon(model::ProbeId probe) const {
    return shares && isGoalOfCode(ledger->target.probes.probes[probe]);
  }

  const Ledger *ledger = nullptr;
  std::uint32_t unit = 0;
  bool shares = false;
  bool isInternal = false;
  std::vector<model::BodyId> listed;
  std::vector<model::ProbeId> obligations;
  /// By body.
  std::vector<Closeness> closeness;
};

} // namespace rbt::search
