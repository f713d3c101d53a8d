/** Which rows the Lifetimes tab shows, and in what order. */

import { countLanes } from "../model.js";

/** @import { Model } from "../model.js" */
/** @import { State } from "../state.js" */

/** @typedef {{register: number, lane: number | null}} Row A whole register, or one lane of it. */

/** @type {Record<string, {label: string, rank: (model: Model, register: number) => number}>} */
export const ORDERS = {
  "": {
    label: "Largest, vector first",
    rank(model, register) {
      const isVector = ["vgpr", "agpr"].includes(model.shapeOf(register).file);
      const size = area(model, register, countLanes);
      return isVector ? -size - 1 : 1 / (size + 1);
    },
  },
  width: { label: "Widest", rank: (model, register) => -model.shapeOf(register).width },
  length: { label: "Longest", rank: (model, register) => -area(model, register, () => 1) },
  start: {
    label: "Earliest",
    rank(model, register) {
      const [access] = model.accessesOf(register);
      const [low, high] = model.segmentsOf(register);
      const { segments, accesses } = model.registers;
      return low < high ? segments.start[low] : 2 * accesses.instruction[access] + 1;
    },
  },
  uses: {
    label: "Most accesses",
    rank(model, register) {
      const [low, high] = model.accessesOf(register);
      return low - high;
    },
  },
  name: { label: "Number", rank: (_, register) => register },
};

/** @type {[string, string][]} */
export const SCOPES = [
  ["", "Anywhere"],
  ["here", "Live at the selection"],
  ["overlap", "Overlapping the selected register"],
];

/**
 * @param {Model} model
 * @param {string} order a key of `ORDERS`
 * @returns {number[]} every register
 */
export function sortRegisters(model, order) {
  const { rank } = ORDERS[Object.hasOwn(ORDERS, order) ? order : ""];
  const ranks = model.registers.name.map((_, register) => rank(model, register));
  return [...ranks.keys()].sort((a, b) => ranks[a] - ranks[b]);
}

/**
 * @param {Model} model
 * @param {number[]} sorted
 * @param {State} state
 * @returns {Row[]}
 */
export function chooseRows(model, sorted, { at, range, register: picked, options }) {
  const filter = (options.filter ?? "").trim().toLowerCase();
  const opened = new Set(options.open?.split(" "));
  const selected = model.resolve(picked);
  const span = range ?? (at === null ? null : [at, at + 1]);

  /** @param {number} register */
  const isWanted = (register) => {
    const shape = model.shapeOf(register);
    if (options.file && shape.file !== options.file) return false;
    const name = model.registers.name[register];
    if (filter && !`${name}:${shape.class}`.toLowerCase().includes(filter)) return false;
    if (options.scope === "here" && span) {
      const [low, high] = model.segmentsOf(register, 2 * span[0], 2 * span[1]);
      return low < high;
    }
    if (options.scope !== "overlap" || selected.length === 0) return true;
    return selected.some((other) => other === register || model.interfere(other, register));
  };

  /** @type {Row[]} */
  const rows = [];
  for (const register of sorted.filter(isWanted)) {
    rows.push({ register, lane: null });
    if (!opened.has(model.registers.name[register])) continue;
    for (let lane = 0; lane < laneCount(model, register); lane++) rows.push({ register, lane });
  }
  return rows;
}

/**
 * How many lanes a register opens into. A mask has room for 32.
 * @param {Model} model
 * @param {number} register
 */
export function laneCount(model, register) {
  return Math.min(model.shapeOf(register).width, 32);
}

/**
 * @param {Model} model
 * @param {number} register
 * @param {(lanes: number) => number} weigh
 */
function area(model, register, weigh) {
  const { start, end, lanes } = model.registers.segments;
  const { first_segment } = model.registers;
  let sum = 0;
  for (let index = first_segment[register]; index < first_segment[register + 1]; index++) {
    sum += (end[index] - start[index]) * weigh(lanes[index]);
  }
  return sum;
}
