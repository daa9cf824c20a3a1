#include "Scenarios.h"
#include "Tactics.h"
#include "acsl/Acsl.h"
#include "sofl/Checker.h"

namespace rbt::spec {
namespace {

void partitionProcesses(Specification &specification, const model::Program *program,
                        bool automaticTactics) {
  for (Process &process : specification.processes) {
    if (process.isImplicit)
      continue;
    deriveScenarios(process);
    applyTactics(process, specification, program, automaticTactics);
  }
  specification.addEntryTypes();
}

} // namespace

Specification build(const model::Program &program) {
  Specification specification;
  sofl::addFiles(program.specifications, &program, specification);
  acsl::addContracts(program, specification);
  partitionProcesses(specification, &program, program.settings.automaticTactics);
  return specification;
}

Specification build(const std::vector<model::SpecificationFile> &files, bool automaticTactics) {
  Specification specification;
  sofl::addFiles(files, nullptr, specification);
  partitionProcesses(specification, nullptr, automaticTactics);
  return specification;
}

} // namespace rbt::spec
