// All that a page shows follows from its address: #PAGE/NUMBER/LINE?NAME=VALUE.
"use strict";

function address() {
  const [path, query] = location.hash.slice(1).split("?");
  const [page, number, line] = path.split("/");
  return { path, page, number: Number(number), line: Number(line), state: new URLSearchParams(query) };
}

/** Records a filter, an order or a choice that the page already shows. Null takes a name out. */
function remember(changes) {
  const { path, state } = address();
  for (const [name, value] of Object.entries(changes))
    if (value === null) state.delete(name);
    else state.set(name, value);
  history.pushState(null, "", `#${path}${state.size ? `?${state}` : ""}`);
  document.querySelector("main").dataset.address = location.hash;
}
