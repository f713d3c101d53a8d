/** Upright lifetimes beside the listing, for the registers that the code in view names. */

import { registersIn } from "../draw/highlight.js";
import { CODE_FONT, ink, Surface } from "../draw/surface.js";
import { explainOnHover } from "../draw/tooltip.js";
import { paintAccess } from "./marks.js";
import { describeRegister } from "./register-card.js";
import { Access } from "./types.js";

/** @import { Context } from "../draw/surface.js" */
/** @import { Listing } from "./listing.js" */

const COLUMN_WIDTH = 13;
/** The canvas reaches up into the heading, where the names go. */
const HEADING = 46;

export class Strip {
  /** @type {(string | undefined)[]} A register keeps its column for as long as it is in view. */
  #columns = [];

  /** @param {Listing} listing */
  constructor(listing) {
    const { model, store } = listing;
    this.listing = listing;
    this.surface = new Surface("Lifetimes of the registers in view", (context) =>
      this.#paint(context),
    );
    const { canvas } = this.surface;
    canvas.className = "strip";
    store.watch(["at", "register"], () => this.surface.invalidate());
    explainOnHover(canvas, (event) => {
      const name = this.#nameAt(event);
      return name ? describeRegister(model, name) : null;
    });
    canvas.addEventListener("click", (event) => {
      const name = this.#nameAt(event);
      if (name) store.toggleRegister(name);
    });
    canvas.addEventListener("wheel", (event) => listing.list.element.scrollBy(0, event.deltaY), {
      passive: true,
    });
  }

  /** @param {MouseEvent} event */
  #nameAt(event) {
    return this.#columns[Math.floor(this.surface.locate(event).x / COLUMN_WIDTH)];
  }

  /** @param {number[]} instructions those in view */
  #assignColumns(instructions) {
    const { model, store } = this.listing;
    const { at, register } = store.state;
    /** @param {number} instruction */
    const namesIn = (instruction) =>
      registersIn(model.data.code.text[instruction]).filter((name) => {
        const [first] = model.resolve(name);
        if (first === undefined) return false;
        return model.shapeOf(first).counted || model.shapeOf(first).kind !== "physical";
      });
    const selectionShown = at !== null && instructions.includes(at);
    const focus = selectionShown ? at : instructions[instructions.length >> 1];
    const nearestFirst = instructions.toSorted((a, b) => Math.abs(a - focus) - Math.abs(b - focus));
    const inView = new Set(nearestFirst.flatMap(namesIn));
    const wanted = [
      ...(register !== null && model.toneOf(register) ? [register] : []),
      // Without a selection to follow, keeping what is there makes scrolling calm.
      ...(selectionShown ? [] : this.#columns.filter((name) => name && inView.has(name))),
      ...inView,
    ];
    const count = Math.floor(this.surface.width / COLUMN_WIDTH);
    const shown = new Set([...new Set(wanted)].slice(0, count));
    const kept = Array.from({ length: count }, (_, column) =>
      shown.delete(this.#columns[column]) ? this.#columns[column] : undefined,
    );
    const fresh = [...shown];
    this.#columns = kept.map((name) => name ?? fresh.shift());
  }

  /** @param {Context} context */
  #paint(context) {
    const { model, store, list, rows, rowOf } = this.listing;
    const { width, height } = this.surface;
    const { at, register } = store.state;
    const instructions = rows.slice(list.first, list.last).filter((row) => typeof row === "number");
    this.#assignColumns(instructions);

    context.font = CODE_FONT;
    this.#columns.forEach((name, column) => {
      if (!name) return;
      if (name === register) {
        ink(context, "selection");
        context.fillRect(column * COLUMN_WIDTH, 0, COLUMN_WIDTH, height);
      }
      ink(context, model.toneOf(name) ?? "other");
      context.save();
      context.translate((column + 0.5) * COLUMN_WIDTH, HEADING - 3);
      context.rotate(-Math.PI / 2);
      context.fillText(name.replace(/^\$(.)gpr/, "$1").replace("%stack", "st"), 0, 0, HEADING - 5);
      context.restore();
    });

    context.translate(0, HEADING);
    context.beginPath();
    context.rect(0, 0, width, list.height);
    context.clip();
    if (at !== null) {
      ink(context, "selection");
      context.fillRect(0, list.offsetOf(rowOf[at]), width, list.rowHeight);
    }
    this.#columns.forEach((name, column) => {
      if (name) this.#paintLifetime(context, name, (column + 0.5) * COLUMN_WIDTH, instructions);
    });
  }

  /**
   * @param {Context} context
   * @param {string} name
   * @param {number} x
   * @param {number[]} instructions
   */
  #paintLifetime(context, name, x, instructions) {
    const { model, list, rowOf } = this.listing;
    const { segments, accesses } = model.registers;
    const registers = model.resolve(name);
    const [start, end] = [instructions[0] ?? 0, (instructions.at(-1) ?? -1) + 1];
    /** @param {number} point */
    const yOf = (point) => list.offsetOf(rowOf[point >> 1] + (point & 1) / 2);
    const tone = model.shapeOf(registers[0]).file;
    const line = new Path2D();
    /** @type {Map<number, number>} */
    const marks = new Map();
    for (const register of registers) {
      const [first, last] = model.segmentsOf(register, 2 * start - 1, 2 * end + 1);
      for (let index = first; index < last; index++) {
        const top = Math.max(yOf(segments.start[index]), 0);
        line.rect(
          x - 1,
          top,
          2,
          Math.max(Math.min(yOf(segments.end[index]), list.height) - top, 0),
        );
      }
      const [low, high] = model.accessesOf(register, start, end);
      for (let index = low; index < high; index++) {
        const instruction = accesses.instruction[index];
        marks.set(instruction, (marks.get(instruction) ?? 0) | accesses.flags[index]);
      }
    }
    ink(context, tone, 0.45);
    context.fill(line);
    ink(context, tone);
    for (const [instruction, flags] of marks) {
      // A tuple dies only with the last of its registers.
      const survives = registers.some((register) => model.lanesAt(register, 2 * instruction + 1));
      const shown = survives ? flags & ~(Access.LAST_USE | Access.DEAD) : flags;
      paintAccess(context, shown, x, yOf(2 * instruction + 1), true);
    }
  }
}
