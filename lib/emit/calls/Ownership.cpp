#include "Ownership.h"

#include "../sofl/AbstractValues.h"

namespace rbt::emit {

OwnershipChecks::OwnershipChecks(Code &code, const spec::Process &process, const CallSite &site)
    : code(code), function(code.function(*process.function)) {
  if (code.exporting())
    return;
  for (const spec::Variable *variable : process.owned()) {
    code.files.include(code.source, "\"rbt_ownership.h\"");
    Claim &claim = claims.emplace_back(Claim{variable, "", code.fresh("held " + variable->name)});
    const auto parameter =
        std::ranges::find(function.parameters, variable->name, &model::Parameter::name);
    if (parameter == function.parameters.end()) {
      code.line("const unsigned long {} = rbt_blocks_made();", claim.before);
      continue;
    }
    claim.argument = site.arguments[parameter - function.parameters.begin()];
    code.line("const struct rbt_holding {} = rbt_holding_of({});", claim.before, claim.argument);
  }
}

void OwnershipChecks::check(const CallSite &site) const {
  constexpr std::array words{"", "borrowed", "kept", "taken", "fresh"};
  const bool givesPointer = code.type(function.result).kind == model::TypeKind::Pointer;
  for (const auto &[variable, argument, before] : claims) {
    const auto claim = static_cast<std::size_t>(variable->ownership);
    const std::string clause =
        clauseAt(code, fmt::format("{} is {}", variable->name, words[claim]), variable->place);
    code.line("if (rbt_is_judging())");
    if (argument.empty())
      code.line("rbt_check_result((enum rbt_ownership){}, {}, {}, {});", claim, site.result, before,
                clause);
    else
      code.line("rbt_check_argument((enum rbt_ownership){}, {}, {}, {}, {});", claim, argument,
                before, givesPointer ? site.result : "0", clause);
  }
}

} // namespace rbt::emit
