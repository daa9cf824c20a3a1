// Draws the page that the address names, and the header around it.
"use strict";

const main = document.querySelector("main");
const searchBox = document.querySelector("input");
const pages = {
  "": summaryPage, failure: failurePage, open: openPage, assumptions: assumptionsPage, requirements: requirementsPage,
  units: unitsPage, unit: unitPage, files: filesPage, file: filePage, search: searchPage, legend: legendPage,
};

function drawNavigation({ page, number }) {
  const link = (name, text, items = [0]) => items.length > 0 &&
    h("a", { href: `#${name}`, "aria-current": name === page }, text);
  const neighbour = (rel, offset, text) => page === "unit" && index.units[number + offset] &&
    h("a", { rel, href: `#unit/${number + offset}` }, text);
  document.querySelector("header nav").replaceChildren(...present([
    h("strong", {}, "rbt"), link("", "Summary"), link("open", "Open goals", index.obstacles),
    link("assumptions", "Assumptions", index.assumptions), link("requirements", "Requirements", index.traces),
    link("units", "Units", index.units), link("files", "Files"), link("legend", "Legend"),
    neighbour("prev", -1, "Previous unit"), neighbour("next", 1, "Next unit")]));
}

async function contentOf(wanted) {
  try {
    index = await load("index");
    drawNavigation(wanted);
    return await pages[wanted.page](wanted);
  } catch (error) {
    return [h("h1", {}, "This report has no such page"), h("p", {}, error.message)];
  }
}

async function drawPage() {
  const hash = location.hash, wanted = address();
  const content = await contentOf(wanted);
  if (hash !== location.hash) return;
  main.replaceChildren(...present(content));
  main.dataset.address = hash;
  document.title = `${main.querySelector("h1").firstChild.textContent} – rbt`;
  searchBox.value = wanted.page === "search" ? wanted.state.get("q") ?? "" : "";
  if (document.activeElement !== searchBox || wanted.page !== "search") main.focus();
  scrollTo(0, 0);
  const line = main.querySelector(`[data-line="${wanted.line}"]`);
  line?.classList.add("lit");
  line?.querySelector("a")?.focus();
  const target = line ?? main.querySelector(".line.lit");
  target?.scrollIntoView({ block: "center" });
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}

// Back leaves the search at once, not letter by letter.
searchBox.oninput = () => {
  history[address().page === "search" ? "replaceState" : "pushState"](
    null, "", `#search?${new URLSearchParams({ q: searchBox.value })}`);
  drawPage();
};
searchBox.form.onsubmit = event => {
  event.preventDefault();
  main.querySelector(".result a")?.click();
};
document.addEventListener("keydown", event => {
  if (event.target.matches("input") || event.metaKey || event.ctrlKey !== event.altKey) return;
  const selector = { "/": "input", "[": "[rel=prev]", "]": "[rel=next]" }[event.key];
  const element = selector && document.querySelector(selector);
  if (!element) return;
  event.preventDefault();
  element.focus();
  element.click();
});
document.getElementById("theme").onclick = () =>
  setTheme(document.documentElement.dataset.theme === "light");
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
addEventListener("hashchange", drawPage);
drawPage();
