/** Look-ups in a comparison, and each version as a function whose instructions are the rows. */

import { element } from "../draw/dom.js";
import { highlight } from "../draw/highlight.js";
import { Model } from "../explorer/model.js";
import { SIDES } from "./types.js";

/** @import { Span } from "../draw/numbers.js" */
/** @import { Explorer } from "../explorer/types.js" */
/** @import { Comparison } from "./types.js" */

export class Diff {
  #marks;
  #instructionRows;

  /**
   * @param {Comparison} data
   * @param {Explorer[]} versions
   */
  constructor(data, versions) {
    this.data = data;
    this.versions = versions;
    this.length = data.rows.change.length;
    this.labels = new Set(data.rows.labels);
    /** For both rows of a line that has moved, the other. */
    this.otherEnd = new Map(data.rows.moves.flatMap((move) => [move, [move[1], move[0]]]));
    this.remarks = Map.groupBy(data.remarks, (remark) => remark.row);
    this.#marks = data.rows.marks.map((marks) => Map.groupBy(marks, ([row]) => row));
    // Nearly every row of an allocation is reassigned, so those count only if nothing else does.
    const major = this.#startsOfRuns(false);
    /** The first row of each run of rows that differ. */
    this.changeStarts = major.length > 0 ? major : this.#startsOfRuns(true);
    this.#instructionRows = data.rows.lines.map((lines) =>
      [...lines.keys()].filter((row) => lines[row] !== null && !this.labels.has(row)),
    );
    /** On these, the explorer's views draw both versions along one axis. */
    this.models = SIDES.map((side) => new Model(this.#alongRows(side)));
  }

  /**
   * @param {number} side
   * @param {number} row
   */
  has(side, row) {
    return this.data.rows.lines[side][row] !== null;
  }

  /**
   * The first new spill or reload among some rows, or else the first new or changed instruction.
   * @param {Span} rows
   */
  gravestIn([start, end]) {
    const { lines, change } = this.data.rows;
    const { spills, reloads } = this.versions[1].code;
    const traffic = new Set([...spills, ...reloads]);
    const rows = Array.from({ length: end - start }, (_, offset) => start + offset);
    const fresh = rows.filter(
      (row) =>
        ["added", "changed"].includes(change[row]) && this.has(1, row) && !this.labels.has(row),
    );
    return fresh.find((row) => traffic.has(lines[1][row] ?? -1)) ?? fresh[0];
  }

  /** @param {Span} rows */
  isOnlyBefore([start, end]) {
    return this.data.rows.lines[1].slice(start, end).every((index) => index === null);
  }

  /**
   * Puts a link's note under its row, as a remark is.
   * @param {number} row
   * @param {string} label
   * @param {string} message
   */
  addNote(row, label, message) {
    const others = this.remarks.get(row) ?? [];
    this.remarks.set(row, [...others, { row, pass: label, kind: "note", message }]);
  }

  /**
   * The row of one of a version's instructions. Past its last one, that is the end.
   * @param {number} side
   * @param {number} instruction
   */
  rowOf(side, instruction) {
    return this.#instructionRows[side][instruction] ?? this.length;
  }

  /**
   * A point of a version, as a point along the rows.
   * @param {number} side
   * @param {number} point
   */
  pointOf(side, point) {
    return 2 * this.rowOf(side, point >> 1) + (point & 1);
  }

  /**
   * Whether a row shows a difference.
   * @param {number} row
   * @param {boolean} withReassigned
   */
  differs(row, withReassigned) {
    const change = this.data.rows.change[row];
    const isQuiet = change === "same" || (change === "reassigned" && !withReassigned);
    return !isQuiet || this.otherEnd.has(row);
  }

  /**
   * A version's line, highlighted, with what differs marked.
   * @param {number} side
   * @param {number} row
   * @param {boolean} compact
   */
  render(side, row, compact) {
    const { data, toneOf } = this.models[side];
    const text = data.code.text[row];
    const code = element("code", "mir");
    if (this.labels.has(row)) return element("code", "mir label", text);
    let done = 0;
    for (const [, start, end] of this.#marks[side].get(row) ?? []) {
      code.append(
        ...highlight(text.slice(done, start), compact, toneOf),
        element("mark", {}, ...highlight(text.slice(start, end), compact, toneOf)),
      );
      done = end;
    }
    code.append(...highlight(text.slice(done), compact, toneOf));
    return code;
  }

  /** @param {boolean} withReassigned */
  #startsOfRuns(withReassigned) {
    const differs = this.data.rows.change.map((_, row) => this.differs(row, withReassigned));
    return [...differs.keys()].filter((row) => differs[row] && !differs[row - 1]);
  }

  /**
   * @param {number} side
   * @returns {Explorer}
   */
  #alongRows(side) {
    const version = this.versions[side];
    /** @type {number[]} */
    const blockRows = [];
    /** @type {number[]} */
    const line = [];
    // A row that this version lacks borrows the other's text, for tooltips.
    const text = this.data.rows.lines[side].map((index, row) => {
      if (index === null) {
        line.push(line.at(-1) ?? version.blocks.line[0]);
        return this.#text(1 - side, row);
      }
      const isLabel = this.labels.has(row);
      if (isLabel) blockRows.push(row);
      line.push((isLabel ? version.blocks : version.code).line[index]);
      return this.#text(side, row);
    });

    /** @param {number} instruction */
    const rowOf = (instruction) => this.rowOf(side, instruction);
    /** @param {{start: number[], end: number[]}} ranges */
    const along = ({ start, end }) => ({
      start: start.map((point) => this.pointOf(side, point)),
      end: end.map((point) => this.pointOf(side, point)),
    });
    const { accesses, segments, holdings } = version.registers;
    return {
      ...version,
      chart: this.data.chart,
      peak: this.data.chart.panels[0].peak?.at ?? null,
      code: { ...version.code, text, line, origin: [], bundled: version.code.bundled.map(rowOf) },
      blocks: { ...version.blocks, start: [0, ...blockRows.slice(1), this.length] },
      registers: {
        ...version.registers,
        accesses: { ...accesses, instruction: accesses.instruction.map(rowOf) },
        segments: { ...segments, ...along(segments) },
        holdings: along(holdings),
      },
    };
  }

  /**
   * @param {number} side
   * @param {number} row one that the side has
   */
  #text(side, row) {
    const { blocks, code } = this.versions[side];
    const index = this.data.rows.lines[side][row] ?? -1;
    if (!this.labels.has(row)) return code.text[index];
    const successors = blocks.successors[index].map((block) => blocks.name[block]).join(", ");
    return `${blocks.name[index]}:${successors && `  → ${successors}`}`;
  }
}
