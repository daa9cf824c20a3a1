#include "Compiler.h"

#include "rbt/model/Literals.h"

#include <utility>

namespace rbt::oracle {

Compiler::Compiler(model::ProbeTable *probes) : probes(probes) {}

Routine &Compiler::begin(std::string_view hint, Origin origin) {
  const std::string stem = "rbt_spec_" + model::identifierFrom(hint);
  std::string name = stem;
  for (unsigned number = 2; !names.insert(name).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  includes.insert(probes ? "rbt_oracle.h" : "rbt_value.h");
  return routines.emplace_back(name, probes ? origin : std::nullopt);
}

void Compiler::finish(const Routine &routine, std::string_view result, std::string_view comment) {
  if (!probes && !comment.empty())
    definitions += model::commentOf(comment) + "\n";
  definitions += (probes ? "RBT_ORACLE " : "") + routine.definition(result);
}

std::string Compiler::takeDefinitions() {
  std::string text;
  for (const std::string &header : includes)
    if (names.insert(header).second)
      text += "#include \"" + header + "\"\n\n";
  return text + std::exchange(definitions, {});
}

model::ProbeId Compiler::addProbe(Routine &in, model::Probe probe) const {
  probes->probes.push_back(std::move(probe));
  return *in.probes.insert(probes->probes.size() - 1).first;
}

} // namespace rbt::oracle
