/** Look-ups in one function's data. */

import { foldTuple } from "../draw/highlight.js";
import { clamp, lowerBound } from "../draw/numbers.js";

/** @import { Span } from "../draw/numbers.js" */
/** @import { Explorer } from "./types.js" */

const NUMBERED = /^(\$[a-z]+)(\d+)$/;
const FOLDED = /^(\$[a-z]+)\[(\d{1,4}):(\d{1,4})\]$/;

/** @param {number} lanes */
export function countLanes(lanes) {
  let count = 0;
  for (let rest = lanes | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

export class Model {
  /** @type {Map<string, number>} */
  #byName = new Map();
  /** @type {import("../sharing/notes.js").PlacedNote[]} */
  linkNotes = [];

  /** @param {Explorer} data */
  constructor(data) {
    this.data = data;
    this.length = data.code.text.length;
    this.registers = data.registers;
    this.bundled = new Set(data.code.bundled);
    /** The curve whose peak the page is about. */
    this.leading = data.chart.panels[0].curves[0];
    data.registers.name.forEach((name, register) => {
      this.#byName.set(name, register);
    });
    this.extents = findExtents(data.registers);
    /** @type {number[][]} */
    this.predecessors = data.blocks.name.map(() => []);
    data.blocks.successors.forEach((successors, block) => {
      for (const successor of successors) this.predecessors[successor].push(block);
    });
  }

  /** @param {number} instruction */
  blockOf(instruction) {
    return lowerBound(this.data.blocks.start, instruction + 1) - 1;
  }

  /**
   * @param {number} block
   * @returns {Span}
   */
  instructionsOf(block) {
    const { start } = this.data.blocks;
    return [start[block], start[block + 1]];
  }

  /**
   * The innermost loop around an instruction, or -1.
   * @param {number} instruction
   */
  loopOf(instruction) {
    return this.data.blocks.loop[this.blockOf(instruction)];
  }

  /**
   * @param {number} block
   * @param {number} loop
   */
  isInLoop(block, loop) {
    let inner = this.data.blocks.loop[block];
    while (inner > loop) inner = this.data.loops[inner].parent;
    return loop >= 0 && inner === loop;
  }

  /** @param {number} loop */
  loopName(loop) {
    return `loop at ${this.data.blocks.name[this.data.loops[loop].header]}`;
  }

  /**
   * "in bb.4, in the loop at bb.3"
   * @param {number} instruction
   */
  placeOf(instruction) {
    const block = this.blockOf(instruction);
    const loop = this.loopOf(instruction);
    const name = this.data.blocks.name[block];
    if (loop < 0) return `in ${name}`;
    const inLoop = `in the ${this.loopName(loop)}`;
    return this.data.loops[loop].header === block ? inLoop : `in ${name}, ${inLoop}`;
  }

  /** @param {number} instruction */
  lineOf(instruction) {
    return this.data.code.line[instruction];
  }

  /**
   * The first instruction on or after a line of the file, or else the last.
   * @param {number} line
   */
  instructionNear(line) {
    return clamp(lowerBound(this.data.code.line, line), 0, this.length - 1);
  }

  /**
   * Where in the program's source an instruction came from.
   * @param {number} instruction
   * @returns {string | undefined}
   */
  originOf(instruction) {
    const { origin, origins } = this.data.code;
    return origins[origin[instruction] ?? -1];
  }

  /**
   * The origin in the function's own source, without the place in what was inlined there.
   * @param {number} instruction
   */
  ownOriginOf(instruction) {
    return this.originOf(instruction)?.split(" › ")[0];
  }

  /**
   * The tracked registers that a name covers: a physical tuple has one for each 32 bits.
   * @param {string | null} name
   * @returns {number[]}
   */
  resolve(name) {
    if (name === null) return [];
    const exact = this.#byName.get(name);
    if (exact !== undefined) return [exact];
    const [, file, first, last] = FOLDED.exec(foldTuple(name)) ?? [];
    const parts = file
      ? Array.from({ length: +last - +first + 1 }, (_, offset) => file + (+first + offset))
      : [`${name}_lo`, `${name}_hi`, name.replace(/_(?:lo|hi)16$/, "")];
    return parts.flatMap((part) => this.#byName.get(part) ?? []);
  }

  /**
   * The name of one register, or of a run of physical ones.
   * @param {number[]} registers
   */
  nameOf(registers) {
    const names = registers.map((register) => this.registers.name[register]);
    return foldTuple(names.join("_").replaceAll("_$", "_"));
  }

  /**
   * The 4 of `$vgpr4`, or NaN.
   * @param {number} register
   */
  numberOf(register) {
    return Number(NUMBERED.exec(this.registers.name[register])?.[2]);
  }

  /** @param {number} register */
  shapeOf(register) {
    return this.registers.shapes[this.registers.shape[register]];
  }

  /**
   * The colour of a named register, or null if it is not tracked.
   * @param {string} name
   */
  toneOf = (name) => {
    const [register] = this.resolve(name);
    return register === undefined ? null : this.shapeOf(register).file;
  };

  /**
   * The indices of a register's accesses by the instructions `start..end`.
   * @param {number} register
   * @returns {Span}
   */
  accessesOf(register, start = 0, end = this.length) {
    const { first_access, accesses } = this.registers;
    const high = first_access[register + 1];
    const low = lowerBound(accesses.instruction, start, first_access[register], high);
    return [low, lowerBound(accesses.instruction, end, low, high)];
  }

  /**
   * The indices of a register's segments that touch the points `start..end`.
   * @param {number} register
   * @returns {Span}
   */
  segmentsOf(register, start = 0, end = 2 * this.length) {
    return touching(this.registers.segments, this.registers.first_segment, register, start, end);
  }

  /**
   * The indices of a register's holdings that touch the points `start..end`.
   * @param {number} register
   * @param {number} start
   * @param {number} end
   */
  holdingsOf(register, start, end) {
    return touching(this.registers.holdings, this.registers.first_holding, register, start, end);
  }

  /**
   * The lanes of a register that are live at a point.
   * @param {number} register
   * @param {number} point
   */
  lanesAt(register, point) {
    const { first_segment, segments } = this.registers;
    const high = first_segment[register + 1];
    const index = lowerBound(segments.end, point + 1, first_segment[register], high);
    return index < high && segments.start[index] <= point ? segments.lanes[index] : 0;
  }

  /**
   * The instructions, in order, with an access to one of `registers` whose flags pass `wanted`.
   * @param {number[]} registers
   * @param {(flags: number) => unknown} wanted
   */
  instructionsTouching(registers, wanted = () => true) {
    const { instruction, flags } = this.registers.accesses;
    /** @type {Set<number>} */
    const found = new Set();
    for (const register of registers) {
      const [low, high] = this.accessesOf(register);
      for (let index = low; index < high; index++) {
        if (wanted(flags[index])) found.add(instruction[index]);
      }
    }
    return [...found].sort((a, b) => a - b);
  }

  /**
   * Whether two registers are ever live at the same point.
   * @param {number} first
   * @param {number} second
   */
  interfere(first, second) {
    const { start, end } = this.registers.segments;
    const [low, high] = this.segmentsOf(first);
    for (let index = low; index < high; index++) {
      const [from, to] = this.segmentsOf(second, start[index], end[index]);
      if (from < to) return true;
    }
    return false;
  }
}

/**
 * @param {{start: number[], end: number[]}} ranges
 * @param {number[]} firsts where each register's ranges begin
 * @param {number} register
 * @param {number} start
 * @param {number} end
 * @returns {Span}
 */
function touching(ranges, firsts, register, start, end) {
  const high = firsts[register + 1];
  const low = lowerBound(ranges.end, Math.floor(start) + 1, firsts[register], high);
  return [low, lowerBound(ranges.start, end, low, high)];
}

/**
 * Each register's first and last instruction, which rule out most registers without a search.
 * @param {Explorer["registers"]} registers
 */
function findExtents({ name, first_access, accesses, first_segment, segments }) {
  const [first, last] = [new Uint32Array(name.length), new Uint32Array(name.length)];
  for (let register = 0; register < name.length; register++) {
    first[register] = accesses.instruction[first_access[register]];
    last[register] = accesses.instruction[first_access[register + 1] - 1];
    const [low, high] = [first_segment[register], first_segment[register + 1]];
    if (low === high) continue;
    first[register] = Math.min(first[register], segments.start[low] >> 1);
    last[register] = Math.max(last[register], segments.end[high - 1] >> 1);
  }
  return { first, last };
}
