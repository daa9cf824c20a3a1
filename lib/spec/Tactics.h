// The tree that tactics make of a process's inputs.
#pragma once

#include "rbt/spec/Specification.h"

namespace rbt::spec {

/// Fills in the tree and its leaves, once the scenarios are known. The program, which may be null,
/// gives the ranges and capacities that boundaries lie at. Throws InputError for a tactic that
/// does not apply to its subject.
void applyTactics(Process &process, Specification &specification, const model::Program *program,
                  bool automatic);

} // namespace rbt::spec
