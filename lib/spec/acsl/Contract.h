// One function's annotations, as a process.
#pragma once

#include "Lowering.h"

namespace rbt::spec::acsl {

struct ParsedAnnotation {
  const model::Annotation *annotation = nullptr;
  Contents contents;
};

/// `annotations` are those on the function's prototypes and definition, and all of them hold.
Process lowerContract(const model::Program &program, Specification &specification,
                      Lowering &lowering, const std::vector<const ParsedAnnotation *> &annotations,
                      std::vector<model::Diagnostic> &mistakes);

} // namespace rbt::spec::acsl
