/** Follows a value along the control flow: back to where it is written, on to where it is read. */

import { Access } from "./types.js";

/** @import { Model } from "./model.js" */

/**
 * The instructions whose writes to `lanes` of a register reach a point, in source order.
 * There is none for a value that comes from outside the function.
 * @param {Model} model
 * @param {number} register
 * @param {number} point
 * @param {number} lanes
 */
export function reachingDefs(model, register, point, lanes = -1) {
  const { accesses } = model.registers;
  if (model.shapeOf(register).kind === "virtual") {
    // Nearly every virtual register is written once, which spares the walk.
    const everywhere = model.instructionsTouching([register], (flags) => flags & Access.DEF);
    if (everywhere.length <= 1) return everywhere;
  }

  /** @type {Set<number>} */
  const defs = new Set();
  /** @type {Map<number, number>} The lanes already sought from the end of each block. */
  const sought = new Map();
  const pending = [{ block: model.blockOf(point >> 1), end: (point + 1) >> 1, lanes }];
  for (const { block, end, lanes } of pending) {
    let open = lanes;
    const [low, high] = model.accessesOf(register, model.instructionsOf(block)[0], end);
    for (let index = high - 1; index >= low && open; index--) {
      if (!(accesses.flags[index] & Access.DEF && accesses.lanes[index] & open)) continue;
      defs.add(accesses.instruction[index]);
      if (!(accesses.flags[index] & Access.HALF)) open &= ~accesses.lanes[index];
    }
    for (const predecessor of model.predecessors[block]) {
      const fresh = open & ~(sought.get(predecessor) ?? 0);
      if (!fresh) continue;
      sought.set(predecessor, fresh | (sought.get(predecessor) ?? 0));
      pending.push({ block: predecessor, end: model.instructionsOf(predecessor)[1], lanes: fresh });
    }
  }
  return [...defs].sort((a, b) => a - b);
}

/**
 * The first read of `lanes` of a register from a point on. A read in the next turn of the
 * enclosing loop comes before any read that follows the loop.
 * @param {Model} model
 * @param {number} register
 * @param {number} point
 * @param {number} lanes
 * @returns {number | null}
 */
export function nextUse(model, register, point, lanes = -1) {
  return reads(model, register, [point], lanes).next().value ?? null;
}

/**
 * The instructions that read the value which a register holds at a point, from its defs on.
 * A physical register holds many values in turn; a virtual one is a single value.
 * @param {Model} model
 * @param {number} register
 * @param {number} point
 */
export function readers(model, register, point) {
  if (model.shapeOf(register).kind !== "physical") {
    return model.instructionsTouching([register], (flags) => !(flags & Access.DEF));
  }
  const starts = reachingDefs(model, register, point).map((def) => 2 * def + 1);
  if (starts.length === 0) starts.push(0);
  return [...reads(model, register, [point, ...starts], -1)];
}

/**
 * Every read of `lanes` from some points on until they are written, nearest first.
 * @param {Model} model
 * @param {number} register
 * @param {number[]} points
 * @param {number} lanes
 * @returns {Generator<number, undefined>}
 */
function* reads(model, register, points, lanes) {
  const { accesses } = model.registers;
  /** @type {Map<number, number>} */
  const sought = new Map();
  let pending = points.map((point) => ({
    block: model.blockOf(point >> 1),
    start: (point + 1) >> 1,
    lanes,
  }));
  for (let loop = model.loopOf(points[0] >> 1); pending.length > 0; ) {
    const outside = [];
    for (const step of pending) {
      if (loop >= 0 && !model.isInLoop(step.block, loop)) {
        outside.push(step);
        continue;
      }
      let open = step.lanes;
      const end = model.instructionsOf(step.block)[1];
      const [low, high] = model.accessesOf(register, step.start, end);
      for (let index = low; index < high && open; index++) {
        if (!(accesses.lanes[index] & open)) continue;
        if (!(accesses.flags[index] & Access.DEF)) yield accesses.instruction[index];
        else if (!(accesses.flags[index] & Access.HALF)) open &= ~accesses.lanes[index];
      }
      if (step.start < end) open &= model.lanesAt(register, 2 * end - 1);
      for (const block of model.data.blocks.successors[step.block]) {
        const fresh = open & ~(sought.get(block) ?? 0);
        if (!fresh) continue;
        sought.set(block, fresh | (sought.get(block) ?? 0));
        pending.push({ block, start: model.instructionsOf(block)[0], lanes: fresh });
      }
    }
    pending = outside;
    loop = model.data.loops[loop]?.parent ?? -1;
  }
}
