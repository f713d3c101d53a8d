/** Sorts and filters the table of functions, keeps both in the URL, and compares two rows. */

import { request } from "../api.js";
import { Launcher } from "../compare/actions.js";
import { byId } from "../draw/dom.js";

const table = /** @type {HTMLTableElement} */ (byId("functions"));
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const gpu = /** @type {HTMLSelectElement} */ (byId("gpu"));
const headings = [...table.rows[0].cells];
const isNumeric = headings.map((heading) => heading.classList.contains("number"));
const collator = new Intl.Collator("en", { numeric: true });

const functions = [...table.tBodies[0].rows].map((row) => {
  const values = [...row.cells].flatMap((cell) => [
    cell.dataset.value ?? cell.textContent ?? "",
    // A part of a function has a sentence in place of its figures.
    ...Array(cell.colSpan - 1).fill("–"),
  ]);
  const words = values.filter((_, column) => !isNumeric[column]).join(" ");
  return { row, values, words: words.toLowerCase() };
});

const state = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
filter.value = state.get("filter") ?? "";
let sorted = functions;
if (state.has("sort")) applySort();
else if (state.has("filter")) showRows();

filter.addEventListener("input", () => {
  remember({ filter: filter.value });
  showRows();
});

headings.forEach((heading, column) => {
  heading.querySelector("button")?.addEventListener("click", () => {
    // The largest figures are the interesting ones, so numbers start from the top.
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric[column];
    remember({ sort: nameOf(heading), order: descending ? "descending" : "ascending" });
    applySort();
  });
});

gpu.addEventListener("change", () => {
  const url = new URL(location.href);
  if (gpu.value) url.searchParams.set("mcpu", gpu.value);
  else url.searchParams.delete("mcpu");
  location.assign(url);
});

if (functions.length > 1) offerComparison(/** @type {HTMLButtonElement} */ (byId("compare")));

/**
 * The function that is ticked first is the version before.
 * @param {HTMLButtonElement} button
 */
function offerComparison(button) {
  const launcher = new Launcher();
  const prompt = button.textContent;
  /** @type {HTMLInputElement[]} */
  let ticked = [];
  byId("comparing").append(launcher.status);
  table.addEventListener("change", (event) => {
    ticked = [...ticked, /** @type {HTMLInputElement} */ (event.target)].filter((it) => it.checked);
    for (const oldest of ticked.splice(0, ticked.length - 2)) oldest.checked = false;
    button.disabled = ticked.length < 2;
    button.textContent = button.disabled ? prompt : "Compare the two";
  });
  button.addEventListener("click", () => {
    const { upload } = byId("upload").dataset;
    const [before, after] = ticked.map((box) => ({ upload, function: Number(box.value) }));
    launcher.launch("Comparing", () =>
      request(`/api/v1/comparisons${location.search}`, { before, after }),
    );
  });
}

function showRows() {
  const wanted = filter.value.toLowerCase().split(/\s+/);
  const shown = sorted.filter(({ words }) => wanted.every((it) => words.includes(it)));
  const rows = document.createDocumentFragment();
  // Taking all rows out at once is much faster than moving them one by one.
  table.tBodies[0].replaceChildren();
  for (const { row } of shown) rows.append(row);
  table.tBodies[0].append(rows);
  byId("shown").textContent = filter.value && `${shown.length} of ${functions.length}`;
}

function applySort() {
  const column = headings.findIndex((heading) => nameOf(heading) === state.get("sort"));
  if (column < 0) return showRows();
  const sign = state.get("order") === "descending" ? -1 : 1;
  for (const heading of headings) heading.ariaSort = null;
  headings[column].ariaSort = sign < 0 ? "descending" : "ascending";

  /** @type {(a: string, b: string) => number} Unknown figures go last in both orders. */
  const compare = isNumeric[column]
    ? (a, b) => Number(Number.isNaN(+a)) - Number(Number.isNaN(+b)) || sign * (+a - +b) || 0
    : (a, b) => sign * collator.compare(a, b);
  sorted = functions.toSorted((a, b) => compare(a.values[column], b.values[column]));
  showRows();
}

/** @param {Record<string, string>} changes */
function remember(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  history.replaceState(null, "", `#${state}`);
}

/** @param {HTMLElement} heading */
function nameOf(heading) {
  return heading.textContent?.toLowerCase() ?? "";
}
