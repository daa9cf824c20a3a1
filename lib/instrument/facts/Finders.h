// Each finder reads one definition, and adds one kind of fact to the graph.
#pragma once

#include "facts/ValueSources.h"

namespace rbt::instrument {

struct Definition {
  const Evaluation &evaluation;
  Declarations &declarations;
  const ValueSources &sources;
  UseGraph &graph;
};

/// What is read, written, subscripted, tested and released through pointers, and where they go.
void findPointerUses(const Definition &definition);
/// How integers are compared and stepped, and which values the system gets as paths or descriptors.
void findNumberUses(const Definition &definition);
/// What happens to the members of the structs that the parameters point to.
void findObjectUses(const Definition &definition);
/// How links are set and followed, and which tag goes with each member of a union.
void findStructureUses(const Definition &definition);
/// What is returned, and what becomes of the results of calls.
void findResultUses(const Definition &definition);
/// Whether the pointers that calls give are tested for null before they are used.
void findNullChecks(const Definition &definition);
/// Whether it starts by turning away an object of another kind.
void findKindChecks(const Definition &definition);

/// Follows what is given to the function pointer `node`, and to those in a list that initialises
/// it.
void findHooks(const std::string &node, const clang::Expr &value, Declarations &declarations,
               UseGraph &graph);

} // namespace rbt::instrument
