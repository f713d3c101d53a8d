/** The values that make up an instruction's pressure, sorted into the groups that explain it. */

import { registersIn } from "../draw/highlight.js";
import { countLanes } from "./model.js";
import { Access } from "./types.js";

/** @import { Model } from "./model.js" */
/** @import { File } from "./types.js" */

/**
 * A register, or neighbouring physical registers that are written or read as one tuple.
 * @typedef {object} Value
 * @property {number[]} registers
 * @property {File} file
 * @property {number} lanes of each register
 * @property {number} size in 32-bit registers
 * @property {number} point where it is live: just before or just after the instruction
 *
 * @typedef {{title: string, hint: string, values: Value[]}} Group
 */

/**
 * @param {Model} model
 * @param {number} instruction
 * @returns {Group[]} those that are not empty, each with its largest value first
 */
export function liveGroups(model, instruction) {
  const loop = model.loopOf(instruction);
  const region = loop < 0 ? "block" : "loop";
  /** @type {Group[]} */
  const groups = [
    ["Accumulators", "Matrix instructions add their results into these."],
    [`Used in this ${region}`, `Read or written in this ${region}.`],
    ["Only passing through", `Held across this ${region}, which never touches them.`],
    ["On the stack", "Stack slots that hold a value here. They take no registers."],
  ].map(([title, hint]) => ({ title, hint, values: [] }));
  const [accumulators, used, passing, stack] = groups;

  const spans = regionSpans(model, model.blockOf(instruction), loop);
  /** @param {number} register */
  const isTouched = (register) =>
    spans.some(([start, end]) => {
      const [low, high] = model.accessesOf(register, start, end);
      return low < high;
    });
  for (const value of neededValues(model, instruction)) {
    if (value.file === "stack") stack.values.push(value);
    else if (holdsAccumulator(model, value)) accumulators.values.push(value);
    else (value.registers.some(isTouched) ? used : passing).values.push(value);
  }
  for (const { values } of groups) values.sort((a, b) => b.size - a.size);
  return groups.filter(({ values }) => values.length > 0);
}

/**
 * What an instruction needs of each file: whichever is more of what is live before it with its
 * early-clobber defs, and what is live after it with its dead defs.
 * @param {Model} model
 * @param {number} instruction
 * @returns {Value[]}
 */
export function neededValues(model, instruction) {
  const { accesses, name } = model.registers;
  const { first, last } = model.extents;
  /** @type {Map<File, [Value[], Value[]]>} */
  const sides = new Map();
  // A bundle is one step, which its head takes.
  let end = model.bundled.has(instruction) ? instruction : instruction + 1;
  while (end > instruction && model.bundled.has(end)) end++;
  for (let register = 0; register < name.length; register++) {
    if (first[register] > end || last[register] < instruction) continue;
    const { file, counted, width } = model.shapeOf(register);
    if (!counted && file !== "stack") continue;
    const masks = [0, 1].map((side) => model.lanesAt(register, 2 * instruction + side));
    const [low, high] = model.accessesOf(register, instruction, end);
    for (let index = low; index < high; index++) {
      if (accesses.flags[index] & Access.EARLY_CLOBBER) masks[0] |= accesses.lanes[index];
      if (accesses.flags[index] & Access.DEF) masks[1] |= accesses.lanes[index];
    }
    masks.forEach((lanes, side) => {
      if (!lanes) return;
      const values = sides.get(file) ?? [[], []];
      sides.set(file, values);
      const point = 2 * instruction + side;
      // A generic type can be wider than a mask, but then it has no parts.
      const size = countLanes(lanes) === 32 ? width : countLanes(lanes);
      values[side].push({ registers: [register], file, lanes, size, point });
    });
  }
  return [...sides.values()].flatMap(([before, after]) =>
    joinTuples(model, totalSize(before) > totalSize(after) ? before : after),
  );
}

/** @param {Value[]} values */
export function totalSize(values) {
  return values.reduce((sum, value) => sum + value.size, 0);
}

/**
 * @param {Model} model
 * @param {Value} value
 */
function holdsAccumulator(model, { registers: [register], point }) {
  const [low, high] = model.holdingsOf(register, point, point + 1);
  return low < high;
}

/**
 * @param {Model} model
 * @param {Value[]} values in the order of their registers
 */
function joinTuples(model, values) {
  /** @type {Value[]} */
  const joined = [];
  for (const value of values) {
    const [register] = value.registers;
    const last = joined.at(-1);
    if (last?.registers.at(-1) === register - 1 && continuesTuple(model, register, value.point)) {
      last.registers.push(register);
      last.size += value.size;
    } else {
      joined.push(value);
    }
  }
  return joined;
}

/**
 * Whether one operand covers a physical register and the one below it, in the last access to both
 * before a point or in the first after it.
 * @param {Model} model
 * @param {number} register
 * @param {number} point
 */
function continuesTuple(model, register, point) {
  if (model.numberOf(register) !== model.numberOf(register - 1) + 1) return false;
  const { instruction } = model.registers.accesses;
  const [own, below] = [register, register - 1].map((each) => {
    const [low, high] = model.accessesOf(each);
    const [next] = model.accessesOf(each, (point + 1) >> 1);
    return [next > low ? instruction[next - 1] : null, next < high ? instruction[next] : null];
  });
  return own.some((at, side) => {
    if (at === null || at !== below[side]) return false;
    const operands = registersIn(model.data.code.text[at]).map((name) => model.resolve(name));
    return operands.some((tuple) => tuple.includes(register) && tuple.includes(register - 1));
  });
}

/**
 * The runs of instructions in a loop, or in the block where there is no loop.
 * @param {Model} model
 * @param {number} block
 * @param {number} loop
 */
function regionSpans(model, block, loop) {
  if (loop < 0) return [model.instructionsOf(block)];
  /** @type {[number, number][]} */
  const spans = [];
  for (let member = 0; member < model.predecessors.length; member++) {
    if (!model.isInLoop(member, loop)) continue;
    const span = model.instructionsOf(member);
    const last = spans.at(-1);
    if (last?.[1] === span[0]) last[1] = span[1];
    else spans.push(span);
  }
  return spans;
}
