#include "Routine.h"

#include "rbt/model/Literals.h"

#include <fmt/format.h>

namespace rbt::oracle {

std::string Routine::read(Reading reading) {
  if (const std::string &constant = reading.variable->name;
      reading.variable->kind == spec::VariableKind::ProgramConstant)
    return constant.starts_with('"') ? fmt::format("rbt_view_literal({0}, sizeof {0})", constant)
                                     : "RBT_ADDRESS(&" + constant + ")";
  reading.initial = reading.initial && reading.variable->kind == spec::VariableKind::State;
  const auto [entry, isNew] = names.try_emplace({reading.variable, reading.initial});
  if (isNew) {
    entry->second = local((reading.initial ? "old_" : "") + reading.variable->name);
    parameters.push_back(reading);
    parameterDeclarations.push_back(
        (reading.variable->observation ? "rbt_value" : representation(*reading.variable->type)) +
        " " + entry->second);
  }
  return entry->second;
}

std::string Routine::bind(const spec::Variable &variable) {
  return names[{&variable, false}] = local(variable.name);
}

// The underscore at the end keeps names apart from keywords and from the user's macros.
std::string Routine::local(std::string_view hint) {
  const std::string stem = model::identifierFrom(hint);
  std::string fresh = stem + "_";
  for (unsigned number = 2; !taken.insert(fresh).second; ++number)
    fresh = fmt::format("{}{}_", stem, number);
  return fresh;
}

std::string Routine::call(const Routine &callee) {
  std::vector<std::string> arguments;
  arguments.reserve(callee.parameters.size());
  for (const Reading &parameter : callee.parameters)
    arguments.push_back(read(parameter));
  return call(callee, arguments);
}

std::string Routine::call(const Routine &callee, const std::vector<std::string> &arguments) {
  callees.insert(&callee);
  return fmt::format("{}({})", callee.name, fmt::join(arguments, ", "));
}

void Routine::block(const std::string &head, const std::function<void()> &inside) {
  line("{}{}{{", head, head.empty() ? "" : " ");
  ++depth;
  inside();
  --depth;
  line("}}");
}

std::string Routine::signature(std::string_view result) const {
  return fmt::format("static {} {}({}{})", result, name, fmt::join(parameterDeclarations, ", "),
                     parameters.empty() ? "void" : "");
}

std::string Routine::definition(std::string_view result) const {
  return fmt::format("{} {{\n{}}}\n\n", signature(result), body);
}

OracleFunction Routine::describe() const {
  std::set<model::AtomId> allAtoms;
  std::set<model::ProbeId> allProbes;
  std::set<const Routine *> seen{this};
  for (std::vector<const Routine *> pending{this}; !pending.empty();) {
    const Routine &routine = *pending.back();
    pending.pop_back();
    allAtoms.insert(routine.atoms.begin(), routine.atoms.end());
    allProbes.insert(routine.probes.begin(), routine.probes.end());
    for (const Routine *callee : routine.callees)
      if (seen.insert(callee).second)
        pending.push_back(callee);
  }
  return {
      name, parameters, {allProbes.begin(), allProbes.end()}, {allAtoms.begin(), allAtoms.end()}};
}

} // namespace rbt::oracle
