/** A canvas that stays sharp, follows the theme and repaints at most once a frame. */

import { element } from "./dom.js";

/** @typedef {CanvasRenderingContext2D} Context */

const darkTheme = matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<string, string>} */
const colours = new Map();
darkTheme.addEventListener("change", () => colours.clear());

export const LABEL_FONT = '11px system-ui, "Liberation Sans", sans-serif';
export const CODE_FONT = '10px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';

/**
 * The value of a design token in the present theme, as "rgb(r, g, b)".
 * @param {string} token such as "vgpr" or "muted"
 */
export function colour(token) {
  let value = colours.get(token);
  if (value === undefined) {
    // Only a real property resolves light-dark().
    const probe = document.body.appendChild(element("i"));
    probe.style.color = `var(--${token})`;
    value = getComputedStyle(probe).color;
    probe.remove();
    colours.set(token, value);
  }
  return value;
}

/**
 * Sets the colour of both fills and strokes.
 * @param {Context} context
 * @param {string} token
 */
export function ink(context, token, alpha = 1) {
  context.fillStyle = context.strokeStyle = colour(token);
  context.globalAlpha = alpha;
}

export class Surface {
  #paint;
  #pending = false;
  width = 0;
  height = 0;

  /**
   * @param {string} label what the picture shows, for screen readers
   * @param {(context: Context, width: number, height: number) => void} paint
   */
  constructor(label, paint) {
    this.#paint = paint;
    this.canvas = element("canvas", { role: "img", ariaLabel: label });
    this.context = /** @type {Context} */ (this.canvas.getContext("2d"));
    darkTheme.addEventListener("change", () => this.invalidate());
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      this.canvas.width = Math.round(this.width * devicePixelRatio);
      this.canvas.height = Math.round(this.height * devicePixelRatio);
      this.#repaint();
    }).observe(this.canvas);
  }

  invalidate() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      this.#repaint();
    });
  }

  /**
   * Where a pointer is, in the coordinates that painting uses.
   * @param {MouseEvent} event
   */
  locate(event) {
    const box = this.canvas.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  #repaint() {
    const { context, canvas, width, height } = this;
    if (width === 0 || height === 0) return;
    context.reset();
    context.scale(canvas.width / width, canvas.height / height);
    context.font = LABEL_FONT;
    context.textBaseline = "middle";
    this.#paint(context, width, height);
  }
}
