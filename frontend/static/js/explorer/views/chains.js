/** The accumulator chains that the Accumulators and Layout tabs share. */

import { element, plural } from "../../draw/dom.js";

/** @import { Operands } from "../../layout/model.js" */
/** @import { Model } from "../model.js" */

/**
 * `mirscope_report::explorer::Chains`.
 * @typedef {object} Chains
 * @property {string} headline
 * @property {Chain[]} chains
 * @property {[at: number, use: MatrixUse][]} matrix
 *
 * @typedef {{opcode: string, modifiers: Record<string, number>, operands: Operands}} MatrixUse
 *
 * @typedef {object} Chain
 * @property {string} home
 * @property {string | null} shape
 * @property {number} registers
 * @property {number[]} updates
 * @property {number[]} initializers
 * @property {number[]} readers
 * @property {number[]} partial_overlaps
 * @property {[at: number, kind: TransferKind, dwords: number][]} transfers
 * @property {[point: number, dwords: number[]][]} shares in the order of `FILES`
 * @property {Stay[]} stays
 * @property {string[]} costs
 * @property {number} spilled
 * @property {number} moved
 * @property {number} held_twice
 *
 * @typedef {keyof typeof TRANSFERS} TransferKind
 * @typedef {{file: string, row: number, rows: number, start: number, end: number}} Stay
 */

export const FILES = ["vgpr", "agpr", "stack"];

export const TRANSFERS = {
  move: { words: "moves within its file", tone: "warning" },
  accvgpr_read: { words: "moves from AGPRs to VGPRs", tone: "warning" },
  accvgpr_write: { words: "moves from VGPRs to AGPRs", tone: "warning" },
  spill: { words: "is spilled", tone: "error" },
  reload: { words: "is reloaded", tone: "error" },
};

/** @param {Model} model */
export function hasChains(model) {
  return model.data.summary.accumulators.length > 0;
}

/**
 * What a chain costs in loops, in a word or two and with its tone.
 * @param {Chain} chain
 */
export function verdict({ spilled, moved, held_twice }) {
  const costs = [spilled > 0 && `spills ${spilled}`, moved > 0 && `moves ${moved}`].filter(Boolean);
  if (costs.length > 0) return { text: costs.join(", "), tone: spilled > 0 ? "error" : "warning" };
  return held_twice > 0
    ? { text: "held twice", tone: "warning" }
    : { text: "no cost in loops", tone: "muted" };
}

/**
 * @param {Chain} chain
 * @param {number} index
 */
export function introduce({ shape, registers, updates, home }, index) {
  const size = `${plural(registers, "register")}, ${plural(updates.length, "update")}`;
  return element(
    "span",
    {},
    element("b", {}, `Accumulator ${index + 1}`),
    ` in ${home}: ${shape ? `${shape}, ` : ""}${size}.`,
  );
}
