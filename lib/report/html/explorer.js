// A unit's code beside its contract. Choosing a scenario, a branch or a test lights up everything
// that shares a test with it.
"use strict";

function sharesTest(goal, tests) {
  return goal.tests.some(test => tests.includes(test));
}

class Explorer {
  constructor(unit) {
    this.unit = unit;
    this.scenarios = unit.goals.filter(goal => goal.kind === "scenario");
    /** Elements, each with the goals that it shows. */
    this.shown = [];
    this.buttons = [];
    this.panel = h("div.chosen", { "aria-live": "polite" });
    this.choose(null);
  }

  scenarioName(scenario) {
    return `S${this.scenarios.indexOf(scenario) + 1}`;
  }

  /** A choice is a goal, or anything with its `title`, `status`, `tests` and `facts`. */
  button(choice, selector, ...content) {
    const onclick = () => this.choose(this.chosen === choice ? null : choice);
    const element = h(selector, { type: "button", "aria-pressed": false, onclick }, content);
    this.buttons.push([element, choice]);
    this.shown.push([element, [choice]]);
    return element;
  }

  choose(choice) {
    this.chosen = choice;
    for (const [element, goals] of this.shown) {
      const lit = choice !== null && goals.some(goal => sharesTest(goal, choice.tests));
      element.classList.toggle("lit", lit);
      element.classList.toggle("unlit", choice !== null && choice.tests.length > 0 && !lit);
    }
    for (const [element, own] of this.buttons) element.setAttribute("aria-pressed", own === choice);
    this.panel.replaceChildren(...present(choice ? this.account(choice) : [h("p.quiet", {},
      !this.unit.hasGoals ? "Outcomes and scenarios are those that any of its sequences reached."
        : this.scenarios.length ? "Choose a scenario to see the code that its tests ran, or an outcome to see its tests."
        : "Choose an outcome to see its tests and the code that they ran.")]));
  }

  account(choice) {
    const names = this.scenarios.filter(scenario => sharesTest(scenario, choice.tests))
      .map(scenario => this.scenarioName(scenario));
    const tests = choice.tests.map(test => this.unit.tests[test]);
    return [
      h("h3", {}, badge(choice.status), " ", h("code", {}, choice.title)),
      factList(names.length ? [["scenarios", names.join(", ")], ...choice.facts] : choice.facts),
      h("ul.tests", {}, tests.map(test =>
        h("li", {}, badge(test.verdict, test.name), h("code", {}, test.inputs)))),
    ];
  }

  findingsIn(file) {
    return [...this.unit.failures.map(failure => ({ ...failure, status: "failed" })),
      ...this.unit.gaps.map(gap => ({ ...gap, status: "gap" }))]
      .filter(finding => finding.place?.file === file);
  }

  async code({ name, place, endLine }) {
    const goals = this.unit.goals.filter(goal =>
      ["statement", "branch"].includes(goal.kind) && goal.place?.file === place.file);
    return [h("h3", {}, h("code", {}, name), " ", placeLink(place)),
      listing(await load(`file${place.file}`), place.line, endLine, {
        goals,
        findings: this.findingsIn(place.file),
        chip: goal => this.button(goal, `button.badge.${goal.status}`,
          `${signs[goal.status]} ${goal.label}`),
        onLine: (line, here) => this.shown.push([line, here]),
      })];
  }

  async contract() {
    const place = this.unit.hasGoals ? this.scenarios[0]?.place : this.unit.place;
    if (!place?.line) return null;
    const file = await load(`file${place.file}`);
    return [h("h3", {}, "Specification ", placeLink(place)),
      listing(file, ...contractAround(file, place.line))];
  }

  scenarioList() {
    return this.scenarios.map(scenario => this.button(scenario, "button.scenario",
      badge(scenario.status, this.scenarioName(scenario)),
      h("code", {}, scenario.text, scenario.label && h("span.quiet", {}, ` ⇒ ${scenario.label}`))));
  }

  async element() {
    const code = await Promise.all(this.unit.functions.map(each => this.code(each)));
    const contract = await this.contract();
    return (code.length > 0 || contract) && h("div.explorer", {},
      h("div", {}, code, legend()),
      h("aside", {}, contract, this.scenarioList(), this.panel));
  }

  /** A row for each branch and a column for each scenario. A gap is a row or column with no mark. */
  matrix() {
    const branches = this.unit.goals.filter(goal => goal.kind === "branch");
    if (!this.unit.hasGoals || !this.scenarios.length || !branches.length) return null;
    const remark = (goal, others, gap) => goal.status !== "covered" ? badge(goal.status)
      : !others.some(other => sharesTest(other, goal.tests)) && badge("gap", gap);
    const rows = branches.map(branch => [
      h("code", {}, `${branch.place.line}: ${branch.text}`), branch.label,
      ...this.scenarios.map(scenario => sharesTest(scenario, branch.tests)
        ? h("span.mark", { title: "a test covers both" }, "●") : h("span.quiet", {}, "·")),
      remark(branch, this.scenarios, branch.outsidePre ? "only outside pre" : "no scenario"),
    ]);
    const names = this.scenarios.map(scenario => [
      h("abbr", { title: scenario.text }, this.scenarioName(scenario)), " ",
      remark(scenario, branches, "no branch")]);
    return table(["Condition", "Outcome", ...names, "Gap"], rows);
  }
}
