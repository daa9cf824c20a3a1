// What rbt-instrument left in the output folder. Every unit's search shares one, and only reads it.
#pragma once

#include "rbt/model/Justifications.h"
#include "rbt/model/OutFolder.h"
#include "rbt/model/Program.h"
#include "rbt/model/Unit.h"
#include "rbt/spec/Specification.h"

namespace rbt::search {

struct Target {
  struct Tables {
    model::Program program;
    model::ProbeTable probes;
    model::UnitTable units;
  };

  /// Throws InputError when the folder holds no target that can be searched.
  explicit Target(const model::OutFolder &out);
  /// A unit whose smallest input is too long for a test becomes one that is skipped.
  explicit Target(Tables tables);

  /// The indices of the units that any glob names; with no glob, all. One that names none is an
  /// InputError.
  std::vector<std::uint32_t> unitsMatching(const std::vector<std::string> &globs) const;
  /// Null when there is none.
  const model::Unit *unitNamed(const std::string &name) const;
  /// `noId` unless the unit is a function.
  model::BodyId ownBodyOf(const model::Unit &unit) const;

  model::Program program;
  /// The cases of each switch are in the order of their `low`.
  model::ProbeTable probes;
  model::UnitTable units;
  spec::Specification specification;
  model::GoalKeys keys;
  /// For each unit, the identifier with which its tests' names begin.
  std::vector<std::string> testPrefixes;

private:
  std::map<std::string, std::uint32_t> unitsByName;
  std::map<std::string, model::BodyId> bodiesByKey;
};

class UniqueNames {
public:
  /// `wanted`, with a number after it if it has been taken.
  std::string take(const std::string &wanted);

private:
  /// With the last number that was put after each.
  std::map<std::string, unsigned> taken;
};

} // namespace rbt::search
