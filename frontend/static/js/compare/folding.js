/** Which rows the code view lists, and which it folds away. */

/** @import { Span } from "../draw/numbers.js" */
/** @import { Diff } from "./diff.js" */
/** @import { Remark } from "./types.js" */

/**
 * A line of the list. `sides` has both versions where they stand side by side.
 * @typedef {{row: number} & ({sides: number[]} | {remark: Remark} | {fold: Span})} Entry
 */

const CONTEXT = 3;
const SHORTEST_FOLD = 4;
const SIDES_SHOWN = { both: [0, 1], before: [0], after: [1] };

/**
 * @param {Diff} diff
 * @param {{unified: boolean, folds: boolean, withReassigned: boolean}} style
 * @param {Set<number>} opened the first rows of the folds that the user has opened
 * @returns {Entry[]} in the order of their rows
 */
export function listEntries(diff, { unified, folds, withReassigned }, opened) {
  const isShown = new Uint8Array(diff.length).fill(folds ? 0 : 1);
  for (let row = 0; row < diff.length; row++) {
    if (diff.differs(row, withReassigned) || diff.remarks.has(row)) {
      isShown.fill(1, Math.max(row - CONTEXT, 0), row + CONTEXT + 1);
    }
  }

  /** @type {Entry[]} */
  const entries = [];
  for (let row = 0; row < diff.length; row++) {
    if (!isShown[row]) {
      const next = isShown.indexOf(1, row);
      const end = next < 0 ? diff.length : next;
      if (end - row >= SHORTEST_FOLD && !opened.has(row)) {
        entries.push({ row, fold: [row, end] });
        row = end - 1;
        continue;
      }
      isShown.fill(1, row, end);
    }
    if (!unified) {
      entries.push({ row, sides: SIDES_SHOWN.both });
    } else {
      const once = !diff.differs(row, true);
      if (diff.has(0, row) && !once) entries.push({ row, sides: SIDES_SHOWN.before });
      if (diff.has(1, row)) entries.push({ row, sides: SIDES_SHOWN.after });
    }
    for (const remark of diff.remarks.get(row) ?? []) entries.push({ row, remark });
  }
  return entries;
}
