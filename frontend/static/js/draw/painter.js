/** Paints a chart that the server laid out. The work follows the pixels, not the data. */

import { lowerBound, Maxima, Scale } from "./numbers.js";
import { colour, ink } from "./surface.js";

/** @import { Context } from "./surface.js" */

/**
 * Shapes in data coordinates. Instruction `i` covers `i..i+1` of the x axis.
 * @typedef {object} Chart
 * @property {number} length
 * @property {Panel[]} panels from top to bottom
 * @property {Band[]} bands shaded stretches, outer before inner
 * @property {Track[]} tracks rows of marks under the panels
 *
 * @typedef {object} Panel
 * @property {number} top the value at its upper edge
 * @property {number} weight its share of the height
 * @property {Curve[]} curves
 * @property {{value: number, label: string, tone: string}[]} rules most important first
 * @property {{at: number, value: number, label: string, tone: string} | null} peak
 *
 * @typedef {{label: string, tone: string, filled: boolean, values: number[]}} Curve
 * @typedef {{start: number, end: number, label: string}} Band
 * @typedef {{label: string, tone: string, at: number[]}} Track
 */

export const TRACK_HEIGHT = 12;
const BAND_LABELS = 16;
const PANEL_GAP = 6;
const TEXT_HEIGHT = 12;
/** A chart of fewer pixels than this gets fewer and shorter labels. */
const NARROW = 480;

/** @type {WeakMap<Curve, Maxima>} */
const maxima = new WeakMap();

/**
 * The largest value of a curve among the instructions `start..end`.
 * @param {Curve} curve
 * @param {number} start
 * @param {number} end
 */
export function largest(curve, start, end) {
  return maximaOf(curve).between(start, end);
}

/**
 * Shares a height among the chart's panels and tracks.
 * @param {Chart} chart
 * @param {number} height
 */
export function arrange(chart, height) {
  const tracksTop = height - chart.tracks.length * TRACK_HEIGHT;
  const weight = chart.panels.reduce((sum, panel) => sum + panel.weight, 0);
  let top = BAND_LABELS;
  const scales = chart.panels.map((panel) => {
    const start = top;
    top += ((tracksTop - BAND_LABELS) * panel.weight) / weight;
    return new Scale([0, panel.top], [Math.round(top - PANEL_GAP), start]);
  });
  return { scales, tracksTop };
}

/**
 * @param {Context} context
 * @param {Chart} chart
 * @param {Scale} x
 * @param {number} height
 */
export function paintChart(context, chart, x, height) {
  const { scales, tracksTop } = arrange(chart, height);
  paintBands(context, chart.bands, x, height);
  paintBandLabels(context, chart.bands, x);
  chart.panels.forEach((panel, index) => {
    const y = scales[index];
    ink(context, "border-strong");
    context.fillRect(x.left, y.left, x.right - x.left, 1);
    for (const curve of panel.curves.toReversed()) paintCurve(context, curve, x, y);
    paintAnnotations(context, panel, x, y);
  });
  chart.tracks.forEach((track, index) => {
    ink(context, track.tone);
    paintMarks(context, track.at, x, tracksTop + index * TRACK_HEIGHT + 1, TRACK_HEIGHT - 4);
  });
}

/**
 * @param {Context} context
 * @param {Band[]} bands
 * @param {Scale} x
 * @param {number} height
 */
export function paintBands(context, bands, x, height) {
  ink(context, "text", 0.055);
  for (const { start, end } of bands) {
    const left = x.clampedPixel(start);
    const width = x.clampedPixel(end) - left;
    if (width >= 1) context.fillRect(left, 0, width, height);
  }
}

/**
 * @param {Context} context
 * @param {Curve} curve
 * @param {Scale} x
 * @param {Scale} y
 */
export function paintCurve(context, curve, x, y) {
  const tree = maximaOf(curve);
  const end = Math.min(Math.ceil(x.end), curve.values.length);
  const stride = Math.max(1, Math.round(1 / x.pixelsPerUnit));
  /** @type {[left: number, right: number, level: number][]} */
  const steps = [];
  // Buckets start at multiples of the stride, so the outline keeps its shape while panning.
  for (let at = Math.floor(x.start / stride) * stride; at < end; at += stride) {
    const level = Math.round(y.pixel(tree.between(at, at + stride)));
    const right = Math.round(x.clampedPixel(Math.min(at + stride, end)));
    const last = steps.at(-1);
    if (last?.[2] === level) last[1] = right;
    else steps.push([last?.[1] ?? Math.round(x.clampedPixel(at)), right, level]);
  }
  // Upright rectangles are much cheaper to rasterise than one jagged path.
  if (curve.filled) {
    ink(context, curve.tone, 0.16);
    for (const [left, right, level] of steps) {
      context.fillRect(left, level, right - left, y.left - level);
    }
  }
  ink(context, curve.tone);
  steps.forEach(([left, right, level], index) => {
    const previous = steps[index - 1]?.[2] ?? level;
    context.fillRect(left, Math.min(level, previous), 1, Math.abs(level - previous) + 1);
    if (right > left + 1) context.fillRect(left, level, right - left, 1);
  });
}

/**
 * Paints a tick for each instruction in `sorted`, skipping those that share a pixel.
 * @param {Context} context
 * @param {ArrayLike<number>} sorted
 * @param {Scale} x
 * @param {number} top
 * @param {number} height
 */
export function paintMarks(context, sorted, x, top, height) {
  const width = Math.max(1, Math.floor(x.pixelsPerUnit) - 1);
  let index = lowerBound(sorted, Math.floor(x.start));
  while (index < sorted.length && sorted[index] < x.end) {
    const left = Math.floor(x.clampedPixel(sorted[index]));
    context.fillRect(left, top, Math.min(width, x.right - left), height);
    index = lowerBound(sorted, x.value(left + 1), index + 1);
  }
}

/**
 * @param {Context} context
 * @param {Band[]} bands
 * @param {Scale} x
 */
function paintBandLabels(context, bands, x) {
  ink(context, "muted");
  let free = x.left;
  for (const { start, end, label } of bands) {
    const left = Math.max(x.clampedPixel(start), free) + 4;
    const room = x.clampedPixel(end) - left;
    if (room < 30) continue;
    const text = [label, label.split(" ").at(-1) ?? ""].find(
      (text) => context.measureText(text).width <= room,
    );
    if (!text) continue;
    context.fillText(text, left, BAND_LABELS / 2);
    free = left + context.measureText(text).width + 6;
  }
}

/**
 * Paints a panel's rules and its peak. A rule that would crowd a more important one is left out.
 * @param {Context} context
 * @param {Panel} panel
 * @param {Scale} x
 * @param {Scale} y
 */
function paintAnnotations(context, { rules, peak }, x, y) {
  const isNarrow = x.right - x.left < NARROW;
  const shown = peak && peak.at + 1 > x.start && peak.at < x.end ? peak : null;
  const dot = { x: x.clampedPixel((shown?.at ?? 0) + 0.5), y: y.pixel(shown?.value ?? 0) };
  const peakWidth = context.measureText(shown?.label ?? "").width;
  const peakLeft = dot.x - peakWidth - 6 > x.left ? dot.x - peakWidth - 6 : dot.x + 6;

  /** @type {number[]} */
  const taken = [];
  for (const { value, label, tone } of isNarrow ? rules.slice(0, 2) : rules) {
    const level = Math.round(y.pixel(value));
    if (taken.some((other) => Math.abs(other - level) < TEXT_HEIGHT)) continue;
    taken.push(level);
    ink(context, tone, 0.55);
    context.setLineDash([3, 3]);
    context.beginPath();
    context.moveTo(x.left, level + 0.5);
    context.lineTo(x.right, level + 0.5);
    context.stroke();
    context.setLineDash([]);
    const text = isNarrow ? label.replace(/.* · /, "") : label;
    const left = x.right - context.measureText(text).width - 3;
    const hidesPeak = shown && dot.x + 4 > left && Math.abs(dot.y - 4 - level) < 1.5 * TEXT_HEIGHT;
    paintLabel(context, text, tone, hidesPeak ? x.left + 3 : left, level);
  }
  if (!shown) return;
  paintLabel(context, shown.label, shown.tone, peakLeft, dot.y - 7);
  context.beginPath();
  context.arc(dot.x, dot.y, 3, 0, 2 * Math.PI);
  context.fill();
}

/**
 * @param {Context} context
 * @param {string} text
 * @param {string} tone
 * @param {number} left
 * @param {number} middle
 */
function paintLabel(context, text, tone, left, middle) {
  context.globalAlpha = 0.85;
  context.fillStyle = colour("bg");
  const width = context.measureText(text).width + 6;
  context.fillRect(left - 3, middle - TEXT_HEIGHT / 2, width, TEXT_HEIGHT);
  ink(context, tone);
  context.fillText(text, left, middle + 1);
}

/** @param {Curve} curve */
function maximaOf(curve) {
  const tree = maxima.get(curve) ?? new Maxima(curve.values);
  maxima.set(curve, tree);
  return tree;
}
