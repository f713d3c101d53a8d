/** The two ways to lay a matrix out on a picture: by row and column, and by register and lane. */

import { registerName } from "./model.js";

/** @import { Layout, Operand, Placement } from "./model.js" */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/**
 * @typedef {object} Grid
 * @property {(placement: Placement) => Box} box
 * @property {{text: string, x: number, y: number, align: CanvasTextAlign}[]} labels
 */

const TOP = 16;
const LABEL_HEIGHT = 12;
const LARGEST_CELL = 22;
const BLOCK_GAP = 6;

/**
 * Blocks stand side by side, in several rows if there are many.
 * @param {Layout} layout
 * @param {number} width
 * @param {number} height
 * @returns {Grid}
 */
export function matrixGrid({ blocks, rows, columns }, width, height) {
  const left = 24;
  const across = Math.ceil(Math.sqrt(blocks));
  const down = blocks / across;
  const cellWidth = fit(width - left - (across - 1) * BLOCK_GAP, across * columns);
  const cellHeight = fit(height - TOP - (down - 1) * BLOCK_GAP, down * rows);
  /** @param {Pick<Placement, "block" | "row" | "column">} element */
  const box = ({ block, row, column }) => ({
    x: left + (block % across) * (columns * cellWidth + BLOCK_GAP) + column * cellWidth,
    y: TOP + Math.floor(block / across) * (rows * cellHeight + BLOCK_GAP) + row * cellHeight,
    width: cellWidth,
    height: cellHeight,
  });
  return {
    box,
    labels: [
      ...ticks(columns, cellWidth, 22).map((column) => above(column, left + column * cellWidth)),
      ...ticks(rows, cellHeight, LABEL_HEIGHT).map((row) =>
        beside(String(row), left, TOP + (row + 0.5) * cellHeight),
      ),
    ],
  };
}

/**
 * A register is a row, with its bits from the lowest down. A lane is a column.
 * @param {Layout} layout
 * @param {number} lanes
 * @param {Operand | null | undefined} operand
 * @param {number} width
 * @param {number} height
 * @returns {Grid}
 */
export function registerGrid({ registers, bits }, lanes, operand, width, height) {
  const left = 8 + 6.2 * registerName(operand, registers - 1).length;
  const laneWidth = fit(width - left, lanes);
  const rowHeight = Math.min((height - TOP) / registers, Math.max(LARGEST_CELL, (32 / bits) * 12));
  return {
    box: ({ lane, register, bit }) => ({
      x: left + lane * laneWidth,
      y: TOP + (register + bit / 32) * rowHeight,
      width: laneWidth,
      height: (bits / 32) * rowHeight,
    }),
    labels: [
      ...ticks(lanes, laneWidth, 22).map((lane) => above(lane, left + lane * laneWidth)),
      ...ticks(registers, rowHeight, LABEL_HEIGHT).map((register) =>
        beside(registerName(operand, register), left, TOP + (register + 0.5) * rowHeight),
      ),
    ],
  };
}

/**
 * @param {number} room
 * @param {number} cells
 */
function fit(room, cells) {
  const size = Math.min(LARGEST_CELL, room / cells);
  return size >= 4 ? Math.floor(size) : size;
}

/**
 * Every cell, or every second, fourth and so on, so that labels are at least `gap` apart.
 * @param {number} count
 * @param {number} size
 * @param {number} gap
 */
function ticks(count, size, gap) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(gap / Math.max(size, 0.1))));
  return Array.from({ length: Math.ceil(count / step) }, (_, index) => index * step);
}

/** @type {(number: number, x: number) => Grid["labels"][0]} */
const above = (number, x) => ({ text: String(number), x: x + 1, y: TOP / 2, align: "left" });

/** @type {(text: string, x: number, y: number) => Grid["labels"][0]} */
const beside = (text, x, y) => ({ text, x: x - 4, y, align: "right" });
