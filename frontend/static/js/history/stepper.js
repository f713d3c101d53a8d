/** Steps a comparison through the passes that changed a function, and keeps the selection. */

import { choice, element } from "../draw/dom.js";
import { addressOf, stepAt } from "./data.js";

/** @import { Diff } from "../compare/diff.js" */
/** @import { Store } from "../explorer/state.js" */
/** @import { History } from "./data.js" */

const SIDE_KEYS = ["before", "after"];

/**
 * Neighbouring comparisons share a version: this one's after is the next one's before. A selection
 * travels as an instruction and a register of that version.
 * @param {History} history
 * @param {DOMStringMap} place
 * @param {Diff} diff
 * @param {Store} page
 * @param {Store[]} versions
 */
export function stepper(history, place, diff, page, versions) {
  const current = stepAt(history, place);
  const stops = [...history.steps.keys()].filter(
    (step) => step === current || (step > 0 && history.steps[step].changed),
  );
  const position = stops.indexOf(current);

  /** @param {number | undefined} step */
  const go = (step) => {
    if (step === undefined) return;
    const [from, to] = step > current ? [1, 0] : [0, 1];
    const { view, options, at } = page.state;
    const fields = new URLSearchParams({ view, ...options });
    const { register } = versions[from].state;
    if (register !== null) fields.set("reg", `${SIDE_KEYS[to]}:${register}`);
    const instruction = at === null ? null : instructionNear(diff, from, at);
    const isNeighbour = Math.abs(stops.indexOf(step) - position) === 1;
    if (isNeighbour && instruction !== null) fields.set(SIDE_KEYS[to], `${instruction}`);
    location.assign(`${addressOf(history, "step", step)}#${fields}`);
  };
  /** @type {(label: string, key: string, step: number | undefined) => HTMLElement} */
  const button = (label, key, step) =>
    element(
      "button",
      { title: `Key: ${key}`, disabled: step === undefined, onclick: () => go(step) },
      label,
    );
  const [previous, next] = [stops[position - 1], stops[position + 1]];
  /** @type {[string, string][]} */
  const passes = stops.map((step) => [`${step}`, history.steps[step].pass]);
  return {
    element: element(
      "nav",
      { className: "stepper", ariaLabel: "Passes" },
      button("Previous pass", "<", previous),
      choice("Pass", passes, `${current}`, (step) => go(Number(step))),
      button("Next pass", ">", next),
      element("span", "muted", `Change ${position + 1} of ${stops.length}`),
      element("a", { href: addressOf(history, "passes", current) }, "All passes"),
      element("a", { href: addressOf(history, "fn", current) }, "Explore the code after it"),
    ),
    keys: { ">": () => go(next), "<": () => go(previous) },
  };
}

/**
 * The row of the instruction that a step has brought along, which is taken out of `options`.
 * @param {Diff} diff
 * @param {Record<string, string>} options
 */
export function takeCarriedRow(diff, options) {
  for (const [side, key] of SIDE_KEYS.entries()) {
    const instruction = Number(options[key]);
    delete options[key];
    const lines = diff.data.rows.lines[side];
    const row = lines.findIndex((index, row) => index === instruction && !diff.labels.has(row));
    if (row >= 0) return row;
  }
  return null;
}

/**
 * A side's instruction in a row, or where it has moved to, or else the nearest one.
 * @param {Diff} diff
 * @param {number} side
 * @param {number} row
 */
function instructionNear(diff, side, row) {
  const lines = diff.data.rows.lines[side];
  const start = diff.has(side, row) ? row : (diff.otherEnd.get(row) ?? row);
  for (let distance = 0; distance < lines.length; distance++) {
    for (const near of [start + distance, start - distance]) {
      if (typeof lines[near] === "number" && !diff.labels.has(near)) return lines[near];
    }
  }
  return null;
}
