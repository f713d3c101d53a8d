/** The Register file tab: a map of which physical registers hold a value, over time. */

import { choice, element, fill, plural } from "../../draw/dom.js";
import { paintBands } from "../../draw/painter.js";
import { colour, ink, Surface } from "../../draw/surface.js";
import { explainOnHover } from "../../draw/tooltip.js";
import { attachGestures, plot, timeScale } from "../axis.js";
import { neededValues } from "../live.js";
import { describeRegisterAt, FILE_LABELS, instructionNear } from "../register-card.js";
import { Access } from "../types.js";

/** @import { Scale } from "../../draw/numbers.js" */
/** @import { Context } from "../../draw/surface.js" */
/** @import { Model } from "../model.js" */
/** @import { File } from "../types.js" */
/** @import { Page, View } from "./index.js" */

/**
 * @typedef {object} Bank One file's stretch of the map.
 * @property {File} file
 * @property {(number | undefined)[]} rows the register with each number, if the code has it
 */

const BANK_GAP = 12;
const TALLEST_ROW = 16;
const OPACITY = { live: 90, accumulator: 175, written: 255 };

/** @type {View} */
export const registerFileView = {
  id: "registers",
  label: "Register file",
  // Before allocation, the few physical registers are only arguments on their way in.
  applies: (model) =>
    findBanks(model).length > 0 && !model.registers.shapes.some(({ kind }) => kind === "virtual"),
  create: (page) => new RegisterMap(page).element,
};

class RegisterMap {
  #labels = element("div", "map-labels");
  #scratch = new OffscreenCanvas(1, 1);

  /** @param {Page} page */
  constructor({ model, store }) {
    this.model = model;
    this.store = store;
    this.banks = findBanks(model);
    this.surface = new Surface("The register file over time", (context) => this.#paint(context));
    const picture = plot(store, this.surface);
    this.map = element("div", "map", this.#labels, picture);
    this.element = element(
      "div",
      "view",
      this.#toolbar(),
      element("div", { className: "map-frame", tabIndex: 0 }, this.map),
    );

    attachGestures(picture, store, this.surface, {
      scrolls: true,
      onClick: (event) => this.#select(event),
    });
    explainOnHover(picture, (event) => {
      const register = this.#registerAt(event);
      if (register === undefined) return null;
      const at = instructionNear(model, store, this.surface, register, event);
      return describeRegisterAt(model, register, at);
    });
    store.watch(["register", "options"], () => this.surface.invalidate());
    store.watch(["options"], () => this.#label());
    new ResizeObserver(() => this.#label()).observe(picture);
  }

  #toolbar() {
    const { store } = this;
    /** @type {[string, string][]} */
    const files = this.banks.map(({ file }) => [file, FILE_LABELS[file]]);
    const menu = choice("Register file", [["", "All files"], ...files], "", (file) =>
      store.setOption("file", file),
    );
    const show = () => {
      menu.value = store.state.options.file ?? "";
    };
    show();
    store.watch(["options"], show);
    const keys = [
      ["free", "free"],
      ["holding", "holds a value"],
      ["accumulator", "holds an accumulator"],
      ["written", "written"],
    ].map(([shade, text]) => element("span", {}, element("i", `swatch vgpr ${shade}`), ` ${text}`));
    const hint = element("span", "muted", "One row for each 32-bit register.");
    const legend = element("span", "legend", ...keys);
    return element("div", "toolbar", menu, hint, element("span", "spacer"), legend);
  }

  /** Where each bank that is shown goes. */
  #arrange() {
    const chosen = this.banks.filter(({ file }) => file === this.store.state.options.file);
    const banks = chosen.length > 0 ? chosen : this.banks;
    const count = banks.reduce((sum, bank) => sum + bank.rows.length, 0);
    const gaps = BANK_GAP * (banks.length + 1);
    const rowHeight = Math.min(Math.max((this.surface.height - gaps) / count, 1), TALLEST_ROW);
    let bottom = 0;
    const placed = banks.map((bank) => {
      const top = Math.round(bottom + BANK_GAP);
      bottom = top + bank.rows.length * rowHeight;
      return { ...bank, top };
    });
    return { placed, rowHeight, least: count + gaps };
  }

  #label() {
    const { placed, rowHeight, least } = this.#arrange();
    this.map.style.minHeight = `${least}px`;
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(14 / rowHeight)));
    /**
     * @param {string} className
     * @param {string} text
     * @param {number} top
     */
    const label = (className, text, top) => {
      const node = element("span", className, text);
      node.style.top = `${top}px`;
      return node;
    };
    const labels = placed.flatMap(({ file, rows, top }) => {
      const unit = file === "stack" ? "stack slot" : FILE_LABELS[file];
      const ticks = rows.flatMap((register, row) => {
        if (row % step !== 0 || (row > 0 && row + step / 2 > rows.length)) return [];
        const name = file === "stack" ? this.model.registers.name[register ?? 0] : file[0] + row;
        return label("tick", name, top + (row + 0.5) * rowHeight);
      });
      return [label(`bank ${file}`, plural(rows.length, unit), top + rowHeight / 2), ...ticks];
    });
    fill(this.#labels, ...labels);
  }

  /** @param {MouseEvent} event */
  #registerAt(event) {
    const { y } = this.surface.locate(event);
    const { placed, rowHeight } = this.#arrange();
    const bank = placed.findLast(({ top }) => top <= y);
    return bank?.rows[Math.floor((y - bank.top) / rowHeight)];
  }

  /**
   * Selects the whole tuple that the register under the pointer is part of there.
   * @param {MouseEvent} event
   */
  #select(event) {
    const { model, store } = this;
    const register = this.#registerAt(event);
    if (register === undefined) return;
    const at = instructionNear(model, store, this.surface, register, event);
    const value = neededValues(model, at).find(({ registers }) => registers.includes(register));
    store.select(at, { register: model.nameOf(value?.registers ?? [register]) });
  }

  /** @param {Context} context */
  #paint(context) {
    const { model, surface } = this;
    const x = timeScale(this.store, surface);
    const width = Math.ceil(surface.width);
    const selected = model.resolve(this.store.state.register);
    const { placed, rowHeight } = this.#arrange();
    paintBands(context, model.data.chart.bands, x, surface.height);
    context.imageSmoothingEnabled = false;
    for (const { file, rows, top } of placed) {
      // A pixel for each register and column costs the same however long the function is.
      const image = new ImageData(width, rows.length);
      const pixels = new Uint32Array(image.data.buffer);
      const opacity = new Float32Array(width + 1);
      rows.forEach((register, row) => {
        if (register === undefined) return;
        shadeRow(model, register, x, opacity.fill(0));
        const rgb = packColour(selected.includes(register) ? "accent" : file);
        for (let column = 0; column < width; column++) {
          pixels[row * width + column] = rgb | (Math.min(opacity[column], 255) << 24);
        }
      });
      Object.assign(this.#scratch, { width, height: rows.length });
      this.#scratch.getContext("2d")?.putImageData(image, 0, 0);
      const height = rows.length * rowHeight;
      ink(context, "border");
      context.strokeRect(-1, top - 0.5, width + 2, Math.round(height) + 1);
      context.drawImage(this.#scratch, 0, top, width, height);
    }
  }
}

/**
 * Adds to each column the opacity that shows how much of it a register is live for.
 * @param {Model} model
 * @param {number} register
 * @param {Scale} x
 * @param {Float32Array} opacity
 */
function shadeRow(model, register, x, opacity) {
  const { segments, holdings, accesses } = model.registers;
  /**
   * @param {{start: number[], end: number[]}} ranges
   * @param {[number, number]} indices
   * @param {number} strength
   */
  const shade = ({ start, end }, [first, last], strength) => {
    for (let index = first; index < last; index++) {
      const left = x.clampedPixel(start[index] / 2);
      const right = x.clampedPixel(end[index] / 2);
      for (let column = Math.floor(left); column < right; column++) {
        opacity[column] += strength * (Math.min(right, column + 1) - Math.max(left, column));
      }
    }
  };
  shade(segments, model.segmentsOf(register, 2 * x.start, 2 * x.end), OPACITY.live);
  const held = model.holdingsOf(register, 2 * x.start, 2 * x.end);
  shade(holdings, held, OPACITY.accumulator - OPACITY.live);
  // Further out, the writes would cover everything else.
  if (x.pixelsPerUnit < 0.2) return;
  const [low, high] = model.accessesOf(register, Math.floor(x.start), Math.ceil(x.end));
  for (let index = low; index < high; index++) {
    if (!(accesses.flags[index] & Access.DEF)) continue;
    const left = Math.floor(x.clampedPixel(accesses.instruction[index] + 0.5));
    opacity.fill(OPACITY.written, left, left + (x.pixelsPerUnit > 4 ? 2 : 1));
  }
}

/**
 * A colour as the low three bytes of a pixel.
 * @param {string} token
 */
function packColour(token) {
  const [red, green, blue] = (colour(token).match(/\d+/g) ?? []).map(Number);
  return red | (green << 8) | (blue << 16);
}

/**
 * @param {Model} model
 * @returns {Bank[]}
 */
function findBanks(model) {
  /** @type {Record<string, Bank["rows"]>} */
  const rows = { vgpr: [], agpr: [], sgpr: [], stack: [] };
  model.registers.name.forEach((name, register) => {
    const { kind, file } = model.shapeOf(register);
    if (kind === "stack") rows.stack.push(register);
    else if (name.startsWith(`$${file}`)) rows[file][model.numberOf(register)] = register;
  });
  if (rows.vgpr.length + rows.agpr.length + rows.sgpr.length === 0) return [];
  return Object.entries(rows)
    .filter(([, rows]) => rows.length > 0)
    .map(([file, rows]) => ({ file: /** @type {File} */ (file), rows: Array.from(rows) }));
}
