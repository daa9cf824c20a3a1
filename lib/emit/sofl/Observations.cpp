// The parts of a call's checks that ask the program before the call and after it.
#include "AbstractValues.h"
#include "Checks.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {

void SoflChecks::observeInitially(Code &code, const std::string &call) const {
  for (const spec::Variable *seen : process.observations) {
    const std::string isAsked = anyHolds(code, call, {seen->condition});
    code.line("{} = {}rbt_if_defined({}){};", initialValue(call, *seen),
              isAsked == "1" ? "" : isAsked + " ? ",
              box(*seen->type, valueOf(code, call, {}, seen->observation)),
              isAsked == "1" ? "" : " : rbt_unasked()");
  }
}

std::string SoflChecks::observeAgain(Code &code, const std::string &call,
                                     const spec::Variable &seen) const {
  return fmt::format("rbt_is_unasked({0}) ? {0} : rbt_if_defined({1})", initialValue(call, seen),
                     box(*seen.type, valueOf(code, call, {}, seen.observation)));
}

std::string SoflChecks::isUnchanged(const Code &code, const std::string &call,
                                    const spec::Variable &variable, const std::string &boxed,
                                    std::string_view when) const {
  const std::string initial = initialValue(call, variable);
  return fmt::format("rbt_unchanged({}, {}, {}, {}, {})",
                     model::stringLiteral(fmt::format("{} is unchanged{}", variable.name, when)),
                     variable.observation ? initial : box(*variable.type, initial), boxed,
                     model::stringLiteral(code.files.shownPath(process.place.file)),
                     process.place.line);
}

std::string SoflChecks::failsCleanly(Code &code, const std::string &call,
                                     const Values &finals) const {
  constexpr std::string_view when = " when an allocation fails";
  std::vector<std::string> checks{check(code, call, finals, [&](Oracle &oracle) {
    return oracle.predicate(process.fails, model::FailureKind::Postcondition);
  })};
  for (const BoundVariable *each : at(variables))
    if (const spec::Variable &variable = *each->variable;
        each->is(spec::VariableKind::State) && each->hasInitial && finals.contains(&variable))
      checks.push_back(
          isUnchanged(code, call, variable, box(*variable.type, finals.at(&variable)), when));
  // What the call has taken over may be gone.
  for (const spec::Variable *seen : process.observations)
    if (llvm::none_of(process.owned(), [&](const spec::Variable *owned) {
          return owned->ownership == model::Ownership::Taken &&
                 spec::mentions(seen->observation, *owned);
        }))
      checks.push_back(isUnchanged(code, call, *seen, observeAgain(code, call, *seen), when));
  return llvm::join(checks, " &&\n");
}

void SoflChecks::setTerms(Code &code, const std::string &call, const Values *finals) const {
  if (!code.program().settings.showsTerms || caller != Caller::Test)
    return;
  code.files.include(code.source, "\"rbt_terms.h\"");
  if (!finals)
    code.line("rbt_begin_terms();");
  for (const auto &[index, term] : llvm::enumerate(process.terms))
    if (term && spec::mentionsResult(term) == (finals != nullptr))
      code.line("if ({})\nrbt_set_term({}, {});",
                spec::observesProgram(term)
                    ? fmt::format("rbt_observes({} % RBT_MOST_OBSERVERS)", index)
                    : "1",
                index, box(*term->type, valueOf(code, call, finals ? *finals : Values(), term)));
  code.line("rbt_observes(RBT_MOST_OBSERVERS);");
}

void SoflChecks::noteFinals(Code &code, const Values &finals) const {
  if (!code.program().settings.showsOutcomes || caller != Caller::Test)
    return;
  code.files.include(code.source, "\"rbt_terms.h\"");
  code.whenDescribing([&] {
    code.line("rbt_finals[0] = 0;");
    for (const BoundVariable *each : at(variables))
      if (const spec::Variable &variable = *each->variable; finals.contains(&variable))
        code.line("rbt_note_final({}, {});", model::stringLiteral(variable.name),
                  box(*variable.type, finals.at(&variable)));
  });
}

} // namespace rbt::emit
