// The code that turns an instrumented program into a target: an entry for each unit, and stubs.
#pragma once

#include "rbt/model/Probes.h"
#include "rbt/model/Program.h"
#include "rbt/plan/Plan.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rbt::emit {

/// Compile all of it with the runtime's include/ and value/ on the include path, and C++ with
/// -fno-access-control.
struct Harness {
  model::UnitTable units;
  /// For each source, what follows its instrumented text.
  std::vector<std::string> appended;
  /// The hooks of instrument::render, by body key.
  std::map<std::string, std::string> entryCode;
  std::map<std::string, std::string> betweenStatements;
  std::map<std::pair<std::string, std::uint32_t>, std::string> atAnnotations;
  /// A file of its own with rbt_entries. It takes none of the user's flags.
  std::string table;
  model::Language tableLanguage = model::Language::C;
  std::vector<std::string> linkFlags;
};

/// The compiler's complaint about each unit whose entry it refused, by model::keyOf.
using Refusals = std::map<std::uint64_t, std::string>;

/// Prints the plan, and appends the contracts' probes to `probes`. The `refused` units are skipped.
Harness writeHarness(const model::Program &program, const plan::Plan &plan,
                     model::ProbeTable &probes, const Refusals &refused = {});

/// The units that the errors of a failed compilation lie in. If there are any, writing the harness
/// again without them saves the others.
Refusals refusalsIn(std::string_view compilerOutput);

} // namespace rbt::emit
