/** The time axis that the timeline, the lifetimes and the register file share. */

import { element } from "../draw/dom.js";
import { clamp, Scale } from "../draw/numbers.js";

/** @import { Span } from "../draw/numbers.js" */
/** @import { Surface } from "../draw/surface.js" */
/** @import { Store } from "./state.js" */

const DRAG_THRESHOLD = 4;

/**
 * @param {Store} store
 * @param {Surface} surface
 */
export function timeScale(store, surface) {
  return new Scale(store.visible, [0, surface.width]);
}

/**
 * The instruction under the pointer.
 * @param {Store} store
 * @param {Surface} surface
 * @param {MouseEvent} event
 */
export function instructionAt(store, surface, event) {
  const position = timeScale(store, surface).value(surface.locate(event).x);
  return clamp(Math.floor(position), 0, store.length - 1);
}

/**
 * Lays a box over the instructions `span` of those `shown`.
 * @param {HTMLElement} box
 * @param {Span | null} span
 * @param {Span} shown
 */
export function cover(box, span, shown) {
  box.hidden = span === null || span[1] <= shown[0] || span[0] >= shown[1];
  if (span === null) return;
  const percent = new Scale(shown, [0, 100]);
  const left = percent.clampedPixel(span[0]);
  box.style.left = `${left}%`;
  box.style.width = `${percent.clampedPixel(span[1]) - left}%`;
}

/**
 * A picture along the time axis, with the selection laid over it. Being separate elements, the
 * cursor and the range move without a repaint.
 * @param {Store} store
 * @param {Surface} surface
 */
export function plot(store, surface) {
  const range = element("div", "plot-range");
  const cursor = element("div", "plot-cursor");
  const place = () => {
    const { at } = store.state;
    cover(range, store.state.range, store.visible);
    cover(cursor, at === null ? null : [at, at + 1], store.visible);
  };
  place();
  store.watch(["at", "range", "zoom"], place);
  store.watch(["zoom"], () => surface.invalidate());
  return element("div", "plot", surface.canvas, range, cursor);
}

/**
 * Lets the pointer zoom, pan and select on a picture along the time axis.
 * @param {HTMLElement} target
 * @param {Store} store
 * @param {Surface} surface
 * @param {object} behaviour
 * @param {boolean} behaviour.scrolls whether the plain wheel is left to scroll the target
 * @param {(event: PointerEvent) => void} behaviour.onClick
 */
export function attachGestures(target, store, surface, { scrolls, onClick }) {
  target.addEventListener(
    "wheel",
    (event) => {
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        store.panBy(((event.deltaX || event.deltaY) * unit) / surface.width);
      } else if (event.ctrlKey || event.metaKey || !scrolls) {
        // A trackpad's pinch comes as a wheel with Ctrl and small steps.
        const step = clamp(event.deltaY * unit * (event.ctrlKey ? 4 : 1), -150, 150);
        store.zoomBy(2 ** (step / 300), timeScale(store, surface).value(surface.locate(event).x));
      } else {
        return;
      }
      event.preventDefault();
    },
    { passive: false },
  );

  /** @type {{x: number, instruction: number, dragged: boolean} | null} */
  let press = null;
  target.addEventListener("pointerdown", (event) => {
    const { x } = surface.locate(event);
    if (event.button !== 0 || store.length === 0 || x < 0 || x > surface.width) return;
    press = { x, instruction: instructionAt(store, surface, event), dragged: false };
    target.setPointerCapture(event.pointerId);
  });
  target.addEventListener("pointermove", (event) => {
    if (!press) return;
    press.dragged ||= Math.abs(surface.locate(event).x - press.x) > DRAG_THRESHOLD;
    if (!press.dragged) return;
    const other = instructionAt(store, surface, event);
    store.set({
      range: [Math.min(press.instruction, other), Math.max(press.instruction, other) + 1],
    });
  });
  target.addEventListener("pointerup", (event) => {
    if (press && !press.dragged) onClick(event);
  });
  target.addEventListener("lostpointercapture", () => {
    press = null;
  });
}
