#include "Signature.h"
#include "rbt/draft/Draft.h"
#include "rbt/plan/Planning.h"

namespace rbt::draft {

std::string skeletonOf(const model::Program &program) {
  spec::Specification existing = spec::build(program);
  spec::ProgramTypes types(program, existing);
  const infer::Facts facts(program);
  std::string text;
  for (const model::FunctionId id : plan::unitFunctionsOf(program)) {
    if (existing.processOf(id))
      continue;
    const Signature signature(facts, types, id, Handles::LeftOut);
    text +=
        "\n" + signature.title() +
        (signature.isNameable()
             ? signature.remarks() + signature.head() + "pre  true\npost true\n" + signature.tail()
             : "// No draft: it is an operator, a destructor or a template.\n");
  }
  if (text.empty())
    throw model::InputError("no function lacks a contract; name a static one with --unit");
  return "// Drafted by rbt init. Replace each 'true': 'pre' says which calls are allowed, and "
         "'post'\n"
         "// what they must do. Until then a process checks only its types and its frame.\n"
         "// After 'rbt run', rbt init fills them in with what the code does.\n" +
         text;
}

} // namespace rbt::draft
