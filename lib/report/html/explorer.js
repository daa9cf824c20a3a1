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
    this.panel = h("div.chosen", { "aria-live": "polite", tabindex: 0 });
    this.testChoices = unit.tests.map((test, number) =>
      ({ title: test.name, status: test.verdict, tests: [number], facts: [["replay", test.replay]] }));
    this.chosen = null;
  }

  /** Takes the choice that the address names, once all elements are made. */
  restore(state) {
    this.show(this.unit.goals[state.get("goal")] ?? this.testChoices[state.get("test")] ?? null);
  }

  choose(choice) {
    const numberIn = list => list.includes(choice) ? list.indexOf(choice) : null;
    if (choice !== this.chosen) remember({ goal: numberIn(this.unit.goals), test: numberIn(this.testChoices) });
    this.show(choice);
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

  show(choice) {
    this.chosen = choice;
    this.panel.classList.toggle("active", choice !== null);
    for (const [element, goals] of this.shown) {
      const lit = choice !== null && goals.some(goal => sharesTest(goal, choice.tests));
      element.classList.toggle("lit", lit);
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
    return [
      h("button.close", { type: "button", onclick: () => this.choose(null) }, "Close"),
      h("h3", {}, badge(choice.status), " ", h("code", {}, choice.title)),
      factList(names.length ? [["scenarios", names.join(", ")], ...choice.facts] : choice.facts),
      h("ul.tests", {}, choice.tests.map(number => h("li", {},
        h("button.link", { type: "button", onclick: () => this.choose(this.testChoices[number]) },
          badge(this.unit.tests[number].verdict, this.unit.tests[number].name)),
        h("div", {}, folded(this.unit.tests[number].inputs))))),
    ];
  }

  gapsIn(file) {
    return this.unit.gaps.filter(gap => gap.place?.file === file)
      .map(gap => ({ status: "gap", title: gap.title, line: gap.place.line }));
  }

  /** Of a long function only the start is shown. Helpers are folded, unless all are short. */
  async code({ name, place, endLine }, isOpen) {
    const file = await load(`file${place.file}`);
    const last = Math.min(endLine, place.line + linesAtOnce - 1);
    const goals = this.unit.goals.filter(goal =>
      ["statement", "branch"].includes(goal.kind) && goal.place?.file === place.file);
    return h("details", isOpen ? { open: "" } : {}, h("summary", {}, h("code", {}, name)), placeLink(place),
      listing(file, place.line, last, {
        goals,
        findings: [...file.marks, ...this.gapsIn(place.file)],
        chip: goal => this.button(goal, `button.badge.${goal.status}`,
          `${signs[goal.status]} ${goal.label}`),
        onLine: (line, here) => this.shown.push([line, here]),
      }),
      last < endLine && h("p", {}, "It goes on at ", placeLink({ file: place.file, line: last + 1 })));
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
    const lines = this.unit.functions.reduce((sum, each) => sum + each.endLine - each.place.line, 0);
    const code = await Promise.all(this.unit.functions.map((each, position) =>
      this.code(each, position === 0 || lines < linesAtOnce)));
    const contract = await this.contract();
    return (code.length > 0 || contract || this.unit.tests.length > 0) && h("div.explorer", {},
      h("div", {}, code, legend()),
      h("div.side", {}, contract, this.scenarioList(), this.panel));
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
