// Loading data, and the small elements that every page uses. Text enters a page only as text nodes.
"use strict";

const requests = new Map();
const resolvers = new Map();
/** The content of data/index.js, set before any page is drawn. */
let index;

/** Each script of data/ calls this. */
function receive(name, data) {
  resolvers.get(name)(data);
}

function load(name) {
  if (!requests.has(name))
    requests.set(name, new Promise((resolve, reject) => {
      resolvers.set(name, resolve);
      const onerror = () => reject(new Error(`This report has no data/${name}.js.`));
      document.head.append(h("script", { src: `data/${name}.js`, onerror }));
    }));
  return requests.get(name);
}

/** Children may be nested lists; false, null and undefined are left out. */
function present(children) {
  return children.flat(Infinity).filter(child => child !== false && child != null);
}

/** h("td.number", {title: "t"}, "text") */
function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes))
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  for (const child of present(children)) element.append(child);
  return element;
}

/** Every status has a sign as well as a colour. The legend shows this table. */
const marks = {
  covered: ["✓", "a kept test runs it"],
  partial: ["◐", "some goals of the line are covered, and some are open"],
  open: ["○", "no test was found, and no proof that there is none"],
  infeasible: ["∅", "it is proved that no input reaches it"],
  justified: ["§", "a person has written down why it stays uncovered"],
  uncounted: ["·", "no public unit reaches this code, so it is in no total"],
  failed: ["✗", "a new failure"],
  known: ["⚑", "a failure that a person has accepted"],
  stack: ["↑", "a call on the way to a failure"],
  survived: ["±", "a change to the code that no test notices"],
  requirement: ["@", "a requirement's id, on its scenario and on the code that its tests run"],
  gap: ["△", "specification and program differ"],
  assumed: ["≈", "a rule that rbt obeyed, though no contract states it"],
  met: ["✓", "a unit with no open goal and no failure"],
  skipped: ["–", "a unit that could not be driven"],
  internal: ["·", "a unit outside the public interface"],
  passed: ["✓", "a test that a contract has judged"],
  recorded: ["≡", "a test that only records today's output"],
  "outside-pre": ["↯", "a test outside the precondition, which has no verdict"],
  pruned: ["∅", "a partition that is proved empty"],
};
const signs = Object.fromEntries(Object.entries(marks).map(([status, [sign]]) => [status, sign]));

function badge(status, text = status) {
  return h(`span.badge.${status}`, {}, `${signs[status]} ${text}`);
}

function placeLink(place) {
  if (!place) return null;
  const text = index.files[place.file].name + (place.line ? `:${place.line}` : "");
  return h("a.place", { href: `#file/${place.file}/${place.line}` }, text);
}

function unitLink(number, query = "") {
  return h("a", { href: `#unit/${number}${query}` }, index.units[number].name);
}

/** Rounded down, so that 100% means all. */
function percent(part, whole) {
  return `${Math.floor(1000 * part / whole) / 10}%`;
}

function tiles(namedCounts) {
  return h("div.tiles", {}, namedCounts.filter(([, counts]) => counts.total).map(([title, counts]) =>
    h("div.tile", {}, h("span.quiet", {}, `${title} covered`),
      h("strong", {}, percent(counts.covered, counts.total)), meter(counts))));
}

/** The first few, and a button for more. */
function atFirst(count, items, view) {
  const rest = items.slice(count);
  const onclick = () => {
    const more = present([atFirst(4 * count, rest, view)]);
    button.replaceWith(...more);
    more[0].querySelector("a, button, summary")?.focus();
  };
  const button = h("button", { type: "button", onclick }, `Show more (${rest.length} left)`);
  return [items.slice(0, count).map(item => view(item)), rest.length > 0 && button];
}

function meter(counts) {
  if (!counts.total) return h("span.quiet", {}, "–");
  const excused = counts.infeasible + counts.justified;
  const part = (name, count) => h(`span.${name}`, { style: `width: ${100 * count / counts.total}%` });
  const title = `${counts.covered} covered, ${counts.infeasible} infeasible, ` +
    `${counts.justified} justified, of ${counts.total}`;
  return h("span.meter", { title },
    h("span.bar", { "aria-hidden": true }, part("done", counts.covered), part("excused", excused)),
    `${counts.covered}${excused ? `+${excused}` : ""}/${counts.total}`);
}

/** Long values open on demand, with a line for each call. */
function folded(text) {
  return typeof text !== "string" || text.length <= 240 ? text
    : h("details", {}, h("summary", {}, `${text.slice(0, 120)}…`), text.replaceAll("), ", "),\n"));
}

function factList(facts) {
  return facts.length > 0 &&
    h("dl", {}, facts.map(([name, text]) => [h("dt", {}, name), h("dd", {}, folded(text))]));
}

function table(headings, rows) {
  const body = h("tbody");
  const more = h("button", { type: "button", onclick: () => add(400) });
  const add = count => {
    body.append(...rows.slice(body.rows.length, body.rows.length + count)
      .map(row => h("tr", {}, row.map(cell => h("td", {}, cell)))));
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${rows.length - body.rows.length} left)`;
  };
  add(30);
  return [h("div.scroller", { tabindex: 0 }, h("table", {},
    h("thead", {}, h("tr", {}, headings.map(text => h("th", { scope: "col" }, text)))), body)), more];
}

/** Nothing, when there is no content. */
function section(title, ...content) {
  return present(content).length > 0 && h("section", {}, h("h2", {}, title), content);
}

function card(status, title, place, facts = []) {
  return h(`article.card.${status}`, {},
    h("h3", {}, badge(status, status === "failed" ? "failure" : status), " ",
      h("code", {}, title), " ", placeLink(place)),
    factList(facts));
}

/** The sections, after buttons that lead to each. */
function withContents(...sections) {
  const shown = present(sections);
  const jump = part => h("button.link", { type: "button", onclick() {
    part.firstChild.tabIndex = -1;
    part.firstChild.focus();
    part.scrollIntoView();
  } }, part.firstChild.textContent);
  return [shown.length > 2 && h("nav.contents", { "aria-label": "This page" }, shown.map(jump)), shown];
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
