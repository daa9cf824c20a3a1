// The page of one file. It shows a few hundred lines at a time, around the line of the address.
"use strict";

const linesAtOnce = 250;

/** What is known of a line's goals, and the tests that run them. */
function lineAccount(goals) {
  return h("div.account", {}, goals.map(goal => [
    h("p", {}, badge(goal.status), " ", h("code", {}, goal.title)),
    factList([...goal.facts, ...goal.tests.length ? [["tests", goal.tests.map(([unit, test, name]) =>
      h("div", {}, h("a", { href: `#unit/${unit}?test=${test}` }, name)))]] : []]),
  ]));
}

function fileNavigation(number, first, lineCount) {
  const link = (line, text) => h("a", { href: `#file/${number}/${line}` }, text);
  const functions = [...index.files[number].functions].sort((a, b) => a[1] - b[1]);
  return h("div.contents", {},
    first > 1 && link(first - 1, "Earlier lines"),
    `Lines ${first} to ${Math.min(lineCount, first + linesAtOnce - 1)} of ${lineCount}`,
    first + linesAtOnce <= lineCount && link(first + linesAtOnce, "Later lines"),
    functions.length > 1 && h("details", {}, h("summary", {}, "Functions"), h("div.jumps", {},
      functions.map(([name, line, covered, total]) =>
        h("div", {}, link(line, name), total > 0 && ` ${percent(covered, total)}`)))));
}

async function filePage({ number, line }) {
  const file = await load(`file${number}`);
  const summary = index.files[number];
  const first = 1 + linesAtOnce * Math.floor(((line || 1) - 1) / linesAtOnce);
  const onLine = (element, goals) => {
    const cell = element.firstChild;
    const own = Number(element.dataset.line);
    cell.replaceChildren(h("a", { href: `#file/${number}/${own}`, "aria-label": `Line ${own}` }, own));
    if (own === line) element.append(lineAccount(goals));
  };
  const chip = goal => badge(goal.status, goal.hits ? `${goal.label} ×${goal.hits}` : goal.label);
  return [
    h("h1", {}, summary.name),
    tiles([["Statements", summary.statement], ["Branches", summary.branch]]),
    file.goals.length > 0 && [legend(), h("p.quiet", {}, "A line's number leads to its tests.")],
    fileNavigation(number, first, tokenLines(file).length),
    listing(file, first, first + linesAtOnce - 1, { goals: file.goals, findings: file.marks, chip, onLine }),
  ];
}
