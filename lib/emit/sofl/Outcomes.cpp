// What a stub's contract leaves it no choice about.
#include "AbstractValues.h"
#include "Checks.h"
#include "Paths.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {

void SoflChecks::imposeOnGhost(Code &code, const std::string &call, const CallSite &site,
                               const Binding::Outcome &outcome) const {
  const BoundVariable &ghost = binding.variables[outcome.variable];
  Values now;
  code.line("rbt_begin_reading();");
  for (const BoundVariable *each : at(variables))
    if (each->mayChange && !each->isGhost() && !each->room)
      now[each->variable] = defineValue(code, *each->variable->type, "new " + each->variable->name,
                                        bound.read(code, site, *each));
  std::vector<std::string> conditions{"rbt_was_read()"};
  for (const auto &[list, negation] :
       {std::pair(&outcome.when, ""), std::pair(&outcome.unless, "!")})
    for (const spec::ExprPtr &condition : *list)
      conditions.push_back(
          fmt::format("rbt_surely({}{})", negation, valueOf(code, call, now, condition)));
  code.line("if ({})\nrbt_set_ghost({}, {});", llvm::join(conditions, " && "),
            std::get<placed::Ghost>(ghost.placement->how).slot,
            box(*ghost.variable->type, valueOf(code, call, now, outcome.value)));
}

void SoflChecks::imposeOutcomes(Code &code, const std::string &call, const CallSite &site) const {
  for (const Binding::Outcome &outcome : binding.outcomes) {
    const BoundVariable &subject = binding.variables[outcome.variable];
    const Placement &placement = *subject.placement;
    code.block(fmt::format("if ({}.admission && {})", call,
                           anyHolds(code, call, {process.scenarios[outcome.scenario].guard})),
               [&] {
                 if (subject.isGhost())
                   return imposeOnGhost(code, call, site, outcome);
                 for (const std::string &pointer : pointersTo(placement.paths[0], site))
                   code.line("if ({})", pointer);
                 code.line("{} = {};", objectAt(placement.paths[0], site),
                           concreteScalar(code, std::get<placed::Directly>(placement.how).reader,
                                          valueOf(code, call, {}, outcome.value)));
               });
  }
}

} // namespace rbt::emit
