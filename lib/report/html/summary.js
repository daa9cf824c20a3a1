// The first page, and the legend.
"use strict";

function summaryPage() {
  const uncounted = index.files.reduce((sum, file) => sum + file.uncounted, 0);
  const { statement, branch } = index.totals;
  const all = (page, count, noun) => h("p", {}, h("a", { href: `#${page}` }, `All ${noun} (${count})`));
  return [
    h("h1", {}, index.outcome),
    h("p", {}, index.verdict),
    index.notes.map(note => h("p.card.gap", {}, note)),
    tiles(goalColumns.map(({ key, title }) => [title, index.totals[key]])),
    uncounted > 0 && h("p.quiet", {},
      `${uncounted} more statements and branches are in no total, as no public unit reaches them.`),
    withContents(
      section("Failures", atFirst(10, index.causes, cause => causeCard(cause, index.causes.length === 1))),
      section("Map", codeMap()),
      section("What keeps most open", index.obstacles.length > 0 &&
        [index.obstacles.slice(0, 5).map(obstacleCard), all("open", index.obstacles.length, "obstacles")]),
      section("Coverage against time", timelineChart(index.progress, statement.total + branch.total)),
      section("Assumptions", index.assumptions.length > 0 &&
        [index.assumptions.slice(0, 3).map(assumptionCard), all("assumptions", index.assumptions.length, "assumptions")]),
      section("What was tested", factList(index.tested))),
  ];
}

function legendPage() {
  return [h("h1", {}, "Legend"),
    section("Marks", table(["Mark", "Meaning"], [
      ...Object.entries(marks).map(([status, [, meaning]]) => [badge(status), meaning]),
      [meter({ total: 8, covered: 5, infeasible: 2, justified: 0 }), "5 covered, and 2 infeasible or justified, of 8"],
      ["✓ 3, ×3", "so many kept tests run the line or take the outcome"],
      ["↳", "a condition of the line above, with its outcomes"],
      ["S1, ●", "a scenario, and that one test covers both it and the branch"],
      [h("span.line.lit", {}, "lit"), "the tests of what you have chosen run this line"]])),
    section("Keys", table(["Key", "Does"], [["Tab, Enter", "move and choose"], ["Escape", "drop the choice"],
      ["/", "search"], ["[ and ]", "previous and next unit"]]))];
}
