#include "rbt/model/Probes.h"

#include "ResultsJson.h"

namespace rbt::model {

RBT_JSON(Probe, kind, body, place, endLine, endColumn, text, label, atom, index, part, neverRuns,
         hazard, canMutate)
RBT_JSON(SwitchCase, low, high, probe)
RBT_JSON(Atom, op, operands, origin, bits, ignoresCase, body, place, text, leftText, rightText,
         leftIsConstant, rightIsConstant, integers, reals, strings, inputs, whenTrue, whenFalse,
         cases)
RBT_JSON(Decision::Condition, atom, ifTrue, ifFalse)
RBT_JSON(Decision, body, place, text, conditions)
RBT_JSON(Unprobed, body, place, reason)
RBT_JSON(Refusal, kind, place, precondition, text)
RBT_JSON(Body, key, name, place, endLine, entry, integers, reals, strings, refusals, digest)
RBT_JSON(ProbeTable, bodies, probes, atoms, decisions, unprobed)

ProbeTable loadProbes(const std::string &path) {
  ProbeTable table;
  readJsonFile(path, [&](const Json &json) { json.get_to(table); });
  return table;
}

void saveProbes(const std::string &path, const ProbeTable &table) { writeJsonFile(path, table); }

} // namespace rbt::model
