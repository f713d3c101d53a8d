/** Paints one register's lifetime along the time axis. */

import { lowerBound } from "../draw/numbers.js";
import { ink } from "../draw/surface.js";
import { paintAccess } from "./marks.js";
import { countLanes } from "./model.js";
import { Access } from "./types.js";

/** @import { Scale } from "../draw/numbers.js" */
/** @import { Context } from "../draw/surface.js" */
/** @import { Model } from "./model.js" */

const THICKEST = 10;
/** Marks closer than this many pixels merge into the one that says most. */
const MARK_SPACING = 6;
/** Among more accesses than this under one mark, the first few stand for the rest. */
const MARK_SAMPLE = 16;

/**
 * The bar is as thick as the share of the lanes that is live, and has a gap where none is.
 * @param {Context} context
 * @param {Model} model
 * @param {{register: number, lane: number | null}} row
 * @param {Scale} x
 * @param {number} y the middle of the row
 * @param {number} strength 1, or less to let the row recede
 */
export function paintLifetime(context, model, { register, lane }, x, y, strength) {
  const { segments, accesses } = model.registers;
  const { file, width } = model.shapeOf(register);
  const mask = lane === null ? -1 : 1 << lane;

  ink(context, file, 0.3 * strength);
  const [first, last] = model.segmentsOf(register, 2 * x.start, 2 * x.end);
  const bar = { left: 0, right: 0, thickness: 0 };
  const flush = () =>
    context.fillRect(bar.left, y - bar.thickness / 2, bar.right - bar.left, bar.thickness);
  for (let index = first; index < last; index++) {
    const live = countLanes(segments.lanes[index] & mask);
    if (live === 0) continue;
    const left = Math.max(Math.round(x.clampedPixel(segments.start[index] / 2)), bar.right);
    const right = Math.max(Math.round(x.clampedPixel(segments.end[index] / 2)), left + 1);
    const share = live / Math.min(width, 32);
    const thickness = lane === null && width > 1 ? 2 * Math.ceil((THICKEST / 2) * share) : 4;
    if (left > bar.right || thickness !== bar.thickness) {
      flush();
      Object.assign(bar, { left, thickness });
    }
    bar.right = right;
    index = lowerBound(segments.end, 2 * x.value(right + 0.5), index + 1, last) - 1;
  }
  flush();

  ink(context, file, strength);
  const [low, high] = model.accessesOf(register, Math.floor(x.start), Math.ceil(x.end));
  for (let index = low; index < high; ) {
    if (!(accesses.lanes[index] & mask)) {
      index++;
      continue;
    }
    const instruction = accesses.instruction[index];
    const reach = instruction + MARK_SPACING / x.pixelsPerUnit;
    const next = lowerBound(accesses.instruction, reach, index + 1, high);
    let flags = 0;
    for (let merged = index; merged < Math.min(next, index + MARK_SAMPLE); merged++) {
      if (accesses.lanes[merged] & mask) flags |= accesses.flags[merged];
    }
    // Whether a value ends depends on the lanes that this row shows.
    const survives = model.lanesAt(register, 2 * accesses.instruction[next - 1] + 1) & mask;
    const wasRead = !(accesses.flags[next - 1] & Access.DEF);
    const ending = wasRead ? Access.LAST_USE : Access.DEAD;
    flags = (flags & Access.DEF) | (survives ? 0 : ending);
    if (accesses.instruction[next - 1] > instruction && isCrowded(high - low, x)) {
      context.fillRect(Math.round(x.pixel(instruction + 0.5)), y - 3, 1, 6);
    } else {
      paintAccess(context, flags, x.pixel(instruction + 0.5), y, false);
    }
    index = next;
  }
}

/**
 * Whether so many marks would run together, and are better shown as plain ticks.
 * @param {number} marks
 * @param {Scale} x
 */
function isCrowded(marks, x) {
  return marks * MARK_SPACING > x.right - x.left;
}
