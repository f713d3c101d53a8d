/** Finds instructions by their text, a register, a block, a line or a source location. */

import { element, plural } from "../draw/dom.js";
import { lowerBound, neighbour } from "../draw/numbers.js";

/** @import { Model } from "./model.js" */
/** @import { Page } from "./views/index.js" */

/** @type {WeakMap<Model, {query: string, matches: number[]}>} */
const latest = new WeakMap();

/**
 * @param {Model} model
 * @param {string} query
 * @returns {number[]} instructions, in order
 */
export function findMatches(model, query) {
  const known = latest.get(model);
  if (known?.query === query) return known.matches;
  const matches = search(model, query.trim());
  latest.set(model, { query, matches });
  return matches;
}

/**
 * Selects the next or the previous of `instructions`.
 * @param {Page["store"]} store
 * @param {number[]} instructions
 * @param {1 | -1} direction
 */
export function stepThrough(store, instructions, direction) {
  const next = neighbour(instructions, store.state.at ?? -1, direction);
  if (next !== undefined) store.select(next);
}

/**
 * Makes the search box work, and marks what it finds under the timeline.
 * @param {Page} page
 * @param {HTMLInputElement} input
 */
export function attachSearch({ model, store, timeline }, input) {
  const status = element("output", "muted");
  input.after(status);
  input.addEventListener("input", () => store.set({ search: input.value }));
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    if (event.key !== "Enter") return;
    const register = registerNamed(model, input.value.trim());
    if (register) store.set({ register });
    stepThrough(store, findMatches(model, input.value), event.shiftKey ? -1 : 1);
  });

  const count = () => {
    const { search, at } = store.state;
    const matches = findMatches(model, search);
    const index = lowerBound(matches, at ?? -1);
    const total = plural(matches.length, "match", "matches");
    const text = matches[index] === at ? `${index + 1} of ${total}` : total;
    status.value = search.trim() === "" ? "" : text;
  };
  const mark = () => {
    const { search, register } = store.state;
    const touching = model.instructionsTouching(model.resolve(register));
    input.value = search;
    if (search.trim() !== "") timeline.showFound("Matches", findMatches(model, search));
    else timeline.showFound(touching.length > 0 ? `${register}` : "", touching);
  };
  count();
  mark();
  store.watch(["search", "at"], count);
  store.watch(["search", "register"], mark);
}

/**
 * Reads `%12`, `$vgpr4`, `vgpr4`, `v4` or `v[4:7]`.
 * @param {Model} model
 * @param {string} query
 */
function registerNamed(model, query) {
  const names = [query, `$${query}`, query.replace(/^([vas])(?=[\d[])/, "$$$1gpr")];
  return names.find((name) => model.toneOf(name));
}

/**
 * @param {Model} model
 * @param {string} query
 */
function search(model, query) {
  if (query === "" || model.length === 0) return [];
  const { code, blocks } = model.data;
  const register = registerNamed(model, query);
  if (register) return model.instructionsTouching(model.resolve(register));
  if (/^:\d+$/.test(query)) return [model.instructionNear(Number(query.slice(1)))];
  const block = blocks.name.indexOf(query.replace(/^%/, ""));
  if (block >= 0) return [Math.min(blocks.start[block], model.length - 1)];

  const wanted = query.toLowerCase();
  // "k.py:4" asks for line 4, not for lines 40 to 49 as well.
  const exactLine = /:\d+$/.test(wanted);
  const origins = code.origins.map((origin) =>
    exactLine ? origin.toLowerCase().endsWith(wanted) : origin.toLowerCase().includes(wanted),
  );
  return [...code.text.keys()].filter(
    (at) => origins[code.origin[at] ?? -1] || code.text[at].toLowerCase().includes(wanted),
  );
}
