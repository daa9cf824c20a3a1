// From the syntax of .sofl files to the checked specification.
#pragma once

#include "Context.h"

namespace rbt::spec::sofl {

/// Parses and checks the files into `specification`. `program` may be null. Throws InputError.
void addFiles(const std::vector<model::SpecificationFile> &files, const model::Program *program,
              Specification &specification);

// The steps of that, in order.
void checkDefinitions(Context &context);
void checkProcesses(Context &context);
void checkRefinements(Context &context);
void checkTactics(Context &context);
void checkSeeds(Context &context);
void checkSequences(Context &context);

} // namespace rbt::spec::sofl
