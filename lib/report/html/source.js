// Highlighted source, with the status of each line and the outcomes of each condition below it.
"use strict";

const keywords = `alignas auto bool break case catch char class const constexpr continue default
  delete do double else enum explicit extern false float for goto if inline int long namespace new
  noexcept nullptr operator private protected public return short signed sizeof static struct switch
  template this throw true try typedef typename union unsigned using virtual void volatile while
  action and end_action end_function end_law end_process end_schema except exists expect ext forall
  function group inset inv law let not notin or post pre process rd schema then var wr`.split(/\s+/);

const tokens = new RegExp([
  String.raw`(?<comment>//.*|/\*[^]*?\*/)`,
  String.raw`(?<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+')`,
  String.raw`(?<keyword>^[ \t]*#[ \t]*\w+|\b(?:${keywords.join("|")})\b)`,
  String.raw`(?<number>\b\d[\w.']*)`,
].join("|"), "gm");

/** The file's lines, each a list of [class, text]. */
function tokenLines(file) {
  if (file.lines) return file.lines;
  const lines = [[]];
  const add = (kind, text) => text.split("\n").forEach((piece, position) => {
    if (position) lines.push([]);
    if (piece) lines.at(-1).push([kind, piece]);
  });
  let end = 0;
  for (const match of file.text.matchAll(tokens)) {
    add("", file.text.slice(end, match.index));
    add(Object.keys(match.groups).find(kind => match.groups[kind]), match[0]);
    end = match.index + match[0].length;
  }
  add("", file.text.slice(end));
  return file.lines = lines;
}

function lineStatus(goals) {
  const statuses = new Set(goals.map(goal => goal.status));
  if (statuses.has("open")) return statuses.has("covered") ? "partial" : "open";
  return ["covered", "infeasible", "justified", "uncounted"].find(status => statuses.has(status));
}

/** `chip(goal)` makes the element for one outcome. */
function conditionRows(goals, chip) {
  const branches = goals.filter(goal => goal.kind === "branch");
  return [...groupBy(branches, goal => `${goal.place.column} ${goal.text}`).values()].map(outcomes =>
    h("div.condition", {}, h("code", {}, outcomes[0].text), outcomes.map(chip)));
}

/**
 * Lines `first` to `last` of a file. `goals` and `findings` ({status, title, line, link}) are those of
 * this file. `onLine(element, goals)` is told of each line that has goals.
 */
function listing(file, first, last, { goals = [], findings = [], chip, onLine } = {}) {
  if (file.problem) return h("p.card.gap", {}, file.problem);
  const goalsAt = groupBy(goals, goal => goal.place.line);
  const findingsAt = groupBy(findings, finding => finding.line);
  const rows = tokenLines(file).slice(first - 1, last).map((pieces, offset) => {
    const number = first + offset;
    const here = goalsAt.get(number) ?? [];
    const found = findingsAt.get(number) ?? [];
    const status = found.some(each => each.status === "failed") ? "failed" : lineStatus(here);
    const hits = Math.max(0, ...here.map(goal => goal.hits ?? 0));
    const line = h(status ? `div.line.${status}` : "div.line", { "data-line": number },
      h("span.line-number", {}, number),
      h("span.sign", status ? { title: status } : {}, signs[status], hits > 0 && ` ${hits}`),
      h("code", {}, pieces.map(([kind, text]) => kind ? h(`span.${kind}`, {}, text) : text)));
    if (status) onLine?.(line, here);
    return [line, conditionRows(here, chip), found.length > 0 && h("div.condition", {},
      found.map(({ status, title, link }) =>
        link ? h("a", { href: link }, badge(status, title)) : badge(status, title)))];
  });
  return h("div.listing", {}, rows);
}

/** The first and last line of the contract, schema or law that a line lies in. */
function contractAround(file, line) {
  const lines = file.text.split("\n");
  let first = line, last = line;
  while (first > 1 && !/^\s*(process|schema|law)\b|\/\*@/.test(lines[first - 1])) first--;
  while (last < lines.length && !/\bend_(process|schema|law)\b|\*\/\s*$/.test(lines[last - 1])) last++;
  return first === 1 && last === lines.length && last > 40 ? [line, line] : [first, last];
}

function legend() {
  return h("p.legend", {},
    ["covered", "partial", "open", "infeasible", "justified"].map(status => badge(status)),
    h("a", { href: "#legend" }, "All marks"));
}
