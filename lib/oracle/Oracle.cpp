// The checks that a binding calls.
#include "Compiler.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::oracle {

using model::AtomOrigin;
using model::FailureKind;
using model::ProbeKind;
using spec::ExprPtr;

std::string
OracleFunction::call(const std::function<std::string(const Reading &)> &argument) const {
  if (name.empty())
    return "1";
  std::vector<std::string> arguments;
  arguments.reserve(parameters.size());
  for (const Reading &parameter : parameters)
    arguments.push_back(argument(parameter));
  return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

model::Probe verdictOn(const spec::Expr &clause) {
  return {
      .kind = ProbeKind::Verdict, .place = clause.place, .text = clause.text, .index = model::noId};
}

class Oracle::Writer : public Compiler {
public:
  using Compiler::Compiler;

  /// What a check is made from, and as what.
  using Key = std::pair<const void *, std::string>;

  OracleFunction once(const Key &key, const std::function<const Routine &()> &write) {
    if (!checks.contains(key))
      checks[key] = write().describe();
    return checks[key];
  }

  /// A routine whose body starts with the check's beginning.
  Routine &beginCheck(std::string_view hint, AtomOrigin origin) {
    Routine &check = begin(hint, origin);
    check.line("rbt_begin_check();");
    return check;
  }

  const Routine &finishCheck(Routine &check, std::string_view verdict, std::string_view comment) {
    check.line("return rbt_end_check({});", verdict);
    finish(check, "int", comment);
    return check;
  }

  void refuse(Routine &in, const std::string &test, const ExprPtr &clause, FailureKind kind,
              bool isFalse = true) {
    in.block("if (" + test + ")", [&] {
      writeBreach(in, kind, clause->text, clause->place, [&] { explain(in, clause, isFalse); });
      in.line("return rbt_end_check(0);");
    });
  }

  const Routine &conjunctByConjunct(std::string_view hint, const ExprPtr &predicate,
                                    FailureKind kind) {
    Routine &check =
        beginCheck(hint, kind == FailureKind::Precondition ? AtomOrigin::Precondition
                                                           : AtomOrigin::Postcondition);
    for (const ExprPtr &clause : spec::conjuncts(predicate))
      refuse(check, "!" + condition(check, clause).operand() + " || rbt_fault", clause, kind);
    if (kind == FailureKind::Expect)
      fire(check, verdictOn(*predicate));
    return finishCheck(check, "1", predicate->text);
  }

  const Routine &precondition(const spec::Process &process) {
    const std::string hint = process.name + " pre";
    if (!preconditions.contains(&process))
      preconditions[&process] =
          process.notation == spec::Notation::Acsl
              ? &knownToHold(hint, process.pre)
              : &conjunctByConjunct(hint, process.pre, FailureKind::Precondition);
    return *preconditions[&process];
  }

  const Routine &knownToHold(std::string_view hint, const ExprPtr &predicate);
  const Routine &notKnownToFail(std::string_view hint, const ExprPtr &predicate, FailureKind kind,
                                const std::vector<ExprPtr> &unchecked = {});
  const Routine &admission(const spec::Process &process);
  const Routine &postcondition(const spec::Process &process);
  const Routine &conformance(const spec::Variable &variable, const Routine &isMember);
  const Routine &value(const ExprPtr &expression);

  /// Keeps the keys of `checks` alive.
  std::set<ExprPtr> checked;

private:
  void fire(Routine &in, model::Probe probe) {
    if (probes)
      in.line("RBT_MARK({});", addProbe(in, std::move(probe)));
  }
  void fireIf(Routine &in, const ExprPtr &predicate, const model::Probe &probe) {
    in.block("if (rbt_surely(" + condition(in, predicate).code + "))", [&] { fire(in, probe); });
  }
  void writeScenario(Routine &in, const spec::Process &process, std::uint32_t index);
  void writePartitions(Routine &in, const spec::Process &process, std::uint32_t scenario);
  void writeGaps(Routine &in, const spec::Process &process);

  std::map<Key, OracleFunction> checks;
  std::map<const spec::Process *, const Routine *> preconditions;
};

const Routine &Oracle::Writer::knownToHold(std::string_view hint, const ExprPtr &predicate) {
  Routine &check = beginCheck(hint, AtomOrigin::Precondition);
  check.line("const char *rbt_unsure = 0;");
  for (const ExprPtr &clause : spec::conjuncts(predicate)) {
    refuse(check, "rbt_stops_at(!" + condition(check, clause).operand() + ", &rbt_unsure)", clause,
           FailureKind::Precondition);
    if (probes && mayBeUndecided(clause))
      check.block("if (!rbt_unsure)", [&] { fire(check, verdictOn(*clause)); });
  }
  return finishCheck(check, "rbt_conclude(!rbt_unsure, rbt_unsure)", predicate->text);
}

const Routine &Oracle::Writer::notKnownToFail(std::string_view hint, const ExprPtr &predicate,
                                              FailureKind kind,
                                              const std::vector<ExprPtr> &unchecked) {
  Routine &check = beginCheck(hint, AtomOrigin::Postcondition);
  for (const ExprPtr &clause : spec::conjuncts(predicate)) {
    refuse(check,
           fmt::format("(!{} || rbt_fault) && !rbt_{}pass_over()", verdict(check, clause).operand(),
                       probes ? "count_" : ""),
           clause, kind);
    check.line("rbt_running.doubt = 0;");
  }
  for (const ExprPtr &clause : unchecked) {
    check.line("(void){};", verdict(check, clause).operand());
    check.line("rbt_fault = 0;");
  }
  return finishCheck(check, "1", predicate->text);
}

/// The disjunct without the conjuncts of `pre`, which are known to hold.
static ExprPtr beyondPre(const ExprPtr &disjunct, const spec::Process &process) {
  const std::vector<ExprPtr> known = spec::conjuncts(process.pre);
  std::vector<ExprPtr> rest = spec::conjuncts(disjunct);
  std::erase_if(rest, [&](const ExprPtr &part) {
    return std::ranges::any_of(known,
                               [&](const ExprPtr &fact) { return spec::sameExpr(*fact, *part); });
  });
  return spec::conjunction(rest);
}

void Oracle::Writer::writeScenario(Routine &in, const spec::Process &process, std::uint32_t index) {
  const spec::Scenario &scenario = process.scenarios[index];
  const std::string title = scenario.name.empty() ? "" : scenario.name + ": ";
  fire(in, {.kind = ProbeKind::Scenario,
            .place = scenario.place,
            .text = title + scenario.guard->text,
            .label = scenario.defining->text,
            .index = index});
  for (std::uint32_t part = 0; probes && part < scenario.disjuncts.size(); ++part)
    fireIf(in, beyondPre(scenario.disjuncts[part], process),
           {.kind = ProbeKind::Disjunct,
            .place = scenario.place,
            .text = scenario.disjuncts[part]->text,
            .index = index,
            .part = part});
  if (probes)
    writePartitions(in, process, index);
}

// The leaves of a tree share their few conditions, so each is evaluated once.
void Oracle::Writer::writePartitions(Routine &in, const spec::Process &process,
                                     std::uint32_t scenario) {
  std::vector<std::pair<ExprPtr, std::string>> truths;
  for (const ExprPtr &known : spec::conjuncts(process.scenarios[scenario].guard))
    truths.emplace_back(known, "1");
  const auto truthOf = [&](const ExprPtr &part) {
    for (const auto &[known, name] : truths)
      if (spec::sameExpr(*known, *part))
        return name;
    std::string name = in.local("holds");
    in.line("const int {} = rbt_surely({});", name, condition(in, part).code);
    truths.emplace_back(part, name);
    return name;
  };
  for (std::uint32_t leaf = 0; leaf < process.partitions.size(); ++leaf) {
    const spec::Partition &partition = process.partitions[leaf];
    if (partition.scenario != scenario)
      continue;
    std::string all = "1";
    for (const ExprPtr &part : spec::conjuncts(partition.condition))
      all += " & " + truthOf(part);
    in.block("if (" + all + ")", [&] {
      fire(in, {.kind = ProbeKind::Partition,
                .place = process.tactics.empty() ? process.scenarios[scenario].place
                                                 : process.tactics.front().place,
                .text = partition.condition->text,
                .index = leaf});
    });
  }
}

static bool isUnguarded(const spec::Scenario &scenario) { return spec::isTrue(*scenario.guard); }

void Oracle::Writer::writeGaps(Routine &in, const spec::Process &process) {
  const model::Probe unspecified{.kind = ProbeKind::Unspecified, .place = process.place};
  const model::Probe overlap{.kind = ProbeKind::Overlap, .place = process.place};
  if (process.notation == spec::Notation::Acsl) {
    if (!spec::isFalse(*process.memory.unspecified))
      fireIf(in, process.memory.unspecified, unspecified);
    if (!spec::isFalse(*process.memory.overlap))
      fireIf(in, process.memory.overlap, overlap);
    return;
  }
  if (std::ranges::none_of(process.scenarios, isUnguarded))
    in.block("if (guards == 0)", [&] { fire(in, unspecified); });
  if (process.scenarios.size() > 1)
    in.block("if (guards > 1)", [&] { fire(in, overlap); });
}

const Routine &Oracle::Writer::admission(const spec::Process &process) {
  const bool hasPre = !spec::isTrue(*process.pre);
  const model::Place &prePlace = hasPre ? process.pre->place : process.place;
  Routine &check = begin(process.name + " admission", AtomOrigin::Guard);
  check.line("int guards = 0;");
  if (hasPre)
    check.block("if (!" + check.call(precondition(process)) + ")", [&] {
      if (probes)
        check.line("rbt_abandon_if_undecided();");
      check.block("if (!rbt_fault)", [&] {
        fire(check, {.kind = ProbeKind::PreFails, .place = prePlace, .text = process.pre->text});
      });
      check.line("return 0;");
    });
  fire(check, {.kind = ProbeKind::PreHolds, .place = prePlace, .text = process.pre->text});
  check.line("rbt_begin_check();");
  for (std::uint32_t index = 0; index < process.scenarios.size(); ++index)
    check.block("if (rbt_surely(" + condition(check, process.scenarios[index].guard).code + "))",
                [&] {
                  check.line("guards++;");
                  writeScenario(check, process, index);
                });
  if (probes) {
    writeGaps(check, process);
    check.line("rbt_abandon_if_undecided();");
  }
  // Whether a guard that cannot be evaluated is a fault of the specification is for `post` to say.
  return finishCheck(check, "guards || rbt_running.has_forgiven ? 2 : 1",
                     "0 outside pre, 1 where no guard of " + process.name + " holds, else 2");
}

// `post` itself gives the verdict, since only there do its parts protect each other. The scenarios
// then tell whether a guard holds, and which clause to blame.
const Routine &Oracle::Writer::postcondition(const spec::Process &process) {
  const std::string hint = process.name + " post";
  if (process.notation == spec::Notation::Acsl)
    return notKnownToFail(hint, process.post, FailureKind::Postcondition,
                          probes ? process.memory.unchecked : std::vector<ExprPtr>{});
  if (process.scenarios.size() == 1 && isUnguarded(process.scenarios[0]))
    return conjunctByConjunct(hint, process.post, FailureKind::Postcondition);
  Routine &check = beginCheck(hint, AtomOrigin::Postcondition);
  check.line("if ({} && !rbt_fault)", condition(check, process.post).operand());
  check.line("  return rbt_end_check(1);");
  check.line("int isSpecified = rbt_fault != 0;");
  check.origin = std::nullopt;
  check.block("if (!rbt_fault)", [&] {
    for (const spec::Scenario &scenario : process.scenarios)
      check.block("if (rbt_surely(" + term(check, scenario.guard).code + "))", [&] {
        check.line("isSpecified = 1;");
        for (const ExprPtr &clause : spec::conjuncts(scenario.defining))
          refuse(check, "rbt_surely(!" + term(check, clause).operand() + ")", clause,
                 FailureKind::Postcondition);
      });
  });
  refuse(check, "isSpecified", process.post, FailureKind::Postcondition, false);
  return finishCheck(check, "1", process.post->text);
}

const Routine &Oracle::Writer::conformance(const spec::Variable &variable,
                                           const Routine &isMember) {
  Routine &check = beginCheck(variable.name + " type", AtomOrigin::Precondition);
  const std::string value = check.read({&variable});
  check.line("if ({})", check.call(isMember, {value}));
  check.line("  return rbt_end_check(1);");
  const std::string clause = variable.name + ": " + spec::toString(*variable.type);
  check.block("if (!rbt_breach.clause)", [&] {
    writeBreach(check, FailureKind::Type, clause, variable.place,
                [&] { explain(check, spec::makeVariable(variable), false); });
  });
  return finishCheck(check, "0", clause);
}

const Routine &Oracle::Writer::value(const ExprPtr &expression) {
  const std::string type = representation(*expression->type);
  Routine &routine = begin("value", std::nullopt);
  routine.line("rbt_begin_check();");
  routine.line("const {} result = {};", type, term(routine, expression).code);
  routine.block("if (rbt_fault)", [&] {
    writeBreach(routine, FailureKind::Specification, expression->text, expression->place,
                [&] { explain(routine, expression, false); });
  });
  routine.line("return result;");
  finish(routine, type, expression->text);
  return routine;
}

Oracle::Oracle(model::ProbeTable *probes) : writer(std::make_unique<Writer>(probes)) {}

Oracle::~Oracle() = default;

OracleFunction Oracle::precondition(const spec::Process &process) {
  return spec::isTrue(*process.pre) ? OracleFunction{} : writer->precondition(process).describe();
}

OracleFunction Oracle::admission(const spec::Process &process) {
  return writer->once({&process, "admission"},
                      [&]() -> auto & { return writer->admission(process); });
}

OracleFunction Oracle::postcondition(const spec::Process &process) {
  if (spec::isTrue(*process.post) && (process.memory.unchecked.empty() || !writer->probes))
    return {};
  return writer->once({&process, "post"},
                      [&]() -> auto & { return writer->postcondition(process); });
}

OracleFunction Oracle::frame(const spec::Process &process) {
  if (spec::isTrue(*process.memory.frame))
    return {};
  return writer->once({&process, "frame"}, [&]() -> auto & {
    return writer->notKnownToFail(process.name + " frame", process.memory.frame,
                                  FailureKind::Frame);
  });
}

OracleFunction Oracle::allowance(const spec::Process &process) {
  if (spec::isTrue(*process.post))
    return {};
  return writer->once({&process, "allowance"}, [&]() -> auto & {
    return writer->knownToHold(process.name + " allowance", process.post);
  });
}

OracleFunction Oracle::conformance(const spec::Variable &variable) {
  const Routine *isMember =
      writer->membership(*variable.type, Writer::Membership::BoundsAndInvariants);
  if (!isMember)
    return {};
  return writer->once({&variable, "type"},
                      [&]() -> auto & { return writer->conformance(variable, *isMember); });
}

OracleFunction Oracle::predicate(const ExprPtr &predicate, FailureKind kind) {
  static const std::map<FailureKind, std::string> hints{{FailureKind::Precondition, "pre"},
                                                        {FailureKind::Postcondition, "post"},
                                                        {FailureKind::Invariant, "invariant"},
                                                        {FailureKind::Expect, "expect"},
                                                        {FailureKind::Law, "law"}};
  if (spec::isTrue(*predicate))
    return {};
  writer->checked.insert(predicate);
  return writer->once({predicate.get(), hints.at(kind)}, [&]() -> auto & {
    return writer->conjunctByConjunct(hints.at(kind), predicate, kind);
  });
}

OracleFunction Oracle::value(const ExprPtr &expression) {
  writer->checked.insert(expression);
  return writer->once({expression.get(), "value"},
                      [&]() -> auto & { return writer->value(expression); });
}

OracleFunction Oracle::claim(const spec::Claim &claim) {
  if (spec::isTrue(*claim.predicate))
    return {};
  return writer->once({&claim, "claim"}, [&]() -> auto & {
    return writer->notKnownToFail("claim", claim.predicate, FailureKind::Invariant);
  });
}

std::vector<const spec::Query *> Oracle::takeQueries() {
  return std::exchange(writer->newQueries, {});
}

std::string Oracle::takeDefinitions() { return writer->takeDefinitions(); }

} // namespace rbt::oracle
