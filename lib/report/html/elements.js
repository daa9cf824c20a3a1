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

/** Every status has a sign as well as a colour. */
const signs = {
  covered: "✓", met: "✓", passed: "✓", open: "○", failed: "✗", partial: "◐", infeasible: "∅",
  justified: "§", skipped: "–", pruned: "∅", recorded: "≡", "outside-pre": "↯", gap: "△",
  internal: "·",
};

function badge(status, text = status) {
  return h(`span.badge.${status}`, {}, `${signs[status]} ${text}`);
}

function placeLink(place) {
  if (!place) return null;
  const text = index.files[place.file].name + (place.line ? `:${place.line}` : "");
  return h("a.place", { href: `#file/${place.file}/${place.line}` }, text);
}

function settledShare(counts) {
  return counts.total ? (counts.covered + counts.infeasible + counts.justified) / counts.total : 1;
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

function factList(facts) {
  return facts.length > 0 &&
    h("dl", {}, facts.map(([name, text]) => [h("dt", {}, name), h("dd", {}, text)]));
}

function table(headings, rows) {
  return h("div.scroller", {}, h("table", {},
    h("thead", {}, h("tr", {}, headings.map(text => h("th", { scope: "col" }, text)))),
    h("tbody", {}, rows.map(row => h("tr", {}, row.map(cell => h("td", {}, cell)))))));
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

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
