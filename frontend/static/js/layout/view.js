/**
 * The matrices of one instruction, each drawn twice and all linked. It needs /static/css/layout.css.
 * The layouts page and the explorer both mount it.
 */

import { request } from "../api.js";
import { choice, element, fill, plural } from "../draw/dom.js";
import { CODE_FONT, ink, Surface } from "../draw/surface.js";
import { matrixGrid, registerGrid } from "./grids.js";
import { describe, related } from "./model.js";

/** @import { Context } from "../draw/surface.js" */
/** @import { Grid } from "./grids.js" */
/** @import { Cell, Layout, MatrixName, Operands, Report } from "./model.js" */

/**
 * What the host keeps in its URL. `element` is like "D.0.3.5": matrix, block, row and column.
 * @typedef {{colour?: string | null, element?: string | null}} LayoutState
 */

const HINT = "Point at an element to see where it is. Click it, or use the arrow keys, to keep it.";
/** @type {Record<string, [rows: number, columns: number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class LayoutView {
  node = element("div", "layout-view");
  #answer = element("div", { className: "layout-answer", role: "status" });
  /** @type {Surface[]} */
  #surfaces = [];
  /** @type {Report | null} */
  #report = null;
  /** @type {Operands} */
  #operands = {};
  /** @type {Cell | null} */
  #pointed = null;
  #requests = 0;
  #address = "";
  #downloads = element("span", "downloads");
  #state;
  #onChange;

  /**
   * @param {LayoutState} state
   * @param {(state: LayoutState) => void} onChange
   */
  constructor(state, onChange) {
    this.#state = state;
    this.#onChange = onChange;
  }

  /**
   * Fetches and shows an instruction. Gives null if that failed, or if a later call overtook it.
   * @param {string} opcode
   * @param {Record<string, string | number>} query `mcpu`, and any of `wave` and the modifiers
   * @param {Operands} [operands] the instruction's own registers
   * @returns {Promise<Report | null>}
   */
  async show(opcode, query, operands = {}) {
    const turn = ++this.#requests;
    const search = new URLSearchParams(
      Object.entries(query).map(([key, value]) => [key, `${value}`]),
    );
    const address = `/api/v1/layouts/${encodeURIComponent(opcode)}?${search}`;
    const outcome = await request(address).catch((error) => error);
    if (turn !== this.#requests) return null;
    if (outcome instanceof Error) {
      fill(this.node, element("p", { className: "notice error", role: "alert" }, outcome.message));
      return null;
    }
    this.#report = outcome;
    this.#address = address;
    this.#operands = operands;
    this.#build(outcome);
    return outcome;
  }

  /** @param {Report} report */
  #build(report) {
    const cycles = report.cycles === null ? "" : `, in ${report.cycles} cycles`;
    /** @type {[string, string][]} */
    const colours = [
      ["lane", "Colour by lane"],
      ["register", "Colour by register"],
    ];
    this.#surfaces = [];
    fill(
      this.node,
      element(
        "header",
        {},
        element("h2", {}, `${report.mnemonic} computes ${report.description}${cycles}.`),
        choice("Colour", colours, this.#state.colour ?? "lane", (colour) =>
          this.#change({ colour }),
        ),
        this.#downloads,
      ),
      ...report.problems.map((problem) => element("p", "notice warning", problem)),
      this.#answer,
      element(
        "div",
        "layout-cards",
        ...report.matrices.map((layout) => this.#card(report, layout)),
      ),
      element(
        "p",
        "muted",
        !this.#operands.D && "r0 is each operand's first register. ",
        report.basis,
      ),
    );
    this.#offerDownloads();
    this.#refresh();
  }

  #offerDownloads() {
    const colour = this.#state.colour === "register" ? "register" : "lane";
    const links = ["png", "svg"].map((format) => {
      const href = `${this.#address}&colour=${colour}&format=${format}`;
      const download = `${this.#report?.mnemonic}.${format}`;
      return element("a", { href, download, title: "Save as a picture" }, format.toUpperCase());
    });
    fill(this.#downloads, ...links);
  }

  /**
   * @param {Report} report
   * @param {Layout} layout
   */
  #card(report, layout) {
    const { matrix, blocks, rows, columns, registers } = layout;
    const operand = this.#operands[matrix];
    const shape = `${blocks > 1 ? `${blocks} blocks of ` : ""}${rows}×${columns}`;
    const home = operand === null ? "a constant here" : `in ${plural(registers, "register")}`;
    const byRow = this.#figure(layout, "by row and column", (width, height) =>
      matrixGrid(layout, width, height),
    );
    const byLane = this.#figure(layout, "by register and lane", (width, height) =>
      registerGrid(layout, report.wave, operand, width, height),
    );
    return element(
      "section",
      { ariaLabel: `Matrix ${matrix}` },
      element(
        "h3",
        {},
        matrix,
        element("span", "muted", ` ${shape} ${layout.element ?? "sparsity indices"}, ${home}.`),
        ...layout.notes.map((note) => element("span", "muted", ` ${note}`)),
      ),
      element("div", columns > 2 * rows ? "layout-pair stacked" : "layout-pair", byRow, byLane),
    );
  }

  /**
   * @param {Layout} layout
   * @param {string} caption
   * @param {(width: number, height: number) => Grid} makeGrid
   */
  #figure(layout, caption, makeGrid) {
    const surface = new Surface(`${layout.matrix} ${caption}`, (context, width, height) =>
      this.#paint(context, layout, makeGrid(width, height)),
    );
    /** @param {MouseEvent} event */
    const cellAt = (event) => {
      const { x, y } = surface.locate(event);
      const grid = makeGrid(surface.width, surface.height);
      const found = layout.placements.find((placement) => {
        const box = grid.box(placement);
        return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
      });
      return found ? { ...found, matrix: layout.matrix } : null;
    };
    const { canvas } = surface;
    canvas.tabIndex = 0;
    canvas.onpointermove = (event) => this.#point(cellAt(event));
    canvas.onpointerleave = () => this.#point(null);
    canvas.onclick = (event) => this.#keep(cellAt(event));
    canvas.onkeydown = (event) => this.#onKey(event, layout);
    this.#surfaces.push(surface);
    return element(
      "figure",
      {},
      element("figcaption", "muted", caption),
      element("div", {}, canvas),
    );
  }

  /**
   * @param {Context} context
   * @param {Layout} layout
   * @param {Grid} grid
   */
  #paint(context, layout, grid) {
    const cell = this.#current();
    const marked = cell ? related(layout, cell) : [];
    const byLane = this.#state.colour !== "register";
    const count = byLane ? (this.#report?.wave ?? 64) : layout.registers;
    context.globalAlpha = marked.length > 0 ? 0.45 : 1;
    const painted = new Set();
    for (const placement of layout.placements) {
      const { x, y, width, height } = grid.box(placement);
      // Where several share a box, only the first is painted, so that dimming stays even.
      if (painted.has(`${x} ${y}`)) continue;
      painted.add(`${x} ${y}`);
      context.fillStyle = shade(byLane ? placement.lane : placement.register, count);
      context.fillRect(x, y, width - (width >= 4 ? 1 : 0), height - (height >= 4 ? 1 : 0));
    }
    ink(context, "text");
    for (const placement of marked) {
      const { x, y, width, height } = grid.box(placement);
      context.fillRect(x, y, Math.max(width - 1, 2), Math.max(height - 1, 2));
    }
    ink(context, "muted");
    context.font = CODE_FONT;
    for (const { text, x, y, align } of grid.labels) {
      context.textAlign = align;
      context.fillText(text, x, y);
    }
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Layout} layout
   */
  #onKey(event, { matrix, blocks, rows, columns }) {
    const kept = parseCell(this.#state.element);
    if (event.key === "Escape" && kept) {
      this.#keep(null);
    } else if (!(event.key in ARROWS)) {
      return;
    } else if (kept?.matrix !== matrix) {
      this.#keep({ matrix, block: 0, row: 0, column: 0 });
    } else {
      // Past the last column lies the next block.
      const [down, across] = ARROWS[event.key];
      const row = Math.min(Math.max(kept.row + down, 0), rows - 1);
      const x = Math.min(
        Math.max(kept.block * columns + kept.column + across, 0),
        blocks * columns - 1,
      );
      this.#keep({ matrix, block: Math.floor(x / columns), row, column: x % columns });
    }
    event.preventDefault();
    event.stopPropagation();
  }

  #current() {
    return this.#pointed ?? parseCell(this.#state.element);
  }

  /** @param {Cell | null} cell */
  #point(cell) {
    this.#pointed = cell;
    this.#refresh();
  }

  /** @param {Cell | null} cell */
  #keep(cell) {
    this.#pointed = null;
    this.#change({ element: cell && [cell.matrix, cell.block, cell.row, cell.column].join(".") });
  }

  /** @param {LayoutState} change */
  #change(change) {
    this.#state = { ...this.#state, ...change };
    this.#onChange(this.#state);
    this.#offerDownloads();
    this.#refresh();
  }

  #refresh() {
    const cell = this.#current();
    const lines = cell && this.#report ? describe(this.#report, this.#operands, cell) : [];
    fill(this.#answer, ...lines.map((line) => element("div", {}, line)));
    if (lines.length === 0) fill(this.#answer, element("div", "muted", HINT));
    for (const surface of this.#surfaces) surface.invalidate();
  }
}

/**
 * @param {string | null | undefined} text
 * @returns {Cell | null}
 */
function parseCell(text) {
  const [, matrix, ...numbers] = /^([ABCDK])\.(\d+)\.(\d+)\.(\d+)$/.exec(text ?? "") ?? [];
  const [block, row, column] = numbers.map(Number);
  return matrix ? { matrix: /** @type {MatrixName} */ (matrix), block, row, column } : null;
}

/**
 * From dark violet to light yellow. The order shows in lightness alone, for colour-blind readers,
 * and odd numbers are a little lighter, to tell neighbours apart.
 * @param {number} index
 * @param {number} count
 */
function shade(index, count) {
  const along = count > 1 ? index / (count - 1) : 0.35;
  return `oklch(${0.48 + 0.34 * along + 0.04 * (index % 2)} 0.13 ${290 - 195 * along})`;
}
