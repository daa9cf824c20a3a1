#include "Text.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::draft {
namespace {

constexpr std::size_t lineWidth = 100;

constexpr std::string_view preface =
    "// Drafted by rbt init. It describes what the code does today, faults included. Read each\n"
    "// scenario, correct it if that is not what the function should do, and delete its "
    "'confirm'.\n"
    "// A clause is 'proved' if it held for every input that there is, and otherwise only "
    "'observed':\n"
    "// it held in every call that rbt made. 'kills' counts the mutants of the code that break "
    "it.\n";

void add(DraftText &draft, std::string_view text, const DraftText::Line &origin) {
  draft.text += text;
  draft.lines.resize(draft.lines.size() + llvm::count(text, '\n'), origin);
}

std::string conjunction(const std::vector<std::string> &parts, std::string line) {
  std::string text;
  for (const auto &[index, part] : llvm::enumerate(parts)) {
    if (index > 0 && line.size() + part.size() + std::string_view(" and ").size() > lineWidth)
      text += std::exchange(line, "    ") + "\n";
    line += index > 0 ? " and " + part : part;
  }
  return text + line + "\n";
}

void addScenario(DraftText &draft, Subject &subject, const Scenario &scenario) {
  std::vector<std::string> guards;
  for (const Predicate &guard : scenario.guards)
    guards.push_back(guard.text);
  for (const Predicate &clause : scenario.clauses)
    if (subject.needsRanges && !clause.range.empty())
      guards.push_back(clause.range);
  add(draft,
      fmt::format("{} // confirm{}\n", &scenario == subject.scenarios.data() ? "post" : "or  ",
                  scenario.clauses.empty() ? ": nothing was found to say of these calls" : ""),
      {&subject});
  if (!guards.empty())
    add(draft, conjunction(guards, "     "), {&subject});
  for (const Scenario::Clause &clause : scenario.clauses)
    add(draft,
        fmt::format("     {}{}  // {}, {}\n",
                    guards.empty() && &clause == scenario.clauses.data() ? "" : "and ", clause.text,
                    subject.samples.isExhaustive ? "proved" : "observed",
                    clause.kills ? fmt::format("kills {}", clause.kills)
                                 : "of code that has no mutant"),
        {&subject, clause.text, static_cast<std::size_t>(&scenario - subject.scenarios.data())});
}

void addProcess(DraftText &draft, Subject &subject) {
  std::vector<std::string> assumed;
  for (const Term &term : subject.terms)
    if (term.role == Term::Role::Assumption && term.type)
      assumed.push_back(llvm::StringRef(term.text).contains(" or ") ? "(" + term.text + ")"
                                                                    : term.text);
  for (const std::string &remark : subject.remarks)
    add(draft, "// Assumed: " + llvm::join(llvm::split(remark, '\n'), " ") + "\n", {&subject});
  add(draft, subject.signature.head() + (assumed.empty() ? "" : conjunction(assumed, "pre  ")),
      {&subject});
  if (llvm::all_of(subject.scenarios,
                   [](const Scenario &scenario) { return scenario.clauses.empty(); }))
    add(draft, "post true // no clause was found that holds and tells a mutant from the code\n",
        {&subject});
  else
    for (const Scenario &scenario : subject.scenarios)
      addScenario(draft, subject, scenario);
  add(draft, subject.signature.tail(), {&subject});
}

} // namespace

DraftText probeText(std::deque<Subject> &subjects) {
  DraftText probe;
  for (Subject &subject : subjects) {
    const auto texts = llvm::map_range(subject.terms, std::mem_fn(&Term::text));
    if (subject.obstacle.empty())
      add(probe,
          fmt::format("{}post true\nterms {}\n{}", subject.signature.head(),
                      llvm::join(texts, ",\n"), subject.signature.tail()),
          {&subject});
  }
  return probe;
}

DraftText draftText(std::deque<Subject> &subjects) {
  DraftText draft;
  add(draft, preface, {});
  for (Subject &subject : subjects) {
    add(draft, "\n" + subject.signature.title(), {});
    if (subject.obstacle.empty())
      addProcess(draft, subject);
    else
      add(draft, "// No draft: " + llvm::join(llvm::split(subject.obstacle, '\n'), " ") + ".\n",
          {});
  }
  return draft;
}

} // namespace rbt::draft
