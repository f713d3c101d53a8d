/** Paints accumulator chains: one as a lane of its own, or all on the register file. */

import { lowerBound } from "../../draw/numbers.js";
import { paintMarks } from "../../draw/painter.js";
import { ink } from "../../draw/surface.js";
import { FILES, TRANSFERS } from "./chains.js";

/** @import { Scale } from "../../draw/numbers.js" */
/** @import { Context } from "../../draw/surface.js" */
/** @import { Chain } from "./chains.js" */

/** @typedef {{file: string, rows: number, top: number}} Bank */

const MARK_HEIGHT = 5;
const BANK_GAP = 18;

/** A chain with what makes it quick to paint. */
export class PaintedChain {
  /**
   * @param {Chain} chain
   * @param {number} index
   */
  constructor(chain, index) {
    this.chain = chain;
    this.index = index;
    this.points = chain.shares.map(([point]) => point);
    const totals = chain.shares.map(([, dwords]) => dwords.reduce((sum, count) => sum + count));
    this.most = totals.reduce((most, total) => Math.max(most, total), chain.registers);
    this.marks = ["warning", "error"].map((tone) => ({
      tone,
      at: chain.transfers.filter(([, kind]) => TRANSFERS[kind].tone === tone).map(([at]) => at),
    }));
    /** The tone of the transfer at each instruction that has one. */
    this.toneAt = new Map(chain.transfers.map(([at, kind]) => [at, TRANSFERS[kind].tone]));
  }

  /**
   * Its dwords in each of `FILES` at a point.
   * @param {number} point
   */
  sharesAt(point) {
    return this.chain.shares[lowerBound(this.points, point + 1) - 1]?.[1] ?? [0, 0, 0];
  }

  /**
   * The lane is filled by where the dwords are. Updates go below it, and transfers above.
   * @param {Context} context
   * @param {Scale} x
   * @param {number} top
   * @param {number} height
   */
  paintLane(context, x, top, height) {
    const { chain, points } = this;
    const [floor, room] = [top + height - MARK_HEIGHT - 2, height - 2 * MARK_HEIGHT - 4];
    let step = Math.max(lowerBound(points, 2 * x.start) - 1, 0);
    while (step + 1 < points.length && points[step] < 2 * x.end) {
      const left = Math.floor(x.clampedPixel(points[step] / 2));
      const next = Math.max(lowerBound(points, 2 * x.value(left + 1), step + 1) - 1, step + 1);
      const width = Math.floor(x.clampedPixel(points[next] / 2)) - left;
      let bottom = floor;
      chain.shares[step][1].forEach((dwords, file) => {
        const part = (room * dwords) / this.most;
        bottom -= part;
        ink(context, FILES[file], 0.7);
        context.fillRect(left, bottom, width, part);
      });
      step = next;
    }
    ink(context, "text");
    paintMarks(context, chain.updates, x, floor, MARK_HEIGHT - 1);
    for (const { tone, at } of this.marks) {
      ink(context, tone);
      paintMarks(context, at, x, top + 1, MARK_HEIGHT);
    }
    ink(context, "accent");
    paintMarks(context, chain.partial_overlaps, x, floor - room, room + MARK_HEIGHT);
  }

  /**
   * Each stay is a box, whose left edge is marked if a transfer began it.
   * @param {Context} context
   * @param {Scale} x
   * @param {{banks: Bank[], rowHeight: number}} map
   * @param {number} opacity
   */
  paintStays(context, x, { banks, rowHeight }, opacity) {
    for (const { file, row, rows, start, end } of this.chain.stays) {
      const bank = banks.find((bank) => bank.file === file);
      if (!bank || end <= 2 * x.start || start >= 2 * x.end) continue;
      const left = x.clampedPixel(start / 2);
      const top = Math.round(bank.top + row * rowHeight);
      const height = Math.round(bank.top + (row + rows) * rowHeight) - top;
      ink(context, file, opacity);
      context.fillRect(left, top, x.clampedPixel(end / 2) - left, height);
      const isOverlap = this.chain.partial_overlaps.includes(start >> 1);
      const tone = start & 1 && (this.toneAt.get(start >> 1) ?? (isOverlap && "accent"));
      if (!tone || start < 2 * x.start) continue;
      ink(context, tone);
      context.fillRect(left, top, 2, height);
    }
  }
}

/**
 * Shares a height among the files that hold any accumulator.
 * @param {Chain[]} chains
 * @param {number} height
 */
export function arrangeBanks(chains, height) {
  const used = FILES.map((file) => ({ file, rows: 0 }));
  for (const { file, row, rows } of chains.flatMap(({ stays }) => stays)) {
    const bank = used[FILES.indexOf(file)];
    bank.rows = Math.max(bank.rows, row + rows);
  }
  const shown = used.filter(({ rows }) => rows > 0);
  const rows = shown.reduce((sum, bank) => sum + bank.rows, 0);
  const rowHeight = Math.min(Math.max(height - BANK_GAP * shown.length - 6, 0) / rows, 12);
  let bottom = 0;
  const banks = shown.map((bank) => {
    const top = bottom + BANK_GAP;
    bottom = top + bank.rows * rowHeight;
    return { ...bank, top };
  });
  return { banks, rowHeight };
}
