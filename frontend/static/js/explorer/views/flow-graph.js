/** Paints the control-flow graph, with each block as dark as its pressure is high. */

import { element, plural } from "../../draw/dom.js";
import { clamp } from "../../draw/numbers.js";
import { largest } from "../../draw/painter.js";
import { colour, ink, LABEL_FONT, Surface } from "../../draw/surface.js";
import { explainOnHover } from "../../draw/tooltip.js";

/** @import { Context } from "../../draw/surface.js" */
/** @import { Graph } from "../types.js" */
/** @import { Page } from "./index.js" */

const SMALLEST_SCALE = 0.1;
const SMALLEST_WITH_TEXT = 0.55;

export class FlowGraph {
  #scale = 1;
  #extent = element("div");
  #scroller = element("div", { className: "graph-scroller", tabIndex: 0 }, this.#extent);

  /** @param {Page} page */
  constructor({ model, store }) {
    this.model = model;
    this.store = store;
    this.graph = model.data.graph;
    /** Each block's peak. */
    this.heat = this.graph.corners.map((_, block) =>
      largest(model.leading, ...model.instructionsOf(block)),
    );
    this.hottest = Math.max(largest(model.leading, 0, model.length), 1);
    this.tone = model.data.pressure[0].file;
    this.surface = new Surface("Control-flow graph", (context) => this.#paint(context));
    this.element = element(
      "div",
      "graph",
      this.#toolbar(),
      element("div", "graph-frame", this.surface.canvas, this.#scroller),
    );
    this.#listen();
    this.#zoomBy(1);
    store.watch(["at"], () => this.#reveal());
    new ResizeObserver(() => this.#reveal()).observe(this.#scroller);
  }

  #toolbar() {
    /**
     * @param {string} label
     * @param {string} title
     * @param {number} factor
     */
    const zoom = (label, title, factor) => {
      const onclick = () => this.#zoomBy(factor);
      return element("button", { className: "quiet", title, ariaLabel: title, onclick }, label);
    };
    const ramp = element("i", `ramp ${this.tone}`);
    return element(
      "div",
      "toolbar",
      zoom("−", "Shrink the graph", 1 / 1.5),
      zoom("+", "Enlarge the graph", 1.5),
      element("span", "spacer"),
      element("span", "legend", `Peak ${this.model.leading.label}: 0`, ramp, `${this.hottest}`),
      element("span", "legend", "↻ loop depth"),
    );
  }

  #listen() {
    const { model, store } = this;
    const scroller = this.#scroller;
    scroller.addEventListener("scroll", () => this.surface.invalidate(), { passive: true });
    scroller.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.#zoomBy(2 ** clamp(-event.deltaY / 100, -0.4, 0.4));
    });
    scroller.addEventListener("click", (event) => {
      const block = this.#blockAt(event);
      if (block < 0) return;
      const [start, end] = model.instructionsOf(block);
      const { values } = model.leading;
      store.select(start < end ? values.indexOf(this.heat[block], start) : start);
    });
    scroller.addEventListener("dblclick", (event) => {
      if (this.#blockAt(event) >= 0) store.set({ view: "pressure" });
    });
    explainOnHover(scroller, (event) => {
      const block = this.#blockAt(event);
      if (block < 0) return null;
      const { name, label, loop } = model.data.blocks;
      const [start, end] = model.instructionsOf(block);
      const peak = start < end ? `, ${model.leading.label} up to ${this.heat[block]}` : "";
      return [
        element("code", {}, `${name[block]} ${label[block]}`),
        plural(end - start, "instruction") + peak,
        loop[block] >= 0 && `In the ${model.loopName(loop[block])}`,
        element("span", "muted", "Click to select its peak, twice to see its code."),
      ];
    });
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    const scroller = this.#scroller;
    const middle = (scroller.scrollTop + scroller.clientHeight / 2) / this.#scale;
    this.#scale = clamp(this.#scale * factor, SMALLEST_SCALE, 1.5);
    const [width, height] = this.graph.size.map((length) => `${length * this.#scale}px`);
    Object.assign(this.#extent.style, { width, height });
    scroller.scrollTop = middle * this.#scale - scroller.clientHeight / 2;
    this.surface.invalidate();
  }

  /** Where the graph's corner is on the canvas. A narrow graph is centred. */
  get #origin() {
    const { scrollLeft, scrollTop, clientWidth } = this.#scroller;
    const margin = Math.max(0, (clientWidth - this.graph.size[0] * this.#scale) / 2);
    return [Math.round(margin - scrollLeft), -scrollTop];
  }

  get #selectedBlock() {
    const { at } = this.store.state;
    return at === null ? -1 : this.model.blockOf(at);
  }

  #reveal() {
    this.surface.invalidate();
    const corner = this.graph.corners[this.#selectedBlock];
    if (!corner) return;
    const scroller = this.#scroller;
    const [x, y] = corner.map((edge, axis) => (edge + this.graph.node[axis] / 2) * this.#scale);
    const [left, top] = [x - scroller.scrollLeft, y - scroller.scrollTop];
    if (left < 0 || left > scroller.clientWidth) scroller.scrollLeft = x - scroller.clientWidth / 2;
    if (top < 0 || top > scroller.clientHeight) scroller.scrollTop = y - scroller.clientHeight / 2;
  }

  /** @param {MouseEvent} event */
  #blockAt(event) {
    const pointer = this.surface.locate(event);
    const [x, y] = [pointer.x, pointer.y].map(
      (at, axis) => (at - this.#origin[axis]) / this.#scale,
    );
    const [width, height] = this.graph.node;
    return this.graph.corners.findIndex(
      ([left, top]) => x >= left && x < left + width && y >= top && y < top + height,
    );
  }

  /** @param {Context} context */
  #paint(context) {
    const { graph } = this;
    const [left, top] = this.#origin;
    const [from, to] = [-top / this.#scale, (this.surface.height - top) / this.#scale];
    const selected = this.#selectedBlock;
    context.translate(left, top);
    context.scale(this.#scale, this.#scale);
    for (const edge of graph.edges) {
      const [source, target] = [graph.corners[edge.from][1], graph.corners[edge.to][1]];
      const reach = 2 * graph.node[1];
      if (Math.max(source, target) + reach < from || Math.min(source, target) - reach > to)
        continue;
      const touched = edge.from === selected || edge.to === selected;
      ink(context, touched ? "accent" : edge.back ? "text" : "faint");
      paintEdge(context, edge);
    }
    graph.corners.forEach(([, y], block) => {
      if (y + graph.node[1] >= from && y <= to)
        this.#paintBlock(context, block, block === selected);
    });
  }

  /**
   * @param {Context} context
   * @param {number} block
   * @param {boolean} selected
   */
  #paintBlock(context, block, selected) {
    const { graph, model } = this;
    const [x, y] = graph.corners[block];
    const [width, height] = graph.node;
    context.beginPath();
    context.roundRect(x + 0.5, y + 0.5, width, height, 5);
    // Squared, so that the blocks near the peak stand apart from the merely busy.
    ink(context, this.tone, 0.04 + 0.5 * (this.heat[block] / this.hottest) ** 2);
    context.fill();
    ink(context, selected ? "accent" : "border-strong");
    context.lineWidth = selected ? 2.5 : 1;
    context.stroke();
    if (this.#scale < SMALLEST_WITH_TEXT) return;

    const { name, loop } = model.data.blocks;
    const [start, end] = model.instructionsOf(block);
    const depth = model.data.loops[loop[block]]?.depth;
    context.fillStyle = colour("text");
    context.textAlign = "left";
    context.font = LABEL_FONT;
    context.fillText(plural(end - start, "instruction"), x + 8, y + height * 0.72);
    context.textAlign = "right";
    if (depth) context.fillText(`↻${depth}`, x + width - 8, y + height * 0.72);
    context.font = `600 ${LABEL_FONT}`;
    if (start < end) context.fillText(`${this.heat[block]}`, x + width - 8, y + height * 0.33);
    context.textAlign = "left";
    context.fillText(name[block], x + 8, y + height * 0.33);
  }
}

/**
 * @param {Context} context
 * @param {Graph["edges"][number]} edge
 */
function paintEdge(context, { points, back }) {
  const [x, y] = points[points.length - 1];
  context.lineWidth = back ? 1.75 : 1;
  context.beginPath();
  context.moveTo(...points[0]);
  for (let index = 1; index + 1 < points.length; index++) {
    context.arcTo(...points[index], ...points[index + 1], 4);
  }
  context.lineTo(x, y);
  context.stroke();
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(x - 3.5, y - 6);
  context.lineTo(x + 3.5, y - 6);
  context.fill();
}
