/** The tab with a row for each virtual register, which shows where it is over time. */

import { choice, closest, element, plural } from "../draw/dom.js";
import { paintBands } from "../draw/painter.js";
import { CODE_FONT, ink, Surface } from "../draw/surface.js";
import { explainOnHover } from "../draw/tooltip.js";
import { VirtualList } from "../draw/virtual-list.js";
import { attachGestures, instructionAt, plot, timeScale } from "../explorer/axis.js";
import { ARRIVALS, TONES } from "./types.js";

/** @import { Scale } from "../draw/numbers.js" */
/** @import { Context as Canvas } from "../draw/surface.js" */
/** @import { Context } from "./index.js" */
/** @import { Placement } from "./placement.js" */

const ROW_HEIGHT = 20;
const BAR_HEIGHT = 16;
const GLYPH_WIDTH = 8;
const NARROWEST_LABELLED = 32;
const MOST_IN_TOOLTIP = 6;

/** @type {[string, string][]} */
const SCOPES = [
  ["", "Spilled first, then split"],
  ["order", "All, in order"],
  ["spilled", "Only spilled"],
  ["split", "Only split"],
];

export class StayRows {
  /** @type {number[]} The registers that are listed. */
  #rows = [];
  #count = element("span", "muted");

  /**
   * @param {Context} context
   * @param {Placement} placement
   */
  constructor({ diff, store, versions }, placement) {
    this.diff = diff;
    this.store = store;
    this.before = versions[0];
    this.placement = placement;
    this.groups = groupRegisters(placement);
    this.list = new VirtualList("Virtual registers", ROW_HEIGHT, (index) => this.#render(index));
    this.surface = new Surface("Where each virtual register is over time", (canvas) =>
      this.#paint(canvas),
    );
    this.list.onScroll = () => this.surface.invalidate();
    const rows = element("div", "lifetimes", plot(store, this.surface), this.list.element);
    this.element = element("div", "view stay-rows", this.#toolbar(), rows);
    this.#listen();
    store.watch(["options"], () => this.#refresh());
    this.before.watch(["register"], () => this.#followSelection());
    this.#refresh();
  }

  get #selected() {
    return this.placement.registerNamed(this.before.state.register);
  }

  #refresh() {
    const { all, spilled, split, settled } = this.groups;
    const { went = "", named = "" } = this.store.state.options;
    const scopes = new Map([
      ["order", all],
      ["spilled", spilled],
      ["split", split],
    ]);
    const scope = scopes.get(went) ?? [...new Set([...spilled, ...split]), ...settled];
    this.#rows = scope.filter((register) => this.placement.data.name[register].includes(named));
    const total = plural(all.length, "register");
    this.#count.textContent = `${total}: ${spilled.length} spilled, ${split.length} split`;
    this.#followSelection();
  }

  #followSelection() {
    this.list.reset(this.#rows.length);
    const row = this.#rows.indexOf(this.#selected ?? -1);
    if (row >= 0) this.list.reveal(row);
  }

  #toolbar() {
    const { store } = this;
    const filter = element("input", {
      type: "search",
      placeholder: "Name",
      ariaLabel: "Filter registers",
      oninput: () => store.setOption("named", filter.value),
    });
    const menu = choice("Which registers", SCOPES, "", (value) => store.setOption("went", value));
    const show = () => {
      filter.value = store.state.options.named ?? "";
      menu.value = store.state.options.went ?? "";
    };
    show();
    store.watch(["options"], show);
    const places = Object.entries({
      vgpr: "VGPR",
      agpr: "AGPR",
      sgpr: "SGPR",
      stack: "spilled",
      other: "nowhere",
    });
    const marks = Object.values(ARRIVALS).filter(({ glyph }) => glyph !== "");
    const legend = element(
      "span",
      "legend",
      ...places.map(([tone, text]) =>
        element("span", {}, element("i", `swatch ${tone}`), ` ${text}`),
      ),
      ...marks.map(({ glyph, noun }) => element("span", {}, `${glyph} ${noun}`)),
    );
    return element("div", "toolbar", filter, menu, this.#count, element("span", "spacer"), legend);
  }

  #listen() {
    const { store, list, surface, placement } = this;
    /** @param {MouseEvent} event */
    const registerAt = (event) => this.#rows[list.rowAt(event) ?? -1];
    /** @param {number | undefined} register */
    const select = (register) =>
      register !== undefined && this.before.set({ register: placement.data.name[register] });
    attachGestures(list.element, store, surface, {
      scrolls: true,
      onClick(event) {
        store.select(instructionAt(store, surface, event));
        select(registerAt(event));
      },
    });
    explainOnHover(list.element, (event) => {
      const register = registerAt(event);
      if (register === undefined || surface.locate(event).x < 0) return null;
      return this.#describe(register, instructionAt(store, surface, event));
    });
    list.element.addEventListener("click", (event) => {
      if (closest(event, ".lifetime-label")) select(registerAt(event));
    });
    list.element.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      select(this.#rows[this.#rows.indexOf(this.#selected ?? -1) + step]);
      event.preventDefault();
    });
  }

  /**
   * @param {number} register
   * @param {number} row
   */
  #describe(register, row) {
    const { placement } = this;
    const model = this.diff.models[1];
    const here = placement.staysOf(register).filter((stay) => placement.touches(stay, row));
    const lines = here.slice(0, MOST_IN_TOOLTIP).map((stay) => {
      const reason = placement.reasonOf(stay);
      const why = reason ? ` · ${reason.label} at line ${model.lineOf(reason.row)}` : "";
      return placement.describe(register, stay) + why;
    });
    return [
      element("b", {}, `${placement.data.name[register]} at line ${model.lineOf(row)}`),
      ...lines,
      here.length === 0 && "not live",
      here.length > lines.length && `and ${here.length - lines.length} more`,
    ];
  }

  /** @param {number} index */
  #render(index) {
    const { placement } = this;
    const register = this.#rows[index];
    const { name } = placement.data;
    const host = placement.guest(register)?.host;
    const where =
      host === undefined
        ? (placement.home(register) ?? fate(placement, register))
        : `in ${name[host]}`;
    const tone = this.diff.models[0].toneOf(name[register]) ?? "";
    return element(
      "div",
      { className: "row", ariaCurrent: register === this.#selected ? "true" : null },
      element(
        "span",
        "lifetime-label",
        element("code", tone, name[register]),
        element("span", "where", where),
      ),
    );
  }

  /** @param {Canvas} canvas */
  #paint(canvas) {
    const { list, surface } = this;
    const x = timeScale(this.store, surface);
    paintBands(canvas, this.diff.data.chart.bands, x, surface.height);
    canvas.font = CODE_FONT;
    for (let index = list.first; index < list.last; index++) {
      const top = list.offsetOf(index);
      if (this.#rows[index] === this.#selected) {
        ink(canvas, "selection");
        canvas.fillRect(0, top, surface.width, ROW_HEIGHT);
      }
      paintStays(canvas, this.placement, this.#rows[index], x, top + (ROW_HEIGHT - BAR_HEIGHT) / 2);
    }
  }
}

/**
 * The lanes of a register share the height of its bar, the lowest at the top.
 * @param {Canvas} canvas
 * @param {Placement} placement
 * @param {number} register
 * @param {Scale} x
 * @param {number} top
 */
function paintStays(canvas, placement, register, x, top) {
  const { lane, count, place, arrival } = placement.stays;
  const width = placement.data.width[register];
  const [first, last] = placement.spanOf(register);
  const paintedTo = new Int32Array(width).fill(-1);
  /** @type {[text: string, left: number][]} */
  const labels = [];
  let free = 0;
  for (let stay = first; stay < last && placement.start[stay] < x.end; stay++) {
    if (placement.end[stay] <= x.start) continue;
    const left = Math.round(x.clampedPixel(placement.start[stay]));
    const right = Math.max(Math.round(x.clampedPixel(placement.end[stay])), left + 1);
    if (right <= paintedTo[lane[stay]]) continue;
    paintedTo[lane[stay]] = right;
    const tone = TONES[place[stay]];
    const [upper, lower] = [lane[stay], lane[stay] + count[stay]].map(
      (edge) => (edge * BAR_HEIGHT) / width,
    );
    ink(canvas, tone, tone === "other" ? 0.2 : 0.45);
    canvas.fillRect(left, top + upper, right - left, lower - upper);

    const { glyph } = ARRIVALS[arrival[stay]];
    if (glyph !== "" && placement.start[stay] >= x.start && left - GLYPH_WIDTH / 2 >= free) {
      labels.push([glyph, left - 3]);
      free = left + GLYPH_WIDTH / 2;
    }
    if (lane[stay] > 0 || right - left < NARROWEST_LABELLED) continue;
    const middle = x.value((left + right) / 2);
    const isThere = (/** @type {number} */ other) => placement.touches(other, middle);
    const text = placement.jointName(
      count[stay] === width ? [stay] : placement.staysOf(register).filter(isThere),
    );
    const room = right - left - 2 * GLYPH_WIDTH - canvas.measureText(text ?? "").width;
    if (text !== null && room > 0) labels.push([text, left + GLYPH_WIDTH + room / 2]);
  }
  ink(canvas, "text");
  for (const [text, left] of labels) canvas.fillText(text, left, top + BAR_HEIGHT / 2 + 1);
}

/** @param {Placement} placement */
function groupRegisters(placement) {
  /** @type {Record<"all" | "spilled" | "split" | "settled", number[]>} */
  const groups = { all: [], spilled: [], split: [], settled: [] };
  for (const register of placement.data.name.keys()) {
    const [first, last] = placement.spanOf(register);
    if (first === last && !placement.guest(register)) continue;
    const { isSpilled, isSplit } = history(placement, register);
    groups.all.push(register);
    if (isSpilled) groups.spilled.push(register);
    if (isSplit) groups.split.push(register);
    if (!isSpilled && !isSplit) groups.settled.push(register);
  }
  return groups;
}

/**
 * @param {Placement} placement
 * @param {number} register
 */
function history(placement, register) {
  const { place, arrival } = placement.stays;
  const own = placement.staysOf(register);
  return {
    isSpilled: own.some((stay) => TONES[place[stay]] === "stack"),
    isSplit: own.some((stay) => arrival[stay] === "split"),
    isRemade: own.some((stay) => TONES[place[stay]] === "other"),
  };
}

/**
 * A word for a register that has no one home.
 * @param {Placement} placement
 * @param {number} register
 */
function fate(placement, register) {
  const { isSpilled, isSplit, isRemade } = history(placement, register);
  if (isSpilled) return "spilled";
  if (isSplit) return "split";
  return isRemade ? "made again" : "several";
}
