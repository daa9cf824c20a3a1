// The pictures: coverage against time, and a map of the code.
"use strict";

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

/** Whether the curve still rises at its end tells whether more budget would help. */
function timelineChart(points, total) {
  if (points.length < 2) return null;
  const [end, covered] = points.at(-1);
  const top = Math.max(1, total, covered);
  const x = seconds => 50 + 560 * seconds / end;
  const y = goals => 150 - 130 * goals / top;
  const earlier = points.findLast(([seconds]) => seconds <= end * 2 / 3)?.[1] ?? 0;
  const summary = `The last third of the search added ${covered - earlier} statements and branches.`;
  const steps = points.map(([seconds, goals]) => `H${x(seconds)} V${y(goals)}`);
  return [h("p", {}, summary), svg("svg",
    { class: "chart", viewBox: "0 0 640 180", role: "img", "aria-label": summary },
    svg("path", { class: "axis", d: "M50 20 H610 M50 150 H610" }),
    svg("path", { class: "curve", d: `M50 150 ${steps.join(" ")}` }),
    ...[0, top].map(goals => svg("text", { x: 24, y: y(goals) + 4 }, goals)),
    ...[0, 1, 2, 3].map(third =>
      svg("text", { x: x(end * third / 3), y: 170 }, `${(end * third / 3).toFixed(1)} s`)))];
}

/** Halves the items by size, and the box along its longer side, until each has its own. */
function divide(items, box) {
  if (items.length === 1) return [{ ...items[0], box }];
  const whole = items.reduce((sum, item) => sum + item.total, 0);
  let count = 0, part = 0;
  while (count < items.length - 1 && part < whole / 2) part += items[count++].total;
  const [start, size] = box.width > box.height ? ["x", "width"] : ["y", "height"];
  const cut = box[size] * part / whole;
  return [...divide(items.slice(0, count), { ...box, [size]: cut }),
    ...divide(items.slice(count), { ...box, [start]: box[start] + cut, [size]: box[size] - cut })];
}

/** Functions while they are few enough to see, and else files. */
function mapItems() {
  const mostItems = 300;
  const functions = index.files.flatMap((file, number) => file.functions.map(
    ([name, line, covered, total]) => ({ name, covered, total, link: `#file/${number}/${line}` })));
  const files = index.files.map(({ name, statement, branch }, number) => ({
    name, covered: statement.covered + branch.covered, total: statement.total + branch.total, link: `#file/${number}` }));
  const items = (functions.length <= mostItems || files.length < 8 ? functions : files)
    .filter(item => item.total > 0).sort((a, b) => b.total - a.total);
  const rest = items.splice(mostItems);
  const sum = key => rest.reduce((all, item) => all + item[key], 0);
  return rest.length ? [...items, { name: `${rest.length} others`, covered: sum("covered"), total: sum("total"), link: "#files" }] : items;
}

function codeMap() {
  const items = mapItems();
  if (items.length < 2) return null;
  const width = Math.min(900, innerWidth - 32), height = 300;
  const shades = [[0.9, "covered", "90% or more"], [0.6, "open", "60% or more"], [0, "failed", "less"]];
  const cell = ({ name, covered, total, link, box }) => {
    const share = percent(covered, total), room = Math.floor((box.width - 6) / 7);
    return svg("a", { href: link, tabindex: -1, class: shades.find(([least]) => covered / total >= least)[1] },
      svg("title", {}, `${name}: ${share} of ${total} statements and branches`), svg("rect", box),
      ...room < 5 || box.height < 32 ? [] : [name.length > room ? `…${name.slice(1 - room)}` : name, share]
        .map((text, row) => svg("text", { x: box.x + 4, y: box.y + 14 + 13 * row }, text)));
  };
  return [h("p.legend", {}, "The area is the number of statements and branches. Covered:",
    shades.map(([, status, text]) => h(`span.badge.${status}`, {}, text))),
    svg("svg", { class: "map", width, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Map of the code" },
      ...divide(items, { x: 0, y: 0, width, height }).map(cell))];
}
