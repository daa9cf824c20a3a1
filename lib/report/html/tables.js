// The tables of units and of files.
"use strict";

const rowsAtOnce = 100;
const goalColumns = [
  { key: "scenario", title: "Scenarios", group: "Specification" },
  { key: "partition", title: "Partitions", group: "Specification" },
  { key: "statement", title: "Statements", group: "Program" },
  { key: "branch", title: "Branches", group: "Program" },
  { key: "mcdc", title: "MC/DC", group: "Program" },
];

/** A row with nothing to count comes last either way. */
function meterColumn({ key, title, group }) {
  return { title, group, cell: row => meter(row[key]),
    rank: row => row[key].total ? row[key].covered / row[key].total : null };
}

function countColumn(key, title, status) {
  const cell = row => row[key] > 0 && (status ? badge(status, row[key]) : row[key]);
  return { title, cell, rank: row => -row[key] };
}

function nameColumn(title, page) {
  const cell = row => [h("a", { href: `#${page}/${row.number}` }, row.name),
    row.sequences ? h("div.quiet", {}, row.sequences) : null];
  return { title, cell, rank: row => row.name };
}

function groupHeadings(columns) {
  const runs = [];
  for (const { group = "" } of columns)
    if (runs.at(-1)?.group === group) runs.at(-1).span++;
    else runs.push({ group, span: 1 });
  return runs.length > 1 && h("tr.groups", {}, runs.map(({ group, span }) =>
    h(group ? "th" : "td", { colspan: span }, group)));
}

/** A table in the order that the address names. It draws only the rows asked for. */
function sortedTable(rows, columns, firstOrder) {
  const { state } = address();
  let order = columns.find(column => column.title === state.get("sort")) ?? firstOrder;
  let direction = state.has("reverse") ? -1 : 1, limit = rowsAtOnce;
  const body = h("tbody");
  const more = h("button", { type: "button", onclick() { limit += 5 * rowsAtOnce; draw(); } });
  const headings = columns.map(column => h("th", { scope: "col" }, h("button", {
    type: "button",
    onclick() {
      direction = order === column ? -direction : 1;
      order = column;
      remember({ sort: column.title, reverse: direction < 0 ? 1 : null });
      draw();
    },
  }, column.title)));

  function draw() {
    const ranked = rows.map(row => [order.rank(row), row]).sort(([a], [b]) =>
      (a === null) - (b === null) || direction * ((a > b) - (a < b)));
    body.replaceChildren(...ranked.slice(0, limit).map(([, row]) =>
      h("tr", {}, columns.map(column => h("td", {}, column.cell(row))))));
    more.hidden = rows.length <= limit;
    more.textContent = `Show more (${rows.length - limit} left)`;
    headings.forEach((heading, at) => heading.setAttribute("aria-sort",
      columns[at] !== order ? "none" : direction > 0 ? "ascending" : "descending"));
  }

  draw();
  return [h("div.scroller", {}, h("table", {},
    h("thead", {}, groupHeadings(columns), h("tr", {}, headings)), body)), more];
}

function numbered(rows) {
  return rows.map((row, number) => ({ ...row, number }));
}

function unitsPage({ state }) {
  const results = ["failed", "open", "skipped", "met", "internal"];
  const result = { title: "Result", cell: unit => badge(unit.result), rank: unit => results.indexOf(unit.result) };
  const columns = [
    nameColumn("Unit", "unit"), result,
    ...goalColumns.filter(({ key }) => index.units.some(unit => unit[key].total)).map(meterColumn),
    ...[["tests", "Tests"], ["gaps", "Gaps", "gap"], ["failures", "Failures", "failed"]]
      .filter(([key]) => index.units.some(unit => unit[key])).map(column => countColumn(...column)),
  ];
  const all = numbered(index.units), byResult = groupBy(all, unit => unit.result);
  const filter = (name, units, query) => units && h("a",
    { href: `#units${query}`, "aria-current": (state.get("show") ?? "all") === name }, `${name} ${units.length}`);
  return [h("h1", {}, "Units"),
    h("p.quiet", {}, "Units share code, so these rows do not add up to the totals."),
    h("p.legend", {}, filter("all", all, ""), results.map(name => filter(name, byResult.get(name), `?show=${name}`))),
    sortedTable(byResult.get(state.get("show")) ?? all, columns, result)];
}

function filesPage() {
  const columns = [nameColumn("File", "file"), meterColumn({ key: "statement", title: "Statements" }),
    meterColumn({ key: "branch", title: "Branches" }),
    ...index.files.some(file => file.uncounted) ? [countColumn("uncounted", "In no total")] : []];
  return [h("h1", {}, "Files"), sortedTable(numbered(index.files), columns, columns[0]),
    section("Code without probes", index.unprobed.length > 0 &&
      table(["Place", "Reason"], index.unprobed.map(piece => [placeLink(piece.place), piece.text])))];
}
