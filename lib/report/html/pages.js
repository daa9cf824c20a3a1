// Draws the page that the address names: nothing for the summary, #unit/N or #file/N/LINE.
"use strict";

const main = document.querySelector("main");

function showNeighbours(number) {
  const link = (rel, offset, text) => index.units[number + offset] &&
    h("a", { rel, href: `#unit/${number + offset}` }, text);
  document.getElementById("neighbours").replaceChildren(
    ...present([link("prev", -1, "Previous unit ( [ )"), link("next", 1, "Next unit ( ] )")]));
}

async function contentOf(page, number) {
  try {
    index = await load("index");
    showNeighbours(page === "unit" ? number : NaN);
    return await (page === "unit" ? unitPage : page === "file" ? filePage : summaryPage)(number);
  } catch (error) {
    return [h("h1", {}, error.message)];
  }
}

async function drawPage() {
  const address = location.hash;
  const [page, number, line] = address.slice(1).split("/");
  const content = await contentOf(page, Number(number));
  if (address !== location.hash) return;
  main.replaceChildren(...present(content));
  main.dataset.address = address;
  document.title = `${main.querySelector("h1").firstChild.textContent} – rbt`;
  main.focus();
  scrollTo(0, 0);
  const target = main.querySelector(`[data-line="${Number(line)}"]`);
  target?.classList.add("lit");
  target?.scrollIntoView({ block: "center" });
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}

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
