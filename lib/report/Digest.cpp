// The short forms of a report: one screen for a terminal, and Markdown for a pull request.
#include "Causes.h"
#include "Obstacles.h"
#include "Provenance.h"
#include "Writers.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::report {
namespace {

constexpr std::size_t screenWidth = 116;
constexpr std::size_t causesOnScreen = 8;
constexpr std::size_t obstaclesOnScreen = 3;
constexpr std::size_t notesOnScreen = 3;
constexpr std::size_t causesInMarkdown = 20;
constexpr std::size_t obstaclesInMarkdown = 5;
constexpr std::size_t widestInMarkdown = 500;

std::string oneLine(const std::string &text, std::size_t widest) {
  return abridged(printable(llvm::join(llvm::split(text, '\n'), " ")), widest);
}

/// Rounded down, so that 100% means all.
std::string coveredShare(const model::Counts &counts) {
  const std::uint64_t permille = std::uint64_t{1000} * counts.covered / counts.total;
  return fmt::format("{}.{}%", permille / 10, permille % 10);
}

std::string titleOf(const Cause &cause) {
  return fmt::format("{}: {}", shortPlace(cause.failure->place), describe(*cause.failure));
}

/// A code span, in which nothing is markup.
std::string asCode(const std::string &text) {
  const std::string line = oneLine(text, widestInMarkdown);
  std::string fence = "`";
  while (line.find(fence) != std::string::npos)
    fence += '`';
  return fmt::format("{0} {1} {0}", fence, line);
}

std::string markdownFacts(const std::vector<Fact> &facts) {
  std::string text;
  for (const Fact &fact : facts)
    text += fmt::format("  - {}: {}\n", fact.name, asCode(fact.text));
  return text;
}

std::string andMore(std::size_t all, std::size_t shown, std::string_view indent) {
  return all > shown ? fmt::format("{}and {} more\n", indent, all - shown) : "";
}

} // namespace

std::string toDigest(const Results &results) {
  std::string text;
  const auto line = [&](const std::string &words) { text += oneLine(words, screenWidth) + "\n"; };
  line(provenanceLine(results));
  Totals totals = totalsOf(results);
  for (const CountedKind &each : countedKinds)
    if (const model::Counts &counts = totals.byKind[each.kind]; counts.total)
      line(fmt::format("{:<11} {:>6} covered: {} of {}; {} infeasible, {} justified, {} open",
                       each.title, coveredShare(counts), counts.covered, counts.total,
                       counts.infeasible, counts.justified, counts.open()));
  const std::vector<Cause> causes = causesOf(results.report);
  text += causes.empty() ? "" : "\n";
  for (const Cause &cause : llvm::ArrayRef(causes).take_front(causesOnScreen))
    line(fmt::format("{} {} (in {})", cause.isKnown() ? "known  " : "FAILURE", titleOf(cause),
                     cause.unit->name));
  text += andMore(causes.size(), causesOnScreen, "");
  const Obstacles obstacles(results);
  text += obstacles.ranked().empty() ? "" : "\n";
  for (const Obstacle &obstacle :
       llvm::ArrayRef(obstacles.ranked()).take_front(obstaclesOnScreen)) {
    line(fmt::format("{} open behind {}: {}", obstacle.behind, shortPlace(obstacle.goal.place),
                     describe(obstacle.goal)));
    line("  would help: " + obstacle.remedy);
  }
  text += "\n";
  for (const std::string &note : llvm::ArrayRef(results.report.notes).take_front(notesOnScreen))
    text += printable("note: " + note + "\n");
  text += andMore(results.report.notes.size(), notesOnScreen, "");
  if (const auto faulty = llvm::count_if(results.report.units, [](const model::UnitReport &unit) {
        return !unit.internalErrors.empty();
      }))
    line(fmt::format("There is a fault in rbt itself in {}.", counted(faulty, "unit")));
  text += printable(
      fmt::format("For inputs, stacks and units: rbt report {}, also with --format html -o DIR\n",
                  shortPath(results.folderOfUnit.begin()->second)));
  return text;
}

std::string toMarkdown(const Results &results) {
  const std::vector<Cause> causes = causesOf(results.report);
  std::string text = fmt::format("## rbt: {}\n\n{}\n\n| Goals | Covered | Of | Share | Infeasible "
                                 "| Justified | Open |\n|---|--:|--:|--:|--:|--:|--:|\n",
                                 outcomeOf(results, causes), verdictOf(results));
  Totals totals = totalsOf(results);
  for (const CountedKind &each : countedKinds)
    if (const model::Counts &counts = totals.byKind[each.kind]; counts.total)
      text += fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", each.title, counts.covered,
                          counts.total, coveredShare(counts), counts.infeasible, counts.justified,
                          counts.open());
  text += causes.empty() ? "" : "\n### Failures\n\n";
  for (const Cause &cause : llvm::ArrayRef(causes).take_front(causesInMarkdown))
    text += fmt::format("- **{}** {} in {}\n", cause.isKnown() ? "known" : "new",
                        asCode(titleOf(cause)), asCode(cause.unit->name)) +
            markdownFacts(cause.isKnown() ? std::vector<Fact>{{"because", cause.failure->known}}
                                          : explain(results, *cause.unit, *cause.failure));
  text += andMore(causes.size(), causesInMarkdown, "- ");
  const Obstacles obstacles(results);
  text += obstacles.ranked().empty() ? "" : "\n### What keeps most open\n\n";
  for (const Obstacle &obstacle :
       llvm::ArrayRef(obstacles.ranked()).take_front(obstaclesInMarkdown))
    text += fmt::format("- {}\n",
                        asCode(shortPlace(obstacle.goal.place) + ": " + describe(obstacle.goal))) +
            markdownFacts(obstacle.facts());
  text +=
      andMore(obstacles.ranked().size(), obstaclesInMarkdown, "- ") + "\n### What was tested\n\n";
  for (const Fact &fact : provenanceOf(results))
    text += fmt::format("- {}: {}\n", fact.name, asCode(fact.text));
  for (const std::string &note : results.report.notes)
    text += fmt::format("- note: {}\n", asCode(note));
  return text;
}

} // namespace rbt::report
