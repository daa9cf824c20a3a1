// What every kind of unit implements, so that the harness and the export treat them alike.
#pragma once

#include "Code.h"
#include "Context.h"
#include "Datum.h"
#include "rbt/model/Unit.h"

#include <set>

namespace rbt::emit {

/// What a kept test saw of its unit's output.
struct Recording {
  model::Value value;
  /// The fields that came out the same in every run.
  std::set<std::string> stableFields;
};

class Driver {
public:
  virtual ~Driver() = default;

  /// The driver sets kind, process, input, output, the contract's probes and atoms, and notes; and
  /// the name and place of what is no function. The plan fills in the rest.
  model::Unit unit;
  /// The file that its code follows.
  model::SourceId source = 0;
  /// The functions that it calls.
  std::vector<model::FunctionId> roots;

  /// The body of the unit's entry, or of one exported test: build, call, judge. It may `return;`.
  /// `recording` is null in a harness, and for a test that failed. An exception that escapes is
  /// caught and reported. In an export rbt_fail fails the test, and rbt_mode has RBT_DESCRIBE, with
  /// RBT_OUTSIDE_PRE for a test outside `pre`.
  virtual void write(Code &code, Datum input, const Recording *recording) const = 0;
};

} // namespace rbt::emit
