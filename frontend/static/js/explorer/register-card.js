/** What is said about a register: in a tooltip, and in the side panel when it is selected. */

import { element, link, plural } from "../draw/dom.js";
import { highlight } from "../draw/highlight.js";
import { instructionAt, timeScale } from "./axis.js";
import { describeAccess } from "./marks.js";
import { countLanes } from "./model.js";
import { Access } from "./types.js";

/** @import { Surface } from "../draw/surface.js" */
/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */

export const FILE_LABELS = {
  vgpr: "VGPR",
  agpr: "AGPR",
  sgpr: "SGPR",
  stack: "Stack slots",
  other: "Other",
};

const SNAP_PIXELS = 5;
const MOST_PLACES = 12;

/**
 * @param {Model} model
 * @param {string} name
 */
export function describeRegister(model, name) {
  const registers = model.resolve(name);
  const shape = model.shapeOf(registers[0]);
  const width = shape.width * registers.length;
  const unit = shape.file === "stack" ? "dword" : FILE_LABELS[shape.file];
  const facts = [shape.class, shape.file !== "other" && plural(width, unit)].filter(Boolean);
  const title = element("code", shape.file, name);
  return [element("span", "register-title", title, element("span", "muted", facts.join(", ")))];
}

/**
 * Says what a register is doing at an instruction.
 * @param {Model} model
 * @param {number} register
 * @param {number} instruction
 */
export function describeRegisterAt(model, register, instruction) {
  const [low, high] = model.accessesOf(register, instruction, instruction + 1);
  const actions = new Set(model.registers.accesses.flags.slice(low, high).map(describeAccess));
  const live = countLanes(model.lanesAt(register, 2 * instruction + 1));
  const { width } = model.shapeOf(register);
  const held = live < Math.min(width, 32) ? `${live} of ${width} lanes live` : "live";
  const state = low < high ? [...actions].join(" and ") : live > 0 ? held : "not live";
  const text = model.data.code.text[instruction];
  return [
    ...describeRegister(model, model.registers.name[register]),
    `Line ${model.lineOf(instruction)}: ${state}`,
    low < high && element("code", "mir", ...highlight(text, true, model.toneOf)),
  ];
}

/**
 * The instruction under the pointer, snapped to an access to `register` a few pixels away.
 * @param {Model} model
 * @param {Store} store
 * @param {Surface} surface
 * @param {number} register
 * @param {MouseEvent} event
 */
export function instructionNear(model, store, surface, register, event) {
  const under = instructionAt(store, surface, event);
  const reach = SNAP_PIXELS / timeScale(store, surface).pixelsPerUnit;
  const near = model.registers.accesses.instruction.slice(
    ...model.accessesOf(register, under - reach, under + reach + 0.5),
  );
  return near.sort((a, b) => Math.abs(a - under) - Math.abs(b - under))[0] ?? under;
}

/**
 * A link that selects an instruction, labelled with its line.
 * @param {Model} model
 * @param {Store} store
 * @param {number} instruction
 */
export function lineLink(model, store, instruction) {
  const title = [model.data.code.text[instruction], model.originOf(instruction) ?? ""].join("\n");
  return link(`${model.lineOf(instruction)}`, () => store.jump(instruction), title.trim());
}

/**
 * @param {Model} model
 * @param {Store} store
 * @param {string} name of a tracked register
 */
export function registerCard(model, store, name) {
  const registers = model.resolve(name);
  const isSlot = model.shapeOf(registers[0]).kind === "stack";
  const defs = model.instructionsTouching(registers, (flags) => flags & Access.DEF);
  const uses = model.instructionsTouching(registers, (flags) => !(flags & Access.DEF));
  const origins = [...new Set(defs.flatMap((def) => model.originOf(def) ?? []))];

  /**
   * Lists the places nearest to the selected instruction.
   * @param {string} noun
   * @param {number[]} places
   */
  const list = (noun, places) => {
    const next = places.findLastIndex((place) => place < (store.state.at ?? 0)) + 1;
    const start = Math.max(0, Math.min(next - MOST_PLACES / 2, places.length - MOST_PLACES));
    const shown = places.slice(start, start + MOST_PLACES);
    return [
      element("dt", {}, plural(places.length, noun)),
      element(
        "dd",
        "places",
        start > 0 && element("span", {}, "…"),
        ...shown.map((place) => lineLink(model, store, place)),
        start + shown.length < places.length && element("span", {}, "…"),
      ),
    ];
  };
  return {
    title: describeRegister(model, name)[0],
    body: element(
      "dl",
      {},
      ...list(isSlot ? "store" : "def", defs),
      ...list(isSlot ? "load" : "use", uses),
      origins.length > 0 && element("dt", {}, "source"),
      origins.length > 0 && element("dd", {}, origins.slice(0, 3).join(", ")),
    ),
  };
}
