// One search over failures, units, functions and files.
"use strict";

let searchable;

function searchEntries() {
  const entry = (kind, name, link, detail) => ({ kind, name, link, detail, key: `${name} ${detail}`.toLowerCase() });
  return searchable ??= [
    ...index.causes.map((cause, number) => entry("Failures", cause.title, `#failure/${number}`,
      `${index.units[cause.unit].name} ${cause.place ? index.files[cause.place.file].name : ""}`)),
    ...index.units.map((unit, number) => entry("Units", unit.name, `#unit/${number}`, unit.result)),
    ...index.files.map((file, number) => entry("Files", file.name, `#file/${number}`, "")),
    ...index.files.flatMap((file, number) => file.functions.map(([name, line]) =>
      entry("Functions", name, `#file/${number}/${line}`, file.name))),
  ];
}

function searchPage({ state }) {
  const sought = state.get("q") ?? "";
  const words = sought.toLowerCase().split(/\s+/);
  const found = groupBy(searchEntries().filter(entry => words.every(word => entry.key.includes(word))), entry => entry.kind);
  return [h("h1", {}, `${found.size ? "Results" : "Nothing"} for “${sought}”`),
    [...found].map(([kind, entries]) => section(`${kind} (${entries.length})`, atFirst(20, entries, entry =>
      h("p.result", {}, h("a", { href: entry.link }, entry.name), " ", h("span.quiet", {}, entry.detail)))))];
}
