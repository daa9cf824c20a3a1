// Any bytes as a specification file: they are built into scenarios, tactics and schemas, or
// refused.
#include "rbt/spec/Specification.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  try {
    const rbt::spec::Specification specification =
        rbt::spec::build({{"fuzzed.sofl", {data, size}}}, size % 2 == 0);
    for (const rbt::spec::Schema &schema : specification.schemas)
      exactCount(schema);
  } catch (const rbt::model::InputError &refusal) {
    if (refusal.diagnostics().empty())
      __builtin_trap();
  }
  return 0;
}
