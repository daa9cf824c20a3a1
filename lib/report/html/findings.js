// Failures, obstacles, assumptions and requirements, and their pages.
"use strict";

function sourceLine({ place, source }) {
  return source !== "" && h("p.quoted", {}, h("span.quiet", {}, `${place.line}  `), h("code", {}, source.trim()));
}

function pasteable(text, shown = text) {
  const button = h("button", { type: "button", async onclick() {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } }, text === shown ? "Copy" : "Copy the whole program");
  return [h("pre", { tabindex: 0 }, shown), button];
}

/** A reproducer's calls come after its helpers. */
function callsOf(program) {
  const start = program.search(/^(static void \w*test\w*|int main)\(/m);
  return pasteable(program, program.slice(Math.max(0, start)));
}

function causeCard(cause, isOpen) {
  const frames = cause.stack.map(frame =>
    h("li", {}, h("code", {}, frame.function), " ", placeLink(frame.place), sourceLine(frame)));
  return h(`article.card.${cause.status}`, {},
    h("h3", {}, badge(cause.status, cause.status === "known" ? "known" : "new"), " ",
      h("a", { href: `#failure/${index.causes.indexOf(cause)}` }, cause.title), " ", placeLink(cause.place),
      " in ", unitLink(cause.unit)),
    sourceLine(cause),
    h("details", isOpen ? { open: "" } : {}, h("summary", {}, "Stack, calls and inputs"),
      frames.length > 0 && h("ol.frames", {}, frames),
      cause.program !== "" && callsOf(cause.program), factList(cause.facts)));
}

function failurePage({ number }) {
  const cause = index.causes[number];
  return [h("h1", {}, cause.title), section("Cause", causeCard(cause, true))];
}

function obstacleCard(obstacle) {
  return h("article.card.open", {},
    h("h3", {}, badge("open", `${obstacle.behind} open`), " behind ", h("code", {}, obstacle.title), " ",
      placeLink(obstacle.place)),
    h("dl.prose", {}, h("dt", {}, "why"), h("dd", {}, obstacle.why), h("dt", {}, "would help"), h("dd", {}, obstacle.remedy),
      h("dt", {}, "unit"), h("dd", {}, unitLink(obstacle.unit))));
}

function openPage() {
  return [h("h1", {}, "Open goals"),
    h("p.quiet", {}, "Each open goal is counted behind one obstacle. Which one is an estimate."),
    section("By how much lies behind them", atFirst(20, index.obstacles, obstacleCard))];
}

function assumptionCard(assumption) {
  return h("article.card.assumed", {},
    h("h3", {}, badge("assumed"), " ", assumption.evidence, " ", placeLink(assumption.place)),
    sourceLine(assumption),
    assumption.text !== "" && [h("p", {}, "To confirm it, put this into the function's contract:"), pasteable(assumption.text)],
    h("p.legend", {}, "Obeyed in", atFirst(5, assumption.units, unit => h("span", {}, unitLink(unit)))));
}

function assumptionsPage() {
  return [h("h1", {}, "Assumptions"),
    h("p.quiet", {}, "No contract states these. Inputs that break them are no failures."),
    section("What rbt obeyed", atFirst(20, index.assumptions, assumptionCard))];
}

function requirementsPage() {
  const traceCard = trace => card(trace.status === "no test" ? "open" : trace.status, trace.id, trace.place, [
    ["scenarios", trace.scenarios.map(each => h("div", {}, badge(each.status), " ",
      unitLink(each.unit, `?goal=${each.goal}`), `: ${each.title}`))],
    ["tests", trace.tests.join(", ") || "none"],
    ["code", trace.code.map(({ place, lines }) => h("div", {}, placeLink(place), ` lines ${lines}`))],
  ]);
  const untested = index.traces.filter(trace => !trace.tests.length);
  return [h("h1", {}, "Requirements"), section("With no test", atFirst(50, untested, traceCard)),
    section("With tests", atFirst(50, index.traces.filter(trace => trace.tests.length), traceCard))];
}
