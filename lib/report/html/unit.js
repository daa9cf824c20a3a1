// The page of one unit.
"use strict";

const countedKinds = goalColumns.map(column => column.key);

function goalCards(unit, ...statuses) {
  return unit.hasGoals && unit.goals
    .filter(goal => statuses.includes(goal.status) && countedKinds.includes(goal.kind))
    .map(goal => card(goal.status, goal.title, goal.place, goal.facts));
}

function testNames(unit, goal) {
  return goal.tests.map(test => unit.tests[test].name);
}

function pairTable(unit) {
  const rows = unit.goals.filter(goal => goal.kind === "mcdc").map(goal => [
    placeLink(goal.place), h("code", {}, goal.text), badge(goal.status),
    ...[0, 1].map(side => [h("code", {}, goal.vectors[side]), " ",
      testNames(unit, goal)[side] ?? testNames(unit, goal)[0]]),
  ]);
  return rows.length > 0 &&
    table(["Place", "Condition", "Status", "One evaluation", "The other"], rows);
}

function operationTable(unit) {
  const rows = unit.operations.map(each =>
    [placeLink(each.place), each.hazard, h("code", {}, each.text), each.status]);
  return rows.length > 0 &&
    [h("p", {}, unit.operationCounts), table(["Place", "Kind", "Operation", "Status"], rows)];
}

function tacticsTree(unit) {
  const lists = [h("ul.tree")];
  for (const node of unit.tactics) {
    const goal = unit.goals[node.goal];
    const children = h("ul");
    lists.length = Math.min(lists.length, node.depth + 1);
    lists.at(-1).append(h("li", {}, h("code", {}, node.text), " ",
      node.pruned ? badge("pruned") : goal && [badge(goal.status), " ",
        h("span.quiet", {}, testNames(unit, goal).join(", "))], children));
    lists.push(children);
  }
  return unit.tactics.length > 0 && lists[0];
}

function testTable(unit, explorer) {
  const rows = unit.tests.map((test, number) => {
    const choice = { title: test.name, status: test.verdict, tests: [number],
      facts: [["replay", test.replay]] };
    const button = explorer.button(choice, "button.link", test.name);
    button.addEventListener("click", () => document.querySelector(".explorer")?.scrollIntoView());
    return [button, badge(test.verdict), h("code", {}, test.inputs), h("code", {}, test.outputs),
      test.purposes.map(purpose => h("div.quiet", {}, purpose))];
  });
  return rows.length > 0 && table(["Test", "Verdict", "Inputs", "Outputs", "Kept for"], rows);
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Goals covered against executions. Most are won early, so that axis is logarithmic. */
function progressChart(unit) {
  if (!unit.progress.length) return null;
  const last = unit.progress.at(-1);
  const top = Math.max(1, last.covered,
    unit.goals.filter(goal => countedKinds.includes(goal.kind)).length);
  const decades = Math.max(1, Math.ceil(Math.log10(unit.executions || 1)));
  const x = executions => 50 + 560 * Math.log10(Math.max(1, executions)) / decades;
  const y = covered => 150 - 130 * covered / top;
  const steps = unit.progress.map(point => `H${x(point.executions)} V${y(point.covered)}`);
  const summary = `Goals against executions: ${last.covered} of ${top} after ${last.executions}`;
  return [h("p.quiet", {}, summary), svg("svg",
    { class: "chart", viewBox: "0 0 640 180", role: "img", "aria-label": summary },
    svg("path", { class: "axis", d: "M50 20 H610 M50 150 H610" }),
    svg("path", { class: "curve", d: `M50 150 ${steps.join(" ")} H${x(unit.executions)}` }),
    ...unit.progress.map(point => svg("circle", { cx: x(point.executions), cy: y(point.covered), r: 3 },
      svg("title", {}, `${point.covered} goals, ${point.executions} executions, ` +
        `${point.seconds.toFixed(3)} s`))),
    ...[0, top].map(covered => svg("text", { x: 28, y: y(covered) + 4 }, covered)),
    ...Array.from({ length: decades + 1 }, (_, power) => svg("text", { x: x(10 ** power), y: 170 },
      (10 ** power).toLocaleString("en", { notation: "compact" }))))];
}

function remarks(unit) {
  return [
    unit.internalErrors.map(error => h("p.card.failed", {}, `A fault in rbt itself: ${error}`)),
    unit.reason && h("p.card.gap", {}, unit.reason),
    unit.notes.map(note => h("p.card", {}, note)),
    unit.stubs.length > 0 && h("p.card", {}, `Stubs: ${unit.stubs.join(", ")}`),
  ];
}

async function unitPage(number) {
  const unit = await load(`unit${number}`);
  const summary = index.units[number];
  const explorer = new Explorer(unit);
  document.onkeyup = event => event.key === "Escape" && explorer.choose(null);
  return [
    h("h1", {}, summary.name, " ", badge(summary.result)),
    h("p.quiet", {}, `${summary.kind} `, placeLink(unit.place),
      ` · ${unit.executions.toLocaleString("en")} executions · ${unit.seconds.toFixed(3)} s`),
    remarks(unit),
    tiles(goalColumns.map(({ key, title }) => [title, summary[key]])),
    section("Failures", unit.failures.map(each => card("failed", each.title, each.place, each.facts))),
    section("Gaps", unit.gaps.map(gap => card("gap", gap.title, gap.place))),
    section("Assumptions", unit.assumptions.map(each => card("gap", each.title, each.place))),
    section("Sequences", summary.sequences !== "" &&
      [h("p", {}, summary.sequences), table(["Operation", "Calls"], unit.calls)]),
    section(!unit.hasGoals ? "What the sequences reached"
      : explorer.scenarios.length ? "Code and contract" : "Code", await explorer.element()),
    section("Open goals", goalCards(unit, "open")),
    section("Proofs and justifications", goalCards(unit, "infeasible", "justified")),
    section("Operations that can go wrong", operationTable(unit)),
    section("Scenarios by branch", explorer.matrix()),
    section("MC/DC pairs", pairTable(unit)),
    section("Tactics", tacticsTree(unit)),
    section("Tests", testTable(unit, explorer)),
    section("Coverage over time", progressChart(unit)),
  ];
}
