// One C function of an oracle, while it is written.
#pragma once

#include "rbt/oracle/Oracle.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <set>

namespace rbt::oracle {

/// A C expression.
struct Term {
  Term(std::string code, bool isCompound = false) : code(std::move(code)), isCompound(isCompound) {}

  std::string code;
  /// Whether it needs parentheses to be an operand.
  bool isCompound;

  std::string operand() const { return isCompound ? "(" + code + ")" : code; }
};

/// What the atoms of an expression count as. None where they have no probes.
using Origin = std::optional<model::AtomOrigin>;

/// A variable that is read and was not defined in the routine becomes one of its parameters.
class Routine {
public:
  Routine(std::string name, Origin origin) : name(std::move(name)), origin(origin) {}

  const std::string name;
  Origin origin;
  std::vector<Reading> parameters;
  std::set<const Routine *> callees;
  std::set<model::AtomId> atoms;
  std::set<model::ProbeId> probes;

  std::string read(Reading reading);
  /// Names a local variable that stands for `variable` from here on.
  std::string bind(const spec::Variable &variable);
  std::string local(std::string_view hint);

  /// A call of a routine that is complete, which passes on the variables that it reads.
  std::string call(const Routine &callee);
  std::string call(const Routine &callee, const std::vector<std::string> &arguments);

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
    body.append(2 * depth, ' ').append(fmt::format(format, std::forward<Arguments>(arguments)...));
    body += '\n';
  }
  void block(const std::string &head, const std::function<void()> &inside);

  std::string signature(std::string_view result) const;
  std::string definition(std::string_view result) const;

  /// With the probes and atoms of everything that it calls.
  OracleFunction describe() const;

private:
  std::string body;
  std::size_t depth = 1;
  std::vector<std::string> parameterDeclarations;
  std::map<std::pair<const spec::Variable *, bool>, std::string> names;
  std::set<std::string> taken;
};

} // namespace rbt::oracle
