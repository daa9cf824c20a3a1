// The sources for another processor that cannot be tested here. They do not stop the others.
#pragma once

#include "Builder.h"
#include "rbt/instrument/Instrument.h"

namespace rbt::prepare {

/// Thrown to have the target built again without them.
struct UnusableSources {
  /// By position among the instrumented ones.
  std::map<std::size_t, std::string> causes;
};

/// Throws UnusableSources for those that Clang cannot compile, or whose own compiler lays out some
/// type differently.
void screenForeignSources(const model::Program &program, const instrument::Analysis &analysis,
                          const Builder &builder);

/// A warning for each cross compiler that cannot be asked.
std::vector<model::Diagnostic> absentCompilers(const model::Program &program);

} // namespace rbt::prepare
