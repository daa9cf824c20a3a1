// The first page: totals, units and files.
"use strict";

const rowsAtOnce = 200;
const goalColumns = [
  { key: "scenario", title: "Scenarios", group: "Specification" },
  { key: "partition", title: "Partitions", group: "Specification" },
  { key: "statement", title: "Statements", group: "Program" },
  { key: "branch", title: "Branches", group: "Program" },
  { key: "mcdc", title: "MC/DC", group: "Program" },
];

/** Rounded down, so that 100% means all. */
function tiles(namedCounts) {
  return h("div.tiles", {}, namedCounts.filter(([, counts]) => counts.total).map(([title, counts]) =>
    h("div.tile", {}, h("span.quiet", {}, title),
      h("strong", {}, `${Math.floor(100 * settledShare(counts))}%`), meter(counts))));
}

function meterColumn({ key, title, group }) {
  return { title, group, cell: row => meter(row[key]), rank: row => settledShare(row[key]) };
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

/** A table that sorts by any column and filters by name. It draws only the rows asked for. */
function browsableTable(noun, rows, columns, firstOrder) {
  let order = firstOrder, direction = 1, limit = rowsAtOnce;
  const body = h("tbody");
  const filter = h("input", {
    type: "search", placeholder: `Filter ${noun}  ( / )`, "aria-label": `Filter ${noun}`,
    oninput: draw,
  });
  const more = h("button", { type: "button", onclick() { limit += 5 * rowsAtOnce; draw(); } });
  const headings = columns.map(column => h("th", { scope: "col" }, h("button", {
    type: "button",
    onclick() { direction = order === column ? -direction : 1; order = column; draw(); },
  }, column.title)));

  function draw() {
    const sought = filter.value.toLowerCase();
    const shown = rows.filter(row => row.name.toLowerCase().includes(sought)).sort((a, b) =>
      direction * ((order.rank(a) > order.rank(b)) - (order.rank(a) < order.rank(b))));
    body.replaceChildren(...shown.slice(0, limit).map(row =>
      h("tr", {}, columns.map(column => h("td", {}, column.cell(row))))));
    more.hidden = shown.length <= limit;
    more.textContent = `Show more (${shown.length - limit} left)`;
    headings.forEach((heading, at) => heading.setAttribute("aria-sort",
      columns[at] !== order ? "none" : direction > 0 ? "ascending" : "descending"));
  }

  draw();
  return [filter, h("div.scroller", {}, h("table", {},
    h("thead", {}, groupHeadings(columns), h("tr", {}, headings)), body)), more];
}

function numbered(rows) {
  return rows.map((row, number) => ({ ...row, number }));
}

function unitTable() {
  const result = {
    title: "Result", cell: unit => badge(unit.result),
    rank: unit => ["failed", "open", "skipped", "met", "internal"].indexOf(unit.result),
  };
  const columns = [
    nameColumn("Unit", "unit"), result,
    ...goalColumns.filter(({ key }) => index.units.some(unit => unit[key].total)).map(meterColumn),
    ...[["tests", "Tests"], ["gaps", "Gaps", "gap"], ["failures", "Failures", "failed"]]
      .filter(([key]) => index.units.some(unit => unit[key])).map(column => countColumn(...column)),
  ];
  return index.units.length > 0 && browsableTable("units", numbered(index.units), columns, result);
}

function fileTable() {
  const columns = [nameColumn("File", "file"), meterColumn({ key: "function", title: "Functions" }),
    meterColumn({ key: "statement", title: "Statements" }),
    meterColumn({ key: "branch", title: "Branches" })];
  return index.files.length > 0 && browsableTable("files", numbered(index.files), columns, columns[0]);
}

function summaryPage() {
  return [
    h("h1", {}, index.verdict),
    index.notes.map(note => h("p.card.gap", {}, note)),
    tiles(goalColumns.map(({ key, title }) => [title, index.totals[key]])),
    section("Units", unitTable()),
    section("Files", fileTable()),
    section("Code without probes", index.unprobed.length > 0 &&
      table(["Place", "Reason"], index.unprobed.map(piece => [placeLink(piece.place), piece.text]))),
  ];
}
