// The page of one unit.
"use strict";

const countedKinds = goalColumns.map(column => column.key);

function goalCards(unit, ...statuses) {
  return unit.hasGoals && atFirst(10,
    unit.goals.filter(goal => statuses.includes(goal.status) && countedKinds.includes(goal.kind)),
    goal => card(goal.status, goal.title, goal.place, goal.facts));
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
    const button = explorer.button(explorer.testChoices[number], "button.link", test.name);
    button.addEventListener("click", () => document.querySelector(".explorer")?.scrollIntoView());
    return [button, badge(test.verdict), h("div.value", {}, folded(test.inputs)), h("div.value", {}, folded(test.outputs)),
      test.purposes.slice(0, 3).map(purpose => h("div.quiet", {}, purpose)).concat(
        test.purposes.length > 3 && `and ${test.purposes.length - 3} more`)];
  });
  return rows.length > 0 && table(["Test", "Verdict", "Inputs", "Outputs", "Kept for"], rows);
}

function remarks(unit) {
  return [
    unit.internalErrors.map(error => h("p.card.failed", {}, `A fault in rbt itself: ${error}`)),
    unit.comment !== "" && h("p", {}, unit.comment),
    unit.reason !== "" && h("p.card.gap", {}, unit.reason),
    unit.notes.map(note => h("p.card", {}, note)),
    unit.stubs.length > 0 && h("p.card", {}, `Stubs: ${unit.stubs.join(", ")}`),
  ];
}

async function unitPage({ number, state }) {
  const unit = await load(`unit${number}`);
  const summary = index.units[number];
  const explorer = new Explorer(unit);
  document.onkeyup = event => event.key === "Escape" && explorer.panel.isConnected && explorer.choose(null);
  const content = [
    h("h1", {}, summary.name, " ", badge(summary.result)),
    h("p.quiet", {}, `${summary.kind} `, placeLink(unit.place),
      ` · ${unit.executions.toLocaleString("en")} executions · ${unit.seconds.toFixed(3)} s`),
    remarks(unit),
    tiles(goalColumns.map(({ key, title }) => [title, summary[key]])),
  ];
  content.push(withContents(
    section("Failures", unit.failures.map(each => card("failed", each.title, each.place, each.facts))),
    section("Gaps", unit.gaps.map(gap => card("gap", gap.title, gap.place))),
    section("Assumptions", unit.assumptions.map(each => card("assumed", each.title, each.place))),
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
    section("Coverage over time", progressChart(unit))));
  explorer.restore(state);
  return content;
}
